"""A cell is `no_detection` only when the evidence supports it, in whole surveys of simulated ground."""

import csv
import dataclasses
import json
import shutil
from pathlib import Path

import pytest
import yaml

from maps_core.agent import Agent, decide_look
from maps_core.errors import UserError
from maps_core.io import settings
from maps_core.looks import Sample
from maps_core.mapping.clearance import clearance_of
from maps_core.mapping.hazard_map import State
from maps_core.mapping.planners import planner_named
from maps_core.model.file import load_model, model_text, parse_model
from maps_core.plot import Plot
from maps_core.rig import load_rig
from maps_core.scoring.truth import read_truth, write_truth
from maps_core.share import shipped
from maps_core.survey import survey_with
from maps_lab.datasets.inputs import read_inputs
from maps_lab.evaluation.scores import evaluate_with_opinions
from maps_lab.evaluation.validation import describe_envelope, revalidate
from maps_lab.feedback.digs import DigResult, DugRun
from maps_lab.preparing import Order, prepare_replay, prepare_survey
from maps_lab.simulate import replay, simulate
from maps_lab.training.pipeline import TrainingConfig, train
from maps_runs.bag.writer import BagWriter
from maps_runs.results import describe as describe_summary
from maps_runs.run import open_run
from maps_sim.faults import FaultySensor
from maps_sim.ground import SimulatedGround
from maps_sim.terrain import MineEntry, Terrain

RIG = load_rig(shipped("config/rigs/maps.yaml"))
SMALL = dataclasses.replace(RIG, plot=Plot(0.3, 0.4))
MODEL = load_model(shipped("sim/models/demo.json"))
RANDOM = settings.load(Terrain, shipped("sim/grounds/random.yaml"))
EXAMPLE = Path(__file__).resolve().parents[4] / "examples/own-rig"


def buried(x, y, kind="metal", radius=0.06, depth=0.08):
    return MineEntry(x=x, y=y, kind=(kind,), radius=(radius,), depth=(depth,), healed=(1.0,))


class ResumableSurvey:
    """A survey that can be resumed, with sensors that can be changed between its stages."""

    def __init__(self, rig, terrain, seed=1, model=MODEL):
        self.rig, self.model, self.record = rig, model, []
        self.ground = SimulatedGround(terrain, rig.plot, seed)
        self.sensors = {agent.name: self.ground.sensor(agent) for agent in rig.agents}
        self._agents = [Agent(name, rig, model, seed) for name in rig.names]

    def rebuilt(self):
        survey = survey_with(self.rig, self.model)
        for sample in self.record:
            survey.add(sample.outcome)
        return survey

    def survey(self, plan="raster", trusted=()):
        survey = self.rebuilt()
        for look in survey.looks(
            plan if callable(plan) else planner_named(plan), lambda: self.rig.names, trusted
        ):
            captures = {a.name: a.capture(look, self.sensors[a.name]) for a in self._agents}
            self.record.append(Sample(decide_look(self._agents, look, captures), captures))
            survey.add(self.record[-1].outcome)
        return survey


def count(survey, state):
    return int((survey.map.states() == state).sum())


def only(rig, *names):
    return dataclasses.replace(rig, agents=tuple(map(rig.agent, names)))


def test_no_plan_clears_ground_that_no_look_reached():
    coarse = dataclasses.replace(RIG, plot=Plot(3, 3, 0.5))
    survey = ResumableSurvey(coarse, Terrain((buried(0.25, 0.25, radius=0.08, depth=0.02),))).survey()
    assert not count(survey, State.NO_DETECTION) and not survey.map.envelope
    assert "can step over a mine" in survey.map.reason(0, 0)


@pytest.mark.parametrize("plan", ["raster", "adaptive"])
@pytest.mark.parametrize("seed", range(3))
def test_a_mine_is_found_wherever_the_survey_starts(plan, seed):
    for x, y in ((0, 0), (0.3, 0), (0.3, 0.4)):
        survey = ResumableSurvey(SMALL, Terrain((buried(x, y),)), seed).survey(plan)
        assert survey.map.scores()[SMALL.plot.cell(x, y)] > 0.9
        assert count(survey, State.NO_DETECTION) > 30


