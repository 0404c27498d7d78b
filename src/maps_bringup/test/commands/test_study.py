"""`maps study` on a user's table, and the evolved methods from training to a survey."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from maps_bringup.cli import main
from maps_core.agent import Agent
from maps_core.model.file import load_model, model_text
from maps_core.share import shipped
from maps_core.sheets import write_sheet
from maps_lab.training.evolved import fuzzy, neat
from maps_runs.run import open_run


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(neat, "MAX_GENERATIONS", 8)
    monkeypatch.setattr(fuzzy, "GENERATIONS", 8)

    def command(*words, status=0):
        assert main([*map(str, words), "--json"]) == status
        said = capsys.readouterr()
        return said.err if status else json.loads(said.out)

    return command


def table(classes=2):
    """Mines show in `a.x` on two soils, and in `a.y` on the third."""
    random, rows = np.random.default_rng(0), []
    for soil, axis in (("loam", 0), ("clay", 0), ("<b>peat", 1)):
        rows += [
            [n % classes, soil, *(random.normal(size=2) + 3 * (n % 2) * np.eye(2)[axis])] for n in range(40)
        ]
    write_sheet(Path("t.csv"), ["label", "soil", "a.x", "a.y"], rows)
    return "t.csv"


def test_a_study_of_a_table_shows_the_group_that_no_other_stands_in_for(run):
    result = run("study", table(), "--group", "Soil", "--jobs", 1, "--out", "out")
    unseen = {group["group"]: group["learned"] for group in result["groups"]}
    assert unseen["<b>peat"] < 0.7 < min(unseen["loam"], unseen["clay"])
    for case in result["cases"].values():
        assert case["majority"] == 0.5 and (case["default_auc"] < 0.7) == ("peat" in case["about"])
    page = Path(result["report"]).read_text()
    assert "The data is real" in page and "&lt;b&gt;peat" in page and "<b>peat" not in page
    with Path(result["csv"]).open() as file:
        wanted = {"case": "C1", "pipeline": "paper", "agent": "", "chosen": "1", "stage": "validation"}
        (row,) = (row for row in csv.DictReader(file) if wanted.items() <= row.items())
    assert float(row["auc"]) == pytest.approx(result["cases"]["C1"]["paper_auc"])


@pytest.mark.parametrize(
    ("classes", "options", "cause"),
    [
        (1, [], "only one class"),
        (3, [], "need two classes"),
        (2, ["--group", "soyl"], "soil"),
        (2, ["--group", "label"], "--group"),
        (2, ["--optimiser", "genetik"], "genetic"),
    ],
)
def test_a_study_that_cannot_be_done_says_why(run, classes, options, cause):
    assert cause in run("study", table(classes), *options, "--out", "out", status=2)


def test_evolved_aims_and_rules_work_alike_in_a_scan_a_simulation_and_after_a_restart(
    run, maps, paper, tmp_path
):
    rig = maps.rig(tmp_path, ("ir", "gpr"), {"length": 0.7, "step": 0.07}, patience=30)
    ground = ["--rig", rig, "--ground", paper]
    run("simulate", *ground, "--no-model", "--out", "record")
    rig.write_text(rig.read_text().replace("name: ir", "name: ir\n  aim: fuzzy"))
    demo = shipped("sim/models/demo.json")
    assert "--alpha fuzzy" in run("simulate", *ground, "--model", demo, "--out", "refused", status=2)

    trained = run(
        "train", "record", "--beta", "neat", "--omega", "fuzzy", "--alpha", "fuzzy", "--out", "m.json"
    )
    assert set(trained["aims"]["ir"]) == {"fixed", "random", "fuzzy"}
    rules = run("rules", "m.json")
    assert "THEN Ω is" in rules["omega"][0] and "THEN angle is" in rules["alpha"]["ir"][0]

    # From the first angle to the last, and back if β is low: every angle then depends on the look before.
    model = load_model(Path("m.json"))
    restless = replace(
        model.aims["ir"].system,
        triangles=np.tile([[-1, 0, 0.4], [0.3, 0.5, 0.7], [0.6, 1, 2]], (3, 1, 1)),
        conditions=np.array([[1, 3, 3], [2, 0, 3], [0, 3, 3]]),
        conclusions=np.array([2, 0, 1]),
    )
    Path("restless.json").write_text(
        model_text(replace(model, aims={"ir": replace(model.aims["ir"], system=restless)}))
    )
    options = [*ground, "--model", tmp_path / "restless.json", "--seed", 1]
    maps("simulate", *options, "--out", "offline")
    maps("scan", *options, "--out", tmp_path / "live")
    assert maps.cells("offline") == maps.cells("live")

    live = open_run(Path("live"))
    restarted, angles = Agent("ir", live.rig, load_model(live.model_path), 1), set()

    class Lens:
        def read(self, look, angle):
            return recorded.reading

    for sample in live.samples():
        recorded = sample.captures["ir"]
        assert restarted.capture(sample.outcome.look, Lens()).angle == recorded.angle
        restarted.classify(sample.outcome.look, recorded)
        angles.add(recorded.angle)
    assert angles == set(live.rig.angles)


def test_a_study_of_runs_validates_on_each_in_turn(run, maps, paper, tmp_path):
    rig = maps.rig(tmp_path, ("gpr",), {"length": 0.7}, angles_deg=[0])
    ground = tmp_path / "metal.yaml"  # one plot is too little for a radar to learn a bottle's faint echo
    ground.write_text(Path(paper).read_text().replace("kind: bottle", "kind: metal"))
    for seed in "12":
        run(
            "simulate", "--rig", rig, "--ground", ground, "--seed", seed, "--no-model", "--out", f"día {seed}"
        )
    result = run("study", "día 1", "día 2", "--jobs", 1, "--out", "out")
    assert {group["group"] for group in result["groups"]} == {"día 1", "día 2"}
    assert [case["default_auc"] > 0.9 for case in result["cases"].values()] == [True, True]


def test_ground_where_no_fuzzy_rule_fires_is_never_clear(run, maps, paper, tmp_path):
    ground = ["--rig", maps.rig(tmp_path, ("ir", "gpr"), {"length": 0.1}), "--ground", paper]
    run("simulate", *ground, "--out", "usual")
    content = json.loads(open_run(Path("usual")).model_path.read_text())
    silent = fuzzy.decode(np.ones_like(fuzzy._initial_genes(len(content["agents"]))), len(content["agents"]))
    Path("m.json").write_text(json.dumps(content | {"fusion": {"rule": "fuzzy"} | silent.plain()}))
    result = run("simulate", *ground, "--model", "m.json", "--out", "silent")
    assert result["unsurveyed"] == result["cells"] and not result["detections"]
    assert "no fuzzy rules" in run("rules", open_run(Path("usual")).model_path, status=2)
