"""Patches: small images that a sensor offers as features, one for each pixel, for a convolutional network.

A pixel's feature is named KIND_ROW_COLUMN, counting from 0. The kinds are:

- `picture`: the ground from above. Any rotation or mirror image of it is as plausible as itself.
- `section`: a radar's focused section. Its rows are depth, so only its left-right mirror image is plausible.
- `cross` and `sparse_cross`: two such sections that meet under the look; see `maps_core.focusing.cross`.

Only the convolutional learner takes these features, and the novelty check ignores them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maps_core.aliases import Integers

PICTURE, SECTION = "picture", "section"
CROSSES = "cross", "sparse_cross"  # from a raster's looks, and from an adaptive scan's
# Where each column of a cross lies: x and y from the look, in steps.
CROSS_COLUMNS = ((0, 0), (-2, 0), (-1, 0), (1, 0), (2, 0), (0, -2), (0, -1), (0, 1), (0, 2))
_PIXEL = re.compile(rf"({'|'.join([PICTURE, SECTION, *CROSSES])})_([0-9]{{1,3}})_([0-9]{{1,3}})")


@dataclass(frozen=True)
class Patch:
    """The kind and the size of a patch."""

    kind: str
    rows: int
    columns: int

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The pixels' features, row after row."""
        return tuple(
            f"{self.kind}_{row}_{column}" for row in range(self.rows) for column in range(self.columns)
        )


def feature_indices(features: Sequence[str], wanted: Sequence[str]) -> Integers:
    """Where each wanted name lies among the features. A patch has too many for `list.index`."""
    places = {name: place for place, name in enumerate(features)}
    return np.array([places[name] for name in wanted], np.intp)


def find_patches(names: Sequence[str]) -> list[Patch]:
    """The patches among these features. None at all, unless their pixels make up only whole patches."""
    pixels = list(filter(None, map(_PIXEL.fullmatch, names)))
    patches = []
    for kind in dict.fromkeys(pixel[1] for pixel in pixels):
        own = [pixel for pixel in pixels if pixel[1] == kind]
        rows, columns = (max(int(pixel[group]) for pixel in own) + 1 for group in (2, 3))
        patches.append(patch := Patch(kind, rows, columns))
        if len(own) != rows * columns or {pixel[0] for pixel in own} != set(patch.names):
            return []
    return patches


def find_patch(names: Sequence[str]) -> Patch | None:
    """The patch among these features, if they hold exactly one."""
    patches = find_patches(names)
    return patches[0] if len(patches) == 1 else None
