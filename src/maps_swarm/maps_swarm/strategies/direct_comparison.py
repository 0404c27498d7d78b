"""Direct comparison (DC): copy a random neighbour whose quality is higher than one's own."""

from maps_swarm import valentini
from maps_swarm.kit import Record, below, sign

LIARS = {"sybil": {"hold": 1}, "ambush": {"hold": 1}}  # the worst found

COMMITS = False
STATE = valentini.STATE
Settings = valentini.Settings


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    if valentini.cycle(me, seen, act, settings, False):
        value = me.values[below(me, me.kept)]
        if abs(value) > me.quality + 1e-6:  # a message's value is rounded
            act.opinion = sign(value)
