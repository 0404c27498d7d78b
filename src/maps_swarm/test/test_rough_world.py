"""Errors of motion, obstacles, late starts, more colours, changing floors, poor sensors and message sizes."""

import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps_core.errors import UserError
from maps_core.noise import keyed_rng
from maps_swarm.episode import Experiment
from maps_swarm.floors import LAYOUTS, Scenario, colour_counts, read_floor
from maps_swarm.initial_state import message_layout
from maps_swarm.obstacles import add_obstacles
from maps_swarm.records import BLACK, FORWARD, LEFT, OBSTACLE, WAIT, WHITE
from maps_swarm.trial import Trial, parse
from maps_swarm.world import observe, resolve


def tick(episode, **acts):
    for name, values in acts.items():
        episode.world.acts[name] = values
    resolve(episode.world)
    observe(episode.world)
    return episode.world.seen


@pytest.mark.parametrize(
    ("strategy", "accuracy", "minutes", "steps"),
    [
        ("survey", 1.0, 5.7416667, 6980),
        ("wise", 0.625, 4.0270833, 9100),
        ("bayes-bots", 0.9375, 9.2666667, 31380),
        ("voter", 1.0, 19.7, 23640),
        ("transect", 0.875, 0.903125, 1880),
        ("shepherd", 1.0, 21.467708, 27480),
    ],
)
def test_with_the_new_options_off_a_released_episode_is_unchanged(strategy, accuracy, minutes, steps):
    settings = {"width": 40, "height": 30, "agents": 20, "liars": 0.2, "limit": 40, "sensing_noise": 0.05}
    experiment = Experiment(Trial(strategy, liar_kind="mimic", message_loss=0.1, **settings))
    outcome = experiment.episode(experiment.scenarios[10], 1, 0).play()
    assert (outcome.accuracy, outcome.minutes, outcome.agent_steps) == (
        accuracy,
        pytest.approx(minutes),
        steps,
    )


def test_the_rough_world_is_four_options_and_each_can_be_changed():
    assert Trial(world="rough").roughness == (0.02, 0.002, 0.022, 2)
    assert Trial(world="rough", slip=0, late=5).roughness == (0, 0.002, 0.022, 5)


def test_a_step_that_slips_feels_like_any_other(staged):
    episode = staged(width=600, height=20, agents=20, slip=0.1)
    for _ in range(500):
        seen = tick(episode, move=FORWARD)
        assert (seen["did"] == FORWARD).all() and (seen["colour"] == WHITE).all()
    assert episode.places()[0].mean() == pytest.approx(450, abs=5)


def test_an_unnoticed_quarter_turn_goes_either_way_and_only_with_a_move(staged):
    episode = staged(width=50, height=50, agents=2000, veer=0.2)
    tick(episode, move=WAIT)
    assert not episode.world.bodies["heading"].any()
    assert (tick(episode, move=LEFT)["did"] == LEFT).all()
    assert np.bincount(episode.world.bodies["heading"]) / 2000 == pytest.approx([0.1, 0, 0.1, 0.8], abs=0.025)


@given(st.integers(20, 60), st.integers(20, 60), st.floats(0, 0.15), st.integers(0, 99))
def test_boxes_cover_their_share_and_touch_no_wall_or_other_box(width, height, share, seed):
    covered = add_obstacles(np.ones((height, width), np.int8), None, share, keyed_rng(seed)) == 0
    count, _, boxes, _ = cv2.connectedComponentsWithStats(covered.astype(np.uint8), connectivity=8)
    assert count - 1 == round(share * width * height / 25)
    assert (boxes[1:, 2:] == (5, 5, 25)).all()
    assert covered.sum() == covered[1:-1, 1:-1].sum()


def test_an_obstacle_from_a_picture_blocks_and_its_cells_do_not_count(staged, tmp_path):
    floor, free = np.full((6, 6), WHITE, np.int8), np.full((6, 6), 255, np.uint8)
    floor[:, :2], free[:, 2:5], free[0, 0] = BLACK, 0, 0
    cv2.imwrite(str(tmp_path / "table.png"), free)
    episode = staged(floor=floor, obstacles=tmp_path / "table.png")
    assert episode.truth == BLACK
    assert episode.places()[1].tolist() == [1, 2, 3]
    assert (tick(episode, move=FORWARD)["ahead"] == OBSTACLE).all()
    assert (tick(episode, move=FORWARD)["did"] == WAIT).all()
    with pytest.raises(UserError, match="6 x 6 pixels, but the floor is 7 x 6"):
        staged(width=7, obstacles=tmp_path / "table.png")


def test_a_late_agent_does_nothing_until_its_own_clock_starts(staged):
    episode = staged(width=200, height=50, agents=50, late=1, limit=3)
    late = episode.world.bodies["late"].copy()
    assert 0 <= late.min() < 10 and 50 < late.max() <= 60
    assert episode.strategy.arena.ticks == 120
    for _ in range(30):
        seen = tick(episode, move=FORWARD, broadcast=True, commit=WHITE)
    assert (seen["tick"] == 30 - late).all()
    assert (episode.places()[0] == np.maximum(30 - late, 0)).all()
    assert (episode.world.acts["broadcast"] == (late < 30)).all()
    assert ((episode.world.bodies["commit"] != 0) == (late < 30)).all()
    assert not seen["heard"][late > 30].any()


