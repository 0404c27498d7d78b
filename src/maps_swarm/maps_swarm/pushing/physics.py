"""The arena and its motion. Robots and boxes are discs with no inertia, and the goal is to the east (+x)."""

import math
from typing import NamedTuple

from maps_core.aliases import Floats
from maps_swarm.compiling import helper
from maps_swarm.kit import uniform
from maps_swarm.records import Record

LENGTH, WIDTH = 6.0, 4.0  # m
ROBOTS, ROBOT_RADIUS = 20, 0.09  # m
BOXES, BOX_RADIUS = 3, 0.25  # m
START_LINE, GOAL_LINE = 2.5, 5.5  # m; a box whose centre reaches the goal line is taken away
STEP, STEPS = 0.5, 400  # s, and how many make an episode
X, Y, COS, SIN = range(4)  # a robot's columns: its place and its heading; a box has the first two

_SPEED = 0.1  # m/s, of a wheel
_TURN = 1.0  # rad/s, with the wheels at full speed in opposite directions
_BOX_SPEED = 0.006  # m/s for each robot's worth of force beyond the friction
_CONTACT = ROBOT_RADIUS + BOX_RADIUS


class World(NamedTuple):
    """What differs between one simulated world and another."""

    friction: float  # the force that starts a box moving, where one robot's greatest push is 1
    grip: float  # the share of its motion that a robot loses while it presses on a box, by friction
    wheel_bias: float  # each wheel's speed is off by up to this share, for the whole episode
    motor_noise: float  # and by up to this share of full speed on each step
    range_noise: float  # each range reading is off by up to this share of full scale
    camera_noise: float  # the camera's bearings are off by up to this many radians
    delay: float  # s from sensing to acting, up to one step


@helper
def noise(random: Record, size: float) -> float:
    """A uniform random number from -size to size."""
    return size * (2 * uniform(random) - 1)


@helper
def scatter(robots: Floats, boxes: Floats, random: Record) -> None:
    """Put the boxes on the start line, and the robots west of it on a jittered grid, facing anywhere."""
    for box in range(BOXES):
        boxes[box, X], boxes[box, Y] = START_LINE, WIDTH * (box + 1) / (BOXES + 1)
    for robot in range(ROBOTS):
        heading = noise(random, math.pi)
        robots[robot, X] = 0.3 + 0.4 * (robot % 4) + noise(random, 0.1)
        robots[robot, Y] = 0.4 + 0.8 * (robot // 4) + noise(random, 0.3)
        robots[robot, COS], robots[robot, SIN] = math.cos(heading), math.sin(heading)


@helper
def move(robots: Floats, boxes: Floats, wheels: Floats, forces: Floats, world: World) -> None:
    """Play one step with these left and right wheel speeds, from -1 to 1. `forces` is scratch space."""
    forces.fill(0.0)
    for robot in range(ROBOTS):
        thrust = (wheels[robot, 0] + wheels[robot, 1]) / 2
        turn = (wheels[robot, 1] - wheels[robot, 0]) / 2 * _TURN * STEP
        # A rotation by 2 atan(turn / 2), which is nearly `turn` and needs no trigonometry.
        scale = 1 / (1 + turn**2 / 4)
        along, across = (1 - turn**2 / 4) * scale, turn * scale
        cos = along * robots[robot, COS] - across * robots[robot, SIN]
        sin = across * robots[robot, COS] + along * robots[robot, SIN]
        travel = thrust * _SPEED * STEP
        for box in range(BOXES):
            dx, dy = boxes[box, X] - robots[robot, X], boxes[box, Y] - robots[robot, Y]
            if dx**2 + dy**2 < (_CONTACT + 0.02) ** 2 and boxes[box, X] < GOAL_LINE:
                push = thrust * (cos * dx + sin * dy) / (dx**2 + dy**2 + 1e-12)
                if push > 0:
                    forces[box, X] += push * dx
                    forces[box, Y] += push * dy
                    travel *= 1 - world.grip
        robots[robot, X] += travel * cos
        robots[robot, Y] += travel * sin
        robots[robot, COS], robots[robot, SIN] = cos, sin
    for box in range(BOXES):
        force = math.sqrt(forces[box, X] ** 2 + forces[box, Y] ** 2)
        if force > world.friction:
            gain = (force - world.friction) / force * _BOX_SPEED * STEP
            boxes[box, X] += gain * forces[box, X]
            boxes[box, Y] += gain * forces[box, Y]
    _separate(robots, boxes)


@helper
def _push_apart(first: Floats, i: int, second: Floats, j: int, gap: float, share: float) -> None:
    """If two discs are nearer than `gap`, move them apart. The second makes `share` of the move."""
    dx, dy = second[j, X] - first[i, X], second[j, Y] - first[i, Y]
    if 0 < dx**2 + dy**2 < gap**2:
        overlap = gap / math.sqrt(dx**2 + dy**2) - 1
        first[i, X] -= (1 - share) * overlap * dx
        first[i, Y] -= (1 - share) * overlap * dy
        second[j, X] += share * overlap * dx
        second[j, Y] += share * overlap * dy


@helper
def _confine(discs: Floats, index: int, radius: float) -> None:
    discs[index, X] = min(max(discs[index, X], radius), LENGTH - radius)
    discs[index, Y] = min(max(discs[index, Y], radius), WIDTH - radius)


@helper
def _separate(robots: Floats, boxes: Floats) -> None:
    """Resolve overlaps in one pass. A robot passes no force through another, and yields to a box."""
    for robot in range(ROBOTS):
        for other in range(robot):
            _push_apart(robots, robot, robots, other, 2 * ROBOT_RADIUS, 0.5)
    for box in range(BOXES):
        if boxes[box, X] < GOAL_LINE:
            for other in range(box):
                if boxes[other, X] < GOAL_LINE:
                    _push_apart(boxes, box, boxes, other, 2 * BOX_RADIUS, 0.5)
            _confine(boxes, box, BOX_RADIUS)
            for robot in range(ROBOTS):
                _push_apart(robots, robot, boxes, box, _CONTACT, 0.0)
    for robot in range(ROBOTS):
        _confine(robots, robot, ROBOT_RADIUS)
