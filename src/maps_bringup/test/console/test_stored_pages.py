"""The console's pages for stored runs and for the swarm, in a real browser."""

import csv
import functools
import http.server
import json
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from maps_bringup.cli import main
from maps_core.model.file import load_model
from maps_runs.look_index import LOOK_INDEX
from maps_runs.run import open_run
from maps_swarm.strategy import names

ROOT = Path(__file__).resolve().parents[4]
MARKUP = "<img src=x onerror=alert(1)>"


def summary_of(run):
    return json.loads((run / "summary.json").read_text())


def contents(run):
    return {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def map_of(page):
    return page.get_by_role("application", name="Map.")


def counts_on(canvas):
    """The hazard, no-detection and unsurveyed cells that a map has drawn."""
    return [int(number) for number in re.findall(r"\d+", canvas.get_attribute("aria-label"))[:3]]


def pixels(canvas):
    return canvas.evaluate("c => new Promise(done => requestAnimationFrame(() => done(c.toDataURL())))")


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return Path(download.value.path())


def test_a_run_opens_from_the_list_and_a_tap_shows_a_cells_evidence(console, page, expect, maps):
    run = console.folder / "survey"
    page.goto(f"{console.url}#/runs")
    page.get_by_role("link", name="survey", exact=False).last.click()
    states = [cell["state"] for cell in maps.cells(run)]
    assert counts_on(map_of(page)) == [states.count(s) for s in ("hazard", "no_detection", "unsurveyed")]

    button(page, "Show number 1").click()
    expect(page.get_by_role("heading", name="Hazard at")).to_be_visible()
    expect(page.get_by_role("img", name="Reading of gpr plain ground")).to_be_visible()
    map_of(page).tap()
    heading = page.get_by_role("heading", name=re.compile(r"at x 0\.3[05] m, y 0\.3[05] m"))
    x, y = map(float, re.findall(r"\d\.\d+", heading.text_content()))
    cell = next(each for each in maps.cells(run) if (float(each["x"]), float(each["y"])) == (x, y))
    for agent in ("vs", "thermal", "gpr"):
        evidence = page.get_by_role("article", name=f"Evidence of {agent}")
        shown = re.search(r"Mine: (\d\.\d+)", evidence.text_content())[1]
        assert float(shown) == pytest.approx(float(cell[f"{agent}.local"]), abs=0.001)


def test_the_map_zooms_and_each_layer_is_drawn(console, page, expect, maps):
    page.goto(f"{console.url}#/run?name=survey")
    canvas = map_of(page)
    drawn = [pixels(canvas)]
    button(page, "Zoom in").click()
    assert pixels(canvas) != drawn[0]
    button(page, "Fit the whole plot").click()
    assert pixels(canvas) == drawn[0]
    layers = {
        "Fused score": "probability of a mine",
        "gpr: its own opinion": "by gpr alone",
        "vs: pictures": "the middle of each picture",
        "thermal: readings": "reading; this layer clears no ground",
        "gpr: depth slices": "echo, over the median",
    }
    for layer, meaning in layers.items():
        page.get_by_label("Layer").select_option(label=layer)
        expect(page.locator(".legend")).to_contain_text(meaning)
        drawn.append(pixels(canvas))
    page.get_by_role("slider", name="Depth").press("ArrowRight")
    assert len({*drawn, pixels(canvas)}) == len(layers) + 2

    tab(page, "Radar")
    page.get_by_role("slider", name="Line").fill("3")
    first = page.get_by_role("img", name="along x, at y 0.15 m").get_attribute("src")
    button(page, "Next line").click()
    assert page.get_by_role("img", name="along x, at y 0.20 m").get_attribute("src") != first
    page.get_by_label("Direction").select_option("y")
    expect(page.get_by_role("img", name="Radargram along y")).to_be_visible()


def test_the_keyboard_alone_finds_out_why_a_cell_is_unsurveyed(console, half, page, expect):
    shutil.copytree(half, console.folder / "half")
    page.goto(f"{console.url}#/run?name=half")
    canvas = map_of(page)
    expect(canvas).to_be_visible()
    for _ in range(6):  # the header's four links, the layer, and the map
        page.keyboard.press("Tab")
    expect(canvas).to_be_focused()
    for key in ("Shift+ArrowDown", "Shift+ArrowLeft", "Shift+ArrowUp", "Shift+ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Unsurveyed at x 0.00 m, y 0.70 m")).to_be_visible()
    expect(page.get_by_text("Why it is unsurveyed: Not looked at.")).to_be_visible()
    for key in ("Tab", "Tab", "Tab", "Tab", "End"):
        page.keyboard.press(key)
    expect(page.get_by_role("tabpanel", name="Files")).to_be_visible()


