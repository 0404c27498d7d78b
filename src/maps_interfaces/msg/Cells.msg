# The hazard map, for a live display. Cells are listed row by row, from the plot's corner.
string run
uint8[] states  # 0 unsurveyed, 1 no detection, 2 hazard, 3 unsurveyed and not yet looked at
uint8[] scores  # 0 to 254 stand for 0 to 1; 255 is a cell with no score
