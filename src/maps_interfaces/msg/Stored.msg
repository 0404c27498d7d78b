# The recorder has this sample's outcome, and all that it lists, on disk.
string run
uint32 sample
bool dropped  # instead, the sample was withdrawn before it was stored, and never will be
