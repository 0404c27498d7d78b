"""What a stored map would show at another threshold. It changes no file, and it clears no new ground.

A model's envelope was validated at its own threshold. So a cell that a higher one would stop flagging is not
`no_detection`: it is unsurveyed.
"""

import numpy as np
from numpy.typing import NDArray

from maps_core.mapping.hazard_map import State
from maps_core.mapping.peaks import Peak, find_peaks, near_alarms, smoothed_scores
from maps_runs.look_index import LookIndex


def at_threshold(
    states: NDArray[np.int8], index: LookIndex, own: float, threshold: float
) -> tuple[NDArray[np.int8], list[Peak]]:
    """The cells' states and the detections. `states` are the stored ones, made at the threshold `own`."""
    plot, was_hazard, was_clear = index.rig.plot, states == State.HAZARD, states == State.NO_DETECTION
    # A reading beyond the trained range is a hazard at any threshold.
    fused = np.where(index.anomalous, np.fmax(index.scores, threshold), index.scores)
    beside = near_alarms(np.where(index.looked, fused, np.nan), plot, threshold)
    hazard = (smoothed_scores(fused, plot, threshold) >= threshold) | (beside & (was_clear | was_hazard))
    if threshold >= own:
        hazard &= was_hazard
    if threshold <= own:
        hazard |= was_hazard
    changed = np.select([hazard, was_clear], [State.HAZARD, State.NO_DETECTION], State.UNSURVEYED)
    return changed.astype(np.int8), find_peaks(fused, plot, threshold, least=threshold)
