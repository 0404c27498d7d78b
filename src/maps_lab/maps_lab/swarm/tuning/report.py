"""The report of `maps swarm tune`."""

from dataclasses import astuple
from pathlib import Path

import numpy as np

from maps_core.aliases import JsonObject
from maps_lab.swarm.report import interval
from maps_lab.swarm.tuning.search import Tuning
from maps_runs.report.charts import Series, line_chart
from maps_runs.report.page import write_page
from maps_swarm.measures import summarise


def summary(tuning: Tuning) -> JsonObject:
    """The tuned settings, and the held-out scores before and after."""
    saving, low, high = astuple(tuning.saving)
    result = {
        "strategy": tuning.before.trial.strategy,
        "optimiser": tuning.config.optimiser,
        "source": "simulated",
        "settings": tuning.values,
        "set": ",".join(f"{name}={value}" for name, value in tuning.after.trial.options.items()),
        "saving": saving,
        "saving_interval": [low, high],
        "verdict": "better" if low > 0 else "worse" if high < 0 else "not clearly different",
    }
    for name, scored in (("before", tuning.before), ("after", tuning.after)):
        measures = summarise(scored.held_out).measures
        means = {measure: measures[measure].mean for measure in ("accuracy", "minutes")}
        result[name] = means | {"cost": float(tuning.config.costs(scored.held_out).mean())}
    return result


def table(tuning: Tuning) -> tuple[list[str], list[list[str]]]:
    """The columns and rows of both settings' scores, on the search's episodes and on the held-out ones."""
    rows = []
    for settings, scored in (("before", tuning.before), ("tuned", tuning.after)):
        for episodes, outcomes in (("searched", scored.searched), ("held out", scored.held_out)):
            measures, cost = summarise(outcomes).measures, tuning.config.costs(outcomes).mean()
            cells = interval(measures["accuracy"], 100, 1), interval(measures["minutes"], 1, 1)
            rows.append([settings, f"{len(outcomes)} {episodes}", *map(str, cells), f"{cost:.2f}"])
    return ["Settings", "Episodes", "Right, %", "Minutes", "Cost"], rows


def write_report(out: Path, tuning: Tuning) -> JsonObject:
    """Write the report. Returns what `maps swarm tune --json` prints."""
    tried = [each.evaluations for each in tuning.generations]
    costs = [
        Series("best so far", tried, [each.cost for each in tuning.generations]),
        Series("population's median", tried, [np.median(g.population.costs) for g in tuning.generations]),
    ]
    genes = np.array([each.best for each in tuning.generations])
    places = [Series(each.name, tried, column) for each, column in zip(tuning.ranges, genes.T, strict=True)]
    figures = {
        "search": line_chart({"": costs}, "candidates tried", "cost on the search's episodes"),
        "settings": line_chart({"": places}, "candidates tried", "best setting, within its range", (0, 1)),
    }
    result = summary(tuning) | {"report": str(out / "report.html")}
    write_page(
        out / "report.html",
        Path(__file__).with_name("report.html.j2"),
        figures,
        "simulated",
        config=tuning.config,
        ranges=tuning.ranges,
        scores=table(tuning),
        result=result,
    )
    return result
