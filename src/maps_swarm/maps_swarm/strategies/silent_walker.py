"""A baseline that never communicates: walk for a fixed time, and commit to the most common colour sensed.

The walk is a diagonal staircase that bounces off the walls, which gives every row and column the same
weight once it has gone there and back on both axes. So samples after the last whole loop count for less.

Set `minutes` to another strategy's mean time, to see what that strategy gains over walking alone.
"""

from dataclasses import dataclass

from maps_swarm import bouncing
from maps_swarm.kit import FORWARD, MAX_COLOURS, Record, below, colour_at, index_of, setting

LIARS = {"ambush": {"place": "ring", "radius": 0.1, "pace": 0.0}}  # the worst found

MOVING = 0.94  # the share of ticks on which it moves forward, and does not turn
PARTIAL_WEIGHT = 0.15

MANY_COLOURS = True
STATE = bouncing.STATE | {"counts": (float, MAX_COLOURS), "leader": int, "steps": int}


@dataclass(frozen=True)
class Settings:
    minutes: float = setting(21.0, unit="minutes", low=0.1, high=100_000)


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    act.move = bouncing.bounce(me, seen, settings)
    if seen.tick == 0:
        me.leader = below(me, settings.colours)
    loop, ticks = 2 * (settings.width + settings.height - 2), min(60 * settings.minutes, settings.ticks)
    whole_loops = loop * int(MOVING * ticks / loop)
    me.steps += seen.did == FORWARD
    if seen.colour and not act.commit:
        index = index_of(seen.colour)
        me.counts[index] += 1.0 if me.steps < whole_loops or not whole_loops else PARTIAL_WEIGHT
        if me.counts[index] > me.counts[me.leader]:
            me.leader = index
        act.share = me.counts[me.leader] / me.counts.sum()
    act.opinion = colour_at(me.leader)
    if seen.tick >= ticks - 1:
        act.commit = act.opinion
