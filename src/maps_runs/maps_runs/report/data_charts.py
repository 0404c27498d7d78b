"""Figures of the readings themselves: radargrams, depth slices, mosaics and maps of numbers.

This module imports Matplotlib, so import it only where a figure is about to be drawn.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from maps_core.plot import Plot
from maps_core.scoring.truth import Mine
from maps_runs.first_look import FirstLook
from maps_runs.first_look.layer import Layer, span_of
from maps_runs.first_look.pictures import PictureLayer
from maps_runs.first_look.traces import TraceLayer
from maps_runs.report.charts import Figures, Pair, figure_style, panel_grid
from maps_runs.report.map_chart import ColourScale, add_key, block_maxima, hatched, maps, mark_peaks

_LEAST_ROWS = 3  # of cells with traces, for depth slices
_WIDE, _SMALL = (6.0, 4.0), (2.0, 2.0)  # inches for one map, and for each of several


@figure_style()
def first_look_charts(first_look: FirstLook, mines: Sequence[Mine]) -> Figures:
    """The map of anomalies, and each agent's data. An agent's figures have names that end in `-AGENT`."""
    plot, figures = first_look.rig.plot, {}
    if (scores := first_look.scores) is not None:
        scale = ColourScale("standard deviations from the background", 0, max(float(np.nanmax(scores)), 6))
        figures["anomalies"] = maps(plot, {"Anomalies": block_maxima(scores)}, scale, _WIDE, mines)
        mark_peaks(figures["anomalies"], first_look.anomalies[:10], "anomaly")
        add_key(figures["anomalies"], plot, [hatched("no reading")])
    for name, layer in first_look.layers.items():
        if not layer.seen.any():
            continue
        if isinstance(layer, PictureLayer):
            figures[f"mosaic-{name}"] = mosaic_chart(name, layer, plot, (6, 3.5))
        elif isinstance(layer, TraceLayer):
            figures[f"radargram-{name}"] = _radargram(name, layer, plot, first_look.line_of_interest(name))
            figures |= _depth_slices(name, layer, plot)
        else:
            figures[f"values-{name}"] = _values(name, layer, plot)
    return figures


def mosaic_chart(name: str, layer: PictureLayer, plot: Plot, room: Pair) -> Figure:
    mosaic = layer.mosaic()
    scale = _spanning("pixel level", mosaic, "gray")
    if mosaic.ndim == 3:
        shares = np.clip((mosaic - scale.low) / (scale.high - scale.low), 0, 1)
        mosaic = np.dstack([np.nan_to_num(shares), np.isfinite(mosaic[..., 0])])
    return maps(plot, {f"Mosaic of {name}": mosaic}, scale, room, ())


def _values(name: str, layer: Layer, plot: Plot) -> Figure:
    single, values = layer.values.shape[2] == 1, layer.magnitudes()
    scale = _spanning(
        "reading, in the sensor's unit" if single else "length of the row of numbers", values, "cividis"
    )
    return maps(plot, {f"Readings of {name}": block_maxima(values)}, scale, (6, 3), ())


def _radargram(name: str, layer: TraceLayer, plot: Plot, row: int) -> Figure:
    """The traces of one row of cells, first as recorded, and then with no background and a gain for depth."""
    panels = {f"{name} along y = {plot.ys[row]:g} m, as recorded": layer.radargram(row, processed=False)}
    if layer.seen.sum() > 2:
        title = "Less the median trace, with each delay scaled to its usual strength"
        panels[title] = layer.radargram(row, processed=True)
    figure, grid = panel_grid(list(panels), ("x (m)", "two-way time (ns)"), (5.6, 2.2), 1, (0.8, 0.8))
    extent = (-plot.step / 2, (len(plot.xs) - 0.5) * plot.step, 1e9 * layer.times[-1], 0)
    for axes, panel in zip(grid, panels.values(), strict=True):
        axes.patch.set(facecolor="#d5d9de", edgecolor="#6b7480", hatch="////", linewidth=0)
        image = axes.imshow(
            panel, "gray", vmin=-1, vmax=1, extent=extent, aspect="auto", interpolation="none"
        )
    across, up = figure.get_size_inches()
    bar = figure.add_axes((1 - 0.9 / across, 0.5 / up, 0.13 / across, 1 - 0.8 / up))
    figure.colorbar(image, bar, label="amplitude, over its 96th percentile", ticks=[-1, 0, 1])
    return figure


def _depth_slices(name: str, layer: TraceLayer, plot: Plot) -> Mapping[str, Figure]:
    if layer.seen.any(axis=1).sum() < _LEAST_ROWS or not (slices := layer.depth_slices()):
        return {}
    layers = {
        f"{100 * each.top:.0f} to {100 * each.bottom:.0f} cm deep": block_maxima(each.strength)
        for each in slices
    }
    scale = ColourScale(
        "echo, over the median at its depth", 0, max(_spanning("", list(layers.values())).high, 3)
    )
    return {
        f"depth-slices-{name}": maps(
            plot, layers, scale, (6, 0.6) if plot.width > 4 * plot.length else _SMALL, ()
        )
    }


def _spanning(quantity: str, values: Any, colours: str = "magma_r") -> ColourScale:
    """A scale over all but the rarest values."""
    return ColourScale(quantity, *span_of(values), colours)
