"""The field graph, through the real drivers on emulated devices."""

import dataclasses
import math
import os
import shutil
import signal

import pytest

from maps_bringup.cli import parse
from maps_bringup.processes import run_graph
from maps_bringup.scanning import plan_scan, scan_options
from maps_core.share import shipped
from maps_runs.bag.storage import messages
from maps_sim.emulators import Control

QUICK = {"MAPS_SPEED_UP": "100"}


def test_record_label_train_and_survey_on_the_emulators(maps, paper, tmp_path):
    rig = maps.rig(tmp_path, agents=("vs", "ir", "gpr"), plot={"length": 1.1}, angles_deg=[0])
    scan = ["scan", "--emulate", "--rig", rig]
    dense = shipped("sim/grounds/dense.yaml")
    record = maps(*scan, "--ground", dense, "--no-model", "--out", tmp_path / "record", environment=QUICK)
    assert record["unsurveyed"] == record["cells"]

    truth = shutil.move(tmp_path / "record/truth.csv", tmp_path / "measured.csv")
    assert "truth" in maps.refusal("train", tmp_path / "record", "--out", tmp_path / "model.json")
    shutil.copy(truth, tmp_path / "record/truth.csv")
    maps("train", tmp_path / "record", "--out", tmp_path / "model.json")

    survey = [*scan, "--ground", dense, "--seed", 1, "--model", tmp_path / "model.json"]
    found = maps(*survey, "--out", tmp_path / "survey", environment=QUICK)
    assert found["simulated"]
    assert found["pd"] >= 0.8
    assert found["auc"] >= 0.85


def test_a_loose_cable_costs_only_time(maps, tmp_path, paper):
    run = tmp_path / "run"
    rig = maps.rig(tmp_path, plot={"length": 0.45}, patience=1)
    scan = maps.start("scan", "--emulate", "--rig", rig, "--ground", paper, "--out", run)
    scan.under_way()
    bench = Control(run / "emulators")
    bench.inject("gpr", "unplugged")
    scan.hear(r"gpr: .*; ")
    scan.hear(r"\d+ of \d+ cells", scan.said.count(" cells") + 1)
    bench.mend("gpr")
    summary = scan.end()
    assert summary["looks"] > summary["cells"]
    assert (summary["unsurveyed"], summary["pd"]) == (0, 1)


def test_a_covered_lens_is_never_clear_and_resuming_makes_up_for_it(maps, tmp_path, paper):
    run, rig = tmp_path / "run", maps.rig(tmp_path, plot={"width": 0.25, "length": 0.25})
    scan = maps.start(
        "scan", "--emulate", "--wait", "--rig", rig, "--ground", paper, "--out", run, environment=QUICK
    )
    scan.hear("Nothing moves until")
    Control(run / "emulators").inject("vs", "covered")
    maps("start", run)
    scan.end()
    assert all(cell["state"] != "no_detection" for cell in maps.cells(run))
    assert {cell["reason"][:4] for cell in maps.cells(run) if cell["state"] == "unsurveyed"} == {"vs: "}
    scan = maps.start("scan", "--resume", run, "--trust", "vs", environment=QUICK)
    scan.hear("Nothing moves until")  # as when it began
    maps("start", run)
    scan.end()
    assert not [cell for cell in maps.cells(run) if cell["reason"].startswith("vs: ")]


def test_a_soil_far_from_the_training_data_is_unsurveyed_with_the_reason(maps, tmp_path):
    maps("simulate", "--ground", shipped("sim/grounds/sand.yaml"), "--out", tmp_path / "run")
    cells = maps.cells(tmp_path / "run")
    assert not [cell for cell in cells if cell["state"] == "no_detection"]
    assert all("trained" in cell["reason"] for cell in cells if cell["state"] == "unsurveyed")


