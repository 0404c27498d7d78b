"""The runs folder. Every path that the console reads or writes comes from here, and lies inside it."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from maps_core.aliases import JsonObject
from maps_core.errors import UserError
from maps_core.io import settings
from maps_core.io.files import explain, read_bytes
from maps_runs.run import Run, open_run
from maps_runs.stored_map import MAX_RUNS
from maps_runs.truth_edits import EARLIER

MODELS = "models"
_MAX_DEPTH = 3  # of a run below the runs folder
_MAX_SUMMARY = 50_000_000  # bytes
_MODEL_NAME = re.compile(r"\w[\w .-]{0,63}")
_NEVER_READ = "emulators"  # a running survey's link to a temporary folder

Stamp = tuple[tuple[str, int, int], ...]
"""The name, size and time of change of some files. It is the key for caching what they hold."""


class RunsFolder:
    def __init__(self, path: Path) -> None:
        """The folder is made if it does not exist."""
        if (path / "run.json").exists():
            raise UserError(f"{path}: that is one run; give the folder that holds it")
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"{path}: cannot be used as a folder ({error.strerror}); name another") from None
        self.root = path.resolve()

    def names(self) -> list[str]:
        """Each run's path from the root, with slashes."""
        return [path.relative_to(self.root).as_posix() for path in self._walk(self.root, _MAX_DEPTH)]

    def run(self, name: str) -> Run:
        """Open a run, unless it or anything that is read from it leads out of the folder."""
        folder = self.root / name
        if "\0" in name or Path(name).is_absolute() or ".." in Path(name).parts or not self._holds(folder):
            raise UserError(f"{name}: it lies outside the runs folder; copy the run into {self.root}")
        if not _is_run(folder):
            raise UserError(f"{name}: there is no such run in {self.root}")
        for path in _entries(folder):
            if not self._holds(path) or (path.exists() and not (path.is_file() or path.is_dir())):
                where = path.relative_to(self.root)
                raise UserError(f"{where}: it is not a file inside the runs folder; replace it with a copy")
        # `open_run` takes a folder of this name for the bag of the run around it, which was not checked.
        if folder.resolve().name == "bag":
            raise UserError(f"{name}: a run cannot be named 'bag'; rename it")
        run = _opened(folder.resolve(), stamp(folder, "run.json"))
        return Run(run.folder, run.bag, run.settings)  # a new one, since a `Run` keeps its truth and place

    def name_of(self, run_id: str) -> str | None:
        """The name of the run with this id, if it is in the folder."""
        for name in self.names():
            with contextlib.suppress(UserError, OSError):
                path = self.root / name / "run.json"
                text = read_bytes(path, settings.MAX_BYTES) if self._holds(path) and path.is_file() else b""
                # Searching the text first saves parsing the settings of every run.
                if run_id.encode() in text and self.run(name).settings.id == run_id:
                    return name
        return None

    def listing(self) -> list[JsonObject]:
        """A line about each run, newest first. One that cannot be opened has a `problem`."""
        if len(names := self.names()) > MAX_RUNS:
            raise UserError(f"{self.root}: more than the limit of {MAX_RUNS} runs; open a folder inside it")
        lines: list[JsonObject] = []
        for name in names:
            try:
                run = self.run(name)
                lines.append(facts(name, run) | _counts(run.folder, stamp(run.folder, "summary.json")))
            except (UserError, OSError) as error:
                problem = explain(error) if isinstance(error, OSError) else str(error)
                lines.append({"name": name, "started": "", "problem": problem})
        return sorted(lines, key=lambda line: line["started"], reverse=True)

    def models(self) -> list[str]:
        """The names of the models that were made here, newest first."""
        folder = self.root / MODELS
        paths = folder.glob("*.json") if self._holds(folder) else ()
        usable = [path for path in paths if self._holds(path) and path.is_file()]
        newest = sorted(usable, key=lambda path: path.stat().st_mtime_ns, reverse=True)
        return [path.stem for path in newest if _MODEL_NAME.fullmatch(path.stem)]

    def model_path(self, name: str) -> Path:
        """Where the model of this name is, or would be."""
        if not _MODEL_NAME.fullmatch(name := name.removesuffix(".json")):
            raise UserError("a model's name has up to 64 letters, digits, spaces, dots, - or _")
        path = self.root / MODELS / f"{name}.json"
        # `atomic_write` goes through a draft, and would follow a link of the draft's name.
        if not (self._holds(path) and self._holds(path.with_name(f".{path.name}.part"))):
            raise UserError(f"{MODELS}/{path.name}: it leads outside the runs folder; remove the link")
        return path

    def _holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.root)

    def _walk(self, folder: Path, depth: int) -> Iterator[Path]:
        with contextlib.suppress(OSError):  # a folder that cannot be read has no run to show
            for path in sorted(folder.iterdir()):
                if path.name.startswith(".") or not self._holds(path) or not os.access(path, os.X_OK):
                    continue
                if _is_run(path):
                    yield path
                elif depth > 1 and path.is_dir() and not path.is_symlink():
                    yield from self._walk(path, depth - 1)


def stamp(folder: Path, *patterns: str) -> Stamp:
    found = {path.name: path.stat() for pattern in patterns for path in folder.glob(pattern)}
    return tuple(sorted((name, status.st_size, status.st_mtime_ns) for name, status in found.items()))


def facts(name: str, run: Run) -> JsonObject:
    """What is known of a run before it has any results."""
    chosen, plot = run.settings, run.rig.plot
    return {
        "name": name,
        "id": chosen.id,
        "started": chosen.started,
        "simulated": chosen.simulated,
        "judged": bool(chosen.model),
        "source": "imported" if chosen.imported else "replayed" if chosen.replays else "surveyed",
        "size": [plot.width, plot.length],
        "cells": plot.cells,
    }


def _is_run(folder: Path) -> bool:
    return os.path.lexists(folder / "run.json") or os.path.lexists(folder / "bag" / "metadata.yaml")


def _entries(folder: Path) -> Iterator[Path]:
    """All that may be read or written in a run. Each folder is given before it is entered."""
    yield from (path for path in folder.iterdir() if path.name != _NEVER_READ)
    for inner in filter(Path.is_dir, (folder / "bag", folder / EARLIER)):
        yield from inner.iterdir()


@lru_cache(MAX_RUNS)
def _opened(folder: Path, _: Stamp) -> Run:
    return open_run(folder)


@lru_cache(MAX_RUNS)
def _counts(folder: Path, _: Stamp) -> JsonObject:
    try:
        summary = json.loads(read_bytes(folder / "summary.json", _MAX_SUMMARY))
        return {"detections": len(summary["detections"]), "unsurveyed": int(summary["unsurveyed"])}
    except (ValueError, LookupError, TypeError, RecursionError, OverflowError):
        return {}
