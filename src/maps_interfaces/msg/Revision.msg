# An agent's new opinion of an earlier look, now that it knows the background. The fields are Opinion's.
uint32 sample
float64[] probabilities
string reason
uint32 looks
string caveat
bool anomalous
