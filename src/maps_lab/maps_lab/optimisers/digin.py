"""DIGIN: a particle swarm whose neighbourhoods grow as its diversity falls (Mason et al., 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from maps_core.aliases import Floats
from maps_lab.optimisers import Population, Search
from maps_lab.optimisers._particle_swarm import particle_swarm
from maps_lab.optimisers._topologies import FIRST_NEIGHBOURS, growing

_CONNECTED = 0.9  # the share of the search after which every particle is informed by all


def evolve(search: Search, population: Population, rho: float = 0.5) -> Iterator[Population]:
    """`rho` is the exponent ρ of `NeighbourSchedule`."""
    longest = float((search.high - search.low).max()) or 1.0
    schedule = NeighbourSchedule(longest, diversity(population.genes, longest), rho)
    return particle_swarm(search, population, growing(len(population.costs), search.random, schedule))


def diversity(swarm: Floats, longest: float) -> float:
    """Mason et al., equation 1: the mean distance from the swarm's centre, over the widest gene's range."""
    return float(np.linalg.norm(swarm - swarm.mean(axis=0), axis=1).mean()) / longest


@dataclass
class NeighbourSchedule:
    """Mason et al., equation 2: a neighbour is added whenever m = (D0 − D) (t / T)^ρ N rises.

    D is the diversity, D0 its first value, t / T the share of the search done, and N the number of particles.
    We round m down to a whole number. As a real number it rises at nearly every step, and the swarm would be
    fully connected after about N steps, however long the search.
    """

    longest: float
    first_diversity: float
    rho: float
    expansion: int = 0
    neighbours: int = FIRST_NEIGHBOURS

    def __call__(self, done: float, swarm: Floats) -> int:
        lost = self.first_diversity - diversity(swarm, self.longest)
        before, self.expansion = self.expansion, int(lost * done**self.rho * len(swarm))
        self.neighbours += self.expansion > before
        return len(swarm) if done >= _CONNECTED else self.neighbours
