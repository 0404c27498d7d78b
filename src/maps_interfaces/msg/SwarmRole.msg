# Who a swarm agent is in one episode.
uint32 id      # the sender of its messages
uint64 seed    # of its strategy's random stream
uint64 random  # state of the random stream that a liar uses
uint8 liar     # 0 if honest, else the kind of liar
bool follows   # a liar that walks as the honest strategy does
int8 wrong     # the colour that a liar argues for; 0 for an honest agent and a mimic
# For a liar that has a program of its own, such as sybil; else empty.
string program  # its name, or the path of its file
string options  # its settings, as JSON
