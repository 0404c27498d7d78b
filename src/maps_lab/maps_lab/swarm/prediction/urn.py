"""A swarm urn, after Hamann (2013): a Markov chain on the number of honest agents that are right.

An agent changes its opinion at a rate that depends only on whether it is right, and on the share of the other
agents that disagree with it. Those two feedback curves are fitted to observed changes of opinion.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import expm
from scipy.optimize import minimize
from scipy.special import xlogy
from scipy.stats import binom

from maps_core.aliases import Floats

_DEGREE = 3  # of the curves, which are Bernstein polynomials


class Changes(NamedTuple):
    """What was observed of one swarm. Columns are the number of right agents, from none to all the honest."""

    liars: int
    counts: Floats  # (2, honest + 1): changes of opinion by wrong agents, and by right ones
    minutes: Floats  # (honest + 1,): the time spent in each state

    @property
    def exposure(self) -> Floats:
        """Agent-minutes, in the layout of `counts`."""
        return holders(len(self.minutes) - 1) * self.minutes


class Forecast(NamedTuple):
    """How episodes end."""

    right: float  # the share in which most honest agents end right
    minutes: float  # the mean time until they all agree, or until the time limit


def holders(honest: int) -> Floats:
    """(2, honest + 1): the numbers of wrong and of right honest agents in each state."""
    right = np.arange(honest + 1.0)
    return np.stack([honest - right, right])


@dataclass(frozen=True)
class Urn:
    """The two feedback curves, and the weight of a liar."""

    coefficients: Floats  # (2, degree + 1), in changes a minute: for a wrong agent, and for a right one
    liar_weight: float  # how many wrong honest agents a liar counts as

    def dissent(self, honest: int, liars: int) -> Floats:
        """(2, honest + 1): the share of the others that disagree with a wrong agent, and with a right one."""
        wrong, right = holders(honest)
        lying = self.liar_weight * liars
        return np.minimum(np.stack([right, wrong + lying]) / (honest - 1 + lying), 1)

    def rates(self, dissent: Floats) -> Floats:
        """Changes a minute by one wrong agent (row 0) and by one right agent (row 1)."""
        basis = binom.pmf(np.arange(_DEGREE + 1), _DEGREE, dissent[..., None])
        return (basis * self.coefficients[:, None]).sum(axis=-1)

    def forecast(self, honest: int, liars: int, limit: float) -> Forecast:
        """Solve the chain from random opinions until all the honest agree, or for `limit` minutes."""
        up, down = holders(honest) * self.rates(self.dissent(honest, liars))
        generator = np.diag(up[:-1], 1) + np.diag(down[1:], -1) - np.diag(up + down)
        generator[[0, -1]] = 0
        # The extra column integrates the probability that the swarm is still undecided.
        generator = np.pad(generator, (0, 1))
        generator[1:honest, -1] = 1
        states = np.arange(honest + 1)
        *final, minutes = np.append(binom.pmf(states, honest, 0.5), 0) @ expm(generator * limit)
        return Forecast(float(np.clip(np.dot(final, 2 * states > honest), 0, 1)), float(minutes))

    def tipping_share(self, agents: int, limit: float) -> float | None:
        """The share of liars at which half the episodes end right. None if more do, up to half liars."""
        before = 0.0
        for liars in range(min(agents // 2, agents - 2) + 1):
            right = self.forecast(agents - liars, liars, limit).right
            if right < 0.5:
                return (liars - (0.5 - right) / (before - right)) / agents if liars else 0.0
            before = right
        return None


def fit(observed: Sequence[Changes]) -> Urn:
    """The urn of greatest Poisson likelihood. At least one change must have been observed."""
    total = sum(changes.counts.sum() for changes in observed)
    mean_rate = total / sum(changes.exposure.sum() for changes in observed)

    def urn_of(values: Floats) -> Urn:
        return Urn(mean_rate * values[:-1].reshape(2, -1), float(values[-1]))

    def surprise(values: Floats) -> float:
        urn, loss = urn_of(values), 0.0
        for changes in observed:
            rates = urn.rates(urn.dissent(len(changes.minutes) - 1, changes.liars))
            loss += (rates * changes.exposure - xlogy(changes.counts, rates)).sum()
        return loss / total

    start = np.ones(2 * (_DEGREE + 1) + 1)
    options = {"ftol": 1e-13, "gtol": 1e-8}
    return urn_of(minimize(surprise, start, bounds=[(1e-6, 1e3)] * len(start), options=options).x)