def test_the_adaptive_plan_takes_at_most_half_the_looks_of_the_demos_plot():
    survey = ResumableSurvey(RIG, settings.load(Terrain, shipped("sim/grounds/paper.yaml"))).survey(
        "adaptive"
    )
    assert survey.last.sample <= RIG.plot.cells / 2
    assert not count(survey, State.UNSURVEYED)


def test_a_background_that_has_not_settled_clears_nothing():
    survey = ResumableSurvey(dataclasses.replace(RIG, plot=Plot(0.15, 0.2)), Terrain(())).survey()
    assert not count(survey, State.NO_DETECTION)
    assert "too few looks" in survey.map.reason(0, 0)


@pytest.mark.parametrize("agents", [("thermal",), ("vs", "ir", "uv", "thermal")])
def test_agents_that_were_not_validated_together_clear_nothing(agents):
    survey = ResumableSurvey(only(SMALL, *agents), Terrain(())).survey()
    assert not count(survey, State.NO_DETECTION)
    assert "did not find held-out mines reliably with only" in survey.map.reason(0, 0)


def test_an_optional_agent_that_the_rest_cannot_do_without_is_needed():
    agents = tuple(dataclasses.replace(agent, optional=agent.name == "gpr") for agent in RIG.agents)
    assert clearance_of(dataclasses.replace(RIG, agents=agents), MODEL).agents == set(RIG.names)


def test_the_demos_envelope_holds_common_and_flush_mines():
    envelope = clearance_of(RIG, MODEL).envelope
    for diameter, depth in ((0.112, 0.1), (0.112, 0), (0.32, 0.15)):
        assert any(each.holds("plastic", diameter, depth) for each in envelope)
    assert {each.burial for each in envelope} == {"healed"}


@pytest.mark.parametrize(("radius", "depth"), [(0.056, 0.0), (0.16, 0.12)])
def test_flush_and_anti_tank_mines_are_not_cleared(radius, depth):
    rig = dataclasses.replace(RIG, plot=Plot(0.67, 0.6))
    terrain = dataclasses.replace(RANDOM, mines=(buried(0.33, 0.3, "plastic", radius, depth),))
    for seed in (1, 2):
        assert (
            ResumableSurvey(rig, terrain, seed).survey().map.states()[rig.plot.cell(0.33, 0.3)]
            == State.HAZARD
        )


def test_a_rig_that_seeks_smaller_mines_than_the_model_knows_clears_nothing():
    assert "raise smallest_mine" in clearance_of(dataclasses.replace(RIG, smallest_mine=0.05), MODEL).refusal


@pytest.mark.parametrize(("soil", "agents"), [("clay", RIG.names), ("peat", ("gpr",)), ("clay", ("gpr",))])
def test_the_radar_tells_another_soil_and_still_detects_there(soil, agents):
    terrain = dataclasses.replace(RANDOM, soil=(soil,), mines=(buried(0.3, 0.3, depth=0.04),))
    misnamed = dataclasses.replace(RIG, plot=Plot(0.67, 0.7), soil="loam")
    survey = ResumableSurvey(only(misnamed, *agents), terrain).survey()
    assert not count(survey, State.NO_DETECTION) and not survey.map.envelope
    assert "soil is unlike" in survey.map.refusal
    assert survey.map.states()[6, 6] == State.HAZARD


@pytest.mark.parametrize("agents", [("gpr",), ("thermal", "gpr")])
def test_a_focusing_radar_with_no_camera_clears_only_a_named_soil(agents):
    rig = only(RIG, *agents)
    assert "soil: loam" in clearance_of(rig, MODEL).refusal
    assert "not sand" in clearance_of(dataclasses.replace(rig, soil="sand"), MODEL).refusal
    assert not clearance_of(dataclasses.replace(rig, soil="loam"), MODEL).refusal
    assert not clearance_of(only(RIG, "uv", *agents), MODEL).refusal
    spare = dataclasses.replace(
        rig, agents=(*rig.agents, dataclasses.replace(RIG.agent("uv"), optional=True))
    )
    assert clearance_of(spare, MODEL).agents == {"uv", *agents}


