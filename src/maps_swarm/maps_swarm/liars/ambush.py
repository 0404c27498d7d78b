"""Go where it is heard most, knowing its true position, and forge ids there if that helps.

It either patrols a square ring round the middle, such as a meeting place or the walls, or stalks an honest
agent that has not committed.
"""

from dataclasses import dataclass

from maps_swarm.kit import (
    CLEAR,
    FORWARD,
    LEFT,
    RIGHT,
    WAIT,
    Record,
    below,
    coin,
    helper,
    setting,
    uniform,
    walk,
)
from maps_swarm.liars import _voice

FOLLOWS = False
PLACES = ("stalk", "ring")
STALK, RING = range(2)
STATE = {"way": int, "dodging": int, "settling": int}  # its way round the ring; steps of a detour; see `step`


@dataclass(frozen=True)
class Settings(_voice.Settings):
    place: str = setting("stalk", choices=PLACES)
    radius: float = setting(0.2, low=0, high=1)  # of the ring: 0 is the middle, and 1 is along the walls
    pace: float = setting(1.0, low=0, high=1)  # the share of ticks on which it moves along the ring
    lead: int = setting(1, unit="cells", low=0, high=100)  # how far ahead of its target a stalker aims


SEARCH = {
    "place": PLACES,
    "radius": (0.1, 0.19, 0.21, 0.23, 0.5, 1.0),
    "pace": (0.0, 0.3, 1.0),
    "lead": (0, 1, 4),
}
SEARCH |= _voice.SEARCH


@helper
def _toward(seen: Record, east: int, south: int) -> int:
    """The next move toward a cell at this offset."""
    distances = (east, south, -east, -south)
    if distances[seen.facing] > 0:
        return FORWARD
    return WAIT if east == south == 0 else RIGHT if distances[(seen.facing + 1) % 4] > 0 else LEFT


@helper
def _patrol(me: Record, seen: Record, settings: Record) -> int:
    """The next move to the ring, or along it. It first spreads out along the ring at full pace."""
    left = int((1 - settings.radius) * (settings.width - 1) / 2)
    top = int((1 - settings.radius) * (settings.height - 1) / 2)
    right, bottom = settings.width - 1 - left, settings.height - 1 - top
    x, y = min(max(seen.x, left), right), min(max(seen.y, top), bottom)
    if x != seen.x or y != seen.y:
        return _toward(seen, x - seen.x, y - seen.y)
    if left < x < right and top < y < bottom:
        return FORWARD
    me.settling -= 1
    if me.settling < 0 and uniform(me) >= settings.pace:
        return WAIT
    if y == top and x != (right if me.way > 0 else left):
        return _toward(seen, me.way, 0)
    if y == bottom and x != (left if me.way > 0 else right):
        return _toward(seen, -me.way, 0)
    return _toward(seen, 0, me.way if x == right else -me.way)


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    _voice.disguise(me, seen, act, settings)
    if seen.tick == 0:
        me.way, me.settling = (
            coin(me),
            below(me, int(2 * settings.radius * (settings.width + settings.height))),
        )
    east, south = seen.target_x - seen.x, seen.target_y - seen.y
    if settings.place == STALK:
        lead = settings.lead + (abs(east) + abs(south)) // 3  # from afar, aim to cut it off
        heading = seen.target_facing
        ahead_x = min(max(seen.target_x + lead * ((heading == 0) - (heading == 2)), 0), settings.width - 1)
        ahead_y = min(max(seen.target_y + lead * ((heading == 1) - (heading == 3)), 0), settings.height - 1)
        act.move = _toward(seen, ahead_x - seen.x, ahead_y - seen.y)
    else:
        act.move = _patrol(me, seen, settings)
    in_earshot = settings.place == STALK and max(abs(east), abs(south)) <= settings.range
    if act.move == FORWARD and seen.ahead != CLEAR and not in_earshot and not me.dodging:
        me.dodging = 1 + below(me, 4)
    if me.dodging:
        me.dodging -= seen.ahead == CLEAR
        act.move = walk(me, seen)
