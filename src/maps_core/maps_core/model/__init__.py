"""A trained model: each agent's classifier and aim, the fusion rule, and the alarm threshold.

In the MAPS paper's symbols, the aim is α, the classifier's output is β, and the fusion rule's output is Ω.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from maps_core.aliases import JsonObject
from maps_core.features.warmup import WARMUP_COUNTS
from maps_core.fusion import Rule
from maps_core.garbage import collection_paused
from maps_core.io.json_values import short_digest
from maps_core.looks import NARROW_PLOT, UNKNOWN_SOIL, Opinion, Probabilities
from maps_core.model.aiming import Policy
from maps_core.model.classifier import INVALID, AgentClassifier
from maps_core.model.envelope import Validation

MAX_CLASSES = 100
MINE_CLASSES = ("0", "1")


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that a survey needs to classify readings, and a record of how it was trained."""

    classes: tuple[str, ...]
    simulated: bool  # whether it was trained on simulated data
    threshold: float  # on the mine's probability
    classifiers: Mapping[str, AgentClassifier]
    # By agent, the sensor settings in training, as far as they are known.
    geometries: Mapping[str, JsonObject]
    rule: Rule
    training: JsonObject  # how it was made and how it scored; for people only
    path: Path = Path("model")
    digest: str = ""  # a hash of the file's content; empty until it has been stored
    aims: Mapping[str, Policy] = field(default_factory=dict)  # for the agents that have a learned aim
    warmup_counts: tuple[int, ...] = WARMUP_COUNTS  # as in training; see `features.warmup`
    validation: Validation | None = None  # its results on held-out mines; with none it clears no ground

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(self.classifiers)

    def focuses(self, agent: str) -> bool:
        """Whether the agent is a radar whose looks this model judges after focusing them."""
        return agent in self.classifiers and bool(self.classifiers[agent].focused)

    @property
    def uses_patches(self) -> bool:
        """Whether any agent's features include the pixels of one patch, as a camera's may."""
        return any(part.patch for part in self.classifiers.values())

    def classify(self, agent: str, features: Mapping[str, float]) -> Opinion:
        """One agent's opinion (β) of a reading's features. It abstains if they are far from its training."""
        if agent not in self.classifiers:
            return Opinion(agent, reason="the model was not trained for this agent")
        part = self.classifiers[agent]
        row = part.row(features)
        if not part.valid(row):
            return Opinion(agent, reason=INVALID)
        unknown_soil = part.range.is_unknown_soil(row, features)
        if reason := part.abstain_reason(row):
            # A camera's unknown ground may be a covered lens, so it is not reported as a buried object. A
            # radar's strong echo is one, whatever the soil.
            return Opinion(agent, reason=reason, anomalous=not (unknown_soil and part.range.camera_ground))
        probabilities = tuple(part.probabilities(row[None])[0].tolist())
        # A model with no validation clears nothing, so a slightly unusual reading need not be reported.
        reason = part.range.unusual_reason(row, part.features, part.ground_inputs) if self.validation else ""
        if any(map(self.focuses, self.classifiers)):  # a wide beam tells soils apart poorly, so cameras help
            unknown_soil |= part.range.is_beyond_trained_ground(row)
        caveat = UNKNOWN_SOIL if unknown_soil else NARROW_PLOT if part.is_too_narrow(row) else ""
        return Opinion(agent, probabilities, reason, caveat=caveat, anomalous=bool(reason))

    def fuse(self, opinions: Mapping[str, Probabilities]) -> Probabilities:
        """Fuse the opinions of the model's agents (Ω). Empty if there are none, or if no fuzzy rule fires."""
        present = {i: opinions[name] for i, name in enumerate(self.classifiers) if opinions.get(name)}
        if not present:
            return ()
        fused = self.rule.fuse(np.array([list(present.values())]), np.array(list(present)))[0]
        return () if np.isnan(fused).any() else tuple(fused.tolist())

    @cached_property
    def behaviour(self) -> str:
        """A hash of all that affects its decisions. A validation holds only while this is unchanged."""
        with collection_paused():
            return short_digest(self.plain(), sort_keys=True)

    def plain(self) -> JsonObject:
        """The parts of the model that affect its decisions, as JSON data."""
        return {
            "classes": self.classes,
            "threshold": self.threshold,
            "settling": self.warmup_counts,
            "fusion": self.rule.plain(),
            "agents": [
                {"name": name, "geometry": self.geometries[name]}
                | part.plain()
                | ({"aim": self.aims[name].plain()} if name in self.aims else {})
                for name, part in self.classifiers.items()
            ],
        }