@pytest.mark.parametrize("victim", ["survey", "gantry", "link"])
def test_motion_ends_when_what_drives_it_dies(maps, paper, tmp_path, victim):
    """The `field` benchmark times this. Here the head need only stop early in a move of 12 s."""
    rig = maps.rig(tmp_path, agents=["thermal"], plot={"step": 0.6}, angles_deg=[0], gantry={"speed": 0.05})
    arguments = ["--emulate", "--rig", rig, "--ground", paper, "--no-model", "--out", tmp_path / "run"]
    scan = maps.start("scan", *arguments, environment={"MAPS_SPEED_UP": "1"})
    scan.under_way()
    bench = Control(tmp_path / "run/emulators")
    maps.until(lambda: bench.truth().moving and bench.truth().position[0] > 0.03)
    nodes = scan.nodes()
    scan.process.send_signal(signal.SIGSTOP)  # so that the nodes get no help from it
    bench.inject("gantry", "unplugged") if victim == "link" else nodes[victim].kill()
    maps.until(lambda: not bench.truth().moving)
    assert math.dist(bench.truth().position, (0, 0)) < 0.3
    scan.process.send_signal(signal.SIGCONT)
    scan.end(1)
    assert [cell["looks"] for cell in maps.cells(tmp_path / "run")].count("1") == 1


def test_with_no_devices_it_says_what_is_missing_and_exits(maps, tmp_path):
    """Only one command at a time may hold the machine's devices, so no other test asks for them."""
    assert "never judges real ground" in maps.refusal("scan", "--model", shipped("sim/models/demo.json"))
    rig = tmp_path / "rig.yaml"
    rig.write_text(
        "plot: {width: 1, length: 1}\n"
        f"gantry: {{device: {tmp_path}/no-gantry}}\n"
        f"agents: [{{name: gpr, sensor: radar, device: {tmp_path}/no-radar}}]"
    )
    scan = maps.start("scan", "--rig", rig, "--out", tmp_path / "run")
    scan.end(1)
    assert "no-gantry is missing" in scan.said
    assert "no-radar is missing" in scan.said
    assert not (tmp_path / "run").exists()
    findings = maps("doctor", "--rig", rig, status=1)["findings"]
    assert {f["subject"] for f in findings if f["problem"] and f["cure"]} == {"gantry", "gpr", "calibration"}


@pytest.mark.parametrize("late", [("survey",), ("gpr", "recorder", "gantry")])
def test_start_order_and_a_clock_an_hour_off_change_nothing(maps, small, tmp_path, late):
    (tmp_path / "sitecustomize.py").write_text(
        "import time\n"
        "time.sleep(3)\n"
        "now, now_ns = time.time, time.time_ns\n"
        "time.time, time.time_ns = lambda: now() - 3600, lambda: now_ns() - 3600 * 10**9\n"
    )
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    _, specs = plan_scan(
        scan_options(vars(parse(["scan", *map(str, small[0]), "--out", str(tmp_path / "run")])))
    )
    specs = [
        dataclasses.replace(spec, environment={**spec.environment, "PYTHONPATH": path})
        if spec.label in late
        else spec
        for spec in specs
    ]
    assert run_graph(specs) == ("survey", 0)
    assert maps.cells(tmp_path / "run") == maps.cells(small[1])


def test_a_stuck_sensor_is_named_on_diagnostics_and_in_the_report(maps, paper, tmp_path):
    run, rig = tmp_path / "run", maps.rig(tmp_path, plot={"length": 0.3})
    arguments = ["--emulate", "--wait", "--rig", rig, "--ground", paper, "--out", run]
    scan = maps.start("scan", *arguments, environment=QUICK)
    scan.hear("Nothing moves until")
    Control(run / "emulators").inject("thermal", "covered")  # the cap is always as warm
    maps("start", run)
    summary = scan.end()
    assert [(each["agent"], each["fault"]) for each in summary["faulty"]] == [("thermal", "stuck")]
    assert not [cell for cell in maps.cells(run) if cell["state"] == "no_detection"]
    assert "stuck: it gives the same reading" in (run / "report.html").read_text()
    diagnostics = [message.data for message in messages(run / "bag") if message.topic == "/diagnostics"]
    assert any(b"is believed stuck" in data for data in diagnostics)
