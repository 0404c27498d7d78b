import pickle

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from maps_core.errors import UserError
from maps_lab.swarm.task_environment import SwarmTaskEnv

SMALL = {"width": 10, "height": 8, "agents": 6, "limit": 1, "layouts": ["scattered"], "ratios": [0.75]}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"world": "rough", "late": 0.2, "colours": 3, "message_bits": 90, "liars": 0.3, "liar_kind": "sybil"},
    ],
    ids=["plain", "rough"],
)
def test_pettingzoos_tests_pass_and_observations_and_states_fit_their_spaces(settings):
    parallel_api_test(SwarmTaskEnv(**SMALL | settings), num_cycles=100)
    parallel_seed_test(lambda: SwarmTaskEnv(**SMALL | settings))
    env = SwarmTaskEnv("rgb_array", **SMALL | settings)
    env.reset(seed=0)
    while env.agents:
        observations = env.step({agent: env.action_space(agent).sample() for agent in env.agents})[0]
        assert all(env.observation_space(agent).contains(seen) for agent, seen in observations.items())
        assert env.state_space.contains(env.state())
    assert (env.render().shape, env.render().dtype) == ((480, 600, 3), np.uint8)


def test_a_message_is_an_action_that_the_neighbours_observe():
    env = SwarmTaskEnv(**SMALL | {"agents": 2, "start": "column", "message_bits": 12})
    env.reset(seed=0)
    observations = env.step({"agent_0": [0, 1, 0, 255, 9], "agent_1": [0, 0, 0, 0, 0]})[0]
    assert observations["agent_1"][15:19] == pytest.approx([1, 1, 9 / 255, 0])
    assert not observations["agent_0"][15:].any()


def test_rewards_follow_the_commitments_and_the_limit_truncates():
    env = SwarmTaskEnv(time_cost=0.6, **SMALL | {"agents": 3})
    env.reset(seed=0, options={"scenario": "scattered-0.75-white"})
    actions = {f"agent_{n}": [0, 0, commit, 0] for n, commit in enumerate([1, 2, 0])}
    totals = np.zeros(3)
    while env.agents:
        _, rewards, terminated, truncated, _ = env.step(actions)
        totals += list(rewards.values())
    assert totals == pytest.approx([0.99, -1.01, -1.6])
    assert all(truncated.values()) and not any(terminated.values())
    assert env.state()[[1, 6, 11, 16]].tolist() == [1, 1, -1, 0]
    assert env.episode.outcome().accuracy == 1 / 3


def test_a_pickled_copy_plays_the_same_episode():
    env = SwarmTaskEnv(liars=0.3, liar_kind="ambush", **SMALL)
    env.reset(seed=1)
    copy, actions = pickle.loads(pickle.dumps(env)), {agent: [1, 1, 0, 7] for agent in env.agents}
    for _ in range(10):
        np.testing.assert_equal(copy.step(actions), env.step(actions))


@pytest.mark.parametrize("action", [None, [0, 0, 0], [4, 0, 0, 0], [0, 0, 0, 0.5], [0, 0, 0, np.nan]])
def test_an_action_outside_its_space_is_refused(action):
    env = SwarmTaskEnv(**SMALL)
    env.reset(seed=0)
    with pytest.raises(UserError, match="actions: give"):
        env.step(dict.fromkeys(env.agents, action))
