"""Means of the performance measures over many episodes, with confidence intervals.

PM numbers are those of Wise, Hussein and El-Fiqi, and γ is their quorum variable (see `maps_swarm.quorum`).
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maps_core.io.json_values import none_if_nan
from maps_swarm.episode import Outcome

# The fields of an `Outcome` that are averaged, with their names in reports.
MEASURES = {
    "accuracy": "PM 3.1 right commitments",
    "minutes": "PM 3.2 minutes to commit",
    "minutes_p95": "minutes until 95 % have committed",
    "all_right": "episodes in which all are right",
    "cells_per_minute": "PM 1.1 distinct cells a minute",
    "cells": "PM 1.2 distinct cells in 5 minutes",
    "right_broadcast": "PM 2.1 right opinions broadcast",
    "wrong_broadcast": "PM 2.2 wrong opinions broadcast",
    "broadcast_accuracy": "PM 2.3 broadcasting accuracy",
    "quorum_distance": "PM 4.1 distance of γ from the truth",
    "weight_distance": "PM 4.2 distance from the best weights",
    "share_error": "error of the estimated share",
}
# The greatest possible value of each measure that is not a share from 0 to 1.
_MAXIMA = dict.fromkeys(("minutes", "minutes_p95", "cells_per_minute", "cells", "share_error"), math.inf)
_MAXIMA["weight_distance"] = 2.0


@dataclass(frozen=True)
class Estimate:
    """A mean over episodes, and its 95 % confidence interval. NaN where there is none."""

    mean: float
    low: float
    high: float


class ScenarioMeans(NamedTuple):
    """The means over the episodes of one scenario."""

    accuracy: float
    minutes: float


@dataclass(frozen=True)
class Summary:
    """The results of all the episodes of one trial."""

    measures: dict[str, Estimate]
    scenarios: dict[str, ScenarioMeans]
    episodes: int
    agent_steps: int
    cpu_seconds: float
    malformed: int = 0  # messages that the world dropped

    @property
    def worst(self) -> str:
        """The scenario with the lowest accuracy; among equals, the slowest."""
        return min(self.scenarios, key=lambda n: (self.scenarios[n].accuracy, -self.scenarios[n].minutes))

    def data(self) -> dict[str, Any]:
        """The summary as `maps swarm run --json` prints it."""
        scenarios = {name: {"name": name, **means._asdict()} for name, means in self.scenarios.items()}
        return {
            **{name: none_if_nan(estimate.mean) for name, estimate in self.measures.items()},
            "intervals": {n: [none_if_nan(e.low), none_if_nan(e.high)] for n, e in self.measures.items()},
            "episodes": self.episodes,
            "agent_steps": self.agent_steps,
            "cpu_seconds": self.cpu_seconds,
            "malformed": self.malformed,
            "worst": scenarios[self.worst],
            "scenarios": list(scenarios.values()),
        }

    def text(self) -> str:
        """The summary as a table for the terminal."""
        lines = []
        for name, e in self.measures.items():
            scale, unit = (100, " %") if name in ("accuracy", "all_right") else (1, "")
            interval = "" if math.isnan(e.low) else f"({scale * e.low:.2f} to {scale * e.high:.2f})"
            if not math.isnan(e.mean):
                lines.append(f"{MEASURES[name]:<38}{scale * e.mean:8.2f}{unit:<4}{interval}".rstrip())
        accuracy, minutes = self.scenarios[self.worst]
        lines.append(f"Worst scenario: {self.worst}, {100 * accuracy:.2f} % in {minutes:.2f} minutes.")
        if self.malformed:
            lines.append(f"{self.malformed} messages were dropped, because their value was not from -1 to 1.")
        lines.append(f"{self.episodes} simulated episodes; the brackets are 95 % confidence intervals.")
        return "\n".join(lines)


def estimate(strata: Sequence[Sequence[float]], maximum: float = math.inf) -> Estimate:
    """The mean of the scenarios' means, with a Student interval for stratified sampling.

    Each stratum holds one scenario's values. The scenarios are fixed, so only the variance within each is
    sampling error. If any has just one episode, the variance of all values together is used, which gives a
    wider interval. The interval is clipped to between 0 and `maximum`.

    For a share, whose `maximum` is 1, the interval also allows for episodes too rare to have been seen.
    """
    groups = [group[np.isfinite(group)] for group in map(np.asarray, strata)]
    groups = [group for group in groups if len(group)]
    if not groups:
        return Estimate(math.nan, math.nan, math.nan)
    mean = float(np.mean([group.mean() for group in groups]))
    if min(map(len, groups)) < 2:
        groups = [np.concatenate(groups)]
    freedom = sum(len(group) - 1 for group in groups)
    if not freedom:
        return Estimate(mean, math.nan, math.nan)
    from scipy.special import stdtrit

    error = math.sqrt(sum(group.var(ddof=1) / len(group) for group in groups)) / len(groups)
    half_width = float(stdtrit(freedom, 0.975)) * error
    low, high = _share_bounds(mean, np.concatenate(groups)) if maximum == 1 else (mean, mean)
    return Estimate(mean, max(min(mean - half_width, low), 0.0), min(max(mean + half_width, high), maximum))


def _share_bounds(mean: float, values: NDArray[Any]) -> tuple[float, float]:
    """95 % bounds that hold where the variance says nothing, as when every episode was right.

    For values that are all 0 or 1, they are Clopper and Pearson's. Otherwise they allow for as many wholly
    wrong, or wholly right, episodes as Clopper and Pearson's bound does when none has been seen.
    """
    from scipy.special import betaincinv

    count, ones = len(values), int(values.sum())
    if np.isin(values, (0, 1)).all() and 0 < ones < count:
        low, high = betaincinv([ones, ones + 1], [count - ones + 1, count - ones], [0.025, 0.975])
        return float(low), float(high)
    usual = 0.025 ** (1 / count)
    return mean * usual, 1 - (1 - mean) * usual


def summarise(outcomes: Sequence[Outcome]) -> Summary:
    """Average the outcomes of a trial, giving each scenario the same weight."""
    by_scenario = defaultdict(list)
    for outcome in outcomes:
        by_scenario[outcome.scenario].append(outcome)
    strata = {m: [[getattr(o, m) for o in group] for group in by_scenario.values()] for m in MEASURES}
    accuracy, minutes = ([float(np.mean(group)) for group in strata[m]] for m in ScenarioMeans._fields)
    return Summary(
        {name: estimate(values, _MAXIMA.get(name, 1.0)) for name, values in strata.items()},
        dict(zip(by_scenario, map(ScenarioMeans, accuracy, minutes), strict=True)),
        len(outcomes),
        sum(outcome.agent_steps for outcome in outcomes),
        sum(outcome.cpu_seconds for outcome in outcomes),
        sum(outcome.malformed for outcome in outcomes),
    )
