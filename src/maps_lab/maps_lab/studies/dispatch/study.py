"""Runs each particle swarm on the dispatch problem, and tests the differences between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from maps_core.aliases import Floats, JsonObject
from maps_core.noise import keyed_rng
from maps_lab.optimisers import SIZE, generations, pso_awl
from maps_lab.optimisers._topologies import TOPOLOGIES
from maps_lab.progress import collect
from maps_lab.studies.dispatch import problem
from maps_lab.workers import Workers

STANDARD, AWL, CONTROL = "standard PSO", "PSO-AWL", "PSO-AWL without avoidance"
# PSO-AWL also has a lower acceleration than standard PSO. The control separates that from the avoidance.
METHODS: dict[str, dict[str, Any]] = {
    STANDARD: {"name": "pso"},
    AWL: {"name": "pso_awl"},
    CONTROL: {"name": "pso", "acceleration": pso_awl.ACCELERATION},
}
# The table of Mason et al.: fuel cost in $ and emissions in lb.
PUBLISHED = {
    (STANDARD, "global"): (2.6229e6, 3.1858e5),
    (STANDARD, "ring"): (2.6044e6, 3.1075e5),
    (STANDARD, "von_neumann"): (2.6139e6, 3.1565e5),
    (STANDARD, "gidn"): (2.6406e6, 3.2378e5),
    (AWL, "global"): (2.5618e6, 2.9923e5),
    (AWL, "ring"): (2.5673e6, 3.0020e5),
    (AWL, "von_neumann"): (2.5521e6, 2.9559e5),
    (AWL, "gidn"): (2.5463e6, 2.9455e5),
}
# Its last two rows, which quote Basu (2008) and Mannion et al. (2016). We do not run these methods.
QUOTED = {"NSGA-II": (2.5226e6, 3.0994e5), "multi-agent reinforcement learning": (2.6641e6, 3.3255e5)}
SIGNIFICANCE = 0.05
_CHECKPOINTS = 50


@dataclass(frozen=True)
class DispatchConfig:
    """The size of the study."""

    iterations: int = 2000
    runs: int = 10
    seed: int = 0

    @property
    def checkpoints(self) -> list[int]:
        """The iterations at which the best objective so far is kept. The last is the end of the search."""
        return sorted(set(np.linspace(self.iterations, 1, _CHECKPOINTS).round().astype(int).tolist()))


class Run(NamedTuple):
    """The result of one search."""

    schedule: Floats
    objectives: Floats  # at the checkpoints


Runs = dict[tuple[str, str], list[Run]]  # by method and topology


def search(config: DispatchConfig, job: tuple[str, str, int]) -> Run:
    """Run one method on one topology. Runs of the same number start from the same particles.

    A penalty can leave the best schedule slightly infeasible, so the result is the last best one that was
    feasible, if there was any.
    """
    method, topology, number = job
    objectives, bests = [], {}
    for generation in generations(
        cost=problem.objective,
        low=problem.LOW,
        high=problem.HIGH,
        budget=SIZE * (config.iterations + 1),
        seed=keyed_rng("dispatch", config.seed, number),
        topology=topology,
        **METHODS[method],
    ):
        objectives.append(generation.cost)
        bests[generation.cost] = generation.best
    feasible = (cost for cost in reversed(bests) if problem.is_feasible(problem.schedule_of(bests[cost])))
    cost = next(feasible, generation.cost)
    return Run(problem.schedule_of(bests[cost]), np.maximum(np.take(objectives, config.checkpoints), cost))


def run_study(config: DispatchConfig, workers: Workers) -> Runs:
    """Run every method on every topology."""
    variants = [(method, topology) for topology in TOPOLOGIES for method in METHODS]
    jobs = [(*variant, number) for variant in variants for number in range(config.runs)]
    results = iter(collect("Searches", workers.map(partial(search, config), jobs), len(jobs)))
    return {variant: [next(results) for _ in range(config.runs)] for variant in variants}


def variants(runs: Runs) -> list[JsonObject]:
    """Each variant's mean cost and emissions beside the published ones, and its feasible schedules."""
    rows = []
    for (method, topology), some in runs.items():
        schedules = np.array([run.schedule for run in some])
        published_cost, published_emissions = PUBLISHED.get((method, topology), (None, None))
        rows.append(
            {
                "method": method,
                "topology": topology,
                "cost": float(problem.fuel_cost(schedules).mean()),
                "published_cost": published_cost,
                "emissions": float(problem.emissions(schedules).mean()),
                "published_emissions": published_emissions,
                "feasible": sum(map(problem.is_feasible, schedules)),
                "runs": len(some),
            }
        )
    return rows


def comparisons(runs: Runs) -> list[JsonObject]:
    """PSO-AWL against each other method on each topology, by Wilcoxon's two-sided signed-rank test."""
    from scipy.stats import wilcoxon

    rows = []
    for topology in TOPOLOGIES:
        for other in (STANDARD, CONTROL):
            ours, theirs = (_final(runs[method, topology]) for method in (AWL, other))
            p = float(wilcoxon(ours, theirs).pvalue) if (ours != theirs).any() else 1.0
            change = float(ours.mean() / theirs.mean() - 1)
            verdict = "no difference shown" if p >= SIGNIFICANCE else "better" if change < 0 else "worse"
            rows.append({"topology": topology, "against": other, "change": change, "p": p, "awl_is": verdict})
    return rows


def _final(runs: Sequence[Run]) -> Floats:
    return np.array([run.objectives[-1] for run in runs])
