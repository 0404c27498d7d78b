"""Runs a survey in one process, with no ROS: on simulated ground, or from a run's recorded readings."""

from collections.abc import Callable, Iterator, Mapping

from maps_core.agent import Agent, decide_look
from maps_core.errors import Fault
from maps_core.io.files import explain
from maps_core.looks import Capture, Look, Sample
from maps_core.mapping.planners import planner_named
from maps_core.model.file import load_model
from maps_core.runtime.interrupts import interrupt_deferred
from maps_core.survey import Survey, survey_with
from maps_runs.bag.writer import BagWriter
from maps_runs.first_look import FirstLook
from maps_runs.playback import recorded_looks
from maps_runs.report.live_map import LiveMap
from maps_runs.results import write_results
from maps_runs.run import Run
from maps_runs.summary import Summary
from maps_sim.ground import load_ground

_Readings = Iterator[tuple[Look, Mapping[str, Capture]]]


def simulate(run: Run) -> Summary:
    """Survey the ground of a run from `prepare_survey`."""
    assert run.ground_path
    ground = load_ground(run.ground_path, run.rig, run.settings.seed, run.settings.weather)
    sensors = {agent.name: ground.sensor(agent) for agent in run.rig.agents}

    def readings(survey: Survey, agents: list[Agent]) -> _Readings:
        for look in survey.looks(planner_named(run.settings.plan), lambda: run.rig.names):
            yield look, {agent.name: agent.capture(look, sensors[agent.name]) for agent in agents}

    return _decide(run, readings, recovery=run.resume_hint)


def replay(run: Run, source: Run, *, quiet: bool = False) -> Summary:
    """Decide the readings of `source` again, into a run from `prepare_replay`. `quiet` shows no progress."""
    recovery = "replay it again, into a new folder"
    return _decide(run, lambda survey, _: recorded_looks(source, survey), recovery, quiet)


def _decide(
    run: Run, readings: Callable[[Survey, list[Agent]], _Readings], recovery: str, quiet: bool = False
) -> Summary:
    """Decide, record and map each look. `recovery` tells the user what to do after a disk error."""
    model = load_model(run.model_path) if run.model_path else None
    agents = [Agent(name, run.rig, model, run.settings.seed) for name in run.rig.names]
    survey = survey_with(run.rig, model)
    live = None if quiet else LiveMap(survey.map)
    first_look = None if model else FirstLook(run.rig)
    failure = None
    try:
        try:
            with BagWriter(run.bag, run.rig, run.settings.text) as bag, interrupt_deferred() as check:
                for look, captures in readings(survey, agents):
                    outcome = decide_look(agents, look, captures)
                    bag.write_sample(run.settings.id, Sample(outcome, captures))
                    survey.add(outcome)
                    if first_look:
                        first_look.add(Sample(outcome, captures))
                    if live:
                        live.update()
                    check()
        except OSError as error:
            failure = error  # it is the one to name, even if the results cannot be written either
            raise
        finally:
            if live:
                live.update(final=True)
            summary = write_results(run, survey, first_look=first_look)
    except OSError as error:
        raise Fault(f"{explain(failure or error)}; then {recovery}") from None
    return summary
