"""The cross: two focused sections that meet under a look, for a convolutional network to classify.

A `Section` aligns each trace on its own surface echo, which suits antennas that bob. A gantry holds them
level, and that alignment then smears the faint echo of a plastic mine with what is left of the surface's.
So the cross is focused in the antennas' own frame. It is linear in the echoes, and includes the surface.

It is a `maps_core.patches` patch, whose columns lie at `CROSS_COLUMNS`. Row 0 holds each column's share of a
whole aperture's traces, which tells the network how blurred a column at the plot's edge is. The other rows
hold the signed echo at every second sample of depth, in units of FAINT.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats, Integers
from maps_core.focusing.backprojection import Layout, everywhere, height_of, hyperbolas, shifted
from maps_core.focusing.profiles import (
    FAINT,
    LEVEL_LEAD,
    LEVEL_SAMPLES,
    Complexes,
    Profile,
    centre_of,
    interval_of,
)
from maps_core.patches import CROSS_COLUMNS

_DELAYS = np.arange(-8, 88, 2)  # samples below the mean surface
ROWS = 1 + len(_DELAYS)
_SPACING = 0.05  # m between the columns, at a scale of 1
_TAPER = 2.5  # as in `hyperbolas`


def focus_cross(
    layout: Layout, profiles: Sequence[Profile], present: Integers, plain: Sequence[Profile], index: float
) -> Floats:
    """The cross of `profiles`, which lie at the places of the `layout` that `present` numbers.

    The median of the `plain` profiles is the background, and its surface echo the unit. `index` is the soil's
    refractive index.
    """
    middle = len(plain) // 2
    first = sorted(each.first for each in plain)[middle]
    ground = np.partition(_aligned(plain, first).view(np.float32), middle, axis=0)[middle].view(np.complex64)
    echoes = (_aligned(profiles, first) - ground) / (FAINT * (ground[LEVEL_LEAD] or 1))
    height = height_of((first + LEVEL_LEAD) * interval_of(layout.scale), layout.scale)
    samples, phasors, sizes = _tables(layout, height, index)
    summed = (phasors[..., None, :] @ everywhere(layout, echoes, present).take(samples)[..., None]).real
    weights = sizes[present].sum(axis=0)
    return np.vstack([weights, summed[..., 0, 0] / weights], dtype=np.float64)


def _aligned(profiles: Sequence[Profile], first: int) -> Complexes:
    """The traces in the antennas' frame, all beginning `first` samples after the direct pulse."""
    lags = first - np.array([each.first for each in profiles])
    return shifted(np.array([each.level for each in profiles]), lags)


@lru_cache(maxsize=8)
def _tables(layout: Layout, height: float, index: float) -> tuple[Integers, NDArray[np.complex64], Floats]:
    """By (depth, column, trace): which sample of all the traces to add, and its weight.

    The third table holds the weights' sizes, by (trace, column). A weight's phase makes up for rounding the
    delay to a whole sample.
    """
    points = np.array([complex(*column) for column in CROSS_COLUMNS]) * _SPACING * layout.scale
    late, weights = hyperbolas(layout, points, np.maximum(_DELAYS, 0.0), height, index, _TAPER)
    exact = (LEVEL_LEAD + _DELAYS + late).transpose(2, 0, 1)
    samples = np.rint(exact)
    sizes = weights[..., len(_DELAYS) // 2].T / (weights[0, :, len(_DELAYS) // 2].sum())
    turns = (exact - samples) * interval_of(layout.scale) * centre_of(layout.scale)
    phasors = sizes.T * np.exp(2j * np.pi * turns) * (samples < LEVEL_SAMPLES)
    samples = np.minimum(samples, LEVEL_SAMPLES - 1) + LEVEL_SAMPLES * np.arange(len(layout.places))
    return samples.astype(np.intp, order="C"), phasors.astype(np.complex64, order="C"), sizes
