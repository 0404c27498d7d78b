"""Checks the demo model's envelope: how simulated mines under healed soil are marked on the map.

Each plot has one mine in a corner, one on an edge and two inside. Both planners survey the same plots.
"""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.bench import Bench
from benchmarks.page import Row, Table, at_most, target
from benchmarks.surveying import RANDOM, RIG, demo_model, run_survey
from maps_core.io import settings
from maps_core.mapping.clearance import clearance_of
from maps_core.mapping.hazard_map import State
from maps_core.model.envelope import MineRange
from maps_core.noise import keyed_rng
from maps_sim.ground import SimulatedGround
from maps_sim.terrain import MineEntry, Terrain

PLANS = ("raster", "adaptive")
PLACES = ("corner", "edge", "inside", "inside")
_GAP = 0.1  # m between two mines' rims


@dataclass(frozen=True)
class MineClass:
    """A kind of mine, with the ranges in metres to draw its diameter and depth from."""

    kind: str
    diameters: tuple[float, float]
    depths: tuple[float, float]
    wanted: bool = False  # the target is that the envelope includes it


NAMED = {
    "112 mm plastic, at 0.10 m": MineClass("plastic", (0.112, 0.112), (0.1, 0.1), wanted=True),
    "112 mm plastic, at 0.13 m": MineClass("plastic", (0.112, 0.112), (0.13, 0.13), wanted=True),
    "112 mm plastic, flush": MineClass("plastic", (0.112, 0.112), (0, 0), wanted=True),
    "320 mm plastic, to 0.15 m": MineClass("plastic", (0.32, 0.32), (0, 0.15), wanted=True),
    "56 mm plastic, to 0.05 m": MineClass("plastic", (0.056, 0.056), (0, 0.05), wanted=True),
    "56 mm metal, to 0.05 m": MineClass("metal", (0.056, 0.056), (0, 0.05)),
    "112 mm plastic, at 0.16 to 0.20 m": MineClass("plastic", (0.112, 0.112), (0.16, 0.2)),
    "320 mm plastic, at 0.22 to 0.30 m": MineClass("plastic", (0.32, 0.32), (0.22, 0.3)),
}


@dataclass(frozen=True)
class MineResult:
    """How one survey marked one mine."""

    source: int  # which of the kinds it was drawn from
    place: str
    plan: str
    claimed: bool  # it lies inside the envelope that the map states
    state: State  # of the cell over its middle


def draw_mines(kinds: Sequence[MineClass], seed: int) -> list[tuple[int, str, MineEntry]]:
    """Random mines for one plot, each with its index in `kinds` and its place."""
    random, plot = keyed_rng(seed, "envelope"), RIG.plot
    mines: list[tuple[int, str, MineEntry]] = []
    for place in PLACES:
        kind = kinds[source := int(random.integers(len(kinds)))]
        # Small mines are the harder ones, and a logarithmic draw gives them more weight.
        radius, depth = math.exp(random.uniform(*np.log(kind.diameters))) / 2, random.uniform(*kind.depths)
        for _ in range(200):
            spot = random.random(2)
            for axis in {"corner": [0, 1], "edge": [int(random.integers(2))]}.get(place, []):
                spot[axis] = abs(random.integers(2) - 0.03 * random.random())
            x, y = (spot * (plot.width, plot.length)).tolist()
            if all(math.dist((x, y), (m.x or 0, m.y or 0)) >= radius + m.radius[0] + _GAP for *_, m in mines):
                entry = MineEntry(
                    x=x,
                    y=y,
                    kind=(kind.kind,),
                    radius=(radius,),
                    depth=(depth,),
                    healed=(1,),
                    tilt_deg=(-10, 10),
                )
                mines.append((source, place, entry))
                break
    return mines


def on_plot(kinds: Sequence[MineClass], seed: int) -> list[MineResult]:
    """Survey one random plot with each planner."""
    drawn = draw_mines(kinds, seed)
    terrain = dataclasses.replace(settings.load(Terrain, RANDOM), mines=tuple(mine for *_, mine in drawn))
    ground, results = SimulatedGround(terrain, RIG.plot, seed), []
    for plan in PLANS:
        hazard = run_survey(ground, seed, plan).map
        states, envelope = hazard.states(), hazard.envelope or hazard.clearance.envelope
        for (source, place, _), mine in zip(drawn, ground.mines, strict=True):
            claimed = any(each.holds(mine.kind, 2 * mine.radius, mine.depth or 0) for each in envelope)
            results.append(
                MineResult(source, place, plan, claimed, State(states[RIG.plot.cell(mine.x, mine.y)]))
            )
    return results


def survey_all(bench: Bench, kinds: Sequence[MineClass], seeds: range) -> list[MineResult]:
    return [result for results in bench.each(partial(on_plot, kinds), seeds) for result in results]


def counts(results: Sequence[MineResult], plan: str) -> tuple[int, int, int]:
    """Mines, those in hazard cells, and those in no_detection cells."""
    states = [result.state for result in results if result.plan == plan]
    return len(states), states.count(State.HAZARD), states.count(State.NO_DETECTION)


def inside_row(title: str, results: Sequence[MineResult], plan: str) -> Row:
    mines, found, cleared = counts(results, plan)
    share = 100 * cleared / max(mines, 1)
    return f"`{plan}`, {title}", mines, found, f"{cleared} ({share:.1f} %)", at_most(share, 2, "%")


def named_row(
    title: str, kind: MineClass, results: Sequence[MineResult], envelope: Sequence[MineRange]
) -> Row:
    held = any(each.holds(kind.kind, kind.diameters[0], kind.depths[1]) for each in envelope)
    cells = ["{1} of {0}, and {2} cleared".format(*counts(results, plan)) for plan in PLANS]
    return title, "yes" if held else "no", *cells, target("in the envelope", held) if kind.wanted else ""


def measure(bench: Bench) -> Iterator[Table]:
    envelope = clearance_of(RIG, demo_model()).envelope
    yield Table(
        ["The demo model's envelope", "Diameter (mm)", "To a depth of (m)", "Held-out mines found", "Bound"],
        [
            (
                each.kinds[0],
                f"{1000 * each.min_diameter:g} to {1000 * each.max_diameter:g}",
                each.max_depth,
                f"{each.found} of {each.mines}",
                each.printed_bound,
            )
            for each in envelope
        ],
    )
    kinds = [MineClass(r.kinds[0], (r.min_diameter, r.max_diameter), (0, r.max_depth)) for r in envelope]
    results = [result for result in survey_all(bench, kinds, bench.seeds(3_600_000, 150)) if result.claimed]
    groups = {"anywhere": results} | {
        title: [result for result in results if result.place == place]
        for title, place in (("in corners", "corner"), ("on edges", "edge"))
    }
    yield Table(
        ["Inside the envelope", "Mines", "In `hazard` cells", "In `no_detection` cells", "Target"],
        [inside_row(title, some, plan) for plan in PLANS for title, some in groups.items()],
    )
    results = survey_all(bench, list(NAMED.values()), bench.seeds(3_700_000, 40))
    yield Table(
        ["Mine", "In the envelope", "Found by the raster", "Found by the adaptive plan", "Target"],
        [
            named_row(title, kind, [result for result in results if result.source == number], envelope)
            for number, (title, kind) in enumerate(NAMED.items())
        ],
    )
