"""looks.npz: every look's place and final opinions, so that a cell can be explained without reading the bag.

The bag has each opinion as it was first given. Later looks revise some, so only a pass over the whole bag
gives the final ones. This file keeps the result of that pass.
"""

import io
import json
import math
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats
from maps_core.io.files import atomic_write
from maps_core.io.json_values import none_if_nan
from maps_core.looks import MINE, Outcome, Probabilities
from maps_core.mapping.coverage import Cell
from maps_core.plot import Plot
from maps_core.rig import Rig
from maps_core.survey import Survey
from maps_runs.first_look import FirstLook
from maps_runs.run import Run

LOOK_INDEX, FORMAT = "looks.npz", 1
_MAX_BYTES = 2**30  # unpacked
_PLAIN_REACH = 0.15  # m around plain ground in which every score is low; twice that along its radargram


@dataclass(frozen=True)
class JudgedLook:
    """One look, after every revision."""

    sample: int
    x: float
    y: float
    omega: float | None  # its greatest fused probability of a mine
    used: tuple[str, ...]  # the agents whose opinions gave that
    probabilities: Mapping[str, Probabilities]  # of each agent that gave an opinion
    remarks: Mapping[str, str]  # by agent: why it gave no opinion, or why that was not used


@dataclass(frozen=True)
class LookIndex:
    """The fields `scores`, `anomalous` and `plain` are by row and column of the plot."""

    rig: Rig
    remarks: list[str]
    looks: NDArray[Any]  # records of `_look_type`, by cell and then by sample
    scores: Floats  # Ω as the map's peaks are found in it; with no model, the first look's scores
    anomalous: NDArray[np.bool_]  # hazards that come from readings beyond the trained range
    plain: NDArray[np.bool_]  # ground to compare a spot with

    @cached_property
    def _cells(self) -> NDArray[np.uint32]:
        return np.ascontiguousarray(self.looks["cell"])

    @cached_property
    def looked(self) -> NDArray[np.bool_]:
        """A mask of the cells that have a look."""
        return np.bincount(self._cells, minlength=self.scores.size).reshape(self.scores.shape) > 0

    def looks_at(self, cell: Cell) -> list[JudgedLook]:
        """The looks in a cell, oldest first. A cell that lies off the plot has none."""
        rows, columns = self.scores.shape
        if not (0 <= cell[0] < rows and 0 <= cell[1] < columns):
            return []
        number = cell[0] * columns + cell[1]
        first, end = np.searchsorted(self._cells, np.array([number, number + 1], np.uint32))
        return [self._judged(record) for record in self.looks[first:end]]

    def _judged(self, record: Any) -> JudgedLook:
        names = self.rig.names
        opinions = zip(names, record["probabilities"].tolist(), strict=True)
        return JudgedLook(
            int(record["sample"]),
            float(record["x"]),
            float(record["y"]),
            none_if_nan(float(record["omega"])),
            tuple(name for name, used in zip(names, record["used"], strict=True) if used),
            {name: tuple(vector) for name, vector in opinions if not math.isnan(vector[MINE])},
            {name: self.remarks[number] for name, number in zip(names, record["remark"], strict=True)},
        )


_ARRAYS = [field.name for field in fields(LookIndex)][2:]


def index_of(survey: Survey, first_look: FirstLook | None = None) -> LookIndex:
    """The index of a survey. Give the `first_look` of one that has no model."""
    hazard, rig = survey.map, survey.rig
    remarks: dict[str, int] = {}
    looks = np.fromiter(
        (
            _record(outcome, row * len(rig.plot.xs) + column, rig, remarks)
            for row, column in np.argwhere(hazard.looks).tolist()
            for outcome in hazard.outcomes_at((row, column))
        ),
        _look_type(rig),
    )
    if first_look and first_look.scores is not None:
        scores = first_look.scores
        plain = _plain_cells(scores, np.isfinite(scores), rig.plot)
    else:
        scores, smoothed = hazard.filled(), hazard.scores()
        plain = _plain_cells(smoothed, np.isfinite(hazard.fused) & (smoothed < hazard.threshold), rig.plot)
    return LookIndex(rig, list(remarks), looks, scores, hazard.anomalous_cells(), plain)


def write_index(run: Run, index: LookIndex) -> None:
    header = json.dumps({"format": FORMAT, "run": run.settings.id, "remarks": index.remarks})
    arrays: dict[str, Any] = {name: getattr(index, name) for name in _ARRAYS}
    content = io.BytesIO()
    np.savez_compressed(content, header=np.frombuffer(header.encode(), np.uint8), **arrays)
    atomic_write(run.folder / LOOK_INDEX, content.getvalue())


def read_index(run: Run, looks: int) -> LookIndex | None:
    """The stored index, or None if it is missing, damaged, or not that of results with so many `looks`."""
    path, shape = run.folder / LOOK_INDEX, (len(run.rig.plot.ys), len(run.rig.plot.xs))
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_BYTES:
                return None
        with np.load(path, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            index = LookIndex(run.rig, list(map(str, header["remarks"])), *(arrays[n] for n in _ARRAYS))
        fits = (
            (header["format"], header["run"]) == (FORMAT, run.settings.id)
            and (index.looks.dtype, index.looks.shape) == (_look_type(run.rig), (looks,))
            and [each.dtype.char for each in (index.scores, index.anomalous, index.plain)] == ["d", "?", "?"]
            and index.scores.shape == index.anomalous.shape == index.plain.shape == shape
            and (index.looks["remark"] < len(index.remarks)).all()
            and (index.looks["cell"] < index.scores.size).all()
        )
    except Exception:  # damage surfaces as any error of the archive's or the arrays' parsers
        return None
    return index if fits else None


def _look_type(rig: Rig) -> np.dtype[Any]:
    agents = len(rig.names)
    place = [("cell", "<u4"), ("sample", "<u4"), ("x", "<f8"), ("y", "<f8"), ("omega", "<f8")]
    return np.dtype(
        [
            *place,
            ("used", "?", (agents,)),
            ("probabilities", "<f8", (agents, 2)),
            ("remark", "<u4", (agents,)),
        ]
    )


def _record(outcome: Outcome, cell: int, rig: Rig, remarks: dict[str, int]) -> tuple[Any, ...]:
    """One element of `LookIndex.looks`. A remark that is new is given a number in `remarks`."""
    look = outcome.look
    fusions = (
        (each.probabilities[MINE], each.used) for each in outcome.decisions.values() if each.probabilities
    )
    omega, used = max(fusions, default=(math.nan, ()))
    vectors, numbers = [], []
    for name in rig.names:
        opinion = outcome.opinions.get(name)
        vector = opinion.probabilities if opinion else ()
        remark = (opinion.reason or opinion.caveat) if opinion else "no answer in time"
        if vector and name not in used:
            remark = "believed faulty" if name in look.suspects else "not fused"
        vectors.append(vector if len(vector) == 2 else (math.nan, math.nan))
        numbers.append(remarks.setdefault(remark, len(remarks)))
    return cell, look.sample, look.x, look.y, omega, [name in used for name in rig.names], vectors, numbers


def _plain_cells(scores: Floats, quiet: NDArray[np.bool_], plot: Plot) -> NDArray[np.bool_]:
    """The quarter of the `quiet` cells that have the lowest scores around them."""
    side = 2 * max(round(_PLAIN_REACH / plot.step), 1) + 1
    around = cv2.dilate(np.nan_to_num(scores), np.ones((side, 2 * side - 1), np.uint8))
    return quiet & (around <= np.quantile(around[quiet], 0.25)) if quiet.any() else quiet
