"""A survey that judges ahead on other cores gives exactly what it gives on one."""

import dataclasses
import itertools
import os
from collections import Counter

import psutil
import pytest
import yaml

from maps_core.agent import Agent
from maps_core.looks import Sample
from maps_core.mapping.planners import raster
from maps_core.model.file import load_model
from maps_core.share import shipped
from maps_core.survey import Survey
from maps_lab import ahead
from maps_lab.preparing import Order, prepare_replay, prepare_survey
from maps_lab.simulate import replay, simulate
from maps_runs.bag.writer import BagWriter

LOOKS = 99


@pytest.fixture(scope="module")
def order(tmp_path_factory):
    rig = tmp_path_factory.mktemp("rig") / "rig.yaml"
    settings = yaml.safe_load(shipped("config/rigs/maps.yaml").read_text())
    rig.write_text(yaml.safe_dump(settings | {"plot": {"width": 0.5, "length": 0.4}}))
    return Order(rig, shipped("sim/grounds/random.yaml"), seed=3)


@pytest.fixture(scope="module")
def source(order, tmp_path_factory):
    run = prepare_survey(tmp_path_factory.mktemp("source") / "run", order)
    assert simulate(run, jobs=1)["looks"] == LOOKS
    return run


@pytest.fixture
def judged_here(monkeypatch):
    """Counts the looks that each agent judges in this process, and allows helpers on a small plot."""
    counts, classify = Counter(), Agent.classify

    def counted(agent, look, capture):
        counts[agent.name] += 1
        return classify(agent, look, capture)

    monkeypatch.setattr(ahead, "FEWEST_CELLS", 0)
    monkeypatch.setattr(ahead, "PIPE_BYTES", 4096)  # so that a helper cannot finish long before the survey
    monkeypatch.setattr(Agent, "classify", counted)
    return counts


def record_of(run):
    readings = [
        {name: capture.reading.tobytes() for name, capture in each.captures.items()} for each in run.samples()
    ]
    return [each.outcome for each in run.samples()], readings, (run.folder / "map.csv").read_text()


def helpers():
    children = (each for each in psutil.process_iter(["ppid", "cmdline"]) if each.info["ppid"] == os.getpid())
    return [child for child in children if ahead.__name__ in (child.info["cmdline"] or ())]


def after_look(monkeypatch, sample, action):
    add = Survey.add

    def then_act(survey, outcome):
        add(survey, outcome)
        if outcome.look.sample == sample:
            action()

    monkeypatch.setattr(Survey, "add", then_act)


def test_a_simulation_and_a_replay_are_the_same_on_more_cores(order, source, tmp_path, judged_here):
    simulation, again = prepare_survey(tmp_path / "a", order), prepare_replay(tmp_path / "b", source)
    simulate(simulation, jobs=2)
    assert judged_here == dict.fromkeys(("vs", "ir", "uv"), LOOKS)
    judged_here.clear()
    replay(again, source, jobs=4)
    assert not judged_here
    assert record_of(simulation) == record_of(again) == record_of(source)
    assert not helpers()


def test_a_radar_that_misses_looks_and_becomes_suspect_is_judged_as_on_one_core(
    order, source, tmp_path, judged_here, caplog
):
    faulty, samples = prepare_survey(tmp_path / "faulty", order), list(source.samples())
    with BagWriter(faulty.bag, faulty.rig, faulty.settings.text) as bag:
        for number, sample in enumerate(samples):
            captures = dict(sample.captures)
            stuck = samples[min(number, 50)].captures["gpr"].reading
            captures["gpr"] = dataclasses.replace(captures["gpr"], reading=stuck)
            if number % 20 == 7:
                del captures["gpr"]
            bag.write_sample(faulty.settings.id, Sample(sample.outcome, captures))
    one, two = (prepare_replay(tmp_path / name, faulty) for name in "ab")
    assert [each["agent"] for each in replay(two, faulty, jobs=2)["faulty"]] == ["gpr"]
    assert judged_here["gpr"] == LOOKS - 5 and not caplog.records
    replay(one, faulty, jobs=1)
    assert record_of(one) == record_of(two)


def test_stops_that_the_helper_did_not_foresee_are_judged_as_on_one_core(
    order, tmp_path, judged_here, monkeypatch, caplog
):
    plan = raster.plan

    def with_repeats(*arguments):
        yield from plan(*arguments)
        yield from (dataclasses.replace(stop, repeat=1) for stop in itertools.islice(plan(*arguments), 3))

    monkeypatch.setattr(raster, "plan", with_repeats)
    one, two = (prepare_survey(tmp_path / name, order) for name in "ab")
    assert simulate(one, jobs=1)["looks"] == simulate(two, jobs=2)["looks"] == LOOKS + 3
    assert record_of(one) == record_of(two) and not caplog.records


def test_a_helper_that_is_killed_costs_only_time(order, source, tmp_path, judged_here, monkeypatch, caplog):
    after_look(monkeypatch, 5, lambda: helpers()[0].kill())
    run = prepare_survey(tmp_path / "run", order)
    simulate(run, jobs=2)
    assert "the process that judged for gpr, thermal failed" in caplog.text
    assert record_of(run) == record_of(source)


def test_ctrl_c_leaves_no_helper_and_keeps_the_looks_so_far(order, tmp_path, judged_here, monkeypatch):
    after_look(monkeypatch, 5, lambda: helpers() and psutil.Process().terminate())
    run = prepare_survey(tmp_path / "run", order)
    with pytest.raises(KeyboardInterrupt):
        simulate(run, jobs=2)
    assert not helpers() and len(list(run.samples())) == 5


@pytest.mark.parametrize(
    ("cores", "groups"), [(1, []), (2, [["gpr", "thermal"]]), (4, [["gpr"], ["vs", "uv"], ["ir", "thermal"]])]
)
def test_a_radar_that_focuses_counts_for_most_of_a_core(cores, groups):
    model = load_model(shipped("sim/models/demo.json"))
    assert ahead.share_out(("vs", "ir", "uv", "thermal", "gpr"), model, cores) == groups
