"""Back-projection (delay and sum), with refraction at a level surface by Snell's law.

Depth is kept as the two-way delay straight down from the surface. Under antennas in the air the shape of a
hyperbola then hardly depends on the soil. Under antennas on the ground it does, so several soils are tried.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats, Integers
from maps_core.focusing.profiles import DEPTHS, FAINT, LEAD, LIGHT, SAMPLES, Complexes, interval_of

USUAL_INDEX = 3.0  # the refractive index of moist soil, in which waves travel 0.1 m/ns
SIDE = 3  # columns on each side of a section's middle
# Lengths in metres, at a scale of 1.
REACH = 0.3  # the radius of the aperture
SPACING = 0.04  # between a section's columns; looks closer together than this add little
_HEIGHT_STEP = 0.02  # heights are rounded to this, so that their tables can be kept
_ANTENNA = 0.03  # about its size, which sets the least width of its beam

_INDICES = (1.8, 2.3, USUAL_INDEX, 3.8, 4.8)  # from dry sand to wet clay
_TAPER = 1.55  # apertures at which a trace's weight would reach 0
_RAYS = np.sin(np.linspace(0, math.pi / 2, 200, endpoint=False))  # the sines of their angles in the air


@dataclass(frozen=True)
class Layout:
    """Where the traces of an aperture lie, relative to its middle."""

    places: tuple[tuple[float, float], ...]  # x and y in metres
    axes: int  # 1 for a line along x, 2 for a grid
    scale: float  # from `scale_of`


@dataclass(frozen=True)
class Section:
    """The focused echoes under one look, in units of FAINT."""

    values: Complexes  # (axes, 2 SIDE + 1 columns, DEPTHS): a vertical slice along x, and in a grid along y
    incoherent: Floats  # (DEPTHS,): the root mean square of what was summed for the middle column
    own: Complexes  # (DEPTHS,): the middle trace, unfocused
    index: float  # the soil's refractive index, as it was assumed or found

    @property
    def middle(self) -> Complexes:
        """The column under the look."""
        return self.values[0, SIDE]


def moveout(distances: Floats, height: float, depth: float, index: float) -> Floats:
    """How many seconds later a buried point's echo comes at these horizontal distances than straight above.

    The antennas are `height` above the surface, and the point `depth` below it in soil of this `index`.
    """
    if height == 0:
        return 2 * index * (np.hypot(distances, depth) - depth) / LIGHT
    in_air, in_soil = height / np.sqrt(1 - _RAYS**2), depth / np.sqrt(1 - (_RAYS / index) ** 2)
    aside = _RAYS * (in_air + in_soil / index)
    longer = in_air - height + index * (in_soil - depth)
    # Past the last ray, the path grows along the surface.
    return 2 * (np.interp(distances, aside, longer) + np.maximum(distances - aside[-1], 0)) / LIGHT


def height_of(flight: float, scale: float) -> float:
    """The antennas' rough height in metres, from the seconds between the direct pulse and the surface."""
    unit = _HEIGHT_STEP * scale
    return unit * round(flight * LIGHT / 2 / unit)


def hyperbolas(
    layout: Layout, points: Complexes, delays: Floats, height: float, index: float, taper: float
) -> tuple[Floats, Floats]:
    """By (point, trace, delay): how many samples later the trace hears that point, and the trace's weight.

    `points` are x + iy in metres, and `delays` are samples below the surface. The weights would reach 0 at
    `taper` times the aperture's radius.
    """
    distances = np.abs(np.array([complex(*place) for place in layout.places]) - points[:, None])
    interval = interval_of(layout.scale)
    depths = delays * interval * LIGHT / 2 / index
    late = np.stack([moveout(distances, height, depth, index) for depth in depths], axis=-1) / interval
    below = height + depths + _ANTENNA * layout.scale
    window = np.cos(np.pi / 2 * np.minimum(distances / (taper * REACH * layout.scale), 1))[..., None]
    return late, window * (below / np.hypot(below, distances[..., None]))


def focus(layout: Layout, echoes: Complexes, flights: Floats, present: Integers, own: int) -> Section:
    """Focus an aperture whose traces are at the places that `present` numbers.

    `echoes` holds their profiles less the background, and `flights` their delays to the surface. The one
    at the row `own` is the reference, from whose surface the depths are counted. Of the
    geometries that are tried, the one with the strongest focus under the middle is kept.
    """
    height = height_of(float(np.median(flights)), layout.scale)
    level = (echoes / FAINT).astype(np.complex64)
    if height:
        # Profiles are aligned on the surface, which suits antennas that bob over level ground. For level
        # antennas over uneven ground, that shift must be undone.
        lags = np.rint((flights[own] - flights) / interval_of(layout.scale)).astype(np.intp)
        uneven = shifted(level, lags)
        trials = [(uneven, USUAL_INDEX), (level, USUAL_INDEX)]
    else:
        trials = [(level, index) for index in _INDICES]
    has_trace = everywhere(layout, np.ones(len(present), np.float32), present)

    def summed(traces: Complexes, index: float, points: slice) -> Complexes:
        """The weighted mean along the hyperbola of each depth, under each of these points."""
        all_samples, all_weights = _tables(layout, height, index)
        samples, weights = all_samples[points], all_weights[points]
        parts = everywhere(layout, traces, present).take(samples)[..., None].view(np.float32)
        mean: Complexes = (weights[..., None, :] @ parts).view(np.complex64)[..., 0, 0] / (
            weights @ has_trace
        )
        return mean

    middle = slice(SIDE, SIDE + 1)
    traces, index = max(trials, key=lambda trial: np.abs(summed(trial[0], trial[1], middle)).max())
    return Section(
        summed(traces, index, slice(None)).reshape(layout.axes, -1, DEPTHS),
        np.sqrt(summed(traces * traces.conj(), index, middle)[0].real),
        level[own, LEAD : LEAD + DEPTHS],
        index,
    )


def shifted(traces: Complexes, lags: Integers) -> Complexes:
    """Each trace from `lags` samples later. Past its ends, its first or last sample is repeated."""
    count, length = traces.shape
    samples = np.minimum(np.maximum(np.arange(length) + lags[:, None], 0), length - 1)
    return traces.take(samples + length * np.arange(count)[:, None])


def everywhere(layout: Layout, rows: NDArray[Any], present: Integers) -> NDArray[Any]:
    """A row for each place of the layout, with zeros for the absent, so that whole tables can be used."""
    whole = np.zeros((len(layout.places), *rows.shape[1:]), rows.dtype)
    whole[present] = rows
    return whole


@lru_cache(maxsize=8)
def _tables(layout: Layout, height: float, index: float) -> tuple[Integers, NDArray[np.float32]]:
    """By (point of the section, depth, trace): which sample of all the traces to add, and its weight."""
    columns = np.arange(-SIDE, SIDE + 1) * SPACING * layout.scale
    points = np.concatenate([columns, 1j * columns][: layout.axes])
    late, weights = hyperbolas(layout, points, np.arange(DEPTHS, dtype=float), height, index, _TAPER)
    samples = np.rint(LEAD + np.arange(DEPTHS) + late).astype(np.intp)
    weights = weights * (samples < SAMPLES) + 1e-6
    samples = np.minimum(samples, SAMPLES - 1) + SAMPLES * np.arange(len(layout.places))[:, None]
    return samples.swapaxes(1, 2).copy(), weights.swapaxes(1, 2).astype(np.float32, order="C")
