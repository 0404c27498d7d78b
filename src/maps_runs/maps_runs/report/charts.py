"""What all figures share: their style, a grid of panels, line charts, and export to SVG and PDF.

A function that draws is decorated with `@figure_style()`. Sizes are in inches. Layouts are fixed, because
Matplotlib's automatic ones draw each figure twice.
"""

import io
import logging
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from maps_core.garbage import collection_paused
from maps_core.io.files import atomic_write

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Figures = dict[str, "Figure"]  # by name, which is also the stem of the figure's files
Pair = tuple[float, float]

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and markers differ too, and
# repeat with other periods, so that many lines stay distinct.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "osD^v"
_DASHES = ((), (4, 1.5), (1, 1), (5, 1, 1, 1), (8, 2), (3, 1, 1, 1, 1, 1))
_STYLE = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],  # Matplotlib ships the first; the second is as wide
    "text.parse_math": False,  # a $ in a user's text is only a $
    "axes.titlesize": 9,
    "hatch.linewidth": 0.6,
    "axes.titley": 1,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "lines.markersize": 4,
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "maps",  # the ids are otherwise random
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_GAP, _TOP, _BOTTOM = 0.25, 0.3, 0.5  # right of each panel, above each panel, and below the last row


@dataclass(frozen=True)
class Series:
    """A line, with a confidence band if `band` gives its lower and upper edges."""

    name: str
    x: ArrayLike
    y: ArrayLike
    band: tuple[ArrayLike, ArrayLike] | None = None


@dataclass(frozen=True)
class Interval:
    """A share and its confidence bounds, for one named group."""

    group: str
    value: float
    low: float
    high: float


Panels = Mapping[str, Sequence[Series]]  # the lines of each panel, by its title


@contextmanager
def figure_style() -> Iterator[None]:
    """Draw in the reports' style, whatever the user's matplotlibrc says, and print nothing.

    Matplotlib would otherwise announce its font cache, an unwritable home, and letters that its font lacks.
    Garbage collection is paused, since with Matplotlib's many objects it takes up to a fifth of the time.
    """
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    with collection_paused(), warnings.catch_warnings():
        import matplotlib.style

        warnings.filterwarnings("ignore", "Glyph .* missing")
        with matplotlib.style.context(["default", _STYLE]):
            yield


def panel_grid(
    titles: Sequence[str], labels: tuple[str, str], size: Pair, columns: int, margins: Pair = (0.7, 0)
) -> tuple["Figure", list["Axes"]]:
    """A figure with a panel of the given size for each title. `labels` name the x and y axes.

    The panels share their scales, so only the outer ones draw them. `margins` are left and right.
    """
    from matplotlib.figure import Figure

    columns = min(columns, len(titles))
    titles = [textwrap.fill(title, int(15 * (size[0] + _GAP))) for title in titles]  # 15 letters an inch
    across, down = size[0] + _GAP, size[1] + _TOP + 0.15 * max(title.count("\n") for title in titles)
    width, height = sum(margins) + columns * across, _BOTTOM + math.ceil(len(titles) / columns) * down
    figure = Figure((width, height))
    figure.set_label(f"{labels[1]} against {labels[0]}")  # the page's alternative text
    for index, title in enumerate(titles):
        row, column = divmod(index, columns)
        box = np.divide([margins[0] + column * across, height - (row + 1) * down, *size], [width, height] * 2)
        first = figure.axes[0] if index else None
        axes = figure.add_axes(tuple(box), title=title, sharex=first, sharey=first)
        axes.set(xlabel=labels[0], ylabel=labels[1])
        axes.xaxis.set_visible(index + columns >= len(titles))
        axes.yaxis.set_visible(column == 0)
    return figure, figure.axes


def add_legend(figure: "Figure", handles: Sequence[Any], title: str | None = None) -> None:
    """Put a legend below the figure, in as many columns as fit. `export` makes room for it."""
    entry_width = 0.6 + 0.065 * max(len(handle.get_label()) for handle in handles)
    columns = max(1, int(figure.get_figwidth() / entry_width))
    figure.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns, title=title)


