"""The search for a strategy's settings, and their score on held-out episodes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from maps_core import registry
from maps_core.aliases import Floats
from maps_core.errors import UserError, suggest
from maps_lab import optimisers
from maps_lab.optimisers._topologies import TOPOLOGIES
from maps_lab.progress import progress
from maps_lab.swarm.batch import jobs_for, play_trials
from maps_lab.swarm.held_out import held_out
from maps_lab.swarm.tuning.ranges import Range, ranges_of
from maps_lab.workers import Workers
from maps_swarm.episode import Experiment, Outcome
from maps_swarm.measures import Estimate
from maps_swarm.trial import Trial


@dataclass(frozen=True)
class TuningConfig:
    """What is searched, and how. Episodes are counted for each scenario."""

    optimiser: str = "pso_awl"
    topology: str | None = None  # of `pso` and `pso_awl`
    vary: tuple[str, ...] = ()
    budget: int = 120  # candidates
    size: int = 12
    minute_cost: float = 0.1  # percentage points of accuracy that a minute is worth
    episodes: int = 1  # for each candidate
    test_episodes: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        registry.member(optimisers.__name__, self.optimiser, "--optimiser")
        if self.topology and self.optimiser not in ("pso", "pso_awl"):
            raise UserError(f"--topology is for pso and pso_awl; remove it to use {self.optimiser}")
        if self.topology and self.topology not in TOPOLOGIES:
            raise UserError(f"--topology: '{self.topology}' is unknown; {suggest(self.topology, TOPOLOGIES)}")
        if self.budget < self.size:
            raise UserError(f"--budget: {self.budget} is less than --size; give at least {self.size}")

    def costs(self, outcomes: list[Outcome]) -> Floats:
        """Each episode's cost: the percentage of honest agents that are wrong, plus the price of its time."""
        return np.array([100 * (1 - each.accuracy) + self.minute_cost * each.minutes for each in outcomes])


class Scored(NamedTuple):
    """One choice of settings, with its outcomes on the search's episodes and on the held-out ones."""

    trial: Trial
    searched: list[Outcome]
    held_out: list[Outcome]


@dataclass(frozen=True)
class Tuning:
    """The result of a search."""

    config: TuningConfig
    ranges: list[Range]
    generations: list[optimisers.Generation]
    before: Scored
    after: Scored

    @property
    def values(self) -> dict[str, float]:
        """The tuned settings."""
        return _values(self.ranges, self.generations[-1].best)

    @property
    def saving(self) -> Estimate:
        """How far the held-out cost fell. Both settings played the same floors, so episodes are paired."""
        before, after = (self.config.costs(each.held_out) for each in (self.before, self.after))
        savings = before - after
        half_width = stdtrit(len(savings) - 1, 0.975) * savings.std(ddof=1) / np.sqrt(len(savings))
        return Estimate(*(savings.mean() + np.array([0, -half_width, half_width])).tolist())


def tune(trial: Trial, config: TuningConfig, workers: Workers) -> Tuning:
    """Search from the trial's own settings. Every candidate plays the same episodes."""
    ranges = ranges_of(trial, config.vary)
    test_jobs = [jobs_for(Experiment(trial), config.test_episodes, held_out(config.seed))]

    def cost(genes: Floats) -> Floats:
        jobs, costs = {}, np.full(len(genes), np.nan)
        for index, row in enumerate(genes):
            try:
                candidate = Experiment(_with(trial, _values(ranges, row)))
            except UserError:  # the strategy refuses this combination of settings
                continue
            jobs[index] = jobs_for(candidate, config.episodes, config.seed)
        costs[list(jobs)] = [config.costs(some).mean() for some in play_trials([*jobs.values()], workers, {})]
        return costs

    search = optimisers.generations(
        config.optimiser,
        cost,
        np.zeros(len(ranges)),
        1.0,
        budget=config.budget,
        size=config.size,
        seed=config.seed,
        starts=[each.gene(each.start) for each in ranges],
        **({"topology": config.topology} if config.topology else {}),
    )
    generations = []
    with progress("Generations", config.budget // config.size) as advance:
        for generation in search:
            generations.append(generation)
            advance()

    tuned = _with(trial, _values(ranges, generations[-1].best))
    test_jobs.append(jobs_for(Experiment(tuned), config.test_episodes, held_out(config.seed)))
    search_jobs = [jobs_for(Experiment(each), config.episodes, config.seed) for each in (trial, tuned)]
    outcomes = play_trials(search_jobs + test_jobs, workers, {})
    return Tuning(config, ranges, generations, Scored(trial, *outcomes[::2]), Scored(tuned, *outcomes[1::2]))


def _values(ranges: list[Range], genes: Floats) -> dict[str, float]:
    return {each.name: each.value(gene) for each, gene in zip(ranges, genes.tolist(), strict=True)}


def _with(trial: Trial, values: Mapping[str, float]) -> Trial:
    return replace(trial, options={**trial.options, **{name: str(value) for name, value in values.items()}})
