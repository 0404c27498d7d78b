"""`maps demo`, `scan`, `simulate`, `replay` and `report`: the commands that make a hazard map."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, cast

from maps_bringup.commands import Commands, Result, add_command, add_options
from maps_bringup.options import ADDRESS, CONSOLE, DEVICES, REPLAY_MODEL, SHARED, SURVEY, Option
from maps_core.errors import UserError
from maps_core.io.files import dated_folder
from maps_core.share import shipped
from maps_lab.workers import Workers, add_jobs, add_workers

if TYPE_CHECKING:
    from maps_runs.summary import Counts, Summary


def register(commands: Commands) -> None:
    demo = add_command(commands, "demo", _demo, "watch five simulated agents survey a small plot, on ROS 2")
    add_options(demo, "out", "seed")

    scan = add_command(commands, "scan", _scan, "survey a plot on ROS 2, with real or simulated sensors")
    add_options(scan, *SURVEY, *DEVICES, "wait", *CONSOLE, *ADDRESS)

    simulate = add_command(commands, "simulate", _simulate, "survey simulated ground quickly, with no ROS")
    add_options(simulate, *SURVEY, ground=SHARED["ground"]._replace(required=True))
    add_jobs(simulate)

    replay = add_command(commands, "replay", _replay, "make a new map from the readings of a recorded run")
    words = "a run's folder, or a rosbag2; several are each replayed into DIR/NAME"
    replay.add_argument("runs", nargs="+", type=Path, metavar="RUN", help=words)
    each = Option("", "replay into DIR/NAME even if there is only one run")
    soil = Option("NAME", "the plot's soil, in place of any that the run's rig names")
    add_options(replay, "out", "truth", "without", model=REPLAY_MODEL, soil=soil, each=each)
    add_workers(replay)

    report = add_command(commands, "report", _report, "write a run's map and report again, from its bag")
    report.add_argument("run", type=Path, metavar="RUN", help="a run that was killed, or has a new truth.csv")
    add_options(report, truth=Option("FILE", "a CSV of the mines, in place of the run's truth.csv", Path))
    add_options(report, figures=Option("DIR", "a new folder, to save each figure in as SVG and PDF", Path))


def _result(summary: "Summary | Counts") -> Result:
    from maps_runs.results import describe

    if "map" not in summary:
        return Result(summary, "Stopped before the first look.")
    return Result(summary, describe(cast("Summary", summary)))


def _demo(options: argparse.Namespace) -> Result:
    from maps_bringup.scanning import ScanOptions, scan
    from maps_lab.preparing import PAPER_GROUND, Order

    order = Order(ground=shipped(PAPER_GROUND), seed=options.seed)
    return _result(scan(ScanOptions(order, options.out or dated_folder("demo"))))


def _scan(options: argparse.Namespace) -> Result:
    from maps_bringup.scanning import scan, scan_options

    return _result(scan(scan_options(vars(options))))


def _simulate(options: argparse.Namespace) -> Result:
    from maps_bringup.scanning import scan_options
    from maps_lab.preparing import prepare_survey
    from maps_lab.simulate import simulate

    order = scan_options(vars(options)).order
    return _result(
        simulate(prepare_survey(options.out or dated_folder("simulation"), order), jobs=options.jobs)
    )


def _replay(options: argparse.Namespace) -> Result:
    from maps_lab.preparing import prepare_replay
    from maps_lab.simulate import replay
    from maps_runs.run import open_run

    out = options.out or dated_folder("replay")
    if options.each or len(options.runs) > 1:
        return _replay_each(options, out)
    if options.cluster:
        raise UserError("--cluster: one run is replayed on this machine; add --each, or leave it out")
    source = open_run(options.runs[0])
    run = prepare_replay(
        out, source, model=options.model, truth=options.truth, without=options.without, soil=options.soil
    )
    return _result(replay(run, source, jobs=options.jobs))


def _replay_each(options: argparse.Namespace, out: Path) -> Result:
    from maps_lab.replays import replay_each

    if options.truth:
        raise UserError("--truth goes with exactly one run; put a truth.csv in each run's folder")
    workers = Workers(options.jobs, options.cluster)
    summaries = replay_each(options.runs, out, workers, options.model, options.without, options.soil)
    lines = [
        f"{Path(each['report']).parent}: detections: {len(each['detections'])}; "
        f"{each['unsurveyed']} of {each['cells']} cells are unsurveyed."
        for each in summaries
    ]
    return Result({"runs": summaries}, "\n".join(lines))


def _report(options: argparse.Namespace) -> Result:
    from maps_bringup.stored_runs import report

    return _result(report(options.run, options.truth, options.figures))
