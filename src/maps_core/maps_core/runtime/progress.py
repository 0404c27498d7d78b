"""How far a running survey has come: its phase, its counts, its nodes' health and the time that is left."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from maps_core.runtime.liveness import NodeStatus

_WINDOW = 600  # the latest intervals, from which the pace is taken
_LEAST_INTERVALS = 3


class Phase(StrEnum):
    """What a survey is doing. The values are those of the `phase` field of Progress.msg."""

    WAITING = auto()
    STARTING = auto()
    HOMING = auto()
    SURVEYING = auto()
    PAUSING = auto()
    PAUSED = auto()
    FINISHED = auto()
    STOPPED = auto()
    FAILED = auto()

    @property
    def text(self) -> str:
        return _DESCRIPTIONS[self]

    @property
    def ended(self) -> bool:
        return self in (Phase.FINISHED, Phase.STOPPED, Phase.FAILED)


_DESCRIPTIONS = {
    Phase.WAITING: "Waiting to be started",
    Phase.STARTING: "Waiting for its nodes",
    Phase.HOMING: "Homing the gantry",
    Phase.SURVEYING: "Surveying",
    Phase.PAUSING: "Pausing after this look",
    Phase.PAUSED: "Paused",
    Phase.FINISHED: "Finished",
    Phase.STOPPED: "Stopped",
    Phase.FAILED: "Ended by a fault",
}


@dataclass(frozen=True)
class SurveyProgress:
    """The fields of Progress.msg, which describes them."""

    phase: Phase
    cells: int
    searched: int
    looks: int
    seconds_left: float | None
    nodes: Mapping[str, NodeStatus]
    notices: tuple[str, ...]

    @property
    def text(self) -> str:
        return progress_text(self.searched, self.cells, self.seconds_left)


class Pace:
    """Estimates the time left from how many cells were searched lately, by the wall clock."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last: tuple[float, int] | None = None
        self._intervals: deque[tuple[float, int]] = deque(maxlen=_WINDOW)  # seconds, and cells gained

    def note(self, searched: int) -> None:
        """Take the count of searched cells after a look."""
        now = self._clock()
        if self._last:
            self._intervals.append((now - self._last[0], searched - self._last[1]))
        self._last = now, searched

    def skip(self) -> None:
        """Leave out the time since the last look, because the survey was paused or homing."""
        self._last = None

    def seconds_for(self, cells: int) -> float | None:
        """How long so many more cells will take, or None if the pace is not known yet."""
        gained = sum(cells for _, cells in self._intervals)
        if len(self._intervals) < _LEAST_INTERVALS or gained <= 0:
            return None
        return cells * sum(seconds for seconds, _ in self._intervals) / gained


def progress_text(searched: int, cells: int, seconds_left: float | None) -> str:
    """Such as `161 of 322 cells, about 4 min left`."""
    counts = f"{searched} of {cells} cells"
    return f"{counts}, about {duration_text(seconds_left)} left" if seconds_left else counts


def duration_text(seconds: float) -> str:
    """An estimate of a duration, rounded so that it does not change at every look."""
    if seconds < 57.5:
        return f"{max(5 * round(seconds / 5), 5)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
