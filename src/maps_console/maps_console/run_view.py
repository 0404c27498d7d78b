"""One stored run as the page shows it. Nothing here writes to the run."""

import contextlib
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from maps_console.payloads import evidence_payload, packed, rig_payload
from maps_core.aliases import JsonObject
from maps_core.errors import UserError
from maps_core.io.json_values import none_if_nan
from maps_core.mapping.hazard_map import State
from maps_core.model import Model
from maps_core.model.envelope import envelope_heading
from maps_core.model.file import load_model
from maps_core.runtime.updates import cell_codes, levels
from maps_runs.bag.lookup import SampleFinder
from maps_runs.evidence import evidence_at
from maps_runs.first_look import FirstLook
from maps_runs.integrity import changed
from maps_runs.look_index import LOOK_INDEX, LookIndex, read_index
from maps_runs.other_threshold import at_threshold
from maps_runs.run import Run
from maps_runs.stored_map import numbers_in, read_results

# A view holds while these are unchanged.
SOURCES = ("run.json", "summary.json", "map.csv", "model.json", LOOK_INDEX, "bag/*")
_LEAST_ANOMALY_SCALE = 6.0  # standard deviations, so that plain ground is not drawn as if it stood out
_SCORED = ("mines", "false_alarms", "pd", "auc")


class RunView:
    def __init__(self, run: Run) -> None:
        """Read the results. Raises `UserError` if they are missing or damaged."""
        self.run = run
        self.map, self._summary, self._columns = read_results(run)
        try:
            self._looks = np.array(self._columns["looks"], np.int32).reshape(self.map.states.shape)
            self._statements = self._read_statements()
        except (LookupError, TypeError, ValueError, AttributeError):
            raise UserError(f"{run.folder}: its results have been changed; write them again") from None
        # These two take a pass over the bag if they are missing, so whoever needs one sets it.
        self.index: LookIndex | None = read_index(run, int(self._looks.sum()))
        self.first_look: FirstLook | None = None

    @cached_property
    def model(self) -> Model | None:
        """The run's own, unless it has none, or the file is missing or has been replaced."""
        with contextlib.suppress(UserError):
            if (
                self.run.model_path
                and (model := load_model(self.run.model_path)).digest == self.run.settings.model
            ):
                return model
        return None

    @cached_property
    def _finder(self) -> SampleFinder:
        return SampleFinder(self.run.bag, self.run.settings, self.run.calibration_path)

    def overview(self) -> JsonObject:
        # The first look that is read loads the message types. Opening has time for that, and a tap has not.
        with contextlib.suppress(UserError, OSError):
            self._finder.samples([1])
        states = self.map.states
        return {
            **rig_payload(self.run.rig),
            **self._statements,
            "states": packed(cell_codes(states, self._looks)),
            "scores": packed(levels(self.map.scores)),
            "counts": _counts(states),
            "threshold": self.model.threshold if self.model else None,
            "model": self.run.settings.model,
        }

    def cell(self, row: int, column: int) -> JsonObject:
        """A cell's line of map.csv."""
        plot = self.run.rig.plot
        if row >= len(plot.ys) or column >= len(plot.xs):
            raise UserError(f"the plot has no cell in row {row}, column {column}")
        line = {name: texts[row * len(plot.xs) + column] for name, texts in self._columns.items()}
        return {
            "x": plot.xs[column],
            "y": plot.ys[row],
            "state": State(self.map.states[row, column]).name.lower(),
            "score": none_if_nan(float(self.map.scores[row, column])),
            "looks": int(self._looks[row, column]),
            "basis": line.get("basis", ""),
            "reason": line.get("reason", ""),
        }

    def evidence(self, index: LookIndex, cell: JsonObject) -> JsonObject:
        fuse = self.model.fuse if self.model else None
        return evidence_payload(evidence_at(index, fuse, self._finder, cell["x"], cell["y"]))

    def opinion_layer(self, agent: str) -> JsonObject:
        """An agent's own probability of a mine in each cell."""
        if (column := self._columns.get(f"{agent}.local")) is None:
            raise UserError(f"map.csv has no opinions of '{agent}'")
        return {"levels": packed(levels(numbers_in(column))), "low": 0, "high": 1}

    def preview(self, index: LookIndex, threshold: float) -> JsonObject:
        """The map at another threshold."""
        if not self.model:
            if self.run.model_path:
                raise changed(self.run.model_path, "model")
            raise UserError("the run has no model, so it has no threshold")
        states, peaks = at_threshold(self.map.states, index, self.model.threshold, threshold)
        return {
            "states": packed(cell_codes(states, self._looks)),
            "counts": _counts(states),
            "detections": [vars(peak) for peak in peaks],
        }

    def _read_statements(self) -> JsonObject:
        summary, validated = self._summary, self._summary["validated"]
        reasons = {(each["x"], each["y"]): each["reason"] for each in summary["anomalies"]}
        return {
            "looks": int(self._looks.sum()),
            "detections": [
                {**each, "anomaly": reasons.get((each["x"], each["y"]), "")} for each in self.map.detections
            ],
            "standouts": [dict(each) for each in summary.get("first_look", ())],
            "why_unsurveyed": list(summary["why_unsurveyed"].items()),
            "not_cleared": summary["not_cleared"],
            "envelope": [envelope_heading(**validated), *(each.text() for each in self.map.envelope)]
            if validated
            else [],
            "faulty": [
                "{agent} was believed {fault} at look {sample}.".format(**each) for each in summary["faulty"]
            ],
            "scored": {key: dict(summary).get(key) for key in _SCORED} if "mines" in summary else None,
        }


def anomaly_layer(index: LookIndex) -> JsonObject:
    """How far each cell of a run with no model stands out from the rest."""
    high = float(np.nanmax(index.scores, initial=_LEAST_ANOMALY_SCALE))
    return {"levels": packed(levels(index.scores, 0, high)), "low": 0, "high": high}


def _counts(states: NDArray[np.int8]) -> dict[str, int]:
    return {state.name.lower(): int(np.sum(states == state)) for state in State}
