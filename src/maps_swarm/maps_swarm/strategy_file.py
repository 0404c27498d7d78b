"""Loads a user's file of a strategy or a liar, and explains an error in it in one line."""

import importlib
import itertools
import re
import sys
import threading
import traceback
import types
from pathlib import Path

from maps_core.io.files import read_bytes
from maps_core.io.settings import MAX_BYTES

_loaded: dict[str, types.ModuleType] = {}  # by path
_numbers = itertools.count()
_loading = threading.Lock()


def load_module(path: str) -> types.ModuleType:
    """Run a user's file as a module. It is run again only when it, or a file that it imports, has changed."""
    file = Path(path).expanduser().absolute()
    source = read_bytes(Path(path).expanduser(), MAX_BYTES)
    with _loading:
        known = sources(_loaded[path]) if path in _loaded else {}
        if known.get(file) != source or any(not p.is_file() or p.read_bytes() != s for p, s in known.items()):
            _loaded[path] = _run(path, file, source)
        return _loaded[path]


def sources(module: types.ModuleType) -> dict[Path, bytes]:
    """The content of a user's module, and of the files beside it that it imports. A built-in has none."""
    return getattr(module, "__sources__", {})


def _run(path: str, file: Path, source: bytes) -> types.ModuleType:
    """Run the file with its folder on the import path.

    What it imports from there is then forgotten, so that an edit takes effect, and so that another folder may
    have a file of the same name.
    """
    module = types.ModuleType(f"swarm_strategy_{next(_numbers)}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # dataclasses and Numba look it up there
    files, before, writes_bytecode = {file: source}, set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(file.parent))
    sys.dont_write_bytecode = True  # Python takes cached bytecode for current if the edit was within a second
    importlib.invalidate_caches()
    try:
        exec(compile(source, path, "exec"), module.__dict__)
    finally:
        sys.path.pop()
        sys.dont_write_bytecode = writes_bytecode
        for name in sorted(set(sys.modules) - before):
            origin = Path(getattr(sys.modules[name], "__file__", None) or "")
            stem = file.parent.joinpath(*name.split("."))
            if origin in (stem.with_suffix(".py"), stem / "__init__.py"):
                files[origin] = origin.read_bytes()
                del sys.modules[name]
    vars(module)["__sources__"] = files
    return module


def explain_error(path: str, error: Exception) -> str:
    """Python's or Numba's error about a user's file, as one line that gives the line number and the cause."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", error.msg if isinstance(error, SyntaxError) else str(error))
    line = _line_number(path, error, text)
    causes = [part.strip() for part in text.splitlines() if part.strip() and not part.startswith("Failed in")]
    cause = re.sub(r"Record\(.*\)", "the record", " ".join(causes[: 1 + text.count("No implementation")]))
    if "Untyped global name" in cause and "function" in cause:
        cause = f"{cause.split(':')[0]} (put @helper above a function that 'step' calls)"
    if isinstance(error, KeyError) and not line:  # Numba reports a missing field as a bare KeyError
        cause = f"no field {text}; declare a field of 'me' in STATE, and a field of 'settings' in Settings"
        source = Path(path).expanduser().read_text("utf-8", "replace")
        if use := re.search(rf"\.{re.escape(text[1:-1])}\b", source):
            line = 1 + source.count("\n", 0, use.start())
    where = f"{path}:{line}" if line else path
    for file in list(sources(_loaded[path]))[1:] if path in _loaded else ():
        if imported := re.search(rf'{re.escape(file.name)}", line (\d+)', text):
            where = f"{file}:{imported[1]}"
    if mistake := re.search(
        r"(?:ArrayMistake: |^)([^\n]*an array[^\n]*; (?:choose|assign)[^\n]*)", text, re.MULTILINE
    ):
        return f"{where}: {mistake[1].strip().removeprefix('ArrayMistake: ')}"
    return f"{where}: does not compile: {cause[:200] or type(error).__name__}; fix the strategy"


def _line_number(path: str, error: Exception, text: str) -> int | None:
    """The line of the user's file that the error, Numba's message or the traceback points to."""
    if isinstance(error, SyntaxError):
        return error.lineno
    if quoted := re.search(rf'{re.escape(Path(path).name)}", line (\d+)', text):
        return int(quoted[1])
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if frame.filename == path), None)
