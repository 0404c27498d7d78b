import math

import numpy as np
import pytest
from scipy.stats import binomtest

from maps_swarm.measures import estimate


def test_the_interval_covers_the_true_mean_95_times_in_100():
    random, means = np.random.default_rng(0), np.array([[5.0], [9.0], [22.0]])
    estimates = [estimate(means + random.normal(size=(3, 5))) for _ in range(1000)]
    assert np.mean([e.low < 12 < e.high for e in estimates]) == pytest.approx(0.95, abs=0.02)


def test_one_episode_has_no_interval_and_a_measure_that_never_applies_no_mean():
    assert estimate([[0.5]]).mean == 0.5
    assert math.isnan(estimate([[0.5]]).low)
    assert math.isnan(estimate([[math.nan, math.nan]]).mean)


def test_a_share_stays_within_0_to_1():
    assert (estimate([[0, 1]], 1).low, estimate([[0, 1]], 1).high) == (0, 1)


@pytest.mark.parametrize(("right", "count"), [(64, 64), (0, 64), (63, 64), (5, 5)])
def test_episodes_that_are_wholly_right_or_wrong_get_at_least_the_exact_interval(right, count):
    exact = binomtest(right, count).proportion_ci()
    found = estimate([[1.0] * right + [0.0] * (count - right)], 1)
    assert found.low <= exact.low + 1e-9 and found.high >= exact.high - 1e-9
    assert (found.low, found.high) == pytest.approx(exact, abs=0.001)


def test_one_wrong_agent_does_not_narrow_the_interval():
    assert estimate([[1.0] * 63 + [0.99]], 1).low < estimate([[1.0] * 64], 1).low
