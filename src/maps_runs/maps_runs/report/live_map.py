"""A survey's progress on standard error: a live map on a terminal, and a few lines anywhere else."""

import contextlib
import math
import os
import sys
import time

import numpy as np

from maps_core.mapping.hazard_map import HazardMap, State
from maps_core.runtime.progress import Pace, progress_text

# No detection, not yet looked at, unsurveyed, and hazard. Where one glyph stands for several cells, the
# latest in this order is shown, so that no hazard is hidden.
_GLYPHS = ("\x1b[32m░░", "\x1b[2m ·", "\x1b[33m??", "\x1b[31m██")
_KEY = "\x1b[31m██\x1b[0m hazard  \x1b[32m░░\x1b[0m no detection  \x1b[33m??\x1b[0m unsurveyed"
_LINE_PERIOD = 60.0  # s at most between two lines of progress, where there is no terminal


class LiveMap:
    """Draws a hazard map in place on the terminal while a survey fills it in, with the time left."""

    def __init__(self, hazard: HazardMap) -> None:
        self._hazard = hazard
        self._stream = sys.stderr
        self._terminal = self._stream.isatty() and os.environ.get("TERM") != "dumb"
        self._due = 0.0
        self._height = 0
        self._tenths = 0
        self._line_due = math.inf
        self.pace = Pace()
        self.searched = int(np.count_nonzero(hazard.searched()))  # as of the last redraw
        self.seconds_left: float | None = None

    def say(self, words: str) -> None:
        """Print a line that stays, above the map."""
        self._write(f"{self._erase()}{words}\n")
        self._due = 0.0

    def update(self, *, final: bool = False) -> bool:
        """Redraw if it is due or `final`, and say if it was. Redraws take at most a twentieth of the time."""
        began = time.monotonic()
        if began < self._due and not final:
            return False
        self.searched, cells = int(np.count_nonzero(self._hazard.searched())), self._hazard.looks.size
        self.pace.note(self.searched)
        self.seconds_left = None if final else self.pace.seconds_for(cells - self.searched)
        progress = progress_text(self.searched, cells, self.seconds_left)
        self._line_due = min(self._line_due, began + _LINE_PERIOD)
        if self._terminal:
            lines = [*self._picture(), _KEY, progress]
            self._write(self._erase() + "\n".join(lines) + "\n")
            self._height = len(lines)
        elif (tenths := 10 * self.searched // cells) > self._tenths or began >= self._line_due:
            self._tenths, self._line_due = tenths, began + _LINE_PERIOD
            self._write(progress + "\n")
        self._due = began + max(0.1, 20 * (time.monotonic() - began))
        return True

    def _picture(self) -> list[str]:
        states = self._hazard.states()
        cases = [states == State.HAZARD, states == State.NO_DETECTION, self._hazard.looks > 0]
        glyphs = np.select(cases, [3, 0, 2], 1)
        size = os.get_terminal_size(self._stream.fileno())
        room = max((size.lines or 24) - 3, 1), max((size.columns or 80) // 2 - 1, 1)
        block = max(math.ceil(cells / fit) for cells, fit in zip(glyphs.shape, room, strict=True))
        for axis in (0, 1):
            glyphs = np.maximum.reduceat(glyphs, np.arange(0, glyphs.shape[axis], block), axis)
        return ["".join(f"{_GLYPHS[glyph]}\x1b[0m" for glyph in row) for row in glyphs[::-1]]

    def _erase(self) -> str:
        """The escape codes that erase the map that was last drawn."""
        height, self._height = self._height, 0
        return f"\x1b[{height}F\x1b[J" if height else ""

    def _write(self, text: str) -> None:
        with contextlib.suppress(OSError):  # a closed terminal must not end a survey
            self._stream.write(text)
            self._stream.flush()
