"""The manual's links lead somewhere, and each page's commands run from top to bottom, at a reduced size."""

import csv
import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from maps_bringup.cli import parse

ROOT = Path(__file__).resolve().parents[3]
PAGES = {
    str(page.relative_to(ROOT)): page
    for pattern in ("README.md", "CHANGELOG.md", "docs/**/*.md", "hardware/*.md", "docker/*.md")
    for page in sorted(ROOT.glob(pattern))
}
HAVE = {"", "browser", "learn"} if importlib.util.find_spec("stable_baselines3") else {"", "browser"}
BROWSERS = "chromium", "chromium-browser"
PROGRAMS = {
    "maps": f'"{sys.executable}" "{Path(__file__).with_name("smaller_maps.py")}" "$@"',
    "python": f'"{sys.executable}" "$@"',
    "pytest": f'"{sys.executable}" -m pytest "$@" -n0 "{ROOT}/src/maps_core/test/test_radar.py"',
    "make": f'{shutil.which("make")} -o .venv/.installed -o .venv/.test -o .venv/.learn "$@"',
}
SMALLER = {
    "1_000_000": "2_000",
    "$(seq 1 20)": "$(seq 1 10)",
    "seq 1000031 1000060": "seq 1 2",
    "s/^angles_deg:.*/angles_deg: [0]/": "",
    "seq 1000061 1000990": "seq 3 3",
    "boosted,network,convolutional": "boosted,network",
    "--data DATA": "--quick commands",
    "$root/config/rigs/maps.yaml": "small.yaml",
    "$root/sim/grounds/training.yaml": "sim/grounds/paper.yaml",
    "cp config/rigs/maps.yaml rig.yaml": (
        "cp examples/own-rig/coil.py . && sed 's/width: 0.9, length: 0.6/width: 0.6, length: 0.3/' "
        "examples/own-rig/rig.yaml > rig.yaml"
    ),
    "examples/own-rig my-rig\n": (  # with one kind of mine, half as many plots earn an envelope
        "examples/own-rig my-rig && echo 'angles_deg: [0]' >> my-rig/rig.yaml && "
        "sed -i 's/metal, plastic/metal/' my-rig/ground.yaml\n"
    ),
    "maps study --out study ": "maps study --help ",
    "seq 2 18": "seq 2 4",
    "seq 21 38": "seq 21 21",
}


