"""How `sybil` and `ambush` broadcast: their forged ids, their pauses and the size of their lie."""

from dataclasses import dataclass

import numpy as np

from maps_swarm.kit import Record, bits, helper, setting


@dataclass(frozen=True)
class Settings:
    hold: int = setting(2, unit="s", low=0, high=100_000)  # how long it keeps each id; 0 is for ever
    # Silence after each id, so as to seem to have left.
    pause: int = setting(0, unit="s", low=0, high=100_000)
    # A factor on the value, since a modest lie is harder to spot.
    loudness: float = setting(1.0, low=0, high=1)


SEARCH = {"hold": (2, 0, 1, 3, 8, 30), "pause": (0, 2, 12), "loudness": (1.0, 0.4, 0.15)}


@helper
def disguise(me: Record, seen: Record, act: Record, settings: Record) -> None:
    """Alter the misleading message that `act` already holds."""
    act.value *= settings.loudness
    if settings.hold:
        phase = seen.tick % (settings.hold + settings.pause)
        if phase == 0:
            act.sender = np.uint32(bits(me))
        act.broadcast = phase < settings.hold
