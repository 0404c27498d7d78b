# What one relay robot senses on one tick.
uint32 tick
int8 touch             # which bumper stopped its last step: 1 right, -1 left, 0 neither
RelayBeacon[] beacons  # those that it received
float32[] rssi         # the signal strength of each, in dBm
