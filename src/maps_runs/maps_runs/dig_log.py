"""digs.json: what each dig in a run's plot found. Entries are only added, so a correction loses nothing."""

import json
import math
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum, auto

from maps_core.errors import UserError
from maps_core.io.files import atomic_write, read_bytes
from maps_runs.run import Run

DIG_LOG, FORMAT = "digs.json", 1
MAX_ENTRIES, MAX_NOTE = 5000, 500
_MAX_BYTES = MAX_ENTRIES * (200 + 12 * MAX_NOTE)
_SAME_PLACE = 0.001  # m


class Finding(StrEnum):
    MINE = auto()
    NO_MINE = auto()
    NOT_DUG = auto()  # withdraws the earlier entries at its place


@dataclass(frozen=True)
class Dig:
    """One entry. Its place is in plot metres."""

    x: float
    y: float
    found: Finding
    note: str = ""
    time: str = ""  # when it was recorded, in UTC

    def is_at(self, x: float, y: float) -> bool:
        return math.hypot(self.x - x, self.y - y) <= _SAME_PLACE


def read_digs(run: Run) -> list[Dig]:
    """The latest entry at each place that has been dug, oldest first."""
    latest = {(dig.x, dig.y): dig for dig in _entries(run)}
    return [dig for dig in latest.values() if dig.found is not Finding.NOT_DUG]


def record_dig(run: Run, x: float, y: float, found: Finding, note: str = "") -> None:
    """Add an entry, which takes the place of any earlier one there."""
    entries, path = _entries(run), run.folder / DIG_LOG
    if not run.rig.plot.contains(x, y):
        raise UserError(f"x {x:g}, y {y:g} is off the plot; give metres from its corner")
    if len(note) > MAX_NOTE:
        raise UserError(f"the note is past the limit of {MAX_NOTE} characters; shorten it")
    if len(entries) >= MAX_ENTRIES:
        raise UserError(f"{path}: it has its limit of {MAX_ENTRIES} entries; rename it to begin another")
    x, y = next(((dig.x, dig.y) for dig in entries if dig.is_at(x, y)), (x, y))
    entries.append(Dig(x, y, found, note, datetime.now(UTC).isoformat(timespec="seconds")))
    atomic_write(path, json.dumps({"format": FORMAT, "digs": list(map(vars, entries))}, indent=1) + "\n")


def _entries(run: Run) -> list[Dig]:
    if not (path := run.folder / DIG_LOG).exists():
        return []
    text = read_bytes(path, _MAX_BYTES)
    try:
        content = json.loads(text)
        digs = [
            Dig(
                float(each["x"]),
                float(each["y"]),
                Finding(each["found"]),
                str(each["note"]),
                str(each["time"]),
            )
            for each in content["digs"]
        ]
        if content["format"] == FORMAT and all(run.rig.plot.contains(dig.x, dig.y) for dig in digs):
            return digs
    except (ValueError, LookupError, TypeError, RecursionError, OverflowError):
        pass
    raise UserError(f"{path}: damaged, or from a later MAPS; restore it, or rename it to begin another")
