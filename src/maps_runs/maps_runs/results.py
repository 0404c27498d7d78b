"""A run's results: the map and the detections as CSV, the report, and the summary that commands print."""

import json
from collections import deque
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

import numpy as np

from maps_core.errors import UserError
from maps_core.io.files import atomic_write
from maps_core.io.json_values import rounded
from maps_core.mapping.depth import estimate_depths
from maps_core.mapping.hazard_map import State
from maps_core.mapping.peaks import Peak
from maps_core.model.envelope import MineRange, envelope_heading
from maps_core.model.file import load_model
from maps_core.scoring.assessment import assess
from maps_core.sheets import write_sheet
from maps_core.survey import Survey, survey_with
from maps_runs.evidence import EvidenceCollector
from maps_runs.first_look import FirstLook
from maps_runs.look_index import LookIndex, index_of, write_index
from maps_runs.place import Place
from maps_runs.report.survey import Findings, write_report
from maps_runs.run import Run
from maps_runs.summary import Detection, Summary


def recall_survey(run: Run) -> Survey:
    """Rebuild a survey's state from its recorded looks."""
    survey = survey_with(run.rig, load_model(run.model_path) if run.model_path else None)
    for sample in run.samples():
        survey.add(sample.outcome)
    return survey


def recall_index(run: Run) -> LookIndex:
    """The index of a run whose results lack one. It takes a pass over the whole bag."""
    return index_of(recall_survey(run), None if run.model_path else FirstLook(run.rig, run.samples()))


def write_results(
    run: Run, survey: Survey, figures: Path | None = None, first_look: FirstLook | None = None
) -> Summary:
    """Write map.csv, detections.csv, the report, summary.json and looks.npz, which all follow from the bag.

    Given the folder `figures`, the report's figures are also saved there, as SVG and PDF. A run with no model
    also gets anomalies.csv. If its `first_look` is not given, that is read from the bag.
    """
    hazard, survey_time = survey.map, survey.last.time
    plot, snapshot, envelope, clearance = run.rig.plot, hazard.snapshot(), hazard.envelope, hazard.clearance
    bases = np.select([hazard.looks > 0, hazard.inferred() > 0], ["direct", "inferred"], "none")
    claim = "; ".join(each.brief() for each in envelope) or "none"
    columns = ["x", "y", "state", "score", "looks", "basis", "reason"]
    write_sheet(
        run.folder / "map.csv",
        [*columns, *(f"{name}.local" for name in hazard.agent_scores), "envelope"],
        (
            [
                *(x, y, State(snapshot.states[row, column]).name.lower(), snapshot.scores[row, column]),
                *(hazard.looks[row, column], bases[row, column], hazard.reason(row, column)),
                *(local[row, column] for local in hazard.agent_scores.values()),
                claim if (row, column) == (0, 0) else "",
            ]
            for row, y in enumerate(plot.ys)
            for column, x in enumerate(plot.xs)
        ),
    )
    index = index_of(survey) if hazard.judged else None
    collector = (
        EvidenceCollector(index, survey.model.fuse, snapshot.detections) if index and survey.model else None
    )
    depths = _depths(run, snapshot.detections, collector)
    try:
        place, place_problem = run.place, None
    except UserError as error:  # like the truth, it may have been edited during the survey
        place, place_problem = Place(), str(error)
    spots = np.array([(peak.x, peak.y) for peak in depths]).reshape(-1, 2)
    points = (
        [list(map(Decimal, point)) for point in place.written(spots)] if place.origin else [[]] * len(spots)
    )
    write_sheet(
        run.folder / "detections.csv",
        ["x", "y", "score", "anomaly", "depth", *(place.axis_names if place.origin else ())],
        (
            (peak.x, peak.y, peak.score, snapshot.anomalies.get(peak, ""), depth, *point)
            for (peak, depth), point in zip(depths.items(), points, strict=True)
        ),
    )
    try:
        truth, truth_problem = run.truth, None
    except UserError as error:  # it may have been edited during the survey, whose map does not depend on it
        truth, truth_problem = None, str(error)
    assessment = assess(snapshot, truth, plot) if truth is not None and hazard.judged else None
    if not hazard.judged:
        first_look = first_look or FirstLook(run.rig, run.samples())
        rows = ((each.x, each.y, each.score, each.agent) for each in first_look.anomalies)
        write_sheet(run.folder / "anomalies.csv", ["x", "y", "score", "agent"], rows)
    unsurveyed = hazard.why_unsurveyed()
    summary: Summary = {
        "format": 2,
        "simulated": run.simulated,
        "judged": hazard.judged,
        "cells": plot.cells,
        "unsurveyed": int(np.sum(snapshot.states == State.UNSURVEYED)),
        "why_unsurveyed": dict(unsurveyed.most_common(10)),
        "not_cleared": hazard.refusal or None if hazard.judged else None,
        "envelope": [each.plain() for each in envelope],
        "validated": {"agents": sorted(clearance.agents), "soils": list(clearance.soils)}
        if envelope
        else None,
        "inferred": int(np.sum(bases == "inferred")),
        "looks": int(hazard.looks.sum()),
        "faulty": [
            {"agent": name, "fault": fault, "sample": look.sample}
            for look, name, fault in survey.fault_events
        ],
        "survey_seconds": survey_time,
        "detections": [{**_detection(peak), "depth": depth} for peak, depth in depths.items()],
        "anomalies": [{**_detection(peak), "reason": reason} for peak, reason in snapshot.anomalies.items()],
        "candidates": list(map(_detection, snapshot.candidates)),
        "report": str(run.folder / "report.html"),
        "bag": str(run.bag),
        "map": str(run.folder / "map.csv"),
        "truth": None if truth is None else str(run.truth_path),
        "truth_problem": truth_problem,
    }
    if assessment:
        pd, rate, auc = assessment.pd, assessment.false_alarm_rate, assessment.auc
        summary["pd"] = pd.value if pd else None
        summary["false_alarms_per_m2"] = rate.value if rate else None
        summary["auc"] = auc.value if auc else None
        summary["mines"], summary["false_alarms"] = len(assessment.mines), assessment.false_alarms
        if len(plot.ys) == 1:
            summary["false_alarms_per_m"] = rate.value * plot.area / plot.width if rate else None
    if first_look:
        summary["first_look"] = [vars(anomaly) for anomaly in first_look.anomalies]
    write_summary(run, summary)
    write_index(run, index or index_of(survey, first_look))
    # The report is the largest file, so on a disk that is filling up it comes last.
    findings = Findings(
        snapshot, depths, collector, first_look, truth or (), assessment, place, place_problem
    )
    write_report(run, survey, findings, figures)
    return summary