@pytest.mark.parametrize("layout", sorted(set(LAYOUTS) - {"noisy-split"}))
def test_further_colours_share_the_rest_of_the_floor_equally(layout):
    floor = Scenario(layout, 0.4, 3, colours=4).draw(120, 90, keyed_rng(layout))
    assert colour_counts(floor)[:5] / floor.size == pytest.approx([0.2, 0.2, 0.2, 0.4, 0], abs=0.02)


def test_a_picture_gives_its_colours_from_dark_to_light(tmp_path):
    cv2.imwrite(
        str(tmp_path / "f.png"), np.array([[[0, 0, 0], [0, 0, 255]], [[0, 255, 0], [0, 0, 255]]], np.uint8)
    )
    assert read_floor(tmp_path / "f.png", 3).tolist() == [[BLACK, 2], [WHITE, 2]]
    with pytest.raises(UserError, match="it has 3 colours"):
        read_floor(tmp_path / "f.png", 4)


def test_a_wrong_reading_is_any_other_colour(staged):
    episode = staged(400, 10, strategy="silent-walker", agents=10, colours=3, sensing_noise=0.4)
    colours = np.array([tick(episode, move=FORWARD)["colour"].copy() for _ in range(300)])
    assert [np.mean(colours == c) for c in (WHITE, BLACK, 2)] == pytest.approx([0.6, 0.2, 0.2], abs=0.03)


def test_sensors_differ_and_fade_to_chance(staged):
    episode = staged(3000, 20, agents=20, sensing_noise=0.05, sensing_spread=0.2, sensing_fade=0.9)
    wrong = np.array([tick(episode, move=FORWARD)["colour"] == BLACK for _ in range(2400)])
    own = episode.world.bodies["sensing_noise"]
    assert 0.05 <= own.min() < 0.1 and 0.2 < own.max() <= 0.25
    assert wrong[:800].mean(0) == pytest.approx(own + 0.1, abs=0.06)
    assert wrong[1800:].mean() == pytest.approx(0.5, abs=0.02)


def test_when_the_floor_changes_an_answer_can_be_revised_and_is_timed_from_the_change(staged):
    episode = staged(change=1, limit=3, agents=4, liars=0.25, liar_placement="grouped")
    while not episode.over:
        expected = WHITE if episode.tick >= 60 else BLACK
        assert episode.truth == expected and (episode.floor == expected).all()
        seen = tick(episode, commit=[WHITE if episode.tick >= 89 else BLACK, BLACK, 0, 0])
        assert seen["wrong"][3] == -episode.truth
    outcome = episode.outcome()
    assert (episode.tick, outcome.accuracy, outcome.minutes) == (180, 1 / 3, pytest.approx((0.5 + 2 + 2) / 3))


def test_the_error_of_the_share_is_that_of_the_colour_committed_to(staged):
    floor = np.where(np.arange(36).reshape(6, 6) < 27, WHITE, BLACK).astype(np.int8)
    episode = staged(floor=floor)
    tick(episode, commit=[WHITE, BLACK, WHITE], share=[0.7, 0.5, 0])
    assert episode.outcome().share_error == pytest.approx((0.05 + 0.25) / 2)


@given(st.integers(1, 336))
def test_a_message_has_exactly_its_bits(bits):
    assert sum(message_layout(bits)) == bits


@pytest.mark.parametrize(
    ("bits", "value", "tag", "has_id", "data"),
    [
        (1, 1, 0, False, [0, 0]),
        (2, 1 / 3, 0, False, [0, 0]),
        (12, 0.302, 15, False, [0, 0]),
        (80, 0.3, 65535, True, [0, 0]),
        (91, 0.3, 65535, True, [255, 7]),
    ],
)
def test_only_what_fits_in_a_message_arrives(staged, bits, value, tag, has_id, data):
    seen = tick(staged(message_bits=bits), broadcast=True, value=0.3, tag=65535, sender=77, data=255)[0]
    assert (seen["values"][0], seen["tags"][0]) == (pytest.approx(value, abs=1e-3), tag)
    assert (seen["senders"][0], seen["data"][0, :3].tolist()) == (77 * has_id, [*data, 0])


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e30, -1.01])
def test_a_malformed_message_is_dropped_and_counted(staged, value):
    episode = staged()
    seen = tick(episode, broadcast=True, value=[value, 0, -1])
    assert (seen["heard"][1], seen["values"][1, 0], episode.outcome().malformed) == (1, -1, 1)


def test_a_pickled_episode_goes_on_as_the_first_does(staged):
    episode = staged(30, 30, agents=20, world="rough", liars=0.2, liar_kind="ambush", limit=5)
    episode.advance(50)
    assert pickle.loads(pickle.dumps(episode)).play().right_opinions == episode.play().right_opinions


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"colours": 3}, "wise: it knows only black and white"),
        ({"ratios": [0.4]}, "0.4 is not a majority; give more than 0.5"),
        ({"change": 600}, "not before the time limit"),
        ({"boxes": 0.25, "width": 6, "height": 30, "agents": 1}, "only 0 of 2 fit"),
        ({"boxes": 0.2, "width": 20, "height": 20, "agents": 390}, "do not fit on 325 free cells"),
        ({"liar_options": {"hold": 2}}, "contrarian has no settings"),
        ({"liar_kind": "sybil", "liar_options": {"holt": 2}}, "did you mean 'hold'"),
    ],
)
def test_an_impossible_setting_is_refused_with_its_cause(given, cause):
    with pytest.raises(UserError, match=cause):
        experiment = Experiment(parse(Trial, {"strategy": "wise"} | given))
        experiment.episode(experiment.scenarios[0], 0, 0)
