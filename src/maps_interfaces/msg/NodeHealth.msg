# Whether one node can work.
string node
string state  # ready, unheard, silent, starting, timed_out or faulty
string fault  # the cause, if it is faulty
