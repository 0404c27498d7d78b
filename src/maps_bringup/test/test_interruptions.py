"""Whatever ends a survey, nothing finished is lost, nothing unfinished is clear, and it can be resumed."""

import os
import random
import re
import shutil
import signal
from pathlib import Path

import psutil
import pytest
from rosbags.highlevel import AnyReader

from maps_runs.results import recall_survey
from maps_runs.run import open_run


def assert_partly_done(maps, run, reference, at_least=0):
    cells, whole = maps.cells(run), maps.cells(reference)
    done = [(cell, same) for cell, same in zip(cells, whole, strict=True) if cell["looks"] != "0"]
    assert at_least <= len(done) < len(cells)
    assert all(cell["thermal.local"] == same["thermal.local"] for cell, same in done)
    # The radar revises its opinion of the last rows, which are not cleared, once it can focus them.
    assert all(
        cell["gpr.local"] == same["gpr.local"] for cell, same in done if cell["state"] == "no_detection"
    )
    assert all(cell["state"] == "unsurveyed" for cell in cells if cell["looks"] == "0")
    with AnyReader([run / "bag"]) as reader:
        assert reader.topics["/maps/outcome"].msgcount >= len(done)


def assert_follows_from_the_record(maps, run):
    live, replayed = maps.cells(run), run.with_name("replayed")
    maps("replay", run, "--out", replayed)
    opinions = [[sample.outcome.opinions for sample in open_run(each).samples()] for each in (run, replayed)]
    assert opinions[0] == opinions[1]
    recalled = recall_survey(open_run(run)).map
    assert [int(cell["looks"]) for cell in live] == recalled.looks.ravel().tolist()


def counted(command):
    return int(re.findall(r"(\d+) of \d+ cells", command.said)[-1])


def test_a_run_survives_every_way_of_ending_in_turn(maps, paper, tmp_path):
    options = [
        "--rig",
        maps.rig(tmp_path, agents=("thermal", "gpr"), plot={"step": 0.035}, soil="loam"),
        "--ground",
        paper,
    ]
    run, reference = tmp_path / "run", tmp_path / "reference"
    maps("simulate", *options, "--out", reference)
    endings = [
        (lambda scan: os.killpg(scan.process.pid, signal.SIGINT), 130),
        (lambda scan: scan.nodes()["survey"].kill(), 1),
        (lambda scan: scan.nodes()["gantry"].kill(), 1),
        (lambda scan: scan.process.kill(), -9),
        (lambda scan: scan.kill_all(), -9),
    ]
    arguments = [*options, "--out", run]
    for ending, status in endings:
        scan = maps.start("scan", *arguments)
        scan.under_way()
        ending(scan)
        scan.end(status)
        if status < 0:
            maps("report", run)
        else:
            assert f"maps scan --resume {run}" in scan.said
        assert_partly_done(maps, run, reference, counted(scan))
        arguments = ["--resume", run]
    assert maps("scan", *arguments)["unsurveyed"] == 0
    assert maps.cells(run) == maps.cells(reference)


def test_killed_agents_and_recorder_come_back_and_change_nothing(maps, small, tmp_path):
    options, reference = small
    scan = maps.start("scan", *options, "--out", tmp_path / "run")
    for tenths, name in enumerate(("thermal", "recorder", "gpr"), 1):
        scan.hear(r"\d+ of \d+ cells", 2 * tenths - 1)
        scan.nodes()[name].kill()
    scan.end()
    assert maps.cells(tmp_path / "run") == maps.cells(reference)


def test_a_lost_look_and_an_agent_that_restarts_in_a_pause_change_nothing(maps, small, tmp_path):
    (options, reference), run = small, tmp_path / "run"
    scan = maps.start("scan", *options, "--out", run)
    scan.under_way()
    nodes = scan.nodes()
    nodes["recorder"].suspend()
    maps("pause", run)
    scan.hear("recorder: has gone silent")
    for name in ("gpr", "recorder"):  # the radar's reading is lost with them
        nodes[name].kill()
    scan.hear("Paused")
    nodes["thermal"].suspend()
    scan.hear("thermal: has gone silent")
    nodes["thermal"].kill()
    scan.hear("thermal: is here")
    maps("resume", run)
    scan.end()
    assert_follows_from_the_record(maps, run)
    assert maps.cells(run) == maps.cells(reference) == maps.cells(tmp_path / "replayed")


