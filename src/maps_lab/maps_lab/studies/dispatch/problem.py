"""The ten-unit dynamic economic emission dispatch problem of Basu (2008).

A schedule is an array (..., 24 hours, 10 units) of outputs in MW. It must meet each hour's demand and
transmission loss, within each unit's limits of output and of change from one hour to the next.
"""

import itertools

import numpy as np

from maps_core.aliases import Floats

# fmt: off
_UNITS = np.array([
    # P_min, P_max and the ramp limit in MW; a, b, c, d and e for fuel; α, β, γ, η and δ for emissions
    (150, 470, 80,  786.7988, 38.5397, 0.1524, 450, 0.041, 103.3908, -2.4444, 0.0312, 0.5035, 0.0207),
    (135, 470, 80,  451.3251, 46.1591, 0.1058, 600, 0.036, 103.3908, -2.4444, 0.0312, 0.5035, 0.0207),
    ( 73, 340, 80, 1049.9977, 40.3965, 0.0280, 320, 0.028, 300.3910, -4.0695, 0.0509, 0.4968, 0.0202),
    ( 60, 300, 50, 1243.5311, 38.3055, 0.0354, 260, 0.052, 300.3910, -4.0695, 0.0509, 0.4968, 0.0202),
    ( 73, 243, 50, 1658.5696, 36.3278, 0.0211, 280, 0.063, 320.0006, -3.8132, 0.0344, 0.4972, 0.0200),
    ( 57, 160, 50, 1356.6592, 38.2704, 0.0179, 310, 0.048, 320.0006, -3.8132, 0.0344, 0.4972, 0.0200),
    ( 20, 130, 30, 1450.7045, 36.5104, 0.0121, 300, 0.086, 330.0056, -3.9023, 0.0465, 0.5163, 0.0214),
    ( 47, 120, 30, 1450.7045, 36.5104, 0.0121, 340, 0.082, 330.0056, -3.9023, 0.0465, 0.5163, 0.0214),
    ( 20,  80, 30, 1455.6056, 39.5804, 0.1090, 270, 0.098, 350.0056, -3.9524, 0.0465, 0.5475, 0.0234),
    ( 10,  55, 30, 1469.4026, 40.5407, 0.1295, 380, 0.094, 360.0012, -3.9864, 0.0470, 0.5475, 0.0234),
]).T
LOSS = 1e-6 * np.array([  # B, per MW: an hour's loss is P B P
    (49, 14, 15, 15, 16, 17, 17, 18, 19, 20),
    (14, 45, 16, 16, 17, 15, 15, 16, 18, 18),
    (15, 16, 39, 10, 12, 12, 14, 14, 16, 16),
    (15, 16, 10, 40, 14, 10, 11, 12, 14, 15),
    (16, 17, 12, 14, 35, 11, 13, 13, 15, 16),
    (17, 15, 12, 10, 11, 36, 12, 12, 14, 15),
    (17, 15, 14, 11, 13, 12, 38, 16, 16, 18),
    (18, 16, 14, 12, 13, 12, 16, 40, 15, 16),
    (19, 18, 16, 14, 15, 14, 16, 15, 42, 19),
    (20, 18, 16, 15, 16, 15, 18, 16, 19, 44),
])
DEMAND = np.array([  # MW
    1036, 1110, 1258, 1406, 1480, 1628, 1702, 1776, 1924, 2022, 2106, 2150,
    2072, 1924, 1776, 1554, 1480, 1628, 1776, 1972, 1924, 1628, 1332, 1184,
])
# fmt: on
LOWEST, HIGHEST, RAMP = _UNITS[:3]
# The genes are the outputs of all units but the first, hour by hour.
LOW, HIGH = np.tile(LOWEST[1:], len(DEMAND)), np.tile(HIGHEST[1:], len(DEMAND))

_TOLERANCE = 1e-6  # MW by which a feasible schedule may break its constraints, in all
_EMISSION_PRICE = 10.0  # $ per lb, which gives the two objectives a like size
_PENALTY = 1e4  # $ per MW of violation


def fuel_cost(schedule: Floats) -> Floats:
    """The day's cost in $: a + b P + c P² + |d sin(e (P_min − P))|, summed over units and hours."""
    a, b, c, d, e = _UNITS[3:8]
    return (a + (b + c * schedule) * schedule + np.abs(d * np.sin(e * (LOWEST - schedule)))).sum((-2, -1))


def emissions(schedule: Floats) -> Floats:
    """The day's emissions in lb: α + β P + γ P² + η exp(δ P), summed over units and hours."""
    alpha, beta, gamma, eta, delta = _UNITS[8:]
    return (alpha + (beta + gamma * schedule) * schedule + eta * np.exp(delta * schedule)).sum((-2, -1))


def violation(schedule: Floats) -> Floats:
    """The MW by which a schedule breaks the power balance, the output limits and the ramp limits."""
    surplus = schedule.sum(-1) - np.einsum("...i,...i", schedule @ LOSS, schedule) - DEMAND
    outside = np.maximum(np.maximum(LOWEST - schedule, schedule - HIGHEST), 0)
    too_fast = np.maximum(np.abs(np.diff(schedule, axis=-2)) - RAMP, 0)
    return np.abs(surplus).sum(-1) + outside.sum((-2, -1)) + too_fast.sum((-2, -1))


def is_feasible(schedule: Floats) -> bool:
    """Whether one schedule meets every constraint."""
    return bool(violation(schedule) <= _TOLERANCE)


def schedule_of(genes: Floats) -> Floats:
    """Clip each hour's outputs to the ramp limits, and let the first unit supply the rest of the load."""
    others = np.moveaxis(genes.reshape(*genes.shape[:-1], len(DEMAND), -1), -2, 0).copy()
    for before, now in itertools.pairwise(others):
        np.minimum(np.maximum(now, before - RAMP[1:]), before + RAMP[1:], out=now)
    others = np.moveaxis(others, 0, -2)
    # The balance is a quadratic in the first unit's output.
    linear = 1 - 2 * others @ LOSS[0, 1:]
    unmet = DEMAND + np.einsum("...i,...i", others @ LOSS[1:, 1:], others) - others.sum(-1)
    first = (linear - np.sqrt(linear**2 - 4 * LOSS[0, 0] * unmet)) / (2 * LOSS[0, 0])
    return np.concatenate([first[..., None], others], axis=-1)


def objective(genes: Floats) -> Floats:
    """The mean of the fuel cost and the priced emissions, in $, plus a penalty for any violation."""
    schedule = schedule_of(genes)
    priced = fuel_cost(schedule) + _EMISSION_PRICE * emissions(schedule)
    return priced / 2 + _PENALTY * violation(schedule)
