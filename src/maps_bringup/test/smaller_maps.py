"""The `maps` command with less to do, for running the manual. Of an option given twice, the last counts."""

import ctypes
import signal
import sys

from maps_bringup.cli import main

SMALL_PLOT = ("--rig", "small.yaml")  # the five agents, on the corner of the plot that has the first mine
PR_SET_PDEATHSIG = 1
SMALLER = {
    "scan": SMALL_PLOT,
    "simulate": SMALL_PLOT,
    "train": ("--beta", "linear"),
    "study": ("--fixed-aim", "--jobs", "1"),
    "crowd": ("--no-sweep", "--population", "4", "--jobs", "1"),
    "swarm run": ("--episodes", "1", "--agents", "10", "--limit", "0.5"),
    "swarm watch": ("--limit", "0.2", "--save", "watched.gif"),
    "swarm sweep": ("--episodes", "1"),
    "swarm teach": ("--effort", "0.01", "--episodes", "1"),
    "swarm predict": ("--fit-episodes", "2", "--episodes", "1", "--sizes", "15", "--limit", "60"),
    "swarm deploy": ("--robots", "3", "--minutes", "1", "--episodes", "1"),
    "swarm evolve": ("--sectors=2", "--generations=1", "--repeats=1", "--episodes=1", "--jobs=1"),
    "swarm tune": ("--budget", "4", "--size", "4", "--test-episodes", "2", "--limit", "1"),
    "swarm dispatch": ("--iterations", "1", "--runs", "1", "--jobs", "1"),
}

if __name__ == "__main__":
    words = sys.argv[1:]
    more = SMALLER.get(" ".join(words[: 1 + (words[0] == "swarm")]), ())
    if {"--rig", "--resume", "--beta", "runs/monday"} & set(words):  # these pages rest on what they name
        more = ()
    if words[0] in ("train", "study"):
        from maps_lab.training.evolved import fuzzy, neat

        neat.MAX_GENERATIONS = fuzzy.GENERATIONS = 2
    if words[0] == "scan":  # one that waits in the background must end with a page that fails
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    sys.exit(main([*words, *more]))
