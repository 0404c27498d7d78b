"""The swarm urn's predictions against measurements, and the feedback models. All of it is simulated."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.page import Row, Table, at_most
from maps_lab.swarm.prediction import feedback
from maps_lab.swarm.prediction.report import MODEL_COLUMNS, model_row
from maps_lab.swarm.prediction.study import Check, PredictionConfig, predict
from maps_swarm.episode import Experiment
from maps_swarm.trial import Trial

DEFAULT_CASE = Trial(layouts=("scattered",), ratios=(0.58,), width=50, height=50, agents=20, liars=0.05)


def cells(check: Check) -> Row:
    predicted, measured = check.predicted, check.measured
    return (
        f"{predicted.right:.2f} / {measured.right:.2f}",
        at_most(abs(predicted.right - measured.right), 0.1),
        f"{predicted.minutes:.0f} / {measured.minutes:.0f}",
    )


def measure(bench: Bench) -> Iterator[Table]:
    config = PredictionConfig(fit_episodes=bench.size(80, 2), episodes=bench.size(200, 2))
    first, *others = bench.seeds(700, 3)
    by_size, by_seed = [], []
    for strategy in ("voter", "majority"):
        experiment = Experiment(replace(DEFAULT_CASE, strategy=strategy))
        for seed in (first, *others):
            sizes = (10, 15, 40) if seed == first else ()
            prediction = predict(experiment, replace(config, sizes=sizes, seed=seed), bench.workers)
            tipping = prediction.tipping_shares[DEFAULT_CASE.agents]
            by_seed.append([f"`{strategy}`", seed, *cells(prediction.checks[0]), f"{tipping or 0:.3f}"])
            if sizes:
                by_size.append(sorted(prediction.checks, key=lambda check: (check.agents, check.liars)))
    heads = ["Right, predicted / measured", "Error", "Minutes"]
    yield Table(["Strategy", "Seed", *heads, "Tipping share of liars"], by_seed)
    yield Table(
        ["Agents", "Liars", "`voter`: right", *heads[1:], "`majority`: right", *heads[1:]],
        [[one.agents, one.liars, *cells(one), *cells(other)] for one, other in zip(*by_size, strict=True)],
    )
    starts = feedback.TIE, feedback.LEAD
    yield Table(
        MODEL_COLUMNS,
        [
            model_row(model, feedback.abilities(*(feedback.shares(model, start, first) for start in starts)))
            for model in feedback.MODELS
        ],
    )
