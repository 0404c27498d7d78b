"""A radar's focused features, which a look gets once the looks around it have been taken.

There are two sets. The DENSE ones focus every cell around the look, as a raster gives them. The SPARSE ones
focus only the cells of an adaptive scan's coarse pass. A survey computes the set that suits its plan, and
training takes both from a raster. The first feature of a set is its coverage: the share of the cells that it
needs which had a trace. The second is their spread (see `Aperture.spread`). Until a look is focused, the
whole set is 0.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from maps_core.aliases import Floats
from maps_core.features import ANGLE
from maps_core.focusing import cross
from maps_core.focusing.aperture import MEMORY, Aperture, Backlog, Cell, PlainGround
from maps_core.focusing.echoes import FOCUS_NAMES, SECTION_NAMES, describe_section, section_picture
from maps_core.focusing.profiles import Profile
from maps_core.looks import Look, Reading, angle_bin
from maps_core.patches import CROSS_COLUMNS, CROSSES, Patch
from maps_core.rig import Rig
from maps_core.sensors import AgentSettings
from maps_core.sensors.radar import RadarKind

_NAMES = ("coverage", "spread", *FOCUS_NAMES)
_DENSE_CROSS, _SPARSE_CROSS = (Patch(kind, cross.ROWS, len(CROSS_COLUMNS)) for kind in CROSSES)
DENSE = (*(f"focus_{name}" for name in _NAMES), *_DENSE_CROSS.names, *SECTION_NAMES)
SPARSE = (*(f"sparse_{name}" for name in _NAMES), *_SPARSE_CROSS.names)

_UNFOCUSED = dict.fromkeys(DENSE + SPARSE, 0.0)
_FEWEST = 4  # traces that are worth focusing
_ENOUGH = 0.75  # the least coverage with which a look can help to clear ground

Described: TypeAlias = dict[Look, Mapping[str, float]]


def focused_names(agent: AgentSettings) -> tuple[str, ...]:
    """The features that focusing adds to those of the agent's single readings."""
    return DENSE + SPARSE if isinstance(agent.kind, RadarKind) else ()


@dataclass(frozen=True)
class Scan:
    """What focusing must know of a run."""

    rig: Rig
    coarse_pass: Callable[[Rig], Sequence[Cell]]  # the cells that every adaptive scan looks at, in order
    training: bool = False  # whether a raster's looks get the SPARSE features too


@dataclass
class _Trace:
    """What is kept of a look, so that it can be focused later."""

    look: Look
    cell: Cell
    features: Floats  # of the single trace
    profile: Profile
    reading: Reading | None  # only while the background is warming up
    missing: int = 0  # cells that it needs which have no trace yet
    focused: bool = False


