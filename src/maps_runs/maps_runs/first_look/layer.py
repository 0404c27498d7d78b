"""One agent's readings by cell, and how far each stands out from the rest."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maps_core.aliases import Floats
from maps_core.looks import Reading
from maps_core.plot import Plot

_MAD_TO_SIGMA = 1.4826  # for a normal distribution
_MOST_NUMBERS = 16  # a longer row is averaged in this many stretches


class Layer:
    """A subclass says which few numbers are kept of each reading."""

    def __init__(self, plot: Plot) -> None:
        self.seen = np.zeros((len(plot.ys), len(plot.xs)), bool)
        self.values: NDArray[np.float32] = np.zeros((*self.seen.shape, 0), np.float32)

    def add(self, cell: tuple[int, int], reading: Reading) -> None:
        raise NotImplementedError

    @cached_property
    def scores(self) -> Floats:
        """Robust standard deviations from the background, by cell. Read it only after the last `add`."""
        scores = np.full(self.seen.shape, np.nan)
        scores[self.seen] = self._deviations().max(axis=1)
        return scores

    def magnitudes(self) -> Floats:
        """By cell: its one number, or its row's Euclidean length (a magnetometer's total field)."""
        single = self.values.shape[2] == 1
        return np.where(
            self.seen, self.values[..., 0] if single else np.linalg.norm(self.values, axis=2), np.nan
        )

    def _deviations(self) -> Floats:
        return np.abs(standardised(self.values[self.seen]))

    def _keep(self, cell: tuple[int, int], values: Reading) -> None:
        if not self.values.size:
            self.values = np.zeros((*self.seen.shape, len(values)), np.float32)
        if len(values) == self.values.shape[2]:
            self.values[cell], self.seen[cell] = values, True


class NumberLayer(Layer):
    """For a thermometer, a magnetometer, or any row of numbers."""

    def add(self, cell: tuple[int, int], reading: Reading) -> None:
        self._keep(cell, block_means(reading, -(-len(reading) // _MOST_NUMBERS)))


def standardised(rows: Reading) -> Floats:
    """Each column less its median, over a spread that the anomalies themselves hardly change."""
    apart = rows.astype(np.float64) - np.median(rows, axis=0)
    # The mean keeps the spread above 0 where most values are the very same, as from a coarse converter.
    spread = np.maximum(_MAD_TO_SIGMA * np.median(np.abs(apart), axis=0), 0.25 * np.abs(apart).mean(axis=0))
    return apart / np.maximum(spread, 1e-30)


def span_of(values: ArrayLike) -> tuple[float, float]:
    """The ends of a colour scale that covers all but the rarest values."""
    low, high = np.nanpercentile(np.asarray(values), [0.1, 99.9]).tolist()
    return low, high if high > low else low + 1


def block_means(values: Reading, size: int) -> Reading:
    """The mean of each whole block of `size` along the last axis."""
    if size == 1:
        return values
    count = values.shape[-1] // size
    return values[..., : count * size].reshape(*values.shape[:-1], count, size).mean(axis=-1)
