"""One agent's classifier, which turns its features into class probabilities (β in the MAPS paper)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from maps_core import learners
from maps_core.aliases import Floats, Integers, JsonObject
from maps_core.features.focusing import DENSE, SPARSE
from maps_core.io.json_reader import LARGEST, JsonReader
from maps_core.io.json_values import rounded
from maps_core.learners import Learner, convolutional, softmax
from maps_core.learners.exemplars import Exemplars
from maps_core.looks import MINE
from maps_core.model import edges, novelty
from maps_core.model.edges import EdgeCorrection
from maps_core.model.novelty import TrainedRange
from maps_core.patches import CROSSES, Patch, feature_indices, find_patch

MAX_FEATURES = 2000
MAX_LEARNERS = 8
_MAX_FOCUSED = 2
_NARROW = 0.6  # of the least spread in training
INVALID = "the reading is invalid"


@dataclass(frozen=True, eq=False)
class AgentClassifier:
    """An ensemble of learners, and the range of the features that it was trained on.

    The probabilities are softmax(bias + Σ weight × a learner's scores). The weights and bias calibrate them.
    """

    features: tuple[str, ...]
    range: TrainedRange
    inputs: Integers  # the indices of the features that the learners take; the rest are only range-checked
    learners: tuple[Learner, ...]
    weights: Floats
    bias: Floats
    # A radar's classifiers for focused looks, each on some of the same features. The first one whose own
    # first feature, its coverage, is above 0 judges the look. Only an unfocused look is left to `learners`.
    focused: tuple["AgentClassifier", ...] = ()
    edge: EdgeCorrection | None = None  # only if its patch is a cross, whose first pixel is the look's share

    def probabilities(self, features: Floats) -> Floats:
        """Map (rows, features) to (rows, classes). Features are clipped to the trained range first."""
        scores, unfocused = np.empty((len(features), len(self.bias))), np.ones(len(features), bool)
        for classifier, columns in zip(self.focused, self._focused_columns, strict=True):
            if (rows := unfocused & (features[:, columns[0]] > 0)).any():
                scores[rows] = classifier._scores(features[rows][:, columns])
                if isinstance(digs := self.learners[-1], Exemplars):  # feedback holds for focused looks too
                    scores[rows] += digs.scores(self.range.clip(features[rows])[:, self.inputs])
                unfocused &= ~rows
        if unfocused.any():
            scores[unfocused] = self._scores(features[unfocused])
        return softmax(scores)

    def _scores(self, features: Floats) -> Floats:
        inputs = self.range.clip(features)[:, self.inputs]
        scores = self.bias
        for weight, learner in zip(self.weights, self.learners, strict=True):
            takes_patch = isinstance(learner, convolutional.Convolutional)
            scores = scores + weight * learner.scores(features[:, self._pixels] if takes_patch else inputs)
        if self.edge:
            caution = self.edge.log_odds(features[:, self._pixels[0]])
            scores = scores + np.outer(caution, np.arange(len(self.bias)) == MINE)
        return scores

    def is_too_narrow(self, row: Floats) -> bool:
        """Whether the look was focused across a narrower strip than any in training, such as a line."""
        for classifier, columns in zip(self.focused, self._focused_columns, strict=True):
            if row[columns[0]] > 0:
                # A model from before the spread was measured has another feature in its place.
                has_spread = classifier.features[1:2] in ((DENSE[1],), (SPARSE[1],))
                return has_spread and bool(row[columns[1]] < _NARROW * classifier.range.low[1])
        return False

    @cached_property
    def _focused_columns(self) -> list[Integers]:
        return [feature_indices(self.features, each.features) for each in self.focused]

    def row(self, features: Mapping[str, float]) -> Floats:
        """The named features as an array in this classifier's order, with NaN for any that is missing."""
        return np.fromiter(map(features.get, self.features, repeat(math.nan)), np.float64, len(self.features))

    @cached_property
    def patch(self) -> Patch | None:
        """The image among its features. A convolutional learner takes that, unclipped, and not `inputs`."""
        return find_patch(self.features)

    @cached_property
    def _pixels(self) -> Integers:
        assert self.patch
        return feature_indices(self.features, self.patch.names)

    @cached_property
    def ground_inputs(self) -> Integers:
        """Those of `inputs` that describe the ground, and not how the look was taken."""
        return self.inputs[~np.isin(np.array(self.features)[self.inputs], novelty.MEASUREMENT_FEATURES)]

    def valid(self, row: Floats) -> bool:
        """Whether every feature is present, and small enough to compute with."""
        return bool((np.abs(row) <= LARGEST).all())

    def abstain_reason(self, row: Floats) -> str:
        """Why the agent must abstain on this row, or "" if it can be classified."""
        if not self.valid(row):
            return INVALID
        return self.range.out_of_range_reason(row, self.features) if self.range.is_out_of_range(row) else ""

    def plain(self) -> JsonObject:
        return {
            "features": list(self.features),
            **self.range.plain(),
            "inputs": self.inputs.tolist(),
            "weights": rounded(self.weights),
            "bias": rounded(self.bias),
            "learners": [learner.plain() for learner in self.learners],
            **({"focused": [each.plain() for each in self.focused]} if self.focused else {}),
            **({"edge": self.edge.plain()} if self.edge else {}),
        }


def _restore_learner(
    reader: JsonReader, features: tuple[str, ...], inputs: Integers, classes: int
) -> Learner:
    if reader.get("form", str) != convolutional.FORM:
        return learners.restore(reader, len(inputs), classes)
    return convolutional.restore_for(reader, find_patch(features), classes)


def restore(reader: JsonReader, classes: int) -> AgentClassifier:
    """Read one agent's classifier from a model file."""
    features = reader.names("features")
    if len(features) > MAX_FEATURES:
        raise reader.error("features", f"more than the limit of {MAX_FEATURES}")
    inputs = reader.indices("inputs", None, high=len(features) - 1)
    parts = reader.parts("learners", MAX_LEARNERS)
    focused = reader.parts("focused", _MAX_FOCUSED) if "focused" in reader.content else ()
    for part in focused:
        if "focused" in part.content:
            raise part.error("focused", "cannot lie inside another")
        if not set(part.names("features")) <= set(features):
            raise part.error("features", "must all be among the agent's features")
    if "edge" in reader.content and not ((patch := find_patch(features)) and patch.kind in CROSSES):
        raise reader.error("edge", "needs the pixels of a cross among the features")
    return AgentClassifier(
        features,
        novelty.restore(reader, len(features)),
        inputs,
        tuple(_restore_learner(part, features, inputs, classes) for part in parts),
        reader.array("weights", len(parts)),
        reader.array("bias", classes),
        tuple(restore(part, classes) for part in focused),
        edges.restore(reader.part("edge")) if "edge" in reader.content else None,
    )
