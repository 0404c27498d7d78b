# A field of stones. Their echoes and the gravel's mask a plastic mine's, and old mines show nothing on top.
# Lengths are metres, and [least, most] is a range to draw from.
format: 1
soil: gravel
vegetation: [0.1, 0.3]
lean_deg: [-20, 20]
roughness: [0.006, 0.01]
mines:
  - {per_m2: 1.6, kind: metal, radius: [0.04, 0.08], depth: [0.03, 0.12], healed: 1, tilt_deg: [-15, 15]}
  - {per_m2: 2.4, kind: [plastic, bottle], radius: [0.04, 0.08], depth: [0.02, 0.09], healed: [0.1, 0.5], tilt_deg: [-15, 15]}
clutter:
  - {kind: stone, per_m2: 20, radius: [0.01, 0.04], depth: 0}
  - {kind: stone, per_m2: 40, radius: [0.015, 0.06], depth: [0.02, 0.15]}
  - {kind: dug, per_m2: 0.2, radius: [0.05, 0.1], depth: [0.04, 0.12], healed: [0.1, 0.6]}
weathers:
  dry_morning: {hour: [8.5, 11], air: [19, 27], cloud: [0.05, 0.5], moisture: [0.05, 0.12]}
