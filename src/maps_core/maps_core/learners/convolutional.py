"""An ensemble of small convolutional networks, which classify a patch (see `maps_core.patches`).

Each layer is a convolution, then a ReLU. A kernel with an even side has a stride of 2 along it, and so halves
the signal. A linear layer gives the log-odds, which are averaged over the networks. For a radar's patch, each
channel's maximum over depth is taken before the linear layer, so that an echo is found at any depth. The
columns of a cross are its channels, and are convolved along the depth alone.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from maps_core.aliases import Floats, Integers, JsonObject
from maps_core.io.json_reader import LARGEST, JsonReader
from maps_core.io.json_values import rounded
from maps_core.patches import CROSS_COLUMNS, CROSSES, PICTURE, Patch

FORM = "convolutional"
MAX_KERNEL = 9
MAX_NETWORKS = 8
MAX_LAYERS = 6  # with the linear one
MAX_CHANNELS = 64
MAX_SIDE = 256
_MAX_WEIGHT = 1e6  # so that no sum overflows, whatever the patch
_BATCH = 64  # patches at once, to bound memory

# Each layer's weights and bias. The weights are (rows, columns, channels in, channels out), and those of
# the last layer are (inputs, classes).
Layers: TypeAlias = tuple[tuple[Floats, Floats], ...]


@dataclass(frozen=True, eq=False)
class Convolutional:
    """The networks, and how a patch is scaled for them."""

    patch: Patch
    low: float  # the least pixel in training; a patch is clipped to this range
    high: float
    # The standard deviation of a pixel about its patch's mean, in training. A cross has a unit for each row.
    scale: float | tuple[float, ...]
    networks: tuple[Layers, ...]

    def standardise(self, pixels: NDArray[np.floating[Any]]) -> Floats:
        """Map patches to the input of the networks, (patches, rows, columns, channels)."""
        images = pixels.clip(self.low, self.high).reshape(-1, self.patch.rows, self.patch.columns, 1)
        if self.patch.kind in CROSSES:
            return _cross_channels(images[..., 0] / np.array(self.scale, images.dtype)[:, None])
        return (images - images.mean(axis=(1, 2), keepdims=True)) / self.scale

    def scores(self, features: Floats) -> Floats:
        """`features` holds the patch's pixels alone, row after row."""
        scores = np.zeros((len(features), len(self.networks[0][-1][1])))
        for start in range(0, len(features), _BATCH):
            images = self.standardise(features[start : start + _BATCH])
            for layers in self.networks:
                scores[start : start + _BATCH] += self._forward(layers, images)
        return scores / len(self.networks)

    def _forward(self, layers: Layers, signal: Floats) -> Floats:
        for weights, bias in layers[:-1]:
            signal = np.maximum(_convolve(signal, weights) + bias, 0)
        if self.patch.kind != PICTURE:
            signal = signal.max(axis=1)
        weights, bias = layers[-1]
        return signal.reshape(len(signal), -1) @ weights + bias

    def plain(self) -> JsonObject:
        networks = [
            {"layers": [{"weights": rounded(w, 4), "bias": rounded(b, 4)} for w, b in layers]}
            for layers in self.networks
        ]
        return {
            "form": FORM,
            "patch": self.patch.kind,
            "shape": [self.patch.rows, self.patch.columns],
            "range": [self.low, self.high],
            "scale": list(self.scale) if isinstance(self.scale, tuple) else self.scale,
            "networks": networks,
        }


def _cross_channels(crosses: Floats) -> Floats:
    """At each depth: the columns' echoes, their shares of a whole aperture, and two measures of the depth."""
    count, depths, columns = crosses[:, 1:].shape
    shares = np.log(np.maximum(crosses[:, :1], 1e-3))
    shares[..., 1:] = 4 * (shares[..., 1:] - shares[..., :1])  # they differ little from the middle column's
    depth = np.arange(depths) / depths
    channels = np.empty((count, depths, 1, 2 * columns + 2), crosses.dtype)
    channels[:, :, 0, :columns] = np.arcsinh(crosses[:, 1:])
    channels[:, :, 0, columns:-2] = shares
    channels[:, :, 0, -2:] = np.column_stack([2 * depth - 1, 2 * np.exp(-6 * depth)])
    return channels


