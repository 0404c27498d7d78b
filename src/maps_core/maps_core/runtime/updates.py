"""What a live display is told about a running survey. Each update replaces the last one of its kind."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maps_core.looks import Opinion, Reading
from maps_core.mapping.hazard_map import State
from maps_core.rig import Rig
from maps_core.runtime.progress import SurveyProgress
from maps_core.runtime.supervisor import OperatorCommand

NOT_LOOKED_AT = len(State)  # in `cell_codes`: an unsurveyed cell that has no look
NO_LEVEL = 255  # in `levels`: NaN


@dataclass(frozen=True)
class Setup:
    """What stays the same through a survey."""

    rig: Rig
    simulated: bool
    judged: bool  # it has a model


@dataclass(frozen=True)
class Cells:
    """The map, a byte for each cell, row by row."""

    states: bytes  # from `cell_codes`
    scores: bytes  # from `levels`


@dataclass(frozen=True)
class Detections:
    spots: tuple[tuple[float, float], ...]  # highest score first


@dataclass(frozen=True)
class Head:
    """Where the sensor head is, in plot metres."""

    x: float
    y: float


@dataclass(frozen=True)
class AgentReport:
    """An agent's latest opinion and reading."""

    sample: int
    opinion: Opinion
    reading: Reading | None


@dataclass(frozen=True)
class Reply:
    """The survey's answer to an operator's command."""

    command: OperatorCommand
    success: bool
    message: str


Update: TypeAlias = Setup | SurveyProgress | Cells | Detections | Head | AgentReport | Reply


def cell_codes(states: NDArray[np.int8], looks: NDArray[np.int32]) -> NDArray[np.uint8]:
    """Each cell's `State`, or `NOT_LOOKED_AT`."""
    return np.where((states == State.UNSURVEYED) & (looks == 0), NOT_LOOKED_AT, states).astype(np.uint8)


def levels(values: ArrayLike, low: float = 0.0, high: float = 1.0) -> NDArray[np.uint8]:
    """Values as bytes, for drawing: 0 is `low` or less, 254 is `high` or more, and `NO_LEVEL` is NaN."""
    shares = np.clip((np.asarray(values, float) - low) / (high - low), 0, 1)
    return np.nan_to_num(np.round((NO_LEVEL - 1) * shares), nan=NO_LEVEL).astype(np.uint8)
