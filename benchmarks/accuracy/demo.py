"""Scores the demo's model on the demo's plot, and on grounds unlike its training data. All simulated."""

import dataclasses
from collections.abc import Iterator
from functools import partial

from benchmarks.bench import Bench
from benchmarks.page import Row, Table, at_least, target
from benchmarks.surveying import PAPER, RANDOM, RIG, demo_model, survey, total
from maps_core.share import shipped

RADAR = dataclasses.replace(RIG, agents=(RIG.agent("gpr"),), soil="loam")  # with no name it clears nothing


def demo_plot(bench: Bench, weather: str) -> Row:
    runs = bench.each(partial(survey, PAPER, weather=weather), bench.seeds(7300, 20))
    passed = sum(run.found == run.mines and run.false_alarms <= 2 and not run.unsurveyed for run in runs)
    summed = total(runs)
    found, alarms = f"{summed.found} of {summed.mines}", f"{summed.false_alarms / len(runs):.2f}"
    return f"`{weather}`", f"{passed} of {len(runs)}", found, alarms, at_least(passed / len(runs), 0.9)


def other_grounds(bench: Bench) -> Iterator[Row]:
    names = bench.size(("dense", "old_mines", "sand"), ("sand",))
    terrains = {f"`{name}.yaml`": shipped(f"sim/grounds/{name}.yaml") for name in names}
    familiar = set(terrains) - {"`sand.yaml`"}  # loam, as in training
    for soil in bench.size(("sand", "gravel", "clay", "peat"), ("peat",)):
        terrains[f"`random.yaml` on {soil}"] = path = bench.scratch / f"{soil}.yaml"
        path.write_text(RANDOM.read_text("utf-8").replace("soil: loam", f"soil: {soil}"), "utf-8")
    rigs = dict.fromkeys(terrains, RIG)
    for name in [name for name in terrains if " on " in name]:
        alone = f"{name}, with only the radar, and misnamed as loam"
        terrains[alone], rigs[alone] = terrains[name], RADAR
    for name, terrain in terrains.items():
        runs = bench.each(partial(survey, terrain, rig=rigs[name]), bench.seeds(100, 10))
        summed = total(runs)
        clear = summed.clear / (len(runs) * RIG.plot.cells)
        goal = "" if name in familiar or rigs[name] is RADAR else target("none clear", not clear)
        found = f"{summed.found} of {summed.mines}"
        yield name, len(runs), f"{clear:.1%}", found, summed.cleared, summed.false_alarms, goal


def measure(bench: Bench) -> Iterator[Table]:
    yield Table(
        ["The paper's plot", "Seeds that pass", "Mines found", "False alarms a plot", "Target"],
        [demo_plot(bench, weather) for weather in ("dry_morning", "drizzly_afternoon")],
    )
    yield Table(
        [
            "Ground",
            "Plots",
            "Cells called clear",
            "Mines found",
            "Mines in clear cells",
            "False alarms",
            "Target",
        ],
        other_grounds(bench),
    )
    own = demo_model().training["validation"]
    aucs = {f"`{name}`": agent["auc"] for name, agent in own["agents"].items()} | {"Ω": own["auc"]}
    yield Table(
        ["Cross-validated in training", *aucs, "Mines found", "False alarms per m²"],
        [
            [
                "AUC",
                *(f"{auc:.3f}" for auc in aucs.values()),
                f"{own['pd'] * own['mines']:.0f} of {own['mines']}",
                f"{own['false_alarms_per_m2']:.2f}",
            ]
        ],
    )
