"""The processes of a survey's ROS graph, described once for `maps scan` and for the launch files."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from maps_bringup import network, resources
from maps_bringup.addresses import Address, announce_survey
from maps_bringup.processes import NodeSpec, command_options
from maps_core.errors import UserError
from maps_core.rig import Rig
from maps_core.runtime.failures import require
from maps_runs.run import Run


@dataclass(frozen=True)
class Equipment:
    """The files and settings that one machine's gantry and agent nodes start with."""

    rig: Rig
    rig_path: Path
    model: Path | None = None
    calibration: Path | None = None
    ground: Path | None = None
    weather: str | None = None
    seed: int = 0
    emulators: Path | None = None
    played: bool = False  # the readings come from the player node


@dataclass(frozen=True)
class ConsoleOptions:
    """Where the console of a survey's graph listens. None stands for the default."""

    address: str | None
    port: int | None


def console_options(values: Mapping[str, Any]) -> ConsoleOptions | None:
    """From the `CONSOLE` options. A console that could not listen is refused before anything moves."""
    options = ConsoleOptions(values.get("console_address") or None, values.get("console_port"))
    if not values.get("console"):
        if options != ConsoleOptions(None, None):
            raise UserError("the console's address or port is given; add --console, or console:=true")
        return None
    from maps_console.access import listen  # a board that only runs agents may lack its libraries

    listen(options.address, options.port).close()
    return options


def survey_graph(
    run: Run,
    address: Address,
    *,
    board: str | None = None,
    source: Run | None = None,
    wait: bool = False,
    quiet: bool = False,
    trusted: Sequence[str] = (),
    console: ConsoleOptions | None = None,
) -> list[NodeSpec]:
    """The processes of a survey: all of them, or with `board` only those of the rig's first board.

    With a `source`, a player node publishes that run's readings in place of the sensors.
    """
    settings = run.settings
    node = node_factory(address, run.rig, board)
    announce_survey(settings.id, address)
    print(f"Recording to {run.folder}", file=sys.stderr)
    equipment = Equipment(
        run.rig,
        run.rig_path,
        run.model_path,
        run.calibration_path,
        run.ground_path,
        settings.weather,
        settings.seed,
        _emulators_folder(run) if settings.emulated else None,
        played=source is not None,
    )
    follow = source.folder if source else None
    survey = command_options(follow=follow, wait=wait, quiet=quiet, trust=",".join(trusted) or None)
    specs = [
        node("survey", ["maps_nodes", "survey", str(run.folder), *survey], vital=True),
        node("recorder", ["maps_nodes", "recorder", str(run.folder)], respawn=True),
    ]
    if source:
        specs.append(node("player", ["maps_nodes", "player", str(source.folder)], vital=True))
    if console:
        command = ["maps_bringup.console_process", str(run.folder.parent), *command_options(**vars(console))]
        specs.append(node("console", command, respawn=True))
    return specs + _device_nodes(equipment, board, node)


def board_graph(equipment: Equipment, address: Address, board: str) -> list[NodeSpec]:
    """The processes of a board other than the first. They serve one survey after another, until stopped."""
    specs = _device_nodes(equipment, board, node_factory(address, equipment.rig, board))
    if not specs:
        raise UserError(f"{equipment.rig_path}: nothing runs on the board '{board}'; give it an agent")
    return specs


def check_libraries(*, recording: bool) -> None:
    """Fail early if a library is missing. Only a board that is `recording` needs those for bags."""
    require("rclpy", "maps_interfaces", *(("mcap", "rosbags", "zstandard") if recording else ()))


def node_factory(address: Address, rig: Rig | None = None, board: str | None = None) -> partial[NodeSpec]:
    """`NodeSpec`, with the environment and namespace of the graph at this address filled in."""
    environment = network.graph_environment(address, rig, board)
    return partial(NodeSpec, environment=environment, namespace=address.namespace)


def _device_nodes(equipment: Equipment, board: str | None, node: partial[NodeSpec]) -> list[NodeSpec]:
    rig = equipment.rig
    world = command_options(
        rig=equipment.rig_path, ground=equipment.ground, weather=equipment.weather, seed=equipment.seed
    )
    common = world + command_options(
        calibration=equipment.calibration, emulators=equipment.emulators, played=equipment.played
    )
    specs = []
    for agent in rig.agents if board is None else rig.agents_on(board):
        command = ["maps_nodes", "agent", *common, *command_options(name=agent.name, model=equipment.model)]
        specs.append(node(agent.name, command, respawn=True))
    if board is None or rig.gantry_on(board):
        # On the survey's board, its death ends the run. On another, it restarts, ready for the resumed run.
        remote = board is not None and board != rig.boards[0].name
        command = ["maps_nodes", "gantry", *common]
        specs.append(node("gantry", command, respawn=remote, vital=not remote))
    if equipment.emulators:
        command = ["maps_bringup.emulators", *world, *command_options(folder=equipment.emulators)]
        specs.append(node("emulators", command))
    return specs


def _emulators_folder(run: Run) -> Path:
    """A temporary folder for the emulators' sockets, whose paths must be short. The run gets a link to it."""
    folder, link = resources.scratch_folder(), run.folder / "emulators"
    link.unlink(missing_ok=True)
    link.symlink_to(folder)
    resources.at_end(partial(link.unlink, missing_ok=True))
    return folder
