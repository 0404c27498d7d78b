from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps_core.errors import UserError
from maps_lab.swarm.batch import run
from maps_lab.swarm.tuning.ranges import Range, ranges_of
from maps_lab.swarm.tuning.search import TuningConfig, tune
from maps_lab.workers import Workers
from maps_swarm.episode import Experiment
from maps_swarm.trial import Trial

OWN_STRATEGY = Path(__file__).parents[4] / "examples/own-strategy/show_of_hands.py"
OWN_LIAR = """
from dataclasses import dataclass

from maps_swarm.kit import setting


@dataclass(frozen=True)
class Settings:
    hold: int = setting(2, low=1)


def step(me, seen, act, settings):
    act.sender = seen.tick // settings.hold
"""
SMALL = {"layouts": ("scattered",), "ratios": (0.7,), "width": 20, "height": 20, "agents": 8, "limit": 60}


@given(st.integers(-50, 50), st.integers(1, 1000), st.floats(0, 1), st.booleans())
def test_a_gene_gives_a_value_in_range_that_leads_back_to_itself(low, width, gene, whole):
    searched = Range("x", 0, low, low + width, whole)
    value = searched.value(gene)
    assert low <= value <= low + width and (isinstance(value, int) or not whole)
    assert searched.value(searched.gene(value)) == pytest.approx(value, abs=1e-9)


def test_ranges_span_a_factor_of_ten_within_the_declared_limits_unless_given():
    trial = Trial("voter", {"explore": "5"})
    assert [(r.name, r.low, r.high) for r in ranges_of(trial, ())] == [
        ("explore", 1, 50),
        ("spread", 30, 3000),
    ]
    assert ranges_of(trial, ["run=0:100"]) == [Range("run", 0, 0, 100, False)]


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ("spred", "did you mean 'spread'"),
        ("run", "is empty"),
        ("spread=9:3", "is empty"),
        ("spread=0:3", "outside 1 to 10000"),
        ("spread=3", "LOW:HIGH"),
    ],
)
def test_a_bad_range_is_refused(vary, words):
    with pytest.raises(UserError, match=words):
        ranges_of(Trial("voter"), [vary])


@pytest.mark.parametrize("optimiser", ["pso_awl", "genetic"])
def test_poor_settings_are_improved_on_episodes_that_the_search_did_not_play(optimiser):
    trial = Trial("voter", {"spread": "9000"}, **SMALL)
    config = TuningConfig(
        optimiser, vary=("spread=10:9000",), budget=12, size=4, episodes=4, test_episodes=15
    )
    tuning = tune(trial, config, Workers(1))
    assert tuning.values["spread"] < 3000 and tuning.saving.low > 0
    assert config.costs(tuning.after.searched).mean() == tuning.generations[-1].cost
    same_seed = run(Experiment(tuning.after.trial), 15, config.seed, Workers(1))
    assert [o.minutes for o in same_seed] != [o.minutes for o in tuning.after.held_out]


def test_a_users_strategy_is_tuned_against_a_users_liar_in_the_rough_world(tmp_path):
    (liar := tmp_path / "liar.py").write_text(OWN_LIAR)
    hostile = {"world": "rough", "liars": 0.25, "liar_kind": str(liar), "liar_options": {"hold": "3"}}
    trial = Trial(str(OWN_STRATEGY), {"explore": "5000"}, **SMALL, **hostile)  # longer than the time limit
    config = TuningConfig(vary=("explore=30:5000",), budget=8, size=4, episodes=2, test_episodes=10)
    tuning = tune(trial, config, Workers(1))
    assert tuning.values["explore"] < 3600 and tuning.saving.low > 0
    assert replace(tuning.after.trial, options=trial.options) == trial
