import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps_lab.optimisers import Generation
from maps_lab.studies.dispatch import problem, study


@pytest.fixture(scope="module")
def found():
    return study.search(study.DispatchConfig(iterations=300), (study.AWL, "global", 0))


@given(st.integers(0, 2**32 - 1))
def test_any_genes_give_a_balanced_schedule_in_which_only_the_first_unit_can_break_a_limit(seed):
    schedule = problem.schedule_of(np.random.default_rng(seed).uniform(problem.LOW, problem.HIGH))
    assert [hour.sum() - hour @ problem.LOSS @ hour for hour in schedule] == pytest.approx(problem.DEMAND)
    assert ((schedule >= problem.LOWEST) & (schedule <= problem.HIGHEST))[:, 1:].all()
    assert (np.abs(np.diff(schedule, axis=0)) <= problem.RAMP + 1e-9)[:, 1:].all()


def test_a_search_finds_a_feasible_schedule_near_the_published_ones(found):
    assert problem.is_feasible(found.schedule)
    assert 2.45e6 < problem.fuel_cost(found.schedule) < 2.8e6
    assert 2.9e5 < problem.emissions(found.schedule) < 3.7e5


def test_each_kind_of_violation_is_measured():
    def imbalance(schedule):
        return sum(
            abs(h.sum() - h @ problem.LOSS @ h - d) for h, d in zip(schedule, problem.DEMAND, strict=True)
        )

    steady = np.tile(problem.LOWEST, (24, 1))
    assert problem.violation(steady) == pytest.approx(imbalance(steady))
    for hours, unit, change, excess in ((slice(None), 9, -1, 24), (slice(None), 9, 47, 48), (5, 6, 33, 6)):
        broken = steady.copy()
        broken[hours, unit] += change
        assert problem.violation(broken) == pytest.approx(imbalance(broken) + excess)


def test_an_infeasible_schedule_is_counted(found):
    short = found._replace(schedule=found.schedule * 0.999)
    (row,) = study.variants({(study.AWL, "ring"): [found, short]})
    assert (row["feasible"], row["runs"], row["published_cost"]) == (1, 2, 2.5673e6)


@pytest.mark.parametrize(("runs", "verdict"), [(6, "better"), (5, "no difference shown")])
def test_a_steady_gain_is_significant_from_six_runs(runs, verdict):
    factors = {study.STANDARD: 1.1, study.AWL: 1.0, study.CONTROL: 1.0}
    results = {
        (method, topology): [study.Run(None, np.array([factor * (1 + run)])) for run in range(runs)]
        for method, factor in factors.items()
        for topology in study.TOPOLOGIES
    }
    standard, control = study.comparisons(results)[:2]
    assert (standard["awl_is"], standard["p"]) == (verdict, pytest.approx(2 / 2**runs))
    assert control["awl_is"] == "no difference shown"


def test_a_search_returns_a_feasible_schedule_though_a_later_one_is_cheaper(found, monkeypatch):
    feasible = found.schedule[:, 1:].ravel()
    steps = [Generation(None, feasible, 2.0, 0), Generation(None, problem.LOW, 1.0, 0)]
    monkeypatch.setattr(study, "generations", lambda **options: steps)
    run = study.search(study.DispatchConfig(iterations=1), (study.AWL, "ring", 0))
    assert problem.is_feasible(run.schedule) and run.objectives[-1] == 2
