"""Where a survey with no ROS gets its looks and readings: simulated ground, or a recorded run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

from maps_core.agent import Agent
from maps_core.looks import Capture, Look
from maps_core.mapping.planners import planner_named
from maps_core.survey import Survey
from maps_runs.playback import recorded_looks
from maps_runs.run import Run
from maps_sim.ground import load_ground

Looks: TypeAlias = Iterator[tuple[Look, Mapping[str, Capture]]]
Readings: TypeAlias = Callable[[Survey, Sequence[Agent]], Looks]
"""Gives each look of a survey, with the captures of at least these agents."""


def readings_for(run: Run, source: Run | None) -> Readings:
    """The readings that `source` recorded, or with no source, those of the run's simulated ground."""
    if source:
        return lambda survey, _: recorded_looks(source, survey)
    assert run.ground_path
    ground = load_ground(run.ground_path, run.rig, run.settings.seed, run.settings.weather)
    sensors = {agent.name: ground.sensor(agent) for agent in run.rig.agents}

    def simulated(survey: Survey, agents: Sequence[Agent]) -> Looks:
        for look in survey.looks(planner_named(run.settings.plan), lambda: run.rig.names):
            yield look, {agent.name: agent.capture(look, sensors[agent.name]) for agent in agents}

    return simulated
