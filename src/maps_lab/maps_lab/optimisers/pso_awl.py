"""PSO-AWL: particle swarm optimisation with avoidance of worst locations (Mason and Howley)."""

from collections.abc import Iterator

from maps_lab.optimisers import Population, Search
from maps_lab.optimisers._particle_swarm import particle_swarm
from maps_lab.optimisers._topologies import named

ACCELERATION = 1.845  # c1 = c2


def evolve(
    search: Search,
    population: Population,
    topology: str = "von_neumann",
    acceleration: float = ACCELERATION,
    avoidance: float = 0.205,
) -> Iterator[Population]:
    """Each pull t toward a best position gains r c t / (1 + |x − w|), gene by gene.

    x is the particle's position, and w the worst position that it, or its neighbourhood, has found. c is
    `avoidance`, and r is uniform from 0 to 1.
    """
    neighbourhoods = named(topology, len(population.costs), search.random)
    return particle_swarm(search, population, neighbourhoods, acceleration, avoidance)
