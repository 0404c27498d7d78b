"""The options that several commands and launch files share. Each is defined once, so all check it alike.

`maps --help` imports this module, so it must not import a heavy library.
"""

import argparse
import dataclasses
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from maps_core.io.arguments import between

MAX_DOMAIN = 232  # the highest ROS domain whose UDP ports exist
MAX_NAMESPACE = 64  # characters, so that it fits in the name of a lock

T = TypeVar("T")


class Option(NamedTuple):
    """An option of a command (`--name VALUE`), or an argument of a launch file (`name:=VALUE`)."""

    metavar: str  # empty for a switch, which is true or false
    help: str
    read: Callable[[str], Any] = str  # turns text into the value, or raises `argparse.ArgumentTypeError`
    default: Any = None
    required: bool = False
    repeatable: bool = False  # `read` gives a list, and the lists of repeated options are joined

    @property
    def launch_default(self) -> str:
        """The text that a launch argument has if it is not given."""
        return "" if self.metavar else str(bool(self.default)).lower()


def read_namespace(text: str) -> str:
    """The absolute form of a namespace such as `left`, `/left` or `site/left/`."""
    name = text.strip("/")
    if name and not re.fullmatch(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise argparse.ArgumentTypeError(
            f"'{text}' must suit a ROS topic: a letter, then letters, digits or _"
        )
    if len(name) > MAX_NAMESPACE:
        raise argparse.ArgumentTypeError(f"'{text}' is longer than {MAX_NAMESPACE} characters; shorten it")
    return f"/{name}" if name else ""


def read_names(text: str) -> tuple[str, ...]:
    """Names that are separated by commas or spaces, in lower case and without repeats."""
    return tuple(dict.fromkeys(text.lower().replace(",", " ").split()))


def read_pair(first: Callable[[str], float], second: Callable[[str], float]) -> Callable[[str], Any]:
    """A reader of two numbers with a comma between."""

    def read(text: str) -> tuple[float, float]:
        if len(parts := text.split(",")) != 2:
            raise argparse.ArgumentTypeError(f"'{text}' is not two numbers with a comma between, as in 1.5,2")
        return first(parts[0].strip()), second(parts[1].strip())

    return read


SHARED = {
    "rig": Option("FILE", "the rig file (default: the five-agent rig)", Path),
    "ground": Option("FILE", "a terrain file or a picture, to survey in place of real ground", Path),
    "weather": Option("NAME", "one of the weathers that the terrain file defines"),
    "plan": Option("NAME", "raster visits every cell (the default); adaptive looks closer only where unsure"),
    "seed": Option("N", "the random seed (default: 0)", between(int, 0, 2**32 - 1), 0),
    "model": Option("FILE", "a model from 'maps train' (default: the demo's for terrain, else none)", Path),
    "no_model": Option("", "only record, at every viewing angle, and detect nothing"),
    "truth": Option("FILE", "a CSV of where the mines really are, to score the map against", Path),
    "place": Option("FILE", "a place file: where the plot lies on Earth, and who surveys it", Path),
    "out": Option("DIR", "a new or empty folder (default: a dated one under runs/)", Path),
    "emulate": Option("", "run the real drivers on emulated devices, with no hardware"),
    "calibration": Option("FILE", "a file from 'maps calibrate' (default: the one stored for the rig)", Path),
    "board": Option("NAME", "start only the nodes that the rig file puts on this computer"),
    "wait": Option("", "move nothing until 'maps start'"),
    "resume": Option("RUN", "continue the interrupted run in this folder", Path),
    "trust": Option("A,B", "when resuming: faulty agents that are now repaired", read_names, repeatable=True),
    "namespace": Option("NAME", "the ROS namespace of the nodes, topics and frames", read_namespace),
    "domain": Option("N", "the ROS domain ID", between(int, 0, MAX_DOMAIN)),
    "console": Option("", "also serve the browser console, for as long as the survey runs"),
    "console_address": Option("ADDRESS", "this machine's address, for a console that a tablet can reach"),
    "console_port": Option(
        "N", "the console's port; 0 takes any (default: the first free from 8765)", between(int, 0, 65535)
    ),
    "group": Option("COLUMN", "hold out together the rows that share this column's value, such as a day"),
    "optimiser": Option(
        "NAME",
        "what fits fuzzy rules: genetic (the default), differential, digin and so on",
        str.lower,
        "genetic",
    ),
    "without": Option("A,B", "agents to leave out", read_names, ()),
}
SURVEY = ("rig", "ground", "weather", "plan", "seed", "model", "no_model", "truth", "place", "out")
DEVICES = ("emulate", "calibration", "board", "resume", "trust")
CONSOLE = ("console", "console_address", "console_port")
ADDRESS = ("namespace", "domain")
EMULATED_GROUND = Option("FILE", "the emulators' terrain or picture (default: one that fits the rig)", Path)
REPLAY_MODEL = Option("FILE", "a model from 'maps train' (default: the run's own)", Path)


def option_table(*shared: str, **own: Option) -> dict[str, Option]:
    """The named shared options, and further ones, which replace any of the same name."""
    return {name: SHARED[name] for name in shared} | own


def from_values(kind: type[T], values: Mapping[str, Any], **fields: Any) -> T:
    """A dataclass from the options that are named as its fields. One that is None keeps the default."""
    assert dataclasses.is_dataclass(kind)
    names = [field.name for field in dataclasses.fields(kind) if values.get(field.name) is not None]
    return kind(**{name: values[name] for name in names} | fields)
