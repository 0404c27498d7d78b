"""Time and memory of each way to make a map (ROS, command line, Python), on 322 and on 3,220 cells."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from rosbags.highlevel import AnyReader

from benchmarks.bench import Bench
from benchmarks.page import Table, at_most
from benchmarks.surveying import PAPER, RANDOM
from benchmarks.watched import Cost, rig_with, tenfold, timed, times_as_long, watch
from maps_lab.preparing import Order, prepare_replay, prepare_survey
from maps_lab.simulate import replay, simulate
from maps_runs.run import open_run

_PEER = "The peer: only decoding that bag, with `rosbags`"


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
    # On the small run, most of the peer's time goes into preparing the message types.
    rows.append(["`replay()` over the peer", "", times_as_long(large["`replay()`"], large[_PEER], 16)])
    yield Table(["How it is run", "322 cells", "3,220 cells", "Growth", "Target"], rows)
