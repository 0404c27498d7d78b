"""Depth profiles: one form for the traces of any radar, whatever its cables, gain, polarity and height.

A profile is the analytic (complex) trace from the ground's surface down, divided by the surface's echo. If
the antennas lie on the ground, the direct pulse between them takes the place of that echo.

A profile also holds the trace in the antennas' own frame: timed from the direct pulse, and divided by it.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats
from maps_core.looks import Reading
from maps_core.radar import argmax_near, direct_pulse, parabolic_offset

Complexes: TypeAlias = NDArray[np.complexfloating]

LIGHT = 299_792_458.0  # m/s
LEAD = 8  # samples of a profile that lie before the surface
DEPTHS = 96  # samples below the surface that are searched
SAMPLES = 136  # in a profile; the rest holds the tails of deep hyperbolas
LEVEL_LEAD, LEVEL_SAMPLES = 24, 160  # likewise for the trace in the antennas' frame
FAINT = 0.02  # of the surface's echo: about the soil's own clutter, and the unit of every echo's size

_CENTRE, _INTERVAL = 1.6e9, 0.05e-9  # Hz and s: the centre of the band and the sampling, at a scale of 1
_RISE = 1.2  # pulse lengths from the foot of a pulse to its top
_MEMORY = 32  # traces whose strongest echoes say where the surface usually is
_FAINTEST_SURFACE = 0.04  # of the direct pulse
_AIR_GAP = 0.35  # of the surface's echo; the envelope falls below this on the way through the air
_EMPTY_AIR = 0.1  # likewise, its median there; soil above a strong layer is never so quiet
_CLEAR = 0.2  # of the highest peak nearby; a lower one is a ripple
_STEADY = 0.7  # of a run's traces must hold a surface's echo, for the antennas to be in the air
_LOST = 10  # times the echo at the usual delay; no buried object is that bright, so the height has changed


@dataclass(frozen=True)
class Profile:
    """One trace in the common form."""

    echo: Complexes  # SAMPLES values, of which the one at LEAD is 1
    flight: float  # s from the direct pulse to the surface's echo; 0 for antennas on the ground
    bounce: float  # the size of the surface's echo, over that of the direct pulse
    level: Complexes  # LEVEL_SAMPLES values in the antennas' frame, at the finest resolution
    first: int  # samples from the direct pulse to the first of those


def scale_of(low: float, high: float) -> float:
    """The factor on every length and time in focusing, for a band in Hz. It is 1 for a radar near 1.6 GHz.

    It is a power of two, so that radars with similar bands give profiles on the same grid of delays.
    """
    return float(2.0 ** round(math.log2(2 * _CENTRE / (low + high))))


def centre_of(scale: float) -> float:
    """The nominal centre of the band, in Hz."""
    return _CENTRE / scale


def interval_of(scale: float) -> float:
    """Seconds between the samples of a profile."""
    return _INTERVAL * scale


class Profiler:
    """Turns one radar's readings into profiles through a run, and tracks the delay of the surface."""

    def __init__(
        self,
        spectrum_of: Callable[[Floats], Complexes],
        hertz: Floats,
        band: tuple[float, float],
        height: float | None = None,
        sharpening: Floats | float = 1.0,
    ) -> None:
        """`spectrum_of` gives a trace's spectrum at the evenly spaced `hertz`. `band` is the nominal one.

        `height` is the antennas' height in metres: 0 on the ground, or None to take it from the traces.
        `sharpening` multiplies the spectrum for `Profile.level`, to undo a window that widens the pulse.
        """
        self.scale = scale_of(*band)
        self._spectrum_of, self._hertz, self._height = spectrum_of, hertz, height
        self._count = 1 << (4 * len(hertz) - 1).bit_length()  # samples in an envelope
        self._step = 1 / (self._count * (hertz[1] - hertz[0]))  # s between them
        pulse = max(2 / (band[0] + band[1]), 1 / (band[1] - band[0]))
        self._pulse = max(round(pulse / self._step), 1)  # samples
        delays = (np.arange(SAMPLES) - LEAD) * interval_of(self.scale)
        self._transform = np.exp(2j * np.pi * np.outer(delays, hertz))
        delays = np.arange(LEVEL_SAMPLES) * interval_of(self.scale)
        self._level_transform = (sharpening * np.exp(2j * np.pi * np.outer(delays, hertz))).astype(
            np.complex64
        )
        self._flights: deque[int] = deque(maxlen=_MEMORY - 1)
        self._traces = self._heard = 0  # in the run so far, and those of them that held a surface's echo

    def profile(self, reading: Reading, learn: bool) -> Profile:
        """The profile of a valid reading. Unless `learn` is set, the reading is not remembered."""
        spectrum = self._spectrum_of(reading.astype(np.float64))
        envelope = np.abs(np.fft.ifft(spectrum, self._count))
        direct = direct_pulse(envelope, round(_RISE * self._pulse))
        envelope = np.roll(envelope, 1 - direct)  # the direct pulse is now at sample 1
        surface = 1 + self._flight(envelope[1 : self._count // 2], learn)
        start, end = (direct - 1 + peak + parabolic_offset(envelope, peak) for peak in (1, surface))
        shifted = spectrum * np.exp(2j * np.pi * end * self._step * self._hertz)
        # Not `@`: OpenBLAS spreads this product over threads, which takes 100 times as long on a busy board.
        echo = np.einsum("df,f", self._transform, shifted)
        flight = (end - start) * self._step
        first = round(flight / interval_of(self.scale)) - LEVEL_LEAD
        return Profile(
            (echo / (echo[LEAD] or 1)).astype(np.complex64),
            flight,
            float((envelope[surface] + 1e-30) / (envelope[1] + 1e-30)),
            self._level(spectrum, start * self._step, first),
            first,
        )

    def _level(self, spectrum: Complexes, direct: float, first: int) -> Complexes:
        """The trace from `first` samples after the direct pulse, which comes at `direct` seconds."""
        timed = spectrum * np.exp(2j * np.pi * direct * self._hertz)
        shifted = (
            timed * np.exp(2j * np.pi * first * interval_of(self.scale) * self._hertz) / (timed.sum() or 1)
        )
        return np.einsum("df,f", self._level_transform, shifted.astype(np.complex64))

    def _flight(self, envelope: Floats, learn: bool) -> int:
        """Samples from the direct pulse, with which `envelope` begins, to the surface; 0 on the ground.

        A mine can be brighter than the surface, so this is the peak nearest to the run's usual one.
        """
        if self._height == 0:
            return 0
        own = self._strongest(envelope)
        flights = sorted(flight for flight in (*self._flights, own) if flight)
        usual = flights[len(flights) // 4] if flights else 0  # a bright mine can only make it later
        near = self._nearest_peak(envelope, usual)
        surface = own if own and envelope[own] > _LOST * envelope[near] else near
        # Under antennas on the ground the strongest echo comes and goes, where a surface's is always there.
        heard = self._heard + bool(own and envelope[surface] >= _FAINTEST_SURFACE * envelope[0])
        in_air = self._height or heard > _STEADY * (self._traces + 1)
        if learn:
            self._flights.append(own)
            self._heard, self._traces = heard, self._traces + 1
        return surface if in_air else 0

    def _nearest_peak(self, envelope: Floats, usual: int) -> int:
        """The clear peak that is nearest to the sample `usual`; or that sample, if no peak is close."""
        reach = min(self._pulse, usual // 3)
        first = usual - reach
        around = envelope[first : usual + reach + 1]
        inner = around[1:-1]
        tops = (inner >= np.maximum(around[:-2], around[2:])) & (inner >= _CLEAR * around.max())
        peaks = first + 1 + np.flatnonzero(tops)
        return int(min(peaks, key=lambda peak: abs(peak - usual), default=usual))

    def _strongest(self, envelope: Floats) -> int:
        """The strongest echo that could be a surface, or 0 if there is none."""
        if self._height:
            expected = min(round(2 * self._height / LIGHT / self._step), len(envelope) - 1)
            return argmax_near(envelope, expected, min(2 * self._pulse, expected // 2))
        after_gap = np.minimum.accumulate(envelope) <= _AIR_GAP * envelope
        peak = int(np.argmax(envelope * (after_gap & (envelope >= _FAINTEST_SURFACE * envelope[0]))))
        air = envelope[2 * self._pulse : max(peak - 2 * self._pulse, 0)]
        cluttered = len(air) > self._pulse and np.median(air) > _EMPTY_AIR * envelope[peak]
        return 0 if cluttered else peak
