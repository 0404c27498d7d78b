# Wet clay absorbs radar waves, so the radar finds only shallow mines. Cameras find only freshly buried ones.
# Lengths are metres, and [least, most] is a range to draw from.
format: 1
soil: clay
vegetation: [0.3, 0.6]
lean_deg: [-20, 20]
roughness: [0.003, 0.007]
mines:
  # Old mines, which erosion has brought near the surface, and new ones, which were buried deep.
  - {per_m2: 2, kind: [plastic, metal], radius: [0.05, 0.08], depth: [0.01, 0.04], healed: 1, tilt_deg: [-10, 10]}
  - {per_m2: 2, kind: [plastic, bottle], radius: [0.04, 0.08], depth: [0.1, 0.18], healed: [0.1, 0.5], tilt_deg: [-10, 10]}
clutter:
  - {kind: dug, per_m2: 0.2, radius: [0.05, 0.1], depth: [0.04, 0.12], healed: [0.1, 0.6]}
  - {kind: stone, per_m2: 3, radius: [0.01, 0.035], depth: 0}
  - {kind: stone, per_m2: 4, radius: [0.015, 0.045], depth: [0.02, 0.15]}
  - {kind: root, per_m2: 1.5, radius: [0.005, 0.018], depth: [0.03, 0.15]}
  - {kind: wet, per_m2: 1.5, radius: [0.05, 0.12]}
weathers:
  after_rain: {hour: [9, 15], air: [17, 24], cloud: [0.4, 0.9], moisture: [0.25, 0.32]}
