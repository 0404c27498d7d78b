# Ground that people and animals have dug over. To a camera each empty hole looks like a mine's, and to the
# radar each burrow echoes like a small plastic mine. Only a mine has both a hole and an echo.
# Lengths are metres, and [least, most] is a range to draw from.
format: 1
soil: loam
vegetation: [0.3, 0.6]
lean_deg: [-20, 20]
roughness: [0.003, 0.007]
mines:
  - {per_m2: 4, kind: [plastic, bottle], radius: [0.04, 0.07], depth: [0.03, 0.09], healed: [0.2, 0.6], tilt_deg: [-15, 15]}
clutter:
  - {kind: dug, per_m2: 2.5, radius: [0.06, 0.1], depth: [0.04, 0.12], healed: [0.2, 0.6]}
  - {kind: burrow, per_m2: 5, radius: [0.03, 0.06], depth: [0.03, 0.12]}
  - {kind: stone, per_m2: 3, radius: [0.01, 0.035], depth: 0}
  - {kind: stone, per_m2: 4, radius: [0.015, 0.045], depth: [0.02, 0.15]}
  - {kind: wet, per_m2: 1.5, radius: [0.05, 0.12]}
weathers:
  dry_morning: {hour: [8.5, 11], air: [19, 27], cloud: [0.05, 0.5], moisture: [0.05, 0.12]}