@figure_style()
def line_chart(
    panels: Panels, x_label: str, y_label: str, y_range: Sequence[float] = (), columns: int = 3
) -> "Figure":
    """Panels of lines, in which a name always has the same style. The y axis spans at least `y_range`."""
    width = min(3.5, 7 / min(columns, len(panels)) - _GAP)
    figure, grid = panel_grid(list(panels), (x_label, y_label), (width, min(width, 2.4)), columns)
    names = list(dict.fromkeys(line.name for lines in panels.values() for line in lines))
    handles = {}
    for axes, lines in zip(grid, panels.values(), strict=True):
        for line in lines:
            index = names.index(line.name)
            colour, dashes = COLOURS[index % len(COLOURS)], _DASHES[index % len(_DASHES)]
            marker = MARKERS[index % len(MARKERS)] if np.size(line.x) <= 12 else ""
            style: dict[str, Any] = {"color": colour, "dashes": dashes, "marker": marker}
            (handles[line.name],) = axes.plot(line.x, line.y, label=line.name, **style)
            if line.band and np.size(line.x) == 1:  # a band round one point would have no width
                axes.vlines(line.x, *line.band, color=colour, alpha=0.5, linewidth=1)
            elif line.band:
                axes.fill_between(line.x, *line.band, color=colour, alpha=0.15, linewidth=0)
    grid[0].update_datalim([(0, y) for y in y_range], updatex=False)
    grid[0].locator_params(nbins=2 + int(width))
    add_legend(figure, list(handles.values()))
    return figure


@figure_style()
def interval_chart(series: Mapping[str, Sequence[Interval]], x_label: str, y_label: str) -> "Figure":
    """A row for each group, with a dot and a bar for each named series. The x axis runs from 0 to 1."""
    groups = list(dict.fromkeys(each.group for intervals in series.values() for each in intervals))
    figure, (axes,) = panel_grid([""], (x_label, y_label), (2.8, 0.3 * len(groups) + 0.4), 1, (1.6, 0))
    for index, (name, intervals) in enumerate(series.items()):
        rows = [groups.index(each.group) + 0.3 * (index - (len(series) - 1) / 2) for each in intervals]
        values, lows, highs = np.array([(each.value, each.low, each.high) for each in intervals]).T
        axes.hlines(rows, lows, highs, COLOURS[index])
        axes.plot(values, rows, MARKERS[index], color=COLOURS[index], label=textwrap.shorten(name, 60))
    axes.set(xlim=(-0.03, 1.03), ylim=(len(groups) - 0.4, -0.6))
    axes.set_yticks(range(len(groups)), [group if len(group) <= 18 else f"{group[:17]}…" for group in groups])
    if len(series) > 1:
        add_legend(figure, axes.lines)
    return figure


@figure_style()
def export(figure: "Figure", source: str, form: Literal["svg", "pdf"]) -> bytes:
    """The figure as a file, marked with the `source` of its data, such as "simulated" or "real"."""
    mark = figure.text(0.01, 1, f"{source.capitalize()} data", va="bottom", style="italic")
    boxes = [artist.get_window_extent() for artist in (figure, mark, *figure.legends)]
    box = boxes[0].union(boxes).transformed(figure.dpi_scale_trans.inverted()).padded(0.04)
    file = io.BytesIO()
    figure.savefig(file, format=form, bbox_inches=box, metadata=_UNDATED[form])
    mark.remove()
    return file.getvalue()


def render(figures: Figures, source: str, folder: Path | None = None) -> dict[str, bytes]:
    """Each figure as SVG, by name. Given a folder, this also writes NAME.svg and NAME.pdf there."""
    svgs = {name: export(figure, source, "svg") for name, figure in figures.items()}
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        for name, figure in figures.items():
            atomic_write(folder / f"{name}.svg", svgs[name])
            atomic_write(folder / f"{name}.pdf", export(figure, source, "pdf"))
    return svgs
