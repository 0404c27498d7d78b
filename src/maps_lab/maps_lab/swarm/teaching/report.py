"""The results of teaching: a sweep's two tables, and a report with figures 2 to 9 of Wise et al."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from maps_core.io.json_values import none_if_nan
from maps_lab.swarm.report import interval, write_tables
from maps_lab.swarm.results import Result, cells_of
from maps_lab.swarm.teaching.formative import FIGURES, LEARNED, PUBLISHED, MethodResult
from maps_runs.report.charts import COLOURS, Figures, Series, add_legend, figure_style, line_chart, panel_grid
from maps_runs.report.page import write_page
from maps_swarm.learning.skills import NAVIGATION, SKILLS
from maps_swarm.measures import MEASURES, Estimate, summarise

_Methods = dict[str, dict[str, Estimate]]  # one skill's results, by method and then by measure


@dataclass(frozen=True)
class Stage:
    """The record of one twentieth of a skill's training."""

    agent_steps: int
    reward: float  # the mean for one agent-step
    performance: dict[str, float]  # on each layout
    chances: list[float]  # of each layout being drawn next
    cpu_seconds: float
    checkpoint: str  # the checkpoint file's digest
    mark: float | None  # the policy's score in a short test; None in the first half of training


def write_report(
    folder: Path, command: str, seed: int, assessments: Sequence[MethodResult], stages: Mapping[Any, Stage]
) -> dict[str, Any]:
    """Write the tables, the figures and the report. Returns the result that `maps swarm teach` prints."""
    results = [
        Result({"skill": each.skill, "method": each.method} | cells_of(each.trial), summarise(each.outcomes))
        for each in assessments
    ]
    paths = write_tables(folder, seed, results, [each.outcomes for each in assessments])
    skills: dict[str, _Methods] = {each.skill: {} for each in assessments}
    means: dict[str, dict[str, Any]] = {skill: {} for skill in skills}
    for each, result in zip(assessments, results, strict=True):
        estimates = {name: result.summary.measures[name] for name in FIGURES[each.skill]}
        skills[each.skill][each.method] = estimates
        means[each.skill][each.method] = {name: none_if_nan(e.mean) for name, e in estimates.items()}
    figures: Figures = {}
    for skill, methods in skills.items():
        own_stages = [stages[key] for key in sorted(stages) if key[0] == skill]
        figures |= _bar_charts(skill, methods) | _learning_curves(skill, own_stages)
    sections = [(SKILLS[skill], *_table(skill, methods)) for skill, methods in skills.items()]
    report, template = folder / "report.html", Path(__file__).with_name("report.html.j2")
    episodes = len(assessments[0].outcomes)
    write_page(report, template, figures, "simulated", episodes=episodes, command=command, sections=sections)
    agent_steps = sum(stage.agent_steps for stage in stages.values())
    return paths | {"report": str(report), "skills": means, "agent_steps": agent_steps, "source": "simulated"}


def headlines(means: Mapping[str, Mapping[str, Mapping[str, float | None]]]) -> Iterator[str]:
    """Lines for the terminal: each learned skill's measures, beside the published ones."""
    for skill, methods in means.items():
        yield f"Skill {skill}, {SKILLS[skill].title}"
        method = next(name for name in methods if name.startswith(LEARNED))
        for (measure, mean), published in zip(methods[method].items(), PUBLISHED[skill, method], strict=True):
            if mean is not None:
                paper = f"   paper: {published:g}" if published else ""
                yield f"  {MEASURES[measure]:<38}{mean:8.3f}{paper}"


def _published(skill: str, method: str) -> dict[str, float | None]:
    """The published mean of each of the skill's measures, or None where there is none."""
    return dict(zip_longest(FIGURES[skill], PUBLISHED.get((skill, method), ())))


def _table(skill: str, methods: _Methods) -> tuple[list[str], list[list[object]]]:
    """The columns and rows of a skill's table."""
    rows: list[list[object]] = []
    for method, estimates in methods.items():
        pairs = ((interval(estimates[name], 1, 3), mean) for name, mean in _published(skill, method).items())
        rows.append([method, *chain(*pairs)])
    return ["Method", *chain(*((MEASURES[name], "Paper") for name in FIGURES[skill]))], rows


@figure_style()
def _bar_charts(skill: str, results: _Methods) -> Figures:
    """A chart of each measure, with a bar for each method."""
    figures, methods = {}, list(results)
    colours = [COLOURS[0] if method.startswith(LEARNED) else "#b8d7ea" for method in methods]
    for measure, number in FIGURES[skill].items():
        title, size = f"Figure {number}, skill {skill}", (2.9, 0.2 * len(methods) + 0.3)
        figure, (axes,) = panel_grid([title], (MEASURES[measure], "method"), size, 1, margins=(1.35, 0))
        mean, low, high = np.transpose([astuple(results[method][measure]) for method in methods])
        published = np.array([_published(skill, method)[measure] for method in methods], float)
        axes.barh(methods, mean, color=colours, label="mean")
        axes.hlines(methods, low, high, "black", label="95 % interval")
        axes.plot(published, methods, "D", color=COLOURS[4], markeredgecolor="black", label="published")
        axes.set(xlim=(0, None), ylim=(len(methods) - 0.4, -0.6))
        axes.locator_params("x", nbins=4)
        figure.set_label(f"{title}: {MEASURES[measure]}, by method")
        add_legend(figure, axes.get_legend_handles_labels()[0])
        figures[f"skill-{skill}-{measure}"] = figure
    return figures


def _learning_curves(skill: str, stages: Sequence[Stage]) -> Figures:
    """The reward during training and, where the curriculum chooses floor layouts, how it chose them."""
    steps, x_label = np.cumsum([stage.agent_steps for stage in stages]) / 1e6, "agent-steps (millions)"
    title = f"Learning skill {skill}, in {sum(stage.cpu_seconds for stage in stages):.0f} CPU seconds"
    reward = [Series("mean reward", steps, [stage.reward for stage in stages])]
    figures = {f"skill-{skill}-reward": line_chart({title: reward}, x_label, "reward per agent-step")}
    if SKILLS[skill].decision != NAVIGATION:
        chances = zip(stages[0].performance, np.transpose([stage.chances for stage in stages]), strict=True)
        panels = {f"Floor layouts for skill {skill}": [Series(name, steps, line) for name, line in chances]}
        figures[f"skill-{skill}-layouts"] = line_chart(panels, x_label, "probability of being drawn next")
    return figures
