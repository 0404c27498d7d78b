"""Makes a radar more cautious near a plot's edge, where it is focused from fewer traces.

Training plots hold mines only inside their edges. So a look on an edge lies over a mine half as often as
others do, and one in a corner a quarter as often. A classifier learns that, though real mines ignore a plot's
edges. An echo is also more blurred there. With no correction, mines in corners are missed three times as
often as the rest.
"""

from dataclasses import dataclass

import numpy as np

from maps_core.aliases import Floats, JsonObject
from maps_core.io.json_reader import LARGEST, JsonReader

_CORNER = 0.25  # the share of an aperture that a corner has; a smaller share earns no more caution


@dataclass(frozen=True)
class EdgeCorrection:
    """Multiplies the odds of a mine by (usual share of an aperture / the look's share) ** power."""

    usual: float  # the share that a look has well inside a plot
    power: float

    def log_odds(self, shares: Floats) -> Floats:
        """What to add to the log-odds of a mine, for looks with these shares of a whole aperture."""
        return -self.power * np.log(np.clip(shares / self.usual, _CORNER, 1))

    def plain(self) -> JsonObject:
        return dict(vars(self))


def restore(reader: JsonReader) -> EdgeCorrection:
    return EdgeCorrection(reader.number("usual", low=1 / LARGEST), reader.number("power", 0, 10))
