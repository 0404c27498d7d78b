"""The swarm's default on kinds of floor that are in no suite, and that no design was chosen on. Simulated."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.accuracy.rough import BAYES_BOTS, LIARS
from benchmarks.accuracy.swarm import brief, with_interval
from benchmarks.bench import Bench
from benchmarks.page import Table, at_least
from maps_core.aliases import Floats
from maps_lab.swarm.batch import run
from maps_lab.workers import Workers
from maps_swarm.episode import Experiment, Outcome
from maps_swarm.measures import Summary, summarise
from maps_swarm.trial import WORLDS, Trial

SEED = 663_410_287  # drawn with these floors, after the default was final
SIDE = 150
GOALS = {"rough": 97, "exact": 99.7}


def fields(random: np.random.Generator) -> dict[str, Floats]:
    """By kind, a value for each cell. The cells with the lowest values get the majority colour."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, SIDE)] * 2)
    turned = (x + 1j * y - complex(*random.uniform(-0.4, 0.4, 2))) * np.exp(1j * random.uniform(0, 2 * np.pi))
    seeds = random.uniform(-1, 1, 24) + 1j * random.uniform(-1, 1, 24)
    distances = np.abs((x + 1j * y)[..., None] - seeds)
    return {
        "spiral": np.sin(np.angle(turned) + 12 * np.abs(turned)),
        "pinwheel": np.sin(3 * np.angle(turned)),
        "wedge": np.angle(turned),
        "dithered ramp": turned.real + random.uniform(-1, 1, x.shape),
        "tiles": random.random(len(seeds))[distances.argmin(axis=-1)] + 1e-3 * distances.min(axis=-1),
        "dots": -distances.min(axis=-1),
        "river": -np.abs(turned.imag + 0.3 * np.sin(4 * turned.real)),
        "four corners": np.abs(x * y),
    }


def draw_floors(bench: Bench) -> list[tuple[Path, int]]:
    """A picture of each kind, ratio and majority colour, each with the seed of its episodes."""
    random, floors = np.random.default_rng(SEED + bench.shift), []
    for ratio, white in product(bench.size((0.55, 0.65, 0.75), (0.75,)), (True, False)):
        for kind, field in fields(random).items():
            path = bench.scratch / f"{kind}-{ratio}-{white}.png"
            cv2.imwrite(str(path), 255 * ((field <= np.quantile(field, ratio)) == white).astype(np.uint8))
            floors.append((path, int(random.integers(2**30))))
    return floors


def _play(settings: dict[str, Any], episodes: int, floor: tuple[Path, int]) -> list[Outcome]:
    return run(Experiment(Trial(floor=floor[0], **LIARS, **settings)), episodes, floor[1], Workers(1))


def measure(bench: Bench) -> Iterator[Table]:
    floors = draw_floors(bench)

    def outcomes(episodes: int, **settings: Any) -> list[Outcome]:
        work = partial(_play, settings | bench.size({}, {"limit": 20}), bench.size(episodes, 1))
        return [outcome for each in bench.each(work, floors) for outcome in each]

    def played(episodes: int, **settings: Any) -> Summary:
        return summarise(outcomes(episodes, **settings))

    rows, hardest = [], {}
    for world, kind in product(GOALS, ("contrarian", "ambush")):
        trial: dict[str, Any] = {"world": world, "liar_kind": kind}
        hardest[world] = outcomes(2, **trial)
        heard = summarise(hardest[world])
        minutes = heard.measures["minutes"].mean
        walk = {"minutes": f"{max(minutes - WORLDS[world].late / 2, 1):.1f}"}
        rows.append(
            (
                f"{world.title()}, `{kind}`",
                with_interval(heard, "accuracy"),
                f"{minutes:.1f}",
                brief(played(2, messages=False, **trial)),
                brief(played(1, strategy="silent-walker", options=walk, **trial)),
                brief(played(1, strategy="bayes-bots", options=BAYES_BOTS, limit=120, **trial)),
                at_least(100 * heard.measures["accuracy"].mean, GOALS[world], "%"),
            )
        )
    yield Table(
        ["World, liars", "Right, %", "Minutes", "In silence", "`silent-walker`", "`bayes-bots`", "Target"],
        rows,
    )
    kinds = dict.fromkeys(path.stem.split("-")[0] for path, _ in floors)
    yield Table(
        ["Against `ambush`", *kinds],
        [
            [world.title(), *(brief(summarise([o for o in each if o.scenario.startswith(k)])) for k in kinds)]
            for world, each in hardest.items()
        ],
    )
