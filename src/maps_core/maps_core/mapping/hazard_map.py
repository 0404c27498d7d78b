"""The hazard map: the state and the score of each cell. Ground that is unknown is never shown as clear."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats
from maps_core.looks import UNKNOWN_SOIL, Opinion, Outcome
from maps_core.mapping.anomalies import anomalous_patches
from maps_core.mapping.cell import CellResult, NotClear, judge_cell
from maps_core.mapping.clearance import NO_MODEL, Clearance, inference_envelope, inference_problem
from maps_core.mapping.coverage import Cell, Coverage, detection_range, window_of
from maps_core.mapping.peaks import Peak, find_peaks, interpolate, near_alarms, smoothed_scores
from maps_core.model.envelope import Envelope
from maps_core.rig import Rig

_MAX_UNKNOWN_SOIL = 0.2  # share of the visited cells; with more, the whole plot counts as an unknown soil


class State(IntEnum):
    """The state of a cell."""

    UNSURVEYED = 0
    NO_DETECTION = 1
    HAZARD = 2


@dataclass(frozen=True)
class Snapshot:
    """The map at one moment. Arrays are (row, column): y, then x."""

    states: NDArray[np.int8]
    scores: Floats  # NaN where nothing was decided
    candidates: list[Peak]  # every peak, highest first
    detections: list[Peak]  # the peaks at or above the threshold
    anomalies: Mapping[Peak, str]  # the detections that come only from out-of-range readings, with the reason


class HazardMap:
    """The map of one survey, which is updated look by look.

    `judge_cell` derives each cell from its outcomes, and the arrays here only cache its results. With no
    threshold, as in a run with no model, nothing is classified and every cell stays unsurveyed.
    """

    def __init__(self, rig: Rig, threshold: float | None, clearance: Clearance) -> None:
        self.rig, self.clearance = rig, clearance
        self.judged = threshold is not None  # False if the run has no model
        self.threshold = math.inf if threshold is None else threshold
        shape = len(rig.plot.ys), len(rig.plot.xs)
        self.looks = np.zeros(shape, np.int32)  # how many each cell has
        self.fused = np.full(shape, np.nan)  # each cell's fused mine probability (Ω)
        self.agent_scores = {name: np.full(shape, np.nan) for name in rig.names}  # each one's β
        self._outcomes: defaultdict[Cell, dict[int, Outcome]] = defaultdict(dict)  # by sample
        self._reasons: dict[Cell, str] = {}
        self._cleared = np.zeros(shape, bool)
        self._anomalies: dict[Cell, Mapping[str, Opinion]] = {}
        self._unknown_soil: set[Cell] = set()
        # The looks that also say something about the cells around them. `CellResult` defines each.
        self._no_look_needed = Coverage(rig)
        self._clear_nearby, self._hazard_nearby = Coverage(rig), Coverage(rig)
        self._can_infer = not inference_problem(rig, clearance.envelope)

    @property
    def visited_cells(self) -> int:
        """How many cells have a look."""
        return len(self._outcomes)

    def put(self, outcome: Outcome) -> None:
        """Add a look, or replace the one with its sample number."""
        if not outcome.look.final and self.clearance.adaptive is not None:  # a raster's looks are all final
            self.clearance = self.clearance.for_adaptive_scan()
            self._can_infer = not inference_problem(self.rig, self.clearance.envelope)
        cell = self.rig.plot.cell(outcome.look.x, outcome.look.y)
        outcomes = self._outcomes[cell]
        outcomes[outcome.look.sample] = outcome
        self.looks[cell] = len(outcomes)
        self._store(cell, judge_cell(list(outcomes.values()), self.rig, self.threshold, self.clearance))

    def outcomes_at(self, cell: Cell) -> list[Outcome]:
        """The looks in a cell, as they stand after any revision."""
        return list(self._outcomes.get(cell, {}).values())

    @property
    def refusal(self) -> str:
        """Why no cell at all can be `no_detection`, and how to fix that; or ""."""
        # The radar's estimate of the soil is noisy, so some cells of an unknown soil pass by chance.
        unknown = len(self._unknown_soil) > _MAX_UNKNOWN_SOIL * self.visited_cells
        return self.clearance.refusal or (UNKNOWN_SOIL if unknown else "")

    @property
    def envelope(self) -> Envelope:
        """The kinds, sizes and depths of mine that this map's `no_detection` rules out."""
        if self.refusal:
            return ()
        inferring = self.clearance.deviation or (self.inferred() == State.NO_DETECTION).any()
        return inference_envelope(self.rig, self.clearance.envelope) if inferring else self.clearance.envelope

    def searched(self) -> NDArray[np.bool_]:
        """A mask of the cells that have a look, or that need none because of a confident look nearby."""
        searched = self.looks > 0
        if self._no_look_needed.cells:
            searched |= self._no_look_needed.fully_covered()
        return (searched | self._hazard_nearby.partly_covered()) if self._hazard_nearby.cells else searched

    def undecided(self) -> list[Cell]:
        """The cells that lack only the agents' agreement on a class."""
        return [cell for cell, reason in self._reasons.items() if reason is NotClear.UNDECIDED]

    def inferred(self) -> NDArray[np.int8]:
        """The state that nearby looks give to each cell with no look of its own. Other cells are 0."""
        states = np.zeros(self.looks.shape, np.int8)
        if self._clear_nearby.cells and not self.refusal:
            states[self._clear_nearby.fully_covered()] = State.NO_DETECTION
        if self._hazard_nearby.cells:
            states[self._hazard_nearby.partly_covered()] = State.HAZARD
        states[self.looks > 0] = State.UNSURVEYED
        return states

    def reason(self, row: int, column: int) -> str:
        """Why a cell cannot be no_detection, or "" if it can."""
        if self.looks[row, column]:
            return (self._reasons.get((row, column)) or self.refusal) if self.judged else NO_MODEL
        here = window_of((row, column))
        if self._hazard_nearby.cells and self._hazard_nearby.partly_covered(here).item():
            return "beside a hazard"
        if not (self._no_look_needed.cells and self._no_look_needed.fully_covered(here).item()):
            return "not looked at"
        if self.refusal or self._clear_nearby.fully_covered(here).item():
            return self.refusal
        rows, columns = self._clear_nearby.around((row, column))
        near = itertools.product(range(rows.start, rows.stop), range(columns.start, columns.stop))
        causes = (self._reasons[cell] for cell in near if cell in self._no_look_needed.cells)
        return next(filter(None, causes), "") or inference_problem(self.rig, self.clearance.envelope)

    def why_unsurveyed(self) -> Counter[str]:
        """How many cells are unsurveyed for each reason."""
        return Counter(self.reason(*cell) for cell in np.argwhere(self.states() == State.UNSURVEYED).tolist())

    def scores(self) -> Floats:
        """Each cell's smoothed mine probability, raised to the threshold near an alarm; or NaN."""
        scores = smoothed_scores(self.filled(), self.rig.plot, self.threshold)
        base = self._base_states()
        beside = (base == State.NO_DETECTION) & near_alarms(self.fused, self.rig.plot, self.threshold)
        return np.where((base == State.HAZARD) | beside, np.fmax(scores, self.threshold), scores)

    def states(self) -> NDArray[np.int8]:
        """Each cell's `State`. A cell is a hazard if its score is at or above the threshold."""
        return np.where(self.scores() >= self.threshold, State.HAZARD, self._base_states()).astype(np.int8)

    def snapshot(self) -> Snapshot:
        """The states, scores and peaks as they are now."""
        candidates = find_peaks(self.filled(), self.rig.plot, self.threshold)
        detections = [peak for peak in candidates if peak.score >= self.threshold]
        anomalous = self.anomalous_cells()
        anomalies = {}
        for peak in detections:
            cell = self.rig.plot.cell(peak.x, peak.y)
            if anomalous[cell] and not self.fused[cell] >= self.threshold:
                anomalies[peak] = "; ".join(f"{n}: {o.reason}" for n, o in self._anomalies[cell].items())
        return Snapshot(self.states(), self.scores(), candidates, detections, anomalies)

    def _base_states(self) -> NDArray[np.int8]:
        """Each cell's state before its score is taken into account."""
        return np.where(self._cleared & (not self.refusal), State.NO_DETECTION, self.inferred())

    def _store(self, cell: Cell, result: CellResult) -> None:
        self.fused[cell], self._cleared[cell] = result.fused, not result.reason
        self._reasons[cell] = result.reason
        for name, layer in self.agent_scores.items():
            layer[cell] = result.agent_scores.get(name, np.nan)
        self._no_look_needed.put(cell, result.needs_no_closer_look)
        self._clear_nearby.put(cell, result.clears_nearby and self._can_infer)
        self._hazard_nearby.put(cell, result.alarms_nearby)
        self._anomalies.pop(cell, None)
        if result.anomalies:
            self._anomalies[cell] = result.anomalies
        self._unknown_soil.discard(cell)
        if result.unknown_soil:
            self._unknown_soil.add(cell)

    def anomalous_cells(self) -> NDArray[np.bool_]:
        """A mask of the cells that are hazards because their readings are beyond the trained range."""
        mask = np.zeros(self.looks.shape, bool)
        for agent in self.rig.agents:
            name = agent.name
            if opinions := {cell: each[name] for cell, each in self._anomalies.items() if name in each}:
                classified = np.isfinite(self.agent_scores[name])
                mask |= anomalous_patches(opinions, classified, agent.footprint, self.rig.plot.step)
        return mask

    def filled(self) -> Floats:
        """The fused probabilities, raised to the threshold at anomalies and filled in for searched cells."""
        fused = np.where(self.anomalous_cells(), np.fmax(self.fused, self.threshold), self.fused)
        if not (inferred := self.searched() & (self.looks == 0)).any():
            return fused
        sigma = detection_range(self.rig) / self.rig.plot.step / 2
        return np.where(inferred, interpolate(fused, sigma), fused)
