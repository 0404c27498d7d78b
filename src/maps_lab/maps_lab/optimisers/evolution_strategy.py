"""A (μ, λ) evolution strategy with intermediate recombination and a self-adapted step size.

No parent survives, so a cost that was low by luck is soon forgotten. That suits a noisy cost.
"""

from collections.abc import Iterator

import numpy as np

from maps_core.aliases import Integers
from maps_lab.optimisers import Population, Search

PARENTS = 0.15  # μ / λ, as in a (30, 200) strategy


def evolve(
    search: Search,
    population: Population,
    parents: float = PARENTS,
    step: float = 0.2,
    adaptation: float = 0.2,
) -> Iterator[Population]:
    """Each of the λ children is the mean of the μ best, plus a Gaussian step.

    `parents` is μ / λ, and `step` is the first σ as a share of each gene's range. A child's σ is the
    geometric mean of its parents', times exp(τ N(0, 1)), where τ is `adaptation`.
    """
    size = len(population.costs)
    log_steps = np.full(size, np.log(step))
    while True:
        chosen = select(population, parents)
        log_steps = search.random.normal(log_steps[chosen].mean(), adaptation, size)
        spreads = np.exp(log_steps)[:, None] * (search.high - search.low)
        population = search.evaluate(search.random.normal(population.genes[chosen].mean(axis=0), spreads))
        yield population


def select(population: Population, parents: float = PARENTS) -> Integers:
    """The indices of the members that become parents."""
    return np.argsort(population.costs, kind="stable")[: max(1, round(parents * len(population.costs)))]
