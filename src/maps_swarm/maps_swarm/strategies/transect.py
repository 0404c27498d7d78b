"""Each agent samples one straight line across the floor, and commits once its majority cannot change.

It ignores all messages, so liars cannot affect it. It assumes a simple floor: scattered, or split parallel to
a wall. On diagonals and blobs one line is not representative, and it is often wrong.
"""

from dataclasses import dataclass

from maps_swarm.kit import AGENT, FORWARD, WAIT, WALL, Record, coin, helper, setting, sign, uniform, walk
from maps_swarm.odometer import ODOMETER, steer, track

STATE = ODOMETER | {
    "course": int,  # the heading of this line
    "side": int,  # the turn that leads to the next parallel line, 1 or -1
    "shifting": bool,  # whether it is stepping sideways to that line
    "retracing": bool,  # still on the line that it came by, whose cells must not count twice
    "cells": int,  # the number sampled on this line
    "lead": int,  # white minus black on this line
    "changes": int,  # of colour on this line
    "last": int,  # the last colour on this line
    "plain": int,  # the colour of the line before, if it had only one
    "total": int,  # the lead over all lines
    "samples": int,
}


@dataclass(frozen=True)
class Settings:
    lead: int = setting(22, unit="cells", low=0)  # the lead needed on a scattered floor
    plain: float = setting(0.8, low=0.5, high=1)  # one colour for this share of a line: try across it


@helper
def new_line(me: Record, course: int) -> None:
    """Start counting a new line, along the heading `course`."""
    me.course = course % 4
    me.cells = me.lead = me.changes = me.last = 0


@helper
def measure(me: Record, colour: int, act: Record, settings: Record) -> None:
    """Count one cell of the line, and commit if the evidence is enough.

    Frequent changes of colour mean a scattered floor, where all lines count. A few mean that the line crosses
    a split, so its own majority decides. None means that it runs parallel to a split, so the agent turns.
    """
    me.cells += 1
    me.lead += colour
    me.changes += colour == -me.last
    me.last = colour
    length = me.size[me.course % 2] or max(settings.width, settings.height)
    decided = abs(me.lead) > length - me.cells
    if me.changes >= 4 and 8 * me.changes > me.cells:
        if abs(me.total) >= settings.lead and (decided or me.samples >= length):
            act.commit = sign(me.total)
    elif me.changes:
        if decided:
            act.commit = sign(me.lead)
    elif me.cells >= settings.plain * (length - 1):
        if me.plain == colour:  # both axes are all this colour
            act.commit = colour
        me.plain = colour
        new_line(me, me.course + me.side)
        me.retracing = False


@helper
def next_move(me: Record, seen: Record, act: Record) -> int:
    """Follow the line, and shift sideways by one cell at a wall or at an agent that stays in the way."""
    if me.shifting:
        if me.heading == (me.course + me.side) % 4 and seen.ahead:
            me.shifting = False  # blocked: go on along the line, and try again later
            if seen.ahead == WALL or uniform(me) < 0.3:
                me.side = -me.side
    elif me.heading == me.course:
        if seen.ahead == WALL:
            new_line(me, me.course + 2)
            me.side, me.shifting, me.retracing = -me.side, True, True
        elif seen.ahead >= AGENT and act.move == FORWARD and seen.did == WAIT:
            me.shifting = uniform(me) < 0.5  # if both stepped aside, they could meet again
        elif me.retracing:
            me.shifting = uniform(me) < 0.2
    return steer(me, (me.course + (me.side if me.shifting else 0)) % 4)


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    if act.commit:
        act.move = walk(me, seen)
        return
    track(me, seen, settings)
    if seen.tick == 0:
        me.side = coin(me)
    if seen.colour:
        if me.heading != me.course:
            me.shifting = me.retracing = False
        if not me.retracing:
            me.total += seen.colour
            me.samples += 1
        if me.heading == me.course:
            measure(me, seen.colour, act, settings)
    if seen.tick > 20 * max(settings.width, settings.height, settings.lead**2):  # no line decides this floor
        act.commit = act.commit or sign(me.total)
    act.opinion = act.commit or sign(me.total)
    act.move = next_move(me, seen, act)
