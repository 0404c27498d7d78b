"""The report of `maps swarm evolve`, its animation, and controllers.json."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from maps_core.aliases import Floats, JsonObject
from maps_core.io.files import atomic_write
from maps_lab.swarm import animation
from maps_lab.swarm.evolution import findings
from maps_lab.swarm.evolution.findings import KINDS, of_kind
from maps_lab.swarm.evolution.study import (
    FIRST_WORLD,
    FIXED,
    SECOND_WORLD,
    VARIED,
    VARIED_WORLDS,
    Controller,
    EvolutionConfig,
)
from maps_runs.report.charts import Figures, Series, line_chart
from maps_runs.report.page import write_page
from maps_swarm.pushing import physics
from maps_swarm.pushing.episodes import paths

FORMAT = 1  # of controllers.json
_SCALE = 70  # pixels a metre
_STEPS_PER_FRAME = 4


def write_report(out: Path, config: EvolutionConfig, controllers: Sequence[Controller]) -> JsonObject:
    """Write the three files. Returns what `maps swarm evolve --json` prints."""
    files = {"report": "report.html", "animation": "pushing.gif", "controllers": "controllers.json"}
    evolved = [each for each in controllers if each.learning]
    saved = [each._asdict() | {"weights": each.weights.tolist()} for each in evolved]
    content = {"format": FORMAT, "source": "simulated", "controllers": saved}
    atomic_write(out / files["controllers"], json.dumps(content))

    result, shown = findings.summary(controllers), max(evolved, key=lambda each: each.first)
    write_page(
        out / files["report"],
        Path(__file__).with_name("report.html.j2"),
        _charts(controllers, sorted(config.sectors)),
        "simulated",
        config=config,
        tables=findings.tables(result),
        worlds=list(zip(FIRST_WORLD._fields, FIRST_WORLD, SECOND_WORLD, *VARIED_WORLDS, strict=True)),
        shown=f"{shown.sectors} sectors, {KINDS[shown.kind]}",
        animation=animation.save_animation(out / files["animation"], _frames(shown, config.seed)),
    )
    return result | {name: str(out / file) for name, file in files.items()}


def _charts(controllers: Sequence[Controller], counts: Sequence[int]) -> Figures:
    distances: dict[str, list[Series]] = {"The first world": [], "The second world": []}
    for kind, words in KINDS.items():
        scores = np.array([[(c.first, c.second) for c in of_kind(controllers, kind, n)] for n in counts])
        for lines, values in zip(distances.values(), np.moveaxis(scores, -1, 0), strict=True):
            lines.append(Series(words, counts, values.mean(axis=1), (values.min(axis=1), values.max(axis=1))))
    learning: dict[str, list[Series]] = {}
    for kind in (FIXED, VARIED):
        for count in counts:
            curve = np.mean([each.learning for each in of_kind(controllers, kind, count)], axis=0)
            line = Series(f"{count} sectors", np.arange(len(curve)) + 1, curve)
            learning.setdefault(KINDS[kind].capitalize(), []).append(line)
    return {
        "distances": line_chart(distances, "camera sectors", "distance pushed (m)", (0,)),
        "learning": line_chart(learning, "generation", "children's mean distance (m)", (0,)),
    }


def _frames(controller: Controller, seed: int) -> Iterator[dict[str, Image.Image]]:
    worlds = {"First": FIRST_WORLD, "Second": SECOND_WORLD}
    played = {
        name: paths(controller.weights, controller.sectors, world, seed) for name, world in worlds.items()
    }
    for step in range(_STEPS_PER_FRAME - 1, physics.STEPS, _STEPS_PER_FRAME):
        yield {
            f"{name} simulated world, {(step + 1) * physics.STEP:.0f} s": _picture(robots[step], boxes[step])
            for name, (robots, boxes) in played.items()
        }


def _picture(robots: Floats, boxes: Floats) -> Image.Image:
    picture = animation.blank(round(_SCALE * physics.LENGTH), round(_SCALE * physics.WIDTH))
    pen, top = ImageDraw.Draw(picture), picture.height
    for x, colour in ((physics.START_LINE, animation.PALE), (physics.GOAL_LINE, animation.GREEN)):
        pen.line((_SCALE * x, 0, _SCALE * x, top), colour, 2)
    for x, y in _SCALE * boxes:
        colour = animation.ORANGE if x < _SCALE * physics.GOAL_LINE else animation.PALE
        animation.disc(pen, x, top - y, _SCALE * physics.BOX_RADIUS, colour)
    radius = _SCALE * physics.ROBOT_RADIUS
    for x, y, cos, sin in robots * (_SCALE, _SCALE, radius, radius):
        animation.disc(pen, x, top - y, radius, animation.BLUE)
        pen.line((x, top - y, x + cos, top - y - sin), animation.WHITE)
    return picture
