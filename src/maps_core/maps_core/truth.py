"""Where the mines really are. Only training and scoring may read this, never an agent."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maps_core.errors import UserError
from maps_core.rig import Plot
from maps_core.sheets import Sheet, as_seen, read_sheet, write_sheet

MAX_MINES = 20_000
MAX_SIZE = 1.0  # m, of a radius or a depth; more than that was typed in another unit
CLEAR, MINED, GUARD = 0, 1, -1

_LENGTH = re.compile(
    r"(x|y|radius|diameter|depth)(?: ?[(\[] ?(.*?) ?[)\]]|[ _/]+(m|cm|mm))?"
)  # with its unit
_PER_METRE = {"m": 1, "cm": 100, "mm": 1000}


@dataclass(frozen=True)
class Mine:
    x: float
    y: float
    radius: float = 0.05
    depth: float | None = None  # from the surface to its top
    kind: str = ""
    id: str = ""  # rows that share one are the same physical mine
    fresh: bool | None = None  # whether the soil above still shows the digging
    measured: bool = True  # False if no size was given, so that `radius` is only the default


def read_truth(path: Path, plot: Plot) -> tuple[Mine, ...]:
    """One mine a row. A file with only its header says that the plot has none."""
    sheet = read_sheet(
        path, ("x", "y"), lambda heading: m[1] if (m := _LENGTH.fullmatch(heading)) else heading
    )
    if len(sheet.rows) > MAX_MINES:
        raise UserError(f"{path}: more than the limit of {MAX_MINES} mines")
    reach = plot.match_radius
    ranges = {
        "x": (-reach, plot.width + reach),
        "y": (-reach, plot.length + reach),
        "radius": (0.001, MAX_SIZE),
        "depth": (0, MAX_SIZE),
    }
    numbers = {name: _metres(sheet, name) for name in ranges if name in sheet.columns}
    if "diameter" in sheet.columns:
        halves = _metres(sheet, "diameter") / 2
        radii = numbers.get("radius", halves)
        numbers["radius"] = np.where(np.isnan(radii), halves, radii)
    kinds, ids = _words(sheet, "kind"), _words(sheet, "id")
    fresh = sheet.flags("fresh") if "fresh" in sheet.columns else [None] * len(sheet.rows)
    mines = []
    for row, kind in enumerate(kinds):
        given = {name: float(values[row]) for name, values in numbers.items() if not math.isnan(values[row])}
        for name, (low, high) in ranges.items():
            if name in "xy" and name not in given:
                raise sheet.error(row, name, "empty; every mine needs both x and y")
            if not low <= given.get(name, low) <= high:
                where = "off the plot" if name in "xy" else f"outside {low:g} to {high:g} m"
                cure = f"write metres, or head millimetres '{name} (mm)'"
                raise sheet.error(row, name, f"{given[name]:g} is {where}; {cure}")
        mines.append(Mine(**given, kind=kind, id=ids[row], fresh=fresh[row], measured="radius" in given))
    return tuple(mines)


def _words(sheet: Sheet, column: str) -> list[str]:
    if column not in sheet.columns:
        return [""] * len(sheet.rows)
    return [as_seen(cell).lower() for cell in sheet.texts(column)]


def _metres(sheet: Sheet, column: str) -> NDArray[np.float64]:
    heading = _LENGTH.fullmatch(sheet.headings[sheet.columns.index(column)])
    assert heading
    if (unit := heading[2] or heading[3] or "m") not in _PER_METRE:
        raise UserError(f"{sheet.path}: {heading[0]}: the unit '{unit}' is unknown; use m, cm or mm")
    return sheet.numbers(column) / _PER_METRE[unit]


def write_truth(path: Path, mines: Sequence[Mine]) -> None:
    """Write a file that `read_truth` reads back as the same mines."""
    words = {True: "yes", False: "no", None: ""}
    rows = (
        (m.x, m.y, m.radius if m.measured else None, m.depth, m.kind, m.id, words[m.fresh]) for m in mines
    )
    write_sheet(path, ("x", "y", "radius", "depth", "kind", "id", "fresh"), rows)


def label(x: ArrayLike, y: ArrayLike, mines: Sequence[Mine], plot: Plot) -> NDArray[np.int8]:
    """MINED within a mine's radius, GUARD in the ring around it, which is neither, and CLEAR beyond.

    A mine smaller than a cell still marks the cell that it lies in. The ring reaches to the match radius,
    and is at least half a step wide.
    """
    x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    mined, near = np.zeros(x.shape, bool), np.zeros(x.shape, bool)
    for mine in mines:
        dx, dy = np.abs(x - mine.x) - 1e-9, np.abs(y - mine.y) - 1e-9
        distance = np.hypot(dx, dy)
        mined |= (distance <= mine.radius) | (np.maximum(dx, dy) <= plot.step / 2)
        near |= distance <= max(plot.match_radius, mine.radius + plot.step / 2)
    return np.where(mined, MINED, np.where(near, GUARD, CLEAR)).astype(np.int8)
