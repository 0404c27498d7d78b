import json
import os
import pty
import subprocess
import sys

import cv2
import numpy as np
import psutil
import pytest
from PIL import Image

from maps_bringup.cli import main, parse
from maps_bringup.launch_graphs import SWARM
from maps_bringup.options import from_values
from maps_bringup.swarm_graph import SwarmRun, run_on_ros
from maps_bringup.swarm_options import experiment_of
from maps_lab.swarm.batch import run
from maps_lab.workers import Workers

SMALL = ["--layouts=scattered", "--ratios=0.7", "--width=24", "--height=16", "--agents=8", "--limit=10"]
MAPS = [sys.executable, "-m", "maps_bringup", "swarm"]


def test_a_run_on_a_picture_gives_the_documented_json(tmp_path, capsys):
    cv2.imwrite(str(tmp_path / "lawn.png"), np.tri(60, 40, dtype=np.uint8) * 255)
    assert (
        main(["swarm", "run", "--json", f"--floor={tmp_path}/lawn.png", "--agents=20", "--episodes=2"]) == 0
    )
    result = json.loads(capsys.readouterr().out)
    assert result["scenarios"] == [{"name": "lawn", "accuracy": 1.0, "minutes": result["minutes"]}]
    assert result["agent_steps"] >= 2 * 20 * 60 * result["minutes"] > 0
    assert result["cpu_seconds"] >= 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--liars=20%"], "liars: '20%' is not a number"),
        (["--floor=x.png", "--suite=paper"], "give only one"),
        (["--strategy=absent.py"], "absent.py: No such file"),
        (["--set=quorum"], "KEY=VALUE"),
        (["--ros", "--agents=600"], "limit of 500 ROS nodes"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(capsys, options, cause):
    assert main(["swarm", "run", *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    "options",
    [
        [
            *(
                "--world=rough",
                "--boxes=0.07",
                "--late=0.3",
                "--veer=0.02",
                "--liar-kind=ambush",
                "--limit=3",
            ),
            *("--colours=3", "--message-bits=100", "--sensing-spread=0.1", "--change=1", "--set=memory=1"),
        ],
        [
            "--strategy=survey",
            "--processes=2",
            "--liar-kind=blocker",
            "--message-loss=0.1",
            "--sensing-noise=0.05",
            "--range=2",
        ],
        ["--strategy=wise", "--liar-kind=forger", "--message-noise=0.1", "--start=column"],
        ["--strategy=wise-learned", "--set=navigation=shipped,commit=shipped,weighting=shipped", "--limit=2"],
    ],
    ids=["the default in a rough world", "survey in two processes", "wise in one", "four learned policies"],
)
def test_the_ros_graph_and_the_batch_engine_give_identical_episodes(options):
    given = vars(parse(["swarm", "run", "--ros", "--seed=3", "--liars=0.25", *SMALL, *options]))
    experiment = experiment_of(given)
    outcomes, lost, _ = run_on_ros(experiment, from_values(SwarmRun, given))
    assert lost == []
    # Every measure, to the last bit: among them the cells that each agent stood on, and γ on every tick.
    np.testing.assert_equal(
        *(
            [vars(o) | {"cpu_seconds": 0} for o in some]
            for some in (outcomes, run(experiment, 1, 3, Workers()))
        )
    )


def test_learned_policies_run_without_pytorch():
    program = (
        "import sys; sys.modules.update(torch=None, stable_baselines3=None, gymnasium=None);"
        "import maps_nodes.swarm.agents; from maps_bringup.cli import main; sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", program, "swarm", "run", "--json", "--strategy=wise-learned", *SMALL]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["accuracy"] > 0.9


def test_a_dead_agents_process_does_not_hang_the_grid():
    options = [
        "run",
        "--ros",
        "--json",
        "--processes=2",
        "--strategy=transect",
        "--episodes=10",
        "--pace=200",
    ]
    command = [*MAPS, *options, "--patience=5", *SMALL]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as maps:
        next(line for line in maps.stderr if line.startswith("Episode 1 "))
        next(child for child in psutil.Process(maps.pid).children() if "--first=1" in child.cmdline()).kill()
        result = json.loads(maps.communicate()[0])
    assert result["lost"] == [1, 3, 5, 7]
    assert 0.3 < result["accuracy"] < 1


def test_the_launch_file_tells_no_agent_about_the_floor_or_the_liars():
    values = {name: option.launch_default for name, option in SWARM.arguments.items()} | {
        "processes": "3",
        "liars": "0.2",
    }
    grid, *agents = SWARM.graph(values)
    assert grid.vital
    assert len(agents) == 3
    assert not any(word in " ".join(spec.command) for spec in agents for word in ("liar", "seed", "suite"))
    assert all(s.environment["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("loopback.xml") for s in agents)


def test_an_episode_is_saved_as_an_animation_and_never_over_another(tmp_path):
    command = ["swarm", "watch", f"--save={tmp_path}/episode.gif", *SMALL]
    assert main(command) == 0
    with Image.open(tmp_path / "episode.gif") as animation:
        assert animation.n_frames > 10
    assert main(command) == 2
    assert (tmp_path / "episode.gif").exists()


def test_an_episode_is_shown_in_a_terminal():
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([*MAPS, "watch", "--pace=5000", *SMALL], stdout=theirs, stderr=theirs) as maps:
        os.close(theirs)
        while b"(simulated)" not in shown:
            shown += os.read(ours, 65536)
    os.close(ours)
    assert maps.returncode == 0
    assert "▀".encode() in shown
    assert b"0 undecided (blue), 8 right (green)" in shown
