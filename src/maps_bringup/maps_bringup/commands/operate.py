"""`maps start`, `pause`, `resume`, `stop` and `status`: a running survey, from the command line."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from maps_bringup.commands import Commands, Result, add_command, add_options
from maps_bringup.options import (
    ADDRESS,
    Option,
)
from maps_core.errors import UserError

if TYPE_CHECKING:
    from maps_bringup.addresses import Address

_SUMMARIES = {
    "start": "home the gantry and begin a survey that is waiting",
    "pause": "pause after the current measurement",
    "resume": "continue a paused survey",
    "stop": "stop the gantry and close the run",
}


class _NotRunning(UserError):
    """No survey matches the options."""


def register(commands: Commands) -> None:
    parsers = [
        add_command(commands, name, partial(_operate, name), text) for name, text in _SUMMARIES.items()
    ]
    summary = "show the progress, the time left and each node's health"
    for parser in [*parsers, add_command(commands, "status", _status, summary)]:
        which = parser.add_mutually_exclusive_group()
        words = "the run's folder, if several surveys are running"
        which.add_argument("run", type=Path, nargs="?", metavar="RUN", help=words)
        add_options(which, rig=Option("FILE", "the rig file, if the rig has several computers", Path))
        add_options(parser, *ADDRESS)


def _operate(command: str, options: argparse.Namespace) -> Result:
    from maps_bringup.remote import send_command
    from maps_core.runtime.supervisor import OperatorCommand

    environment, address = _find(options)
    reply = send_command(environment, address.namespace, OperatorCommand(command))
    return Result({"success": True, "message": reply}, reply.capitalize() + ".")


def _status(options: argparse.Namespace) -> Result:
    from maps_bringup.remote import survey_progress

    try:
        environment, address = _find(options)
    except _NotRunning as error:
        return Result({"running": False}, f"{str(error)[0].upper()}{str(error)[1:]}.")
    progress = survey_progress(environment, address.namespace)
    nodes = {name: {"state": status.state, "text": status.text} for name, status in progress.nodes.items()}
    lines = [f"{progress.phase.text}: {progress.text}."]
    lines += [f"  {status.line(name)}" for name, status in progress.nodes.items()]
    return Result({"running": True, **vars(progress), "nodes": nodes}, "\n".join(lines))


def _find(options: argparse.Namespace) -> tuple[dict[str, str], "Address"]:
    """The survey that the options mean, and the environment that reaches it."""
    from maps_bringup import addresses, network
    from maps_core.rig import load_rig
    from maps_runs.run import open_run

    run = open_run(options.run) if options.run else None
    rig = run.rig if run else load_rig(options.rig) if options.rig else None
    found = [
        address
        for name, address in addresses.running_surveys().items()
        if (not run or name == run.settings.id)
        and options.namespace in (None, address.namespace)
        and options.domain in (None, address.domain)
    ]
    spanning = [address for address in found if address.boards]
    if rig and rig.boards and (not run or spanning):
        # On any board but the first, the survey is not among this machine's.
        here = spanning[0] if len(spanning) == 1 else None
        address = here or addresses.claim_address(options.domain, options.namespace or "", boards=True)
        return network.boards_environment(rig, network.this_board(rig, None), address.domain), address
    if not found:
        raise _NotRunning(
            "no such survey is running on this machine; to continue one, run 'maps scan --resume RUN'"
        )
    if len(found) > 1 or spanning:
        raise UserError(
            "say which survey: give its run's folder, its --namespace, or --rig for a rig of several boards"
        )
    return network.private_environment(found[0].domain), found[0]
