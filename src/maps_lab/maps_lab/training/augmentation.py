"""Random changes to patches that keep their class, so that a network trained on few mines finds new ones."""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats, Integers
from maps_core.patches import CROSS_COLUMNS, CROSSES, PICTURE

Images = NDArray[np.float32]  # (patches, rows, columns)

_ZOOM = 0.45  # in log scale, either way; mines and flying heights both vary
_STRETCH = 0.1  # likewise, along each axis alone
_SHIFT = 0.04  # of a side, since the label holds only near the centre
_CLUTTER_SHIFT = 0.25
_PICTURE_GAINS = (-0.5, 1.1)  # in log scale; automatic gain can raise a contrast threefold
_SECTION_GAINS = (-0.3, 0.3)
_PICTURE_CLUTTER = 1.4  # the most that is added of a patch with no mine
_SECTION_CLUTTER = 0.7
_CROSS_GAIN = 0.15
# The order of a cross's columns in each of its eight rotations and mirror images.
_CROSS_SYMMETRIES = np.array(
    [
        [CROSS_COLUMNS.index((right * column[swap], up * column[1 - swap])) for column in CROSS_COLUMNS]
        for right, up, swap in itertools.product((1, -1), (1, -1), (0, 1))
    ]
)


@dataclass(frozen=True, eq=False)
class Augmenter:
    """Draws altered copies of training patches."""

    kind: str  # as in `maps_core.patches`
    images: Images
    clutter: Integers  # the patches that may be added to any other without changing its class; may be empty
    random: np.random.Generator

    def draw(self, rows: Integers) -> Images:
        """A copy of each of these patches: moved, mixed with clutter, and at another contrast.

        Half of the pictures are also multiplied by the texture of clutter, as leaves partly hide the soil.
        """
        if self.kind in CROSSES:
            return self._crosses(rows)
        count, picture = len(rows), self.kind == PICTURE
        moved = self._moved(rows, _SHIFT)
        contrast = _centred(moved)
        level = moved - contrast
        if len(self.clutter):
            most = _PICTURE_CLUTTER if picture else _SECTION_CLUTTER
            contrast += most * self._strengths(count) * self._clutter(count)
            if picture:
                cover = self._clutter(count)
                cover /= cover.std(axis=(1, 2), keepdims=True) + 1e-12
                contrast *= 1 + self._strengths(count) * np.tanh(cover)
        gains = self.random.uniform(*(_PICTURE_GAINS if picture else _SECTION_GAINS), (count, 1, 1))
        return level + contrast * np.exp(gains).astype(np.float32)

    def _crosses(self, rows: Integers) -> Images:
        """Echoes add, so clutter is simply added. The first row holds no echo, and is only turned."""
        count, crosses = len(rows), self.images[rows]
        if len(self.clutter):
            clutter = self.images[self.random.choice(self.clutter, count), 1:]
            crosses[:, 1:] += self._strengths(count).astype(np.float32) * clutter
        crosses[:, 1:] *= np.exp(
            self.random.uniform(-_CROSS_GAIN, _CROSS_GAIN, (count, 1, 1)), dtype=np.float32
        )
        return crosses[..., self.random.choice(_CROSS_SYMMETRIES)]

    def _strengths(self, count: int) -> Floats:
        """0 for half of the patches, and uniform from 0 to 1 for the rest."""
        return self.random.uniform(-1, 1, (count, 1, 1)).clip(0)

    def _clutter(self, count: int) -> Images:
        return _centred(self._moved(self.random.choice(self.clutter, count), _CLUTTER_SHIFT))

    def _moved(self, rows: Integers, shift: float) -> Images:
        """Half are mirrored left to right. Pictures are also rotated, zoomed, stretched and shifted."""
        images, count = self.images[rows], len(rows)
        mirrored = self.random.random(count) < 0.5
        images[mirrored] = images[mirrored, :, ::-1]
        if self.kind != PICTURE:
            return images
        angles = self.random.uniform(0, 2 * np.pi, count)
        rotations = np.array([[np.cos(angles), -np.sin(angles)], [np.sin(angles), np.cos(angles)]])
        zooms = self.random.uniform(-_ZOOM, _ZOOM, count)
        stretches = self.random.uniform(-_STRETCH, _STRETCH, (2, count))
        linear = (rotations * np.exp(zooms + stretches)).transpose(2, 0, 1)
        size = images.shape[:0:-1]
        centre = (np.array(size) - 1) / 2
        offsets = centre - linear @ centre + self.random.uniform(-shift, shift, (count, 2)) * size
        for image, warp in zip(images, np.dstack([linear, offsets]), strict=True):
            image[:] = cv2.warpAffine(image, warp, size, borderMode=cv2.BORDER_REFLECT)
        return images


def _centred(images: Images) -> Images:
    return images - images.mean(axis=(1, 2), keepdims=True)
