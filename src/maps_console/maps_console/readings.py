"""A run's readings as layers of the map and as radargrams, from the same data as the report's first look."""

import numpy as np

from maps_console.payloads import packed
from maps_core.aliases import JsonObject
from maps_core.errors import UserError
from maps_core.runtime.updates import levels
from maps_runs.first_look import FirstLook
from maps_runs.first_look.layer import Layer, span_of
from maps_runs.first_look.pictures import PictureLayer
from maps_runs.first_look.traces import TraceLayer
from maps_runs.report.thumbnails import data_url
from maps_runs.run import Run

_MAX_SLICES = 12
_LEAST_ECHO_SCALE = 3.0  # times the median, so that plain ground is not drawn as if it stood out


def read_first_look(run: Run) -> FirstLook:
    """It takes a pass over the whole bag."""
    first_look = FirstLook(run.rig, run.samples())
    _ = first_look.scores  # this also works out the radar's echoes, which are kept
    return first_look


def reading_layer(first_look: FirstLook, agent: str) -> JsonObject:
    """A camera's `picture`, a radar's depth `slices`, or the `levels` of any other sensor's numbers."""
    layer = _layer(first_look, agent)
    if isinstance(layer, PictureLayer):
        mosaic = layer.mosaic()
        picture = data_url(np.nan_to_num(mosaic[::-1]), *span_of(mosaic), ".jpeg")
        return {"picture": picture, "levels": packed(levels(np.where(layer.seen, 0, np.nan)))}
    if not isinstance(layer, TraceLayer):
        low, high = span_of(values := layer.magnitudes())
        return {"levels": packed(levels(values, low, high)), "low": low, "high": high}
    if not (slices := layer.depth_slices(_MAX_SLICES)):
        raise UserError(f"the traces of {agent} are too short for depth slices")
    high = max(span_of([each.strength for each in slices])[1], _LEAST_ECHO_SCALE)
    parts = [
        {"top": each.top, "bottom": each.bottom, "levels": packed(levels(each.strength, 0, high))}
        for each in slices
    ]
    return {"slices": parts, "low": 0, "high": high}


def radargram(first_look: FirstLook, agent: str, line: int, *, along_y: bool, processed: bool) -> JsonObject:
    """The traces of one row of cells, or of one column. The depth slices end at the time `near`."""
    layer = _layer(first_look, agent)
    if not isinstance(layer, TraceLayer):
        raise UserError(f"{agent} is not a radar")
    if line >= layer.seen.shape[along_y]:
        raise UserError(f"the plot has no line {line}")
    traces = layer.radargram(line, processed=processed, along_y=along_y)
    times = {"seconds": float(layer.times[-1]), "near": layer.time_below_surface(_MAX_SLICES)}
    return {"picture": data_url(traces, -1, 1, ".png"), **times}


def _layer(first_look: FirstLook, agent: str) -> Layer:
    if agent not in first_look.layers or not first_look.layers[agent].seen.any():
        raise UserError(f"the run holds no readings of '{agent}' at its first viewing angle")
    return first_look.layers[agent]
