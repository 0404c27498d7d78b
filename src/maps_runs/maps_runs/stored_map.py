"""A run's map as its result files hold it. This is far quicker than working it out again from the bag."""

import csv
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats
from maps_core.errors import UserError
from maps_core.mapping.hazard_map import State
from maps_core.model.envelope import Envelope, MineRange
from maps_runs.run import Run, open_run
from maps_runs.summary import Detection, Summary

MAX_RUNS = 5000


@dataclass(frozen=True)
class StoredMap:
    """Arrays are (row, column): y, then x."""

    run: Run
    states: NDArray[np.int8]
    scores: Floats
    detections: list[Detection]
    envelope: Envelope


def read_map(run: Run) -> StoredMap:
    return read_results(run)[0]


def read_results(run: Run) -> tuple[StoredMap, Summary, Mapping[str, Sequence[str]]]:
    """The map, with the summary and the columns of map.csv that it was read from."""
    plot, cure = run.rig.plot, f"write them with 'maps report {run.folder}'"
    try:
        summary = json.loads((run.folder / "summary.json").read_bytes())
        # The map of format 1 cleared ground without an envelope.
        envelope = tuple(MineRange(**each | {"kinds": tuple(each["kinds"])}) for each in summary["envelope"])
        with (run.folder / "map.csv").open(encoding="utf-8-sig", newline="") as file:
            columns = {column[0]: column[1:] for column in zip(*filter(None, csv.reader(file)), strict=True)}
        shape = len(plot.ys), len(plot.xs)
        places = np.array([columns["x"], columns["y"]], float).T.reshape(*shape, 2)
        if not np.allclose(places, np.dstack(np.meshgrid(plot.xs, plot.ys)), atol=plot.step / 10):
            raise ValueError("the rows were sorted")
        states = np.array([State[state.upper()] for state in columns["state"]], np.int8).reshape(shape)
        scores = numbers_in(columns["score"]).reshape(shape)
        detections = [
            Detection(
                x=float(each["x"]), y=float(each["y"]), score=float(each["score"]), depth=each.get("depth")
            )
            for each in summary["detections"]
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error):
        raise UserError(
            f"{run.folder}: its results are missing, changed or from an earlier MAPS; {cure}"
        ) from None
    return StoredMap(run, states, scores, detections, envelope), summary, columns


def numbers_in(column: Sequence[str]) -> Floats:
    """A column of map.csv, with NaN for an empty cell."""
    return np.array([text or "nan" for text in column], float)


def open_runs(paths: Sequence[Path]) -> list[Run]:
    """Each path is a run, or a folder of runs."""
    folders = [
        folder
        for path in paths
        for folder in (
            [] if (path / "run.json").exists() else sorted(p.parent for p in path.glob("*/run.json"))
        )
        or [path]
    ]
    if len(folders) > MAX_RUNS:
        raise UserError(f"{len(folders)} runs is past the limit of {MAX_RUNS}; work on the site in parts")
    runs = list(map(open_run, folders))
    if len({run.folder for run in runs}) < len(runs):
        raise UserError("a run is given twice; give each once")
    if len({run.simulated for run in runs}) > 1:
        simulated = next(run for run in runs if run.simulated)
        raise UserError(f"{simulated.folder}: it is simulated, and other runs are real; keep the two apart")
    return runs
