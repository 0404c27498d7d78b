# How far the survey has come, for the operator. It is sent five times a second, and when the phase changes.
string run
string phase          # waiting, starting, homing, surveying, pausing, paused; then finished, stopped or failed
uint32 cells          # in the plot
uint32 searched       # cells that have a look, or need none
uint32 looks          # on disk
float64 seconds_left  # at the recent pace; NaN until there is one
NodeHealth[] nodes    # the gantry, the recorder and each agent, as the survey sees them
string[] notices      # its latest messages to the operator, oldest first
