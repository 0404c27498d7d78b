"""Finds mines in radar lanes from a full-wave solver, with `maps` commands and their defaults. Simulated."""

import contextlib
import io
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from benchmarks.bench import Bench
from benchmarks.page import Row, Table, at_least, at_most
from benchmarks.surveying import demo_model
from maps_bringup.cli import main
from maps_core.aliases import Floats
from maps_core.looks import MINE, UNKNOWN_SOIL
from maps_core.mapping.peaks import Peak, find_peaks
from maps_core.scoring import metrics
from maps_core.sensors.radar import RadarKind
from maps_lab.datasets.inputs import read_inputs
from maps_runs.run import Run, open_run

TRAINING, HELD_OUT = range(1, 71), range(71, 101)
RATES = (0.1, 0.2)  # false alarms a metre


def maps(*words: object) -> dict[str, Any]:
    """What a command prints with --json."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main([*map(str, words), "--json"])
    assert status == 0
    return dict(json.loads(printed.getvalue()))


def shares_found(runs: Sequence[Run], peaks: Sequence[Sequence[Peak]]) -> list[float]:
    """The share of the mines that are found at each of RATES, with one threshold for all the lanes."""
    ranked = sorted(
        (-peak.score, match is not None)
        for run, own in zip(runs, peaks, strict=True)
        for peak, match in zip(
            own, metrics.match(own, run.truth or (), run.rig.plot.match_radius), strict=True
        )
    )
    hits = np.array([hit for _, hit in ranked])
    rates = np.cumsum(~hits) / sum(run.rig.plot.width for run in runs)
    return [hits[rates <= rate].sum() / sum(len(run.truth or ()) for run in runs) for rate in RATES]


def radar_of(run: Run) -> RadarKind:
    kind = run.rig.agents[0].kind
    assert isinstance(kind, RadarKind)
    return kind


def traces_of(run: Run) -> Floats:
    return np.array(
        [capture.reading for sample in run.samples() for capture in sample.captures.values()], float
    )


def by_energy(run: Run) -> Floats:
    """The baseline: the energy below the surface of each trace's profile, less the lane's median profile."""
    profiler = radar_of(run).profiler()
    profiles = np.array([profiler.profile(trace, learn=True).echo.real for trace in traces_of(run)])
    return np.asarray(((profiles - np.median(profiles, axis=0)) ** 2).sum(axis=1), float)


def by_demo(run: Run) -> Floats:
    """The opinions of the demo's radar agent. Its focused features mean the same for any radar.

    `maps replay` refuses a model of another sensor, so this calls its classifier for focused looks directly.
    """
    (features,) = read_inputs([run.folder]).agents.values()
    classifier = demo_model().classifiers["gpr"].focused[0]
    values = features.values[:, [features.names.index(name) for name in classifier.features]]
    return classifier.probabilities(values)[:, MINE]


def depth_errors(runs: Sequence[Run], summaries: Sequence[dict[str, Any]]) -> list[float]:
    """For each detected mine, in metres. A depth that is unknown counts as infinitely wrong."""
    errors = []
    for run, summary in zip(runs, summaries, strict=True):
        mines, found = run.truth or (), summary["detections"]
        peaks = [Peak(each["x"], each["y"], each["score"]) for each in found]
        for each, match in zip(found, metrics.match(peaks, mines, run.rig.plot.match_radius), strict=True):
            if match is not None:
                errors.append(abs((each["depth"] or np.inf) - (mines[match].depth or 0)))
    return errors


def measure(bench: Bench) -> Iterator[Table]:
    folder, model = bench.scratch / "lanes", bench.scratch / "model.json"
    training, held_out = (
        [f"lane_{number:03}" for number in bench.size(numbers, quick)]
        for numbers, quick in ((TRAINING, TRAINING[:12]), (HELD_OUT, TRAINING[12:16]))
    )
    files = [bench.data / "lanes" / f"{name}.rd3" for name in training + held_out]
    maps("import", *files, "--each", "--simulated", "--out", folder)
    soil = "--soil", "lanes"  # a radar alone clears only a named soil
    maps("train", *(folder / name for name in training), *soil, "--out", model)
    summaries = [
        maps("replay", folder / name, "--model", model, *soil, "--out", bench.scratch / name)
        for name in held_out
    ]
    runs = [open_run(folder / name) for name in held_out]

    def row(name: str, peaks: Sequence[Sequence[Peak]], goal: float | None = None) -> Row:
        shares = shares_found(runs, peaks)
        return name, *(f"{share:.3f}" for share in shares), at_least(shares[0], goal) if goal else ""

    def peaks_by(score: Callable[[Run], Floats]) -> list[list[Peak]]:
        return [find_peaks(score(run)[None], run.rig.plot, 0.5) for run in runs]

    demo: Row = "The demo's radar agent, trained on our simulator", "it does not focus"
    if demo_model().focuses("gpr"):
        demo = row(str(demo[0]), peaks_by(by_demo), 0.7)
    mines, metres = sum(each["mines"] for each in summaries), sum(run.rig.plot.width for run in runs)
    candidates = [[Peak(p["x"], p["y"], p["score"]) for p in each["candidates"]] for each in summaries]
    yield Table(
        [
            f"Share found, of {mines} mines in {metres:.0f} m",
            "At 0.1 false alarms a metre",
            "At 0.2",
            "Target",
        ],
        [
            row("The energy of one trace, less the background", peaks_by(by_energy)),
            demo,
            row(f"`maps train` on {len(training)} other lanes", candidates, 0.95),
        ],
    )
    errors, alarms = depth_errors(runs, summaries), sum(each["false_alarms"] for each in summaries)
    yield Table(
        ["At that model's own threshold", "Measured", "Target"],
        [
            ("Mines found", f"{len(errors)} of {mines}"),
            ("False alarms a metre", f"{alarms / metres:.3f}"),
            (
                "Median depth error",
                f"{100 * np.median(errors):.1f} cm",
                at_most(100 * float(np.median(errors)), 2, "cm"),
            ),
            ("Greatest depth error", f"{100 * max(errors):.1f} cm"),
            (
                "Lanes that the soil check refuses",
                sum(each["not_cleared"] == UNKNOWN_SOIL for each in summaries),
            ),
            (
                "Cells left unsurveyed",
                f"{sum(e['unsurveyed'] for e in summaries)} of {sum(e['cells'] for e in summaries)}",
            ),
        ],
    )
