"""How an agent of the `survey` strategy moves: along its sampling path, to the meeting, and back again.

The path is a staircase that bounces off the walls, as `billiard` describes. `timetable` works out the
`settings` that are used here.
"""

from maps_swarm.kit import AGENT, CLEAR, FORWARD, LEFT, Record, below, helper, uniform, walk
from maps_swarm.odometer import exploring, offset, steer, toward
from maps_swarm.survey.billiard import choose_direction, follow_path, start_path
from maps_swarm.survey.roundabout import circle

SCATTER, RETURN, SAMPLE, MEET = range(4)  # phases: spread out, go to the start of the path, sample, meet
MINGLE = -1  # a heading that means "walk at random"

ROUTE = {
    "round": int,
    "loops": float,  # how much it has sampled; one loop crosses the arena and back on both axes
    "phase": int,
    "resume": (int, 2),  # the position from which it samples next
    "lane": int,
    "stalled": int,  # ticks since it last moved forward
    "detour": int,  # steps left in going round another agent
}


@helper
def start_first_round(me: Record, settings: Record) -> None:
    """Choose a path. From a column start, first walk a random distance, so that the swarm spreads evenly."""
    choose_direction(me)
    me.axis, me.stair = below(me, 2), 1 + below(me, settings.stair / 2)
    me.phase = RETURN
    if settings.together:
        me.phase, me.axis, me.direction[0] = SCATTER, 0, 0
        start_path(me, 1 + below(me, settings.stair), below(me, settings.long))
        me.stair = me.remaining[0]


@helper
def leave_meeting(me: Record) -> None:
    """Choose where to sample next: the rest of the first loop, or after that a new random place."""
    me.phase = RETURN
    if me.loops >= 1 and me.located:
        choose_direction(me)
        for axis in range(2):
            place = 2 * below(me, me.size[axis]) - (me.size[axis] - 1)
            me.resume[axis] = me.at[axis] + (place - offset(me, axis)) // 2


@helper
def desired_heading(me: Record, seen: Record, settings: Record) -> int:
    """Advance the phase, and return its heading. A delayed agent misses a meeting, never a sample."""
    if me.phase == SCATTER:
        heading = follow_path(me, seen, 2.0 * settings.long)
        if me.remaining[0] + me.remaining[1]:
            return heading
        me.phase, me.resume[0], me.resume[1] = RETURN, me.at[0], me.at[1]
        me.samples = me.lead = me.stair = 0
        choose_direction(me)
    if me.phase == RETURN:
        first, second = me.resume[0] - me.at[0], me.resume[1] - me.at[1]
        if abs(first) + abs(second) > 1 and seen.tick < settings.opens[me.round]:
            return toward(me, first, second)
        me.phase = SAMPLE
        if settings.halves and me.loops < 1:
            start_path(me, settings.long, settings.long)
        else:  # a longer path has less variance, and another slope guards against stripes along the first
            steep = below(me, 2)
            start_path(me, (4 - 2 * steep) * settings.long, (2 + 2 * steep) * settings.long)
    if me.phase == SAMPLE:
        heading = follow_path(me, seen, settings.stair)
        if me.remaining[0] + me.remaining[1]:
            return heading
        me.phase, me.resume[0], me.resume[1] = MEET, me.at[0], me.at[1]
        me.loops += (me.length[0] + me.length[1]) / (4 * settings.long)
        me.lane = below(me, settings.lanes)
    if not settings.lanes:
        return MINGLE
    return circle(me, settings) if me.located else exploring(me)


@helper
def move(me: Record, seen: Record, heading: int) -> int:
    """Follow a heading, queueing behind an agent for a while before going round it."""
    if heading == MINGLE:
        return walk(me, seen) if uniform(me) > 0.05 else LEFT
    me.stalled = 0 if seen.did == FORWARD else me.stalled + 1
    if me.stalled > 2 and seen.ahead >= AGENT and not me.detour and uniform(me) < 0.2:
        me.detour = 1 + below(me, 2)
    if not me.detour:
        return steer(me, heading)
    me.detour -= seen.ahead == CLEAR
    return walk(me, seen)
