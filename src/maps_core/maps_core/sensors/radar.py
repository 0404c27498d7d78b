"""A stepped-frequency ground-penetrating radar, whose reading is an A-scan (see `maps_core.radar`).

The trace is shifted and scaled so that the surface echo, or bounce, is 1 at a delay of 0. That cancels the
cables, the gain and the height of the ground. The run's median trace is then subtracted, which leaves the
residual. Its phase tells a void or plastic, whose permittivity is below the soil's, from metal and roots,
whose echo has the opposite sign. Delays are in range cells, of 1 / bandwidth each.
"""

import math
from abc import abstractmethod
from functools import partial

import numpy as np

from maps_core.aliases import Floats
from maps_core.errors import UserError
from maps_core.focusing.profiles import Profiler
from maps_core.looks import Look, Reading
from maps_core.radar import (
    Sweep,
    a_scan,
    argmax_near,
    cable_shift,
    delays,
    envelope_of,
    frequencies,
    parabolic_offset,
    spectrum_of,
)
from maps_core.sensors import AgentSettings, Drift, Features, SensorKind
from maps_core.sensors._background import Background, Neighbours, median

_PER_CELL = 8  # samples in a range cell
_CELLS = 12  # range cells below the surface that are analysed
_SHALLOWEST = 1  # cells; a shallower echo cannot be told from the surface echo
_AROUND = (-2, -1, 1, 2, 3)  # cells from the strongest echo, where a body's other face would be
_THICKNESSES = np.arange(2, 22, 2)  # samples from a body's top face to its bottom one
_TOPS = np.arange(_PER_CELL // 2, 8 * _PER_CELL)  # the samples that are tried as a top face
_FACES = np.arange(-4, 24, 2)  # samples from the top face at which the waveform is a feature
_BOTTOM_RATIO = 0.7  # the amplitude of the bottom face's echo over that of the top one's
_CLUTTER = 0.02  # the residual's unit, as a share of the surface echo: about the soil's own clutter
# The surface echo is the last peak above this share of the highest. The direct pulse comes before it.
_SURFACE_LEVEL = 0.35
_BANDS = (1, 3, 5, 7, 9)  # cells at which each band of depth begins
_SOIL_SHARE = 0.4  # the share of the looks that is taken to hold nothing but soil
_SKIN = np.arange(1, 28, 2)  # samples; the echo of a mine just under the surface merges with the bounce
_TAPER = 0.2  # a sharpened trace keeps the Hann window raised to this power
_BODY = (
    *("body", "body_delay", "body_thickness", "body_share"),
    *(f"body_fit_{thickness}" for thickness in _THICKNESSES),
    *(f"body_wave_{sample}".replace("-", "minus") for sample in _FACES),
)

# The features that describe the run's soil, as logs. Each value is the change that still counts as the same
# soil.
SOIL = {"soil_bounce": 0.015} | {f"soil_speckle_{top}": 0.015 for top in _BANDS}
SOIL_LOOKS = "soil_looks"  # how many looks those are estimated from, as a share of _SOIL_MEMORY
_SOIL_MEMORY = 256
_ANALYSER_STOP, _ANALYSER_POINTS = 6.3e9, 1024  # the limits of a LiteVNA


class RadarKind(SensorKind):
    """Any ground-penetrating radar. Its looks can be focused; see `maps_core.focusing`."""

    antennas = True
    drift = Drift.NOTHING

    @abstractmethod
    def profiler(self) -> Profiler:
        """A new converter from its readings to depth profiles, which has seen no reading."""


class Kind(RadarKind):
    geometry_settings = ("footprint", "sweep")

    def profiler(self) -> Profiler:
        sweep = self.agent.sweep
        spectrum = partial(spectrum_of, sweep=sweep, wrapped=True)
        return Profiler(
            spectrum, frequencies(sweep), (sweep.start, sweep.stop), sharpening=_sharpening(sweep)
        )

    def features(self) -> Features:
        return RadarFeatures(self.agent)

    def health_signs(self, reading: Reading) -> tuple[float, ...]:
        """The direct pulse between the antennas, and the noise at delays from which no echo comes."""
        trace, count, sweep = reading.astype(np.float64), len(reading), self.agent.sweep
        if trace.shape == delays(sweep).shape:
            trace = np.roll(trace, -cable_shift(envelope_of(spectrum_of(trace, sweep), count), sweep))
        direct, late = trace[: count // 16 + 1], trace[count // 2 : 7 * count // 8 + 1]
        return float(np.abs(direct).max()), float(late.std())

    def delays(self) -> Floats:
        return delays(self.agent.sweep)

    def check_drivable(self) -> None:
        sweep = self.agent.sweep
        if not self.agent.driver and (sweep.stop > _ANALYSER_STOP or sweep.points > _ANALYSER_POINTS):
            raise UserError(
                f"{self.agent.name}: sweep: the built-in analyser takes at most {_ANALYSER_POINTS} points, "
                "up to "
                f"{_ANALYSER_STOP / 1e9:g} GHz; narrow the sweep, or name a class of your own under 'driver'"
            )

    def calibrated_settings(self) -> list[object]:
        return [self.agent.sweep]


class SoilFeatures:
    """The `SOIL` features: the median surface echo, and the speckle in each band of depth.

    The surface echo depends on the soil's moisture, and the speckle on its grain and its attenuation.
    """

    names = (*SOIL, SOIL_LOOKS)

    def __init__(self) -> None:
        self._soils = Background(_SOIL_MEMORY)

    def extract(self, angle: float, bounce: float, magnitude: Floats, learn: bool) -> Floats:
        """`bounce` is the log of the surface echo, and `magnitude` the residual's, from the surface down."""
        speckle = np.add.reduceat(magnitude, np.multiply(_BANDS, _PER_CELL)) + 1e-3
        history = self._soils.history(angle, np.r_[speckle[:-1].sum(), bounce, np.log(speckle)], learn)
        # Buried things only add to the speckle, so the quietest looks are the soil's own.
        soil_looks = history[history[:, 0].argsort(kind="stable")[: math.ceil(_SOIL_SHARE * len(history))]]
        return np.r_[median(history[:, 1]), soil_looks[:, 2:].mean(axis=0), len(history) / _SOIL_MEMORY]


class RadarFeatures:
    """The features of an A-scan, in these groups. Most amplitudes are compressed by arcsinh.

    - `raw_...`: the trace's RMS, peak and log energy.
    - `bounce`, `bounce_excess`: the log amplitude of the surface echo, and the same less its median.
    - `strongest`, `strongest_delay`, `phase_...`: the residual's highest peak.
    - `upright`, `inverted`: its greatest values with the surface echo's sign, and with the opposite sign.
    - `clutter`: the median over recent looks of its log mean magnitude.
    - `cos_N`, `sin_N`, `beside_N`: the baseband residual N cells from that peak, relative to the peak; and
      its magnitude there.
    - `echo_N`: the residual's mean magnitude in range cell N.
    - `body...`: matched filters for a thin buried body; see `_matched_filter`.
    - `near_...`, `next_...`: the same echoes in neighbouring looks; see `_neighbour_features`.
    - `settled`: 1 − 1 / √n, for a background of n looks.
    - `whole_...`: the profile and matched filter without background subtraction; see `_against_ideal`.
    - `sharp_...`, `skin_N`: the matched filter and the shallowest samples at a finer resolution; see
      `_sharpened`.
    - `soil_...`: statistics of the run's soil for the novelty check; see `SoilFeatures`.
    """

    names: tuple[str, ...] = (
        *("raw_spread", "raw_peak", "raw_energy"),
        *("bounce", "bounce_excess", "strongest", "strongest_delay", "upright", "inverted"),
        *("phase_cos", "phase_sin", "clutter"),
        *(f"{part}_{cell}".replace("-", "minus") for part in ("cos", "sin", "beside") for cell in _AROUND),
        *(f"echo_{cell}" for cell in range(_CELLS)),
        *_BODY,
        *("near_upright", "near_inverted", "near_body"),
        *("next_body", "next_thickness", "next_share", "next_step"),
        *("near_count", "settled"),
        *(f"whole_{cell}" for cell in range(_CELLS)),
        *("whole_body", "whole_delay", "whole_thickness", "whole_share"),
        *(f"sharp_{name}" for name in _BODY),
        *(f"skin_{sample}" for sample in _SKIN),
        *SoilFeatures.names,
    )

    def __init__(self, agent: AgentSettings) -> None:
        self._sweep = sweep = agent.sweep
        self._delays, self._frequencies = delays(sweep), frequencies(sweep)
        self._cell = 1 / (sweep.stop - sweep.start)
        self._depths = np.arange(_CELLS * _PER_CELL) / _PER_CELL
        self._inverse_dft = np.exp(2j * np.pi * np.outer(self._depths * self._cell, self._frequencies))
        self._to_baseband = np.exp(-1j * np.pi * (sweep.start + sweep.stop) * self._depths * self._cell)
        window, self._sharpen = _window(sweep), _sharpening(sweep)
        ideal, sharp = (self._subsurface(each, 0.0)[0] for each in (window, window * self._sharpen))
        self._norms, self._sharp_norms = (
            np.sqrt(1 + _BOTTOM_RATIO**2 - 2 * _BOTTOM_RATIO * pulse.real[_THICKNESSES])
            for pulse in (ideal, sharp)
        )
        # Until the run has its own looks, the background is the ideal surface echo.
        self._sharp_echoes = Background(64, np.tile(sharp.real, (4, 1)))
        self._surfaces = Background(32)
        self._echoes = Background(64, np.tile(ideal.view(np.float64), (4, 1)))
        self._ideal = ideal
        self._levels, self._soil = Background(64), SoilFeatures()
        self._neighbours = Neighbours(agent.footprint / 2, 6)

    def accepts(self, reading: Reading) -> bool:
        return reading.shape == self._delays.shape and 1e-9 < np.abs(reading).max() < 1e9

    def extract(self, look: Look, angle: float, reading: Reading, learn: bool) -> list[float]:
        # Find the surface, and resample the trace from there down.
        trace = reading.astype(np.float64)
        spectrum = spectrum_of(trace, self._sweep)
        envelope = envelope_of(spectrum, len(trace))
        cables = cable_shift(envelope, self._sweep)
        if not 0 <= cables <= len(trace) // 2:
            spectrum = spectrum_of(trace, self._sweep, wrapped=True)
            envelope = envelope_of(spectrum, len(trace))
        surface = self._surface_delay(angle, envelope, cables, learn)
        echo, bounce = self._subsurface(spectrum, surface)
        # Subtract the background.
        background = median(self._echoes.history(angle, echo.view(np.float64), learn)).view(np.complex128)
        residual = (echo - background) / _CLUTTER
        magnitude = np.abs(residual)
        levels = np.log([bounce, magnitude[_SHALLOWEST * _PER_CELL :].mean() + 0.01])
        history = self._levels.history(angle, levels, learn)
        median_bounce, clutter = median(history)

        # Measure the strongest echo, with its phase corrected for the part of a sample that its peak is off
        # by.
        first = _SHALLOWEST * _PER_CELL
        top = first + int(magnitude[first:].argmax())
        beside = np.clip(top + _PER_CELL * np.array(_AROUND), 0, len(magnitude) - 1)
        shift = parabolic_offset(magnitude, top) / _PER_CELL * self._cell
        phase = residual[top] * np.exp(2j * np.pi * self._frequencies.mean() * shift) / (magnitude[top] + 0.1)
        baseband = residual * self._to_baseband
        relative = baseband[beside] * baseband[top].conjugate() / (magnitude[top] ** 2 + 0.1)
        energy = trace @ trace
        peaks = np.arcsinh([residual.real[first:].max(), -residual.real[first:].min()])
        body = self._matched_filter(residual.real, self._norms)
        return np.concatenate(
            [
                [np.sqrt(energy / len(trace)), np.abs(trace).max(), np.log(energy)],
                [levels[0], levels[0] - median_bounce, np.arcsinh(magnitude[top]), self._depths[top]],
                peaks,
                [phase.real, phase.imag, clutter],
                np.arcsinh(np.concatenate([relative.real, relative.imag, magnitude[beside]])),
                _depth_profile(magnitude),
                body,
                self._neighbour_features(look, angle, np.concatenate([peaks, body[:4]]), learn),
                # Early in a run, the background's own error looks like an echo.
                [1 - 1 / np.sqrt(len(history))],
                self._against_ideal(echo),
                self._sharpened(angle, spectrum, surface, learn),
                self._soil.extract(angle, levels[0], magnitude, learn),
            ]
        ).tolist()

    def _matched_filter(self, wave: Floats, norms: Floats) -> Floats:
        """The `_BODY` features: matched filters for a body whose permittivity is below the soil's.

        Each template is an inverted echo from the top face and a weaker upright one from the bottom face. The
        two overlap in anything as thin as a mine, so neither is a peak of its own. The delay between them
        tells a mine from a burrow.

        Returns the best template's response, delay, thickness and share of the trace's amplitude; the best
        response at each thickness; and the waveform round the top face. `norms` holds the templates' norms.
        """
        fits = (_BOTTOM_RATIO * wave[_TOPS[:, None] + _THICKNESSES] - wave[_TOPS, None]) / norms
        depth, thickness = divmod(int(fits.argmax()), len(_THICKNESSES))
        best, top = max(float(fits[depth, thickness]), 0.0), _TOPS[depth]
        share = best / (np.sqrt(wave @ wave / _PER_CELL) + 0.1)
        return np.concatenate(
            [
                [np.arcsinh(best), top / _PER_CELL, _THICKNESSES[thickness] / _PER_CELL, share],
                np.arcsinh(fits.max(axis=0) / (best + 0.5)),
                np.arcsinh(wave[top + _FACES] / (best + 0.5)),
            ]
        )

    def _against_ideal(self, echo: Reading) -> Floats:
        """The depth profile and the best matched filter, with only an ideal surface echo subtracted.

        A mine that is wide enough to become the run's median trace still shows in these.
        """
        residual = (echo - self._ideal) / _CLUTTER
        return np.r_[_depth_profile(np.abs(residual)), self._matched_filter(residual.real, self._norms)[:4]]

    def _sharpened(self, angle: float, spectrum: Reading, surface: float, learn: bool) -> Floats:
        """The matched filters and the shallowest samples, with most of the Hann window divided out.

        The pulse is then narrower, which resolves a thin body's two faces better.
        """
        wave = self._subsurface(spectrum * self._sharpen, surface)[0].real
        residual = (wave - median(self._sharp_echoes.history(angle, wave, learn))) / _CLUTTER
        return np.r_[self._matched_filter(residual, self._sharp_norms), np.arcsinh(residual[_SKIN])]

    def _neighbour_features(self, look: Look, angle: float, own: Floats, learn: bool) -> list[float]:
        """Features of the nearby looks. A mine is wider than speckle, so they show it too, at the same delay.

        `own` is this look's `upright`, `inverted` and first four `_BODY` features. Returns the neighbours'
        means of the first three; the response, thickness and share of the neighbour with the best body; how
        far its delay is from this look's; and the number of neighbours.
        """
        near = self._neighbours.near(look, angle, own, learn)
        body, delay, thickness, share = near[near[:, 2].argmax(), 2:]
        delay_difference, count = min(abs(delay - own[3]), 2), min(len(near), 4)
        return [*near[:, :3].mean(axis=0), body, thickness, share, delay_difference, count]

    def _surface_delay(self, angle: float, envelope: Floats, cables: int, learn: bool) -> float:
        """The delay of the surface echo, in seconds.

        It is the peak nearest the run's median surface delay, since a mine's echo can be stronger. The trace
        is periodic, and long cables can put the echo on either side of where its ends meet.
        """
        count = len(envelope)
        half = np.roll(envelope, -cables)[: count // 2]  # later samples wrap round to before the pulse left
        strong = np.flatnonzero(half >= _SURFACE_LEVEL * half.max())
        reach = round(self._cell / self._delays[1])
        last = argmax_near(envelope, cables + int(strong[-1]) - reach, reach)
        background = self._surfaces.history(angle, np.array([float(last)]), learn)[:, 0]
        background = last + (background - last + count // 2) % count - count // 2
        peak = argmax_near(envelope, int(np.sort(background)[(len(background) - 1) // 2]), reach)
        offset = parabolic_offset(envelope.take([peak - 1, peak, peak + 1], mode="wrap"), 1)
        return (peak + offset) * self._delays[1]

    def _subsurface(self, spectrum: Reading, surface: float) -> tuple[Reading, float]:
        """The complex trace from the surface down, divided by the surface echo; and that echo's magnitude."""
        shifted = spectrum * np.exp(2j * np.pi * surface * self._frequencies)
        # Not `@`: OpenBLAS spreads this product over threads, which takes 100 times as long on a busy board.
        echo = np.einsum("df,f", self._inverse_dft, shifted)
        bounce = abs(echo[0]) + 1e-30
        return echo * (echo[0].conjugate() / bounce**2), bounce


def _window(sweep: Sweep) -> Reading:
    """The spectrum of a perfect reflector, which is the Hann window."""
    return spectrum_of(a_scan(np.ones(sweep.points, np.complex128), sweep).astype(np.float64), sweep)


def _sharpening(sweep: Sweep) -> Floats:
    """The weights that divide most of the Hann window out of a spectrum."""
    window = _window(sweep)
    return np.abs(window / np.abs(window).max()) ** (_TAPER - 1)


def _depth_profile(magnitude: Floats) -> Floats:
    """The mean magnitude in each range cell, compressed by arcsinh."""
    return np.arcsinh(magnitude.reshape(_CELLS, _PER_CELL).mean(axis=1))
