"""The model file: each agent's α and β, the Ω that fuses them, the alarm threshold, and their provenance."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from maps_core import aiming, envelope, fusion, local, settings
from maps_core.aiming import Policy
from maps_core.envelope import Validation
from maps_core.errors import UserError
from maps_core.features import ANGLE, Describer
from maps_core.features.settling import SETTLING
from maps_core.fusion import Rule
from maps_core.local import INVALID, Local
from maps_core.looks import FOREIGN_SOIL, Opinion, Probabilities
from maps_core.rig import MAX_AGENTS, AgentSettings, Rig
from maps_core.stored import Plain, Stored

FORMAT = 2
MAX_BYTES = 64_000_000
MAX_CLASSES = 100
MINE_CLASSES = ("0", "1")
_ANGLE_SLACK = math.radians(5)
_DECIDING = ("classes", "threshold", "settling", "fusion", "agents")  # the keys of `Model._deciding`
_GEOMETRY = {
    "camera": ("band", "footprint", "pixels"),
    "thermometer": ("footprint",),
    "radar": ("footprint", "sweep"),
    "metal_detector": ("footprint",),
    "values": ("footprint",),
}


def geometry(agent: AgentSettings) -> Plain:
    """The settings that give an agent's features their meaning."""
    found = {key: settings.plain(getattr(agent, key)) for key in ("sensor", *_GEOMETRY[agent.sensor])}
    if agent.sensor == "metal_detector":
        found["columns"] = list(agent.detector.columns)
    return found


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    simulated: bool
    threshold: float  # on the mine's probability
    locals: Mapping[str, Local]
    geometries: Mapping[str, Plain]  # by agent, as far as the training data told
    rule: Rule
    training: Plain  # how it was made and how it scored; for people only
    path: Path = Path("model")
    digest: str = ""  # of the content, once stored
    aims: Mapping[str, Policy] = field(default_factory=dict)  # of the agents that have learned an α
    settling: tuple[int, ...] = SETTLING  # the counts of looks at which its features were revised in training
    validation: Validation | None = None  # its record on held-out mines; with none it clears no ground

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(self.locals)

    def opine(self, agent: str, features: Mapping[str, float]) -> Opinion:
        """β."""
        if agent not in self.locals:
            return Opinion(agent, reason="the model was not trained for this agent")
        part = self.locals[agent]
        row = part.row(features)
        if not part.valid(row):
            return Opinion(agent, reason=INVALID)
        foreign = part.range.foreign(row, features)
        if reason := part.objection(row):
            # To a camera, a covered lens is another ground. A radar hears an object in any soil.
            return Opinion(agent, reason=reason, anomalous=not (foreign and part.range.grounds))
        probabilities = tuple(part.probabilities(row[None])[0].tolist())
        # A model with no validation clears nothing, so its doubts need no dig.
        remark = part.range.remark(row, part.features, part.inputs) if self.validation else ""
        return Opinion(
            agent, probabilities, remark, caveat=FOREIGN_SOIL if foreign else "", anomalous=bool(remark)
        )

    def fuse(self, opinions: Mapping[str, Probabilities]) -> Probabilities:
        """Ω, over the model's agents that have an opinion. Empty if none has, or no fuzzy rule fires."""
        present = {i: opinions[name] for i, name in enumerate(self.locals) if opinions.get(name)}
        if not present:
            return ()
        fused = self.rule.fuse(np.array([list(present.values())]), np.array(list(present)))[0]
        return () if np.isnan(fused).any() else tuple(fused.tolist())

    def check(self, rig: Rig, simulated: bool) -> None:
        """Refuse a survey that this model cannot judge."""
        self.check_source(simulated)
        if self.classes != MINE_CLASSES:
            labels = ", ".join(self.classes[:10])
            raise self._error(
                f"classes: a survey needs the labels 0 and 1 (mine), not {labels}; train on those"
            )
        for agent in rig.agents:
            if agent.name in self.locals:
                self.check_geometry(agent.name, geometry(agent))
                self._check_features(agent)
                self._check_aim(agent)
                self._check_angles(agent, rig.angles[:1] if agent.aim == "fixed" else rig.angles)
            elif not agent.optional:
                raise self._error(
                    f"agents: it knows {', '.join(self.agents)}, but not the rig's '{agent.name}'; "
                    "train a model for this rig, or make that agent optional"
                )

    def check_source(self, simulated: bool) -> None:
        if self.simulated and not simulated:
            raise self._error(
                "simulated: a model trained on simulation never judges real ground; train one on real data"
            )

    def check_geometry(self, agent: str, actual: Plain) -> None:
        """Refuse a sensor other than the one that this agent was trained with, as far as both are known."""
        for key, trained in self.geometries[agent].items():
            if actual.get(key, trained) != trained:
                raise self._error(
                    f"agents.{agent}: trained with {key} {trained}, but this sensor has {actual[key]}; "
                    "use the same, or train a model for it"
                )

    def _check_features(self, agent: AgentSettings) -> None:
        given = set(Describer(agent).names)
        if lacking := [name for name in self.locals[agent.name].features if name not in given]:
            raise self._error(
                f"agents.{agent.name}: a {agent.sensor} gives no feature '{lacking[0]}'; "
                "train on runs or pictures from this sensor"
            )

    def _check_aim(self, agent: AgentSettings) -> None:
        policy = self.aims.get(agent.name)
        if agent.aim in aiming.LEARNED and (policy is None or policy.method != agent.aim):
            raise self._error(
                f"agents.{agent.name}: the rig says 'aim: {agent.aim}', but the model has no such α; "
                f"train it with --alpha {agent.aim}, or use 'aim: {policy.method if policy else 'fixed'}'"
            )

    def _check_angles(self, agent: AgentSettings, angles: tuple[float, ...]) -> None:
        part = self.locals[agent.name]
        if ANGLE in part.features:
            low, high = (end[part.features.index(ANGLE)] for end in (part.range.low, part.range.high))
            if min(angles) < low - _ANGLE_SLACK or max(angles) > high + _ANGLE_SLACK:
                raise self._error(
                    f"agents.{agent.name}: trained at angles from {math.degrees(low):.0f}° to "
                    f"{math.degrees(high):.0f}°; keep angles_deg within them, or train at the others"
                )

    def _error(self, problem: str) -> UserError:
        return UserError(f"{self.path}: {problem}")

    def text(self) -> str:
        """The file's content."""
        content = {
            "format": FORMAT,
            "simulated": self.simulated,
            "training": self.training,
        } | self._deciding()
        if self.validation:
            content["validation"] = self.validation.plain()
        return json.dumps(content, separators=(",", ":"), allow_nan=False) + "\n"

    @cached_property
    def behaviour(self) -> str:
        """A digest of all that shapes its decisions. A validation holds only while this is unchanged."""
        return _digest(self._deciding())

    def _deciding(self) -> Plain:
        return {
            "classes": self.classes,
            "threshold": self.threshold,
            "settling": self.settling,
            "fusion": self.rule.plain(),
            "agents": [
                {"name": name, "geometry": self.geometries[name]}
                | part.plain()
                | ({"aim": self.aims[name].plain()} if name in self.aims else {})
                for name, part in self.locals.items()
            ],
        }


