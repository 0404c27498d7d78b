"""The console with a running survey, in a real browser."""

import json
import re
import signal

import psutil
import pytest

from maps_bringup import launch_graphs
from maps_bringup.resources import take_held
from maps_core.share import shipped
from maps_sim.emulators import Control

PACE = {"MAPS_SPEED_UP": "4"}
CELLS = 31 * 81  # so many that no survey finishes before its test does


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def state(page):
    return page.get_by_role("region", name="Survey's state").get_by_role("status")


def until(maps, page, condition):
    """Each check costs CPU, so they are made slowly."""
    maps.until(lambda: condition() or page.wait_for_timeout(300))


def press(maps, page, name, *states):
    """Press a button until the survey is in one of these states. A press can be refused as late."""
    seen = re.compile("|".join(states))

    def arrived():
        if seen.search(state(page).text_content()):
            return True
        button(page, name).evaluate("button => button.click()")  # it does nothing while it is disabled
        return False

    until(maps, page, arrived)


def looked_at(page):
    """How many cells the map has drawn as looked at."""
    words = page.get_by_role("application", name="Map.").get_attribute("aria-label")
    return CELLS - int(re.search(r"of which ([\d,]+)", words)[1].replace(",", ""))


def fills_in(maps, page):
    before = looked_at(page)
    until(maps, page, lambda: looked_at(page) > before + 1)


def scan_options(maps, folder, *agents):
    rig = maps.rig(folder, agents, plot={"width": 1.5, "length": 4}, patience=60, angles_deg=[0])
    return "scan", "--emulate", "--rig", rig, "--ground", shipped("sim/grounds/random.yaml")


