"""A survey's progress where there is no terminal, as under ros2 launch."""

import time

from maps_core.looks import Look, Outcome
from maps_core.plot import Plot
from maps_core.rig import Rig
from maps_core.runtime.progress import Pace
from maps_core.sensors import AgentSettings
from maps_core.survey import Survey
from maps_runs.report.live_map import LiveMap


def test_a_slow_survey_prints_the_time_left_every_minute(monkeypatch, capsys):
    rig, now = Rig(Plot(49.95, 0.01), (AgentSettings("spot", "thermometer"),)), [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    survey = Survey(rig, None)
    live = LiveMap(survey.map)
    live.pace = Pace(time.monotonic)
    for sample, x in enumerate(rig.plot.xs[:70], 1):
        now[0] += 2
        survey.add(Outcome(Look(sample, x, 0), {}, {}))
        live.update()
    lines = ["31 of 1000 cells, about 32 min left", "61 of 1000 cells, about 31 min left"]
    assert capsys.readouterr().err.splitlines() == lines
