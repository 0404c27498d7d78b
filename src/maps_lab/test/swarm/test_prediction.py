from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maps_lab.swarm.prediction import feedback
from maps_lab.swarm.prediction.observing import observe_changes
from maps_lab.swarm.prediction.study import PredictionConfig, predict
from maps_lab.swarm.prediction.urn import Changes, Urn, fit, holders
from maps_lab.workers import Workers
from maps_swarm.episode import Experiment
from maps_swarm.trial import Trial

SMALL = {"layouts": ("scattered",), "ratios": (0.58,), "width": 30, "height": 30}


def voter_urn(advantage, liar_weight=1.0):
    """Rates that are proportional to the dissent, which makes it a Moran process."""
    return Urn(np.outer([advantage, 1], np.linspace(0, 1, 4)), liar_weight)


@settings(max_examples=15)
@given(st.integers(2, 30), st.floats(1.01, 3))
def test_a_linear_urn_ends_right_with_the_moran_probability(agents, advantage):
    fixation = [(1 - advantage**-k) / (1 - advantage**-agents) for k in range(agents + 1)]
    expected = sum(comb(agents, k) * chance for k, chance in enumerate(fixation)) / 2**agents
    assert voter_urn(advantage).forecast(agents, 0, 1e4).right == pytest.approx(expected)


def test_two_agents_that_disagree_agree_at_the_sum_of_their_rates_or_stop_at_the_limit():
    assert voter_urn(3).forecast(2, 0, 100).minutes == pytest.approx(0.5 / 4)
    assert voter_urn(3).forecast(2, 0, 0.25).minutes == pytest.approx(0.5 / 4 * (1 - np.exp(-1)))


def test_the_tipping_share_lies_between_a_winning_and_a_losing_number_of_liars():
    urn = voter_urn(1.5)
    liars = int(40 * urn.tipping_share(40, 500))
    assert urn.forecast(40 - liars, liars, 500).right > 0.5 > urn.forecast(39 - liars, liars + 1, 500).right
    assert voter_urn(0.9).tipping_share(40, 500) == 0
    assert voter_urn(1.5, liar_weight=1e-6).tipping_share(40, 500) is None


def test_the_fit_recovers_the_urn_that_made_the_counts():
    true = Urn(np.array([[0.01, 0.05, 0.2, 0.3], [0.01, 0.02, 0.1, 0.25]]), 1.7)
    observed = [
        Changes(liars, 1e3 * holders(20) * true.rates(true.dissent(20, liars)), np.full(21, 1e3))
        for liars in (0, 4)
    ]
    fitted = fit(observed)
    assert fitted.coefficients == pytest.approx(true.coefficients, abs=0.003)
    assert fitted.liar_weight == pytest.approx(1.7, abs=0.05)


def test_changes_are_counted_for_honest_agents_in_the_right_direction():
    changes, right = observe_changes(
        Trial("voter", agents=12, liars=0.1, **SMALL | {"ratios": (0.95,)}), 3, 0
    )
    assert changes.counts.shape == (2, 12) and right == 1
    assert changes.counts[0].sum() > changes.counts[1].sum() > 0
    assert not changes.counts[changes.exposure == 0].any()


@pytest.mark.parametrize("strategy", ["voter", "majority"])
def test_the_urn_predicts_a_size_that_it_was_not_fitted_to(strategy):
    # Random turns mix the swarm. Without them, a few agents can circle the walls and never meet.
    experiment = Experiment(Trial(strategy, {"run": "20"}, agents=14, liars=0.1, **SMALL))
    config = PredictionConfig(fit_agents=20, fit_episodes=20, sizes=(), episodes=70)
    checks = predict(experiment, config, Workers(1)).checks
    assert [check.liars for check in checks] == [1, 0]
    for check in checks:
        assert check.predicted.right == pytest.approx(check.measured.right, abs=0.1)
        assert check.predicted.minutes == pytest.approx(check.measured.minutes, rel=0.3)


def test_a_tie_is_broken_by_positive_feedback_with_fluctuation_and_revised_only_with_all_three():
    assert len({(m.positive, m.negative, m.fluctuation) for m in feedback.MODELS}) == 8
    able = {}
    for model in feedback.MODELS:
        able[model.name] = feedback.abilities(
            *(feedback.shares(model, s, 0) for s in (feedback.TIE, feedback.LEAD))
        )
    deciding = {name for name, each in able.items() if each.breaks_tie > 0.5}
    assert deciding == {"Pólya urn, power 2", "finite urn", "finite urn with reversals"}
    assert {name for name, each in able.items() if each.switches > 0.05} == {"finite urn with reversals"}
    assert able["competing populations"].amplifies_lead == 1