def blocks(page):
    """The language, needs and code of each. A step in the browser counts as a command."""
    steps = Path(__file__).with_name("browser_steps.py")
    text = re.sub(
        "<!-- in the browser: (.*) -->", rf'```sh needs=browser\npython "{steps}" \1\n```', page.read_text()
    )
    return re.findall(r"```(sh|python)(?: needs=(\w+))?\n(.*?)```", text, re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def smaller(code):
    for full, reduced in SMALLER.items():
        code = code.replace(full, reduced)
    return code


@pytest.fixture
def clone(tmp_path, maps):
    """What a user has after `make setup`."""
    for name in ("benchmarks", "config", "examples", "sim"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "Makefile", tmp_path)
    script = tmp_path / "sim/models/train_demo.sh"
    script.write_text(smaller(script.read_text()))
    maps.rig(tmp_path, ("vs", "ir", "uv", "thermal", "gpr"), {"length": 0.3}).rename(tmp_path / "small.yaml")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name, command in PROGRAMS.items():
        (program := tmp_path / ".venv/bin" / name).write_text(f"#!/bin/sh\nexec {command}\n")
        program.chmod(0o755)
    (tmp_path / ".venv/bin/activate").touch()
    return tmp_path


def found_every_mine(run, false_alarms=2):
    summary = json.loads((run / "summary.json").read_text())
    return summary["mines"] and summary["pd"] == 1 and summary["false_alarms"] <= false_alarms


def compared_under_liars(sweep):
    rows = csv.DictReader((sweep / "summary.csv").read_text().splitlines())
    right = [float(row["accuracy"]) for row in rows if row["liars"] == "0.2"]
    figure = (sweep / "figures/accuracy-liars.pdf").read_bytes()
    return len(right) == 4 and right[0] > 0.9 and min(right[2:]) > 0.5 and figure.startswith(b"%PDF")


def detections_in(path):
    return sum(each["geometry"]["type"] == "Point" for each in json.loads(path.read_text())["features"])


OUTCOMES = {
    "README.md": lambda clone: found_every_mine(*clone.glob("runs/demo-*")),
    "docs/guides/field-guide.md": lambda clone: (
        found_every_mine(clone / "runs/rehearsal", false_alarms=4)  # its model has seen only four mines
        and (clone / "runs/rehearsal/calibration.json").exists()
        and "gpr: " not in (clone / "runs/rehearsal/map.csv").read_text()  # no cell still lacks the radar
        and json.loads((clone / "scored.json").read_text())["training"]["feedback"]
    ),
    "docs/guides/own-data.md": lambda clone: (
        found_every_mine(clone / "runs/maps/lane8") and detections_in(clone / "site.geojson") >= 2
    ),
    "docs/guides/handing-over.md": lambda clone: (
        "no_detection" in (clone / "runs/site.geojson").read_text()
        and (clone / "runs/comparison/mines.csv").exists()
    ),
    "docs/guides/own-rig.md": lambda clone: all(
        found_every_mine(run := clone / "runs" / n) and "no_detection" in (run / "map.csv").read_text()
        for n in ("survey", "second-opinion")
    ),
    "docs/guides/own-strategy.md": lambda clone: compared_under_liars(clone / "runs/sweep-rough"),
}


@pytest.mark.timeout(600)
@pytest.mark.parametrize("name", [n for n, page in PAGES.items() if any(b[1] in HAVE for b in blocks(page))])
def test_a_pages_commands_run(name, clone):
    if "in the browser:" in PAGES[name].read_text() and not any(map(shutil.which, BROWSERS)):
        pytest.skip("no chromium is on the PATH")
    script = "".join(
        code if language == "sh" else f"python - <<'PYTHON'\n{code}PYTHON\n"
        for language, needs, code in blocks(PAGES[name])
        if needs in HAVE
    )
    path = f"{clone}/.venv/bin{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "XDG_DATA_HOME": str(clone), "MAPS_SPEED_UP": "200"}
    environment.pop("PYTEST_ADDOPTS", None)  # they are for this run, not for the one that the README starts
    done = subprocess.run(
        ["bash", "-exc", smaller(script)], cwd=clone, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert "Traceback" not in done.stderr
    assert name not in OUTCOMES or OUTCOMES[name](clone), done.stdout
    if advice := re.search("To train that: (.*)", done.stdout):
        assert advice[1] in script


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links_lead_somewhere_and_commands_that_cannot_run_here_are_well_formed(page):
    text = page.read_text()
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
    for name in re.findall(r"`((?:examples|config|sim|hardware|benchmarks)/[\w./-]*)`", text):
        assert (ROOT / name).exists(), name
    for _, needs, code in blocks(page):
        assert needs in ("", "browser", "learn", "hardware", "ros", "docker")
        for command in re.findall(r"^maps (.*)", code, re.MULTILINE) * bool(needs):
            assert parse(shlex.split(command, comments=True)).handler, command


def test_every_expected_outcome_belongs_to_a_page():
    """Otherwise moving a page would silently drop the check of its results."""
    assert set(OUTCOMES) <= set(PAGES)


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\(([^)#]*)", PAGES["README.md"].read_text()))
    assert set(PAGES) - linked == {"README.md"}


def test_every_method_of_the_papers_names_a_module_that_exists():
    modules = re.findall(r"\| `(maps_[\w.]+)` \|", PAGES["docs/methods.md"].read_text())
    assert modules
    assert [name for name in modules if not importlib.util.find_spec(name)] == []
