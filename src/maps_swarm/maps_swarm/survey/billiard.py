"""A sampling path on which every cell is equally likely, whatever the floor's pattern.

It is a diagonal staircase that reflects off the walls, like a billiard ball. From a uniformly random place
and direction, every point along it is uniformly random too. Once it has gone there and back along each axis,
it has also given every row and every column the same weight.
"""

from maps_swarm.kit import AGENT, WALL, Record, coin, helper, uniform

BILLIARD = {
    "direction": (int, 2),  # its heading along each axis
    "remaining": (int, 2),  # cells left along each axis
    "length": (int, 2),  # the path's whole length along each axis, which sets its slope
    "axis": int,  # the axis that it is walking along
    "stair": int,  # cells left before the next turn
    "last_colour": int,  # the colour that it sensed last
    "samples": int,
    "lead": int,  # white samples minus black samples
}


@helper
def choose_direction(me: Record) -> None:
    """Choose one of the four diagonal directions at random."""
    me.direction[0], me.direction[1] = 1 + coin(me), 2 + coin(me)


@helper
def start_path(me: Record, first: int, second: int) -> None:
    """Begin a path of `first` and `second` cells along the two axes."""
    me.remaining[0], me.remaining[1] = me.length[0], me.length[1] = first, second


@helper
def _count(me: Record) -> None:
    me.samples += me.last_colour != 0
    me.lead += me.last_colour
    me.remaining[me.axis] -= 1
    me.stair -= 1


@helper
def follow_path(me: Record, seen: Record, stair: float) -> int:
    """Take this tick's sample, and return the next heading. Steps off the path are not sampled.

    `stair` scales the length of the straight runs, in cells.
    """
    on_path = me.heading == me.direction[me.axis]
    if on_path and me.remaining[me.axis] and seen.colour:
        _count(me)
    if on_path and me.remaining[me.axis] and seen.ahead == WALL:
        _count(me)  # count the cell by the wall twice, as every other cell is on the way there and back
        me.direction[me.axis] = (me.direction[me.axis] + 2) % 4
    if me.stair <= 0 or not me.remaining[me.axis] or (on_path and seen.ahead >= AGENT):
        if me.remaining[1 - me.axis]:
            me.axis = 1 - me.axis
        # Return to the ideal line and overshoot by a random length, so that no pattern aliases with the path.
        slope = me.length[me.axis] / max(me.length[1 - me.axis], 1)
        behind = max(me.remaining[me.axis] - slope * me.remaining[1 - me.axis], 0)
        me.stair = 1 + int(behind + stair * (0.25 + 0.5 * uniform(me)))
    return me.direction[me.axis]
