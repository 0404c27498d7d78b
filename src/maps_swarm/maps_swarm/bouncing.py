"""A walk that needs no position: a diagonal staircase that bounces off the walls, like a billiard ball.

The rival strategies can use it in place of their published random walks, since it samples a floor more
evenly.
"""

from maps_swarm.kit import AGENT, FORWARD, RIGHT, WALL, Record, below, coin, helper, uniform, wander
from maps_swarm.odometer import steer

WALKS = ("published", "bouncing")
PUBLISHED, BOUNCING = range(2)

STATE = {
    "heading": int,
    "direction": (int, 2),  # its heading along each axis
    "axis": int,  # along which it is walking
    "stair": int,  # cells left before the next turn
    "surplus": int,  # steps along axis 0, less those along axis 1
}


@helper
def bounce(me: Record, seen: Record, settings: Record) -> int:
    """The next move. An agent or an obstacle ahead is passed along the other axis."""
    if seen.tick == 0:
        me.direction[1], me.axis = 2 + coin(me), below(me, 2)
    if seen.did == FORWARD:
        me.stair -= 1
        me.surplus += 1 - 2 * (me.heading % 2)
    elif seen.did:
        me.heading = (me.heading + (1 if seen.did == RIGHT else 3)) % 4
    blocked = me.heading == me.direction[me.axis] and seen.ahead >= AGENT
    if (me.heading == me.direction[me.axis] and seen.ahead == WALL) or (blocked and uniform(me) < 0.05):
        me.direction[me.axis] = (me.heading + 2) % 4
    elif blocked or me.stair <= 0:  # return to the diagonal, and overshoot it by a random length
        me.axis = 1 - me.axis
        behind = me.surplus if me.axis else -me.surplus
        me.stair = 1 + max(behind, 0) + int(max(settings.width, settings.height) / 24 * (1 + 2 * uniform(me)))
    return steer(me, me.direction[me.axis])


@helper
def chosen_walk(me: Record, seen: Record, settings: Record) -> int:
    """The next move of the walk that `settings.walk` names. `settings.run` is for the published one."""
    return bounce(me, seen, settings) if settings.walk == BOUNCING else wander(me, seen, settings.run)
