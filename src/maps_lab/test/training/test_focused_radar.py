"""A model that focuses its radar, from training on simulated plots to surveys of every kind."""

import csv
import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

from maps_core.agent import Agent
from maps_core.errors import UserError
from maps_core.features.focusing import DENSE, SPARSE
from maps_core.looks import FEW_NEIGHBOURS, MINE, NARROW_PLOT
from maps_core.mapping.hazard_map import State
from maps_core.mapping.planners import planner_named
from maps_core.model.envelope import MineRange
from maps_core.model.file import load_model, model_text, parse_model
from maps_core.share import shipped
from maps_core.survey import stop_of, survey_with
from maps_lab.datasets.inputs import read_inputs
from maps_lab.evaluation.opinions import classify_all, model_features
from maps_lab.feedback.updates import add_exemplars
from maps_lab.preparing import Order, prepare_replay, prepare_survey
from maps_lab.simulate import replay, simulate
from maps_lab.training.pipeline import TrainingConfig, train
from maps_lab.training.threshold import Costs

RIG = (
    "plot: {width: 0.67, length: 0.8}\nangles_deg: [0, 15]\nagents: [{name: gpr, sensor: radar}]\nsoil: loam"
)
TEAM = frozenset({"gpr"})
DEEP = MineRange(("plastic",), 0.08, 0.3, 0.1, 40, 40, 0.9, 0.0, "healed")
SHALLOW = replace(DEEP, max_depth=0.05)


def order(folder, seed, **options):
    return Order(folder / "rig.yaml", folder / "ground.yaml", seed=seed, **options)


def with_envelopes(model, path, adaptive):
    """Four plots earn no envelope, so the model is given one."""
    record = replace(model.validation, envelopes={TEAM: (DEEP,)}, step=0.05, adaptive=adaptive)
    path.write_text(model_text(replace(model, validation=replace(record, aims={"gpr": "fixed at 0°"}))))
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("focus")
    (folder / "rig.yaml").write_text(RIG)
    # Four plots are enough to learn the strong echoes of metal mines, but not those of plastic ones.
    terrain = yaml.safe_load(shipped("sim/grounds/random.yaml").read_text())
    terrain["mines"] = [entry | {"kind": "metal"} for entry in terrain["mines"]]
    (folder / "ground.yaml").write_text(yaml.safe_dump(terrain))
    runs = [prepare_survey(folder / str(seed), order(folder, seed, no_model=True)) for seed in range(4)]
    for run in runs:
        simulate(run)
    config = TrainingConfig(beta=("linear",), costs=Costs(miss=4))
    model = train(read_inputs([run.folder for run in runs]), config, quiet=True).model
    with_envelopes(model, folder / "model.json", {TEAM: (SHALLOW,)})
    return folder


@pytest.fixture(scope="module", params=["raster", "adaptive"])
def surveyed(request, folder):
    run = prepare_survey(
        folder / request.param, order(folder, 1, model=folder / "model.json", plan=request.param)
    )
    return run, simulate(run)


def test_a_survey_ends_with_nothing_unsurveyed_and_states_its_own_plan_s_envelope(surveyed):
    run, summary = surveyed
    assert summary["unsurveyed"] == 0
    expected = DEEP if run.settings.plan == "raster" else SHALLOW
    assert [each["max_depth"] for each in summary["envelope"]] == [expected.max_depth]


def test_no_look_is_slanted_since_it_could_not_be_focused(surveyed):
    run, _ = surveyed
    looks = [sample.outcome.look for sample in run.samples()]
    assert not any(look.angle for look in looks)
    assert any(look.repeat for look in looks) == (run.settings.plan == "adaptive")


def test_a_resumed_survey_takes_the_looks_of_an_unbroken_one(surveyed):
    run, _ = surveyed
    outcomes = [sample.outcome for sample in run.samples()]
    for stop in (30, len(outcomes) - 3):
        survey = survey_with(run.rig, load_model(run.model_path))
        for outcome in outcomes[:stop]:
            survey.add(outcome)
        rest = outcomes[stop:]
        looks = survey.looks(planner_named(run.settings.plan), lambda: TEAM)
        for look, outcome in zip(looks, rest, strict=True):
            assert stop_of(look) == stop_of(outcome.look)
            survey.add(outcome)


def test_a_replay_gives_the_same_map_and_depths(surveyed, tmp_path):
    run, summary = surveyed
    again = replay(prepare_replay(tmp_path / "again", run), run)
    assert Path(again["map"]).read_text() == Path(summary["map"]).read_text()
    assert again["detections"] == summary["detections"]


