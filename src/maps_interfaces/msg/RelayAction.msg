# One relay robot's answer to an observation.
uint32 tick
float32 turn  # radians, anticlockwise
bool drive    # whether it then takes a step forward
RelayBeacon beacon
