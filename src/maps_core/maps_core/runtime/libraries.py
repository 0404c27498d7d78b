"""What to tell a user whose installation lacks a library. This module needs none itself."""

import importlib.util
import sys

from maps_core.errors import Fault

_CURE = "on a board run hardware/setup-board.sh, and elsewhere 'make setup'"


def explain_import(error: ImportError) -> str:
    """A failed import as one line, with the cure."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        return _missing(error.name)
    cause = next(iter(str(error).strip().splitlines()), "no cause is given")
    return f"a library does not load in {sys.executable} ({cause}); {_CURE}"


def require(*libraries: str) -> None:
    """Fail once, before anything starts, in place of every node that would import one of these."""
    for name in libraries:
        if importlib.util.find_spec(name) is None:
            raise Fault(_missing(name))


def _missing(name: str) -> str:
    return f"the library '{name}' is missing from {sys.executable}; {_CURE}"
