# What a relay robot, or the base station, broadcasts once a second.
uint16 sender  # 0 is the base station
uint8 role     # 0 moving, 1 waiting, 2 reference
float32 depth  # its estimate of its distance from the base station through the mesh, in metres
int32 stamp    # the latest tick of the base station's clock that has reached it
