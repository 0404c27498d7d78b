"""Plays each method on the same fields, and measures coverage, connectivity and time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from maps_core.aliases import Floats, JsonObject
from maps_lab.progress import collect
from maps_lab.workers import Workers
from maps_swarm.relay.deployment import PERIOD, History, simulate
from maps_swarm.relay.field import Site
from maps_swarm.relay.robot import METHODS

BASELINE = "random"
TARGET = 0.95  # of the baseline's final coverage
_MAX_EPISODES = 1000


@dataclass(frozen=True)
class Curves:
    """One method's measures, as (episodes, 2, records): while it deploys, and after the failures."""

    coverage: Floats
    connectivity: Floats  # the share of the working robots that are connected to the base station


@dataclass(frozen=True)
class Comparison:
    """The results of every method."""

    site: Site
    seeds: Sequence[int]
    curves: dict[str, Curves]
    first: dict[str, History]  # each method's first episode, in full

    def summary(self, method: str) -> JsonObject:
        """A method's means over the fields.

        `minutes` is when its mean coverage first reached `TARGET` of the baseline's final mean, or None.
        `sooner` is the share of fields on which it beat the baseline to that field's own such target.
        """
        curves, baseline = self.curves[method], self.curves[BASELINE].coverage[:, 0]
        coverage = curves.coverage[:, 0]
        minutes = float(_minutes_to_target(coverage.mean(axis=0), baseline.mean(axis=0)))
        sooner = _minutes_to_target(coverage, baseline) < _minutes_to_target(baseline, baseline)
        return {
            "coverage": float(coverage[:, -1].mean()),
            "connectivity": float(curves.connectivity[:, 0, -1].mean()),
            "minutes": minutes if np.isfinite(minutes) else None,
            "sooner": float(sooner.mean()),
            **{
                moment: {name: float(values[:, 1, record].mean()) for name, values in vars(curves).items()}
                for moment, record in (("damaged", 0), ("healed", -1))
            },
        }


def _minutes_to_target(coverage: Floats, baseline: Floats) -> Floats:
    reached = coverage >= TARGET * baseline[..., -1:]
    return np.where(reached.any(axis=-1), reached.argmax(axis=-1) * PERIOD / 60, np.inf)


def seeds_of(seed: int, episodes: int) -> range:
    """The fields' seeds. Two values of `seed` share no field."""
    return range(seed * _MAX_EPISODES, seed * _MAX_EPISODES + episodes)


def _measures(history: History) -> Floats:
    working = np.maximum(history.alive[:, 1:].sum(axis=1), 1)
    return np.reshape([history.coverage, history.connected[:, 1:].sum(axis=1) / working], (2, 2, -1))


def _play(site: Site, job: tuple[str, int]) -> Floats:
    return _measures(simulate(site, job[1], METHODS[job[0]]))


def compare(site: Site, seeds: Sequence[int], workers: Workers, hybrid: History | None = None) -> Comparison:
    """Play every method on each field. `hybrid` is that method's first episode, if it was played on ROS."""
    first = {name: simulate(site, seeds[0], method) for name, method in METHODS.items()}
    first["hybrid"] = hybrid or first["hybrid"]
    jobs = [(name, seed) for name in METHODS for seed in seeds[1:]]
    rest = iter(collect("Deployments", workers.map(partial(_play, site), jobs, threads=True), len(jobs)))
    curves = {
        name: Curves(*np.stack([_measures(history), *(next(rest) for _ in seeds[1:])], axis=1))
        for name, history in first.items()
    }
    return Comparison(site, seeds, curves, first)
