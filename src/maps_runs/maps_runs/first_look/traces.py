"""A radar's traces as radargrams and depth slices, and the echoes that stand out at their depth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maps_core.aliases import Floats
from maps_core.looks import Reading
from maps_core.plot import Plot
from maps_runs.first_look.layer import Layer, block_means, standardised

WAVE_SPEED = 1e8  # m/s, in moist soil; dry sand is half as fast again, and wet clay a third slower
_KEPT_VALUES = 25_000_000  # in all; a large plot keeps fewer samples of each trace
_SAMPLES = 128, 1024  # the least and most that are kept of a trace
_SAMPLED = 2000  # traces that give the background
_BLOCK = 500  # traces that are transformed at once
_STRONG = 0.2  # of the strongest echo; the surface is the last such peak in the first half of the trace
_SLICES = 6
_MAX_TRACES = 1200  # across one radargram; more are stacked


@dataclass(frozen=True)
class DepthSlice:
    top: float  # m below the surface, at WAVE_SPEED
    bottom: float
    strength: Floats  # by cell: the echo's, over the median at this depth


class TraceLayer(Layer):
    """Its values are the traces, at `times` in seconds."""

    def __init__(self, delays: Floats, plot: Plot) -> None:
        super().__init__(plot)
        self.times, self._delays = delays, delays
        self._most = int(np.clip(_KEPT_VALUES // plot.cells, *_SAMPLES))
        self._span, self._merged = 0, 1  # the samples of a trace that are kept, and how many make one value

    def add(self, cell: tuple[int, int], reading: Reading) -> None:
        if len(reading) != len(self._delays):
            return
        if not self._span:
            self._span = (
                len(reading) if len(reading) <= 4 * _SAMPLES[1] else useful_span(reading, _SAMPLES[1])
            )
            self._merged = -(-self._span // self._most)
            self.times = block_means(self._delays[: self._span], self._merged)
        self._keep(cell, block_means(reading[: self._span], self._merged))

    @cached_property
    def background(self) -> Reading:
        """The median trace: the direct wave, the surface, and the ringing of the antennas."""
        rows, columns = (each[:: len(each) // _SAMPLED + 1] for each in np.nonzero(self.seen))
        return np.median(self.values[rows, columns], axis=0)

    def radargram(self, line: int, *, processed: bool, along_y: bool = False) -> Floats:
        """A row of cells, or a column, as (delay, trace) over its 96th percentile. NaN is a missing trace.

        If `processed`, it is less the median trace, and each delay is scaled to its usual strength.
        """
        cells = np.s_[:, line] if along_y else np.s_[line, :]
        traces = _stack(self.values[cells], self.seen[cells])
        if not self.seen[cells].any():
            return traces.T
        traces = traces - (self.background if processed else np.median(self.background))
        if processed:
            usual = np.nanmedian(np.abs(traces), axis=0)
            width = max(len(usual) // 16, 1)
            usual = np.convolve(usual, np.ones(width) / width, "same")
            traces = traces / (usual + 0.05 * usual.max() + 1e-30)
        return traces.T / (np.nanpercentile(np.abs(traces), 96) + 1e-30)

    def depth_slices(self, most: int = _SLICES) -> list[DepthSlice]:
        """One period of the pulse thick, from the surface down."""
        first = round(self._surface / self._half_period)
        thickness = self._half_period * (self.times[1] - self.times[0]) * WAVE_SPEED
        pairs = block_means(self._echoes[:, first:], 2)[:, :most]
        slices = []
        for number, echoes in enumerate(pairs.T):
            strength = np.full(self.seen.shape, np.nan)
            strength[self.seen] = echoes / (np.median(echoes) + 1e-30)
            slices.append(DepthSlice(number * thickness, (number + 1) * thickness, strength))
        return slices

    def time_below_surface(self, periods: int) -> float:
        """The two-way time that lies so many periods of the pulse after the surface, within the trace."""
        return float(self.times[min(self._surface + 2 * periods * self._half_period, len(self.times) - 1)])

    @cached_property
    def _surface(self) -> int:
        """The sample of the surface's echo."""
        envelope = _envelope(self.background)[: len(self.times) // 2 + 1]
        rising = np.diff(envelope, prepend=0) >= 0
        return int(np.flatnonzero((envelope >= _STRONG * envelope.max()) & rising)[-1])

    def _deviations(self) -> Floats:
        """Only an excess counts. Each delay has its own scale, which makes up for the soil's loss."""
        return standardised(self._echoes).clip(0)

    @cached_property
    def _half_period(self) -> int:
        """In samples, of the strongest frequency."""
        spectrum = np.abs(np.fft.rfft(self.background))[2:]
        cycles = 2 + int((spectrum * np.sqrt(np.arange(len(spectrum)) + 2)).argmax())
        return max(round(len(self.times) / cycles / 2), len(self.times) // 128, 1)

    @cached_property
    def _echoes(self) -> Reading:
        """(cells that were seen, half periods): the envelope of what the background does not explain."""
        rows, columns = np.nonzero(self.seen)
        blocks = (np.s_[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
        residuals = (self.values[rows[block], columns[block]] - self.background for block in blocks)
        return np.concatenate(
            [block_means(_envelope(each), self._half_period).astype(np.float32) for each in residuals]
        )


def _stack(traces: Reading, known: Reading) -> Reading:
    """Means of neighbouring traces, so that there are few enough to draw. A missing trace is all zeros."""
    groups = min(len(traces), _MAX_TRACES)
    starts = np.arange(groups) * len(traces) // groups
    counts = np.add.reduceat(known.astype(float), starts)
    return np.add.reduceat(traces, starts) / np.where(counts > 0, counts, np.nan)[:, None]


def useful_span(trace: Reading, least: int) -> int:
    """A sweep of many points gives a trace that is mostly silence. This is twice the part with its energy."""
    energy = np.cumsum(trace[: len(trace) // 2].astype(np.float64) ** 2)
    return max(2 * int(np.searchsorted(energy, 0.99 * energy[-1])), least)


def _envelope(traces: Reading) -> Reading:
    """The size of the analytic signal, without the trace's mean."""
    spectrum = np.fft.rfft(traces)
    spectrum[..., 0] = 0
    return 2 * np.abs(np.fft.ifft(spectrum, traces.shape[-1]))
