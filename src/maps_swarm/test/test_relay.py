import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from maps_swarm.relay import radio
from maps_swarm.relay.deployment import PERIOD, play, simulate
from maps_swarm.relay.field import SPEED, Site, measure, move, new_field, sense
from maps_swarm.relay.robot import METHODS, MOVING, REFERENCE, decide, new_states


@given(st.integers(0, 1000))
def test_coverage_and_connection_agree_with_a_direct_count(seed):
    field, random = new_field(Site(robots=12, side=81), seed), np.random.default_rng(seed)
    field.places[1:], field.alive[1:] = random.uniform(0, 81, (12, 2)), random.random(12) < 0.8
    linked = np.linalg.norm(field.places[:, None] - field.places, axis=-1) <= radio.RANGE
    _, parts = connected_components(linked & field.alive & field.alive[:, None])
    ground = 2 * np.argwhere(~field.blocked[::2, ::2])
    nearest = np.linalg.norm(ground[:, None] - field.places[parts == parts[0]], axis=-1).min(axis=1)
    connected = np.empty(13, bool)
    assert measure(field, connected) == pytest.approx((nearest <= radio.RANGE).mean(), abs=0.005)
    assert (connected == (parts == parts[0])).all()


def test_readings_are_noisy_and_half_are_lost_at_the_edge_of_range():
    field, random = new_field(Site(robots=3), 0), np.random.default_rng(0)
    field.places[1:, 0] += (5, radio.RANGE, 5)
    field.alive[3] = False
    readings = []
    for tick in range(2000):
        sense(field, tick, random)
        readings.append(field.rssi.copy())
    near, edge, failed = np.array(readings)[:, :, 0].T
    assert (radio.distance_at(near.mean()), near.std()) == pytest.approx((5, 2), rel=0.05)
    assert np.isnan(edge).mean() == pytest.approx(0.5, abs=0.04)
    assert np.isnan(failed).all() and np.isnan(np.array(readings)[:, :, 3]).all()


@pytest.mark.parametrize("method", METHODS)
def test_robots_keep_to_free_ground_and_their_speed_and_stand_still_as_relays_or_once_failed(method):
    site = Site(robots=10, side=80, obstacles=0.3, minutes=10)
    history = simulate(site, 3, METHODS[method])
    x, y = history.places.astype(int).T
    assert history.places.min() >= 0 and not new_field(site, 3).blocked[x, y].any()
    travel = np.linalg.norm(np.diff(history.places, axis=0), axis=-1)
    assert 0 < travel.max() <= SPEED * PERIOD
    assert not travel[~history.alive[1:]].any() and history.alive[-1].sum() == 1 + 7
    assert not travel[(history.roles[:-1] == REFERENCE) & (history.roles[1:] == REFERENCE)].any()


def test_wall_following_passes_a_wall_and_resumes_its_heading():
    site, states = Site(robots=1, side=60, obstacles=0, minutes=1, failures=0), new_states(1, 0)

    def advance(field, first, random):
        if first == 0:
            field.blocked[5:7, 25:35], field.headings[0] = True, 0.0
        for tick in range(first, first + PERIOD):  # it hears nothing, so it never stops
            sent = field.beacons[1:]
            decide(
                states, tick, field.rssi, field.beacons, field.drives, sent, METHODS["random_wall_following"]
            )
            move(field, random)

    history = play(site, 0, advance)
    east, north = history.places[-1, 1] - history.places[-3, 1]
    assert history.places[-1, 1, 0] > 30 and abs(north) < 0.5 * east
    assert history.roles[-1, 1] == MOVING
