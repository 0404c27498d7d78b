"""The dispatch study's tables, its report, and schedules.csv, which has every schedule that was found."""

from pathlib import Path

import numpy as np

from maps_core.aliases import JsonObject
from maps_core.sheets import write_sheet
from maps_lab.studies.dispatch import problem
from maps_lab.studies.dispatch.study import QUOTED, DispatchConfig, Runs, comparisons, variants
from maps_runs.report.charts import Series, line_chart
from maps_runs.report.page import write_page


def tables(runs: Runs) -> list[tuple[list[str], list[list[str]]]]:
    """The columns and rows of two tables: the variants beside the published figures, and the tests."""
    units = {"cost": 1e6, "published_cost": 1e6, "emissions": 1e5, "published_emissions": 1e5}
    means = [
        [
            row["topology"],
            row["method"],
            *(f"{row[name] / unit:.4f}" if row[name] else "–" for name, unit in units.items()),
            f"{row['feasible']} of {row['runs']}",
        ]
        for row in variants(runs)
    ]
    for method, (cost, emissions) in QUOTED.items():
        means.append(["–", method, "–", f"{cost / 1e6:.4f}", "–", f"{emissions / 1e5:.4f}", "not run"])
    tests = [
        [row["topology"], row["against"], f"{100 * row['change']:+.2f}", f"{row['p']:.3f}", row["awl_is"]]
        for row in comparisons(runs)
    ]
    measures = ["Cost, 10⁶ $", "Published", "Emissions, 10⁵ lb", "Published", "Feasible"]
    return [
        (["Topology", "Method", *measures], means),
        (["Topology", "PSO-AWL against", "Change in the objective, %", "p", "PSO-AWL is"], tests),
    ]


def write_report(out: Path, config: DispatchConfig, runs: Runs) -> JsonObject:
    """Write the report and the schedules. Returns what `maps swarm dispatch --json` prints."""
    units = [f"unit_{number}_mw" for number in range(1, len(problem.LOWEST) + 1)]
    hours = (
        [*variant, number, hour, *outputs.tolist()]
        for variant, some in runs.items()
        for number, run in enumerate(some)
        for hour, outputs in enumerate(run.schedule, 1)
    )
    write_sheet(out / "schedules.csv", ["method", "topology", "run", "hour", *units], hours)

    panels: dict[str, list[Series]] = {}
    late = np.array(config.checkpoints) >= config.iterations / 5  # before that, penalties dwarf the rest
    for (method, topology), some in runs.items():
        low, median, high = np.percentile([run.objectives[late] / 1e6 for run in some], (25, 50, 75), axis=0)
        line = Series(method, np.array(config.checkpoints)[late], median, (low, high))
        panels.setdefault(topology, []).append(line)
    best = min((run for some in runs.values() for run in some), key=lambda run: run.objectives[-1]).schedule
    lines = [Series(f"unit {n}", np.arange(len(best)) + 1, outputs) for n, outputs in enumerate(best.T, 1)]
    figures = {
        "convergence": line_chart(panels, "iteration", "objective (10⁶ $)", columns=2),
        "schedule": line_chart({"": lines}, "hour", "output (MW)"),
    }
    template = Path(__file__).with_name("report.html.j2")
    write_page(out / "report.html", template, figures, "simulated", config=config, tables=tables(runs))
    paths = {"report": str(out / "report.html"), "schedules": str(out / "schedules.csv")}
    return paths | {"source": "simulated", "variants": variants(runs), "comparisons": comparisons(runs)}
