"""Everything that a strategy's file needs to import: constants, random numbers and two random walks."""

import math

import numpy as np

from maps_core.io.settings import setting
from maps_swarm.compiling import helper
from maps_swarm.records import (
    AGENT,
    BLACK,
    CLEAR,
    FORWARD,
    LEFT,
    MAX_COLOURS,
    OBSTACLE,
    RIGHT,
    WAIT,
    WALL,
    WHITE,
    Record,
)

__all__ = [
    "AGENT",
    "BLACK",
    "CLEAR",
    "FORWARD",
    "LEFT",
    "MAX_COLOURS",
    "OBSTACLE",
    "RIGHT",
    "WAIT",
    "WALL",
    "WHITE",
    "Record",
    "announce",
    "below",
    "bits",
    "coin",
    "colour_at",
    "colour_heard",
    "exponential",
    "helper",
    "index_of",
    "setting",
    "sign",
    "uniform",
    "walk",
    "wander",
]


@helper
def bits(me: Record) -> np.uint64:
    """The next 64 bits of a record's own random stream (SplitMix64)."""
    me.random += np.uint64(0x9E3779B97F4A7C15)
    mixed = (me.random ^ (me.random >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@helper
def uniform(me: Record) -> float:
    """A uniform random number in [0, 1)."""
    return float(bits(me) >> np.uint64(11)) * 2.0**-53


@helper
def below(me: Record, limit: int) -> int:
    """A random integer from 0 to `limit` - 1."""
    return int(uniform(me) * limit)


@helper
def coin(me: Record) -> int:
    """-1 or 1, with equal probability."""
    return 1 if uniform(me) < 0.5 else -1


@helper
def exponential(me: Record, mean: float) -> int:
    """An exponentially distributed time, rounded up to whole ticks."""
    return 1 + int(-mean * math.log(1.0 - uniform(me)))


@helper
def sign(lead: float) -> int:
    """The majority colour for a `lead` of white minus black, or 0 for a tie."""
    return WHITE if lead > 0 else BLACK if lead < 0 else 0


@helper
def index_of(colour: int) -> int:
    """A colour's index in an array of colours: 0 for black, 1 for white, and so on."""
    return max(colour, 0)


@helper
def colour_at(index: int) -> int:
    """The inverse of `index_of`."""
    return index if index else BLACK


@helper
def announce(act: Record, colour: int, strength: float) -> None:
    """Put any colour in the message, with a strength from 0 to 1. Black and white need only the value."""
    act.value, act.tag = sign(colour) * strength, colour if colour > WHITE else 0


@helper
def colour_heard(seen: Record, k: int, colours: int) -> int:
    """The colour that `announce` put in message `k`, on a floor of this many colours."""
    return int(seen.tags[k]) if WHITE < seen.tags[k] < colours else sign(seen.values[k])


@helper
def walk(me: Record, seen: Record) -> int:
    """The next move of Wise, Hussein and El-Fiqi's random walk.

    The agent goes straight on, turns at random at anything in its way, and turns to the open side in a
    corner.
    """
    if seen.ahead == CLEAR:
        return FORWARD
    if seen.open_side:
        return seen.open_side
    return LEFT if coin(me) > 0 else RIGHT


@helper
def wander(me: Record, seen: Record, run: float) -> int:
    """`walk`, with a random turn every `run` cells on average (0: never), which keeps it off the walls."""
    if run > 0 and seen.did == FORWARD and uniform(me) * run < 1:
        return LEFT if coin(me) > 0 else RIGHT
    return walk(me, seen)