def test_an_uncalibrated_camera_clears_no_real_ground():
    real = dataclasses.replace(MODEL, simulated=False)
    for uncalibrated in (False, True):
        simulation = ResumableSurvey(SMALL, Terrain(()), model=real)
        simulation.sensors["ir"].uncalibrated = uncalibrated
        survey = simulation.survey()
        assert bool(count(survey, State.NO_DETECTION)) != uncalibrated
    assert "maps calibrate" in survey.map.reason(0, 0)


def test_a_model_that_was_edited_clears_nothing():
    content = json.loads(model_text(MODEL))
    assert not clearance_of(RIG, parse_model(json.dumps(content), Path("same"))).refusal
    edited = parse_model(json.dumps(content | {"threshold": 0.9}), Path("edited"))
    assert "changed since it was last scored" in clearance_of(RIG, edited).refusal


@pytest.mark.parametrize(("victim", "fault"), [("gpr", "noisy"), ("vs", "drifting")])
def test_a_suspect_stays_one_over_a_resume_and_the_record_gives_the_live_map(victim, fault):
    simulation = ResumableSurvey(dataclasses.replace(RIG, plot=Plot(0.67, 0.6)), RANDOM, 11)
    simulation.sensors[victim] = FaultySensor(simulation.sensors[victim], fault, 90)
    first, resumed = simulation.survey(), simulation.survey()
    assert count(first, State.UNSURVEYED) > 50
    assert count(resumed, State.NO_DETECTION) <= count(first, State.NO_DETECTION)
    assert resumed.fault_detector.suspects.keys() == {victim}
    assert (simulation.rebuilt().map.states() == resumed.map.states()).all()


@pytest.mark.parametrize("trusted", [(), ("gpr",)])
def test_evidence_or_an_operator_clears_a_repaired_suspect(trusted):
    simulation = ResumableSurvey(
        only(dataclasses.replace(RIG, plot=Plot(0.67, 0.5)), "ir", "uv", "gpr"), RANDOM, 11
    )
    healthy, simulation.sensors["gpr"] = (
        simulation.sensors["gpr"],
        FaultySensor(simulation.sensors["gpr"], "noisy", 90),
    )
    looks = simulation.survey().last.sample
    simulation.sensors["gpr"] = healthy
    assert not count(simulation.survey(trusted=trusted), State.UNSURVEYED)
    first = simulation.record[looks].outcome.look
    assert (first.resumed, first.trusted, first.suspects) == (True, trusted, () if trusted else ("gpr",))


def test_an_accused_agents_readings_are_left_out_of_training(tmp_path):
    rig = only(dataclasses.replace(RIG, plot=Plot(0.67, 0.5)), "ir", "uv", "gpr")
    (path := tmp_path / "rig.yaml").write_text(yaml.safe_dump(settings.plain(rig)))
    run = prepare_survey(tmp_path / "run", Order(path, shipped("sim/grounds/random.yaml"), no_model=True))
    simulation = ResumableSurvey(dataclasses.replace(rig, angles_deg=(0,)), RANDOM, 0, model=None)
    simulation.sensors["gpr"] = FaultySensor(simulation.sensors["gpr"], "noisy", 90)
    simulation.survey()
    with BagWriter(run.bag, rig, run.settings.text) as bag:
        for sample in simulation.record:
            bag.write_sample(run.settings.id, sample)
    agents = read_inputs([run.folder]).agents
    assert agents["ir"].present.all() and agents["gpr"].present[:50].all()
    assert not agents["gpr"].present[89:].any()


