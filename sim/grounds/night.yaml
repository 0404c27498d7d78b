# Dry sand on a clear, moonless night. The cameras see nothing. Plastic is nearly as slow for radar waves as
# dry sand, so the radar misses it near the rough surface, where it leaves a cold spot for the thermometer.
# Lengths are metres, and [least, most] is a range to draw from.
format: 1
soil: sand
vegetation: [0, 0.1]
roughness: [0.006, 0.01]
mines:
  - {per_m2: 2.4, kind: [plastic, bottle], radius: [0.04, 0.07], depth: [0.01, 0.025], healed: 1, tilt_deg: [-10, 10]}
  - {per_m2: 1.6, kind: metal, radius: [0.04, 0.08], depth: [0.08, 0.15], healed: 1, tilt_deg: [-10, 10]}
clutter:
  - {kind: stone, per_m2: 5, radius: [0.01, 0.04], depth: [0, 0.1]}
  - {kind: scrap, per_m2: 1, radius: [0.005, 0.015], depth: [0.01, 0.08]}
weathers:
  clear_night: {hour: [21, 23], air: [22, 30], cloud: 0, moisture: [0.01, 0.03], night_light: 1.0e-8}
