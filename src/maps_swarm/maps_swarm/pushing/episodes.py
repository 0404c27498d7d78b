"""Plays box-pushing episodes on the compiled engine."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats
from maps_swarm.compiling import compiled
from maps_swarm.pushing import physics
from maps_swarm.pushing.controllers import by_hand, network, weights_shape
from maps_swarm.pushing.physics import BOXES, GOAL_LINE, ROBOTS, START_LINE, STEP, STEPS, World, X, noise
from maps_swarm.pushing.senses import RANGE_SENSORS, look, read_ranges

HAND_WRITTEN = np.empty((0, 0))  # in place of a network's weights, this selects the hand-written rule
_STREAM = np.dtype([("random", "u8")])


@compiled
def _play(
    weights: Floats, sectors: int, world: World, stream: NDArray[Any], robot_path: Floats, box_path: Floats
) -> None:
    random = stream[0]
    robots, boxes, forces = np.empty((ROBOTS, 4)), np.empty((BOXES, 2)), np.empty((BOXES, 2))
    ranges, wheels = np.empty((ROBOTS, RANGE_SENSORS)), np.empty((ROBOTS, 2))
    gains, commands = np.empty((ROBOTS, 2)), np.zeros((ROBOTS, 2))
    physics.scatter(robots, boxes, random)
    for robot in range(ROBOTS):
        for side in range(2):
            gains[robot, side] = 1 + noise(random, world.wheel_bias)
    late = world.delay / STEP
    for step in range(STEPS):
        read_ranges(robots, boxes, ranges)
        for robot in range(ROBOTS):
            for sensor in range(RANGE_SENSORS if world.range_noise else 0):
                ranges[robot, sensor] += noise(random, world.range_noise)
            error = noise(random, world.camera_noise / math.tau)
            box, nearness, goal = look(robots, robot, boxes, sectors, error)
            if len(weights):
                wanted = network(weights, ranges, robot, box, nearness, goal, sectors)
            else:
                wanted = by_hand(box, goal, sectors)
            for side in range(2):
                speed = late * commands[robot, side] + (1 - late) * wanted[side]
                wheels[robot, side] = gains[robot, side] * speed + noise(random, world.motor_noise)
                commands[robot, side] = wanted[side]
        physics.move(robots, boxes, wheels, forces, world)
        for box in range(BOXES):
            for column in range(2):
                box_path[step, box, column] = boxes[box, column]
        for robot in range(ROBOTS if len(robot_path) else 0):
            for column in range(4):
                robot_path[step, robot, column] = robots[robot, column]


def paths(
    weights: Floats, sectors: int, world: World, seed: int, robots: bool = True
) -> tuple[Floats, Floats]:
    """Play an episode. Returns the robots' path (steps, robots, 4), if `robots`, and the boxes' path."""
    if sectors < 1 or (np.size(weights) and np.shape(weights) != weights_shape(sectors)):
        raise ValueError(f"weights of shape {np.shape(weights)} are not those of {sectors} camera sectors")
    robot_path, box_path = np.empty((STEPS if robots else 0, ROBOTS, 4)), np.empty((STEPS, BOXES, 2))
    stream = np.array([(seed,)], _STREAM)
    _play(
        np.array(weights, float, order="C"), sectors, World(*map(float, world)), stream, robot_path, box_path
    )
    return robot_path, box_path


def distance(weights: Floats, sectors: int, world: World, seed: int) -> float:
    """The mean distance in metres that the boxes moved toward the goal line in one episode."""
    _, boxes = paths(weights, sectors, world, seed, robots=False)
    return float(np.minimum(boxes[-1, :, X], GOAL_LINE).mean() - START_LINE)
