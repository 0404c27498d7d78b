"""Keeps the agents' recent behaviour, and the list of those that are believed faulty."""

import math
from collections import deque

import numpy as np

from maps_core.health import behaviour
from maps_core.health.behaviour import Floats
from maps_core.health.vitals import MOST
from maps_core.looks import MINE, Outcome
from maps_core.rig import Rig

STRIDE = 0.03  # m between the looks that count, so that many looks at one mine are not a habit
_RECENT = 32  # looks that are judged, and so kept out of the baseline
_BASELINE = 200
_EVERY = 2  # looks
_CLEARED = 0.6  # of the evidence that accuses
_WEATHERED = 2.0  # times the drift, for a sensor that clouds and gusts move and no other follows

FAULTS = {
    "stuck": "gives the same reading everywhere",
    "inverted": "contradicts the other agents nearly everywhere",
    "noisy": "is much noisier than it was",
    "drifting": "has drifted from what the other sensors predict",
}
_HINDSIGHT = {"stuck": 20, "inverted": 36, "noisy": 32, "drifting": 60}  # looks that it can take to show


def _leeway(rig: Rig) -> Floats:
    """Only another camera can show that the light has changed, and it takes two to show it well."""
    cameras = sum(agent.sensor == "camera" for agent in rig.agents)
    more = {"thermometer": _WEATHERED, "camera": {1: _WEATHERED, 2: 1.5}.get(cameras, 1.0)}
    return np.array([more.get(agent.sensor, 1.0) for agent in rig.agents])


class Watch:
    def __init__(self, rig: Rig) -> None:
        self.suspects: dict[str, str] = {}  # each one's fault
        self._names = rig.names
        self._leeway = _leeway(rig)
        self._recent: deque[Floats] = deque(maxlen=_RECENT)  # by agent: its vitals, and then β
        self._baseline: deque[Floats] = deque(maxlen=_BASELINE)
        self._spot = math.inf, math.inf
        self._count = 0
        self._samples: deque[int] = deque(maxlen=max(_HINDSIGHT.values()))

    def add(self, outcome: Outcome) -> None:
        spot = outcome.look.x, outcome.look.y
        if math.dist(spot, self._spot) < STRIDE:
            return
        row = np.full((len(self._names), MOST + 1), np.nan)
        for number, name in enumerate(self._names):
            if opinion := outcome.opinions.get(name):
                row[number, : len(opinion.vitals[:MOST])] = opinion.vitals[:MOST]
                row[number, MOST] = opinion.probabilities[MINE] if opinion.probabilities else np.nan
        if len(self._recent) == _RECENT and not self.suspects:  # a fault must not become the norm
            self._baseline.append(self._recent[0])
        self._recent.append(row)
        self._samples.append(outcome.look.sample)
        self._spot, self._count = spot, self._count + 1
        if self._count % _EVERY == 0:
            self._judge()

    def trust(self, name: str) -> None:
        """On an operator's word that it was repaired or replaced: its behaviour is learnt afresh."""
        self.suspects.pop(name, None)
        for row in (*self._baseline, *self._recent):
            row[self._names.index(name)] = np.nan

    def onset(self, fault: str) -> int:
        """The earliest sample at which a fault that has just been named may have begun."""
        return self._samples[-min(_HINDSIGHT[fault], len(self._samples))]

    def _judge(self) -> None:
        recent = np.array(self._recent)
        signs, before = (
            recent[..., :MOST],
            np.array(self._baseline).reshape(-1, *recent.shape[1:])[..., :MOST],
        )
        trusted = np.array([name not in self.suspects for name in self._names])
        evidence = {
            "stuck": behaviour.stuck(signs),
            "inverted": behaviour.inverted(recent[..., MOST]),
            "noisy": behaviour.noisy(before, signs),
            "drifting": behaviour.drifting(before, signs, trusted) / self._leeway,
        }
        for number, name in enumerate(self._names):
            heard = np.isfinite(recent[-_RECENT // 2 :, number]).any(axis=1).all()
            if heard and all(scores[number] < _CLEARED for scores in evidence.values()):
                self.suspects.pop(name, None)
        for fault, scores in evidence.items():
            for number in np.flatnonzero(
                scores >= 1 if fault == "stuck" else behaviour.apart(scores)
            ).tolist():
                self.suspects.setdefault(self._names[number], fault)
