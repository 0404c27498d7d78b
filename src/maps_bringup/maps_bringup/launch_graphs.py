"""Each launch file's arguments and graph. The arguments are the options of `maps`, and are checked alike."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from maps_bringup import inclusion, swarm_options
from maps_bringup.addresses import claim_address
from maps_bringup.empty_runs import new_run
from maps_bringup.graph import check_libraries, console_options, survey_graph
from maps_bringup.options import CONSOLE, DEVICES, REPLAY_MODEL, SURVEY, Option, from_values, option_table
from maps_bringup.processes import NodeSpec
from maps_bringup.scanning import plan_scan, scan_options
from maps_core.errors import UserError
from maps_core.io.files import dated_folder
from maps_core.share import shipped
from maps_lab.preparing import PAPER_GROUND, prepare_replay
from maps_runs.run import open_run


@dataclass(frozen=True)
class LaunchFile:
    """A launch file's own arguments, and the function that makes its graph from their values."""

    arguments: Mapping[str, Option]
    make_graph: Callable[[Mapping[str, Any]], list[NodeSpec]]

    def graph(self, given: Mapping[str, str]) -> list[NodeSpec]:
        """Check the arguments, which launch gives as text, and make the graph."""
        options = {**self.arguments, **inclusion.ARGUMENTS}
        return self.make_graph(
            {name: _read(name, option, given.get(name)) for name, option in options.items()}
        )


def _read(name: str, option: Option, text: str | None) -> Any:
    if text is not None and not option.metavar:
        return inclusion.is_true(name, text)
    if not text:
        return option.default
    try:
        # A shell leaves the ~ of name:=~/file as it is.
        return option.read(str(Path(text).expanduser()) if text.startswith("~/") else text)
    except argparse.ArgumentTypeError as error:
        raise UserError(f"argument {name}: {error}") from None


def _field_graph(values: Mapping[str, Any]) -> list[NodeSpec]:
    return plan_scan(scan_options({**values, "wait": not values["start"]}))[1]


def _sim_graph(values: Mapping[str, Any]) -> list[NodeSpec]:
    return _field_graph({**values, "ground": values["ground"] or shipped(PAPER_GROUND)})


def _replay_graph(values: Mapping[str, Any]) -> list[NodeSpec]:
    if not values["run"]:
        raise UserError("name the run to play, as run:=FOLDER")
    check_libraries(recording=True)
    source, console = open_run(values["run"]), console_options(values)
    address = claim_address(values["domain"], values["namespace"] or "")
    prepare = partial(prepare_replay, source=source, model=values["model"], truth=values["truth"])
    run = new_run(values["out"] or dated_folder("replay"), prepare)
    return survey_graph(run, address, source=source, console=console)


def _swarm_graph(values: Mapping[str, Any]) -> list[NodeSpec]:
    from maps_bringup.swarm_graph import SwarmRun, swarm_graph  # needs Numba, which a board may lack

    return swarm_graph(swarm_options.experiment_of(values), from_values(SwarmRun, values))


_START = Option("", "false moves nothing until 'maps start'", default=True)
_RUN = Option("RUN", "the run or bag to play", Path)

FIELD = LaunchFile(option_table(*SURVEY, *DEVICES, *CONSOLE, start=_START), _field_graph)
SIM = LaunchFile(option_table(*SURVEY, *CONSOLE, start=_START), _sim_graph)
REPLAY = LaunchFile(option_table("truth", "out", *CONSOLE, model=REPLAY_MODEL, run=_RUN), _replay_graph)
SWARM = LaunchFile(option_table("seed", **swarm_options.TRIAL, **swarm_options.RUNNING), _swarm_graph)
LAUNCH_FILES = {"field": FIELD, "sim": SIM, "replay": REPLAY, "swarm": SWARM}
