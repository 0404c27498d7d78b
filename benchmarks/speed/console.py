"""The console in a real Chromium: its delays, and what its pages cost a survey."""

import contextlib
import itertools
import json
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.bench import Bench, Skipped
from benchmarks.page import Row, Table, at_most, within
from benchmarks.surveying import PAPER, RANDOM
from benchmarks.watched import rig_with, start, until, watch
from maps_core.looks import Outcome
from maps_core.model.file import load_model
from maps_core.survey import survey_with
from maps_runs.bag import topics
from maps_runs.bag.storage import messages
from maps_runs.bag.writer import BagWriter
from maps_runs.results import write_results
from maps_runs.run import create_run, open_run
from maps_sim.emulators import Control

_PAGES = 5
_TABLET = 820, 1180  # pixels
_OFFLINE = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# These run in the page, and give times in ms by the clock that the survey uses too.
_WATCH_MAP = """() => {
    const canvas = document.querySelector(".map canvas");
    window.drawn = [];
    const note = () => drawn.push([Date.now(), canvas.ariaLabel]);
    new MutationObserver(note).observe(canvas, { attributes: true });
}"""
_WATCH_PRESSES = "() => addEventListener('pointerup', () => (window.pressed = Date.now()), true)"
_WHEN_SHOWN = """async (selector) => {
    do await new Promise(requestAnimationFrame); while (!document.querySelector(selector));
    return Date.now();
}"""


@contextlib.contextmanager
def console(browser: Browser, folder: Path, pages: int) -> Iterator[list[Page]]:
    """A new console, with so many pages open at its running survey."""
    process = start("console", folder, "--port", 0, out=subprocess.PIPE)
    url = json.loads(process.stdout.readline())["url"]
    opened = [browser.new_page(viewport={"width": _TABLET[0], "height": _TABLET[1]}) for _ in range(pages)]
    try:
        for page in opened:
            page.set_default_timeout(300_000)
            page.goto(f"{url}#/live")
            page.evaluate(_WATCH_PRESSES)
        yield opened
    finally:
        for page in opened:
            page.close()
        process.terminate()
        process.wait()


def look_times(run: Path) -> list[float]:
    """When the recorder wrote each look, in seconds."""
    return [message.stamp / 1e9 for message in messages(run / "bag") if message.topic == topics.OUTCOME]


def survey(out: Path, looks: int, pages: list[Page], *options: object) -> list[float]:
    """Survey until there are so many looks, and return their times. The pages note what they draw."""
    scan = start("scan", *options, "--wait", "--out", out, speed_up=1)
    for page in pages:
        page.wait_for_selector(".map canvas[aria-label]")
        page.evaluate(_WATCH_MAP)
    until((out / "bag").exists)
    watch("start", out)
    while scan.poll() is None and len(look_times(out)) < looks:
        time.sleep(5)
    scan.terminate()
    scan.wait()
    return look_times(out)[:looks]


def cell_delays(page: Page, times: list[float], cells: int) -> list[float]:
    """Seconds from each look's being written to the page's having drawn its cell."""
    drawn = [
        (when / 1000, cells - int(re.findall(r"[\d,]+", words)[-1].replace(",", "")))
        for when, words in page.evaluate("drawn")
    ]
    return [next(when for when, shown in drawn if shown >= look) - at for look, at in enumerate(times, 1)]


def live(browser: Browser, folder: Path, side: float, looks: int) -> Iterator[Row]:
    """The same survey on the emulators at real speed: with no console, and then with five pages."""
    rig, cells = rig_with(folder / "live.yaml", width=side, length=side), round(side / 0.05 + 1) ** 2
    options = "--emulate", "--rig", rig, "--ground", RANDOM
    alone = survey(folder / "alone", looks + 1, [], *options)[:-1]
    with console(browser, folder / "live", _PAGES) as pages:
        watched = survey(folder / "live/run", looks + 1, pages, *options)[:-1]
        delays = [delay for page in pages for delay in cell_delays(page, watched, cells)]
    yield within(
        f"A new cell of {cells:,} shows, worst of {looks} on each of five pages", max(delays), 0.3, "s"
    )
    slower = 100 * ((watched[-1] - watched[0]) / (alone[-1] - alone[0]) - 1)
    yield "Five pages slow that survey by", f"{slower:.1f} %", at_most(slower, 5, "%")


def flat_out(browser: Browser, folder: Path) -> Row:
    """Simulated ground needs no gantry, so the survey takes all the CPU that the browser leaves it."""

    def seconds(out: Path, pages: list[Page]) -> float:
        scan = start("scan", "--ground", PAPER, "--wait", "--out", out)
        for page in pages:
            page.wait_for_selector(".map canvas[aria-label]")
        until((out / "bag").exists)
        watch("start", out)
        scan.wait()
        return float(np.ptp(look_times(out)))

    alone = seconds(folder / "quick-alone", [])
    with console(browser, folder / "quick", _PAGES) as pages:
        slower = 100 * (seconds(folder / "quick/run", pages) / alone - 1)
    return "Five pages slow the demo, which waits for no device, by", f"{slower:.0f} %"


