"""Figures of a reading that say more of the sensor than of the ground. Each opinion carries them."""

import math

import cv2
import numpy as np

from maps_core.looks import Reading
from maps_core.radar import cable_shift, delays, envelope_of, spectrum_of
from maps_core.rig import Sweep

LEVEL, NOISE = 0, 1  # the rest, which no offset changes, help to predict the level
MOST = 5

# Immerkær's (1996) mask, which passes pixel noise and cancels slopes and edges.
_SPECKLE = np.outer([1, -2, 1], [1, -2, 1]).astype(np.float32)
_DEFAULT_SWEEP = Sweep()


def vitals(kind: str, reading: Reading, sweep: Sweep = _DEFAULT_SWEEP) -> tuple[float, ...]:
    """A thermometer has only a level. A metal detector or a user's own sensor has nothing that is steady."""
    if kind in ("values", "metal_detector") or not (reading.size and np.isfinite(reading).all()):
        return ()
    if kind == "thermometer":
        return (float(reading[0]),)
    if kind in ("camera", "radiometric"):
        noise = np.abs(cv2.filter2D(reading, cv2.CV_32F, _SPECKLE)).mean(dtype=np.float64)
        level = float(reading.mean())
        centred = reading.ravel() - level
        spread = math.sqrt((centred * centred).mean())
        lean = (centred * np.abs(centred)).mean() / (spread + 1e-9)
        if kind == "radiometric":
            # Clouds and its shutter move its level by kelvins, and no contrast depends on that. So the level
            # is not watched for drift, and only helps to predict a thermometer's. The sun also scales the
            # ground's fine texture, so noise is taken as a share of the spread.
            return 0.0, float(noise) / (spread + 1e-9), spread, float(lean), level
        hue = [float(reading[..., 2].mean()) - level] if reading.ndim == 3 else []
        return level, float(noise), spread, float(lean), *hue
    # The pulse from one antenna straight to the other comes before any echo, and none comes from far below.
    trace, count = reading.astype(np.float64), len(reading)
    if trace.shape == delays(sweep).shape:
        trace = np.roll(trace, -cable_shift(envelope_of(spectrum_of(trace, sweep), count), sweep))
    return float(np.abs(trace[: count // 16 + 1]).max()), float(trace[count // 2 : 7 * count // 8 + 1].std())