class Focuser:
    """Focuses one radar's looks through a run: each when its aperture is full, or the scan has passed it.

    It needs vertical looks close together. So it focuses nothing if the radar's aim is not fixed at the
    vertical, or if the plot's step is too coarse.
    """

    def __init__(self, agent: AgentSettings, scan: Scan, names: tuple[str, ...]) -> None:
        """`names` are those of a single trace's features."""
        assert isinstance(agent.kind, RadarKind)
        self._agent, self._scan, self._names = agent.name, scan, names
        self._profiler = agent.kind.profiler()
        self._aperture = Aperture(scan.rig.plot, self._profiler.scale)
        self._backlog = Backlog(self._aperture)
        self._possible = (
            agent.aim == "fixed" and angle_bin(scan.rig.angles[0]) == 0 and self._aperture.columns > 1
        )
        self._adaptive = False
        self._by_sample: dict[int, _Trace] = {}  # oldest first
        self._by_cell: dict[Cell, _Trace] = {}

    def holds(self, look: Look) -> bool:
        """Whether it may still revise this look's features."""
        return look.sample in self._by_sample

    def lacks_neighbours(self, features: Mapping[str, float]) -> bool:
        """Whether too few traces were focused into these features for them to help to clear ground.

        A look from a further angle is never focused, but only adds to the vertical look at its cell.
        """
        if self._possible and angle_bin(features[ANGLE]):
            return False
        return max(features[DENSE[0]], features[SPARSE[0]]) < _ENOUGH

    def add(
        self, look: Look, angle: float, reading: Reading | None, singles: Described, early: bool
    ) -> Described:
        """All the features of this look, and of each earlier look whose features have changed.

        `singles` holds the single-trace features of this look, and of any that the warm-up has revised.
        `early` says that the warm-up may revise this look too.
        """
        described: Described = {each: {**own, **_UNFOCUSED} if own else {} for each, own in singles.items()}
        self._adaptive |= not look.final  # a raster's looks are all final
        if not self._possible or angle_bin(angle):
            return described
        cell = self._scan.rig.plot.cell(look.x, look.y)
        due = self._warm_up(singles)
        if reading is not None and singles[look] and self._agent not in look.suspects:
            profile = self._profiler.profile(reading, learn=True)
            due += self._keep(_Trace(look, cell, _row(singles[look]), profile, reading if early else None))
        if self._adaptive:
            passed = self._backlog.flushed(ended=cell == next(reversed(self._coarse), cell))
        else:
            passed = self._backlog.passed(cell)
        if due := due + [self._by_cell[each] for each in passed]:
            ground = self._aperture.plain_ground(each.profile for each in reversed(self._by_sample.values()))
            for trace in {each.look.sample: each for each in due}.values():
                described |= self._focus(trace, ground)
        return described

    def forget(self) -> int | None:
        """Drop the oldest look if there are more than MEMORY, and return its sample number."""
        if len(self._by_sample) <= MEMORY:
            return None
        oldest = self._by_sample.pop(next(iter(self._by_sample)))
        if self._by_cell.get(oldest.cell) is oldest:
            del self._by_cell[oldest.cell]
            self._backlog.cells.discard(oldest.cell)
        return oldest.look.sample

    @cached_property
    def _coarse(self) -> dict[Cell, None]:
        return dict.fromkeys(self._scan.coarse_pass(self._scan.rig))

    def _warm_up(self, singles: Described) -> list[_Trace]:
        """Take in the revised looks, whose surfaces are better known by now. Return those to focus again."""
        traces = [self._by_sample[look.sample] for look in singles if self.holds(look)]
        for trace in traces:
            assert trace.reading is not None
            trace.features = _row(singles[trace.look])
            trace.profile = self._profiler.profile(trace.reading, learn=False)
        return [trace for trace in traces if trace.focused]

    def _keep(self, trace: _Trace) -> list[_Trace]:
        """Store a trace, and return those whose apertures it fills."""
        around = self._aperture.around(trace.cell)
        affected = [trace]
        if trace.cell not in self._by_cell and (not self._adaptive or trace.cell in self._coarse):
            for cell in filter(self._by_cell.__contains__, around):
                self._by_cell[cell].missing -= 1
                affected.append(self._by_cell[cell])
        self._by_sample[trace.look.sample] = self._by_cell[trace.cell] = trace
        trace.missing = sum(cell not in self._by_cell for cell in self._needed(trace, self._adaptive))
        self._backlog.cells.add(trace.cell)
        full = [each for each in affected if each.missing == 0]
        self._backlog.cells.difference_update(each.cell for each in full)
        return full

    def _needed(self, trace: _Trace, sparse: bool) -> dict[Cell, int]:
        """The cells that are focused together with this trace, as `Aperture.around` numbers them."""
        around = self._aperture.around(trace.cell)
        if sparse:
            return {cell: n for cell, n in around.items() if cell in self._coarse or cell == trace.cell}
        return around

    def _focus(self, trace: _Trace, ground: PlainGround) -> Described:
        focused: dict[str, float] = {}
        if not self._adaptive:
            focused |= self._describe(trace, ground, sparse=False)
        if self._adaptive or (self._scan.training and self._coarse):
            focused |= self._describe(trace, ground, sparse=True)
        if not focused:
            return {}
        trace.focused = True
        return {
            trace.look: dict(zip(self._names, trace.features.tolist(), strict=True)) | _UNFOCUSED | focused
        }

    def _describe(self, trace: _Trace, ground: PlainGround, *, sparse: bool) -> dict[str, float]:
        """The SPARSE or the DENSE features of a trace, or none if it has too few neighbours."""
        needed = self._needed(trace, sparse)
        profiles = {n: self._by_cell[cell].profile for cell, n in needed.items() if cell in self._by_cell}
        if len(profiles) < min(_FEWEST, len(needed)):
            return {}
        section = self._aperture.section(profiles, ground)
        near = filter(self._by_cell.__contains__, self._aperture.surroundings(trace.cell))
        plain = [self._by_cell[cell].profile for cell in near if not sparse or cell in self._coarse]
        values = [
            len(profiles) / len(needed),
            self._aperture.spread(profiles),
            *describe_section(section).tolist(),
            *self._aperture.cross(profiles, plain or [trace.profile], section.index).ravel().tolist(),
        ]
        if sparse:
            return dict(zip(SPARSE, values, strict=True))
        return dict(zip(DENSE, values + section_picture(section).tolist(), strict=True))


def _row(features: Mapping[str, float]) -> Floats:
    return np.fromiter(features.values(), float)
