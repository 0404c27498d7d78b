"""One deployment: the robots spread out, some fail, and the rest heal the mesh."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maps_core.aliases import Floats
from maps_core.noise import keyed_rng
from maps_swarm.compiling import compiled
from maps_swarm.relay.field import Field, Site, measure, move, new_field, sense
from maps_swarm.relay.robot import Method, decide, new_states

PERIOD = 10  # ticks between records

# Plays `PERIOD` ticks from the given one: on each, `sense`, the robots' decisions, and `move`.
Advance = Callable[[Field, int, Generator], None]


class History(NamedTuple):
    """A record every `PERIOD` ticks. The second half of them begins just after the failures."""

    coverage: Floats  # (records,)
    places: Floats  # (records, radios, 2)
    roles: NDArray[np.uint8]  # (records, radios)
    alive: NDArray[np.bool_]
    connected: NDArray[np.bool_]


def play(site: Site, seed: int, advance: Advance) -> History:
    """Play a deployment. For one seed, every method has the same field, and the same robots fail."""
    field, random = new_field(site, seed), keyed_rng("relay noise", seed)
    failing = 1 + random.permutation(site.robots)[: round(site.failures * site.robots)]
    ticks, records = 60 * site.minutes, []

    def record() -> None:
        connected = np.empty_like(field.alive)
        coverage = measure(field, connected)
        state = field.places, field.beacons["role"], field.alive
        records.append((coverage, *(array.copy() for array in state), connected))

    for start in (0, ticks):
        record()
        for tick in range(start, start + ticks, PERIOD):
            advance(field, tick, random)
            record()
        field.alive[failing] = False
    return History(*map(np.array, zip(*records, strict=True)))


@compiled
def _advance(field: Field, first: int, random: Generator, states: NDArray[Any], method: Method) -> None:
    sent = np.empty_like(field.beacons[1:])
    for tick in range(first, first + PERIOD):
        sense(field, tick, random)
        decide(states, tick, field.rssi, field.beacons, field.drives, sent, method)
        for robot in range(len(sent)):
            field.beacons[robot + 1] = sent[robot]
        move(field, random)


def simulate(site: Site, seed: int, method: Method) -> History:
    """Play a deployment on the compiled engine."""
    states = new_states(site.robots, seed)
    return play(site, seed, lambda field, tick, random: _advance(field, tick, random, states, method))
