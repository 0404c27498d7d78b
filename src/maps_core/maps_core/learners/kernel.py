"""A Gaussian (RBF) kernel machine, as a support vector machine or kernel ridge regression gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maps_core.aliases import Floats, JsonObject
from maps_core.io.json_reader import JsonReader
from maps_core.io.json_values import rounded
from maps_core.learners import restore_scaling


@dataclass(frozen=True, eq=False)
class Kernel:
    centre: Floats
    scale: Floats  # includes the kernel's width
    landmarks: Floats  # (landmarks, features), centred and scaled
    weights: Floats  # (landmarks, classes)
    bias: Floats

    @cached_property
    def _squares(self) -> Floats:
        return (self.landmarks**2).sum(axis=1)

    def gaussians(self, features: Floats) -> Floats:
        """The Gaussian kernel between each row and each landmark, as (rows, landmarks)."""
        points = (features - self.centre) / self.scale
        exponent = 2 * points @ self.landmarks.T
        exponent -= self._squares
        exponent -= (points**2).sum(axis=1, keepdims=True)
        return np.exp(np.minimum(exponent, 0, out=exponent), out=exponent)

    def scores(self, features: Floats) -> Floats:
        return self.gaussians(features) @ self.weights + self.bias

    def plain(self) -> JsonObject:
        return {
            "form": "kernel",
            "centre": self.centre.tolist(),
            "scale": rounded(self.scale),
            "landmarks": rounded(self.landmarks, 4),
            "weights": rounded(self.weights),
            "bias": rounded(self.bias),
        }


def restore(reader: JsonReader, features: int, classes: int) -> Kernel:
    landmarks = reader.array("landmarks", None, features)
    weights, bias = reader.array("weights", len(landmarks), classes), reader.array("bias", classes)
    return Kernel(*restore_scaling(reader, features), landmarks, weights, bias)