def _digest(content: Plain) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def load_model(path: Path) -> Model:
    return parse_model(settings.read_bytes(path, MAX_BYTES), path)


def parse_model(text: str | bytes, path: Path) -> Model:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or not {"format", "classes"} & content.keys():
        raise UserError(f"{path}: not a model, or one that is cut short; give a file that 'maps train' wrote")
    try:
        return _restore(Stored(content), path)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _restore(stored: Stored, path: Path) -> Model:
    if (version := stored.get("format", int)) not in range(1, FORMAT + 1):
        raise UserError(f"format: this MAPS reads up to {FORMAT}, not {version}; update MAPS or train again")
    classes = stored.names("classes")
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise stored.error("classes", f"must list from 2 to {MAX_CLASSES}")
    parts = stored.parts("agents", MAX_AGENTS)
    agents = {part.get("name", str): part for part in parts}
    if len(agents) < len(parts):
        raise stored.error("agents", "two have the same name")
    model = Model(
        classes,
        stored.get("simulated", bool),
        stored.number("threshold", 0, 1),
        {name: local.restore(part, len(classes)) for name, part in agents.items()},
        {name: part.get("geometry", dict) for name, part in agents.items()},
        fusion.restore(stored.part("fusion"), len(agents), len(classes)),
        stored.get("training", dict),
        path,
        _digest(stored.content),
        {
            name: aiming.restore(part.part("aim"), part.names("features"))
            for name, part in agents.items()
            if "aim" in part.content
        },
        # Format 1 was trained on features that were never revised.
        tuple(stored.indices("settling", None, low=1, high=1000).tolist())
        if stored.content.get("settling")
        else (),
        envelope.restore(stored.part("validation"), agents) if "validation" in stored.content else None,
    )
    # Of the file's own words, so that it stays the same if a later MAPS writes a part in another way.
    vars(model)["behaviour"] = _digest({key: stored.content.get(key) for key in _DECIDING})
    return model
