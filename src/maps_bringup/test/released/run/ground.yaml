soil: clay
vegetation: 0.4
mines:
  - {x: 0.3, y: 0.15, kind: plastic, radius: 0.06, depth: 0.03}
weathers:
  morning: {hour: 10, cloud: 0.3, moisture: 0.11}
