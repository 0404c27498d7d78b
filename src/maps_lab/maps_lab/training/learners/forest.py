"""Extremely randomised trees (Geurts, Ernst and Wehenkel), on the features and their whitened axes."""

import numpy as np

from maps_core.aliases import Floats, Integers
from maps_core.learners.forest import Forest
from maps_core.learners.projected import Projected
from maps_lab.training.extra_trees import Limits, Tree, grow_trees
from maps_lab.training.learners import whitening

_TREES = 100
_DEPTH = 30
_LEAVES = 600
_LEAF_ROWS = 6
_SPLIT_FEATURES = 8  # tried at each split
_MAX_KEPT_FEATURES = 64  # with more than this, the trees get only the whitened axes


def fit(features: Floats, labels: Integers, seed: int) -> Projected:
    projection = whitening(features, keep=features.shape[1] <= _MAX_KEPT_FEATURES)
    limits = Limits(_DEPTH, _LEAVES, _LEAF_ROWS, min(_SPLIT_FEATURES, len(projection.offset)))
    return Projected(projection, export(grow_trees(projection(features), labels, _TREES, limits, seed)))


def export(trees: list[Tree]) -> Forest:
    """Convert trees to the stored form."""
    *columns, depths = zip(*trees, strict=True)
    feature, cut, left, counts = map(np.concatenate, columns)
    sizes = [len(tree.cut) for tree in trees]
    starts = np.cumsum([0, *sizes])[:-1]
    children = (left + starts.repeat(sizes))[:, None] + [0, 1]
    return pack(starts, feature, cut.round(5), children, counts / counts.sum(axis=1)[:, None], max(depths))


def pack(
    starts: Integers, feature: Integers, cut: Floats, children: Integers, values: Floats, depth: int
) -> Forest:
    """Build the stored form from the concatenated nodes of all the trees.

    `starts` indexes each tree's root. A leaf has a negative `feature`.
    """
    split = feature >= 0
    number = np.where(split, np.cumsum(split), np.cumsum(~split) + split.sum()) - 1
    if not split.any():  # no tree has a split; the stored form needs one, so add an unreachable one
        return Forest(number + 1, np.zeros(1, np.intp), np.zeros(1), np.ones((1, 2), np.intp), values, 0)
    return Forest(number[starts], feature[split], cut[split], number[children[split]], values[~split], depth)
