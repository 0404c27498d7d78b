"""Runs a survey with no ROS: on simulated ground, or from a run's recorded readings."""

from maps_core.agent import decide_look
from maps_core.errors import Fault
from maps_core.io.files import explain
from maps_core.looks import Sample
from maps_core.model.file import load_model
from maps_core.runtime.interrupts import interrupt_deferred
from maps_core.survey import survey_with
from maps_lab.ahead import agents_on_cores
from maps_lab.readings import readings_for
from maps_lab.workers import Workers
from maps_runs.bag.writer import BagWriter
from maps_runs.first_look import FirstLook
from maps_runs.report.live_map import LiveMap
from maps_runs.results import write_results
from maps_runs.run import Run
from maps_runs.summary import Summary


def simulate(run: Run, *, jobs: int | None = None) -> Summary:
    """Survey the ground of a run from `prepare_survey`, on at most `jobs` cores (default: all)."""
    return _decide(run, None, jobs, recovery=run.resume_hint)


def replay(run: Run, source: Run, *, quiet: bool = False, jobs: int | None = None) -> Summary:
    """Decide the readings of `source` again, into a run from `prepare_replay`.

    `quiet` shows no progress, and `jobs` is as for `simulate`.
    """
    return _decide(run, source, jobs, "replay it again, into a new folder", quiet)


def _decide(run: Run, source: Run | None, jobs: int | None, recovery: str, quiet: bool = False) -> Summary:
    """Decide, record and map each look. `recovery` tells the user what to do after a disk error."""
    readings, cores = readings_for(run, source), Workers(jobs).count(["the survey", *run.rig.names])
    model = load_model(run.model_path) if run.model_path else None
    survey = survey_with(run.rig, model)
    live = None if quiet else LiveMap(survey.map)
    first_look = None if model else FirstLook(run.rig)
    failure = None
    try:
        try:
            with (
                BagWriter(run.bag, run.rig, run.settings.text) as bag,
                interrupt_deferred() as check,
                agents_on_cores(run, source, model, readings, cores, check) as agents,
            ):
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
