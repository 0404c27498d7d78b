"""Writes a sweep's results: episodes.csv, summary.csv, over_time.csv and a report with figures."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

import numpy as np

from maps_core.sheets import write_sheet
from maps_lab.swarm.results import Result, cells_of, labels_of, varying_settings, words_for
from maps_lab.swarm.sweep_charts import Course, charts, course_of
from maps_lab.swarm.sweep_file import Sweep
from maps_runs.report.page import write_page
from maps_swarm.episode import Outcome
from maps_swarm.measures import MEASURES, Estimate, Summary, summarise
from maps_swarm.trial import Trial

_APPROXIMATE = {"fuzzy-confidence", "shepherd", "machine-education", "dbht"}


def write_results(
    folder: Path, sweep: Sweep, trials: Sequence[Trial], outcomes: Sequence[Sequence[Outcome]]
) -> dict[str, Any]:
    """Write the tables, the figures and the report. Returns the result that `maps swarm sweep` prints."""
    results = [Result(cells_of(trial), summarise(some)) for trial, some in zip(trials, outcomes, strict=True)]
    paths = write_tables(folder, sweep.seed, results, outcomes)
    courses = [course_of(trial, some) for trial, some in zip(trials, outcomes, strict=True)]
    paths["over_time"] = _write_courses(folder / "over_time.csv", sweep.seed, results, courses)
    _write_page(folder / "report.html", sweep, results, courses)
    means = [
        {"trial": label} | {name: result.summary.measures[name].mean for name in ("accuracy", "minutes")}
        for label, result in zip(labels_of(results), results, strict=True)
    ]
    return {"report": str(folder / "report.html"), **paths, "trials": len(trials), "results": means}


def write_tables(
    folder: Path, seed: int, results: Sequence[Result], outcomes: Sequence[Sequence[Outcome]]
) -> dict[str, str]:
    """Write episodes.csv and summary.csv. Returns their paths."""
    names = list(results[0].settings)
    measured = [field.name for field in fields(Outcome) if field.compare]
    paths = {"table": folder / "episodes.csv", "summary": folder / "summary.csv"}
    episodes = (
        [*result.settings.values(), seed, *(getattr(outcome, name) for name in measured), "simulated"]
        for result, some in zip(results, outcomes, strict=True)
        for outcome in some
    )
    write_sheet(paths["table"], [*names, "seed", *measured, "source"], episodes)
    bounds = [f"{name}{end}" for name in MEASURES for end in ("", "_low", "_high")]
    columns = [*names, "seed", "episodes", *bounds, "worst_scenario", "worst_accuracy", "source"]
    trials = ([*result.settings.values(), seed, *_summary_cells(result.summary)] for result in results)
    write_sheet(paths["summary"], columns, trials)
    return {name: str(path) for name, path in paths.items()}


def _write_courses(path: Path, seed: int, results: Sequence[Result], courses: Sequence[Course]) -> str:
    columns = [f"right_{name}{end}" for name in ("opinions", "commitments") for end in ("", "_low", "_high")]
    rows = (
        [*result.settings.values(), seed, *row, "simulated"]
        for result, course in zip(results, courses, strict=True)
        for row in np.vstack(course).T.tolist()
    )
    write_sheet(path, [*results[0].settings, "seed", "minute", *columns, "source"], rows)
    return str(path)


def _summary_cells(summary: Summary) -> list[object]:
    bounds = (value for estimate in summary.measures.values() for value in astuple(estimate))
    return [summary.episodes, *bounds, summary.worst, summary.scenarios[summary.worst][0], "simulated"]


def _write_page(path: Path, sweep: Sweep, results: Sequence[Result], courses: Sequence[Course]) -> None:
    scales = {"accuracy": 100, "minutes": 1, "minutes_p95": 1, "all_right": 100}
    varying, other_measures = varying_settings(results), [name for name in MEASURES if name not in scales]
    headline, others = [], []
    for label, result in zip(labels_of(results), results, strict=True):
        summary, measures = result.summary, result.summary.measures
        worst = f"{summary.worst}: {100 * summary.scenarios[summary.worst][0]:.1f}"
        headline.append([label, *(interval(measures[name], scale) for name, scale in scales.items()), worst])
        others.append([label, *(interval(measures[name], 1) for name in other_measures)])
    write_page(
        path,
        Path(__file__).with_name("report.html.j2"),
        charts(results, courses, sweep.against),
        "simulated",
        sweep=sweep,
        approximate=sorted(_APPROXIMATE & {result.settings["strategy"] for result in results}),
        fixed=words_for(results[0], [name for name in results[0].settings if name not in varying]),
        headline=headline,
        other_columns=[MEASURES[name] for name in other_measures],
        others=others,
    )


def interval(estimate: Estimate, scale: float, places: int = 2) -> str | None:
    """The estimate times `scale`, as "mean (low–high)". None if there is no mean."""
    mean, low, high = (f"{scale * value:.{places}f}" for value in astuple(estimate))
    if mean == "nan":
        return None
    return mean if low == "nan" else f"{mean} ({low}–{high})"
