"""Prepares and runs a survey on ROS, for `maps scan`, `maps demo` and the launch files."""

import contextlib
import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from maps_bringup import stored_runs
from maps_bringup.addresses import Address, claim_address
from maps_bringup.empty_runs import has_looks, new_run
from maps_bringup.graph import (
    ConsoleOptions,
    Equipment,
    board_graph,
    check_libraries,
    console_options,
    survey_graph,
)
from maps_bringup.network import this_board
from maps_bringup.options import from_values
from maps_bringup.processes import NodeSpec, run_graph
from maps_bringup.resources import hold_board, keep, take_held
from maps_core.errors import Fault, UserError, suggest
from maps_core.io.files import dated_folder, explain
from maps_core.rig import Rig, load_rig
from maps_lab.preparing import Order, check_order, prepare_survey
from maps_runs.run import Run
from maps_runs.summary import Counts, Summary


@dataclass(frozen=True)
class ScanOptions:
    """What to survey, and where its graph runs."""

    order: Order = field(default_factory=Order)
    out: Path | None = None  # by default, a dated folder under runs/
    resume: Path | None = None  # a run to continue; it keeps its settings, so only `order.wait` is used
    trust: Sequence[str] = ()  # with `resume`: agents that were believed faulty, and have been repaired
    board: str | None = None  # start only this board's nodes
    domain: int | None = None  # by default, a free one
    namespace: str = ""  # such as /left
    console: ConsoleOptions | None = None


def scan_options(values: Mapping[str, Any]) -> ScanOptions:
    """From the values of a command's options or of a launch file's arguments. It refuses those that clash."""
    if values.get("model") and values.get("no_model"):
        raise UserError("--model and --no-model contradict each other; give only one of them")
    for name in ("out", *Order.__dataclass_fields__):
        if values.get("resume") and name != "wait" and values.get(name):
            raise UserError(f"a resumed run keeps its own settings; leave out {name.replace('_', '-')}")
    return from_values(ScanOptions, values, order=from_values(Order, values), console=console_options(values))


def plan_scan(options: ScanOptions, *, quiet: bool = False) -> tuple[Run | None, list[NodeSpec]]:
    """Check the options, then create or reopen the run, and return it with its graph's processes.

    On a board other than the rig's first, which records nothing, the run is None.
    """
    trusted = sorted(set(options.trust))

    def claim(board: str | None, *, recording: bool = True) -> Address:
        check_libraries(recording=recording)
        return claim_address(options.domain, options.namespace, boards=board is not None)

    if options.resume:
        run, board = _resume(options.resume, options.board, trusted)
        address = claim(board)
    elif trusted:
        raise UserError("--trust: only a run that has begun has suspects; give --resume, or leave it out")
    else:
        order = options.order
        rig = load_rig(order.rig)
        board = _claim_board(rig, options.board, order.ground, order.emulate)
        if board and board != rig.boards[0].name:
            if options.console:
                raise UserError(
                    f"the console runs with the survey, on the first board, '{rig.boards[0].name}'"
                )
            inputs = check_order(order)
            files = order.rig.absolute(), inputs.files.get("model.json"), inputs.files.get("calibration.json")
            ground = inputs.files.get(inputs.settings.ground)
            equipment = Equipment(rig, *files, ground, order.weather, order.seed)
            return None, board_graph(equipment, claim(board, recording=False), board)
        address = claim(board)
        run = new_run(options.out or dated_folder("survey"), partial(prepare_survey, order=order))
        keep(stored_runs.lock_run(run))
    wait = options.order.wait or run.settings.wait
    return run, survey_graph(
        run, address, board=board, wait=wait, quiet=quiet, trusted=trusted, console=options.console
    )


def scan(options: ScanOptions) -> Summary | Counts:
    """Run the graph as child processes, and give the summary. However it ends, the run is left readable.

    A new run that ends before its first look is not kept, and its summary has only the counts.
    """
    run, specs = plan_scan(options, quiet=True)
    with take_held():
        if run is None:
            run_graph(specs)
            raise Fault("this board's nodes have ended")
        return _survey(run, specs, resumed=bool(options.resume))


def _survey(run: Run, specs: list[NodeSpec], *, resumed: bool) -> Summary | Counts:
    def how_to_resume() -> str:
        return f"; {_close(run)}" if resumed or has_looks(run) else ""

    try:
        label, status = run_graph(specs)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"interrupted{how_to_resume()}") from None
    if (label, status) != ("survey", 0):
        cause = "the survey did not finish" if label == "survey" and status > 0 else f"the {label} node died"
        raise Fault(cause + how_to_resume())
    if not resumed and not has_looks(run):
        cells = run.rig.plot.cells
        return Counts(cells=cells, unsurveyed=cells, looks=0, detections=[], candidates=[])
    if not (run.bag / "metadata.yaml").exists():
        try:
            return stored_runs.rebuild_results(run)
        except OSError as error:
            raise Fault(f"cannot write to {explain(error)}; then {run.resume_hint}") from None
    return json.loads((run.folder / "summary.json").read_text("utf-8"))


def _close(run: Run) -> str:
    """Write the results of an interrupted run, if possible. Returns a message on how to resume it."""
    try:
        stored_runs.rebuild_results(run)
    except OSError as error:
        return f"cannot write to {explain(error)}; then {run.resume_hint}"
    except UserError as error:
        print(f"maps: {error}", file=sys.stderr)
    return run.resume_hint


def _resume(folder: Path, board_name: str | None, trusted: list[str]) -> tuple[Run, str | None]:
    """Check, lock and prepare a run for resuming. Returns it with this machine's board."""
    run = stored_runs.open_run_folder(folder)
    for name in trusted:
        if name not in run.rig.names:
            raise UserError(f"--trust: the run has no agent '{name}'; {suggest(name, run.rig.names)}")
    with contextlib.ExitStack() as held:
        held.enter_context(stored_runs.lock_run(run))
        stored_runs.check_resumable(run)
        board = _claim_board(run.rig, board_name, run.ground_path, run.settings.emulated)
        if board and board != run.rig.boards[0].name:
            raise UserError(f"{run.folder}: resume it on the first board, '{run.rig.boards[0].name}'")
        run = stored_runs.prepare_resume(run, board)
        keep(held.pop_all())
    return run, board


def _claim_board(rig: Rig, name: str | None, ground: Path | None, emulate: bool) -> str | None:
    """Lock this machine's devices and return its board, or None if the whole rig runs here.

    A simulation runs wholly on this machine unless a board is named.
    """
    if name and emulate:
        raise UserError("the emulators serve one machine; leave out the board, or use a ground without them")
    devices = not ground and not emulate
    board = this_board(rig, name) if name or (rig.boards and devices) else None
    if (board or devices) and not hold_board(board):
        raise UserError("MAPS is already launched on this machine's devices; stop that first")
    return board
