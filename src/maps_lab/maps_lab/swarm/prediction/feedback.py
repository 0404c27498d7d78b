"""Which mixes of positive feedback, negative feedback and fluctuation can decide (Khaluf and Hamann, 2016).

Each model has two populations, or marbles of two colours. Its `step` takes their sizes as (2, runs), and
returns the next sizes. Without fluctuation it is an Euler step of an ordinary differential equation.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from maps_core.aliases import Floats
from maps_core.noise import keyed_rng

STEPS, RUNS = 2000, 200
DECIDED = 0.8  # the share that counts as a decision
TIE, LEAD = (10.0, 10.0), (12.0, 8.0)  # the starting sizes
_RATE = 0.005  # of the differential equations, per step
_CAPACITY = 10.0  # of logistic growth, so that `LEAD` starts on both sides of it


def competition(sizes: Floats, random: Generator, gain: float) -> Floats:
    """ȧ = −ḃ = g a b (a − b) / (a + b)². With a positive gain g the larger population grows."""
    a, b = sizes
    flow = _RATE * gain * a * b * (a - b) / (a + b) ** 2
    return np.stack([a + flow, b - flow])


def logistic(sizes: Floats, random: Generator) -> Floats:
    """Each population grows as ȧ = a (1 − a / K), toward the carrying capacity K."""
    return sizes + _RATE * sizes * (1 - sizes / _CAPACITY)


def _draw(sizes: Floats, random: Generator, power: float) -> Floats:
    """A 1 for the colour that each run draws, with probability proportional to its number to this power."""
    weights = sizes**power
    first = random.random(sizes.shape[1]) * weights.sum(axis=0) < weights[0]
    return np.stack([first, ~first]).astype(float)


def polya(sizes: Floats, random: Generator, power: float) -> Floats:
    """Add a marble of the colour drawn. `power` is the strength of the positive feedback."""
    return sizes + _draw(sizes, random, power)


def inverted_polya(sizes: Floats, random: Generator) -> Floats:
    """Add a marble of the other colour than the one drawn."""
    return sizes + _draw(sizes, random, 1)[::-1]


def finite_urn(sizes: Floats, random: Generator, reversal: float) -> Floats:
    """Replace a random marble by one of a colour drawn with power 2, or with chance `reversal` the other."""
    drawn = _draw(sizes, random, 2)
    added = np.where(random.random(sizes.shape[1]) < reversal, drawn[::-1], drawn)
    return sizes + added - _draw(sizes, random, 1)


@dataclass(frozen=True)
class Model:
    """A model, and which of the three components it has."""

    name: str
    positive: bool
    negative: bool
    fluctuation: bool
    step: Callable[[Floats, Generator], Floats]


MODELS = (
    Model("constant populations", False, False, False, partial(competition, gain=0)),
    Model("competing populations", True, False, False, partial(competition, gain=1)),
    Model("balancing populations", False, True, False, partial(competition, gain=-1)),
    Model("logistic growth", True, True, False, logistic),
    Model("Pólya urn, power 0", False, False, True, partial(polya, power=0)),
    Model("Pólya urn, power 1", True, False, True, partial(polya, power=1)),
    Model("Pólya urn, power 2", True, False, True, partial(polya, power=2)),
    Model("finite urn", True, False, True, partial(finite_urn, reversal=0)),
    Model("inverted Pólya urn", False, True, True, inverted_polya),
    Model("finite urn with reversals", True, True, True, partial(finite_urn, reversal=0.15)),
)


@dataclass(frozen=True)
class Abilities:
    """The shares of a model's runs that do each thing."""

    breaks_tie: float  # from a tie, one option reaches `DECIDED`
    amplifies_lead: float  # from a lead of 60 to 40, the leader is the first to reach it
    switches: float  # from a tie, each option reaches it in turn


def shares(model: Model, start: tuple[float, float], seed: int) -> Floats:
    """(steps, runs): the first option's share."""
    random, sizes = keyed_rng("feedback", seed, model.name, *start), np.repeat(start, RUNS).reshape(2, RUNS)
    history = np.empty((STEPS, RUNS))
    for step in range(STEPS):
        history[step] = sizes[0] / sizes.sum(axis=0)
        sizes = model.step(sizes, random)
    return history


def abilities(from_tie: Floats, from_lead: Floats) -> Abilities:
    """Measure a model from its `shares` after each start."""
    first, second = (from_tie >= DECIDED).any(axis=0), (1 - from_tie >= DECIDED).any(axis=0)
    decided_at = (np.maximum(from_lead, 1 - from_lead) >= DECIDED).argmax(axis=0)
    led = from_lead[decided_at, np.arange(from_lead.shape[1])] >= DECIDED
    return Abilities(float((first | second).mean()), float(led.mean()), float((first & second).mean()))
