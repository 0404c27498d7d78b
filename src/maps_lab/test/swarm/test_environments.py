"""The environments, and teaching by tables. Nothing here needs PyTorch."""

import csv
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from maps_core.errors import UserError
from maps_core.share import shipped
from maps_lab.swarm.environments import SwarmEnv, SwarmParallelEnv
from maps_lab.swarm.sweep import run_sweep
from maps_lab.swarm.teaching import training
from maps_lab.swarm.teaching.curriculum import Curriculum, teach
from maps_lab.workers import Workers
from maps_swarm.learning.skills import SKILLS

SMALL = {"width": 10, "height": 8, "agents": 6, "limit": 1}
NAVIGATION = Curriculum("tabular", ("1.1", "1.2"), effort=0.4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("skill", SKILLS)
def test_pettingzoos_api_and_seed_tests_pass(skill):
    parallel_api_test(SwarmParallelEnv(skill, **SMALL), num_cycles=100)
    parallel_seed_test(lambda: SwarmParallelEnv(skill, **SMALL))


@pytest.mark.parametrize("skill", SKILLS)
def test_gymnasiums_check_passes(skill):
    check_env(SwarmEnv(skill, **SMALL), skip_render_check=True)


def test_a_pickled_environment_plays_the_same_episode_in_another_process():
    program = (
        "import pickle, sys; env = pickle.load(sys.stdin.buffer)\n"
        "steps = [env.step(dict.fromkeys(env.agents, n % 3 // 2)) for n in range(20)] + [env.reset()]\n"
    )
    env = SwarmParallelEnv(2, liars=0.2, **SMALL)
    env.reset(seed=0)
    env.step(dict.fromkeys(env.agents, 0))
    command = [sys.executable, "-c", program + "pickle.dump(steps, sys.stdout.buffer)"]
    theirs = subprocess.run(command, input=pickle.dumps(env), capture_output=True, check=True).stdout
    ours = [env.step(dict.fromkeys(env.agents, n % 3 // 2)) for n in range(20)] + [env.reset()]
    np.testing.assert_equal(pickle.loads(theirs), ours)


def test_an_agent_that_commits_leaves_and_the_time_limit_truncates_the_rest():
    env = SwarmParallelEnv(3, liars=0.2, **SMALL)
    assert len(env.reset(seed=0)[0]) == 5  # the liar is part of the world
    _, rewards, terminated, _, _ = env.step(dict.fromkeys(env.agents, 0) | {"agent_2": 1})
    assert [agent for agent, done in terminated.items() if done] == ["agent_2"]
    assert rewards["agent_2"] in (100, -400)
    for _ in range(59):
        states, _, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, 0))
    assert (len(states), any(terminated.values()), all(truncated.values()), env.agents) == (
        4,
        False,
        True,
        [],
    )


@pytest.mark.parametrize(
    ("skill", "action", "cause"),
    [("2", 2, "0 to 1"), ("1.2", 0.5, "whole number"), ("4", [np.nan, 0], "finite"), ("4", 0.3, "numbers")],
)
def test_an_impossible_action_is_refused(skill, action, cause):
    env = SwarmParallelEnv(skill, **SMALL)
    env.reset()
    with pytest.raises(UserError, match=cause):
        env.step(dict.fromkeys(env.agents, action))


def test_the_curriculum_teaches_navigation_and_reports_it_beside_the_baselines(tmp_path):
    result = teach(NAVIGATION, tmp_path, 1, Workers(1))
    rates = {method: means["cells_per_minute"] for method, means in result["skills"]["1.2"].items()}
    assert rates["learned"] > 40 > 12 > rates["random"]
    assert "Figure 3" in (tmp_path / "report.html").read_text()
    with (tmp_path / "summary.csv").open(encoding="utf-8-sig") as file:
        assert [row["method"] for row in csv.DictReader(file) if row["skill"] == "1.2"] == list(rates)
    with pytest.raises(UserError, match="other settings"):
        teach(Curriculum("tabular", ("1.1",)), tmp_path, 1, Workers(1))


def test_an_interrupted_curriculum_repeats_no_finished_stage(tmp_path, monkeypatch):
    write, written = training.atomic_write, []

    def write_until_interrupted(path, content):
        write(path, content)
        written.append(path)
        if len(written) == 27:  # after a checkpoint, and before the journal has it
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "atomic_write", write_until_interrupted)
    with pytest.raises(KeyboardInterrupt, match="carry on"):
        teach(NAVIGATION, tmp_path, 1, Workers(1))
    result = teach(NAVIGATION, tmp_path, 1, Workers(1))
    assert (result["resumed"], len(written)) == (True, 2 * training.STAGES + 1)
    schedules = NAVIGATION.hyperparameters().values()
    assert result["agent_steps"] == sum(
        c.ticks * c.worlds * n for c, n in zip(schedules, (1, 50), strict=True)
    )


def test_teaching_without_pytorch_says_how_to_install_it_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(UserError, match=r"pip install '\.\[learn\]'"):
        teach(Curriculum(), tmp_path / "out", 1, Workers(1))
    assert not (tmp_path / "out").exists()


def test_a_sweep_finds_a_policy_beside_it_and_notices_when_it_changes(tmp_path):
    policy = json.loads(shipped("sim/swarm/wise-learned/skill-2.json").read_text())
    (tmp_path / "mine.json").write_text(json.dumps(policy))
    (tmp_path / "sweep.yaml").write_text(
        "grids: {strategy: wise-learned, options: {broadcast: mine.json}, layouts: blobs, limit: 1}"
    )
    arguments = tmp_path / "sweep.yaml", tmp_path / "out", Workers(1), 1, 0
    assert run_sweep(*arguments)["played"] == 6
    policy["network"]["layers"][0]["biases"][0] += 1
    (tmp_path / "mine.json").write_text(json.dumps(policy))
    with pytest.raises(UserError, match="other settings"):
        run_sweep(*arguments)
