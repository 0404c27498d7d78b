"""Information gathering (Nagi, section 3.4.3): an agent's own looks, the pool D(t) and its margin λ."""

from collections.abc import Hashable
from dataclasses import dataclass

from maps_core.looks import MINE, Probabilities


class Accumulator:
    """One agent's looks at one thing. Its opinion is their sum, kept as a mean and a count."""

    def __init__(self) -> None:
        self._looks: dict[Hashable, Probabilities] = {}

    def add(self, view: Hashable, probabilities: Probabilities) -> tuple[Probabilities, int]:
        """Over this view and those first taken before it. One that is given again replaces itself."""
        self._looks[view] = probabilities
        count = list(self._looks).index(view) + 1
        counted = list(self._looks.values())[:count]
        return tuple(sum(column) / count for column in zip(*counted, strict=True)), count


@dataclass(frozen=True)
class Leaning:
    """The class with most evidence, and λ, its lead over the next."""

    best: int
    margin: float


def leaning(fused: Probabilities, looks: int, threshold: float | None = None) -> Leaning:
    """Equations 3.4 and 3.5, with D = looks × Ω over the latest opinion of each agent.

    With the mean as Ω, that is the text's sum. With a mine `threshold`, the two classes are first weighted by
    their costs, so that λ is 0 where Ω is at the threshold rather than at one half.
    """
    if threshold is not None:
        mine, clear = fused[MINE] * (1 - threshold), (1 - fused[MINE]) * threshold
        lead = abs(mine - clear) / (mine + clear) if mine + clear else 0.0
        return Leaning(MINE if fused[MINE] >= threshold else 1 - MINE, looks * lead)
    best, second = sorted(range(len(fused)), key=lambda index: -fused[index])[:2]
    return Leaning(best, looks * (fused[best] - fused[second]))
