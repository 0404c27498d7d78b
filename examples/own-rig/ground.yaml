# A clay field, drawn afresh for each seed on the rig's plot. [least, most] is a range to draw from.
soil: clay
vegetation: [0.3, 0.5]
mines:
  - {per_m2: 6, kind: [metal, plastic], radius: [0.05, 0.07], depth: [0, 0.07]}
clutter:
  - {kind: dug, per_m2: 2, radius: [0.05, 0.08]}
  - {kind: stone, per_m2: 5, radius: [0.01, 0.04], depth: [0, 0.1]}
  - {kind: scrap, per_m2: 2, radius: [0.005, 0.015], depth: [0.01, 0.06]}
weathers:
  morning: {hour: [9, 11], cloud: [0.1, 0.6], moisture: [0.08, 0.14]}
