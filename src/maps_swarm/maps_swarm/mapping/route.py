"""Where an agent walks: from wall to wall, in a staircase along the line that is furthest from its samples.

The route depends on no message. It has no meeting place and no timetable, so there is nowhere to lie in wait.
"""

import math

from maps_swarm.kit import AGENT, FORWARD, Record, helper, uniform
from maps_swarm.mapping.grid import tile_at
from maps_swarm.mapping.localisation import BOTH_AXES, pose
from maps_swarm.mapping.path_log import rotated

CANDIDATES = 24  # directions that are compared at each wall
MAX_BUMPS = 12  # by about this many in a row, the agent has given up its direction for a random one

ROUTE = {
    "du": float,  # the direction of the line that it follows
    "dv": float,
    "offset": float,  # how far it is to the right of that line
    "axis": int,  # along which it is walking
    "bumps": int,  # times that it has been blocked, with only a few steps between
    "clear_steps": int,  # since it was last blocked
}


@helper
def _set_direction(me: Record, du: float, dv: float) -> None:
    me.du, me.dv, me.offset, me.bumps = du, dv, 0.0, 0
    me.axis = int(abs(dv) > abs(du))


@helper
def choose_any_direction(me: Record) -> None:
    angle = 2 * math.pi * uniform(me)
    _set_direction(me, math.cos(angle), math.sin(angle))


@helper
def _gain(me: Record, x: float, y: float, dx: float, dy: float, settings: Record) -> float:
    """How much unsampled ground a line to the next wall passes, for its length.

    Ground counts more where the line crosses a boundary between colours on the map, and less beside a wall,
    where only one side gains.
    """
    step, gain, length = 2.0 * settings.entry_steps, 0.0, 0.0
    while True:
        x, y, length = x + step * dx, y + step * dy, length + step
        to_wall = min(x, y, settings.width - 1 - x, settings.height - 1 - y) + 0.5
        if to_wall < 0:
            return gain / (length + 3 * step)
        gap = me.gaps[tile_at(x, y, settings)] + 0.1
        reach = 0.7 * gap + 2
        behind = me.tile_colours[tile_at(x - reach * dx, y - reach * dy, settings)]
        crosses = behind != me.tile_colours[tile_at(x + reach * dx, y + reach * dy, settings)]
        gain += gap * math.sqrt(gap) * (0.7 * gap + min(to_wall, gap)) * (1 + 1.5 * crosses)


@helper
def leave_wall(me: Record, planning: bool, settings: Record) -> None:
    """Choose a direction away from the wall ahead: the best of several if `planning`, else a random one.

    Until it has met a wall on both axes it does not know where it is, so it leaves about diagonally.
    """
    x, y, quarters = pose(me, max(me.legs - 1, 0), me.state, settings)
    candidates, shift, best = CANDIDATES if planning else 1, uniform(me), -1.0
    for k in range(candidates):
        angle = math.pi * ((k + shift) / candidates - 0.5)
        if planning and me.axes != BOTH_AXES:
            angle = math.copysign(0.65 + 0.3 * shift, angle)
        if planning and abs(angle) < 0.15:  # a line along an axis could miss stripes that run the same way
            continue
        du, dv = rotated(-math.cos(angle), math.sin(angle), me.heading)
        dx, dy = rotated(du, dv, quarters)
        gain = _gain(me, x, y, dx, dy, settings) if planning else 0.0
        if gain > best:
            best = gain
            _set_direction(me, du, dv)


@helper
def intended_heading(me: Record) -> int:
    """The heading of the stair that it is on."""
    return me.axis + 2 * ((me.dv if me.axis else me.du) < 0)


@helper
def follow_line(me: Record, seen: Record, settings: Record) -> None:
    """Follow the line in a staircase. An agent or an obstacle ahead is passed along the other axis."""
    if seen.did == FORWARD:
        u, v = rotated(1.0, 0.0, me.heading)
        drift = v * me.du - u * me.dv
        me.offset += drift
        me.clear_steps += 1
        if me.clear_steps > 3:
            me.bumps = 0
        if me.heading == intended_heading(me) and (me.offset * drift > 0 and abs(me.offset) > settings.stair):
            me.axis = 1 - me.axis
    if me.heading == intended_heading(me) and seen.ahead >= AGENT:
        me.axis, me.bumps, me.clear_steps = 1 - me.axis, me.bumps + 1, 0
        me.offset = min(max(me.offset, -settings.stair), settings.stair) / 2
        if uniform(me) * MAX_BUMPS < me.bumps - 2:
            choose_any_direction(me)
