"""Particle swarm optimisation with constriction, which all the particle swarms share."""

from collections.abc import Iterator

import numpy as np

from maps_core.aliases import Floats, Integers
from maps_lab.optimisers import Population, Search
from maps_lab.optimisers._topologies import Topology

ACCELERATION = 2.05  # c1 = c2
_CONSTRICTION = 0.72984  # χ
_REBOUND = -0.5  # scales the velocity at a bound; with 0, a particle would stay there


def particle_swarm(
    search: Search,
    bests: Population,
    topology: Topology,
    acceleration: float = ACCELERATION,
    avoidance: float = 0.0,
) -> Iterator[Population]:
    """Yields every particle's best position after each step.

    A particle is pulled toward its own best position and its neighbourhood's. With `avoidance`, each pull
    grows near the corresponding worst position, as `pso_awl` describes.
    """
    random, positions, worsts = search.random, bests.genes, bests
    velocities = (search.scatter(len(positions)) - positions) / 2
    for step in range(1, search.steps + 1):
        neighbourhoods = topology(step / search.steps, positions)
        own, social = acceleration * random.random((2, *positions.shape))
        own *= bests.genes - positions
        social *= _lowest(bests.genes, bests.costs, neighbourhoods) - positions
        if avoidance:
            shunned = worsts.genes, _lowest(worsts.genes, -worsts.costs, neighbourhoods)
            for pull, worst in zip((own, social), shunned, strict=True):
                pull *= 1 + avoidance * random.random(positions.shape) / (1 + np.abs(positions - worst))
        velocities += own + social
        velocities *= _CONSTRICTION
        unclipped = positions + velocities
        reached = search.evaluate(unclipped)
        positions = reached.genes
        velocities[positions != unclipped] *= _REBOUND
        bests = bests.replaced(reached.costs <= bests.costs, reached)
        if avoidance:
            worsts = worsts.replaced(reached.costs > worsts.costs, reached)
        yield bests


def _lowest(genes: Floats, costs: Floats, neighbourhoods: Integers) -> Floats:
    """For each neighbourhood, the genes of its member of lowest cost."""
    return genes[neighbourhoods[np.arange(len(genes)), costs[neighbourhoods].argmin(axis=1)]]
