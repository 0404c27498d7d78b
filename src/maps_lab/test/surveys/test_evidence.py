"""The evidence for a detection is what the agents really saw and said there."""

import numpy as np
import pytest

from maps_core.focusing.profiles import DEPTHS, LEAD
from maps_core.looks import MINE
from maps_core.share import shipped
from maps_lab.preparing import Order, prepare_survey
from maps_lab.simulate import simulate
from maps_runs.evidence import EvidenceCollector
from maps_runs.look_index import index_of
from maps_runs.results import recall_survey


def test_a_detection_is_shown_with_its_own_readings_beside_those_of_plain_ground(tmp_path):
    run = prepare_survey(tmp_path / "run", Order(ground=shipped("sim/grounds/paper.yaml"), seed=1))
    simulate(run)
    survey, plot = recall_survey(run), run.rig.plot
    detections = survey.map.snapshot().detections
    collector = EvidenceCollector(index_of(survey), survey.model.fuse, detections)
    samples = {(each.outcome.look.x, each.outcome.look.y): each for each in collector.watch(run.samples())}
    strongest = collector.evidence()[0]
    cell, agents = plot.cell(*strongest.spot), {each.agent.name: each for each in strongest.agents}
    assert cell == plot.cell(detections[0].x, detections[0].y) and strongest.omega == survey.map.fused[cell]
    assert all(
        np.hypot(mine.x - strongest.plain[0], mine.y - strongest.plain[1]) > 0.15 for mine in run.truth
    )
    for name in "vs", "thermal":
        assert np.array_equal(agents[name].spot, samples[strongest.spot].captures[name].reading)
        assert np.array_equal(agents[name].plain, samples[strongest.plain].captures[name].reading)
    others = {name: (1 - each.beta, each.beta) for name, each in agents.items() if name != "gpr"}
    assert agents["gpr"].omega_without == pytest.approx(survey.model.fuse(others)[MINE], abs=1e-4)
    assert agents["gpr"].odds_factor(strongest.omega) > 2
    lines = agents["gpr"].radargrams
    middle = lines.spot.shape[1] // 2
    here, there = np.abs(lines.spot[:, middle]), np.abs(lines.plain[:, middle])
    assert here.max() > 1.5 * there[abs(np.arange(len(there)) - here.argmax()) <= 3].max()
    # The two middle traces are those of the two looks, less one background.
    profiler = run.rig.agent("gpr").kind.profiler()
    spot, plain = (
        profiler.profile(samples[place].captures["gpr"].reading, learn=False).echo.real[LEAD : LEAD + DEPTHS]
        for place in (strongest.spot, strongest.plain)
    )
    np.testing.assert_allclose((lines.spot - lines.plain)[:, middle], spot - plain, atol=1e-6)
