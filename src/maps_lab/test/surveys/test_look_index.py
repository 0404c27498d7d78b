"""What is worked out from a run's index of looks is what its whole record gives."""

import dataclasses
import io
import shutil

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from maps_core.looks import MINE
from maps_core.mapping.hazard_map import HazardMap, State
from maps_core.share import shipped
from maps_lab.feedback.batch import learn_all, verdicts_of
from maps_lab.preparing import DEFAULT_RIG, Order, prepare_survey
from maps_lab.simulate import simulate
from maps_runs.bag.lookup import SampleFinder
from maps_runs.dig_log import Finding, record_dig
from maps_runs.evidence import EvidenceCollector, evidence_at
from maps_runs.look_index import LOOK_INDEX, read_index
from maps_runs.other_threshold import at_threshold
from maps_runs.results import recall_survey


@pytest.fixture(scope="module", params=["raster", "adaptive"])
def surveyed(request, tmp_path_factory):
    """The run, its survey and its stored index."""
    folder, rig = tmp_path_factory.mktemp("indexed"), yaml.safe_load(shipped(DEFAULT_RIG).read_text())
    rig["plot"]["length"] = 0.7
    (folder / "rig.yaml").write_text(yaml.safe_dump(rig))
    order = Order(folder / "rig.yaml", shipped("sim/grounds/paper.yaml"), plan=request.param)
    run = prepare_survey(folder / "run", order)
    looks = simulate(run)["looks"]
    return run, recall_survey(run), read_index(run, looks)


def test_it_holds_each_opinion_as_it_was_last_revised(surveyed):
    run, survey, index = surveyed
    assert any(each.revisions for sample in run.samples() for each in sample.outcome.opinions.values())
    for cell in np.ndindex(index.scores.shape):
        looks = index.looks_at(cell)
        assert len(looks) == survey.map.looks[cell]
        for name, scores in survey.map.agent_scores.items():
            opinions = [look.probabilities[name][MINE] for look in looks if name in look.probabilities]
            np.testing.assert_equal(max(opinions, default=np.nan), scores[cell])


def test_the_evidence_from_a_few_looks_is_that_of_the_report(surveyed):
    run, survey, index = surveyed
    peak = survey.map.snapshot().detections[0]
    collector = EvidenceCollector(index, survey.model.fuse, [peak])
    assert len(list(collector.watch(run.samples()))) > 2 * len(collector.wanted())
    found = evidence_at(index, survey.model.fuse, SampleFinder(run.bag, run.settings, None), peak.x, peak.y)
    np.testing.assert_equal(dataclasses.asdict(found), dataclasses.asdict(collector.evidence()[0]))


def test_an_index_that_is_damaged_or_of_other_results_is_not_used(surveyed, tmp_path):
    run, _, index = surveyed
    looks, content, pickled = len(index.looks), (run.folder / LOOK_INDEX).read_bytes(), io.BytesIO()
    assert read_index(run, looks + 1) is None
    assert (
        read_index(dataclasses.replace(run, settings=dataclasses.replace(run.settings, id="a")), looks)
        is None
    )
    np.savez(pickled, **dict(np.load(io.BytesIO(content))) | {"looks": np.array([{}] * looks)})
    for damaged in (b"", content[: len(content) // 2], pickled.getvalue()):
        (tmp_path / LOOK_INDEX).write_bytes(damaged)
        assert read_index(dataclasses.replace(run, folder=tmp_path), looks) is None


@given(threshold=st.floats(0, 1))
def test_no_threshold_shows_ground_as_clear_that_the_run_did_not_clear(surveyed, threshold):
    _, survey, index = surveyed
    stored = survey.map.states()
    stored[::3] = np.where(stored[::3] == State.NO_DETECTION, State.UNSURVEYED, stored[::3])
    states, _ = at_threshold(stored, index, survey.map.threshold, threshold)
    assert (stored[states == State.NO_DETECTION] == State.NO_DETECTION).all()
    assert (states[index.anomalous] == State.HAZARD).all()


@pytest.mark.parametrize("factor", [1, 0.2, 0.01])
def test_a_lower_threshold_gives_the_detections_of_a_map_that_is_made_with_it(surveyed, factor):
    run, survey, index = surveyed
    hazard = HazardMap(run.rig, factor * survey.map.threshold, survey.map.clearance)
    for cell in np.ndindex(index.scores.shape):
        for outcome in survey.map.outcomes_at(cell):
            hazard.put(outcome)
    states, detections = at_threshold(survey.map.states(), index, survey.map.threshold, hazard.threshold)
    if factor == 1 or run.settings.plan == "raster":  # an adaptive scan would have looked elsewhere
        assert detections == hazard.snapshot().detections
        assert np.array_equal(states == State.HAZARD, hazard.states() == State.HAZARD)
    assert (states[hazard.fused >= hazard.threshold] == State.HAZARD).all()


def test_a_dig_that_contradicts_a_known_mine_is_left_out_of_an_update(surveyed, tmp_path):
    folder = shutil.copytree(surveyed[0].folder, tmp_path / "run")
    run = dataclasses.replace(surveyed[0], folder=folder)
    first, second = run.truth
    record_dig(run, first.x, first.y, Finding.NO_MINE)
    record_dig(run, second.x, second.y, Finding.MINE)
    lessons = learn_all(run, None, verdicts_of(run, with_known=True), tmp_path / "new.json")
    assert [(each.verdict.x, each.verdict.mine, bool(each.problem)) for each in lessons] == [
        (first.x, False, True),
        (second.x, True, False),
        (first.x, True, False),
    ]
    again = learn_all(run, tmp_path / "new.json", verdicts_of(run, with_known=True), tmp_path / "none.json")
    assert all(each.problem for each in again) and not (tmp_path / "none.json").exists()
