"""Times `maps train`, `maps evaluate` and `maps choose`, at their usual size and at ten times that."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import cross_val_predict

from benchmarks.bench import Bench
from benchmarks.page import Table, within
from benchmarks.surveying import RANDOM
from benchmarks.watched import Cost, tenfold, timed, times_as_long, watch
from maps_core.model.file import load_model
from maps_core.sheets import write_sheet
from maps_lab.datasets.inputs import read_inputs
from maps_lab.evaluation.scores import evaluate_with_opinions
from maps_lab.preparing import Order, prepare_survey
from maps_lab.simulate import simulate
from maps_lab.training.pipeline import TrainingConfig, train

_OURS, _PEER = "`train()`, on one core", "The peer: one forest of extra trees in five folds, on one core"


def on_a_table(folder: Path, rows: int, seed: int) -> dict[str, Cost | float]:
    """The cost of each command on a random table of three agents, with ten features each."""
    random = np.random.default_rng(seed)
    labels = (random.random(rows) < 0.2).astype(int)
    values = random.normal(labels[:, None] * random.uniform(0, 0.6, 30))
    table, model = folder / f"{rows}.csv", folder / f"{rows}.json"
    columns = ["label", "day", *(f"{agent}.{number}" for agent in "abc" for number in range(10))]
    write_sheet(table, columns, np.column_stack([labels, np.arange(rows) % 10, values]).tolist())
    trees = ExtraTreesClassifier(200, min_samples_leaf=3, random_state=0)
    return {
        "`maps train`": watch("train", table, "--group", "day", "--out", model),
        _OURS: timed(lambda: train(read_inputs([table]), TrainingConfig("day"), quiet=True)),
        _PEER: timed(lambda: cross_val_predict(trees, values, labels)),
        "`maps evaluate`": watch("evaluate", table, "--model", model),
        "`evaluate()`": timed(lambda: evaluate_with_opinions(load_model(model), read_inputs([table]))),
        "`maps choose`": watch("choose", table, "--group", "day"),
    }


def measure(bench: Bench) -> Iterator[Table]:
    rows = bench.size(2000, 100)
    usual, large = (on_a_table(bench.scratch, count, bench.shift) for count in (rows, 10 * rows))
    yield Table(
        ["A table of 30 random features", f"{rows:,} rows", f"{10 * rows:,} rows", "Growth"],
        [
            *(tenfold(name, usual[name], large[name]) for name in usual),
            ["`train()` over the peer", *(times_as_long(of[_OURS], of[_PEER], 2) for of in (usual, large))],
        ],
    )
    orders = [Order(ground=RANDOM, seed=seed, no_model=True) for seed in bench.seeds(60_000, 20, 2)]
    runs = [prepare_survey(bench.scratch / str(order.seed), order) for order in orders]
    bench.each(simulate, runs)
    folders = [run.folder for run in runs]
    few, many = (watch("train", *folders[:n], "--out", bench.scratch / f"runs{n}.json") for n in (2, 20))
    yield Table(
        ["Recordings of five agents", "2 runs", "20 runs", "Growth"], [tenfold("`maps train`", few, many)]
    )
    if bench.real:
        groups = {"thermal/windows.csv": ["--group=flight"], "radar.csv": ["--group=field"], "digits.csv": []}
        costs = {
            name: watch(
                "train", bench.real / name, *group, "--out", bench.scratch / f"{Path(name).stem}.json"
            )
            for name, group in groups.items()
        }
        yield Table(
            ["`maps train` on real data", "Measured", "Target"],
            [
                within(f"`{name}`", cost.seconds, 60 if "thermal" in name else 30, "s")
                for name, cost in costs.items()
            ],
        )
