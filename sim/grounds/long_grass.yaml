# Long, wet grass hides the soil from the cameras and the thermometer, and its echoes mask the radar's.
# Lengths are metres, and [least, most] is a range to draw from.
format: 1
soil: loam
vegetation: [0.8, 0.9]
grass_height: 0.15
lean_deg: [-20, 20]
roughness: [0.003, 0.007]
mines:
  # Old mines, which have left no trace, and improvised ones, over which the grass is still stressed.
  - {per_m2: 2, kind: [plastic, metal], radius: [0.05, 0.08], depth: [0.02, 0.09], healed: 1, tilt_deg: [-10, 10]}
  - {per_m2: 2, kind: bottle, radius: [0.04, 0.07], depth: [0.03, 0.12], healed: [0.3, 0.7]}
clutter:
  - {kind: dug, per_m2: 0.2, radius: [0.05, 0.1], depth: [0.04, 0.12], healed: [0.3, 0.7]}
  - {kind: stone, per_m2: 4, radius: [0.015, 0.045], depth: [0.02, 0.15]}
  - {kind: burrow, per_m2: 1.5, radius: [0.02, 0.045], depth: [0.04, 0.12]}
  - {kind: root, per_m2: 3, radius: [0.005, 0.018], depth: [0.03, 0.15]}
  - {kind: wet, per_m2: 1.5, radius: [0.05, 0.12]}
weathers:
  drizzle: {hour: [9, 15], air: [17, 24], cloud: [0.75, 1], rain: [0.3, 1.5], moisture: [0.15, 0.24]}