def test_a_survey_on_the_emulators_is_started_paused_and_stopped_from_the_page(
    maps, start_console, page, expect, tmp_path
):
    run, console = tmp_path / "runs/plot", start_console(tmp_path / "runs")
    options = scan_options(maps, tmp_path, "vs", "thermal", "gpr")
    scan = maps.start(*options, "--wait", "--out", run, environment=PACE)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{console.url}#/live")
    expect(state(page)).to_have_text("Waiting to be started")
    expect(page.get_by_text("Stop is not an emergency stop")).to_be_in_viewport()
    expect(page.get_by_text("the wired emergency-stop button")).to_be_in_viewport()
    bench, survey = Control(run / "emulators"), json.loads((run / "run.json").read_text())["id"]
    late = console.post("command", survey=survey, command="start", clock=0)
    assert late.status == 400 and b"took too long" in late.body
    assert (maps("status", run)["phase"], bench.truth().stops) == ("waiting", 0)

    press(maps, page, "Start", "Homing", "Surveying")
    fills_in(maps, page)
    expect(page.get_by_text(re.compile(r"about \d+ (s|min|h).* left · \d+ of 2,511 cells"))).to_be_visible()
    for name, reading in {"vs": "img", "thermal": ".value:has-text('°C')", "gpr": "svg"}.items():
        agent = page.get_by_role("article", name=f"Agent {name}")
        expect(agent).to_contain_text(re.compile(r"Working(Mine: \d\.\d{3}|No opinion)"))
        expect(agent.locator(reading)).to_be_visible()

    press(maps, page, "Pause", "Paused")
    stops, status = bench.truth().stops, maps("status", run)
    assert (status["phase"], status["cells"], bench.truth().stops) == ("paused", CELLS, stops)
    assert status["seconds_left"] > 0 and set(status["nodes"]) == {
        "gantry",
        "recorder",
        "vs",
        "thermal",
        "gpr",
    }
    until(maps, page, lambda: looked_at(page) == status["searched"])
    x, y = (abs(round(value, 2)) for value in bench.truth().position)
    expect(page.get_by_text(f"The head is at x {x:.2f} m, y {y:.2f} m.")).to_be_visible()
    thermal, process = page.get_by_role("article", name="Agent thermal"), scan.nodes()["thermal"]
    process.suspend()
    expect(thermal).to_contain_text("It has gone silent")
    expect(thermal).not_to_contain_text("°C")
    process.resume()

    press(maps, page, "Resume", "Surveying")
    fills_in(maps, page)
    page.get_by_role("article", name="Agent gpr").evaluate("agent => agent.scrollIntoView()")
    assert page.evaluate("scrollY") > 0
    expect(button(page, "Stop")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Runs").click()
    expect(page.get_by_text("Being surveyed now")).to_be_visible()
    button(page, "Stop").click()
    press(maps, page, "Stop", "Stopped")
    summary = scan.end()
    assert status["looks"] < summary["looks"] < CELLS
    assert maps("status", run) == {"running": False}
    state(page).click()
    page.get_by_role("link", name="Open the run").click()
    expect(page.get_by_role("tabpanel")).to_contain_text(f"{summary['looks']} looks")


def test_the_page_says_when_it_has_lost_the_console_or_the_survey_and_recovers(
    maps, start_console, page, expect, tmp_path
):
    def is_not_live():
        expect(state(page)).to_have_text("Lost the survey")
        expect(page.get_by_text("Not live", exact=True)).to_be_visible()
        expect(page.get_by_role("article", name="Agent vs")).to_have_text(
            re.compile("no reading.*Health unknown")
        )
        expect(page.get_by_text(re.compile("The head is at|left ·"))).to_have_count(0)
        expect(button(page, "Pause")).to_be_disabled()

    def is_live():
        expect(state(page)).to_have_text("Surveying")
        expect(page.get_by_text("Not live", exact=True)).to_be_hidden()
        fills_in(maps, page)

    run, console = tmp_path / "runs/plot", start_console(tmp_path / "runs", "--address", "127.0.0.1")
    scan = maps.start(*scan_options(maps, tmp_path, "vs"), "--no-model", "--out", run, environment=PACE)
    page.goto(f"{console.url}#/live")
    is_live()
    assert "secret" not in page.url

    place = button(page, "Stop").bounding_box()
    console.process.send_signal(signal.SIGSTOP)  # as when the network drops: no connection is closed
    is_not_live()
    assert button(page, "Stop").bounding_box() == place
    console.kill()
    button(page, "Stop").click()
    expect(page.get_by_text(re.compile("Stop is not confirmed.*wired emergency-stop"))).to_be_visible()
    bench = Control(run / "emulators")
    stops = bench.truth().stops
    until(maps, page, lambda: bench.truth().stops > stops + 2)
    console.start()
    is_live()

    (link,) = psutil.Process(console.process.pid).children()
    link.kill()
    until(maps, page, lambda: set(psutil.Process(console.process.pid).children()) - {link})
    is_live()

    survey = scan.nodes()["survey"]
    survey.suspend()
    is_not_live()
    recorded = looked_at(page)
    survey.kill()
    scan.end(1)
    expect(page.get_by_text(f"maps scan --resume {run}")).to_be_visible()
    is_not_live()
    resumed = maps.start("scan", "--resume", run, environment=PACE)
    is_live()
    assert looked_at(page) > recorded

    console.kill()
    console.start("--new-secret")
    expect(page.get_by_text("The secret is missing or wrong")).to_be_visible()
    page.close()
    maps("stop", run)
    assert resumed.end()["looks"] > recorded


def test_a_survey_serves_its_own_console_and_another_folders_can_join_it(
    maps, start_console, paper, page, expect, tmp_path
):
    run, rig = tmp_path / "runs/plot", maps.rig(tmp_path, ["thermal"], {"length": 0.1}, angles_deg=[0])
    options = "--rig", rig, "--ground", paper, "--no-model", "--wait", "--namespace", "left", "--out", run
    scan = maps.start("scan", *options, "--console", "--console-port", 0)
    page.goto(scan.hear(r"http://\S+"))
    expect(state(page)).to_have_text("Waiting to be started")
    expect(page.get_by_role("heading", name="plot", exact=True)).to_be_visible()

    survey = json.loads((run / "run.json").read_text())["id"]
    page.goto(f"{start_console(tmp_path / 'other').url}#/live")
    button(page, f"Join survey {survey}").click()
    expect(state(page)).to_have_text("Waiting to be started")
    press(maps, page, "Start", "Homing", "Surveying", "Finished")
    expect(state(page)).to_have_text("Finished")
    expect(page.get_by_role("application", name="Map.")).to_have_accessible_name(re.compile("which 0 not"))
    assert scan.end()["looks"] == 14 * 3


def test_ctrl_c_ends_the_console_quietly_while_a_page_waits_for_it(maps, page, tmp_path):
    console = maps.start("console", tmp_path, "--port", 0)
    url = json.loads(console.process.stdout.readline())["url"]
    with page.expect_response(lambda response: response.status == 202):
        page.goto(f"{url}#/swarm")
    console.process.send_signal(signal.SIGINT)
    console.end(130)  # it checks that there was no traceback


@pytest.mark.parametrize("name", ["sim", "field"])
def test_a_launch_file_starts_the_console_only_when_asked(tmp_path, paper, name):
    def consoles(out, **given):
        specs = launch_graphs.LAUNCH_FILES[name].graph(
            {"out": str(tmp_path / out), "ground": str(paper)} | given
        )
        take_held().close()
        return [spec.command for spec in specs if spec.label == "console" and not spec.vital]

    assert consoles("plain") == []
    assert consoles("watched", console="true", console_address="127.0.0.1", console_port="0") == [
        ["maps_bringup.console_process", str(tmp_path), "--address=127.0.0.1", "--port=0"]
    ]


def test_a_first_visit_offers_the_demo_and_shows_it_live(maps, start_console, page, expect, tmp_path):
    page.goto(f"{start_console(tmp_path / 'runs').url}#/runs")
    expect(page.get_by_role("link", name="Play a swarm episode")).to_be_visible()
    button(page, "Run the demo").click()
    expect(page.get_by_role("article", name="Agent uv").get_by_role("img")).to_be_visible()
    expect(page.get_by_role("application", name="Map.")).not_to_have_accessible_name(re.compile("which 322"))
    press(maps, page, "Stop", "Stopped", "Finished")
    page.get_by_role("link", name="Open the run").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("322 cells")
    assert [path.name[:5] for path in (tmp_path / "runs").iterdir()] == ["demo-"]
