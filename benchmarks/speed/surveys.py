"""Time and memory of each way to make a map (ROS, command line, Python), on 322 to 12,000 cells."""

import itertools
import subprocess
from collections.abc import Iterator
from pathlib import Path

from rosbags.highlevel import AnyReader

from benchmarks.bench import Bench
from benchmarks.page import PAGE, Row, Table, at_most
from benchmarks.surveying import PAPER, RANDOM
from benchmarks.watched import Cost, rig_with, tenfold, timed, times_as_long, watch
from maps_lab.preparing import Order, prepare_replay, prepare_survey
from maps_lab.simulate import replay, simulate
from maps_runs.run import open_run

_PEER = "The peer: only decoding that bag, with `rosbags`"
_RELEASED_MODEL = "1ca8bd0:sim/models/demo.json"


def decode(bag: Path) -> None:
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            reader.deserialize(data, connection.msgtype)


def costs(folder: Path, ground: Path, width: float, length: float) -> dict[str, Cost | float]:
    folder.mkdir()
    rig, run = rig_with(folder / "rig.yaml", width=width, length=length), folder / "scan"
    options = "--rig", rig, "--ground", ground, "--out"
    return {
        "`maps scan` or `demo`, on ROS": watch("scan", *options, run),
        "`maps simulate`": watch("simulate", *options, folder / "simulation"),
        "`maps replay`": watch("replay", run, "--out", folder / "replay"),
        "`maps report`": watch("report", run),
        "`simulate()`": timed(lambda: simulate(prepare_survey(folder / "a", Order(rig, ground)))),
        "`replay()`": timed(lambda: replay(prepare_replay(folder / "b", open_run(run)), open_run(run))),
        _PEER: timed(lambda: decode(run / "bag")),
    }


def large_replays(folder: Path, width: float, length: float) -> Iterator[Row]:
    """Replays of one large run, with today's model and with one that neither focuses nor has networks."""
    folder.mkdir()
    rig, released = rig_with(folder / "rig.yaml", width=width, length=length), folder / "released.json"
    run = prepare_survey(folder / "run", Order(rig, RANDOM))
    simulate(run)
    peer = min(timed(lambda: decode(run.bag)) for _ in range(2))
    yield _PEER, f"{peer:.2f} s", ""

    def row(name: str, model: Path | None, jobs: int | None, limit: float) -> Row:
        again = prepare_replay(folder / f"replay-{limit}-{jobs}", run, model=model)
        seconds = timed(lambda: replay(again, run, jobs=jobs))
        return name, f"{seconds:.1f} s", "" if jobs else times_as_long(seconds, peer, limit)

    yield row("`replay()`, with the demo's model", None, None, 16)
    yield row("The same on one core", None, 1, 16)
    shown = subprocess.run(["git", "show", _RELEASED_MODEL], cwd=PAGE.parent, capture_output=True, check=True)
    released.write_bytes(shown.stdout)
    yield row("With the demo's model of commit 1ca8bd0", released, None, 5)


def measure(bench: Bench) -> Iterator[Table]:
    usual = costs(bench.scratch / "usual", PAPER, *bench.size((0.67, 1.1), (0.1, 0.1)))
    large = costs(bench.scratch / "large", RANDOM, *bench.size((2.25, 3.45), (0.3, 0.3)))
    scan, simulation, *_ = usual.values()
    assert isinstance(scan, Cost) and isinstance(simulation, Cost)
    goals = [
        f"{at_most(scan.seconds, 30, 's')}; {at_most(scan.total_mb, 1000, 'MB')}",
        at_most(simulation.seconds, 5, "s"),
    ]
    rows = []
    for name, goal in itertools.zip_longest(usual, goals, fillvalue=""):
        rows.append([*tenfold(name, usual[name], large[name]), goal])
    yield Table(["How it is run", "322 cells", "3,220 cells", "Growth", "Target"], rows)
    replays = large_replays(bench.scratch / "replays", *bench.size((4.95, 5.95), (0.3, 0.3)))
    yield Table(["A run of 12,000 cells", "Time", "Over the peer"], list(replays))
