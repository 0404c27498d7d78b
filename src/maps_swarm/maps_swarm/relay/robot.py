"""One relay robot's controller. It knows its own commands, but neither its position nor its heading.

A robot is *moving* until it is the right distance from the mesh. It then stands *waiting* while it averages
its readings, and becomes a *reference*: a relay, by whose signal the others steer.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maps_core.noise import keyed_rng
from maps_swarm.compiling import compiled, helper
from maps_swarm.kit import uniform
from maps_swarm.records import Record
from maps_swarm.relay.radio import SENSITIVITY, distance_at

MOVING, WAITING, REFERENCE = range(3)
MAX_ROBOTS = 200

# What a radio broadcasts. Radio 0 is the base station, whose depth is 0 and whose stamp is its clock.
BEACON = np.dtype([("role", "u1"), ("depth", "f4"), ("stamp", "i4")], align=True)
# Touch is sensed: 1 for the right bumper, -1 for the left, or 0. The rest is the command for this tick.
DRIVE = np.dtype([("touch", "i1"), ("turn", "f4"), ("drive", "?")], align=True)
STATE = np.dtype(
    [
        ("random", "u8"),
        ("index", "i8"),
        ("role", "i8"),
        ("depth", "f8"),  # its estimate of its distance from the base station through the mesh, in m
        ("stamp", "i8"),  # the latest tick of the base station's clock that has reached it
        ("until", "i8"),  # the tick on which its present run or wait ends
        ("progress", "f8"),  # at the start of its run
        ("detour", "i8"),  # ticks of wall-following that are left
        ("side", "i8"),  # 1 to go round to the left, -1 to the right
        ("deviation", "f8"),  # the sum of its turns since the detour began
        ("signals", "f8", MAX_ROBOTS + 1),  # the smoothed RSSI of each radio that stands still
        ("beacons", BEACON, MAX_ROBOTS + 1),  # the last from each
    ],
    align=True,
)


class Method(NamedTuple):
    """How a moving robot chooses its direction."""

    steers: bool  # by RSSI; otherwise it goes straight on until it touches something
    follows_walls: bool  # otherwise it turns at random on touch


METHODS = {
    "hybrid": Method(True, True),
    "no_wall_following": Method(True, False),
    "random": Method(False, False),
    "random_wall_following": Method(False, True),
}

_SPACING, _REACH = 16.0, 22.0  # m: the least and greatest distance from a new reference to the nearest one
_RUN = 30  # s between checks of its progress
_SETBACK = 6.0  # m of progress that a run may lose, since a smaller loss is often noise
_DETOUR = 60  # s for which it follows a wall
_RETURNING = -1e4  # m; a robot that hears only cut-off references has made less progress than any other
_SMOOTHING, _STILL_SMOOTHING = 0.3, 0.05  # the weight of a new reading, and the same for a reference
_UNHEARD = SENSITIVITY - 3  # dBm that a lost beacon counts as
_AUDIBLE = SENSITIVITY - 2  # dBm of smoothed signal, below which a radio is ignored
_WAIT = 6  # s of averaging before a robot becomes a reference
_TIMEOUT = 30  # s after which an old stamp shows that a reference is cut off
_WALL_TURN, _WALL_RETURN = math.pi / 4, math.pi / 8  # radians away from a wall on touch, and back each step


def new_states(robots: int, seed: int) -> NDArray[Any]:
    """The starting state of each robot. The one in row i has radio i + 1."""
    states = np.zeros(robots, STATE)
    states["random"] = keyed_rng("relay robots", seed).integers(2**64, size=robots, dtype=np.uint64)
    states["index"], states["signals"] = np.arange(robots) + 1, _UNHEARD
    return states


@helper
def _listen(me: Record, rssi: NDArray[Any], beacons: NDArray[Any]) -> None:
    weight = _STILL_SMOOTHING if me.role == REFERENCE else _SMOOTHING
    for other in range(len(rssi)):
        if math.isnan(rssi[other]):
            me.signals[other] += weight * (_UNHEARD - me.signals[other])
            continue
        was_moving = me.beacons[other].role == MOVING
        me.signals[other] += (1.0 if was_moving else weight) * (rssi[other] - me.signals[other])
        me.beacons[other] = beacons[other]
        if beacons[other].role == REFERENCE and me.signals[other] >= SENSITIVITY and not was_moving:
            me.stamp = max(me.stamp, beacons[other].stamp)


@helper
def _neighbours(me: Record, tick: int, radios: int) -> tuple[float, float, float, float, float]:
    """What the radios that stand still tell a robot, in metres. A value is infinite if none tells it.

    These are the distances to the nearest connected reference and to the nearest radio that has a prior
    claim to its place; its depth through a connected reference, and through one that is cut off; and the
    greatest depth of one that is cut off.
    """
    link = claim = depth = old_depth = math.inf
    deepest = -math.inf
    for other in range(radios):
        beacon = me.beacons[other]
        if me.signals[other] < _AUDIBLE or beacon.role == MOVING:
            continue
        distance = distance_at(me.signals[other])
        if beacon.role == WAITING:
            if me.role == MOVING or other < me.index:
                claim = min(claim, distance)
        elif tick - beacon.stamp <= _TIMEOUT:
            link, claim, depth = (
                min(link, distance),
                min(claim, distance),
                min(depth, beacon.depth + distance),
            )
        else:
            old_depth, deepest = min(old_depth, beacon.depth + distance), max(deepest, beacon.depth)
    return link, claim, depth, old_depth, deepest


@helper
def _random_turn(me: Record) -> float:
    return math.pi * (2 * uniform(me) - 1)


@helper
def _follow_wall(me: Record, touch: int) -> float:
    """Turn away on each touch, and back after each free step, until it has its old heading or time is up."""
    turn = _WALL_TURN if touch else -_WALL_RETURN
    me.deviation += turn
    me.detour -= 1
    if me.detour == 0 or me.deviation < _WALL_RETURN / 2:
        me.detour, turn = 0, 0.0
    return me.side * turn


@helper
def _steer(me: Record, tick: int, touch: int, progress: float, method: Method) -> float:
    """The turn of a moving robot. After a run that lost progress it turns back, give or take 90°."""
    if touch and method.follows_walls and not me.detour:
        me.detour, me.deviation, me.side = _DETOUR, 0.0, touch
    if me.detour:
        return _follow_wall(me, touch)
    if not touch and (tick < me.until or not method.steers):
        return 0.0
    before, me.progress, me.until = me.progress, progress, tick + _RUN
    if touch:
        return _random_turn(me)
    return 0.0 if progress >= before - _SETBACK else math.pi + _random_turn(me) / 2


@helper
def step(
    me: Record, tick: int, rssi: NDArray[Any], beacons: NDArray[Any], drive: Record, method: Method
) -> None:
    """Update the robot's role, and set its command. `rssi` is NaN for each beacon that was not received."""
    _listen(me, rssi, beacons)
    if me.role == REFERENCE and tick - me.stamp <= _TIMEOUT:
        me.until = tick + _TIMEOUT
        return
    link, claim, depth, old_depth, deepest = _neighbours(me, tick, len(rssi))
    placed = claim >= _SPACING and link <= _REACH
    if me.role == REFERENCE:
        # It is cut off. The deepest leave first, and find their way back by the others' signals.
        if deepest > me.depth:
            me.until = tick + _TIMEOUT
        elif tick >= me.until:
            me.role = MOVING
    elif me.role == MOVING and placed:
        me.role, me.until = WAITING, tick + _WAIT
    elif me.role == WAITING and tick >= me.until:
        me.role, me.depth = REFERENCE if placed else MOVING, depth
        me.progress = -math.inf
    drive.drive, drive.turn = me.role == MOVING, 0.0
    if drive.drive:
        # In the mesh it heads outward. Beyond it, it heads for the mesh, or else inward past cut-off relays.
        progress = depth if link <= _REACH else -link if link < math.inf else _RETURNING - old_depth
        drive.turn = _steer(me, tick, drive.touch, progress, method)


@compiled
def decide(
    states: NDArray[Any],
    tick: int,
    rssi: NDArray[Any],
    beacons: NDArray[Any],
    drives: NDArray[Any],
    sent: NDArray[Any],
    method: Method,
) -> None:
    """Run `step` for a whole swarm, or for the one robot of a ROS node. Fills `drives` and `sent`."""
    for row in range(len(states)):
        me = states[row]
        step(me, tick, rssi[row], beacons, drives[row], method)
        sent[row].role, sent[row].depth, sent[row].stamp = me.role, me.depth, me.stamp
