"""What one page is told about the running surveys.

The page asks for each message, so none can wait in a buffer and then pass for new: whatever the page shows
is younger than its request. The large parts are sent only when they have changed.
"""

import time
from weakref import WeakKeyDictionary

import numpy as np

from maps_console.live import Contact, LiveSurvey, Surveys
from maps_console.payloads import packed, reading_payload, rig_payload
from maps_core.aliases import JsonObject
from maps_core.looks import MINE
from maps_core.runtime.progress import duration_text
from maps_core.runtime.updates import AgentReport, Cells, Detections, Setup

# Each agent's latest report with its JSON, so that several pages share the encoding of a picture.
_reports: WeakKeyDictionary[LiveSurvey, dict[str, tuple[AgentReport, JsonObject]]] = WeakKeyDictionary()


class Feed:
    def __init__(self, surveys: Surveys) -> None:
        self._surveys = surveys
        self._setup: Setup | None = None  # this and the next three are what the page has
        self._cells: Cells | None = None
        self._detections: Detections | None = None
        self._agents: dict[str, AgentReport] = {}

    def message(self, shown: str) -> JsonObject:
        """`shown` is the id of the survey whose map the page shows."""
        surveys = self._surveys
        survey = surveys.joined.get(shown)
        if not survey:
            self._setup = None
        return {
            "clock": time.monotonic(),
            "surveys": list(map(_headline, surveys.joined.values())),
            "elsewhere": sorted(surveys.elsewhere),
            "demo": {"running": surveys.demo_running, "problem": surveys.demo_problem},
            "detail": self._detail(survey, survey.setup) if survey and survey.setup else None,
        }

    def _detail(self, survey: LiveSurvey, setup: Setup) -> JsonObject:
        detail: JsonObject = {"id": survey.id, "head": survey.head and vars(survey.head)}
        if setup is not self._setup:
            self._setup, self._cells, self._detections, self._agents = setup, None, None, {}
            detail["setup"] = rig_payload(setup.rig) | {"simulated": setup.simulated, "judged": setup.judged}
        if survey.cells and survey.cells is not self._cells:
            detail["cells"], self._cells = changed_cells(self._cells, survey.cells), survey.cells
        if survey.detections != self._detections:
            detail["detections"], self._detections = survey.detections.spots, survey.detections
        new = {name: each for name, each in survey.agents.items() if each is not self._agents.get(name)}
        self._agents |= new
        return detail | {"agents": {name: _report(survey, setup, each) for name, each in new.items()}}


def changed_cells(old: Cells | None, new: Cells) -> JsonObject:
    """The stretch of cells from the first that differs to the last."""
    first, end = 0, len(new.states)
    if old:
        before, after = (
            np.frombuffer(each.states + each.scores, np.uint8).reshape(2, -1) for each in (old, new)
        )
        changed = np.flatnonzero((before != after).any(axis=0)).tolist()
        first, end = (changed[0], changed[-1] + 1) if changed else (0, 0)
    return {"first": first, "states": packed(new.states[first:end]), "scores": packed(new.scores[first:end])}


def _headline(survey: LiveSurvey) -> JsonObject:
    contact, progress = survey.contact, survey.progress
    line: JsonObject = {"id": survey.id, "name": survey.name, "contact": contact, "running": survey.running}
    line |= {"problem": survey.problem, "resume": survey.run.resume_command if survey.run else ""}
    line["kept"] = bool(survey.run and not survey.running and (survey.run.folder / "run.json").exists())
    if not progress:
        return line
    line |= {name: getattr(progress, name) for name in ("cells", "searched", "looks", "notices")}
    if contact is Contact.LOST:  # the counts stay true as lower bounds, and the rest may no longer be
        return line
    nodes = progress.nodes.items() if contact is Contact.LIVE else ()
    return line | {
        "phase": progress.phase,
        "phase_text": progress.phase.text,
        "left": duration_text(progress.seconds_left) if progress.seconds_left else None,
        "nodes": {name: {"state": status.state, "text": status.text} for name, status in nodes},
    }


def _report(survey: LiveSurvey, setup: Setup, report: AgentReport) -> JsonObject:
    known, opinion = _reports.setdefault(survey, {}), report.opinion
    if opinion.agent not in known or known[opinion.agent][0] is not report:
        payload = {
            "look": report.sample,
            "probability": opinion.probabilities[MINE] if opinion.valid else None,
            "remark": opinion.reason or opinion.caveat,
            "reading": reading_payload(setup.rig.agent(opinion.agent), report.reading),
        }
        known[opinion.agent] = report, payload
    return known[opinion.agent][1]