def write_summary(run: Run, summary: Summary) -> None:
    atomic_write(run.folder / "summary.json", json.dumps(summary, indent=1) + "\n")


def _depths(
    run: Run, detections: Sequence[Peak], collector: EvidenceCollector | None
) -> dict[Peak, float | None]:
    """Each detection's depth. The collector gets its readings in the same pass over the bag.

    If the bag cannot be read, as when the disk has failed, the depths are unknown.
    """
    try:
        samples = run.samples(opinions=False)
        samples = collector.watch(samples) if collector else samples
        depths = estimate_depths(run.rig, samples, detections)
        if collector and (detections or collector.mosaic):
            deque(samples, maxlen=0)  # whatever the depths did not need
        return dict(zip(detections, depths, strict=True))
    except (OSError, UserError):
        return dict.fromkeys(detections)


def _detection(peak: Peak) -> Detection:
    """Rounded as in the CSV files, because NumPy's last bit can differ from one process to another."""
    return Detection(x=rounded(peak.x, 9), y=rounded(peak.y, 9), score=rounded(peak.score, 9))


def describe(summary: Summary) -> str:
    """The summary as text for the terminal."""
    data = "simulated" if summary["simulated"] else "real"
    lines = [
        "{looks} looks at {0} ground; {unsurveyed} of {cells} cells are unsurveyed.".format(data, **summary)
    ]
    if inferred := summary["inferred"]:
        lines.append(f"{inferred} cells had no look of their own, and were judged by the looks beside them.")
    if not summary["judged"]:
        step = "Give the run" if summary["truth"] else "List its mines in its truth.csv, then give the run"
        lines.append(f"With no model nothing was judged. {step} to 'maps train'.")
        if ranked := summary.get("first_look"):
            lines.append("These spots stand out most from the rest of the run. That clears no other ground:")
            lines += [
                "  x {x:.2f} m, y {y:.2f} m, score {score:.1f} ({agent})".format(**each)
                for each in ranked[:5]
            ]
    else:
        detections = summary["detections"]
        lines.append(f"Detections: {len(detections)}")
        for peak in detections[:20]:
            depth = f", about {peak['depth']:.2f} m deep" if peak.get("depth") else ""
            lines.append("  x {x:.2f} m, y {y:.2f} m, score {score:.3f}".format(**peak) + depth)
        if len(detections) > 20:
            lines.append("  and more, in detections.csv")
        lines += [
            "The one at x {x:.2f} m, y {y:.2f} m is an anomaly to dig: {reason}.".format(**peak)
            for peak in summary["anomalies"][:5]
        ]
        lines += _clearing(summary)
    lines += [
        "{agent} was believed {fault} at look {sample}.".format(**each) for each in summary["faulty"][:10]
    ]
    if summary["truth_problem"]:
        lines.append(f"The map is not scored: {summary['truth_problem']}. Then run 'maps report' on the run.")
    if "mines" in summary:
        found = len(summary["detections"]) - summary["false_alarms"]
        lines.append(f"Found {found} of {summary['mines']} mines; false alarms: {summary['false_alarms']}.")
    lines.append(f"Report: {summary['report']}")
    if earlier := summary.get("earlier"):
        lines += [f"The map that an earlier MAPS made is kept as {earlier['map']}.", earlier["difference"]]
    return "\n".join(lines)


def _clearing(summary: Summary) -> list[str]:
    """What no_detection means in this run, and why other cells lack it."""
    if summary["not_cleared"]:
        return [f"No cell is cleared: {summary['not_cleared']}."]
    assert summary["validated"]
    lines = [
        envelope_heading(**summary["validated"]),
        *(f"  {MineRange(**r).text()}" for r in summary["envelope"]),
    ]
    commonest = list(summary["why_unsurveyed"].items())[:3]
    return lines + [f"{cells} cells are unsurveyed: {reason}." for reason, cells in commonest]
