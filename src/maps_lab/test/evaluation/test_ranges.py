"""How an envelope's ranges follow from the held-out mines."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from maps_lab.evaluation.ranges import MIN_MINES, SHALLOW, MineOutcomes, lower_bound, reliable_ranges


def outcomes(diameters, depths, found=True, healed=True):
    diameters, depths, found, healed = np.broadcast_arrays(diameters, depths, found, healed)
    return MineOutcomes(
        diameters * 1.0, depths * 1.0, found, healed, ~healed, np.full(len(found), "loam", object)
    )


def drawn(count, seed=0):
    random = np.random.default_rng(seed)
    return random.uniform(0.05, 0.16, count), random.uniform(0, 0.2, count)


@given(st.integers(1, 400), st.floats(0, 1))
def test_the_bound_is_clopper_and_pearsons(mines, share):
    found = round(share * mines)
    exact = binomtest(found, mines, alternative="greater").proportion_ci(0.95).low
    assert lower_bound(found, mines) == pytest.approx(exact, abs=1e-6)


def test_it_takes_fourteen_mines_with_no_miss():
    depths = np.linspace(0, 0.05, 14)
    assert MIN_MINES == 14
    assert not reliable_ranges("pmn", outcomes(0.112, depths[1:]))
    assert not reliable_ranges("pmn", outcomes(0.112, depths, depths != depths[5]))
    (only,) = reliable_ranges("pmn", outcomes(0.112, depths))
    assert (only.min_diameter, only.max_diameter, only.max_depth, only.found) == (0.11, 0.115, 0.05, 14)


@given(st.integers(0, 999), st.integers(10, 300), st.floats(0, 0.2))
def test_every_range_holds_its_counts_and_has_evidence_near_its_ends(seed, count, miss_rate):
    diameters, depths = drawn(count, seed)
    found = (depths < diameters) & (np.random.default_rng(seed + 1).random(count) > miss_rate**2)
    for each in reliable_ranges("any", outcomes(diameters, depths, found)):
        inside = np.array([each.holds("any", *mine) for mine in zip(diameters, depths, strict=True)])
        assert (each.mines, each.found) == (inside.sum(), found[inside].sum())
        assert each.found >= 0.95 * each.mines and 0.8 <= each.bound <= lower_bound(each.found, each.mines)
        sizes, seen = diameters[inside & found], depths[inside & found]
        assert sizes.min() <= 1.25 * each.min_diameter + 0.003
        assert sizes.max() >= each.max_diameter / 1.25 - 0.003
        assert (
            seen.min() <= SHALLOW and seen.max() >= min(0.85 * each.max_depth, each.max_depth - 0.02) - 0.003
        )


def test_easy_mines_do_not_carry_a_corner_that_is_missed_or_untried():
    diameters, depths = drawn(800)
    hard = (diameters < 0.07) & (depths > 0.17)
    for mines in (outcomes(diameters, depths, ~hard), outcomes(diameters, depths).select(~hard)):
        ranges = reliable_ranges("any", mines)
        assert any(each.holds("any", 0.12, 0.19) for each in ranges)
        assert not any(each.holds("any", 0.055, 0.195) for each in ranges)


@pytest.mark.parametrize("seed", range(3))
def test_many_mines_with_a_few_scattered_misses_give_one_wide_range_and_not_its_lucky_parts(seed):
    diameters, depths = drawn(1500, seed)
    found = np.arange(1500) % 33 > 0
    widest = reliable_ranges("any", outcomes(diameters, depths, found))[0]
    assert widest.mines > 1300 and widest.bound >= 0.95


def test_deep_mines_alone_say_nothing_of_the_surface():
    assert not reliable_ranges("any", outcomes(0.1, np.linspace(0.05, 0.1, 50)))


def test_fresh_mines_do_not_carry_healed_ones_and_are_named_as_fresh():
    diameters, depths = drawn(600)
    healed = np.arange(600) % 6 == 0
    ranges = reliable_ranges("any", outcomes(diameters, depths, ~healed | (depths < 0.1), healed))
    assert {each.burial for each in ranges} == {"healed"}
    assert max(each.max_depth for each in ranges) < 0.12
    assert {each.burial for each in reliable_ranges("any", outcomes(diameters, depths, healed=False))} == {
        "fresh"
    }
