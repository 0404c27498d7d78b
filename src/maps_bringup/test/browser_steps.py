"""Does what a guide tells its reader to do in the console: `python browser_steps.py STEP RUN`.

A guide marks each such place with the comment `<!-- in the browser: STEP RUN -->`.
"""

import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

PATIENCE = 120_000  # ms
# The browser can look up no name, so its own background services reach nothing.
OFFLINE = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def state(page):
    return page.get_by_role("region", name="Survey's state").get_by_role("status")


def mark_mine(page, url, run):
    with Path("lanes", f"{run.name}.csv").open() as file:
        (known,) = csv.DictReader(file)
    page.goto(f"{url}#/run?name={run.name}&tab=Mines")
    page.get_by_role("application", name="Map.").click()
    mine = page.get_by_role("group", name="Mine 1")
    values = {
        "x (m)": known["x"],
        "y (m)": "0",
        "Diameter": "0.1",
        "Depth": known["depth"],
        "Kind": "plastic",
    }
    for label, value in values.items():
        mine.get_by_label(label).fill(value)
    button(page, "Save the mines").click()
    expect(page.get_by_text("Saved as truth.csv")).to_be_visible()


def start(page, url, run):
    page.goto(f"{url}#/live")
    expect(state(page)).to_have_text("Waiting to be started")
    for _ in range(PATIENCE // 300):  # a press can be refused as late
        if re.search("Surveying|Finished", state(page).text_content()):
            break
        button(page, "Start").evaluate_all("buttons => buttons.forEach(button => button.click())")
        page.wait_for_timeout(300)
    expect(state(page)).to_have_text(re.compile("Surveying|Finished"))


def see_fault(page, url, run):
    page.goto(f"{url}#/live")
    expect(page.get_by_role("article", name="Agent gpr")).to_contain_text("⚠")


def dig(page, url, run):
    page.goto(f"{url}#/run?name={run.name}&tab=Digs")
    found = button(page.get_by_role("group", name="Dig 1", exact=True), "Mine")
    found.click()
    expect(found).to_have_attribute("aria-pressed", "true")
    page.get_by_role("tab", name="Model").click()
    page.get_by_label("Also learn from").uncheck()
    button(page, "Update the model").click()
    expect(button(page, "Download the model")).to_be_visible()
    page.get_by_role("tab", name="Files").click()
    with page.expect_download() as download:
        button(page, "Download the report").click()
    assert Path(download.value.path()).read_bytes() == (run / "report.html").read_bytes()


if __name__ == "__main__":
    step, run = globals()[sys.argv[1]], Path(sys.argv[2])
    serving = [sys.executable, "-m", "maps_bringup", "console", str(run.parent), "--port=0", "--json"]
    expect.set_options(timeout=PATIENCE)
    with subprocess.Popen(serving, stdout=subprocess.PIPE) as console, sync_playwright() as driver:
        try:
            program = shutil.which("chromium") or shutil.which("chromium-browser")
            page = driver.chromium.launch(executable_path=program, args=OFFLINE, timeout=PATIENCE).new_page()
            page.set_default_timeout(PATIENCE)
            step(page, json.loads(console.stdout.readline())["url"], run)
        finally:
            console.kill()
