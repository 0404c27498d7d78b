"""Removes the folder of a new run that ended before its first look."""

import contextlib
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from maps_bringup import resources
from maps_core.errors import UserError
from maps_runs.run import Run

# What a graph adds to the folder that it was given.
_OUTPUTS = (
    "bag",
    "emulators",
    "map.csv",
    "detections.csv",
    "anomalies.csv",
    "report.html",
    "summary.json",
    "looks.npz",
)


def new_run(out: Path, prepare: Callable[[Path], Run]) -> Run:
    """Make a run with `prepare`. When its graph ends it is removed, unless it has a look or a user's file."""
    made = [folder.absolute() for folder in (out, *out.parents) if not os.path.lexists(folder)]
    run = prepare(out)
    resources.at_end(partial(_remove_if_empty, run, _input_files(run), made))
    return run


def has_looks(run: Run) -> bool:
    """Whether the run has recorded a look. An unreadable bag may hold some, so it counts as True."""
    try:
        return next(run.samples(), None) is not None
    except (UserError, OSError):
        return True


def _input_files(run: Run) -> dict[Path, int]:
    """Each file that is not the graph's own, with the time of its last change."""
    tops = [path for path in run.folder.iterdir() if path.name not in _OUTPUTS]
    return {path: path.lstat().st_mtime_ns for top in tops for path in (top, *top.rglob("*"))}


def _remove_if_empty(run: Run, given: dict[Path, int], made: list[Path]) -> None:
    with contextlib.suppress(OSError):  # what cannot be removed stays, as does a folder that others use
        if _input_files(run) != given or has_looks(run):  # the user may have added a file while it waited
            return
        for path in run.folder.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        print(f"No look was taken, so no run is kept in {run.folder}", file=sys.stderr)
        for folder in made:
            folder.rmdir()
