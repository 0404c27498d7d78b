"""The survey node: it moves the gantry, requests each look, and maps the looks that are recorded."""

import argparse
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from maps_core.errors import UserError
from maps_core.io.settings import plain
from maps_core.looks import Outcome
from maps_core.mapping.planners import planner_named
from maps_core.runtime.coordinator import LookCoordinator
from maps_core.runtime.failures import explain_error
from maps_core.runtime.motion import Motion
from maps_core.runtime.progress import Phase
from maps_core.runtime.supervisor import Stopped, Supervisor
from maps_core.survey import Survey
from maps_nodes.parameters import Parser, declare
from maps_nodes.running import Loop
from maps_nodes.survey.control import Control
from maps_nodes.survey.frames import publish_frames
from maps_nodes.survey.looks import LookTopics
from maps_nodes.survey.motion import GantryActions
from maps_nodes.survey.views import MapPublisher
from maps_runs.playback import recorded_looks
from maps_runs.preservation import keep_unrecorded_results, update_results
from maps_runs.report.live_map import LiveMap
from maps_runs.results import describe, recall_survey
from maps_runs.run import Run, open_run


def main(loop: Loop, arguments: Sequence[str]) -> int:
    options = _parse(loop, arguments)
    run = open_run(options.run)
    survey = recall_survey(run)
    live = LiveMap(survey.map)
    if kept := keep_unrecorded_results(run, survey):
        live.say(kept)
    node = loop.node("survey")
    declare(node, vars(options) | {"settings": _settings_parameters(run)})
    control = Control(loop, node, run, survey, live, started=not options.wait)
    supervisor, views = control.supervisor, MapPublisher(node, survey.map)
    views.update(survey.last)
    publish_frames(loop, node, run.rig)
    coordinator = LookTopics(node, control, survey.last.sample).coordinator
    motion = Motion(supervisor, GantryActions(node))

    def conclude(ending: Phase, cause: str = "") -> str:
        control.end(ending, cause)
        views.update(survey.last, final=True)
        return describe(update_results(run, survey, finished=ending is Phase.FINISHED))

    try:
        supervisor.wait_for_nodes()
        motion.home()
        control.homed = True
        for outcome in _outcomes(options, run.settings.plan, survey, supervisor, motion, coordinator):
            survey.add(outcome)
            control.progress.add_look()
            views.update(outcome.look)
    except Stopped:
        words = conclude(Phase.STOPPED)
    except BaseException as error:
        with contextlib.suppress(UserError, OSError):  # so that the original error is the one reported
            if isinstance(error, Exception):
                conclude(Phase.FAILED, explain_error(error))
            else:
                conclude(Phase.STOPPED)
        if isinstance(error, KeyboardInterrupt):
            if survey.last.sample and not options.quiet:
                control.say(f"Interrupted; {run.resume_hint}")
            return 130 if options.quiet else 0  # ros2 launch reports any other status as a crash
        raise
    else:
        words = conclude(Phase.FINISHED)
    node.get_logger().info(words)
    if survey.last.sample and not options.quiet:
        print(words, flush=True)
    return 0


def _settings_parameters(run: Run) -> dict[str, object]:
    shown = {name: getattr(run.settings, name) for name in ("id", "plan", "seed", "model", "simulated")}
    return shown | {"agents": run.rig.names, "plot": plain(run.rig.plot)}


def _parse(loop: Loop, arguments: Sequence[str]) -> argparse.Namespace:
    parser = Parser("survey")
    parser.add_argument("run", type=Path, help="the run's folder")
    parser.add_argument("--follow", type=Path, help="take the looks of this run, in place of a plan")
    parser.add_argument("--wait", action="store_true", help="move nothing until the start service is called")
    parser.add_argument("--quiet", action="store_true", help="print no summary, and no hint on resuming")
    parser.add_argument("--trust", default="", help="faulty agents that have been repaired, with commas")
    return parser.parse(loop, arguments)


def _outcomes(
    options: argparse.Namespace,
    plan: str,
    survey: Survey,
    supervisor: Supervisor,
    motion: Motion,
    coordinator: LookCoordinator,
) -> Iterator[Outcome]:
    """Each look, once it is on disk. The caller adds it to the survey before it asks for the next."""
    if options.follow:
        for look, captures in recorded_looks(open_run(options.follow), survey):
            motion.move(look.x, look.y)
            yield coordinator.replay(look, captures)
        return
    trusted = tuple(filter(None, options.trust.split(",")))
    for look in survey.looks(planner_named(plan), supervisor.monitor.present, trusted):
        motion.move(look.x, look.y)
        yield (outcome := coordinator.take(look))
        coordinator.wait_for_sensors(outcome)
