"""The subcommands of `maps`.

Each module has `register(commands)`, which adds its parsers with `add_command`. A command's name also goes
into one of the `GROUPS` in `maps_bringup.cli`. A module imports what it needs inside its handlers, so that
`maps --help` stays quick. A handler passes typed values on, never its `argparse.Namespace`.
"""

import argparse
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from maps_bringup.options import Option, option_table

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


@dataclass(frozen=True)
class Result:
    """What a command prints: `data` with --json, and `text` without."""

    data: Mapping[str, object]
    text: str
    status: int = 0  # the exit status
    then: Callable[[], None] | None = None  # what a server goes on to do, once this is printed


def add_command(
    commands: Commands, name: str, handler: Callable[[argparse.Namespace], Result], summary: str
) -> argparse.ArgumentParser:
    """Add a command, with --json. `summary` is its line in `maps --help`: at most 66 characters."""
    parser = commands.add_parser(name, help=summary, description=summary)
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # so that -33.9,18.4 is a value, not an option
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    parser.set_defaults(handler=handler)
    return parser


def add_options(parser: argparse._ActionsContainer, *shared: str, **own: Option) -> None:
    """Add the named options of `maps_bringup.options.SHARED`, and the command's own."""
    for name, option in option_table(*shared, **own).items():
        flag = f"--{name.replace('_', '-')}"
        if not option.metavar:
            parser.add_argument(flag, action="store_true", help=option.help)
            continue
        parser.add_argument(
            flag,
            action="extend" if option.repeatable else "store",
            type=option.read,
            default=option.default,
            required=option.required,
            metavar=option.metavar,
            help=option.help,
        )


def add_inputs(parser: argparse.ArgumentParser, nargs: str = "+", more: str = "") -> None:
    """Add the tables or runs that a command learns from. `more` is appended to their help."""
    words = f"a CSV table of labelled samples, or a run's folder{more}"
    parser.add_argument("inputs", nargs=nargs, type=Path, metavar="INPUT", help=words)
    add_options(parser, truth=Option("FILE", "a CSV of where the mines are, if the input is one run", Path))
