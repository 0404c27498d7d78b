"""The conformance test that every optimiser passes, and what is particular to each."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps_core import registry
from maps_core.errors import UserError
from maps_lab.optimisers import (
    Search,
    _topologies,
    differential,
    digin,
    evolution_strategy,
    fermi_dirac,
    generations,
    genetic,
    minimise,
)

NAMES = registry.members("maps_lab.optimisers")
every = pytest.mark.parametrize("name", NAMES)
LOW, HIGH = np.full(6, -5.0), np.full(6, 5.0)
CENTRE = np.linspace(-3, 4, 6)


def bowl(genes):
    return ((genes - CENTRE) ** 2).sum(axis=1)


def test_the_registry_lists_the_optimisers_and_suggests_the_nearest():
    assert {"aco_r", "differential", "digin", "fermi_dirac", "genetic", "gidn"} <= set(NAMES)
    with pytest.raises(UserError, match="did you mean 'genetic'"):
        minimise("genetics", bowl, LOW, HIGH, budget=100)


@every
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_it_finds_the_bottom_of_a_bowl_in_any_unit_of_cost(name, unit):
    found = minimise(name, lambda genes: unit * bowl(genes), LOW, HIGH, budget=6000)
    assert found.best == pytest.approx(CENTRE, abs=0.05)


@every
def test_it_finds_an_optimum_on_the_wall(name):
    assert minimise(name, bowl, LOW, 0.0, budget=6000).best == pytest.approx(np.minimum(CENTRE, 0), abs=0.05)


@every
def test_it_beats_random_search_on_200_genes(name):
    centre = np.random.default_rng(1).random(200)

    def cost(genes):
        return ((genes - centre) ** 2).sum(axis=1)

    chance = cost(np.random.default_rng(2).random((10_000, 200))).min()
    assert minimise(name, cost, np.zeros(200), 1.0, budget=10_000).cost < 0.7 * chance


@every
@given(
    sides=st.lists(st.tuples(st.floats(-1e6, 1e6), st.floats(0, 1e3)), min_size=1, max_size=4),
    size=st.integers(4, 9),
    spare=st.integers(0, 40),
    seed=st.integers(0, 2**32 - 1),
)
def test_it_keeps_to_the_box_and_the_budget_and_returns_the_best_that_it_saw(name, sides, size, spare, seed):
    low, width = np.array(sides).T
    seen = []

    def cost(genes):
        seen.append(genes)
        return np.sin(genes).sum(axis=1)

    history = list(generations(name, cost, low, low + width, budget=size + spare, size=size, seed=seed))
    tried = np.concatenate(seen)
    assert len(history) == (size + spare) // size
    assert [each.evaluations for each in history] == list(range(size, len(tried) + 1, size))
    assert ((low <= tried) & (tried <= low + width)).all()
    assert history[-1].cost == cost(tried).min() == pytest.approx(np.sin(history[-1].best).sum())
    assert all(later.cost <= earlier.cost for earlier, later in itertools.pairwise(history))
    for each in history:
        assert each.population.costs == pytest.approx(cost(each.population.genes))


@every
def test_the_seed_decides_the_result(name):
    first, again, other = (minimise(name, bowl, LOW, HIGH, budget=500, seed=seed).best for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@every
def test_a_starting_point_is_never_lost(name):
    assert (minimise(name, bowl, LOW, HIGH, budget=300, starts=CENTRE).best == CENTRE).all()


@every
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_it_avoids_candidates_that_have_no_cost(name, bad):
    found = minimise(name, lambda genes: np.where(genes[:, 0] > -2, bad, bowl(genes)), LOW, HIGH, budget=6000)
    assert found.cost < 0.1
    assert minimise(name, lambda genes: np.full(len(genes), bad), LOW, HIGH, budget=200).cost == np.inf


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"low": HIGH + 1}, "low <= high"),
        ({"high": np.inf}, "finite bounds"),
        ({"budget": 10}, "budget"),
        ({"size": 3}, "size"),
        ({"starts": [[0.0, 1.0]]}, "6 finite genes"),
        ({"cost": np.sum}, "one a row"),
    ],
)
def test_a_mistake_is_named_at_once(mistake, words):
    with pytest.raises(ValueError, match=words):
        generations("genetic", **{"cost": bowl, "low": LOW, "high": HIGH, "budget": 100} | mistake)


def test_a_mutant_comes_from_any_three_different_others_of_its_own_population():
    picks = differential.three_others((2000, 5), np.random.default_rng(0))
    assert (picks // 5 == np.arange(2000)[:, None]).all()
    for member in range(5):
        others = set(range(5)) - {member}
        assert set(map(tuple, picks[:, :, member].T % 5)) == set(itertools.permutations(others, 3))


@pytest.mark.parametrize(("gain", "kappa"), [(2, 1), (-2, 1), (-30, 60), (1e9, 1e-3)])
def test_a_trial_is_taken_with_the_fermi_dirac_chance(gain, kappa):
    costs = iter([0.0, -gain])
    search = Search(lambda genes: np.full(len(genes), next(costs)), LOW, HIGH, 1, np.random.default_rng(0))
    after = next(fermi_dirac.evolve(search, search.evaluate(search.scatter(20_000)), kappa))
    assert (after.costs != 0).mean() == pytest.approx(1 / (1 + np.exp(-gain / kappa)), abs=0.012)


def test_the_point_crossovers_cut_once_and_twice():
    def cuts(crossover):
        return set(np.abs(np.diff(crossover(500, 9, np.random.default_rng(0)))).sum(axis=1))

    assert cuts(genetic.one_point) == {1}
    assert cuts(genetic.two_point) == {0, 2}  # both cuts can fall in one place


def test_digin_adds_neighbours_only_as_diversity_is_lost_and_ends_fully_connected():
    swarm = np.tile([[3.0, 4.0], [-3.0, -4.0]], (30, 1))
    assert digin.diversity(swarm, 10) == 0.5
    steady, shrunk = digin.NeighbourSchedule(10, 0.5, 0.5), digin.NeighbourSchedule(10, 0.5, 0.5)
    times = np.arange(1, 1001) / 1000
    assert {steady(done, swarm) for done in times[:899]} == {3}
    assert steady(0.9, swarm) == 60
    assert [shrunk(done, 0 * swarm) for done in times[:250]][-1] == 3 + 0.5 * 0.25**0.5 * 60


@pytest.mark.parametrize("name", ["pso", "pso_awl"])
def test_each_topology_takes_its_own_way_to_the_bottom_of_a_bowl(name):
    found = [minimise(name, bowl, LOW, HIGH, budget=6000, topology=t).best for t in _topologies.TOPOLOGIES]
    assert np.abs(np.array(found) - CENTRE).max() < 0.05
    assert len({best.tobytes() for best in found}) == 4
    with pytest.raises(UserError, match="did you mean 'ring'"):
        minimise(name, bowl, LOW, HIGH, budget=100, topology="rings")


@pytest.mark.parametrize(
    ("name", "informants"),
    [("ring", {0, 1, 24}), ("von_neumann", {0, 1, 5, 20, 24}), ("global", set(range(25)))],
)
def test_a_fixed_topology_has_mutual_neighbours(name, informants):
    rows = _topologies.named(name, 25, np.random.default_rng(0))(0.5, None)
    assert set(rows[0]) == informants
    assert all(particle in rows[other] for particle, row in enumerate(rows) for other in row)


def test_the_gidn_optimiser_is_standard_pso_on_that_topology():
    ours = minimise("pso", bowl, LOW, HIGH, budget=500, topology="gidn")
    assert (ours.best == minimise("gidn", bowl, LOW, HIGH, budget=500).best).all()


def test_avoidance_speeds_a_particle_only_near_its_worst_position():
    def first_steps(width, avoidance):
        seen = []

        def cost(genes):
            seen.append(genes[:, 0] / width)
            return genes[:, 0]

        minimise("pso_awl", cost, [0], [width], budget=100, topology="global", avoidance=avoidance)
        return seen[1] - seen[0]

    # All are pulled toward 0. In a narrow box the swarm's worst position is near each particle.
    near, far = (first_steps(width, 0.205) - first_steps(width, 0) for width in (1, 1e9))
    assert near.max() <= 0 and near.mean() < -0.005
    assert np.median(np.abs(far)) < 1e-6


def test_the_evolution_strategy_breeds_from_the_best_30_of_200_and_keeps_no_parent():
    first, second = generations("evolution_strategy", bowl, LOW, HIGH, budget=400, size=200, step=1e-6)
    parents = first.population.genes[np.argsort(first.population.costs)[:30]]
    assert len(evolution_strategy.select(first.population)) == 30
    assert np.abs(second.population.genes - parents.mean(axis=0)).max() < 1e-3
