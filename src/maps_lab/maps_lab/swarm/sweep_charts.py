"""A sweep's figures: accuracy and time against any setting and against each other, and opinions over time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maps_core.errors import UserError, suggest
from maps_lab.swarm.results import Result, cells_of, varying_settings, words_for
from maps_runs.report.charts import Figures, Series, line_chart
from maps_swarm.episode import Outcome
from maps_swarm.trial import Trial
from maps_swarm.world_state import trace_ticks

MAX_PANELS = 12  # of a figure over time; the tables hold every trial
# Labels for settings on an x axis. These are charted first, in this order.
_AXES = {
    "liars": "share of liars",
    "ratios": "share of the majority colour",
    "message_loss": "message loss",
    "message_noise": "message noise",
    "sensing_noise": "sensing noise",
    "range": "range (cells)",
    "agents": "number of agents",
    "message_bits": "size of a message (bits)",
    "slip": "share of steps that slip",
    "veer": "share of moves with an unnoticed turn",
    "boxes": "share of the floor under boxes",
    "late": "latest start (min)",
    "limit": "time limit (min)",
}
# Trials that differ in these settings are lines of one panel. Any other difference makes another panel.
_LINES = ("strategy", "options", "messages")
# The measures that are drawn, each with its label and the factor that gives the label's unit.
_DRAWN = {"accuracy": ("right commitments (%)", 100), "minutes": ("time to commit (min)", 1)}
_BLOCKS = ("options", "liar_options")

Panels = dict[str, dict[str, list[int]]]  # the indices of the trials on each line of each panel


class Course(NamedTuple):
    """The shares of honest agents that are right over time. Each has rows for its mean and 95 % interval."""

    minutes: NDArray[Any]
    opinions: NDArray[Any]
    commitments: NDArray[Any]


def course_of(trial: Trial, outcomes: Sequence[Outcome]) -> Course:
    """The mean course of a trial's episodes. One that has ended keeps its final counts."""
    ticks = trace_ticks(trial.ticks, trial.change_tick)[: max(len(o.right_opinions) for o in outcomes)]

    def band(traces: list[list[int]]) -> NDArray[Any]:
        counts = np.array([(trace + trace[-1:] * len(ticks))[: len(ticks)] for trace in traces], np.float32)
        shares = counts / (trial.agents - trial.liar_count)
        mean, error = shares.mean(0, float), shares.std(0, float) / np.sqrt(max(len(shares) - 1, 1))
        return np.clip([mean, mean - 1.96 * error, mean + 1.96 * error], 0, 1)

    return Course(
        ticks / 60, band([o.right_opinions for o in outcomes]), band([o.right_commitments for o in outcomes])
    )


def _with_options(cells: dict[str, Any]) -> dict[str, Any]:
    """A trial's settings, and each of its programs' own under a name such as `options.weight`."""
    pairs = ((block, *pair.partition("=")) for block in _BLOCKS for pair in cells[block].split())
    return cells | {f"{block}.{name}": value for block, name, _, value in pairs}


def check_axes(against: Sequence[str], trials: Sequence[Trial]) -> None:
    """Refuse a name under `against` that is no setting of these trials."""
    known = dict.fromkeys(name for trial in trials if against for name in _with_options(cells_of(trial)))
    for name in against:
        if name not in known:
            raise UserError(f"against: '{name}' is not a setting of any trial; {suggest(name, known)}")


def _number(value: Any) -> float | None:
    try:
        return None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        return None


def _panels(
    results: Sequence[Result], members: Sequence[int], axis: str = "", lines: Sequence[str] = _LINES
) -> Panels:
    """Group trials so that those on one line differ only along the axis."""
    block, _, option = axis.partition(".")
    apart = [name for name in varying_settings(results) if name != axis and name not in _LINES]
    panels: Panels = defaultdict(lambda: defaultdict(list))
    for index in members:
        cells = dict(results[index].settings)
        if option:
            cells[block] = " ".join(
                pair for pair in cells[block].split() if not pair.startswith(f"{option}=")
            )
        result = replace(results[index], settings=cells)
        panels[words_for(result, apart)][words_for(result, [n for n in lines if n != axis]) or "all"].append(
            index
        )
    return panels


