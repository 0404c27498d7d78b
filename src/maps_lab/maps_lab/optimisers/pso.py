"""Standard particle swarm optimisation, with constriction, on any of four topologies."""

from collections.abc import Iterator

from maps_lab.optimisers import Population, Search
from maps_lab.optimisers._particle_swarm import ACCELERATION, particle_swarm
from maps_lab.optimisers._topologies import named


def evolve(
    search: Search, population: Population, topology: str = "von_neumann", acceleration: float = ACCELERATION
) -> Iterator[Population]:
    """`topology` is global, ring, von_neumann or gidn, and `acceleration` is c1 = c2."""
    neighbourhoods = named(topology, len(population.costs), search.random)
    return particle_swarm(search, population, neighbourhoods, acceleration)
