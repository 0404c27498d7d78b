"""A robot's eight range sensors, and its all-round camera, whose view is divided into equal sectors.

Sectors are counted anticlockwise. The camera's first begins straight ahead, and the first range sensor's is
centred there.
"""

import math

from maps_core.aliases import Floats
from maps_swarm.compiling import helper
from maps_swarm.pushing.physics import (
    BOX_RADIUS,
    BOXES,
    COS,
    GOAL_LINE,
    LENGTH,
    ROBOT_RADIUS,
    ROBOTS,
    SIN,
    WIDTH,
    X,
    Y,
)

RANGE_SENSORS = 8
_RANGE = 0.15  # m beyond the robot's body
_HALF_NEAR = 0.5  # m from a box's centre at which the camera's reading is a half


@helper
def bearing(robots: Floats, robot: int, dx: float, dy: float) -> float:
    """The bearing of a direction from a robot's heading, in turns from -0.5 to 0.5.

    This arctangent is right to a quarter of a degree, and several times quicker than the library's.
    """
    ahead = robots[robot, COS] * dx + robots[robot, SIN] * dy
    left = robots[robot, COS] * dy - robots[robot, SIN] * dx
    ratio = (abs(left) - abs(ahead)) / (abs(left) + abs(ahead) + 1e-12)
    angle = 0.125 + ratio * (0.125 + 0.04345 * (1 - abs(ratio)))
    return math.copysign(0.25 - math.copysign(0.25 - angle, ahead), left)


@helper
def sector(turns: float, sectors: int) -> int:
    """The sector that holds a bearing."""
    return min(int((turns - math.floor(turns)) * sectors), sectors - 1)


@helper
def _feel(robots: Floats, robot: int, dx: float, dy: float, gap: float, ranges: Floats) -> None:
    sensor = sector(bearing(robots, robot, dx, dy) + 0.5 / RANGE_SENSORS, RANGE_SENSORS)
    ranges[robot, sensor] = max(ranges[robot, sensor], min(1 - gap / _RANGE, 1.0))


@helper
def read_ranges(robots: Floats, boxes: Floats, ranges: Floats) -> None:
    """Fill `ranges` (robots, sensors), from 0 for nothing in range to 1 at contact.

    A robot, box or wall shows in the one sensor that faces its nearest point.
    """
    ranges.fill(0.0)
    for robot in range(ROBOTS):
        x, y = robots[robot, X], robots[robot, Y]
        for other in range(robot):
            dx, dy = robots[other, X] - x, robots[other, Y] - y
            if dx**2 + dy**2 < (2 * ROBOT_RADIUS + _RANGE) ** 2:
                gap = math.sqrt(dx**2 + dy**2) - 2 * ROBOT_RADIUS
                _feel(robots, robot, dx, dy, gap, ranges)
                _feel(robots, other, -dx, -dy, gap, ranges)
        for box in range(BOXES):
            dx, dy = boxes[box, X] - x, boxes[box, Y] - y
            if dx**2 + dy**2 < (ROBOT_RADIUS + BOX_RADIUS + _RANGE) ** 2 and boxes[box, X] < GOAL_LINE:
                _feel(robots, robot, dx, dy, math.sqrt(dx**2 + dy**2) - ROBOT_RADIUS - BOX_RADIUS, ranges)
        to_end, to_side = LENGTH / 2 - abs(x - LENGTH / 2), WIDTH / 2 - abs(y - WIDTH / 2)
        if to_end < ROBOT_RADIUS + _RANGE:
            _feel(robots, robot, x - LENGTH / 2, 0.0, to_end - ROBOT_RADIUS, ranges)
        if to_side < ROBOT_RADIUS + _RANGE:
            _feel(robots, robot, 0.0, y - WIDTH / 2, to_side - ROBOT_RADIUS, ranges)


@helper
def look(robots: Floats, robot: int, boxes: Floats, sectors: int, error: float) -> tuple[int, float, int]:
    """The sector of the nearest box, its nearness from 0 to 1, and the sector of the goal's direction.

    `error` is added to both bearings, in turns. The camera sees over the robots.
    """
    least, east, north = math.inf, 1.0, 0.0
    for box in range(BOXES):
        dx, dy = boxes[box, X] - robots[robot, X], boxes[box, Y] - robots[robot, Y]
        if dx**2 + dy**2 < least and boxes[box, X] < GOAL_LINE:
            least, east, north = dx**2 + dy**2, dx, dy
    return (
        sector(bearing(robots, robot, east, north) + error, sectors),
        1 / (1 + least / _HALF_NEAR**2),
        sector(bearing(robots, robot, 1.0, 0.0) + error, sectors),
    )
