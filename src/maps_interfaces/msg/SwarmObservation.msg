# What the grid shows one swarm agent on one tick.
uint32 episode
uint32 tick
SwarmRole[<=1] role  # on tick 0 only
int8 colour          # 1 white, -1 black, 0 not sensed; further colours are 2 to 7
uint8 did            # the result of its last move: 0 nothing, 1 forward, 2 left, 3 right
uint8 ahead          # 0 clear, 1 wall, 2 agent, 3 obstacle
uint8 open_side      # facing into a corner: 2 left, 3 right; else 0
uint8 chase          # for a blocker: 1 + the move toward its victim's path; else 0
SwarmMessage[] heard
uint32 late          # ticks by which its own clock is behind; it does nothing until that reaches 0
SwarmLiarView[<=1] liar_view
