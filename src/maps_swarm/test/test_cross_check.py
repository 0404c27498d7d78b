"""The default strategy: its figures on a few episodes, its localisation, and what messages can do to it."""

import numpy as np
import pytest

from maps_core.noise import keyed_rng
from maps_swarm.episode import Episode, Experiment
from maps_swarm.records import HONEST
from maps_swarm.trial import Trial

LIARS = {"liars": 0.2, "liar_walk": "honest"}


def states(episode):
    return episode.minds.states.view(episode.strategy.state)[:, 0]


@pytest.mark.parametrize(("world", "least", "longest"), [("exact", 0.997, 16), ("rough", 0.97, 37)])
def test_it_is_right_on_the_wide_suite_among_liars(measured, world, least, longest):
    accuracy, minutes = measured(1, world=world, **LIARS)
    assert accuracy >= least
    assert minutes <= longest


@pytest.mark.parametrize("kind", ["sybil", "ambush"])
def test_liars_who_outnumber_it_and_are_always_heard_cost_only_time(measured, kind):
    settings = {
        "layouts": ("diagonal", "blobs"),
        "ratios": (0.55,),
        "liars": 0.6,
        "liar_kind": kind,
        "range": 8,
    }
    attacked, silent = measured(1, **settings), measured(1, messages=False, **settings)
    assert attacked[0] >= silent[0] - 0.01
    assert attacked[1] > 1.2 * silent[1]


def test_until_it_commits_no_message_changes_its_path_or_its_provisional_answer():
    def play(messages):
        trial = Trial(agents=20, range=20, liars=0.5, liar_kind="sybil", messages=messages)
        episode = Experiment(trial).episode("blobs-0.55-white", 1, 0)
        episode.advance(500)
        assert not episode.world.bodies["commit"].any()
        return states(episode)[episode.roles["liar"] == HONEST]

    hearing, silent = play(True), play(False)
    assert hearing["encounters"].sum() > 10
    for field in ("u", "v", "lead", "error", "answer"):
        assert (hearing[field] == silent[field]).all()


def test_it_learns_its_slip_and_finds_itself_after_unnoticed_turns():
    trial = Trial(options={"sureness": "20", "caution": "20"}, agents=30, slip=0.05, veer=0.002)
    episode = Experiment(trial).episode("diagonal-0.65-white", 1, 0)
    me, errors = states(episode), []
    for _ in range(2000):
        legs = me["legs"].copy()
        episode.advance(1)
        for agent in np.flatnonzero((me["legs"] > legs) & (legs > 2)):
            # Its frame may be rotated, but the distance from the middle of the wall is the same.
            x, y = (axis[agent] for axis in episode.places())
            along = me["alongs"][agent, legs[agent], me["state"][agent]]
            errors.append(abs(abs(along - 74.5) - min(abs(x - 74.5), abs(y - 74.5))))
    assert np.median(errors) < 3  # cells; a guess would be out by about 22
    assert np.quantile(errors, 0.8) < 12
    assert np.median(me["slip_sum"] / me["slip_weight"]) == pytest.approx(0.05, abs=0.01)
    assert me["turned"].mean() > 0.8


@pytest.mark.parametrize("rim", [1, -1])
def test_it_weighs_the_rim_and_the_middle_alike(rim):
    floor = np.full((100, 100), rim, np.int8)
    floor[15:85, 15:85] = -rim
    experiment = Experiment(Trial(options={"precision": "0.02"}, width=100, height=100, agents=40))
    episode = Episode(experiment, "any", 0, floor, keyed_rng(rim))
    assert episode.play().share_error < 0.02
    assert states(episode)["shares"][:, int(rim > 0)].mean() == pytest.approx(0.51, abs=0.015)


@pytest.mark.parametrize(
    "settings",
    [
        {"layouts": ("frame", "continents")},
        {"start": "column"},
        {"width": 20, "height": 20, "agents": 60},
        {"width": 200, "height": 25},
        {"colours": 4, "ratios": (0.4,), "agents": 20},
        {"sensing_noise": 0.1, "sensing_spread": 0.1, "message_bits": 1},
        {"liar_kind": "blocker"},
    ],
    ids=str,
)
def test_it_holds_in_other_rough_worlds(measured, settings):
    usual = {"world": "rough", "layouts": ("diagonal",), "ratios": (0.7,), "agents": 50}
    assert measured(1, **LIARS | usual | settings)[0] > 0.96


def test_with_a_short_memory_it_follows_a_floor_that_changes(measured):
    settings = {"layouts": ("blobs",), "ratios": (0.75,), "agents": 20, "change": 20, "limit": 50}
    accuracy, minutes = measured(1, options={"memory": "15"}, **settings)
    assert accuracy > 0.95 and minutes < 20
    assert measured(1, **settings)[0] < 0.1


def test_an_agent_that_never_meets_a_wall_answers_from_its_plain_counts(staged):
    floor = np.pad(np.where(keyed_rng(0).random((40, 40)) < 0.7, 1, -1), 1).astype(np.int8)
    outcome = staged(42, 42, floor, strategy="cross-check", start="random", limit=10).play()
    assert (outcome.accuracy, outcome.minutes) == (1, 10)
    assert outcome.share_error < 0.06


@pytest.mark.parametrize(("width", "height"), [(2, 2), (3, 400), (900, 2), (60, 60)])
def test_it_stays_within_its_arrays_on_any_floor_however_long_it_walks(width, height):
    options = {"sureness": "20", "caution": "20", "patience": "10000"}
    trial = Trial(options=options, width=width, height=height, agents=2, slip=0.3, veer=0.02, limit=150)
    episode = Episode(Experiment(trial), "any", 0, np.ones((height, width), np.int8), keyed_rng(width))
    assert episode.play().accuracy == 1
    assert states(episode)["shares"][:, 1] == pytest.approx(1)
