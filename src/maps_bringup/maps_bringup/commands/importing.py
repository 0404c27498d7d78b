"""`maps import`: other people's recordings become runs."""

import argparse
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maps_bringup.commands import Commands, Result, add_command, add_options
from maps_bringup.options import Option, from_values, read_pair
from maps_core.errors import UserError
from maps_core.io.arguments import between
from maps_core.io.files import dated_folder, new_folder
from maps_lab.workers import Workers, add_workers

if TYPE_CHECKING:
    from maps_import.importing import Imported
    from maps_import.options import ImportOptions, Input

_INPUTS = (
    "radar files (.dzt, .dt1, .rd3, .rd7, Touchstone, gprMax) or their folder; "
    "a mosaic or GeoTIFF; a folder of "
    "pictures; a manifest (.csv, .xlsx); a rosbag2; or runs to join. NAME=FILE names its agent"
)
_BANDS = "visible, infrared, ultraviolet, thermal (automatic gain) or radiometric (temperatures)"
_NAMED = re.compile(r"([A-Za-z]\w*)=(.+)", re.ASCII)


def _by_agent(read_value: Callable[[str], Any]) -> Callable[[str], Any]:
    def read(text: str) -> list[tuple[str, Any]]:
        if not (parts := _NAMED.fullmatch(text)):
            raise argparse.ArgumentTypeError(f"'{text}' does not begin with an agent's name and =")
        return [(parts[1].lower(), read_value(parts[2]))]

    return read


_COORDINATE, _OFFSET = between(float, -1e8, 1e8), between(float, -100, 100)
_GROUPS = {
    "the plot": {
        "step": Option("M", "the side of a cell (default: to suit the data)", between(float, 0.005, 1)),
        "corner": Option(
            "X,Y",
            "the plot's corner in the data's metres; --corner=-5,2 if negative",
            read_pair(_COORDINATE, _COORDINATE),
        ),
        "origin": Option(
            "LAT,LON",
            "the plot's corner on Earth, in WGS 84",
            read_pair(between(float, -90, 90), between(float, -180, 180)),
        ),
        "bearing": Option("DEG", "of the plot's +y, clockwise from true north", between(float, -360, 360)),
    },
    "radar files": {
        "spacing": Option("M", "between traces, in place of the odometer or GPS", between(float, 1e-4, 100)),
        "line_spacing": Option("M", "between parallel lines, a file each", between(float, 0.005, 1000)),
        "zigzag": Option("", "every second line was walked back"),
        "gps": Option("", "place traces by GPS even if the file has an odometer"),
        "channel": Option("N", "of a file that has several (default: 1)", between(int, 1, 1000), 1),
        "frequency": Option("MHZ", "the antenna's centre (default: the file's)", between(float, 1, 20_000)),
    },
    "pictures": {
        "scale": Option("M", "the ground that one pixel spans", between(float, 1e-5, 1)),
        "footprint": Option("M", "the side of the square that makes one reading", between(float, 0.005, 5)),
        "band": Option("NAME", _BANDS, str.lower),
        "calibrated": Option("", "exposure and flat field were fixed, so the pictures may clear ground"),
    },
    "bags (with no --topic, the topics are listed)": {
        "topic": Option(
            "AGENT=TOPIC", "one sensor's readings; give it for each", _by_agent(str), repeatable=True
        ),
        "pose": Option("TOPIC", "of Odometry, PoseStamped, NavSatFix or TF"),
        "offset": Option(
            "AGENT=X,Y",
            "metres forward and left of the robot (default: by TF)",
            _by_agent(read_pair(_OFFSET, _OFFSET)),
            repeatable=True,
        ),
        "max_gap": Option(
            "S", "the longest time between poses to interpolate over", between(float, 0.001, 3600)
        ),
    },
}


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "import", _import, "turn radar files, pictures or a robot's bag into a run"
    )
    parser.add_argument("inputs", nargs="+", metavar="FILE", help=_INPUTS)
    add_options(
        parser,
        "out",
        "truth",
        rig=Option("FILE", "a rig file, for the plot and the sensors (default: to suit the data)", Path),
        simulated=Option("", "the data comes from a simulation"),
        each=Option("", "make a run DIR/STEM of each file, with STEM.csv beside it as its truth"),
    )
    add_workers(parser)
    for title, options in _GROUPS.items():
        add_options(parser.add_argument_group(title), **options)