def test_a_bag_cut_at_a_random_offset_resumes_to_the_same_map(maps, small, tmp_path):
    run = shutil.copytree(small[1], tmp_path / "run")
    file = run / "bag/bag_0.mcap"
    os.truncate(file, int(file.stat().st_size * random.Random(4).uniform(0.7, 0.9)))
    replayed = maps("replay", run, "--out", tmp_path / "replayed")
    assert_partly_done(maps, tmp_path / "replayed", small[1], 0.6 * replayed["cells"])
    maps("scan", "--resume", run)
    assert maps.cells(run) == maps.cells(small[1])


def test_a_stuck_agent_is_named_left_behind_and_taken_back(maps, paper, tmp_path):
    rig = maps.rig(tmp_path, plot={"step": 0.035}, patience=1)
    scan = maps.start("scan", "--rig", rig, "--ground", paper, "--out", tmp_path / "run")
    scan.under_way()
    radar = scan.nodes()["gpr"]
    radar.suspend()
    scan.hear("gpr: has gone silent")
    scan.hear(r"\d+ of \d+ cells", 3)  # which would take minutes if each cell waited
    radar.resume()
    summary = scan.end()
    assert "gpr: is here" in scan.said
    assert summary["looks"] > summary["cells"]
    assert (summary["unsurveyed"], summary["pd"]) == (0, 1)
    assert_follows_from_the_record(maps, tmp_path / "run")


def test_a_full_disk_stops_the_survey_cleanly(maps, small, tmp_path):
    options, reference = small
    scan = maps.start("scan", *options, "--out", tmp_path / "run")
    scan.hear(r"\d+ of \d+ cells", 4)  # by then the background has settled, and no opinion will be revised
    limit = (tmp_path / "run/bag/bag_0.mcap").stat().st_size + 30_000
    scan.nodes()["recorder"].rlimit(psutil.RLIMIT_FSIZE, (limit, limit))
    scan.end(1)
    assert "recorder: cannot write to" in scan.said
    assert_partly_done(maps, tmp_path / "run", reference, counted(scan))


def test_ctrl_c_while_the_nodes_start_is_quiet(maps, small, tmp_path):
    scan = maps.start("scan", *small[0], "--out", tmp_path / "run")
    maps.until(scan.nodes)
    scan.process.send_signal(signal.SIGINT)
    scan.end(130)
    assert not Path(tmp_path, "run").exists()


def test_an_operator_starts_pauses_resumes_and_stops(maps, paper, tmp_path):
    run = tmp_path / "run"
    rig = maps.rig(tmp_path, agents=["thermal"], plot={"step": 0.005})
    scan = maps.start("scan", "--rig", rig, "--ground", paper, "--no-model", "--wait", "--out", run)
    scan.hear("Nothing moves until")
    maps("pause", run, status=1)
    assert "still running" in maps.refusal("scan", "--resume", run)

    def looks():
        return sum(1 for _ in open_run(run).samples())

    assert looks() == 0
    maps("start", run)
    maps.until(looks)
    maps("pause", run)
    scan.hear("Paused")
    held = looks()
    maps("pause", run)
    assert looks() == held
    maps("resume", run)
    maps.until(lambda: looks() > held)
    maps("stop", run)
    summary = scan.end()
    assert held < summary["looks"] < summary["cells"] == summary["unsurveyed"]
    assert "no such survey" in maps.refusal("stop", run)


@pytest.mark.parametrize("option", [["--seed", 4], ["--out", "elsewhere"], ["--no-model"]])
def test_a_resumed_run_takes_no_new_settings(maps, small, option):
    assert "keeps its own settings" in maps.refusal("scan", "--resume", small[1], *option)
