"""Grows extremely randomised trees (Geurts, Ernst and Wehenkel).

The method is that of scikit-learn's `ExtraTreesClassifier`, which would take most of training's time.
"""

from functools import partial
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats, Integers
from maps_swarm.compiling import cached

Rows = NDArray[np.uint32]  # row numbers; unsigned indices are quicker

_CONSTANT = 1e-7  # a feature that varies less than this in a node cannot split it


class Limits(NamedTuple):
    """How far each tree grows."""

    depth: int
    leaves: int
    leaf_rows: int  # the fewest in a leaf
    tries: int  # features that are tried at each split, with one random cut each


class Tree(NamedTuple):
    """One tree's nodes. The first is its root."""

    feature: Integers  # -1 at a leaf
    cut: Floats
    left: Integers  # the node for values up to the cut; the one after it is for the rest
    counts: Integers  # (nodes, classes)
    depth: int


def grow_trees(features: Floats, labels: Integers, count: int, limits: Limits, seed: int) -> list[Tree]:
    """Grow `count` trees, each on all the rows."""
    order = np.argsort(labels, kind="stable")
    columns, totals = np.ascontiguousarray(features[order].T, np.float32), np.bincount(labels)
    random = np.random.default_rng(seed)
    return [Tree(*_grow(columns, totals, *limits, random)) for _ in range(count)]


@partial(cached, folder="trees")
@numba.njit
def _grow(
    columns: np.ndarray,
    totals: Integers,
    most_depth: int,
    leaves: int,
    leaf_rows: int,
    tries: int,
    random: np.random.Generator,
) -> tuple[Integers, Floats, Integers, Integers, int]:
    """Always split the leaf that gains most. Each node's rows are a slice of `rows`, in order of class."""
    size, length = 2 * leaves - 1, columns.shape[1]
    feature, left, starts, depths = np.zeros((4, size), np.int64)
    cut, gain = np.zeros((2, size))
    counts = np.zeros((size, len(totals)), np.int64)
    rows, order = np.arange(length, dtype=np.uint32), np.arange(len(columns))
    spare, values = np.empty(length, np.uint32), np.empty(length, np.float32)
    for label in range(len(totals)):
        counts[0, label] = totals[label]
    searched, nodes = 0, 1
    while nodes < size:
        for node in range(searched, nodes):
            if depths[node] < most_depth:
                own = rows[starts[node] : starts[node] + counts[node].sum()]
                best = _best_split(columns, own, counts[node], order, values, leaf_rows, tries, random)
                gain[node], feature[node], cut[node] = best
        searched, node = nodes, int(gain[:nodes].argmax())
        if gain[node] <= 0:
            break
        start = starts[node]
        below = _partition(columns[feature[node]], cut[node], rows[start:], spare, counts, node, nodes)
        starts[nodes], starts[nodes + 1] = start, start + below
        depths[nodes] = depths[nodes + 1] = depths[node] + 1
        left[node], gain[node] = nodes, 0
        nodes += 2
    for node in range(nodes):
        if not left[node]:
            feature[node] = -1
    return feature[:nodes], cut[:nodes], left[:nodes], counts[:nodes], depths.max()


@numba.njit(fastmath=True)
def _best_split(
    columns: np.ndarray,
    rows: Rows,
    counts: Integers,
    order: Integers,
    values: np.ndarray,
    leaf_rows: int,
    tries: int,
    random: np.random.Generator,
) -> tuple[float, int, float]:
    """The fall in Gini impurity, the feature and the cut of the best of some random splits."""
    size, best = len(rows), (0.0, 0, 0.0)
    if size < 2 * leaf_rows or counts.max() == size:
        return best
    for tried in range(tries):
        drawn = tried + int(random.random() * (len(order) - tried))
        order[tried], order[drawn] = order[drawn], order[tried]
        column = columns[order[tried]]
        low = high = column[rows[0]]
        for number in range(size):
            value = values[number] = column[rows[number]]
            low, high = min(low, value), max(high, value)
        if high - low <= _CONSTANT:
            continue
        cut = np.float32(low + (high - low) * random.random())
        start = below = below_squares = above_squares = squares = 0
        for count in counts:
            under = 0
            for number in range(np.uint64(start), np.uint64(start + count)):
                under += values[number] <= cut
            start, below, squares = start + count, below + under, squares + count**2
            below_squares, above_squares = below_squares + under**2, above_squares + (count - under) ** 2
        if leaf_rows <= below <= size - leaf_rows:
            gain = below_squares / below + above_squares / (size - below) - squares / size
            if gain > best[0]:
                best = gain, order[tried], np.float64(cut)
    return best


@numba.njit
def _partition(
    column: np.ndarray, cut: float, rows: Rows, spare: Rows, counts: Integers, node: int, left: int
) -> int:
    """Put a node's rows up to the cut first, and count its children's classes. Returns how many are first."""
    below = above = 0
    for label in range(counts.shape[1]):
        before = below
        for _ in range(counts[node, label]):
            row = rows[below + above]
            rows[below] = spare[above] = row  # writing both is quicker than a branch
            is_below = column[row] <= cut
            below, above = below + is_below, above + 1 - is_below
        counts[left, label] = below - before
        counts[left + 1, label] = counts[node, label] - counts[left, label]
    for number in range(above):
        rows[below + number] = spare[number]
    return below