def _import(arguments: argparse.Namespace) -> Result:
    from maps_import.bags.proposal import propose
    from maps_import.importing import import_run
    from maps_import.inputs import Format, expand, format_of
    from maps_runs.results import describe

    inputs, options = expand([_input(text) for text in arguments.inputs]), _options(arguments)
    bags = [each.path for each in inputs if format_of(each.path) is Format.BAG]
    if bags and not options.topics:
        proposal = propose(bags[0], arguments.out)
        return Result(
            vars(proposal) | {"topics": [vars(topic) for topic in proposal.topics]}, proposal.text()
        )
    if arguments.cluster and not arguments.each:
        raise UserError("--cluster: one run is imported on this machine; add --each, or leave it out")
    out = arguments.out or dated_folder("import")
    if arguments.each:
        return _import_each(inputs, out, options, Workers(arguments.jobs, arguments.cluster))
    imported = import_run(inputs, out, options)
    return Result(_data(imported), f"{imported.record.text()}\n{describe(imported.summary)}")


def _input(text: str) -> "Input":
    from maps_import.options import Input

    named = None if Path(text).exists() else _NAMED.fullmatch(text)
    return Input(Path(named[2]), named[1].lower()) if named else Input(Path(text))


def _options(arguments: argparse.Namespace) -> "ImportOptions":
    from maps_core.rig import load_rig
    from maps_import.options import ImportOptions
    from maps_runs.origin import Origin

    if arguments.bearing is not None and not arguments.origin:
        raise UserError("--bearing: it needs the plot's corner too; give --origin LAT,LON")
    topics = dict(arguments.topic or ())
    if len(topics) < len(arguments.topic or ()):
        raise UserError("--topic: an agent is given twice; give each topic its own")
    converted = {
        "rig": load_rig(arguments.rig) if arguments.rig else None,
        "origin": Origin(arguments.origin[0], arguments.origin[1], arguments.bearing or 0.0)
        if arguments.origin
        else None,
        "frequency": arguments.frequency * 1e6 if arguments.frequency else None,
        "topics": topics,
        "offsets": dict(arguments.offset or ()),
    }
    return from_values(ImportOptions, vars(arguments) | converted)


def _data(imported: "Imported") -> dict[str, Any]:
    from maps_core.io.settings import plain

    return {**plain(imported.record), **imported.summary, "run": str(imported.folder)}


def _import_each(inputs: "list[Input]", out: Path, options: "ImportOptions", workers: Workers) -> Result:
    from maps_import.separate_runs import check_each, import_one
    from maps_lab.progress import collect

    check_each(inputs, options)
    folder, jobs = new_folder(out), [replace(each, path=workers.locate(each.path)) for each in inputs]
    runs = collect("Importing", workers.map(partial(import_one, folder, options), jobs), len(jobs))
    readings, looks = sum(run.record.readings for run in runs), sum(run.summary["looks"] for run in runs)
    lines = [
        f"The first run, {runs[0].folder.name}:",
        runs[0].record.text(),
        *(f"Left out of {run.folder.name}: {line}" for run in runs[1:] for line in run.record.left_out),
        f"{readings} readings became {looks} looks, in {len(runs)} runs under {folder}.",
        f"{sum(run.summary['truth'] is not None for run in runs)} of them have truth.",
    ]
    return Result({"readings": readings, "looks": looks, "runs": list(map(_data, runs))}, "\n".join(lines))
