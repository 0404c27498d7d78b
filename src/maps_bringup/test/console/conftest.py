"""Runs the real `maps console`, and drives its page in a real Chromium."""

import dataclasses
import http.client
import itertools
import json
import shutil
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import psutil
import pytest

from maps_bringup.cli import main
from maps_runs.bag.writer import BagWriter
from maps_runs.results import recall_survey, write_results
from maps_runs.run import create_run, open_run

PATIENCE = 120_000  # ms, for a machine that is heavily loaded
# The browser can look up no name, so its own background services reach nothing.
OFFLINE = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Console:
    """One `maps console`, which a test can kill and start again."""

    def __init__(self, folder, *options):
        self.folder, self.options, self.port = folder, options, 0
        self.start()

    def start(self, *more):
        """On the port that it had before, if it had one."""
        words = [sys.executable, "-m", "maps_bringup", "console", self.folder, "--port", self.port, "--json"]
        self.process = subprocess.Popen([*map(str, words), *self.options, *more], stdout=subprocess.PIPE)
        with self.process.stdout:
            self.url = json.loads(self.process.stdout.readline())["url"]
        self.port = urlsplit(self.url).port

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        """End it, and any demo that it started."""
        if self.process.poll() is None:
            children = psutil.Process(self.process.pid).children()
            self.kill()
            for child in children:
                try:
                    child.terminate()
                except psutil.NoSuchProcess:
                    continue

    def request(self, path, body=None, headers=()):
        """The response, with its content as `body`. With a `body`, it is a POST."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE / 1000)
        headers = {"Content-Type": "application/json", **dict(headers)}
        while True:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            response.body = response.read()
            if response.status != 202:
                connection.close()
                return response

    def get(self, request, /, **values):
        return self.request(f"/api/{request}?{urlencode(values)}")

    def post(self, request, /, **values):
        return self.request(f"/api/{request}", json.dumps(values))


@pytest.fixture
def start_console():
    started = []

    def start(folder, *options):
        started.append(Console(folder, *options))
        return started[-1]

    yield start
    for console in started:
        console.close()


@pytest.fixture(scope="session")
def shared_console(tmp_path_factory):
    console = Console(tmp_path_factory.mktemp("runs"))
    yield console
    console.close()


@pytest.fixture(scope="session")
def surveyed(small, tmp_path_factory):
    """The small survey, judged by a model that was trained on it. So it has detections, whatever the demo's
    model finds there."""
    folder, (options, recorded) = tmp_path_factory.mktemp("surveyed"), small
    training = ["train", recorded, "--beta=linear", "--omega=mean", "--jobs=1", f"--out={folder}/m.json"]
    for words in (training, ["simulate", *options, f"--model={folder}/m.json", f"--out={folder}/run"]):
        assert main(list(map(str, words))) == 0
    return folder / "run"


@pytest.fixture
def console(shared_console, surveyed):
    """A console whose folder holds only the run `survey`."""
    for path in shared_console.folder.iterdir():
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    shutil.copytree(surveyed, shared_console.folder / "survey")
    return shared_console


@pytest.fixture(scope="session")
def rerecord(surveyed):
    """Writes the first looks of `surveyed` as another run, with other settings."""

    def write(out, looks=None, **settings):
        source = open_run(surveyed)
        changed = dataclasses.replace(source.settings, **settings)
        run = create_run(out, changed, {"model.json": source.model_path}, None)
        with BagWriter(run.bag, run.rig, run.settings.text) as bag:
            for sample in itertools.islice(source.samples(), looks):
                bag.write_sample("run", sample)
        return run

    return write


@pytest.fixture(scope="session")
def half(rerecord, tmp_path_factory):
    """A run that was stopped part of the way."""
    run = rerecord(tmp_path_factory.mktemp("half") / "run", 140, id="0123456789ab")
    write_results(run, recall_survey(run))
    return run.folder


# Playwright holds this thread's event loop for as long as it runs, so it does not outlast a module.
@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="the Python package playwright is missing")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium is on the PATH")
    playwright.expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=OFFLINE, timeout=PATIENCE)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def page(browser):
    """A page that must raise no error, break no rule of its policy, and ask no other host for anything."""
    context = browser.new_context(viewport={"width": 1000, "height": 800}, has_touch=True)
    context.set_default_timeout(PATIENCE)
    page, faults = context.new_page(), []
    own = ("http://127.0.0.1:", "data:", "blob:")
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    context.close()
    assert not faults
