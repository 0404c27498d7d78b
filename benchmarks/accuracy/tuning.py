"""Tuning a strategy for a small swarm with several optimisers, on held-out episodes. All is simulated."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.page import Row, Table
from maps_lab.swarm.tuning.report import summary
from maps_lab.swarm.tuning.search import TuningConfig, tune
from maps_swarm.trial import Trial

SMALL = Trial(layouts=("scattered", "blobs"), width=40, height=40, agents=20, limit=60)
ROUGH = replace(SMALL, world="rough", liars=0.2)
CASES = [
    (SMALL, "voter", "pso_awl"),
    *((SMALL, "bayes-bots", optimiser) for optimiser in ("pso_awl", "pso", "genetic")),
    (ROUGH, "bayes-bots", "pso_awl"),
]


def row(bench: Bench, trial: Trial, strategy: str, optimiser: str) -> Row:
    sizes = {"budget": bench.size(120, 12), "episodes": bench.size(2, 1), "test_episodes": bench.size(40, 2)}
    config = TuningConfig(optimiser, None, (), seed=700 + bench.shift, **sizes)
    tuning = tune(replace(trial, strategy=strategy), config, bench.workers)
    result = summary(tuning)
    scores = (f"{100 * result[k]['accuracy']:.1f} / {result[k]['minutes']:.1f}" for k in ("before", "after"))
    return [
        f"`{strategy}`",
        f"{trial.world}, {100 * trial.liars:.0f} %",
        f"`{optimiser}`",
        f"`{result['set']}`",
        *scores,
        "{:.2f} ({:.2f} to {:.2f})".format(result["saving"], *result["saving_interval"]),
    ]


def measure(bench: Bench) -> Iterator[Table]:
    columns = ["Strategy", "World, liars", "Optimiser", "Settings", "Before", "Tuned", "Cost saved"]
    yield Table(columns, [row(bench, *case) for case in CASES])
