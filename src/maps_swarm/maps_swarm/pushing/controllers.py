"""The two kinds of controller: a neural network, and a hand-written rule. Each gives two wheel speeds."""

from maps_core.aliases import Floats
from maps_swarm.compiling import helper
from maps_swarm.pushing.senses import RANGE_SENSORS

HIDDEN = 4
_NEARNESS, _BIAS, _LEFT, _RIGHT, _CAMERA = range(RANGE_SENSORS, RANGE_SENSORS + 5)  # rows of the weights
_FORWARD = 1.0  # added to both outputs, so that a network with no weights drives ahead
_VEER, _STEERING = 0.3, 2.0  # the hand-written rule's gains, chosen by a grid search


def weights_shape(sectors: int) -> tuple[int, int]:
    """A network has a column for each hidden unit, and these rows.

    They are the eight range sensors, the box's nearness, the bias, the weights to the left and right wheels,
    the box's sectors, and the goal's sectors.
    """
    return _CAMERA + 2 * sectors, HIDDEN


@helper
def _softsign(value: float) -> float:
    return value / (1 + abs(value))


@helper
def network(
    weights: Floats, ranges: Floats, robot: int, box: int, nearness: float, goal: int, sectors: int
) -> tuple[float, float]:
    """One hidden layer. The input of a camera sector is 1 if it holds the box, or the goal, and else 0."""
    left = right = _FORWARD
    for unit in range(HIDDEN):
        total = weights[_BIAS, unit] + nearness * weights[_NEARNESS, unit]
        total += weights[_CAMERA + box, unit] + weights[_CAMERA + sectors + goal, unit]
        for sensor in range(RANGE_SENSORS):
            total += ranges[robot, sensor] * weights[sensor, unit]
        left += _softsign(total) * weights[_LEFT, unit]
        right += _softsign(total) * weights[_RIGHT, unit]
    return min(max(left, -1.0), 1.0), min(max(right, -1.0), 1.0)


@helper
def by_hand(box: int, goal: int, sectors: int) -> tuple[float, float]:
    """Drive at the nearest box, but aim to the side of it that is further from the goal."""
    offset = ((box - goal) / sectors + 0.5) % 1 - 0.5  # in turns, as is the aim
    aim = ((box + 0.5) / sectors + _VEER * offset + 0.5) % 1 - 0.5
    return min(1 - _STEERING * aim, 1.0), min(1 + _STEERING * aim, 1.0)
