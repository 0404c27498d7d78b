"""Several boards, each in a network namespace. They are joined to each other and to nothing else."""

import dataclasses
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from maps_bringup.network import boards_environment
from maps_core.rig import load_rig
from maps_core.wiring import Board

HOMES = {"vs": "cameras", "ir": "cameras", "uv": "cameras", "gpr": "radar", "thermal": "base"}


@pytest.fixture
def rig(maps, network, tmp_path):
    boards = [{"name": name, "address": network.addresses[name]} for name in ("base", "cameras", "radar")]
    path = maps.rig(tmp_path, agents=HOMES, plot={"length": 0.2}, boards=boards, gantry={"board": "radar"})
    content = yaml.safe_load(path.read_text())
    for agent in content["agents"]:
        agent["board"] = HOMES[agent["name"]]
    path.write_text(yaml.safe_dump(content))
    return path


def launch(maps, network, board, rig, ground, *more):
    return maps.start(
        "scan", "--rig", rig, "--ground", ground, "--board", board, *more, prefix=network.on(board)
    )


def test_every_cell_gets_all_five_opinions_at_20_percent_loss(maps, network, rig, paper, tmp_path):
    for board in ("base", "cameras", "radar"):
        lossy = (
            "type filter hook input priority 0; iif eth0 numgen random mod 100 < 20 counter name lost drop;"
        )
        network.nft(board, f"table ip loss {{ counter lost {{}}; chain input {{ {lossy} }}; }}")
    others = [launch(maps, network, board, rig, paper) for board in ("cameras", "radar")]
    summary = launch(maps, network, "base", rig, paper, "--out", tmp_path / "run").end()
    for other in others:
        other.process.send_signal(signal.SIGINT)
        other.end(130)
    assert network.packets("base") > 100
    assert summary["unsurveyed"] == 0
    assert all(cell[f"{name}.local"] for cell in maps.cells(tmp_path / "run") for name in HOMES)


def test_doctor_names_a_missing_board_and_one_that_differs(maps, network, rig, paper, tmp_path):
    other = tmp_path / "other.yaml"
    other.write_text(rig.read_text() + "patience: 11\n")
    cameras = launch(maps, network, "cameras", other, paper)
    maps.until(lambda: len(cameras.nodes()) == 3)

    def problems():
        findings = maps("doctor", "--rig", rig, prefix=network.on("base"), status=1)["findings"]
        told = {finding["subject"]: finding["problem"] for finding in findings if finding["cure"]}
        return told if told.get("vs on cameras") == "has another rig file" else None

    assert maps.until(problems)["board radar"] == "nothing is heard from 10.77.0.3"
    assert "no such address" in maps.refusal(
        "scan", "--rig", rig, "--board", "base", "--out", tmp_path / "run"
    )


def test_with_the_default_rig_no_packet_leaves_loopback(maps, network, small, tmp_path):
    network.ip("base", "route add default via 10.77.0.2")
    watch = "type filter hook output priority 0; oif != lo counter name out;"
    network.nft("base", f"table inet watch {{ counter out {{}}; chain output {{ {watch} }}; }}")
    careless = {
        "FASTRTPS_DEFAULT_PROFILES_FILE": "",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
        "ROS_STATIC_PEERS": "10.77.0.2",
        "ROS_DISCOVERY_SERVER": "10.77.0.2:11811",
    }
    summary = maps(
        "scan", *small[0], "--out", tmp_path / "run", prefix=network.on("base"), environment=careless
    )
    assert summary["unsurveyed"] == 0
    assert network.packets("base") == 0


INTRUDER = """
import json, sys, time, rclpy
from maps_interfaces.action import Home
from maps_interfaces.msg import Heartbeat
from maps_nodes import qos
from maps_runs.bag import topics
from rclpy.action import ActionClient

rclpy.init()
node, beats = rclpy.create_node("stranger"), []
node.create_subscription(Heartbeat, topics.HEARTBEATS, beats.append, qos.PERIODIC_IN)
gantry, deadline = ActionClient(node, Home, topics.HOME), time.monotonic() + float(sys.argv[1])
while time.monotonic() < deadline and not (beats and gantry.server_is_ready()):
    rclpy.spin_once(node, timeout_sec=0.1)
print(json.dumps({"reads": bool(beats), "commands": gantry.server_is_ready()}))
"""


def test_the_rule_set_shuts_out_a_host_that_the_peer_list_lets_in(maps, network, rig, paper, tmp_path):
    listed = load_rig(rig)
    strangers = dataclasses.replace(
        listed, boards=(*listed.boards, Board("stranger", network.addresses["stranger"]))
    )

    def reach(host, seconds):
        command = [*network.on(host), sys.executable, "-c", INTRUDER, str(seconds)]
        return json.loads(
            subprocess.check_output(command, env=os.environ | boards_environment(strangers, host))
        )

    launch(maps, network, "radar", rig, paper)
    assert reach("stranger", 90) == {"reads": True, "commands": True}
    boards = "BOARDS={ " + ", ".join(board.address for board in listed.boards) + " }"
    rules = Path(__file__).resolve().parents[3] / "hardware/maps.nft"
    subprocess.run([*network.on("radar"), "nft", "--define", boards, "--file", rules], check=True)
    assert reach("stranger", 5) == {"reads": False, "commands": False}
    assert reach("base", 90) == {"reads": True, "commands": True}