def stopping(browser: Browser, folder: Path, trials: int) -> Iterator[Row]:
    """Stop is pressed in the middle of a long move. The emulated controller shows when it begins to brake."""
    rig, braking, resting = rig_with(folder / "coarse.yaml", step=0.6), [], []
    with console(browser, folder / "stops", 1) as (page,):
        for trial in range(trials):
            out = folder / f"stops/{trial}"
            scan = start("scan", "--emulate", "--rig", rig, "--ground", PAPER, "--out", out, speed_up=1)
            until((out / "emulators").exists)
            gantry = Control(out / "emulators").truth
            page.get_by_text("Surveying").wait_for()
            box = page.get_by_role("button", name="Stop").bounding_box()
            assert box
            until(lambda: gantry().state == "Run" and 0.1 < gantry().position[0] < 0.4)  # noqa: B023
            page.mouse.click(box["x"] + 20, box["y"] + 20)
            until(lambda: gantry().state != "Run")  # noqa: B023
            braked = time.time()
            until(lambda: not gantry().moving)  # noqa: B023
            rested, pressed = time.time(), page.evaluate("pressed") / 1000
            braking.append(braked - pressed)
            resting.append(rested - pressed)
            scan.wait()
    yield within(f"Stop reaches the gantry's controller, worst of {trials}", max(braking), 0.3, "s")
    yield "The gantry is then at rest, from 0.1 m/s", f"{max(resting):.2f} s after the press"


def tiled_run(out: Path, tiles: int) -> Path:
    """Survey one square metre, and record its looks again on each of `tiles` × `tiles` squares.

    The bag and the results are as large as a whole survey's, and take far less time to make.
    """
    rig = rig_with(out.parent.with_name("tile.yaml"), width=0.95, length=0.95)
    watch("simulate", "--rig", rig, "--ground", RANDOM, "--out", rig.with_suffix(""))
    tile = open_run(rig.with_suffix(""))
    samples, plot = list(tile.samples()), replace(tile.rig.plot, width=tiles - 0.05, length=tiles - 0.05)
    settings = replace(tile.settings, rig=replace(tile.rig, plot=plot))
    assert tile.model_path
    run = create_run(out, settings, {"model.json": tile.model_path}, None)
    whole = survey_with(run.rig, load_model(tile.model_path))
    with BagWriter(run.bag, run.rig, settings.text) as bag:
        for number, sample in itertools.product(range(tiles**2), samples):
            outcome = moved(sample.outcome, number * len(samples), *divmod(number, tiles))
            bag.write_sample("run", replace(sample, outcome=outcome))
            whole.add(outcome)
    write_results(run, whole)
    return out


def moved(outcome: Outcome, later: int, y: float, x: float) -> Outcome:
    """The same outcome, so many looks `later` and so many metres away."""
    old = outcome.look
    look = replace(old, sample=old.sample + later, x=round(old.x + x, 6), y=round(old.y + y, 6))
    opinions = {
        name: replace(each, revisions=tuple((sample + later, new) for sample, new in each.revisions))
        for name, each in outcome.opinions.items()
    }
    return replace(outcome, look=look, opinions=opinions)


def stored(browser: Browser, run: Path, taps: int) -> Iterator[Row]:
    """Open the run in a console that has not seen it, and tap cells all over its map."""
    cells = json.loads((run / "summary.json").read_text())["cells"]
    with console(browser, run.parent, 1) as (page,):
        page.get_by_role("link", name="Runs").click()
        page.get_by_role("link", name=run.name).click()
        opening = page.evaluate(_WHEN_SHOWN, ".map canvas[aria-label]") - page.evaluate("pressed")
        box, delays = page.get_by_role("application").bounding_box(), []
        assert box
        for right, down in np.random.default_rng(0).uniform(0.2, 0.8, (taps, 2)).tolist():
            page.mouse.click(box["x"] + right * box["width"], box["y"] + down * box["height"])
            delays.append((page.evaluate(_WHEN_SHOWN, "article.agent img") - page.evaluate("pressed")) / 1000)
        memory = max(
            each.memory_info().rss for each in psutil.Process().children() if "console" in each.cmdline()
        )
    yield within(f"A run of {cells:,} cells opens", opening / 1000, 2, "s")
    yield within(f"A cell's evidence shows, worst of {taps}", max(delays), 0.3, "s")
    yield "The same, median", f"{statistics.median(delays):.2f} s"
    yield "The console's memory with that run open", f"{memory / 1e6:.0f} MB"


def measure(bench: Bench) -> Iterator[Table]:
    if not (program := shutil.which("chromium")):
        raise Skipped("it needs chromium on the PATH")
    folder, metres = bench.scratch, bench.size(10, 2)
    large = tiled_run(folder / "stored/large", metres)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=_OFFLINE)
        rows = [*live(browser, folder, metres - 0.05, bench.size(30, 3)), flat_out(browser, folder)]
        rows += stopping(browser, folder, bench.size(3, 1))
        rows += stored(browser, large, bench.size(30, 3))
    yield Table(["Five simulated agents; the browser is on the same machine", "Measured", "Target"], rows)
