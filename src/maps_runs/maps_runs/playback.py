"""Reads a recorded run's looks for a replay, whether offline or through the nodes."""

import dataclasses
from collections.abc import Iterator

from maps_core.looks import Capture, Look
from maps_core.survey import Survey
from maps_runs.run import Run


def recorded_looks(source: Run, survey: Survey) -> Iterator[tuple[Look, dict[str, Capture]]]:
    """Each recorded look, with the captures of those agents that the new survey has.

    The new survey decides which agents are suspect. Resumes, and agents that an operator marked as repaired,
    stay as recorded.
    """
    names = survey.rig.names
    for sample in source.samples(opinions=False):
        recorded = sample.outcome.look
        trusted = tuple(name for name in recorded.trusted if name in names)
        look = survey.with_suspects(dataclasses.replace(recorded, trusted=trusted))
        captures = {name: capture for name, capture in sample.captures.items() if name in names}
        yield dataclasses.replace(look, resumed=recorded.resumed, trusted=trusted), captures
