import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps_swarm.pushing import physics, senses
from maps_swarm.pushing.controllers import weights_shape
from maps_swarm.pushing.episodes import HAND_WRITTEN, distance, paths

WORLD = physics.World(1.3, 0.5, 0, 0, 0, 0, 0)


def arena():
    """The robots in a row along the south wall, facing east, and the boxes on the start line."""
    robots = np.array([(0.3 + 0.28 * n, 0.3, 1, 0) for n in range(physics.ROBOTS)], float)
    return robots, np.array([(2.5, 1.0), (2.5, 2.0), (2.5, 3.0)])


@pytest.mark.parametrize(("pushers", "moves"), [(1, False), (2, True)])
def test_a_box_needs_two_robots(pushers, moves):
    (robots, boxes), wheels = arena(), np.zeros((physics.ROBOTS, 2))
    robots[:pushers, :2], wheels[:pushers] = [(2.17, 1.905), (2.17, 2.095)][:pushers], 1
    physics.move(robots, boxes, wheels, np.empty((3, 2)), WORLD)
    assert (boxes[1, 0] > 2.5) == moves
    assert boxes[:, 1] == pytest.approx([1, 2, 3])


@given(st.floats(-math.pi, math.pi), st.floats(-0.499, 0.499))
def test_a_bearing_is_right_to_a_quarter_of_a_degree(heading, turns):
    robots, angle = np.array([[0, 0, math.cos(heading), math.sin(heading)]]), heading + math.tau * turns
    assert senses.bearing(robots, 0, math.cos(angle), math.sin(angle)) == pytest.approx(turns, abs=0.25 / 360)


def test_the_sensors_face_what_they_report():
    (robots, boxes), ranges = arena(), np.empty((physics.ROBOTS, 8))
    robots[0] = 2.49, 1.585, 1, 0  # half the sensors' range south of the middle box
    robots[1] = 0.09, 3.5, 0, 1  # touching the west wall, which is on its left
    senses.read_ranges(robots, boxes, ranges)
    assert ranges[:2] == pytest.approx(np.outer([0.5, 1], np.arange(8) == 2), abs=0.01)
    assert senses.look(robots, 0, boxes, 4, 0.0)[0] == 0
    assert senses.look(robots, 1, boxes, 8, 0.01)[::2] == (5, 6)


def test_an_episode_follows_its_seed_and_keeps_bodies_in_the_arena_and_out_of_boxes():
    robots, boxes = paths(HAND_WRITTEN, 8, WORLD, 1)
    assert (robots == paths(HAND_WRITTEN, 8, WORLD, 1)[0]).all()
    assert (robots != paths(HAND_WRITTEN, 8, WORLD, 2)[0]).any()
    assert robots[..., :2].min() >= physics.ROBOT_RADIUS and (robots[..., :2] < (6, 4)).all()
    gaps = np.linalg.norm(robots[:, :, None, :2] - boxes[:, None], axis=-1).min(axis=1)
    assert gaps[boxes[..., 0] < physics.GOAL_LINE].min() > physics.BOX_RADIUS
    assert distance(HAND_WRITTEN, 8, WORLD, 1) > 1


@pytest.mark.parametrize("setting", physics.World._fields)
def test_every_setting_of_a_world_changes_the_episode(setting):
    weights = np.random.default_rng(0).normal(0, 0.3, weights_shape(4))
    other = WORLD._replace(**{setting: 0.1})
    assert (paths(weights, 4, WORLD, 0)[0] != paths(weights, 4, other, 0)[0]).any()


def test_weights_for_other_sectors_are_refused():
    with pytest.raises(ValueError, match="24 camera sectors"):
        distance(np.zeros(weights_shape(2)), 24, WORLD, 0)
