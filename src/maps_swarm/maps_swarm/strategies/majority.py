"""The majority rule (DMMD), counting oneself. An opinion of higher quality is broadcast for longer."""

from dataclasses import dataclass

from maps_swarm import valentini
from maps_swarm.kit import Record, setting, sign

# The worst found.
LIARS = {"sybil": {"hold": 8}, "ambush": {"lead": 4, "hold": 3, "pause": 2, "loudness": 0.15}}

COMMITS = False
STATE = valentini.STATE


@dataclass(frozen=True)
class Settings(valentini.Settings):
    spread: float = setting(1500.0, unit="s", low=1, high=10_000)


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    if valentini.cycle(me, seen, act, settings, True):
        votes = act.opinion
        for k in range(me.kept):
            votes += sign(me.values[k])
        act.opinion = sign(votes) or act.opinion
