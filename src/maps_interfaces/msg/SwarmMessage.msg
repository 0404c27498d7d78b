# What one swarm agent broadcasts: 10 bytes, unless the experiment chooses another size.
uint32 sender
float32 value     # -1 (black) to 1 (white)
uint16 tag        # its meaning belongs to the strategy
uint8[<=32] data  # the rest of a message of more than 10 bytes
