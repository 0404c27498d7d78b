# A radar and a metal detector, as in hand-held dual-sensor detectors, with a radiometric thermal camera.
# Lengths are metres and times seconds. hardware/README.md lists the parts.
format: 1
plot: {width: 0.67, length: 1.10, step: 0.05}
agents:
  - {name: gpr, sensor: radar, footprint: 0.15, exposure: 0.5}
  - {name: coil, sensor: metal_detector, footprint: 0.25, exposure: 0.3, detector: {baud: 19200, columns: [2, 4]}}
  - {name: lwir, sensor: camera, band: radiometric, footprint: 0.24, pixels: 48, exposure: 0.25}
# The wiring is the default, which suits hardware/99-maps.rules: /dev/maps/gpr, /dev/maps/coil and /dev/maps/lwir.
