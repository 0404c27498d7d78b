"""The settings of a terrain file: a plot, its soil, what is buried in it, and its weathers.

A `Span` is one number, or a range `[least, most]` from which a number is drawn with the seed. Where a setting
is a list of names, one name is drawn.
"""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from maps_core.errors import UserError
from maps_core.io.settings import setting
from maps_sim.materials import CLUTTER, MINES, SOILS

MAX_RADIUS = 0.25
MAX_ENTRIES = 2000  # of mines, and of clutter
MAX_CLUTTER_PER_M2 = 200
MAX_COVER = 0.45  # of the ground; placing discs at random slows down as it nears its limit of 0.55
SHORT_GRASS = 0.025  # m

Span: TypeAlias = tuple[float, ...]


def draw(span: Span, random: np.random.Generator) -> float:
    """Draw a number uniformly from a range."""
    return span[0] + (span[-1] - span[0]) * random.random()


def pick(names: tuple[str, ...], random: np.random.Generator) -> str:
    """Draw one of the names, each with equal probability."""
    return names[int(len(names) * random.random())]


def _check_lists(entry: Any) -> None:
    """Refuse an empty list of names, or a malformed range, in any field."""
    for field in dataclasses.fields(entry):
        value = getattr(entry, field.name)
        if field.metadata["choices"] and not value:
            raise UserError(f"{field.name}: give at least one of {', '.join(field.metadata['choices'])}")
        if field.type == Span and (len(value) not in (1, 2) or value[0] > value[-1]):
            raise UserError(f"{field.name}: give one number, or [least, most], with decimal points")


@dataclass(frozen=True)
class Extent:
    """The size of the terrain's plot."""

    width: float = setting(unit="m", low=0.01, high=50)
    length: float = setting(unit="m", low=0.01, high=50)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """An entry under `mines` or `clutter`: one object at `x` and `y`, or `per_m2` scattered at random."""

    x: float | None = setting(None, unit="m", low=0, high=50)
    y: float | None = setting(None, unit="m", low=0, high=50)
    per_m2: float | None = setting(None, low=0, high=100)
    radius: Span = setting((0.05,), unit="m", low=0.002, high=MAX_RADIUS)
    depth: Span = setting((0.05,), unit="m", low=0, high=0.5)  # from the surface to its top
    healed: Span = setting((0.3,), low=0, high=1)  # of dug soil: 0 is fresh, and 1 has left no trace

    def __post_init__(self) -> None:
        _check_lists(self)
        if (self.x is None, self.y is None) != (self.per_m2 is not None,) * 2:
            raise UserError("give x and y for one, or else per_m2 to scatter many")


@dataclass(frozen=True, kw_only=True)
class MineEntry(Entry):
    kind: tuple[str, ...] = setting(("plastic",), choices=MINES)
    tilt_deg: Span = setting((0.0,), unit="degrees", low=-45, high=45)  # of its top, toward +x
    gap: float = setting(0.1, unit="m", low=0, high=0.5)  # from a scattered mine's rim to any other's

    @property
    def cover(self) -> float:
        """The share of the ground that the scattered mines take up, with their gaps."""
        least, most = self.radius[0] + self.gap / 2, self.radius[-1] + self.gap / 2
        return (self.per_m2 or 0) * math.pi * (least**2 + least * most + most**2) / 3


@dataclass(frozen=True, kw_only=True)
class ClutterEntry(Entry):
    kind: tuple[str, ...] = setting(choices=CLUTTER)


@dataclass(frozen=True)
class WeatherSettings:
    """The weather as a survey begins."""

    hour: Span = setting((9.5,), unit="h", low=0, high=24)  # solar time
    air: Span = setting((22.0,), unit="°C", low=0, high=50)  # the day's mean
    cloud: Span = setting((0.2,), low=0, high=1)
    rain: Span = setting((0.0,), unit="mm/h", low=0, high=10)
    moisture: Span = setting((0.08,), low=0, high=0.4)  # water's share of the soil's volume
    night_light: float = setting(0.002, low=1e-9, high=0.1)  # the light after sunset, as a share of noon's

    def __post_init__(self) -> None:
        _check_lists(self)


@dataclass(frozen=True)
class Terrain:
    """A whole terrain file. docs/reference/simulation.md describes each key."""

    mines: tuple[MineEntry, ...] = setting()
    plot: Extent | None = setting(None)  # None takes the rig's
    soil: tuple[str, ...] = setting(("loam",), choices=SOILS)
    vegetation: Span = setting((0.45,), low=0, high=0.95)  # the share of the soil that it hides from above
    grass_height: float = setting(SHORT_GRASS, unit="m", low=0, high=0.2)
    lean_deg: Span = setting((0.0,), unit="degrees", low=-45, high=45)  # of the grass, toward +x
    roughness: Span = setting((0.005,), unit="m", low=0, high=0.03)  # RMS height of the surface
    clutter: tuple[ClutterEntry, ...] = setting(())
    weathers: dict[str, WeatherSettings] | None = setting(None)  # None is one dry morning
    default_weather: str = setting("first", choices=("first", "drawn"))
    radar: str = setting("waves", choices=("waves", "rays"))  # which physics simulates a radar
    format: int = setting(1, low=1, high=1)

    def __post_init__(self) -> None:
        _check_lists(self)
        if max(len(self.mines), len(self.clutter)) > MAX_ENTRIES:
            raise UserError(f"more than the limit of {MAX_ENTRIES} entries; scatter them with per_m2")
        if (cover := sum(entry.cover for entry in self.mines)) > MAX_COVER:
            raise UserError(
                f"mines: with their gaps they would cover {cover:.0%} of the ground, past the limit of "
                f"{MAX_COVER:.0%}; lower per_m2, radius or gap"
            )
        if sum(entry.per_m2 or 0 for entry in self.clutter) > MAX_CLUTTER_PER_M2:
            raise UserError(f"clutter: per_m2 adds up to more than the limit of {MAX_CLUTTER_PER_M2}")
