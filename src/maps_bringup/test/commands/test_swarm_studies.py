"""`maps swarm predict`, `deploy`, `evolve`, `tune` and `dispatch`. The manual's test also runs each."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from maps_bringup.cli import main
from maps_lab.studies.dispatch import problem

FIELD = ("--robots", 4, "--side", 60, "--minutes", 2, "--episodes", 1)


@pytest.fixture
def swarm(tmp_path, capsys):
    def run(*words):
        assert main(["swarm", *map(str, words), "--jobs=1", "--json", f"--out={tmp_path}/out"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_a_deployment_on_ros_is_the_one_that_the_engine_plays(swarm, maps, tmp_path):
    batch = swarm("deploy", *FIELD)
    on_ros = maps("swarm", "deploy", *FIELD, "--ros", "--processes", 2, "--out", tmp_path / "ros")
    assert on_ros["hybrid"] == batch["hybrid"] and 0 < batch["random"]["coverage"] <= 1
    assert (tmp_path / "ros/deployment.gif").read_bytes() == (tmp_path / "out/deployment.gif").read_bytes()
    with Image.open(batch["animation"]) as animation:
        assert animation.n_frames > 10


def test_a_robot_whose_process_dies_counts_as_failed(maps, tmp_path):
    options = ("--minutes", 6, "--failures", 0, "--ros", "--processes", 2, "--patience", 2)
    command = maps.start("swarm", "deploy", *FIELD, *options, "--out", tmp_path / "out")
    command.hear("Minute 0: 4 robots")
    next(node for node in command.family if "--first=1" in node.cmdline()).kill()
    assert command.end()["hybrid"]["healed"]["connectivity"] == 1
    assert "Minute 10: 2 robots" in command.said


def test_a_prediction_is_of_the_swarm_that_was_asked_for(swarm):
    result = swarm("predict", "--agents=12", "--liars=0.25", "--sizes=12", "--fit-episodes=2", "--episodes=5")
    assert (result["agents"], result["liars"]) == (12, 0.25)
    assert max(result["predicted"], result["measured"]) < 0.4 and result["tipping_share"] < 0.25


def test_the_saved_schedules_give_the_reported_costs(swarm):
    result = swarm("dispatch", "--iterations=5", "--runs=1")
    with Path(result["schedules"]).open() as file:
        schedules = np.array([row[4:] for row in csv.reader(file)][1:], float).reshape(-1, 24, 10)
    assert problem.fuel_cost(schedules) == pytest.approx([row["cost"] for row in result["variants"]])


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("predict --strategy bayes-bots", "its agents commit"),
        ("predict --ratios 0.6,0.7", "one kind of floor"),
        ("predict --change 5", "on a fixed floor"),
        ("predict --sizes 301", "at most 300 agents"),
        ("predict --fit-liars 0", "is no liar"),
        ("predict --messages false --fit-episodes 1 --limit 1", "too few to fit"),
        ("deploy --robots 201", "outside 1 to 200"),
        ("deploy --processes 2", "add --ros"),
        ("evolve --sectors 4,0", "outside 1 to 72"),
        ("tune --optimiser psoo", "did you mean 'pso'"),
        ("tune --optimiser genetic --topology ring", "is for pso and pso_awl"),
        ("tune --topology rings", "did you mean 'ring'"),
        ("tune --budget 5", "at least 12"),
    ],
)
def test_a_mistake_gets_one_line(command, words, tmp_path, capsys):
    assert main(["swarm", *command.split(), f"--out={tmp_path}"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