def input_shape(patch: Patch) -> tuple[int, int, int]:
    """The rows, columns and channels of a standardised patch."""
    if patch.kind in CROSSES:
        return patch.rows - 1, 1, 2 * patch.columns + 2
    return patch.rows, patch.columns, 1


def stride_of(side: int) -> int:
    """The stride along a kernel's side of this length."""
    return 2 - side % 2


def padding_of(side: int) -> tuple[int, int]:
    """The zeros before and after a signal, so that its length is divided by the stride, rounding up."""
    return (side - 1) // 2, side // 2


def _convolve(signal: Floats, weights: Floats) -> Floats:
    """One layer's convolution of (patches, rows, columns, channels), as a single matrix product."""
    (count, rows, columns, channels), (high, wide) = signal.shape, weights.shape[:2]
    pixels = np.zeros((count, rows * columns + 1, channels))  # the last one is the padding
    pixels[:, :-1] = signal.reshape(count, -1, channels)
    windows = _windows(rows, columns, high, wide)
    kernel = weights.reshape(-1, weights.shape[-1])
    return (pixels.take(windows, axis=1).reshape(-1, len(kernel)) @ kernel).reshape(
        count, *windows.shape[:2], -1
    )


@lru_cache(maxsize=64)
def _windows(rows: int, columns: int, high: int, wide: int) -> Integers:
    """At each place of the kernel, the numbers of the pixels under it, or -1 outside the signal."""
    numbers = np.arange(rows * columns).reshape(rows, columns)
    padded = np.pad(numbers, (padding_of(high), padding_of(wide)), constant_values=-1)
    return sliding_window_view(padded, (high, wide))[:: stride_of(high), :: stride_of(wide)].copy()


def linear_inputs(patch: Patch, convolutions: Layers) -> int:
    """How many numbers reach the linear layer, after these layers."""
    rows, columns, channels = input_shape(patch)
    for weights, _ in convolutions:
        high, wide, _, channels = weights.shape
        rows, columns = math.ceil(rows / stride_of(high)), math.ceil(columns / stride_of(wide))
    return (rows if patch.kind == PICTURE else 1) * columns * channels


def restore(reader: JsonReader, features: int, classes: int) -> Convolutional:
    """Refuse to read this form over plain features, as inside another learner. See `restore_for`."""
    return restore_for(reader, None, classes)


def restore_for(reader: JsonReader, offered: Patch | None, classes: int) -> Convolutional:
    """Read the learner of an agent whose features hold the `offered` patch."""
    patch = Patch(reader.get("patch", str), *reader.indices("shape", 2, low=1, high=MAX_SIDE).tolist())
    if patch != offered:
        raise reader.error("patch", "the learner's features must hold each pixel of this kind and shape")
    low, high = reader.array("range", 2).tolist()
    if low > high:
        raise reader.error("range", "must give the least value first")
    networks = (_restore_layers(part, patch, classes) for part in reader.parts("networks", MAX_NETWORKS))
    if patch.kind not in CROSSES:
        return Convolutional(patch, low, high, reader.number("scale", low=1 / LARGEST), tuple(networks))
    if patch.columns != len(CROSS_COLUMNS) or patch.rows < 2:
        raise reader.error("shape", f"a cross has {len(CROSS_COLUMNS)} columns, and at least 2 rows")
    scales = reader.array("scale", patch.rows, low=1 / LARGEST)
    return Convolutional(patch, low, high, tuple(scales.tolist()), tuple(networks))


def _restore_layers(reader: JsonReader, patch: Patch, classes: int) -> Layers:
    def array(part: JsonReader, key: str, *shape: int | None) -> Floats:
        return part.array(key, *shape, low=-_MAX_WEIGHT, high=_MAX_WEIGHT)

    *convolutions, last = reader.parts("layers", MAX_LAYERS)
    layers, channels = [], input_shape(patch)[2]
    for part in convolutions:
        weights = array(part, "weights", None, None, channels, None)
        if max(weights.shape[:2]) > MAX_KERNEL:
            raise part.error("weights", f"a kernel's side is past the limit of {MAX_KERNEL}")
        if (channels := weights.shape[-1]) > MAX_CHANNELS:
            raise part.error("weights", f"more than the limit of {MAX_CHANNELS} channels")
        layers.append((weights, array(part, "bias", channels)))
    inputs = linear_inputs(patch, tuple(layers))
    return (*layers, (array(last, "weights", inputs, classes), array(last, "bias", classes)))
