"""Finds the widest ranges of diameter and depth in which the mines of one kind were detected reliably.

A range is a box: diameters from a least to a greatest, and depths from the surface down to a greatest.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from maps_core.aliases import Floats, Integers
from maps_core.model.envelope import MIN_BOUND, MIN_FOUND_SHARE, MineRange
from maps_lab.datasets.samples import Mask, Texts

_SIGNIFICANCE = 0.05  # of the one-sided confidence bound
MIN_MINES = math.ceil(math.log(_SIGNIFICANCE) / math.log(MIN_BOUND))  # the fewest that can meet the bound

GRID = 0.005  # m; the ends of a range are rounded outward to this
SHALLOW = 0.03  # m; a mine no deeper than this counts as lying at the surface
_NEAR_SIZE = 1.25  # a mine within this factor of a range's least or greatest diameter is near that end
_NEAR_DEPTH = 0.15, 0.02  # likewise for the greatest depth: this share of it, or these metres if more
_SUBSET_SLACK = 0.05  # how much lower the detection rate may be near a corner, or in one soil
_STRICT_SHARE = 0.985
_FAR_LARGER = 2  # times as many mines
_MAX_RANGES = 4


@dataclass(frozen=True, eq=False)
class MineOutcomes:
    """The size, depth and burial of each physical mine, and whether it was detected."""

    diameters: Floats
    depths: Floats
    found: Mask
    healed: Mask  # the soil above it has settled, so it is harder to see
    fresh: Mask  # it was buried recently; a mine is neither if the truth does not say
    soils: Texts

    def select(self, rows: Mask) -> "MineOutcomes":
        return MineOutcomes(*(values[rows] for values in vars(self).values()))


def lower_bound(found: ArrayLike, mines: ArrayLike) -> Floats:
    """The one-sided 95 % Clopper-Pearson lower bound on the probability of detection."""
    found = np.asarray(found, float)
    missed = np.asarray(mines) - found
    return np.where(found > 0, betaincinv(np.maximum(found, 1), missed + 1, _SIGNIFICANCE), 0.0)


def reliable_ranges(kind: str, outcomes: MineOutcomes) -> list[MineRange]:
    """The ranges in which this kind of mine was detected reliably, chosen greedily to cover the most mines.

    Of the candidates that pass, only the best supported are used. If any pass on the mines under healed soil
    alone, those are preferred, so that easy, freshly buried mines cannot hide misses.
    """
    if len(outcomes.found) < MIN_MINES:
        return []
    candidates = _CandidateRanges(outcomes)
    every = np.ones(len(outcomes.found), bool)
    passed = candidates.reliable(every, MIN_FOUND_SHARE)
    for soil in set(outcomes.soils):
        passed &= candidates.found_enough(outcomes.soils == soil, candidates.whole)
    healed = passed & candidates.reliable(outcomes.healed, MIN_FOUND_SHARE)
    passed = healed if healed.any() else passed & candidates.found_enough(outcomes.healed, candidates.whole)
    passed = _best_supported(candidates, passed, outcomes.healed if healed.any() else every)
    ranges: list[MineRange] = []
    uncovered = every
    while passed.any() and len(ranges) < _MAX_RANGES:
        gains = candidates.count(uncovered, candidates.whole) * passed
        if gains.max() < max(3, len(uncovered) // 100):
            break
        # Among ranges that cover equally many new mines, prefer most mines in all, then the smallest.
        best = np.lexsort((candidates.size, -candidates.count(every, candidates.whole), -gains))[0]
        low, high, deep = (round(float(edge[best]) * GRID, 6) for edge in candidates.edges)
        inside = candidates.inside(int(best))
        mines, found = int(inside.sum()), int(outcomes.found[inside].sum())
        unhealed = "fresh" if outcomes.fresh[inside].mean() > 0.5 else "unknown"
        burial = "healed" if healed.any() else unhealed
        bound = math.floor(float(lower_bound(found, mines)) * 1e4) / 1e4
        shallowest = round(float(outcomes.depths[inside].min()), 4)
        ranges.append(MineRange((kind,), low, high, deep, mines, found, bound, shallowest, burial))
        uncovered = uncovered & ~inside
    return ranges


def _best_supported(candidates: "_CandidateRanges", passed: Mask, mines: Mask) -> Mask:
    """Those of the `passed` candidates that owe least to luck, judged by these `mines`.

    The widest range that only just passes does worse on new mines, so ranges with almost no miss are
    preferred. But a large range with a few misses has small parts with none, by chance. So the widest range
    whose bound itself reaches the needed share is kept too, if it is far larger than any of those.
    """
    near_perfect = passed & candidates.reliable(mines, _STRICT_SHARE)
    if not near_perfect.any():
        return passed
    sizes = candidates.count(mines, candidates.whole)
    proven = sizes * (passed & candidates.reliable(mines, MIN_FOUND_SHARE, bound=MIN_FOUND_SHARE))
    if proven.max() > _FAR_LARGER * sizes[near_perfect].max():
        near_perfect |= proven == proven.max()
    return near_perfect


# For each candidate range: the least and greatest diameter, and the least and greatest depth, in grid steps.
_Window = tuple[Floats, Floats, Floats, Floats]


class _CandidateRanges:
    """Every range whose limits are some mines' diameters and depth. Methods give one value for each range."""

    def __init__(self, outcomes: MineOutcomes) -> None:
        self._found = outcomes.found
        self._sizes, self._depths = (np.round(v / GRID, 6) for v in (outcomes.diameters, outcomes.depths))
        lows, highs, bottoms = np.floor(self._sizes), np.ceil(self._sizes), np.ceil(self._depths)
        low, high, deep = (v.ravel() for v in np.meshgrid(*map(np.unique, (lows, highs, bottoms))))
        self.edges = low, high, deep = tuple(edge[low <= high] for edge in (low, high, deep))
        self.size = high - low + deep
        top = np.zeros(len(low))
        self.whole: _Window = low, high, top, deep
        small, large = (low, np.minimum(low * _NEAR_SIZE, high)), (np.maximum(high / _NEAR_SIZE, low), high)
        shallow = top, np.minimum(SHALLOW / GRID, deep)
        bottom = deep - np.maximum(_NEAR_DEPTH[0] * deep, _NEAR_DEPTH[1] / GRID), deep
        self._small_corners: list[_Window] = [(*small, *bottom), (*small, *shallow)]
        self._large_corners: list[_Window] = [(*large, *bottom), (*large, *shallow)]
        # Each mine's place on a grid of half steps: even if it is on a grid line, and odd if between two.
        self._cells = (lows + highs).astype(int), (np.floor(self._depths) + bottoms).astype(int)

    def inside(self, box: int) -> Mask:
        """By mine: whether it lies inside one candidate."""
        low, high, deep = (edge[box] for edge in self.edges)
        return (self._sizes >= low) & (self._sizes <= high) & (self._depths <= deep)

    def count(self, mines: Mask, window: _Window) -> Integers:
        """How many of `mines` lie in each window, by a summed-area table."""
        rows, columns = self._cells
        table = np.zeros((rows.max() + 2, columns.max() + 2), np.intp)
        np.add.at(table, (rows[mines] + 1, columns[mines] + 1), 1)
        table = table.cumsum(axis=0).cumsum(axis=1)
        left, right, top, bottom = (
            np.clip(2 * np.rint(edge).astype(int) + past, 0, side - 1)
            for edge, past, side in zip(window, (0, 1, 0, 1), np.repeat(table.shape, 2), strict=True)
        )
        return table[right, bottom] - table[left, bottom] - table[right, top] + table[left, top]

    def found_enough(
        self, mines: Mask, window: _Window, share: float = MIN_FOUND_SHARE - _SUBSET_SLACK
    ) -> Mask:
        """Whether at least `share` of the `mines` in each window were detected."""
        return self.count(mines & self._found, window) >= share * self.count(mines, window) - 1e-9

    def reliable(self, mines: Mask, share: float, bound: float = MIN_BOUND) -> Mask:
        """Whether the detection rate and its bound suffice, and each corner has enough detected mines."""
        total, found = self.count(mines, self.whole), self.count(mines & self._found, self.whole)
        passed = (total >= MIN_MINES) & (found >= share * total - 1e-9)
        # Small mines are the hardest, so their corners need more evidence as the data grows: more mines mean
        # more candidates, and a greater chance that one ends at a few lucky detections.
        many = min(max(int(mines.sum()) // 20, 1), MIN_MINES)
        for window, needed in zip(self._small_corners + self._large_corners, (many, many, 1, 1), strict=True):
            passed &= self.count(mines, window) >= needed
            passed &= self.found_enough(mines, window, share - _SUBSET_SLACK)
        passed[passed] = lower_bound(found[passed], total[passed]) >= bound
        return passed
