"""Makes a new model from the result of digging at one place in a recorded run.

β is one agent's own probability of each class, and Ω is the probability fused from all the agents.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from maps_core import __version__
from maps_core.aliases import Floats
from maps_core.errors import UserError
from maps_core.features.warmup import WARMUP_COUNTS
from maps_core.fusion import fuse_rows
from maps_core.io.json_reader import JsonReader
from maps_core.looks import MINE
from maps_core.mapping.peaks import Peak
from maps_core.model import Model
from maps_core.model.compatibility import check_rig
from maps_lab.datasets.runs import samples_from_run
from maps_lab.datasets.samples import Mask
from maps_lab.evaluation.opinions import classify_all, model_features
from maps_lab.evaluation.validation import as_stored
from maps_lab.feedback.updates import add_exemplars, update_weights
from maps_runs.dig_log import MAX_NOTE
from maps_runs.results import recall_survey
from maps_runs.run import Run

MAX_VERDICTS = 500  # in one model; by then there is enough truth to train on
_MAX_LOOKS = 16  # the most looks that one dig is learned from; the nearest are used
# The updates to try, largest first: the size of the classifiers' step, and whether the fusion weights change.
_STEPS = ((1.0, True), (1.0, False), (0.5, False), (0.25, False))


@dataclass(frozen=True)
class DigResult:
    """What an operator found by digging at a place, which is given in plot metres."""

    x: float
    y: float
    mine: bool
    note: str = ""

    def distance(self, other: "DigResult | Peak") -> float:
        return math.hypot(self.x - other.x, self.y - other.y)


@dataclass(frozen=True)
class ModelUpdate:
    """The model after one dig, and what changed."""

    model: Model
    looks: int  # how many looks it learned from
    before: float  # the greatest Ω of a mine among those looks, before the update
    after: float
    agents: tuple[str, ...]  # those whose classifiers changed
    reweighed: bool  # the fusion weights changed


class DugRun:
    """A recorded run whose ground is being dug, with the position and the features of each look."""

    def __init__(self, run: Run, warmup_counts: Sequence[int] = WARMUP_COUNTS, patches: bool = True) -> None:
        """Pass the `warmup_counts` and `uses_patches` of the model to update, to get its features."""
        self.run = run
        self._run_id = run.settings.replays or run.settings.id  # a replay has its source's readings
        self._samples = samples_from_run(run, (), warmup_counts, patches)
        self._spots = self._samples.recordings[0].spots
        if not len(self._spots):
            raise UserError(f"{run.folder}: the run holds no looks; name the run whose ground was dug")
        self._radius = run.rig.plot.match_radius
        self._survey = recall_survey(run)
        # An agent that was ever reported faulty learns nothing from this run.
        for _, name, _ in self._survey.fault_events:
            self._samples.agents[name].values[:] = np.nan

    @cached_property
    def detections(self) -> list[Peak]:
        """The run's detections, in the order in which its report numbers them."""
        return self._survey.map.snapshot().detections

    def learn(self, model: Model, verdict: DigResult) -> ModelUpdate:
        """Apply the largest update that keeps the run's other detections, and its dug mines, detected."""
        check_rig(model, self.run.rig, self.run.simulated)
        history = _history(model)
        here = [earlier for run, earlier in history if run == self._run_id]
        self._check(model, verdict, len(history), here)
        opinions = classify_all(model, self._samples)
        before = fuse_rows(model.rule, opinions)[:, MINE]
        dug = self._dug_looks(verdict, np.isfinite(before))
        elsewhere = (self._distances(verdict) > self._radius) & ~dug
        protected = [looks & ~dug for looks in self._protected_looks(verdict, here)]
        protected = [looks for looks in protected if (before[looks] >= model.threshold).any()]

        strongest = opinions[dug][before[dug].argmax()]
        present = np.flatnonzero(np.isfinite(strongest[:, MINE]))
        rule = update_weights(model.rule, strongest[present], present, verdict.mine, len(history) + 1)
        for strength, reweigh in _STEPS:
            classifiers = dict(model.classifiers)
            for number, name in enumerate(model.agents):
                known = np.isfinite(opinions[:, number, MINE])
                if (dug & known).any():
                    values = model_features(model, self._samples, name)
                    found, others = values[dug & known], values[elsewhere & known]
                    classifiers[name] = add_exemplars(
                        classifiers[name], found, others, verdict.mine, strength
                    )
            new = replace(model, classifiers=classifiers, rule=rule if reweigh else model.rule)
            after = fuse_rows(new.rule, classify_all(new, self._samples))[:, MINE]
            if all((after[looks] >= model.threshold).any() for looks in protected):
                return ModelUpdate(
                    self._with_history(new, verdict),
                    int(dug.sum()),
                    float(before[dug].max()),
                    float(np.nan_to_num(after[dug]).max()),
                    tuple(name for name in classifiers if classifiers[name] is not model.classifiers[name]),
                    new.rule is not model.rule,
                )
        raise self._error(verdict, "learning this would hide another detection; dig that one first")

    def _distances(self, place: DigResult | Peak) -> Floats:
        return np.hypot(*(self._spots - (place.x, place.y)).T)

    def _dug_looks(self, verdict: DigResult, judged: Mask) -> Mask:
        """The looks that the dig's result applies to.

        These are the looks within half the match radius of a mine, or within the whole radius of a false
        alarm, unless another detection is nearer to them.
        """
        distances = self._distances(verdict)
        near = judged & (distances <= self._radius)
        if not near.any():
            problem = "the run has no reading there that the model can judge; check the place"
            raise self._error(verdict, problem)
        if verdict.mine:
            near &= distances <= self._radius / 2
        for peak in self._other_detections(verdict):
            near &= distances < self._distances(peak)
        near[np.where(judged, distances, np.inf).argmin()] = True
        return near & (distances <= np.sort(distances[near])[:_MAX_LOOKS][-1])

    def _other_detections(self, verdict: DigResult) -> list[Peak]:
        """All the detections except the one that was dug."""
        peaks = sorted(self.detections, key=verdict.distance)
        return peaks[1:] if peaks and verdict.distance(peaks[0]) <= self._radius else peaks

    def _protected_looks(self, verdict: DigResult, earlier: Sequence[DigResult]) -> list[Mask]:
        """The looks around each place that must stay detected: dug mines, and detections not yet dug."""
        places: list[DigResult | Peak] = [dig for dig in earlier if dig.mine]
        for peak in self._other_detections(verdict):
            if all(dig.mine or dig.distance(peak) > self._radius for dig in earlier):
                places.append(peak)
        return [self._distances(place) <= self._radius for place in places]

    def _check(self, model: Model, verdict: DigResult, recorded: int, here: Sequence[DigResult]) -> None:
        if len(verdict.note) > MAX_NOTE:
            raise UserError(f"--note: past the limit of {MAX_NOTE} characters; shorten it")
        if recorded >= MAX_VERDICTS:
            raise UserError(
                f"{model.path}: has its limit of {MAX_VERDICTS} verdicts; put them in truth files, and train"
            )
        if not self.run.rig.plot.contains(verdict.x, verdict.y):
            raise self._error(verdict, "that is off the plot; give metres from its corner")
        if any(verdict.distance(each) < self._radius for each in here):
            cure = "to correct it, start from the model before it"
            raise self._error(verdict, f"{model.path} already has a verdict there; {cure}")
        if not verdict.mine and len(self._other_detections(verdict)) == len(self.detections):
            raise self._error(verdict, f"no detection lies within {self._radius:g} m; see detections.csv")

    def _with_history(self, model: Model, verdict: DigResult) -> Model:
        """The model with this dig added to its training record."""
        entry = vars(verdict) | {
            "run": self._run_id,
            "simulated": self.run.simulated,
            "parent": model.digest,
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "version": __version__,
        }
        training = model.training | {"feedback": [*model.training.get("feedback", ()), entry]}
        return as_stored(replace(model, simulated=model.simulated or self.run.simulated, training=training))

    def _error(self, verdict: DigResult, problem: str) -> UserError:
        return UserError(f"{self.run.folder}: x {verdict.x:g}, y {verdict.y:g}: {problem}")


def _history(model: Model) -> list[tuple[str, DigResult]]:
    """The digs that the model has already learned from, each with the id of its run."""
    if "feedback" not in model.training:
        return []
    try:
        entries = JsonReader(model.training, "training").parts("feedback", MAX_VERDICTS)
        return [
            (e.get("run", str), DigResult(e.number("x"), e.number("y"), e.get("mine", bool))) for e in entries
        ]
    except UserError as error:
        raise UserError(f"{model.path}: {error}") from None
