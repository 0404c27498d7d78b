# What the grid tells a liar on one tick. An honest agent never gets it.
int8 right  # the majority colour
int8 wrong  # the colour to argue for
# For an ambusher and a user's liar: its own pose, and that of an honest agent that has not committed.
int16 x       # column
int16 y       # row
uint8 facing  # 0 east, 1 south, 2 west, 3 north
int16 target_x
int16 target_y
uint8 target_facing
