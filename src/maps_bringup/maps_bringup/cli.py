"""The `maps` command."""

import argparse
import contextlib
import io
import json
import os
import signal
import sys
from collections.abc import Sequence

from maps_bringup import commands
from maps_core import __version__, registry
from maps_core.errors import UserError
from maps_core.io.notices import deferred
from maps_core.runtime.failures import EXPECTED, OneLineParser, explain_error

# The groups of `maps --help`, in order. A new command needs its name here, and a test checks that it has.
GROUPS = {
    "try it": ("demo", "console"),
    "survey a plot": ("scan", "simulate", "replay", "report"),
    "bring your own data": ("import",),
    "place, join and export maps": ("place", "site", "export"),
    "control a running survey": ("start", "pause", "resume", "stop", "status"),
    "set up a rig": ("doctor", "calibrate"),
    "train and inspect models": ("train", "evaluate", "choose", "feedback", "rules"),
    "run a study": ("trial", "compare", "study", "crowd"),
    "simulate a swarm": ("swarm",),
}
_DESCRIPTION = """Survey ground for landmines with several sensor agents that decide together.
Run 'maps COMMAND --help' for a command's options."""


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """The options of a command line. Their `handler` is the function that runs the command."""
    parser: argparse.ArgumentParser = OneLineParser(
        "maps", "maps [-h] [--version] COMMAND ...", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"maps {__version__}")
    subcommands = parser.add_subparsers(prog="maps", required=True, metavar="COMMAND", help=argparse.SUPPRESS)
    for name in registry.members(commands.__name__):
        registry.member(commands.__name__, name, "maps").register(subcommands)
    lines = [_DESCRIPTION]
    for title, names in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:12}{subcommands.choices[name].description}" for name in names)]
    parser.description = "\n".join(lines)
    return parser.parse_args(argv)


def _fail(message: object, status: int) -> int:
    print("maps:", " ".join(str(message).splitlines()), file=sys.stderr)
    return status


def _print(text: str) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly if the reader, such as head, has gone
    print(text, flush=True)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status: 2 for a user's mistake, 1 for a fault, 130 for Ctrl-C."""
    # As in the ROS nodes. Threads change the order of a sum, and so the last digits of a map.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show Greek letters
    try:
        arguments = parse(argv)
        with contextlib.redirect_stdout(sys.stderr), deferred():  # standard output is for the result alone
            result: commands.Result = arguments.handler(arguments)
        _print(json.dumps(result.data, allow_nan=False) if arguments.json else result.text)
        if result.then:
            result.then()
    except EXPECTED as error:
        return _fail(explain_error(error), 2 if isinstance(error, UserError) else 1)
    except KeyboardInterrupt as interrupt:
        return _fail(str(interrupt) or "interrupted", 130)
    return result.status
