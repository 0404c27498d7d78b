"""The synthetic aperture: the cells whose looks are focused together, and when a scan has passed them."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from maps_core.aliases import Floats
from maps_core.focusing.backprojection import REACH, SPACING, Layout, Section, focus
from maps_core.focusing.cross import focus_cross
from maps_core.focusing.profiles import Complexes, Profile
from maps_core.plot import Plot

Cell: TypeAlias = tuple[int, int]  # row and column

MEMORY = 8192  # the latest looks that can still be focused, or help to focus others
_BACKGROUND = 64  # profiles, whose median is taken to be plain ground
_CROSS_BACKGROUND = 96


@dataclass(frozen=True)
class PlainGround:
    """The medians of the latest profiles."""

    echo: Complexes
    bounce: float


class Aperture:
    """The cells of a plot that lie within REACH of a look. If the step is fine, only every few are used."""

    def __init__(self, plot: Plot, scale: float) -> None:
        self.shape = len(plot.ys), len(plot.xs)
        radius = REACH * scale / plot.step + 1e-9
        stride = max(math.floor(SPACING * scale / plot.step + 1e-9), 1)
        self._stride = stride
        self.background_looks = _BACKGROUND * stride  # how many of the latest `plain_ground` needs
        self.columns = math.floor(radius / stride) * stride  # how far it reaches each way, in cells
        # If the rows are so long that MEMORY cannot span the aperture, it takes in fewer of them.
        remembered = max((MEMORY // self.shape[1] - 2) // 2, 0)
        self.rows = min(self.columns, self.shape[0] - 1, remembered) // stride * stride
        self._offsets = [
            (row, column)
            for row in range(-self.rows, self.rows + 1, stride)
            for column in range(-self.columns, self.columns + 1, stride)
            if math.hypot(row, column) <= radius
        ]
        places = tuple((column * plot.step, row * plot.step) for row, column in self._offsets)
        self._places = np.array(places)
        self._layout = Layout(places, 2 if self.rows else 1, scale)

    def around(self, cell: Cell) -> dict[Cell, int]:
        """The plot's cells in the aperture of this one, itself included, each with its number there."""
        (row, column), (rows, columns) = cell, self.shape
        return {
            (row + down, column + across): number
            for number, (down, across) in enumerate(self._offsets)
            if 0 <= row + down < rows and 0 <= column + across < columns
        }

    def surroundings(self, cell: Cell) -> Iterator[Cell]:
        """The cells within twice the aperture's radius, as far as a scan in rows has read them by its end."""
        (row, column), (rows, columns), stride = cell, self.shape, self._stride
        return itertools.product(
            (r for r in range(row - 2 * self.rows, row + max(self.rows, 1), stride) if 0 <= r < rows),
            (
                c
                for c in range(column - 2 * self.columns, column + 2 * self.columns + 1, stride)
                if 0 <= c < columns
            ),
        )

    def spread(self, numbers: Iterable[int]) -> float:
        """The standard deviation of these cells' places along the axis where it is less, as a share of REACH.

        It is 0.5 for a whole disc, about half that in a plot's corner, and 0 on a line.
        """
        return float(self._places[list(numbers)].std(axis=0).min() / (REACH * self._layout.scale))

    def plain_ground(self, newest_first: Iterable[Profile]) -> PlainGround:
        """The background. On a fine step it spans as much ground as on a usual one."""
        profiles = list(itertools.islice(newest_first, self.background_looks))
        profiles = profiles[:: math.ceil(len(profiles) / _BACKGROUND)]
        echoes = np.array([each.echo for each in profiles]).view(np.float32)
        bounces, middle = sorted(each.bounce for each in profiles), len(profiles) // 2
        return PlainGround(np.sort(echoes, axis=0)[middle].view(np.complex64), bounces[middle])

    def section(self, profiles: Mapping[int, Profile], ground: PlainGround) -> Section:
        """Focus some of an aperture's profiles, which are keyed by the numbers that `around` gives."""
        flights, bounces = np.array([(each.flight, each.bounce) for each in profiles.values()]).T
        # A rough surface's echo varies from look to look, and a buried object's must not vary with it.
        gains = (bounces / ground.bounce).astype(np.float32)[:, None]
        echoes = (np.array([each.echo for each in profiles.values()]) - ground.echo) * gains
        nearest = np.argmin([math.hypot(*self._offsets[number]) for number in profiles])
        return focus(self._layout, echoes, flights, np.fromiter(profiles, np.intp), int(nearest))

    def cross(self, profiles: Mapping[int, Profile], surroundings: Sequence[Profile], index: float) -> Floats:
        """Focus the same profiles into a cross. Those of the `surroundings` give the background."""
        plain = surroundings[:: math.ceil(len(surroundings) / _CROSS_BACKGROUND)]
        return focus_cross(
            self._layout, list(profiles.values()), np.fromiter(profiles, np.intp), plain, index
        )


class Backlog:
    """The cells that wait for looks in their apertures, until a scan in rows has left those behind.

    An agent is not told when a run ends, nor which cells it will skip, so this goes by the head's position.
    """

    def __init__(self, aperture: Aperture) -> None:
        self.cells: set[Cell] = set()
        self._aperture = aperture
        self._head: Cell | None = None
        self._ended = False

    def passed(self, head: Cell) -> list[Cell]:
        """Move the head to this cell. Remove and return the cells whose apertures will get no more looks."""
        aperture, (row, column), (rows, columns) = self._aperture, head, self._aperture.shape
        last_row, last_column = self._head or head
        self._head = head
        behind: set[Cell] = set()
        ended = False
        if row > last_row:
            behind = {cell for cell in self.cells if cell[0] < row - aperture.rows}
        elif row == last_row and column != last_column:
            way = 1 if column > last_column else -1
            at_edge = column == (columns - 1 if way > 0 else 0)
            ended = at_edge and row == rows - 1
            lag = way * aperture.columns
            swept = range(last_column - lag, column + way - (0 if at_edge else lag), way)
            finished = range(row - aperture.rows, rows if row == rows - 1 else row - aperture.rows + 1)
            behind = self.cells.intersection(itertools.product(finished, swept))
        self.cells -= behind
        return sorted(behind) + self.flushed(ended)

    def flushed(self, ended: bool) -> list[Cell]:
        """Remove and return every cell, if the scan has reached its last cell, now or earlier."""
        self._ended |= ended
        flushed = sorted(self.cells) if self._ended else []
        self.cells.difference_update(flushed)
        return flushed
