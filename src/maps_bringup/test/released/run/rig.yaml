plot:
  width: 0.45
  length: 0.25
  step: 0.05
  match_radius: 0.1
agents:
- name: ir
  sensor: camera
  band: infrared
  footprint: 0.24
  pixels: 16
  sweep:
    start: 500000000.0
    stop: 3000000000.0
    points: 101
  exposure: 0.1
  settle: 0.3
  aim: fixed
  optional: false
  board: null
  device: null
  address: null
  servo: null
  camera:
    width: 640
    height: 480
    crop: 1.0
    turn_deg: 0
  driver: null
- name: thermal
  sensor: thermometer
  band: visible
  footprint: 0.06
  pixels: 48
  sweep:
    start: 500000000.0
    stop: 3000000000.0
    points: 101
  exposure: 0.3
  settle: 0.3
  aim: fixed
  optional: false
  board: null
  device: null
  address: null
  servo: null
  camera:
    width: 640
    height: 480
    crop: 1.0
    turn_deg: 0
  driver: null
- name: gpr
  sensor: radar
  band: visible
  footprint: 0.15
  pixels: 48
  sweep:
    start: 500000000.0
    stop: 3000000000.0
    points: 101
  exposure: 0.5
  settle: 0.3
  aim: fixed
  optional: false
  board: null
  device: null
  address: null
  servo: null
  camera:
    width: 640
    height: 480
    crop: 1.0
    turn_deg: 0
  driver: null
gantry:
  speed: 0.1
  acceleration: 0.25
  settle: 0.2
  board: null
  device: /dev/maps/gantry
  origin:
  - 0.02
  - 0.02
angles_deg:
- 0.0
patience: 10.0
margin: 0.97
smallest_mine: 0.08
boards: []
format: 1