def test_training_sees_the_features_behind_a_survey_s_final_opinions(surveyed):
    run, _ = surveyed
    latest = {}
    for sample in run.samples():
        opinion = sample.outcome.opinions["gpr"]
        latest |= dict([(sample.outcome.look.sample, opinion), *opinion.revisions])
    offline = classify_all(load_model(run.model_path), read_inputs([run.folder]))[:, 0, MINE]
    first = [
        (n - 1, each.probabilities[MINE])
        for n, each in latest.items()
        if each.probabilities and each.looks == 1
    ]
    assert len(first) > 60
    assert [offline[row] for row, _ in first] == pytest.approx([chance for _, chance in first], abs=1e-6)


def test_an_agent_that_is_rebuilt_from_the_record_gives_the_same_revisions(surveyed):
    run, _ = surveyed
    agent = Agent("gpr", run.rig, load_model(run.model_path), 1)
    for sample in run.samples():
        assert agent.classify(sample.outcome.look, sample.captures["gpr"]) == sample.outcome.opinions["gpr"]


def test_a_survey_that_is_cut_short_clears_no_cell_that_still_waits_for_its_neighbours(surveyed):
    run, _ = surveyed
    survey = survey_with(run.rig, load_model(run.model_path))
    for sample in itertools.islice(run.samples(), 50):
        survey.add(sample.outcome)
    assert survey.map.states()[run.rig.plot.cell(survey.last.x, survey.last.y)] != State.NO_DETECTION
    assert f"gpr: {FEW_NEIGHBOURS}" in survey.map.why_unsurveyed()


def test_the_summary_the_table_and_the_report_give_each_detection_s_depth(surveyed):
    run, summary = surveyed
    with (run.folder / "detections.csv").open(encoding="utf-8-sig") as file:
        depths = [float(row["depth"]) if row["depth"] else None for row in csv.DictReader(file)]
    assert any(depths) and depths == [each["depth"] for each in summary["detections"]]
    assert "Estimated depth (m)" in Path(summary["report"]).read_text()


def test_an_adaptive_scan_clears_nothing_if_only_a_raster_earned_an_envelope(folder, tmp_path):
    model = with_envelopes(load_model(folder / "model.json"), tmp_path / "model.json", {})
    summary = simulate(prepare_survey(tmp_path / "run", order(folder, 1, model=model, plan="adaptive")))
    assert "--plan raster" in summary["not_cleared"] and summary["detections"]


def test_a_model_that_focused_over_an_area_clears_no_single_line(folder, tmp_path):
    (tmp_path / "rig.yaml").write_text(RIG.replace("width: 0.67, length: 0.8", "width: 4, length: 0.01"))
    line = replace(order(folder, 1, model=folder / "model.json"), rig=tmp_path / "rig.yaml")
    summary = simulate(prepare_survey(tmp_path / "run", line))
    with Path(summary["map"]).open(encoding="utf-8-sig") as file:
        assert "no_detection" not in {row["state"] for row in csv.DictReader(file)}
    assert NARROW_PLOT in Path(summary["map"]).read_text()


def test_focused_features_are_outside_the_range_check_and_the_single_trace_s_learners(folder):
    classifier = load_model(folder / "model.json").classifiers["gpr"]
    assert [each.features[0] for each in classifier.focused] == [DENSE[0], SPARSE[0]]
    focused = np.isin(classifier.features, DENSE + SPARSE)
    assert not focused[classifier.inputs].any()
    assert not classifier.range.is_out_of_range(np.where(focused, 1e3, classifier.range.low))


def test_feedback_moves_a_focused_look(folder):
    model = load_model(folder / "model.json")
    classifier, rows = (
        model.classifiers["gpr"],
        model_features(model, read_inputs([folder / "1"]), "gpr")[::2],
    )
    dug = classifier.probabilities(rows)[:, MINE].argmax()
    taught = add_exemplars(classifier, rows[[dug]], np.delete(rows, dug, axis=0), False, 1.0)
    before, after = (each.probabilities(rows[[dug]])[0] for each in (classifier, taught))
    assert after[MINE] / after[0] < before[MINE] / before[0] / 2


def test_a_focused_classifier_with_a_feature_that_its_agent_lacks_is_refused(folder):
    content = json.loads((folder / "model.json").read_text())
    content["agents"][0]["focused"][0]["features"][1] = "other"
    with pytest.raises(UserError, match="must all be among the agent's features"):
        parse_model(json.dumps(content), Path("model.json"))
