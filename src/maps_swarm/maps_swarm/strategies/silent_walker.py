"""A baseline that never communicates: walk for a fixed time, and commit to the most common colour sensed.

The walk is a diagonal staircase that bounces off the walls, which gives every row and column about the same
weight. Set `minutes` to another strategy's mean time, to see what that strategy gains over walking alone.
"""

from dataclasses import dataclass

from maps_swarm import bouncing
from maps_swarm.kit import MAX_COLOURS, Record, below, colour_at, index_of, setting

LIARS = {"ambush": {"place": "ring", "radius": 0.1, "pace": 0.0}}  # the worst found

MANY_COLOURS = True
STATE = bouncing.STATE | {"counts": (int, MAX_COLOURS), "leader": int}


@dataclass(frozen=True)
class Settings:
    minutes: float = setting(21.0, unit="minutes", low=0.1, high=100_000)


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    act.move = bouncing.bounce(me, seen, settings)
    if seen.tick == 0:
        me.leader = below(me, settings.colours)
    if seen.colour and not act.commit:
        index = index_of(seen.colour)
        me.counts[index] += 1
        if me.counts[index] > me.counts[me.leader]:
            me.leader = index
        act.share = me.counts[me.leader] / me.counts.sum()
    act.opinion = colour_at(me.leader)
    if seen.tick >= min(60 * settings.minutes, settings.ticks) - 1:
        act.commit = act.opinion
