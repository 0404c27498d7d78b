"""Refuses two mistakes with arrays in a user's file, which Numba would miscompile or report with no line."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import ir
from numba.core.rewrites.registry import Rewrite, register_rewrite

_files: set[str] = set()  # the users' files; other code that Numba compiles is left alone


class ArrayMistake(Exception):
    """A mistaken assignment of an array. The message ends with its file and line."""


def check_arrays_in(function: Callable[..., Any]) -> None:
    """Have the assignments in this function's file checked when they are compiled."""
    _files.add(function.__code__.co_filename)


def _problem(statement: Any, typemap: Any) -> str | None:
    name, value, target = statement.attr, typemap[statement.value.name], typemap[statement.target.name]
    if not isinstance(value, types.Array) or not isinstance(target, types.Record):
        return None
    if not isinstance(field := target.typeof(name), types.Array):
        return f"'{name}' holds one number, but is given an array; choose an element, as in [0]"
    return None if field == value else f"'{name}' is an array; assign to its elements, as in .{name}[:] = ..."


class _CheckAssignments(Rewrite):
    """A Numba rewrite that changes nothing. It is the simplest way to see each statement with its types."""

    def match(self, function: Any, block: Any, typemap: Any, calltypes: Any) -> bool:
        if function.loc.filename in _files:
            for statement in block.find_insts(ir.SetAttr):
                if problem := _problem(statement, typemap):
                    raise ArrayMistake(
                        f'{problem}\nFile "{statement.loc.filename}", line {statement.loc.line}'
                    )
        return False


register_rewrite("after-inference")(_CheckAssignments)
