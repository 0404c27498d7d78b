"""The data that passes between the survey and the agents.

A look is one stop of the sensor head. The survey sends a `Look`. Each agent takes a `Capture`, publishes its
`Opinion` of it, and fuses everyone's opinions into a `Decision`. The survey collects them in an `Outcome`.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import NDArray

Reading: TypeAlias = NDArray[Any]
"""From a camera: uint8 or uint16, (rows, columns) or RGB (rows, columns, 3), with +x right and +y up.
From a thermometer: float64 (1,), in °C. From a radar: a float32 A-scan."""

Probabilities: TypeAlias = tuple[float, ...]
"""One for each class, or empty if the agent abstains."""

MINE = 1  # the index of the mine class in Probabilities

# The values of `Opinion.caveat`. Bags store these exact words, so they must not change.
UNKNOWN_SOIL = "the soil is unlike any that the model was trained on; train on plots of this soil"
UNCALIBRATED = "the sensor is not calibrated; run 'maps calibrate', then survey again"
NARROW_PLOT = "the plot is too narrow to focus as in training; widen it, or train on plots as narrow"
FEW_NEIGHBOURS = "too few radar looks around it to focus; finish the survey, with a fixed vertical aim"
WARMING_UP = "too few looks to tell plain ground from a mine; finish the survey, or use a larger plot"


@dataclass(frozen=True)
class Look:
    """The request for one stop of the sensor head, at which every agent reads the same spot."""

    sample: int  # the look's serial number in its run
    x: float
    y: float
    time: float = 0.0  # modelled seconds since the survey began
    angle: float | None = None  # radians from vertical, about the y axis; None lets each agent choose
    repeat: int = 0  # how many earlier looks at this spot asked for this angle
    final: bool = True  # no further look here is planned, so the agents decide on what they have
    suspects: tuple[str, ...] = ()  # agents that are believed faulty, whose opinions are given no weight
    resumed: bool = False  # the first look after the survey was started again
    trusted: tuple[str, ...] = ()  # suspects that the operator has declared repaired, from this look on


@dataclass(frozen=True)
class Capture:
    """What one agent's sensor gave: a reading, or the fault that prevented it."""

    agent: str
    angle: float
    reading: Reading | None
    fault: str = ""
    stamp: int = 0  # nanoseconds on the agent's own clock; never compared with another's
    uncalibrated: bool = False  # from a camera whose exposure and flat field were never measured


@dataclass(frozen=True)
class Opinion:
    """One agent's class probabilities for its own reading (β in the MAPS paper).

    With no probabilities the agent abstains, and `reason` says why.
    """

    agent: str
    probabilities: Probabilities = ()
    reason: str = ""
    unread: bool = False  # the sensor gave no reading, so another look may do better
    looks: int = 1  # how many looks at this spot the probabilities are averaged over
    vitals: tuple[float, ...] = ()  # the sensor's health signs, for the fault detector
    caveat: str = ""  # if set, the opinion can raise an alarm but cannot clear ground, for this reason
    anomalous: bool = False  # the reading is beyond the trained range, as `reason` says
    provisional: bool = False  # made during the background's warm-up; a revision will follow
    revisions: tuple[tuple[int, "Opinion"], ...] = ()  # new opinions of earlier looks, by sample number

    @property
    def valid(self) -> bool:
        """Whether it is a probability distribution over the two classes, and so can be fused."""
        vector = self.probabilities
        return len(vector) == 2 and all(0 <= p <= 1 for p in vector) and abs(sum(vector) - 1) < 1e-3


@dataclass(frozen=True)
class Decision:
    """One agent's fusion of the opinions of the agents in `used` (Ω in the MAPS paper)."""

    agent: str
    probabilities: Probabilities = ()
    used: tuple[str, ...] = ()
    margin: float = 0.0  # λ: how far the evidence for the leading class exceeds that for the other
    verdict: int | None = None  # the class that the agents agreed on


@dataclass(frozen=True)
class Outcome:
    """A finished look, with the opinions and decisions that arrived in time, by agent."""

    look: Look
    opinions: Mapping[str, Opinion]
    decisions: Mapping[str, Decision]

    @property
    def verdict(self) -> int | None:
        """The agreed class, or None. The agreement protocol ensures that no two agents differ on it."""
        return next((d.verdict for d in self.decisions.values() if d.verdict is not None), None)

    def missed(self, agents: Collection[str]) -> frozenset[str]:
        """The agents for which this look should be repeated.

        Those are the agents that sent nothing, had no reading, or whose opinion was not used. No opinion
        counts as used if a majority was present at a final look and still agreed on no class.
        """
        used = max((decision.used for decision in self.decisions.values()), key=len, default=())
        if self.look.final and self.verdict is None and 2 * len(self.opinions) > len(agents):
            used = ()
        return frozenset(
            name
            for name in agents
            if (opinion := self.opinions.get(name)) is None
            or opinion.unread
            or (opinion.probabilities and name not in used)
        )


@dataclass(frozen=True)
class Sample:
    """Everything that is recorded of one look: its outcome and the raw readings."""

    outcome: Outcome
    captures: Mapping[str, Capture]


def angle_bin(angle: float) -> int:
    """The 5° bin of a viewing angle in radians. Looks in one bin are compared with each other."""
    return round(angle / math.radians(5))
