"""Plots, arrays, readings and evidence as the JSON that the page draws."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import JsonObject
from maps_core.io.json_values import rounded
from maps_core.looks import Reading
from maps_core.rig import Rig
from maps_core.sensors import AgentSettings, Message
from maps_runs.evidence import AgentEvidence, Evidence, shrunk
from maps_runs.first_look.traces import useful_span
from maps_runs.report.thumbnails import picture_pair, radargram_pair

_MOST_NUMBERS = 4  # a longer reading is drawn as a line
_LINE_POINTS = 160


def packed(values: NDArray[Any] | bytes) -> str:
    """Bytes in base 64."""
    return base64.b64encode(values if isinstance(values, bytes) else values.tobytes()).decode()


def rig_payload(rig: Rig) -> JsonObject:
    plot = rig.plot
    grid = {"rows": len(plot.ys), "columns": len(plot.xs)}
    return {
        "plot": {"width": plot.width, "length": plot.length, "step": plot.step, **grid},
        "agents": [
            {"name": agent.name, "sensor": _sensor(agent), "form": _form(agent)} for agent in rig.agents
        ],
    }


def reading_payload(agent: AgentSettings, spot: Reading | None, plain: Reading | None = None) -> JsonObject:
    """A reading, and perhaps one of plain ground on the same scale: as `pictures`, `lines` or `numbers`."""
    if spot is None or not spot.size or not np.isfinite(spot).all():
        return {}
    if spot.ndim > 1:
        urls, low, high = picture_pair(shrunk(spot), plain)
        return {"pictures": urls, "scale": f"{agent.footprint:.2g} m across; levels {low:.0f} to {high:.0f}"}
    readings = [spot] if plain is None else [spot, plain]
    if len(spot) > _MOST_NUMBERS:
        end = useful_span(spot, _LINE_POINTS) if _form(agent) == "traces" else None
        return {"lines": [rounded(_thinned(each[:end]), 3) for each in readings]}
    unit = " °C" if agent.kind.message is Message.TEMPERATURE else ""
    return {"numbers": [", ".join(f"{value:.4g}" for value in each.tolist()) + unit for each in readings]}


def evidence_payload(evidence: Evidence) -> JsonObject:
    return vars(evidence) | {"agents": [_agent_evidence(each, evidence.omega) for each in evidence.agents]}


def _agent_evidence(seen: AgentEvidence, omega: float | None) -> JsonObject:
    reading = reading_payload(seen.agent, seen.spot, seen.plain)
    if lines := seen.radargrams:
        scale = f"{lines.metres:.2f} m along x, {1e9 * lines.seconds:.1f} ns down; blue has no trace"
        reading = {"pictures": radargram_pair(lines.spot, lines.plain)[0], "scale": scale, "radargram": True}
    return {
        "name": seen.agent.name,
        "probability": seen.beta,
        "remark": seen.remark,
        "odds_factor": None if omega is None or seen.omega_without is None else seen.odds_factor(omega),
        "reading": reading,
    }


def _thinned(values: Reading) -> Reading:
    """The value farthest from 0 in each stretch, so that a pulse keeps its height."""
    stretches = np.array_split(values, min(len(values), _LINE_POINTS))
    return np.array([each[np.abs(each).argmax()] for each in stretches])


def _sensor(agent: AgentSettings) -> str:
    return f"{agent.band} camera" if agent.sensor == "camera" else agent.sensor.replace("_", " ")


def _form(agent: AgentSettings) -> str:
    if agent.kind.message is Message.IMAGE:
        return "pictures"
    return "numbers" if agent.kind.delays() is None else "traces"
