"""One agent: it aims its sensor, reads it, classifies the reading, and fuses the agents' opinions.

In the MAPS paper's symbols, α chooses the viewing angle, β is the agent's own class probabilities, and Ω is
the fused probabilities. The agents then agree on one class. The agent node, `maps simulate` and `maps replay`
all drive this one class.
"""

import dataclasses
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from maps_core.consensus.agreement import Agreement, run_agreement
from maps_core.consensus.gathering import Accumulator, class_lead
from maps_core.devices import Sensor
from maps_core.errors import Fault
from maps_core.features.focusing import Scan
from maps_core.features.warmup import RevisingExtractor
from maps_core.looks import MINE, UNCALIBRATED, WARMING_UP, Capture, Decision, Look, Opinion, Outcome
from maps_core.mapping.planners.adaptive import coarse_pass
from maps_core.model import Model
from maps_core.model.aiming import Aim
from maps_core.rig import Rig


@dataclass(frozen=True)
class PendingDecision:
    """An agent's fused probabilities for one look, while the agents are still agreeing on a class."""

    fusion: Decision
    agreement: Agreement
    sure: bool  # the margin is wide, or this is the last look; if False, the spot needs another look

    def decision(self) -> Decision:
        """The decision as it stands now. Its verdict is None until the agents have agreed."""
        return dataclasses.replace(self.fusion, verdict=self.agreement.decided)


class Agent:
    """One agent for one run. It learns the run's background, so give it its readings in order."""

    def __init__(self, name: str, rig: Rig, model: Model | None, seed: int) -> None:
        self.name = name
        self.settings = rig.agent(name)
        self._rig = rig
        self._model = model
        scan = Scan(rig, coarse_pass) if model and model.focuses(name) else None
        counts = model.warmup_counts if model else ()
        patch = bool(model and name in model.agents and model.classifiers[name].patch)
        self._extractor = RevisingExtractor(self.settings, counts, scan, patch=patch)
        self._aim = Aim(self.settings.aim, model.aims.get(name) if model else None, rig.angles, name, seed)
        # For each spot that may get another look.
        self._accumulators: dict[tuple[float, float], Accumulator] = {}
        # By sample number: the spot's accumulator, and whether the sensor was uncalibrated.
        self._revisable: dict[int, tuple[Accumulator, bool]] = {}

    def capture(self, look: Look, sensor: Sensor) -> Capture:
        """Aim the sensor and read it. A device fault is returned in the capture, not raised."""
        angle = self._aim.angle(look) if look.angle is None else look.angle
        try:
            reading = self.settings.kind.as_sent(sensor.read(look, angle))
        except Fault as fault:
            return Capture(self.name, angle, None, str(fault), time.time_ns())
        uncalibrated = getattr(sensor, "uncalibrated", False)
        return Capture(self.name, angle, reading, stamp=time.time_ns(), uncalibrated=uncalibrated)

    def classify(self, look: Look, capture: Capture) -> Opinion:
        """The agent's own opinion (β), averaged over its looks at this spot.

        The opinion also carries the sensor's health signs, and any revised opinions of earlier looks. It must
        not depend on which other agents are suspects, since `maps_lab.ahead` judges before that is known.
        """
        reading = capture.reading
        finite = reading is not None and reading.size and np.isfinite(reading).all()
        signs = self.settings.kind.health_signs(reading) if reading is not None and finite else ()
        if reading is not None and (self._model is None or self.name not in self._model.agents):
            return Opinion(self.name, reason="no model", vitals=signs)
        extracted = self._extractor.add(look, capture.angle, reading)
        revisions = tuple((earlier.sample, self._revise(earlier, new)) for earlier, new in extracted.revised)
        if extracted.expired is not None:
            del self._revisable[extracted.expired]
        if reading is None:
            return Opinion(self.name, reason=capture.fault, unread=True, revisions=revisions)
        spot = look.x, look.y
        accumulator = self._accumulators.pop(spot, None) or Accumulator()
        if not look.final:
            self._accumulators[spot] = accumulator
        if extracted.revisable:
            self._revisable[look.sample] = accumulator, capture.uncalibrated
        opinion = self._opinion(extracted.features, capture.uncalibrated)
        self._aim.note(extracted.features, opinion)
        if extracted.provisional:
            opinion = dataclasses.replace(opinion, provisional=True)
        opinion = _accumulated(opinion, look, accumulator)
        return dataclasses.replace(opinion, vitals=signs, revisions=revisions)

    def _revise(self, look: Look, features: Mapping[str, float]) -> Opinion:
        """A new opinion of an earlier look, from features with a better background, or are focused."""
        accumulator, uncalibrated = self._revisable[look.sample]
        return _accumulated(self._opinion(features, uncalibrated), look, accumulator)

    def _opinion(self, features: Mapping[str, float], uncalibrated: bool) -> Opinion:
        assert self._model
        opinion = self._model.classify(self.name, features)
        caveat = self._extractor.caveat(features)
        if caveat == WARMING_UP:
            return dataclasses.replace(opinion, caveat=caveat, anomalous=False)
        if caveat and not opinion.caveat:
            opinion = dataclasses.replace(opinion, caveat=caveat)
        if uncalibrated and not self._model.simulated:  # simulated sensors need no calibration
            return dataclasses.replace(opinion, caveat=UNCALIBRATED)
        return opinion

    def decide(self, look: Look, opinions: Iterable[Opinion], *, voter: bool = True) -> PendingDecision:
        """Fuse the latest opinion of each trusted agent (Ω), and propose the leading class to the others.

        With `voter=False` the agent only learns the agreed class, as it must after a restart.
        """
        agreement = Agreement(self.name, self._rig.names, voter=voter, alarm=MINE)
        trusted = set(self._model.agents if self._model else ()) - set(look.suspects)
        usable = {each.agent: each for each in opinions if each.agent in trusted and each.valid}
        probabilities = {name: opinion.probabilities for name, opinion in usable.items()}
        if not self._model or not (fused := self._model.fuse(probabilities)):
            return PendingDecision(Decision(self.name), agreement, sure=False)
        lead = class_lead(fused, sum(opinion.looks for opinion in usable.values()), self._model.threshold)
        sure = look.final or lead.margin >= self._rig.margin * len(usable)
        agreement.propose(lead.best, sure=sure)
        decision = Decision(self.name, fused, tuple(sorted(usable)), lead.margin)
        return PendingDecision(decision, agreement, sure)


def decide_look(agents: Iterable[Agent], look: Look, captures: Mapping[str, Capture]) -> Outcome:
    """Run one look for agents that share a process. An agent with no capture takes no part."""
    present = [agent for agent in agents if agent.name in captures]
    opinions = {agent.name: agent.classify(look, captures[agent.name]) for agent in present}
    pending = {agent.name: agent.decide(look, opinions.values()) for agent in present}
    run_agreement(each.agreement for each in pending.values())
    return Outcome(look, opinions, {name: each.decision() for name, each in pending.items()})


def _accumulated(opinion: Opinion, look: Look, accumulator: Accumulator) -> Opinion:
    """The opinion, with its probabilities averaged over the looks that were taken at this spot."""
    if not opinion.probabilities:
        return opinion
    probabilities, looks = accumulator.add((look.angle, look.repeat), opinion.probabilities)
    return dataclasses.replace(opinion, probabilities=probabilities, looks=looks)
