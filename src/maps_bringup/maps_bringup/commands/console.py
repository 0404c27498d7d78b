"""`maps console`: the browser console."""

import argparse
import signal
import sys
from pathlib import Path

from maps_bringup.commands import Commands, Result, add_command, add_options
from maps_bringup.options import SHARED, Option
from maps_core.errors import UserError


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "console", _console, "follow a survey, and look into any run, in a browser"
    )
    words = "the folder of runs, outside which nothing is read or written (default: runs)"
    parser.add_argument("runs", type=Path, nargs="?", default=Path("runs"), metavar="RUNS_DIR", help=words)
    new_secret = Option("", "with --address: make a new secret, so that earlier links stop working")
    add_options(parser, port=SHARED["console_port"], address=SHARED["console_address"], new_secret=new_secret)


def _console(options: argparse.Namespace) -> Result:
    from maps_bringup.console import open_console

    if options.new_secret and not options.address:
        raise UserError("--new-secret: only a console with --address has a secret; give that too")
    console = open_console(options.runs, options.address or None, options.port, new_secret=options.new_secret)
    if options.json and console.qr_code:
        print(console.qr_code, file=sys.stderr)

    def serve() -> None:
        if console.serve() == signal.SIGINT:
            raise KeyboardInterrupt("the console has ended; any survey goes on")

    data = {"url": console.link, "port": console.port, "folder": str(console.folder)}
    return Result(data, console.text, then=serve)
