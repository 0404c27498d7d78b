"""The simulated field: its obstacles, the robots' motion and radio, and the mesh's coverage."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maps_core.aliases import Floats
from maps_core.io.settings import setting
from maps_core.noise import keyed_rng
from maps_swarm.compiling import compiled, helper
from maps_swarm.relay.radio import RANGE, SENSITIVITY, rssi_at
from maps_swarm.relay.robot import BEACON, DRIVE, MAX_ROBOTS, REFERENCE

SPEED = 0.5  # m/s; a tick is one second
_HEADING_NOISE = 0.02  # radians on each step
_BUMPER = (0.5, -0.5, 1.0, -1.0, 1.5, -1.5)  # radians from the heading
_SIDES = (2, 16)  # m: the least and greatest side of an obstacle
_CLEARING = 6  # m about the base station that have no obstacle
_SAMPLE = 2  # m between the points at which coverage is measured


@dataclass(frozen=True)
class Site:
    """The settings of a deployment. The base station is at the middle of the field's west edge."""

    robots: int = setting(30, low=1, high=MAX_ROBOTS)
    side: int = setting(150, unit="m", low=30, high=500)  # of the square field
    obstacles: float = setting(0.2, low=0, high=0.5)  # the share of the field that they cover
    noise: float = setting(2.0, unit="dB", low=0, high=10)  # the standard deviation of one RSSI reading
    minutes: int = setting(40, low=1, high=240)  # to deploy, and then as long again to heal
    failures: float = setting(0.3, low=0, high=1)  # the share of the robots that fail between the two


class Field(NamedTuple):
    """The state of the world. Row 0 of `places`, `alive` and `beacons` is the base station."""

    blocked: NDArray[np.bool_]  # by x and y, in cells of one metre
    places: Floats
    alive: NDArray[np.bool_]
    beacons: NDArray[Any]
    headings: Floats
    drives: NDArray[Any]
    rssi: NDArray[np.float32]  # (robots, radios), with NaN for a beacon that was not received
    noise: float


def new_field(site: Site, seed: int) -> Field:
    """Scatter rectangular obstacles, and put all the robots at the base station."""
    random, blocked = keyed_rng("relay field", seed), np.zeros((site.side, site.side), bool)
    middle = site.side // 2
    while blocked.mean() < site.obstacles:
        (x, y), (width, height) = (
            random.integers(site.side, size=2),
            random.integers(*_SIDES, 2, endpoint=True),
        )
        blocked[max(x - width, 0) : x, max(y - height, 0) : y] = True
        blocked[:_CLEARING, middle - _CLEARING : middle + _CLEARING] = False
    radios = site.robots + 1
    beacons = np.zeros(radios, BEACON)
    beacons["role"][0] = REFERENCE
    return Field(
        blocked,
        np.tile([1.0, middle], (radios, 1)),
        np.ones(radios, bool),
        beacons,
        random.uniform(-math.pi, math.pi, site.robots),
        np.zeros(site.robots, DRIVE),
        np.full((site.robots, radios), np.nan, np.float32),
        float(site.noise),
    )


@helper
def _squared_distance(places: Floats, index: int, x: float, y: float) -> float:
    return (places[index, 0] - x) ** 2 + (places[index, 1] - y) ** 2


@compiled
def sense(field: Field, tick: int, random: Generator) -> None:
    """Fill `field.rssi`. A reading has Gaussian noise, and is lost if it is too weak."""
    places, alive, rssi = field.places, field.alive, field.rssi
    field.beacons[0].stamp = tick
    rssi.fill(np.nan)
    furthest = RANGE * 10 ** (4 * field.noise / 20)  # four standard deviations
    for robot in range(1, len(places)):
        for other in range(robot):
            squared = _squared_distance(places, other, places[robot, 0], places[robot, 1])
            if squared < furthest**2 and alive[robot] and alive[other]:
                mean = rssi_at(math.sqrt(squared))
                for listener, sender in ((robot, other), (other, robot)):
                    reading = mean + field.noise * random.standard_normal()
                    if listener and reading >= SENSITIVITY:
                        rssi[listener - 1, sender] = reading


@helper
def _is_free(blocked: NDArray[np.bool_], x: float, y: float, heading: float) -> bool:
    """Whether a step from this place ends on free ground."""
    x, y = x + SPEED * math.cos(heading), y + SPEED * math.sin(heading)
    return 0 <= x < len(blocked) and 0 <= y < len(blocked) and not blocked[int(x), int(y)]


@compiled
def move(field: Field, random: Generator) -> None:
    """Carry out `field.drives`. Robots are points, which touch obstacles and the edge but not each other."""
    for robot in range(len(field.drives)):
        drive, place = field.drives[robot], field.places[robot + 1]
        drive.touch = 0
        if drive.drive and field.alive[robot + 1]:
            field.headings[robot] += drive.turn + _HEADING_NOISE * random.standard_normal()
            heading = field.headings[robot]
            if _is_free(field.blocked, place[0], place[1], heading):
                place[0] += SPEED * math.cos(heading)
                place[1] += SPEED * math.sin(heading)
                continue
            drive.touch = 1
            for angle in _BUMPER:  # the side that touches is the one with less room
                if _is_free(field.blocked, place[0], place[1], heading + angle):
                    drive.touch = 1 if angle > 0 else -1
                    break


@compiled
def measure(field: Field, connected: NDArray[np.bool_]) -> float:
    """Mark the radios that a chain of links joins to the base station, and return the mesh's coverage.

    Coverage is the share of the free ground within range of a connected radio. Moving robots count too.
    """
    places = field.places
    connected.fill(False)
    connected[0] = True
    chain = [0]
    for radio in chain:
        for other in range(len(places)):
            linked = _squared_distance(places, other, places[radio, 0], places[radio, 1]) <= RANGE**2
            if linked and field.alive[other] and not connected[other]:
                connected[other] = True
                chain.append(other)
    blocked = field.blocked[::_SAMPLE, ::_SAMPLE]
    covered = np.zeros(blocked.shape, np.bool_)
    for radio in chain:
        x, y, reach = places[radio, 0] / _SAMPLE, places[radio, 1] / _SAMPLE, RANGE / _SAMPLE
        for column in range(max(math.ceil(x - reach), 0), min(int(x + reach) + 1, len(blocked))):
            half = math.sqrt(max(reach**2 - (column - x) ** 2, 0.0))
            for row in range(max(math.ceil(y - half), 0), min(int(y + half) + 1, len(blocked))):
                covered[column, row] = True
    ground = served = 0
    for column in range(len(blocked)):
        for row in range(len(blocked)):
            ground += not blocked[column, row]
            served += covered[column, row] and not blocked[column, row]
    return served / ground