def test_the_threshold_clears_no_new_ground_and_changes_no_file(console, half, page, expect):
    run = shutil.copytree(half, console.folder / "half")
    before = contents(run)
    page.goto(f"{console.url}#/run?name=half&tab=Threshold")
    hazard, clear, unsurveyed = counts_on(map_of(page))
    assert hazard and unsurveyed

    def counts_at(threshold):
        page.get_by_label("Exact value").fill(threshold)
        expect(page.get_by_text(f"A preview at the threshold {threshold}.")).to_be_visible()
        pixels(map_of(page))
        return counts_on(map_of(page))

    high, low = counts_at("1"), counts_at("0.000001")
    assert high[0] < hazard and high[1] == clear and high[2] == unsurveyed + hazard - high[0]
    assert low[0] > hazard and low[1] <= clear
    tab(page, "Summary")
    expect(map_of(page)).to_have_accessible_name(re.compile(f"Cells: {hazard} hazard, {clear} no"))
    assert contents(run) == before


def test_an_imported_run_shows_what_stands_out_and_can_be_labelled(console, page, expect, tmp_path):
    subprocess.run(
        [sys.executable, ROOT / "examples/own-data/make_lanes.py", tmp_path / "in", "1"], check=True
    )
    run = console.folder / "lanes/first"
    assert main(["import", str(tmp_path / "in/lane1.rd3"), "--out", str(run)]) == 0
    page.goto(f"{console.url}#/runs")
    page.get_by_role("link", name=re.compile("lanes.first.*Imported")).click()
    expect(page.locator(".legend")).to_contain_text("standard deviations")
    assert counts_on(map_of(page)) == [0, 0, summary_of(run)["cells"]]
    button(page, "Show number 1").click()
    expect(page.get_by_text(re.compile("Why it is unsurveyed: .*model"))).to_be_visible()
    expect(page.get_by_role("img", name="Reading of gpr here")).to_be_visible()
    tab(page, "Radar")
    expect(page.get_by_role("img", name="Radargram along x")).to_be_visible()
    tab(page, "Mines")
    map_of(page).press("Enter")
    button(page, "Save the mines").click()
    expect(page.get_by_text("Saved as truth.csv")).to_be_visible()
    assert [mine.x for mine in open_run(run).truth] == pytest.approx(
        [summary_of(run)["first_look"][0]["x"]], abs=0.03
    )


def test_a_killed_run_gets_its_results_and_one_with_no_index_its_evidence(console, rerecord, page, expect):
    rerecord(console.folder / "killed", 20)
    (console.folder / "survey" / LOOK_INDEX).unlink()
    page.goto(f"{console.url}#/run?name=killed")
    button(page, "Write the results").click()
    expect(map_of(page)).to_have_accessible_name(re.compile("of which 190 not looked at"))
    before = contents(console.folder / "survey")
    page.goto(f"{console.url}#/run?name=survey")
    button(page, "Show number 1").click()
    expect(page.get_by_role("article", name="Evidence of gpr")).to_contain_text("Mine: ")
    assert contents(console.folder / "survey") == before


