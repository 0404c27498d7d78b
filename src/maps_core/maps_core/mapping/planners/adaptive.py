"""The adaptive scan: a coarse pass over the plot, with more looks wherever the agents are unsure."""

import itertools
import math
from collections.abc import Generator, Iterator
from functools import partial

import numpy as np

from maps_core.features.warmup import WARMUP_COUNTS
from maps_core.mapping.cell import LookResult
from maps_core.mapping.coverage import Cell, Coverage, detection_range, step_problem, window_of
from maps_core.mapping.hazard_map import HazardMap
from maps_core.mapping.planners import Progress, Stop
from maps_core.rig import Rig

_SLACK = 0.12  # cells of detection range left unused, since `Coverage` counts only whole parts of a cell


def plan(rig: Rig, progress: Progress) -> Iterator[Stop]:
    """Take the coarse pass. Where a look is not CLEAR, look at each cell that it leaves uncovered.

    Those extra looks are taken at once, while the head is near, except that the looks for the background's
    warm-up come first. If a radar is focused, the whole coarse pass comes first, as its looks are judged
    together. Until its last step the plan reads only `progress.results`, so on a resumed survey it repeats
    its earlier choices.
    """
    coarse = coarse_pass(rig)
    if len(coarse) < WARMUP_COUNTS[0]:  # a small plot needs extra looks to warm up the background
        cells = itertools.product(range(len(rig.plot.ys)), range(len(rig.plot.xs)))
        spare = [cell for cell in cells if cell not in coarse]
        wanted = WARMUP_COUNTS[0] - len(coarse)
        coarse += spare[:: -max(len(spare) // wanted, 1)][:wanted]
    clear, mined = Coverage(rig), Coverage(rig)
    for cell in coarse:
        clear.put(cell)  # assumed clear until its result is known
    taken = set(coarse)

    def needs_look(cell: Cell) -> bool:
        here = window_of(cell)
        return cell not in taken and not (clear.fully_covered(here) | mined.partly_covered(here)).item()

    def record(cell: Cell, result: LookResult) -> None:
        clear.put(cell, result is LookResult.CLEAR)
        mined.put(cell, result is LookResult.MINE)

    first = coarse if progress.focusing else coarse[: WARMUP_COUNTS[0]]
    yield from (_stop(rig, cell, final=False) for cell in first)
    for origin in coarse:
        record(origin, result := (yield from _examine(rig, progress, origin)))
        if result is LookResult.CLEAR:
            continue
        rows, columns = clear.around(origin)
        near = [(r, c) for r in range(len(rig.plot.ys))[rows] for c in range(len(rig.plot.xs))[columns]]
        cell = origin
        while near := list(filter(needs_look, near)):
            cell = min(near, key=partial(math.dist, cell))
            taken.add(cell)
            if result is LookResult.INCOMPLETE:  # with an agent missing, fall back to a raster
                yield _stop(rig, cell)
            else:
                record(cell, (yield from _examine(rig, progress, cell)))
    yield from _remaining_cells(rig, progress.map)


def _stop(rig: Rig, cell: Cell, *, final: bool = True) -> Stop:
    return Stop(rig.plot.xs[cell[1]], rig.plot.ys[cell[0]], final=final)


def _examine(rig: Rig, progress: Progress, cell: Cell) -> Generator[Stop, None, LookResult]:
    """Look at a cell from one angle after another until the agents are sure. Returns the first result."""
    yield (stop := _stop(rig, cell, final=False))
    first = result = progress.results[stop]
    angles = rig.angles[:1] if progress.focusing else rig.angles  # a slanted look cannot be focused
    for angle in angles[1:-1]:
        if result is LookResult.UNSURE:
            yield (turned := Stop(stop.x, stop.y, angle, final=False))
            result = progress.results[turned]
    if result is LookResult.UNSURE:
        yield Stop(stop.x, stop.y, angles[-1], repeat=int(len(angles) == 1))
    elif result is LookResult.INCOMPLETE:
        # A final look, which the survey repeats once the missing agent is back.
        yield _stop(rig, cell)
    return first


def _remaining_cells(rig: Rig, hazard: HazardMap) -> Iterator[Stop]:
    """A final look at each cell that is still open, because a look was revised after the plan passed it."""
    cells = [(row, column) for row, column in np.argwhere(~hazard.searched()).tolist()]
    for cell in sorted(cells + hazard.undecided(), key=lambda cell: (-cell[0], cell[1] * (-1) ** cell[0])):
        yield _stop(rig, cell)


def coarse_pass(rig: Rig) -> list[Cell]:
    """Cells in serpentine order, such that every point of the plot is within detection range of one.

    They are the sparsest lattice of staggered rows that does so, and extra cells where it misses the edges.
    There are none if the plot's step is too large for an adaptive scan.
    """
    if step_problem(rig):
        return []
    rows, columns = len(rig.plot.ys), len(rig.plot.xs)
    radius = detection_range(rig) / rig.plot.step - _SLACK
    gaps = range(1, 2 * math.ceil(radius) + 1)
    lattices = [gap for gap in itertools.product(gaps, gaps) if _covering_radius(*gap) <= radius]
    down, across = max(lattices, key=lambda gap: (gap[0] * gap[1], gap[0]), default=(1, 1))
    coverage = Coverage(rig)
    for row in range(0, rows, down):
        for column in range(across // 2 * (row // down % 2), columns, across):
            coverage.put((row, column))
    for spacing in (down, 1):  # a look on one of the lattice's rows costs no detour
        for row, column in np.argwhere(~coverage.fully_covered())[::-1].tolist():
            if row % spacing == 0 and not coverage.fully_covered(window_of((row, column))).item():
                coverage.put((row, column))

    def order(cell: Cell) -> tuple[int, int, int]:
        lane = math.ceil(cell[0] / down)
        return lane, -cell[1] if lane % 2 else cell[1], cell[0]

    return sorted(coverage.cells, key=order)


def _covering_radius(down: int, across: int) -> float:
    """The greatest distance of any point from a lattice, in cells: the circumradius of its triangles."""
    left = across // 2
    return math.hypot(left, down) * math.hypot(across - left, down) / (2 * down)
