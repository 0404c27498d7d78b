"""Tuning a strategy for a small swarm with several optimisers, on held-out episodes. All is simulated."""

from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.page import Row, Table
from maps_lab.swarm.report import interval
from maps_lab.swarm.tuning.report import summary
from maps_lab.swarm.tuning.search import TuningConfig, tune
from maps_swarm.trial import Trial

TRIAL = Trial("bayes-bots", layouts=("scattered", "blobs"), width=40, height=40, agents=20, limit=60)


def measure(bench: Bench) -> Iterator[Table]:
    sizes = {"budget": bench.size(120, 12), "episodes": bench.size(4, 1), "test_episodes": bench.size(40, 2)}
    rows: list[Row] = []
    for name in ("pso_awl", "pso", "genetic", "differential"):
        tuning = tune(TRIAL, TuningConfig(name, None, (), seed=bench.shift, **sizes), bench.workers)
        result = summary(tuning)
        before, after = ("{accuracy:.1%} / {minutes:.1f}".format_map(result[k]) for k in ("before", "after"))
        rows.append([f"`{name}`", f"`{result['set']}`", before, after, interval(tuning.saving, 1)])
    yield Table(["Optimiser", "Settings", "Before: right / minutes", "Tuned", "Cost saved"], rows)