def test_two_runs_are_set_side_by_side(console, half, page, expect, maps):
    shutil.copytree(half, console.folder / "half")
    page.goto(f"{console.url}#/runs")
    for name in ("survey", "half"):
        page.get_by_label(f"Compare {name}").check()
    button(page, "Compare two").click()
    pairs = zip(maps.cells(half), maps.cells(console.folder / "survey"), strict=True)
    differing = sum(one["state"] != other["state"] for one, other in pairs)
    expect(page.get_by_role("heading", name=f"{differing} cells with different states")).to_be_visible()
    left, right = map_of(page).first, map_of(page).last
    before = pixels(right)
    left.press("+")
    assert pixels(right) != before and left.bounding_box()["y"] == right.bounding_box()["y"]
    left.press("Enter")
    expect(page.get_by_role("heading", name=re.compile(" at x "))).to_have_count(2)


def test_the_downloads_are_the_runs_report_and_what_maps_export_writes(console, page, tmp_path):
    run = console.folder / "survey"
    page.goto(f"{console.url}#/run?name=survey&tab=Files")
    assert downloaded(page, "Download the report").read_bytes() == (run / "report.html").read_bytes()
    for label, value in {"Latitude": "44.5", "Longitude": "18.25", "Bearing": "30"}.items():
        page.get_by_label(label).fill(value)
    for name, suffix in {"GeoJSON": "geojson", "GeoTIFF": "tif", "KML": "kml"}.items():
        out = tmp_path / f"map.{suffix}"
        assert main(["export", str(run), "--origin", "44.5,18.25", "--bearing", "30", "--out", str(out)]) == 0
        assert downloaded(page, name).read_bytes() == out.read_bytes()


def test_digs_are_kept_and_update_the_model_as_maps_feedback_does(console, page, expect, tmp_path):
    run = console.folder / "survey"
    own = (run / "model.json").read_bytes()
    page.goto(f"{console.url}#/run?name=survey&tab=Digs")
    dig = page.get_by_role("group", name="Dig 1", exact=True)
    button(dig, "Not a mine").click()
    expect(button(dig, "Not a mine")).to_have_attribute("aria-pressed", "true")
    dig.get_by_label("Note").fill("a bottle")
    button(dig, "Mine").click()
    expect(button(dig, "Mine")).to_have_attribute("aria-pressed", "true")
    page.reload()
    expect(page.get_by_role("heading", name=re.compile(r"1 of \d+ dug"))).to_be_visible()
    expect(dig.get_by_label("Note")).to_have_value("a bottle")

    tab(page, "Model")
    page.get_by_label("Also learn from").uncheck()
    button(page, "Update the model").click()
    made = downloaded(page, "Download the model").read_bytes()
    assert made == (console.folder / "models/survey-updated.json").read_bytes()
    assert main(["feedback", str(run), "--detection", "1", "--mine", "--out", str(tmp_path / "m.json")]) == 0
    new = load_model(console.folder / "models/survey-updated.json")
    assert new.behaviour == load_model(tmp_path / "m.json").behaviour
    assert [(each["mine"], each["note"]) for each in new.training["feedback"]] == [(True, "a bottle")]

    page.get_by_label("Name of the new model").fill("survey-updated")
    button(page, "Update the model").click()
    expect(page.get_by_role("alert").filter(has_text="already exists")).to_be_visible()
    assert made == (console.folder / "models/survey-updated.json").read_bytes()
    assert own == (run / "model.json").read_bytes()


def test_a_mine_marked_on_the_map_is_written_to_the_truth_which_can_be_restored(console, page, expect):
    run = console.folder / "survey"
    earlier, known = (run / "truth.csv").read_bytes(), open_run(run).truth
    page.goto(f"{console.url}#/run?name=survey&tab=Mines")
    map_of(page).tap()
    mine = page.get_by_role("group", name=f"Mine {len(known) + 1}")
    mine.get_by_label("Diameter").fill("0.08")
    mine.get_by_label("Kind").fill("PMN-2")
    assert (run / "truth.csv").read_bytes() == earlier
    button(page, "Save the mines").click()
    expect(page.get_by_text("The report is not yet scored")).to_be_visible()
    *kept, added = open_run(run).truth
    assert tuple(kept) == known and (added.radius, added.kind) == (0.04, "pmn-2")
    assert np.allclose((added.x, added.y), (0.33, 0.35), atol=0.05)
    button(page, "Restore").click()
    expect(page.get_by_text("Version 1 is restored")).to_be_visible()
    assert (run / "truth.csv").read_bytes() == earlier