def _series(name: str, xs: Sequence[float], results: Sequence[Result], measure: str) -> Series:
    points = sorted((x, *astuple(r.summary.measures[measure])) for x, r in zip(xs, results, strict=True))
    x, *estimates = np.transpose(points)
    mean, low, high = _DRAWN[measure][1] * np.array(estimates)
    return Series(name, x, mean, (low, high))


def _against_settings(results: Sequence[Result], against: Sequence[str]) -> Figures:
    """A figure of each drawn measure against each setting in `against`, or else each number that varies.

    A panel is left out if it has no line of two points. Unless its axis was asked for, it is also left out if
    an earlier figure already shows all its trials.
    """
    settings = [_with_options(result.settings) for result in results]
    drawn: set[int] = set()
    figures: Figures = {}
    for axis in against or dict.fromkeys([*_AXES, *(name for each in settings for name in each)]):
        values = {index: each[axis] for index, each in enumerate(settings) if axis in each}
        xs = {index: x for index, value in values.items() if (x := _number(value)) is not None}
        names = list(dict.fromkeys(values.values())) if against and len(xs) < len(values) else []
        xs = {index: names.index(value) for index, value in values.items()} if names else xs
        if len(set(xs.values())) < 2:
            continue
        panels = {}
        for title, lines in _panels(results, list(xs), axis).items():
            members = {index for line in lines.values() for index in line}
            if any(len({xs[i] for i in line}) > 1 for line in lines.values()) and (
                against or members - drawn
            ):
                panels[title], drawn = lines, drawn | members
        for measure in _DRAWN if panels else ():
            series = {
                title: [
                    _series(name, [xs[i] for i in line], [results[i] for i in line], measure)
                    for name, line in lines.items()
                ]
                for title, lines in panels.items()
            }
            label = _AXES.get(axis, axis.rpartition(".")[2].replace("_", " "))
            figure = figures[f"{measure}-{axis}"] = line_chart(series, label, _DRAWN[measure][0], columns=2)
            if names:
                figure.axes[0].set_xticks(range(len(names)), [str(name).rpartition("/")[2] for name in names])
                figure.axes[0].set_xlim(-0.5, len(names) - 0.5)  # or the labels of two panels would meet
    return figures


def _against_time(results: Sequence[Result], courses: Sequence[Course]) -> Figures:
    """Accuracy against the mean time, with a line through each strategy's settings, and the courses."""
    everyone = range(len(results))
    by_strategy = list(_panels(results, everyone, lines=("strategy", "messages")).items())[:MAX_PANELS]
    minutes = [result.summary.measures["minutes"].mean for result in results]
    series = {
        title: [
            _series(name, [minutes[i] for i in line], [results[i] for i in line], "accuracy")
            for name, line in lines.items()
        ]
        for title, lines in by_strategy
    }
    figures = {
        "accuracy-minutes": line_chart(series, "mean time to commit (min)", _DRAWN["accuracy"][0], columns=2)
    }
    panels = list(_panels(results, everyone).items())[:MAX_PANELS]
    end = max(course.minutes[-1] for course in courses)
    for field in ("commitments", "opinions"):
        series = {
            title: [_course_series(name, courses[line[0]], field, end) for name, line in lines.items()]
            for title, lines in panels
        }
        figures[f"{field}-over-time"] = line_chart(
            series, "time (min)", f"right {field} (%)", (0, 100), columns=2
        )
    return figures


def _course_series(name: str, course: Course, field: str, end: float) -> Series:
    mean, low, high = 100 * np.pad(getattr(course, field), ((0, 0), (0, 1)), "edge")
    return Series(name, np.append(course.minutes, end), mean, (low, high))


def charts(results: Sequence[Result], courses: Sequence[Course], against: Sequence[str]) -> Figures:
    """All of a sweep's figures, by name."""
    return _against_settings(results, against) | _against_time(results, courses)
