"""GIDN: particle swarm with gradually increasing directed neighbourhoods (Liu, Howley and Duggan, 2011)."""

from collections.abc import Iterator

from maps_lab.optimisers import Population, Search
from maps_lab.optimisers._particle_swarm import particle_swarm
from maps_lab.optimisers._topologies import gidn


def evolve(search: Search, population: Population, gamma: float = 2.0) -> Iterator[Population]:
    """The number of neighbours grows as the share of the search that is done, to the power `gamma`."""
    return particle_swarm(search, population, gidn(len(population.costs), search.random, gamma))
