"""The adaptive plan and the cover that it claims, over grounds whose Ω is written down."""

import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maps_core.consensus.gathering import class_lead
from maps_core.looks import Decision, Look, Opinion, Outcome
from maps_core.mapping.clearance import Clearance
from maps_core.mapping.coverage import detection_range, step_problem
from maps_core.mapping.hazard_map import HazardMap, State
from maps_core.mapping.planners.adaptive import coarse_pass
from maps_core.mapping.planners.adaptive import plan as adaptive
from maps_core.mapping.planners.raster import plan as raster
from maps_core.model.envelope import MineRange
from maps_core.plot import Plot
from maps_core.rig import Rig
from maps_core.sensors import AgentSettings
from maps_core.survey import Survey

AGENTS = (
    AgentSettings("a", "thermometer", footprint=0.06),
    AgentSettings("b", "radar"),
    AgentSettings("c", "camera", footprint=0.01, optional=True),
)
RIG = Rig(Plot(0.47, 0.4), AGENTS, angles_deg=(0, -20, 20), margin=0.9)
THRESHOLD = 0.2
QUIET, DOUBTFUL = 1e-4, 0.15
EARNED = Clearance("", (MineRange(("plastic",), 0.05, 0.2, 0.1, 20, 20, 0.86, 0.0, "healed"),), RIG.required)


def answer(look, fused, agents="abc", looks=1):
    vector = (1 - fused, fused)
    lead = class_lead(vector, looks * len(agents), THRESHOLD)
    verdict = lead.best if look.final or lead.margin >= RIG.margin * len(agents) else None
    return Outcome(
        look,
        {name: Opinion(name, vector, looks=looks) for name in agents},
        {name: Decision(name, vector, tuple(agents), lead.margin, verdict) for name in agents},
    )


def walk(
    ground, heard=lambda look: "abc", *, rig=RIG, record=(), plan=adaptive, present="abc", earned=EARNED
):
    survey, outcomes = Survey(rig, THRESHOLD, clearance=earned), list(record)
    for outcome in record:
        survey.add(outcome)
    for look in survey.looks(plan, lambda: present):
        looks = 1 + (look.angle is not None)
        outcomes.append(answer(look, ground(look), heard(look), looks))
        survey.add(outcomes[-1])
    return survey.map, outcomes


def mine(x, y, fused=0.99, radius=0.07):
    return lambda look: fused if math.hypot(look.x - x, look.y - y) <= radius else QUIET


def patchy(seed):
    random = np.random.default_rng(seed)
    field = random.choice([QUIET, 0.02, DOUBTFUL, 0.3, 0.99], (9, 10), p=[0.7, 0.1, 0.1, 0.05, 0.05])
    return lambda look: field[RIG.plot.cell(look.x, look.y)]


def farthest(rig, spots):
    """By cell: the greatest distance of any of its points from the nearest spot."""
    plot = rig.plot
    xs, ys = np.linspace(0, plot.width, 101), np.linspace(0, plot.length, 101)
    x, y = np.meshgrid(xs, ys)
    nearest = np.min([np.hypot(x - a, y - b) for a, b in [*spots, (9, 9)]], axis=0)
    rows, columns = [plot.cell(0, at)[0] for at in ys], [plot.cell(at, 0)[1] for at in xs]
    worst = np.zeros((len(plot.ys), len(plot.xs)))
    np.maximum.at(worst, np.ix_(rows, columns), nearest)
    return worst


@settings(max_examples=40)
@given(st.floats(0.01, 0.9), st.floats(0.01, 0.9), st.sampled_from([0.02, 0.035, 0.05]), st.floats(0.02, 0.3))
def test_the_coarse_pass_cannot_step_over_the_smallest_mine(width, length, step, smallest):
    rig = Rig(Plot(width, length, step), AGENTS, smallest_mine=smallest)
    spots = [(rig.plot.xs[column], rig.plot.ys[row]) for row, column in coarse_pass(rig)]
    assert detection_range(rig) <= smallest / 2 + 0.03
    assert farthest(rig, spots).max() <= detection_range(rig) + 1e-6


def test_cells_too_large_for_the_smallest_mine_are_refused():
    assert not step_problem(RIG)
    assert "step of 0.098 or less" in step_problem(dataclasses.replace(RIG, plot=Plot(1, 1, 0.1)))


def test_the_envelope_is_cut_to_the_mines_that_sparse_looks_reach():
    assert [each.min_diameter for each in walk(lambda look: QUIET)[0].envelope] == [0.08]
    assert [each.min_diameter for each in walk(lambda look: QUIET, plan=raster)[0].envelope] == [0.05]


def test_a_run_that_has_earned_nothing_takes_the_same_looks_and_clears_none():
    hazard, outcomes = walk(mine(0.2, 0.2), earned=Clearance("not earned"))
    assert outcomes == walk(mine(0.2, 0.2))[1]
    assert set(hazard.why_unsurveyed()) == {"not earned"}
    assert not (hazard.states() == State.NO_DETECTION).any()


def test_plain_ground_is_cleared_by_the_coarse_pass_alone():
    hazard, outcomes = walk(lambda look: QUIET)
    assert len(outcomes) == len(coarse_pass(RIG)) < 0.35 * RIG.plot.cells
    assert (hazard.states() == State.NO_DETECTION).all()
    assert ((hazard.inferred() > 0) == (hazard.looks == 0)).all()
    assert np.isfinite(hazard.scores()).all()


