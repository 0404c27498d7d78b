# One swarm agent's answer to an observation.
uint32 agent
uint32 episode
uint32 tick
uint8 move      # 0 wait, 1 forward, 2 left, 3 right
bool broadcast  # else it senses
uint32 sender   # sender, value and tag are the message
float32 value
uint16 tag
int8 opinion    # 1 white, -1 black, 0 none
int8 commit     # the same, and final
# For the performance measures only; no agent hears these.
float32 quorum
float32 weight_white
float32 weight_black
float32 weight_max
float32 share   # its estimate of the share of the floor that has its colour; 0 if it makes none
# The rest of a message of more than 10 bytes.
uint8[<=32] data
