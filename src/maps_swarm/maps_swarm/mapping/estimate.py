"""An agent's estimate of the floor's shares of colour from its own samples, with a standard error.

Each sample is weighted by the area that it stands for. The variance of the lead has four parts. Noise from
cell to cell (the nugget) gives the first. The others are for patterns hidden between the paths, for
boundaries that the map places only roughly, and for doubt about the path itself. Their factors were fitted in
simulation, so the error is a working estimate and not a bound.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maps_swarm.kit import Record, helper
from maps_swarm.mapping.grid import area_weights
from maps_swarm.mapping.localisation import is_odometry_exact, place_entries
from maps_swarm.mapping.path_log import MAX_ENTRIES, change_rate, first_entry

BANDS = 3  # of distance from the walls
# Factors of the variance. Lengths are in units of the floor's size, which is the square root of its area.
HIDDEN, BOUNDARY = 0.7, 2.9  # on the mean cube of the gaps, and on its integral along the boundaries
INEXACT, UNCONFIRMED, AMBIGUOUS = 0.5, 3.5, 0.9  # each over the squared length of the path
LEAST_PATTERN = 0.15  # the contrast that noise might hide

ESTIMATE = {
    "leader": int,  # the index of the colour with the greatest estimated share
    "lead": float,  # its share minus that of the next
    "error": float,  # the standard error of `lead`; 0 until there is an estimate
    "gap": float,  # the cubic mean of the distances to the nearest sample, in units of the floor's size
}


@helper
def _smooth(weights: NDArray[Any], samples: NDArray[Any], reach: int, share: float) -> None:
    """Spread a share of each weight over the samples within `reach` entries. Even weights suit noise."""
    count = len(weights)
    weight_sums, sample_sums = np.zeros(count + 1), np.zeros(count + 1)
    for k in range(count):
        weight_sums[k + 1], sample_sums[k + 1] = weight_sums[k] + weights[k], sample_sums[k] + samples[k]
    for k in range(count):
        if samples[k]:
            low, high = max(k - reach, 0), min(k + reach + 1, count)
            even = (weight_sums[high] - weight_sums[low]) / (sample_sums[high] - sample_sums[low])
            weights[k] += share * (samples[k] * even - weights[k])


@helper
def _post_stratify(weights: NDArray[Any], places: NDArray[Any], settings: Record) -> None:
    """Bring the weights of concentric bands of equal area most of the way to equal, and their sum to 1.

    A path touches the walls only here and there, so the ground along them is often nearest to a sample that
    lies further in. That would bias the estimate on a floor whose rim differs from its middle.
    """
    sums, bands = np.zeros(BANDS), np.zeros(len(weights))
    for k in range(len(weights)):
        across, down = (
            (2 * places[k, 0] + 1) / settings.width - 1,
            (2 * places[k, 1] + 1) / settings.height - 1,
        )
        bands[k] = min(int(max(across * across, down * down) * BANDS), BANDS - 1)
        sums[int(bands[k])] += weights[k]
    total = 0.0
    for band in range(BANDS):
        factor = (sums[band] + 0.02) ** -0.7
        total, sums[band] = total + factor * sums[band], factor
    for k in range(len(weights)):
        weights[k] *= sums[int(bands[k])] / total


@helper
def _set_shares(me: Record, weights: NDArray[Any], samples: NDArray[Any], colours: int) -> int:
    """Set the shares, the leader and its lead. Returns the index of the runner-up."""
    first = first_entry(me)
    for colour in range(colours):
        me.shares[colour] = 0.0
        for k in range(len(weights)):
            if samples[k]:
                me.shares[colour] += weights[k] * me.counts[(first + k) % MAX_ENTRIES, colour] / samples[k]
    me.leader, second = (0, 1) if me.shares[0] > me.shares[1] else (1, 0)
    for colour in range(2, colours):
        if me.shares[colour] > me.shares[me.leader]:
            me.leader, second = colour, me.leader
        elif me.shares[colour] > me.shares[second]:
            second = colour
    me.lead = me.shares[me.leader] - me.shares[second]
    return second


@helper
def _cubed_gaps(me: Record, settings: Record) -> tuple[float, float]:
    """The mean cube of the map's gaps, and its integral along the boundaries between colours.

    Where the nearest sample is g away, a boundary may be off by about g for a length of about g.
    """
    columns, tiles = settings.columns, settings.columns * settings.rows
    everywhere = along_boundaries = 0.0
    for row in range(settings.rows):
        for tile in range(row * columns, (row + 1) * columns):
            gap, colour = me.gaps[tile] / settings.size + 0.007, me.tile_colours[tile]
            edges = int(tile > row * columns and colour != me.tile_colours[tile - 1])
            edges += row > 0 and colour != me.tile_colours[tile - columns]
            everywhere += gap * gap * gap
            along_boundaries += edges * gap * gap * gap
    return everywhere / tiles, along_boundaries / math.sqrt(tiles)


@helper
def update_estimate(me: Record, settings: Record) -> None:
    """Redraw the map from the kept legs, and estimate the shares and the error of the lead."""
    count = me.entries - first_entry(me)
    places, samples = np.zeros((count, 2)), np.zeros(count)
    place_entries(me, places, samples, settings)
    weights = area_weights(me, places, samples, settings)
    steps = 0
    for k in range(count):
        steps += settings.entry_steps if samples[k] else 0
    if not steps:
        return
    rate, spacing = change_rate(me), settings.size**2 / steps  # of parallel paths of this length, in cells
    _smooth(
        weights,
        samples,
        max(min(int(spacing / settings.entry_steps), count // 3), 8),
        min(0.3 + 3 * rate, 1.0),
    )
    _post_stratify(weights, places, settings)
    second = _set_shares(me, weights, samples, settings.colours)

    variance, nugget = 0.0, 2 * rate * (me.shares[me.leader] + me.shares[second])
    for k in range(count):
        variance += nugget * weights[k] ** 2 / max(samples[k], 1.0)
    gaps, boundary_gaps = _cubed_gaps(me, settings)
    doubt = INEXACT * (not is_odometry_exact(me, settings)) + UNCONFIRMED * me.just_turned
    doubt += AMBIGUOUS * math.exp(-me.margin / 2)
    # Where samples are as unlike as chance allows there is no pattern, and their places do not matter.
    pattern = max(1 - rate / (1 - 1 / settings.colours), 0.0) ** 2
    variance += HIDDEN * gaps + pattern * BOUNDARY * boundary_gaps
    variance += max(pattern, LEAST_PATTERN) * doubt * (settings.size / steps) ** 2
    me.error, me.gap = math.sqrt(variance), gaps ** (1 / 3)


@helper
def estimate_without_map(me: Record, colours: int) -> None:
    """Estimate the shares with equal weights, and no error, for an agent that has hardly met a wall."""
    first = first_entry(me)
    samples, total = np.zeros(me.entries - first), 0.0
    for k in range(len(samples)):
        for colour in range(colours):
            samples[k] += me.counts[(first + k) % MAX_ENTRIES, colour]
        total += samples[k]
    _set_shares(me, samples, samples, colours)
    for colour in range(colours):
        me.shares[colour] /= max(total, 1.0)
    me.error = 0.0
