"""The evidence for each detection: what every sensor saw there, beside what it saw of plain ground."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats
from maps_core.focusing.profiles import DEPTHS, LEAD, interval_of
from maps_core.looks import MINE, Reading, Sample, angle_bin
from maps_core.mapping.coverage import Cell
from maps_core.mapping.peaks import Peak
from maps_core.mapping.revising import Fuse
from maps_core.sensors import AgentSettings, Message
from maps_core.sensors.radar import RadarKind
from maps_runs.first_look.pictures import PictureLayer
from maps_runs.look_index import JudgedLook, LookIndex

if TYPE_CHECKING:  # the libraries for bags are loaded only when one is read
    from maps_runs.bag.lookup import SampleFinder

MAX_DETECTIONS = 500  # those with lower scores are listed without their evidence
_PICTURE_SIDE = 96  # pixels at most
_MOSAIC_SIDE = 1000
_LINE_REACH = 0.3  # m of radargram on each side of a spot, for a radar near 1.6 GHz
_MAX_TRACES = 15  # on each side


@dataclass(frozen=True)
class Radargrams:
    """Along x, as (delay, trace), less the median trace, from the surface down. NaN is a missing trace."""

    spot: Floats
    plain: Floats
    metres: float  # across
    seconds: float  # down


@dataclass(frozen=True)
class AgentEvidence:
    agent: AgentSettings
    beta: float | None
    remark: str  # why it gave no opinion, or why that was not used
    omega_without: float | None  # None if it was not fused, or was the only one
    spot: Reading | None  # a picture is shrunk
    plain: Reading | None
    radargrams: Radargrams | None

    def odds_factor(self, omega: float) -> float:
        """By how much its opinion multiplied the odds of a mine, which shows even where Ω is near 1."""
        assert self.omega_without is not None
        with_it, without = (min(max(p, 1e-9), 1 - 1e-9) for p in (omega, self.omega_without))
        return float(f"{with_it / (1 - with_it) * (1 - without) / without:.2g}")


@dataclass(frozen=True)
class Evidence:
    """From the look with the highest Ω at a detection."""

    spot: tuple[float, float]  # where that look was
    plain: tuple[float, float] | None  # where the plain ground is, if the plot has any
    omega: float | None
    agents: Sequence[AgentEvidence]


class EvidenceCollector:
    """Keeps the few readings that a report shows, while a run's record passes through `watch`."""

    def __init__(
        self, index: LookIndex, fuse: Fuse | None, spots: Sequence[Peak], *, mosaic: bool = True
    ) -> None:
        """`fuse` is the model's. Each spot gets the evidence of the nearest cell that has a look."""
        self._index, self._fuse, self._rig = index, fuse, index.rig
        looked, plain = np.argwhere(index.looked), np.argwhere(index.plain)
        self._pairs = [
            (self._strongest(looked, peak), self._strongest(plain, peak) if len(plain) else None)
            for peak in spots[:MAX_DETECTIONS]
        ]
        shown = [look for pair in self._pairs for look in pair if look]
        self._readings: dict[int, dict[str, Reading]] = {look.sample: {} for look in shown}
        kinds = {agent.name: agent.kind for agent in self._rig.agents}
        self._profilers = {
            name: kind.profiler() for name, kind in kinds.items() if isinstance(kind, RadarKind)
        }
        self._on_lines = {
            name: {cell for look in shown for cell in self._line(name, look.x, look.y)}
            for name in self._profilers
        }
        self._profiles: defaultdict[str, dict[Cell, Floats]] = defaultdict(dict)
        cameras = (agent for agent in self._rig.agents if agent.kind.message is Message.IMAGE)
        self.camera = next(cameras, None) if mosaic else None
        self.mosaic = PictureLayer(self.camera, self._rig.plot, _MOSAIC_SIDE) if self.camera else None

    def wanted(self) -> set[int]:
        """The sample numbers of the looks that `evidence` uses. Only the mosaic needs the others."""
        cells = {cell for line in self._on_lines.values() for cell in line}
        return {*self._readings, *(look.sample for cell in cells for look in self._index.looks_at(cell))}

    def watch(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        for sample in samples:
            self._add(sample)
            yield sample

    def evidence(self) -> list[Evidence]:
        return [self._evidence(spot, plain) for spot, plain in self._pairs]

    def _add(self, sample: Sample) -> None:
        look = sample.outcome.look
        cell = self._rig.plot.cell(look.x, look.y)
        for name, capture in sample.captures.items():
            if (reading := capture.reading) is None or not reading.size or not np.isfinite(reading).all():
                continue
            if look.sample in self._readings:
                self._readings[look.sample][name] = shrunk(reading)
            if angle_bin(capture.angle) != angle_bin(self._rig.angles[0]):
                continue
            if self.camera and self.mosaic and name == self.camera.name:
                self.mosaic.add_tile(cell, reading)
            elif (
                cell in self._on_lines.get(name, ())
                and len(reading) == self._rig.agent(name).kind.reading_size()
            ):
                echo = self._profilers[name].profile(reading, learn=True).echo
                self._profiles[name][cell] = echo.real[LEAD : LEAD + DEPTHS].astype(np.float64)

    def _strongest(self, cells: NDArray[np.intp], peak: Peak) -> JudgedLook:
        """The look with the highest Ω, in whichever of the cells is nearest to the peak."""
        row, column = cells[np.abs(cells - self._rig.plot.cell(peak.x, peak.y)).sum(axis=1).argmin()].tolist()
        return max(self._index.looks_at((row, column)), key=lambda look: look.omega or 0)

    def _line(self, radar: str, x: float, y: float) -> list[Cell]:
        """The cells of a radargram. Some may lie off the plot."""
        row, column = self._rig.plot.cell(x, y)
        reach = max(round(_LINE_REACH * self._profilers[radar].scale / self._rig.plot.step), 1)
        stride = -(-reach // _MAX_TRACES)
        return [(row, column + stride * offset) for offset in range(-(reach // stride), reach // stride + 1)]

    def _evidence(self, spot: JudgedLook, plain: JudgedLook | None) -> Evidence:
        agents = []
        for agent in self._rig.agents:
            name = agent.name
            beta = spot.probabilities[name][MINE] if name in spot.probabilities else None
            others = {
                each: vector
                for each, vector in spot.probabilities.items()
                if each != name and each in spot.used
            }
            without = self._fuse(others) if self._fuse and name in spot.used else ()
            here, there = (self._readings[each.sample].get(name) if each else None for each in (spot, plain))
            lines = self._radargrams(name, spot, plain) if self._profiles[name] else None
            omega_without = without[MINE] if without else None
            agents.append(AgentEvidence(agent, beta, spot.remarks[name], omega_without, here, there, lines))
        return Evidence((spot.x, spot.y), (plain.x, plain.y) if plain else None, spot.omega, agents)

    def _radargrams(self, radar: str, spot: JudgedLook, plain: JudgedLook | None) -> Radargrams | None:
        cells, missing = self._line(radar, spot.x, spot.y), np.full(DEPTHS, np.nan)
        others = self._line(radar, plain.x, plain.y) if plain else [(-1, -1)] * len(cells)
        traces = np.array(
            [[self._profiles[radar].get(cell, missing) for cell in line] for line in (cells, others)]
        )
        if not (known := np.isfinite(traces[..., 0]))[0].any():
            return None
        here, there = (traces - np.median(traces[known], axis=0)).swapaxes(1, 2)
        metres = len(cells) * (cells[1][1] - cells[0][1]) * self._rig.plot.step
        return Radargrams(here, there, metres, DEPTHS * interval_of(self._profilers[radar].scale))


def evidence_at(index: LookIndex, fuse: Fuse | None, finder: "SampleFinder", x: float, y: float) -> Evidence:
    """The evidence at one spot, for which only a few looks are read from the bag."""
    collector = EvidenceCollector(index, fuse, [Peak(x, y, 0.0)], mosaic=False)
    deque(collector.watch(finder.samples(collector.wanted())), maxlen=0)
    return collector.evidence()[0]


def shrunk(reading: Reading) -> Reading:
    """A picture at no more than the size at which it is shown. Other readings are unchanged."""
    if reading.ndim == 1 or (factor := _PICTURE_SIDE / max(reading.shape[:2])) >= 1:
        return reading
    size = [max(round(side * factor), 1) for side in reading.shape[1::-1]]
    return cv2.resize(reading, size, interpolation=cv2.INTER_AREA)
