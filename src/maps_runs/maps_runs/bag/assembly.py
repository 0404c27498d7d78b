"""Puts a look's messages, which arrive in any order, together into one sample."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from maps_core.looks import Capture, Decision, Opinion, Outcome, Reading, Sample
from maps_core.rig import Rig
from maps_runs.bag import conversions, topics

OPEN_LOOKS = 64  # incomplete looks that are kept; older ones are given up, which bounds the memory

Key = tuple[str, int]  # a look's run and sample


@dataclass
class _Parts:
    number: int  # its place in the order in which looks were first seen
    captures: dict[str, Any] = field(default_factory=dict)
    opinions: dict[str, Opinion] = field(default_factory=dict)
    decisions: dict[str, Decision] = field(default_factory=dict)
    outcome: Any = None


class Assembler:
    """Collects messages by look. `request_of` finds the Look message that replaces a lost Outcome.

    Unless `opinions` is set, a look is complete without them.
    """

    def __init__(
        self, rig: Rig, request_of: Callable[[Key], Any] = lambda _: None, *, opinions: bool = True
    ) -> None:
        self._agents = {topics.reading_topic(agent): agent.name for agent in rig.agents}
        self._readings: dict[str, dict[int, Reading]] = {name: {} for name in rig.names}  # by stamp
        self._looks: defaultdict[Key, _Parts] = defaultdict(self._open)
        self._opened = 0
        self._request_of, self._needs_opinions = request_of, opinions

    @property
    def overfull(self) -> bool:
        """Whether `take` is due, though no outcome has arrived."""
        return len(self._looks) > OPEN_LOOKS + 1

    def add(self, topic: str, message: Any) -> None:
        if topic in self._agents:
            self._add_reading(self._agents[topic], message)
        elif topic == topics.OUTCOME:
            if not message.withdrawn:
                self._looks[message.look.run, message.look.sample].outcome = message
        elif message.agent in self._readings:
            parts = self._looks[message.run, message.sample]
            if topic == topics.CAPTURES:
                parts.captures[message.agent] = message
            elif topic == topics.OPINIONS:
                parts.opinions[message.agent] = conversions.opinion_of(message)
            else:
                parts.decisions[message.agent] = conversions.decision_of(message)

    def capture(self, run: str, sample: int, agent: str) -> Capture | None:
        """An agent's capture, once its reading is here too."""
        return self._capture(self._looks[run, sample], agent)

    def forget(self, run: str, sample: int) -> None:
        self._looks.pop((run, sample), None)

    def take(self, *, ended: bool = False) -> list[tuple[str, Sample]]:
        """Remove and return each complete sample, with its run, and each expired one with what it has."""
        taken = []
        stale = self._opened - (0 if ended else OPEN_LOOKS)
        for key, parts in list(self._looks.items()):
            if parts.number >= stale and not self._is_complete(parts):
                continue
            if outcome := parts.outcome:
                taken.append((key[0], self._sample(parts, outcome.look, outcome.opined, outcome.decided)))
            elif parts.decisions and (look := self._request_of(key)):
                taken.append((key[0], self._sample(parts, look, look.agents, look.agents)))
            del self._looks[key]
            for name, capture in parts.captures.items():
                self._readings[name].pop(conversions.stamp_of(capture), None)
        return taken

    def _open(self) -> _Parts:
        self._opened += 1
        return _Parts(self._opened - 1)

    def _add_reading(self, agent: str, message: Any) -> None:
        readings = self._readings[agent]
        with contextlib.suppress(KeyError, ValueError):  # a picture whose encoding or size is wrong
            readings[conversions.stamp_of(message)] = conversions.reading_of(message)
        if len(readings) > 2 * OPEN_LOOKS:  # so that it outlasts every look that is still open
            del readings[next(iter(readings))]

    def _capture(self, parts: _Parts, agent: str) -> Capture | None:
        if (message := parts.captures.get(agent)) is None:
            return None
        reading = None if message.fault else self._readings[agent].get(conversions.stamp_of(message))
        return conversions.capture_of(message, reading) if message.fault or reading is not None else None

    def _is_complete(self, parts: _Parts) -> bool:
        def has_read(name: str) -> bool:
            capture = parts.captures.get(name)
            return bool(capture and (capture.fault or conversions.stamp_of(capture) in self._readings[name]))

        return (
            parts.outcome is not None
            and all(name in parts.decisions for name in parts.outcome.decided)
            and all(map(has_read, parts.outcome.opined))
            and not (self._needs_opinions and set(parts.outcome.opined).difference(parts.opinions))
        )

    def _sample(self, parts: _Parts, look: Any, opined: Sequence[str], decided: Sequence[str]) -> Sample:
        captures = {name: capture for name in sorted(opined) if (capture := self._capture(parts, name))}
        opinions = {name: parts.opinions[name] for name in captures if name in parts.opinions}
        decisions = {name: parts.decisions[name] for name in sorted(decided) if name in parts.decisions}
        return Sample(Outcome(conversions.look_of(look), opinions, decisions), captures)
