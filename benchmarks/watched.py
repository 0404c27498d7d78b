"""Runs a `maps` command, and measures its time and the memory of its processes."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil
import yaml

from benchmarks.page import Row, growth, target
from maps_core.share import shipped


@dataclass(frozen=True)
class Cost:
    seconds: float
    total_mb: float  # peak sum of resident sizes, which counts shared libraries once in each process
    node_mb: dict[str, float]
    result: dict[str, Any]  # what the command printed

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.total_mb:.0f} MB"


def start(
    *arguments: object, speed_up: float = 1000, out: IO[bytes] | int = subprocess.DEVNULL
) -> psutil.Popen:
    """Start a `maps` command. Emulated devices run `speed_up` times as fast as real ones."""
    command = [sys.executable, "-m", "maps_bringup", *map(str, arguments), "--json"]
    environment = os.environ | {"MAPS_SPEED_UP": str(speed_up)}
    return psutil.Popen(command, stdout=out, stderr=subprocess.DEVNULL, env=environment)


def nodes(command: psutil.Popen) -> dict[str, psutil.Process]:
    """The command's child processes, by the name of their node."""
    found = {}
    for child in command.children():
        with contextlib.suppress(psutil.Error, IndexError):
            words = child.cmdline()
            names = [word.removeprefix("--name=") for word in words if word.startswith("--name=")]
            found[names[0] if names else words[3] if words[2] == "maps_nodes" else str(child.pid)] = child
    return found


def watch(*arguments: object) -> Cost:
    """Run a `maps` command to its end, sampling memory five times a second."""
    total, peaks = 0.0, dict[str, float]()
    with tempfile.TemporaryFile() as out:
        began, command, status = time.monotonic(), start(*arguments, out=out), None
        while status is None:
            with contextlib.suppress(psutil.Error):
                processes = {"maps": command} | nodes(command)
                sizes = {name: process.memory_info().rss / 1e6 for name, process in processes.items()}
                total = max(total, sum(sizes.values()))
                peaks |= {name: max(size, peaks.get(name, 0)) for name, size in sizes.items()}
            with contextlib.suppress(psutil.TimeoutExpired):
                status = command.wait(0.2)
        seconds = time.monotonic() - began
        if status:
            raise SystemExit(f"this failed: maps {' '.join(map(str, arguments))}")
        out.seek(0)
        return Cost(seconds, total, peaks, json.load(out))


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The mean wall-clock seconds of one call."""
    began = time.monotonic()
    for _ in range(repeats):
        work()
    return (time.monotonic() - began) / repeats


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("timed out")
        time.sleep(0.005)


def rig_with(path: Path, **plot: float) -> Path:
    """Write the five-agent rig to `path`, with these settings of its plot changed."""
    rig = yaml.safe_load(shipped("config/rigs/maps.yaml").read_text())
    rig["plot"] |= plot
    path.write_text(yaml.safe_dump(rig))
    return path


def tenfold(name: str, usual: Cost | float, large: Cost | float) -> Row:
    """A row for a job at its usual size and at ten times it. A bare number is seconds."""
    cells = [str(cost) if isinstance(cost, Cost) else f"{cost:.2f} s" for cost in (usual, large)]
    return name, *cells, growth(_seconds(usual), _seconds(large))


def times_as_long(ours: Cost | float, peer: Cost | float, limit: float) -> str:
    """A table cell for the ratio of two times, which has an upper limit."""
    ratio = _seconds(ours) / _seconds(peer)
    return target(f"×{ratio:.1f}, of at most {limit:g}", ratio <= limit)


def _seconds(cost: Cost | float) -> float:
    return cost.seconds if isinstance(cost, Cost) else cost
