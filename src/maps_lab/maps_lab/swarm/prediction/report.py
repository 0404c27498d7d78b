"""The report of `maps swarm predict`."""

from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest

from maps_core.aliases import JsonObject
from maps_lab.swarm.prediction import feedback
from maps_lab.swarm.prediction.study import Check, Prediction
from maps_runs.report.charts import Figures, Series, line_chart
from maps_runs.report.page import write_page

MODEL_COLUMNS = [
    "Model",
    *("Positive feedback", "Negative feedback", "Fluctuation"),
    *("Breaks a tie, %", "Amplifies a lead, %", "Switches its choice, %"),
]
_MIN_EXPOSURE = 100.0  # agent-minutes in a state, below which its observed rate is too noisy to draw


def summary(prediction: Prediction) -> JsonObject:
    """Each check, and at the top level the one of the trial's own swarm."""
    cases = [
        {
            "agents": check.agents,
            "liars": check.liars / check.agents,
            "predicted": check.predicted.right,
            "measured": check.measured.right,
            "predicted_minutes": check.predicted.minutes,
            "measured_minutes": check.measured.minutes,
            "tipping_share": prediction.tipping_shares[check.agents],
        }
        for check in prediction.checks
    ]
    return {"strategy": prediction.trial.strategy, "source": "simulated", **cases[0], "cases": cases}


def tables(prediction: Prediction) -> list[tuple[list[str], list[list[str]]]]:
    """The columns and rows of two tables: the predictions beside the measurements, and the tipping shares."""
    checks = [
        [
            str(check.agents),
            str(check.liars),
            f"{check.predicted.right:.2f}",
            "{:.2f} ({:.2f}–{:.2f})".format(check.measured.right, *_interval(check)),
            f"{check.predicted.minutes:.0f}",
            f"{check.measured.minutes:.0f}",
        ]
        for check in _in_order(prediction)
    ]
    tipping = [
        [str(agents), "over 0.5" if share is None else f"{share:.3f}"]
        for agents, share in prediction.tipping_shares.items()
    ]
    measures = ["Right, predicted", "Measured (95 % interval)", "Minutes, predicted", "Measured"]
    return [
        (["Agents", "Liars", *measures], checks),
        (["Agents", "Predicted tipping share of liars"], tipping),
    ]


def write_report(out: Path, prediction: Prediction) -> JsonObject:
    """Write the report. Returns what `maps swarm predict --json` prints."""
    checks = _in_order(prediction)
    misses = [(c.predicted.right, prediction.fitted_right) - np.array(c.measured.right) for c in checks]
    model_rows, model_figures = _models(prediction.config.seed)
    write_page(
        out / "report.html",
        Path(__file__).with_name("report.html.j2"),
        {"curves": _curves(prediction)} | _forecasts(prediction, checks) | model_figures,
        "simulated",
        **vars(prediction),
        tables=tables(prediction),
        worst=np.abs(misses).max(axis=0),
        model_table=(MODEL_COLUMNS, model_rows),
        runs=feedback.RUNS,
    )
    return summary(prediction) | {"report": str(out / "report.html")}


def _in_order(prediction: Prediction) -> list[Check]:
    return sorted(prediction.checks, key=lambda check: (check.agents, check.liars))


def _interval(check: Check) -> tuple[float, float]:
    return binomtest(round(check.measured.right * check.episodes), check.episodes).proportion_ci()


def _curves(prediction: Prediction) -> Any:
    urn, grid = prediction.urn, np.linspace(0, 1, 41)
    panels = {}
    for row, title in enumerate(("A wrong agent", "A right agent")):
        panels[title] = [Series("the urn", grid, urn.rates(np.stack([grid, grid]))[row])]
        for changes in prediction.observed:
            kept = changes.exposure[row] >= _MIN_EXPOSURE
            dissent = urn.dissent(len(changes.minutes) - 1, changes.liars)[row, kept]
            rates = changes.counts[row, kept] / changes.exposure[row, kept]
            panels[title].append(Series(f"observed, with {changes.liars} liars", dissent, rates))
    return line_chart(panels, "share of the others that disagree", "changes of opinion a minute", (0,))


def _forecasts(prediction: Prediction, checks: list[Check]) -> Figures:
    right, minutes = {}, {}
    for agents in prediction.tipping_shares:
        some = [check for check in checks if check.agents == agents]
        most = min(max(2 * some[-1].liars, 1), agents - 2)
        liars = np.unique(np.linspace(0, most, 13).round().astype(int))
        predicted = np.array([prediction.urn.forecast(agents - n, n, prediction.trial.limit) for n in liars])
        shares, measured = [c.liars / agents for c in some], np.array([c.measured for c in some])
        low, high = np.transpose([_interval(check) for check in some])
        right[f"{agents} agents"] = [
            Series("predicted", liars / agents, predicted[:, 0]),
            Series("measured", shares, measured[:, 0], (low, high)),
        ]
        minutes[f"{agents} agents"] = [
            Series("predicted", liars / agents, predicted[:, 1]),
            Series("measured", shares, measured[:, 1]),
        ]
    return {
        "right": line_chart(right, "share of liars", "episodes that end right", (0, 1)),
        "minutes": line_chart(minutes, "share of liars", "time to decide (min)", (0,)),
    }


def _models(seed: int) -> tuple[list[list[str]], Figures]:
    rows, panels = [], {}
    steps = np.arange(0, feedback.STEPS, 10)
    for model in feedback.MODELS:
        from_tie, from_lead = (feedback.shares(model, start, seed) for start in (feedback.TIE, feedback.LEAD))
        rows.append(model_row(model, feedback.abilities(from_tie, from_lead)))
        lines = {f"from a tie, run {run + 1}": from_tie[steps, run] for run in range(3)}
        lines["from a lead"] = from_lead[steps, 0]
        panels[model.name] = [Series(name, steps, line) for name, line in lines.items()]
    return rows, {"models": line_chart(panels, "step", "first option's share", (0, 1), columns=4)}


def model_row(model: feedback.Model, abilities: feedback.Abilities) -> list[str]:
    """A model's name, its three components, and its three abilities in per cent."""
    components = ("yes" if has else "no" for has in (model.positive, model.negative, model.fluctuation))
    return [model.name, *components, *(f"{100 * share:.0f}" for share in astuple(abilities))]