@settings(max_examples=30)
@given(st.floats(0, 0.47), st.floats(0, 0.4), st.sampled_from([0.25, 0.99]))
def test_a_mine_anywhere_is_one_detection_and_never_clear(x, y, fused):
    snapshot = walk(mine(x, y, fused))[0].snapshot()
    (peak,) = snapshot.detections
    assert math.hypot(peak.x - x, peak.y - y) < RIG.plot.match_radius
    assert snapshot.states[RIG.plot.cell(x, y)] == State.HAZARD
    assert (snapshot.states != State.UNSURVEYED).all()
    assert ((snapshot.states == State.HAZARD) == (snapshot.scores >= THRESHOLD)).all()


def test_a_faint_sign_leads_to_a_mine_between_the_coarse_looks():
    def ground(look):
        return max(mine(0.2, 0.15, 0.9, 0.02)(look), mine(0.2, 0.15, 0.02)(look))

    assert (3, 4) not in coarse_pass(RIG)
    hazard, outcomes = walk(ground)
    assert hazard.states()[3, 4] == State.HAZARD
    further = [o.look for o in outcomes if o.look.angle is not None]
    assert further and all(ground(look) == 0.02 for look in further)


@pytest.mark.parametrize(("angles", "asked"), [((0, -20, 20), 3), ((0,), 2)])
def test_a_doubtful_spot_is_seen_from_every_angle_and_then_decided(angles, asked):
    rig = dataclasses.replace(RIG, angles_deg=angles)
    hazard, outcomes = walk(mine(0.2, 0.2, DOUBTFUL, 0.01), rig=rig)
    there = [o.look for o in outcomes if (o.look.x, o.look.y) == (0.2, 0.2)]
    assert [look.final for look in there] == [False] * (asked - 1) + [True]
    assert len({(look.angle or 0, look.repeat) for look in there}) == asked
    assert (hazard.states() == State.NO_DETECTION).all()


@settings(max_examples=25)
@given(st.integers(0, 999), st.floats(0, 1), st.sets(st.integers(1, 90), max_size=15))
def test_an_unlooked_cell_is_clear_only_within_reach_of_sure_whole_looks(seed, share, lost):
    _, outcomes = walk(patchy(seed), lambda look: "ac" if look.sample in lost else "abc", present="ac")
    hazard = HazardMap(RIG, THRESHOLD, EARNED)
    for outcome in (taken := outcomes[: int(share * len(outcomes))]):
        hazard.put(outcome)
    sure = [o.look for o in taken if "b" in o.opinions and o.opinions["b"].probabilities[1] == QUIET]
    inferred = (hazard.states() == State.NO_DETECTION) & (hazard.looks == 0)
    assert (farthest(RIG, [(look.x, look.y) for look in sure])[inferred] <= detection_range(RIG) + 1e-6).all()


@settings(max_examples=25)
@given(st.integers(0, 999), st.floats(0, 1), st.sets(st.integers(1, 60), max_size=4))
def test_a_resumed_scan_takes_the_looks_that_an_unbroken_one_takes(seed, share, lost):
    def heard(look):
        return "ac" if look.sample in lost and not look.final else "abc"

    _, planned = walk(patchy(seed), heard, present="ac")
    hazard, whole = walk(patchy(seed), heard)
    resumed, again = walk(patchy(seed), heard, record=whole[: int(share * len(planned))])
    assert [dataclasses.replace(o.look, resumed=False) for o in again] == [o.look for o in whole]
    assert (resumed.states() == hazard.states()).all()


def test_without_a_required_agent_nothing_is_cleared_and_every_cell_is_searched():
    hazard, outcomes = walk(lambda look: QUIET, lambda look: "ac", present="ac")
    assert (hazard.states() == State.UNSURVEYED).all()
    assert hazard.looks.all()
    repaired, _ = walk(lambda look: DOUBTFUL, record=outcomes)
    assert (repaired.states() == State.NO_DETECTION).all()


def test_an_optional_agent_is_not_needed_for_cover():
    hazard, outcomes = walk(lambda look: QUIET, lambda look: "ab", present="ab")
    assert (hazard.states() == State.NO_DETECTION).all()
    assert len(outcomes) == len(coarse_pass(RIG))


def test_cover_goes_when_its_looks_are_revised():
    hazard, outcomes = walk(lambda look: QUIET)
    for outcome in outcomes:
        hazard.put(answer(outcome.look, QUIET, "ac"))
    assert (hazard.states() == State.UNSURVEYED).all()
    assert hazard.reason(1, 1) == "not looked at"


def test_a_verdict_that_one_partial_hearing_led_to_covers_nothing():
    wide = dataclasses.replace(RIG, plot=Plot(0.47, 0.4, 0.02))
    look = Look(1, 0.2, 0.2, final=False)
    partial, whole = answer(look, QUIET, "ac"), answer(look, DOUBTFUL)
    split = {"a": partial.decisions["a"], "b": dataclasses.replace(whole.decisions["b"], verdict=0)}
    for outcome, covers in ((Outcome(look, whole.opinions, split), False), (answer(look, QUIET), True)):
        hazard = HazardMap(wide, THRESHOLD, EARNED)
        hazard.put(outcome)
        assert hazard.inferred().any() == covers


def test_a_raster_infers_nothing():
    hazard = HazardMap(RIG, THRESHOLD, EARNED)
    for outcome in walk(mine(0.2, 0.1), plan=raster)[1][:35]:
        hazard.put(outcome)
    assert not hazard.inferred().any()