def test_every_result_states_the_envelope_and_a_mistake_in_the_truth_loses_none(tmp_path):
    (path := tmp_path / "rig.yaml").write_text(yaml.safe_dump(settings.plain(SMALL)))
    run = prepare_survey(tmp_path / "run", Order(path, shipped("sim/grounds/paper.yaml")))
    (run.folder / "truth.csv").write_text("x,y\n0.1,far\n")
    summary = simulate(run)
    assert "pd" not in summary and "truth.csv" in summary["truth_problem"]
    first = summary["envelope"][0]
    counts = "{found} of {mines}".format(**first)
    assert {"kinds", "min_diameter", "max_diameter", "max_depth", "bound"} <= first.keys()
    assert counts in describe_summary(summary) and counts in Path(summary["report"]).read_text()
    cells = list(csv.DictReader(Path(summary["map"]).read_text().splitlines()))
    assert counts in cells[0]["envelope"] and "no_detection" in {cell["state"] for cell in cells}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Recordings of the example rig, and a model of the first of them."""
    folder = tmp_path_factory.mktemp("own")
    terrain = yaml.safe_load((EXAMPLE / "ground.yaml").read_text())
    terrain["mines"][0] |= {"kind": "metal", "per_m2": 9}
    (ground := folder / "ground.yaml").write_text(yaml.safe_dump(terrain))
    shutil.copy(EXAMPLE / "coil.py", folder)
    (rig := folder / "rig.yaml").write_text((EXAMPLE / "rig.yaml").read_text() + "angles_deg: [0]\n")
    runs = [folder / str(seed) for seed in range(12)]
    for seed, run in enumerate(runs):
        simulate(prepare_survey(run, Order(rig, ground, no_model=True, seed=seed)))
    samples = read_inputs(runs[:6])
    (path := folder / "model.json").write_text(
        model_text(train(samples, TrainingConfig(beta=("linear",)), quiet=True).model)
    )
    return runs, path


def test_a_model_of_mirrored_truth_clears_nothing_and_training_names_the_cause(own, tmp_path):
    runs, rig = own[0][:5], load_rig(EXAMPLE / "rig.yaml")
    copies = [tmp_path / run.name for run in runs]
    for run, copy in zip(runs, copies, strict=True):
        shutil.copytree(run, copy)
        mines = read_truth(run / "truth.csv", rig.plot)
        write_truth(copy / "truth.csv", [dataclasses.replace(m, y=rig.plot.length - m.y) for m in mines])
    trained = train(read_inputs(copies), TrainingConfig(beta=("linear",)), quiet=True)
    data, lines = describe_envelope(trained.model, trained.advice)
    assert not data["envelope"] and "y is measured from the other end" in lines[0]
    assert "poor on held-out data" in clearance_of(rig, trained.model).refusal


def test_an_echo_above_the_trained_range_is_listed_to_dig(own, tmp_path):
    deep = [
        {"x": x, "y": 0.3, "kind": "metal", "radius": 0.07, "depth": 0.2, "healed": 1} for x in (0.2, 0.7)
    ]
    terrain = yaml.safe_load((EXAMPLE / "ground.yaml").read_text()) | {"mines": deep}
    (ground := tmp_path / "deep.yaml").write_text(yaml.safe_dump(terrain))
    summary = simulate(prepare_survey(tmp_path / "run", Order(EXAMPLE / "rig.yaml", ground, own[1], seed=50)))
    assert summary["pd"] == 1
    assert summary["anomalies"] and all(
        "outside the trained range" in a["reason"] for a in summary["anomalies"]
    )


def test_a_model_that_feedback_changed_clears_nothing_until_it_is_scored_on_new_plots(own, tmp_path):
    runs, path = own
    source = open_run(runs[6])
    summary = replay(run := prepare_replay(tmp_path / "run", source, model=path), source)
    assert summary["envelope"] and summary["unsurveyed"] < summary["cells"] / 2
    peak = summary["detections"][0]
    taught = DugRun(run).learn(load_model(path), DigResult(peak["x"], peak["y"], mine=True)).model
    assert "maps evaluate" in clearance_of(run.rig, taught).refusal

    def scored_on(inputs):
        evaluation, scored = evaluate_with_opinions(taught, read_inputs(inputs))
        return clearance_of(run.rig, revalidate(taught, scored, evaluation.fused.auc)[0])

    assert scored_on(runs[7:]).envelope
    assert "no mine was held out" in scored_on(runs[:4]).refusal
    with pytest.raises(UserError, match="feedback has taught"):
        scored_on(runs[6:7])
