"""The report of `maps swarm deploy`, and its animation."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from maps_core.aliases import JsonObject
from maps_lab.swarm import animation
from maps_lab.swarm.deployment.study import BASELINE, Comparison
from maps_runs.report.charts import Figures, Series, line_chart
from maps_runs.report.page import write_page
from maps_swarm.relay.deployment import PERIOD, History
from maps_swarm.relay.field import new_field
from maps_swarm.relay.radio import RANGE

_SIDE = 400  # pixels
_MAX_FRAMES = 170
_ROLE_COLOURS = (animation.ORANGE, animation.GREEN, animation.BLUE)  # moving, waiting, reference


def tables(comparison: Comparison) -> list[tuple[list[str], list[list[str]]]]:
    """The columns and rows of two tables: the deployment, and the healing."""
    deployed, healed = [], []
    for method in comparison.curves:
        result = comparison.summary(method)
        shares = [f"{100 * result[name]:.1f}" for name in ("coverage", "connectivity")]
        minutes = "never" if result["minutes"] is None else f"{result['minutes']:.1f}"
        sooner = "–" if method == BASELINE else f"{100 * result['sooner']:.0f}"
        deployed.append([method, *shares, minutes, sooner])
        after = (
            result[when][name] for name in ("coverage", "connectivity") for when in ("damaged", "healed")
        )
        healed.append([method, *(f"{100 * share:.1f}" for share in after)])
    times = ["Minutes to the target", f"Fields sooner than {BASELINE}, %"]
    return [
        (["Method", "Coverage, %", "Connected, %", *times], deployed),
        (["Method", "Coverage after the failures, %", "Healed", "Connected after them, %", "Healed"], healed),
    ]


def write_report(out: Path, comparison: Comparison, ros: bool) -> JsonObject:
    """Write the report and the animation. Returns what `maps swarm deploy --json` prints."""
    files = {"report": out / "report.html", "animation": out / "deployment.gif"}
    write_page(
        files["report"],
        Path(__file__).with_name("report.html.j2"),
        _charts(comparison),
        "simulated",
        site=comparison.site,
        fields=len(comparison.seeds),
        ros=ros,
        radio_range=RANGE,
        tables=tables(comparison),
        animation=animation.save_animation(files["animation"], _frames(comparison)),
    )
    result = {"source": "simulated", "episodes": len(comparison.seeds)}
    methods = {method: comparison.summary(method) for method in comparison.curves}
    return result | methods | {name: str(path) for name, path in files.items()}


def _charts(comparison: Comparison) -> Figures:
    figures = {}
    for name, label in (("coverage", "ground covered (%)"), ("connectivity", "working robots connected (%)")):
        panels: dict[str, list[Series]] = {"From the start": [], "From the failures": []}
        for method, curves in comparison.curves.items():
            for lines, values in zip(
                panels.values(), 100 * getattr(curves, name).swapaxes(0, 1), strict=True
            ):
                low, high = np.percentile(values, (25, 75), axis=0)
                lines.append(
                    Series(method, np.arange(len(low)) * PERIOD / 60, values.mean(axis=0), (low, high))
                )
        figures[name] = line_chart(panels, "minutes", label)
    return figures


def _frames(comparison: Comparison) -> Iterator[dict[str, Image.Image]]:
    blocked = new_field(comparison.site, comparison.seeds[0]).blocked
    records = len(comparison.first[BASELINE].coverage)
    for record in range(0, records, math.ceil(records / _MAX_FRAMES)):
        failed, since = divmod(record, records // 2)
        time = f"{since * PERIOD / 60:.0f} min after the {'failures' if failed else 'start'}"
        yield {
            f"{method}, simulated: {history.coverage[record]:.0%}, {time}": _picture(blocked, history, record)
            for method, history in comparison.first.items()
            if method in ("hybrid", BASELINE)
        }


def _picture(blocked: NDArray[np.bool_], history: History, record: int) -> Image.Image:
    picture, scale = animation.blank(_SIDE, _SIDE), _SIDE / len(blocked)
    pen, places = ImageDraw.Draw(picture), history.places[record] * (scale, -scale) + (0, _SIDE)
    connected = places[history.connected[record]]
    for x, y in connected:
        animation.disc(pen, x, y, scale * RANGE, animation.PALE)
    picture.paste(animation.GREY, mask=Image.fromarray(blocked.T[::-1]).resize(picture.size))
    linked = np.linalg.norm(connected[:, None] - connected, axis=-1) <= scale * RANGE
    for one, other in np.argwhere(np.triu(linked, 1)):
        pen.line((*connected[one], *connected[other]), animation.BLUE)
    for (x, y), role, alive in zip(
        places[1:], history.roles[record, 1:], history.alive[record, 1:], strict=True
    ):
        if alive:
            animation.disc(pen, x, y, 4, _ROLE_COLOURS[role])
        else:
            pen.line((x - 4, y - 4, x + 4, y + 4, x, y, x - 4, y + 4, x + 4, y - 4), animation.RED, 2)
    animation.disc(pen, places[0, 0], places[0, 1], 7, animation.BLACK)
    return picture
