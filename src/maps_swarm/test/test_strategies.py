"""What every strategy must do, and the figures that the main ones reach on a few episodes."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps_core.noise import keyed_rng
from maps_swarm.episode import Episode, Experiment
from maps_swarm.quorum import EQUATION, INVERTED, STATIC, weight
from maps_swarm.strategies.dbht import likeliest
from maps_swarm.strategies.w_msr import trimmed_mean
from maps_swarm.strategy import names
from maps_swarm.trial import Trial

PAPER = {"suite": "paper", "start": "column"}


@pytest.mark.parametrize("name", names())
def test_every_strategy_gets_an_easy_floor_right_in_either_colour(measured, name):
    accuracy, minutes = measured(2, strategy=name, layouts=("scattered",), ratios=(0.9,), width=50, height=40)
    assert accuracy > 0.95
    assert minutes < 500


@pytest.mark.parametrize("name", names())
def test_every_strategy_repeats_itself_and_sends_well_formed_messages(staged, name):
    floor = np.where(keyed_rng(name).random((20, 30)) < 0.6, 1, -1).astype(np.int8)
    settings = {"floor": floor, "strategy": name, "agents": 20, "liars": 0.2, "limit": 20}
    episode = staged(30, 20, **settings)
    while not episode.over:
        episode.advance(7)
        assert (abs(episode.world.acts["value"]) <= 1).all()
        assert (episode.world.acts["move"] < 4).all()
    assert episode.outcome() == staged(30, 20, **settings).play()


@given(st.floats(0, 1), st.sampled_from([0, 1]))
def test_the_weights_give_equations_1_16_and_17(quorum, opinion):
    def fused(most, weighting):
        return quorum + weight(quorum, opinion, most, weighting) * (opinion - quorum)

    far, far_inverted = abs(opinion - quorum), abs((opinion + 1) % 2 - quorum)
    assert fused(0.1, STATIC) == pytest.approx(0.9 * quorum + 0.1 * opinion)
    assert fused(1, EQUATION) == pytest.approx(far * quorum + (1 - far) * opinion)
    assert fused(1, INVERTED) == pytest.approx(far_inverted * quorum + (1 - far_inverted) * opinion)


def test_wise_reproduces_the_paper_and_falls_to_mixed_liars(measured):
    accuracy, minutes = measured(20, strategy="wise", **PAPER)
    assert 0.992 < accuracy < 0.998
    assert 4.3 < minutes < 4.5
    assert 0.61 < measured(20, strategy="wise", liars=0.3, **PAPER)[0] < 0.66


def test_the_random_rule_broadcasts_half_the_time_and_equation_10_favours_right_opinions():
    def outcome(rule):
        trial = Trial("wise", {"broadcast": rule, "threshold": "0"}, width=38, height=38, agents=25, limit=60)
        return Experiment(trial).episode("blobs-0.55-white", 0, 0).play()

    random, parameterised = outcome("random"), outcome("parameterised")
    assert (random.right_broadcast, random.wrong_broadcast) == pytest.approx((0.5, 0.5), abs=0.06)
    assert parameterised.right_broadcast > parameterised.wrong_broadcast + 0.1


@pytest.mark.parametrize("liars", [0, 0.3])
def test_transect_is_twice_as_fast_as_the_paper(measured, liars):
    accuracy, minutes = measured(20, strategy="transect", liars=liars, **PAPER)
    assert accuracy >= 0.9974
    assert minutes <= 2.2


@pytest.mark.parametrize("kind", ["contrarian", "mimic", "forger", "jammer", "blocker"])
def test_survey_withstands_liars_who_come_to_its_meetings(measured, kind):
    assert (
        measured(1, strategy="survey", liars=0.2, liar_kind=kind, liar_walk="honest", ratios=(0.6,))[0]
        > 0.985
    )


def test_survey_is_right_on_the_wide_suite_and_messages_help(measured):
    accuracy, minutes = measured(2, strategy="survey", liars=0.2)
    alone = measured(1, strategy="survey", liars=0.2, messages=False)
    assert accuracy >= 0.997
    assert minutes <= 13
    assert alone[0] < accuracy
    assert alone[1] > 2 * minutes


@pytest.mark.parametrize(
    "settings",
    [
        {"suite": "shapes"},
        {"start": "column"},
        {"width": 20, "height": 20, "agents": 60, "layouts": ("diagonal",)},
        {"width": 200, "height": 25},
        {"width": 70, "height": 90, "agents": 12},
    ],
    ids=str,
)
def test_survey_holds_on_other_floors(measured, settings):
    assert measured(1, strategy="survey", liars=0.2, ratios=(0.6,), **settings)[0] > 0.99


def test_survey_gives_its_best_guess_when_time_runs_out(measured):
    accuracy, minutes = measured(1, strategy="survey", layouts=("scattered",), ratios=(0.75,), limit=2)
    assert (accuracy, minutes) == (1, 2)


def test_the_survey_samples_the_edges_and_the_middle_alike():
    experiment = Experiment(Trial("survey", width=100, height=100, agents=20))
    rim, middle = np.ones((2, 100, 100), np.int8)
    rim[1:-1, 1:-1] = middle[25:75, 25:75] = -1
    for floor, margin in ((rim, 0.004), (middle, 0.03)):
        means = []
        for seed in range(100):
            episode = Episode(experiment, "any", 0, floor, keyed_rng(seed))
            episode.advance(260)
            means.append(episode.world.acts["value"].mean())
        assert np.mean(means) == pytest.approx(floor.mean(), abs=margin)


@given(st.integers(2, 30), st.integers(2, 30), st.integers(0, 99))
def test_the_odometer_finds_the_arenas_sides_with_no_compass(width, height, seed):
    trial = Trial("shepherd", {"explore": "1"}, width=width, height=height, agents=1, limit=5)
    episode = Episode(Experiment(trial), "any", 0, np.ones((height, width), np.int8), keyed_rng(seed))
    sideways = episode.world.bodies["heading"][0] % 2
    episode.play()
    state = episode.minds.states.view(episode.strategy.state)[0, 0]
    assert state["located"]
    assert state["size"].tolist() == ([height, width] if sideways else [width, height])
    x, y = episode.places()
    assert max(abs(x[0] - (width - 1) / 2), abs(y[0] - (height - 1) / 2)) <= 2.5  # it stays in its pen


@given(st.lists(st.integers(-4, 4), max_size=12), st.integers(-4, 4), st.integers(0, 5))
def test_w_msr_drops_the_most_extreme_values_on_each_side_of_its_own(values, own, trim):
    above, below = sorted(v for v in values if v > own), sorted(v for v in values if v < own)
    kept = [own, *(v for v in values if v == own), *above[: max(len(above) - trim, 0)], *below[trim:]]
    assert trimmed_mean(SimpleNamespace(values=values), own, len(values), trim) == pytest.approx(
        np.mean(kept)
    )


@given(st.integers(0, 200), st.integers(0, 200))
def test_dbht_gives_the_posterior_of_its_likeliest_hypothesis(white, black):
    shares = np.linspace(0.05, 0.95, 10)
    likelihoods = shares**white * (1 - shares) ** black
    share, probability = likeliest(white + black, white - black)
    assert probability == pytest.approx(likelihoods.max() / likelihoods.sum())
    assert share**white * (1 - share) ** black == pytest.approx(likelihoods.max(), abs=0, rel=1e-6)


def test_a_limit_for_each_sender_protects_bayes_bots_from_a_liar_that_stays_in_earshot(measured):
    settings = {"strategy": "bayes-bots", "layouts": ("scattered",), "ratios": (0.6,), "liars": 0.2}
    settings |= {"liar_kind": "ambush", "liar_options": {"place": "stalk", "hold": "0"}, "limit": 60}
    assert measured(2, options={"per_sender": "900"}, **settings)[0] > 0.99
    assert measured(2, **settings)[0] < 0.95


def test_the_silent_walker_stops_on_time_and_measures_a_split_floor_alone(measured):
    accuracy, minutes = measured(1, strategy="silent-walker", options={"minutes": "15"}, suite="paper")
    assert accuracy > 0.95
    assert minutes == 15
