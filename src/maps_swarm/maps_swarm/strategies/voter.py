"""The voter model (DMVD): copy a random neighbour. An opinion of higher quality is broadcast for longer."""

from maps_swarm import valentini
from maps_swarm.kit import Record, below, sign

LIARS = {"sybil": {"hold": 1}, "ambush": {"lead": 4, "hold": 3}}  # the worst found

COMMITS = False
STATE = valentini.STATE
Settings = valentini.Settings


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    if valentini.cycle(me, seen, act, settings, True):
        act.opinion = sign(me.values[below(me, me.kept)])
