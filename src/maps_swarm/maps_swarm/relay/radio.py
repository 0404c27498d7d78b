"""The radio model: power falls with the square of distance, and obstacles do not weaken it."""

import math

from maps_swarm.compiling import helper

RANGE = 25.0  # m at which half the beacons are received, and within which two radios count as linked
_AT_ONE_METRE = -60.0  # dBm
SENSITIVITY = _AT_ONE_METRE - 20 * math.log10(RANGE)  # dBm; a weaker beacon is lost


@helper
def rssi_at(distance: float) -> float:
    """The mean signal strength in dBm. It rises no further within a metre."""
    return _AT_ONE_METRE - 20 * math.log10(max(distance, 1.0))


@helper
def distance_at(rssi: float) -> float:
    """The distance in metres at which the mean signal has this strength."""
    return math.pow(10.0, (_AT_ONE_METRE - rssi) / 20)