def test_users_text_stays_text(console, page, expect):
    run = (console.folder / "survey").rename(console.folder / MARKUP)
    (run / "place.yaml").write_text(f"site: '{MARKUP}'")
    assert console.post("dig", run=MARKUP, x=0, y=0, found="mine", note=f"=1+1 {MARKUP}").status == 200
    page.goto(f"{console.url}#/runs")
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("heading", name=MARKUP, exact=True)).to_be_visible()
    expect(page.get_by_text(f"{MARKUP} · ")).to_be_visible()
    tab(page, "Digs")
    expect(page.get_by_label("Note").last).to_have_value(f"=1+1 {MARKUP}")
    assert not page.locator("main img").count()
    tab(page, "Files")
    (row,) = csv.DictReader(downloaded(page, "digs.csv").read_text().splitlines())
    assert row["note"] == f"'=1+1 {MARKUP}"
    page.goto(f"{console.url}#/run?name=absent{MARKUP}")
    expect(page.get_by_text(f"absent{MARKUP}: there is no such run")).to_be_visible()


def test_a_page_of_another_site_can_neither_write_nor_listen(console, page, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
    script = """async (url) => {
        const body = JSON.stringify({ run: "survey", x: 0, y: 0, found: "mine" });
        for (const how of [{ mode: "no-cors" }, { headers: { "Content-Type": "application/json" } }])
            await fetch(`${url}api/dig`, { method: "POST", body, ...how }).catch(() => {});
        const socket = new WebSocket(`${url.replace("http", "ws")}feed`);
        return new Promise((done) => (socket.onopen = socket.onerror = ({ type }) => done(type)));
    }"""
    assert page.evaluate(script, console.url) == "error"
    assert not (console.folder / "survey/digs.json").exists()


@pytest.mark.parametrize("width", [390, 820, 1400])
def test_every_panel_fits_the_screen_and_has_large_named_controls(console, page, expect, width):
    page.set_viewport_size({"width": width, "height": 850})
    page.goto(f"{console.url}#/run?name=survey")
    map_of(page).tap()
    expect(page.get_by_role("heading", name=re.compile(" at x "))).to_be_in_viewport()
    expect(page.get_by_role("article", name="Evidence of gpr")).to_be_visible()
    poor = """() => [...document.querySelectorAll("button, select, input")].filter((each) => {
        const target = each.type === "checkbox" ? each.closest("label") : each;
        const { height, right } = target.getBoundingClientRect();
        const name = each.ariaLabel || each.labels[0]?.textContent || each.textContent;
        return height && (height < 44 || right > innerWidth || !name);
    }).map((each) => each.outerHTML)"""
    for name in ("Cell", "Summary", "Threshold", "Digs", "Mines", "Model", "Files"):
        tab(page, name)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        assert page.evaluate(poor) == [], name


def test_a_swarm_episode_plays_with_the_chosen_strategy_and_liars(console, page, expect):
    from maps_lab.swarm.playback import play

    page.goto(f"{console.url}#/swarm")
    strategy = page.get_by_label("Strategy")
    expect(strategy.get_by_role("option")).to_have_text(names())
    strategy.select_option("transect")
    page.get_by_label("Liars (%)").fill("20")
    page.get_by_label("Kind of liar").select_option("mimic")
    scenario = page.get_by_label("Floor").input_value()
    button(page, "Play an episode").click()
    time = page.get_by_role("slider", name="Time")
    expect(time).not_to_have_value("0")
    time.press("End")
    outcome = play("transect", 0.2, "mimic", scenario, 0).outcome
    words = (
        f"{100 * outcome.accuracy:.1f} % of the honest robots were right, in {outcome.minutes:.1f} minutes"
    )
    expect(page.get_by_text(words)).to_be_visible()
    expect(page.locator("dt:text-is('Liars') + dd")).to_have_text("20")
