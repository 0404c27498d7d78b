"""The survey: it sequences the looks, keeps the hazard map, and says which agents are not to be believed."""

import dataclasses
import math
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping

from maps_core.hazard_map import HazardMap
from maps_core.health.watch import Watch
from maps_core.looks import MINE, Decision, Look, Outcome, Probabilities
from maps_core.model import Model
from maps_core.planners import Planner, Stop
from maps_core.rig import Rig

_KEPT = 256  # outcomes, for an accusation to revise
REVISITS = 2  # rounds over the stops that some agent missed
_NOBODY: frozenset[str] = frozenset()  # shared, as nearly every stop of a large plot holds it

Fuse = Callable[[Mapping[str, Probabilities]], Probabilities]


class Survey:
    """Feed `add` the recorded outcomes first, and `looks` goes on from where the record ends."""

    def __init__(self, rig: Rig, threshold: float | None, fuse: Fuse | None = None) -> None:
        """`threshold` and `fuse` are the model's. Without `fuse`, an accusation revises no earlier cell."""
        self.rig = rig
        self.map = HazardMap(rig, threshold)
        self.watch = Watch(rig)
        self.accusations: list[tuple[Look, str, str]] = []  # where each was made, of whom, and the fault
        self.last = Look(0, 0.0, 0.0)
        self._fuse = fuse
        self._recent: deque[Outcome] = deque(maxlen=_KEPT)
        self._missed: dict[Stop, frozenset[str]] = {}
        self._unjudged: dict[Stop, frozenset[str]] = {}

    def add(self, outcome: Outcome) -> None:
        """Count a look. Call this only once the look is on disk."""
        self.last = outcome.look
        self._note(outcome)
        self.map.add(outcome)
        self._recent.append(outcome)
        known = set(self.watch.suspects)
        self.watch.add(outcome)
        for name, fault in self.watch.suspects.items():
            if name not in known:
                self.accusations.append((outcome.look, name, fault))
                self._strike(name, self.watch.onset(fault))

    def looks(
        self, planner: Planner, present: Callable[[], Collection[str]], trusted: Collection[str] = ()
    ) -> Iterator[Look]:
        """The plan, then the stops that were missed by an agent that is now `present` and believed.

        Since the record ended, a lens may have been uncovered, a sensor mended and the light changed. So
        what could not be judged counts as missed too, and the agents' health is learnt afresh.
        """
        self._missed |= self._unjudged
        self.watch = Watch(self.rig)
        for stop in planner(self.rig, self.map):
            if stop not in self._missed:
                yield self.look_at(stop)
        for _ in range(REVISITS):
            for stop, missed in list(self._missed.items()):
                fit = set(present()) - set(self.watch.suspects) if missed else _NOBODY
                if missed & fit and self.rig.required <= fit:
                    yield self.look_at(stop)

    def look_at(self, stop: Stop) -> Look:
        last = self.last
        time = last.time + self.rig.look_time(math.hypot(stop.x - last.x, stop.y - last.y))
        self.last = self.vetted(
            Look(last.sample + 1, stop.x, stop.y, time, stop.angle, stop.repeat, stop.final)
        )
        return self.last

    def vetted(self, look: Look) -> Look:
        """The look, naming those who are believed faulty now."""
        return dataclasses.replace(look, suspects=tuple(sorted(self.watch.suspects)))

    def _note(self, outcome: Outcome) -> None:
        stop = stop_of(outcome.look)
        self._missed[stop] = outcome.missed(self.rig.names) or _NOBODY
        absent = frozenset(name for name, opinion in outcome.opinions.items() if not opinion.probabilities)
        self._unjudged.pop(stop, None)
        if self.map.judged and absent & self.rig.required:
            self._unjudged[stop] = absent

    def _strike(self, suspect: str, onset: int) -> None:
        """A fault begins before it is named, so the looks since then are judged anew."""
        if self._fuse:
            revised: list[Outcome] = []
            while self._recent and self._recent[-1].look.sample >= onset:
                revised.insert(0, _without(suspect, self._recent.pop(), self._fuse, self.map.threshold))
            self._recent.extend(revised)
            self.map.revise(revised)
            for outcome in revised:
                self._note(outcome)


def survey_with(rig: Rig, model: Model | None) -> Survey:
    return Survey(rig, model.threshold, model.fuse) if model else Survey(rig, None)


def stop_of(look: Look) -> Stop:
    return Stop(look.x, look.y, look.angle, look.repeat, look.final)


def _without(suspect: str, outcome: Outcome, fuse: Fuse, threshold: float) -> Outcome:
    """Each Ω as it would have been. The agreed class stands only if it still follows."""
    decisions = {}
    for name, decision in outcome.decisions.items():
        used = tuple(agent for agent in decision.used if agent != suspect and agent in outcome.opinions)
        fused = fuse({agent: outcome.opinions[agent].probabilities for agent in used})
        stands = bool(fused) and (fused[MINE] >= threshold) == (decision.verdict == MINE)
        decisions[name] = Decision(name, fused, used, decision.margin, decision.verdict if stands else None)
    look = dataclasses.replace(outcome.look, suspects=(*outcome.look.suspects, suspect))
    return Outcome(look, outcome.opinions, decisions)
