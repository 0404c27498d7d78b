"""The map is a pure function of the record and the model, through surveys in which much goes wrong."""

import itertools
import math
import tempfile
from pathlib import Path

import numpy as np
import pytest
import yaml

from maps_core.agent import Agent, decide_look
from maps_core.errors import Fault
from maps_core.looks import Sample
from maps_core.mapping.coverage import detection_range
from maps_core.mapping.hazard_map import State
from maps_core.mapping.planners import planner_named
from maps_core.model.file import load_model
from maps_core.share import shipped
from maps_lab.preparing import Order, prepare_replay, prepare_survey
from maps_lab.simulate import replay
from maps_runs.bag.writer import BagWriter
from maps_runs.results import recall_survey, write_results
from maps_sim.faults import FaultySensor
from maps_sim.ground import load_ground

AGENTS = ("ir", "thermal", "gpr")


class Troubled:
    """A sensor that gives no reading at some looks, and one that cannot be judged at others."""

    def __init__(self, sensor, unplugged, blank):
        self._sensor, self._unplugged, self._blank = sensor, unplugged, blank

    def read(self, look, angle):
        if look.sample in self._unplugged:
            raise Fault("unplugged")
        reading = self._sensor.read(look, angle)
        if look.sample in self._blank:
            return np.zeros_like(reading) if reading.dtype.kind == "u" else reading * np.nan
        return reading


def spells(random):
    starts = random.integers(1, 130, random.integers(3))
    return {sample for start in starts for sample in range(start, start + random.integers(1, 12))}


def restarted(name, run, model, record):
    agent = Agent(name, run.rig, model, run.settings.seed)
    for sample in record:
        if name in sample.captures:
            agent.classify(sample.outcome.look, sample.captures[name])
    return agent


def troubled_survey(folder, seed):
    """The run, its live survey, and what was recorded."""
    random = np.random.default_rng(seed)
    rig = yaml.safe_load(shipped("config/rigs/maps.yaml").read_text())
    optional = random.choice(["", "ir", "thermal"])
    rig["agents"] = [
        a | {"optional": bool(a["name"] == optional)} for a in rig["agents"] if a["name"] in AGENTS
    ]
    (path := folder / "rig.yaml").write_text(yaml.safe_dump(rig | {"plot": {"width": 0.5, "length": 0.45}}))
    order = Order(path, shipped("sim/grounds/random.yaml"), seed=seed, plan=("raster", "adaptive")[seed % 2])
    run = prepare_survey(folder / "live", order)
    model, ground = load_model(run.model_path), load_ground(run.ground_path, run.rig, seed)
    sensors = {a.name: Troubled(ground.sensor(a), spells(random), spells(random)) for a in run.rig.agents}
    if random.random() < 0.6:
        victim = AGENTS[random.integers(3)]
        faulty = FaultySensor(ground.sensor(run.rig.agent(victim)), random.choice(["stuck", "noisy"]), 45)
        sensors[victim] = Troubled(faulty, spells(random), spells(random))
    away, restarts = {name: spells(random) for name in AGENTS}, set(random.integers(1, 110, 2))
    record = []
    for length in (*random.integers(5, 70, random.integers(3)), None, None):
        survey, agents = recall_survey(run), [restarted(name, run, model, record) for name in AGENTS]
        trusted = list(survey.fault_detector.suspects) if random.random() < 0.3 else []
        with BagWriter(run.bag, run.rig, run.settings.text) as bag:
            for look in itertools.islice(
                survey.looks(planner_named(order.plan), lambda: AGENTS, trusted), length
            ):
                if look.sample in restarts:
                    agents[look.sample % 3] = restarted(AGENTS[look.sample % 3], run, model, record)
                present = [agent for agent in agents if look.sample not in away[agent.name]]
                captures = {agent.name: agent.capture(look, sensors[agent.name]) for agent in present}
                record.append(Sample(decide_look(agents, look, captures), captures))
                bag.write_sample(run.settings.id, record[-1])
                survey.add(record[-1].outcome)
        if length is None and random.random() < 0.5:
            break
    return run, survey, [sample.outcome for sample in record]


def evidence(record, survey, model):
    """The looks that could clear ground, worked out from the opinions alone."""
    opinions = {outcome.look.sample: dict(outcome.opinions) for outcome in record}
    for outcome in record:
        for name, opinion in outcome.opinions.items():
            for sample, revision in opinion.revisions:
                opinions[sample][name] = revision
    for look in (outcome.look for outcome in record):
        sound = {
            name: opinion.probabilities
            for name, opinion in opinions[look.sample].items()
            if opinion.probabilities and not opinion.caveat and name not in survey.faulty(look.sample)
        }
        if survey.rig.required <= sound.keys() and model.fuse(sound)[1] < model.threshold:
            yield look


@pytest.mark.parametrize("seed", range(5))
def test_live_rebuilt_and_replayed_maps_are_equal_and_no_cell_is_clear_without_evidence(seed):
    with tempfile.TemporaryDirectory() as scratch:
        run, live, record = troubled_survey(Path(scratch), seed)
        summaries = [write_results(run, live)]
        maps = [Path(summaries[0]["map"]).read_text()]
        summaries.append(write_results(run, rebuilt := recall_survey(run)))
        summaries.append(replay(prepare_replay(Path(scratch, "replay"), run), run))
        maps += [Path(summary["map"]).read_text() for summary in summaries[1:]]
        looks = list(evidence(record, live, load_model(run.model_path)))
        stored = [sample.outcome.look for sample in run.samples()]
    assert maps[0] == maps[1] == maps[2]
    for key in ("detections", "anomalies", "envelope", "faulty", "looks"):
        assert summaries[0][key] == summaries[1][key] == summaries[2][key]
    assert rebuilt.fault_detector.suspects == live.fault_detector.suspects
    assert stored == [outcome.look for outcome in record]

    plot = run.rig.plot
    for row, column in np.argwhere(live.map.states() == State.NO_DETECTION):
        radius = 1e-9 if live.map.looks[row, column] else detection_range(run.rig)
        assert any(math.dist((look.x, look.y), (plot.xs[column], plot.ys[row])) <= radius for look in looks)
