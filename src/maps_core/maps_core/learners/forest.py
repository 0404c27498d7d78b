"""A random forest, whose leaves hold class shares. All trees are evaluated at once, a level at a time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maps_core.aliases import Floats, Integers, JsonObject
from maps_core.io.json_reader import JsonReader
from maps_core.io.json_values import rounded

MAX_DEPTH = 64
_FLOOR = 0.003  # added to each share, since a leaf's few rows cannot rule a class out


@dataclass(frozen=True, eq=False)
class Forest:
    """Decision trees as flat arrays. Nodes are numbered across all trees: the splits, then the leaves."""

    roots: Integers
    feature: Integers  # by split
    cut: Floats  # by split: the threshold on its feature
    children: Integers  # (splits, 2): the next node for a value up to the cut, and for one above it
    shares: Floats  # (leaves, classes)
    depth: int

    @cached_property
    def _nodes(self) -> tuple[Integers, Floats, Integers]:
        """Each node's feature, cut and children. A leaf is its own child, so extra steps do not leave it."""
        leaves = np.arange(len(self.shares)) + len(self.cut)
        padding = (0, len(leaves))
        children = np.concatenate([self.children.ravel(), leaves.repeat(2)])
        return np.pad(self.feature, padding), np.pad(self.cut, padding), children

    def leaves(self, features: Floats) -> Integers:
        """(rows, trees): the leaf that each row reaches, or a negative number if `depth` is too small."""
        feature, cut, children = self._nodes
        values = features.ravel()
        starts = np.arange(0, features.size, features.shape[1])[:, None]
        nodes = self.roots[None].repeat(len(features), axis=0)
        for _ in range(self.depth):
            nodes = children.take(2 * nodes + (values.take(starts + feature.take(nodes)) > cut.take(nodes)))
        return nodes - len(self.cut)

    def summed(self, features: Floats) -> Floats:
        """(rows, classes): the sum of `shares` over the leaves that each row reaches."""
        return np.einsum("rtc->rc", self.shares.take(self.leaves(features), axis=0))

    def scores(self, features: Floats) -> Floats:
        return np.log(self.summed(features) / len(self.roots) + _FLOOR)

    def plain(self) -> JsonObject:
        return {
            "form": "forest",
            "depth": self.depth,
            "roots": self.roots.tolist(),
            "feature": self.feature.tolist(),
            "cut": self.cut.tolist(),
            "children": self.children.tolist(),
            "shares": rounded(self.shares, 3),
        }


def restore(reader: JsonReader, features: int, classes: int) -> Forest:
    return restore_trees(reader, features, reader.array("shares", None, classes, low=0, high=1))


def restore_trees(reader: JsonReader, features: int, shares: Floats) -> Forest:
    """Read the trees' structure, and give their leaves the values in `shares`."""
    cut = reader.array("cut", None)
    last = len(cut) + len(shares) - 1
    roots = reader.indices("roots", None, high=last)
    children = reader.indices("children", len(cut), 2, high=last)
    depth = int(reader.indices("depth", high=MAX_DEPTH))
    level = roots
    for _ in range(depth):
        level = np.unique(children[level[level < len(cut)]])
    if (level < len(cut)).any():
        raise reader.error("children", f"a path reaches no leaf within the depth of {depth}")
    return Forest(roots, reader.indices("feature", len(cut), high=features - 1), cut, children, shares, depth)
