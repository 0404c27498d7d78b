"""Population-based optimisers, which minimise a cost within bounds on each variable (gene).

Call `minimise`, or `generations` to follow the search. To add an optimiser, add a module here with
`evolve(search, population, **settings) -> Iterator[Population]`. For each population that it yields, it must
evaluate as many new candidates as the first population had.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maps_core import registry
from maps_core.aliases import Floats

Cost: TypeAlias = Callable[[Floats], ArrayLike]

SIZE = 50
MIN_SIZE = 4  # differential evolution combines three other members


@dataclass(frozen=True)
class Population:
    """Candidate solutions and their costs."""

    genes: Floats  # (..., members, genes)
    costs: Floats  # (..., members)

    def replaced(self, where: NDArray[np.bool_], by: "Population") -> "Population":
        """This population, with the members at `where` taken from `by`."""
        genes = np.where(where[..., None], by.genes, self.genes)
        return Population(genes, np.where(where, by.costs, self.costs))

    def fittest(self, newcomers: "Population") -> "Population":
        """The best of both populations, at this one's size. Newcomers win ties, to cross plateaus."""
        costs = np.concatenate([newcomers.costs, self.costs])
        kept = np.argsort(costs, kind="stable")[: len(self.costs)]
        return Population(np.concatenate([newcomers.genes, self.genes])[kept], costs[kept])


@dataclass
class Search:
    """The problem and the state of one search. It keeps the best candidate, which a population may lose."""

    cost: Cost
    low: Floats
    high: Floats
    steps: int  # generations after the first
    random: np.random.Generator
    evaluations: int = field(default=0, init=False)
    best: Floats = field(init=False)
    best_cost: float = field(default=np.inf, init=False)

    def scatter(self, *shape: int) -> Floats:
        """Candidates drawn uniformly within the bounds."""
        return self.random.uniform(self.low, self.high, (*shape, len(self.low)))

    def evaluate(self, genes: Floats) -> Population:
        """Clip the candidates to the bounds, and compute their costs. NaN counts as the worst cost."""
        genes = np.clip(genes, self.low, self.high)
        genes.flags.writeable = False
        costs = np.asarray(self.cost(genes), float)
        if costs.shape != genes.shape[:-1]:
            raise ValueError(f"the cost of {genes.shape} candidates has shape {costs.shape}; give one a row")
        costs = np.where(np.isnan(costs), np.inf, costs)
        leader = np.unravel_index(costs.argmin(), costs.shape)
        if not self.evaluations or costs[leader] < self.best_cost:
            self.best, self.best_cost = genes[leader].copy(), float(costs[leader])
        self.evaluations += costs.size
        return Population(genes, costs)


@dataclass(frozen=True)
class Generation:
    """The state after one generation. `best` is the best candidate so far, and `cost` is its cost."""

    population: Population
    best: Floats
    cost: float
    evaluations: int


def generations(
    name: str,
    cost: Cost,
    low: ArrayLike,
    high: ArrayLike,
    *,
    budget: int,
    seed: int | np.random.Generator = 0,
    starts: ArrayLike = (),
    size: int = SIZE,
    **settings: float | str,
) -> Iterator[Generation]:
    """The `budget // size` generations of a search, of which the first is `starts` and random candidates.

    `cost` takes a read-only (size, genes) array that lies within `low` and `high`, and returns a cost for
    each row. `settings` go to the optimiser's `evolve`.
    """
    evolve = registry.member(__name__, name, "optimiser").evolve
    low, high = np.broadcast_arrays(np.asarray(low, float), np.asarray(high, float))
    if low.ndim != 1 or not len(low) or not np.isfinite([low, high]).all() or (low > high).any():
        raise ValueError("low and high must give each gene finite bounds, with low <= high")
    if not MIN_SIZE <= size <= budget:
        raise ValueError(f"size must be from {MIN_SIZE} to the budget ({budget}), not {size}")
    given = np.atleast_2d(np.asarray(starts, float)) if np.size(starts) else np.empty((0, len(low)))
    if given.shape[1:] != low.shape or len(given) > size or not np.isfinite(given).all():
        raise ValueError(f"starts must be at most {size} rows of {len(low)} finite genes")

    search = Search(cost, low, high, budget // size - 1, np.random.default_rng(seed))
    first = search.evaluate(np.concatenate([given, search.scatter(size - len(given))]))
    later = itertools.islice(evolve(search, first, **settings), search.steps)
    populations = itertools.chain([first], later)
    return (Generation(each, search.best, search.best_cost, search.evaluations) for each in populations)


def minimise(name: str, cost: Cost, low: ArrayLike, high: ArrayLike, **options: Any) -> Generation:
    """Run `generations` with these options, and return the last. Its `best` is no worse than any start."""
    return deque(generations(name, cost, low, high, **options), maxlen=1)[0]
