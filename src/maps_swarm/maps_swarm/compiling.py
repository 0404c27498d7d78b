"""Compiles swarm code with Numba, caches it on disk, and lets the engine call a strategy by its address."""

import functools
import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba import types
from numba.core import caching, cgutils, serialize
from numba.extending import intrinsic, register_jitable

from maps_swarm.array_checks import check_arrays_in

F = TypeVar("F", bound=Callable[..., Any])
_PACKAGE = Path(__file__).resolve().parent


def short_digest(content: bytes) -> str:
    """A hash of 16 hexadecimal digits."""
    return hashlib.blake2b(content, digest_size=8).hexdigest()


@functools.cache
def source_digest() -> str:
    """A hash of all the source files of this package."""
    return short_digest(b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py"))))


def _is_built_in(function: Callable[..., Any]) -> bool:
    return function.__module__.startswith(f"{_PACKAGE.name}.")


def helper(function: F) -> F:
    """Marks a function that compiled code, such as a strategy's `step`, may call."""
    if not _is_built_in(function):
        check_arrays_in(function)
    register_jitable(boundscheck=not _is_built_in(function))(function)
    return function


class _ChecksummedCode(caching.CompileResultCacheImpl):
    """Adds a checksum to cached machine code. Damaged code can unpickle, and then crash or run wrongly."""

    def reduce(self, result: Any) -> tuple[bytes, bytes]:
        content = serialize.dumps(super().reduce(result))
        return hashlib.blake2b(content).digest(), content

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        checksum, content = stored
        if hashlib.blake2b(content).digest() != checksum:
            raise ValueError("the cached code is damaged")
        return super().rebuild(context, pickle.loads(content))


class _RepairingCache(caching.FunctionCache):
    """Numba's cache, except that an empty or damaged file, as after a power cut, is compiled again."""

    _impl_class: Any = _ChecksummedCode

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # if the disk is full, the next run simply compiles again
            super().save_overload(signature, result)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use. Built-in code is cached on disk; a user's is not, and gets bounds checks.

    Numba notices an edit only in a function's own file, and would go on running old copies of helpers from
    other files. So the cache's folder is named after a hash of all the sources.
    """
    if not _is_built_in(function):
        check_arrays_in(function)
        return numba.njit(nogil=True, boundscheck=True)(function)
    return cached(numba.njit(nogil=True)(function), source_digest())


def cached(dispatcher: F, folder: str) -> F:
    """Keep a Numba function's machine code in this folder of the user's cache, where damage is repaired."""
    config: Any = numba.config
    usual = config.CACHE_DIR
    root = usual or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "maps/numba"
    config.CACHE_DIR = str(Path(root) / folder)
    try:
        compiler: Any = dispatcher
        compiler._cache = _RepairingCache(compiler.py_func)  # what cache=True does, with Numba's own class
        return dispatcher
    finally:
        config.CACHE_DIR = usual


def address(function: Any, *records: Any) -> int:
    """Compile a `compiled` function for these record types, and give the address that `call` takes."""
    arguments = tuple(numba.from_dtype(record) for record in records)
    function.compile(types.none(*arguments))
    result = function.overloads[arguments]
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


def _call(context: Any, target: Any, me: Any, seen: Any, act: Any, settings: Any) -> Any:
    """Call the function at an `address`, and propagate its exceptions.

    Numba passes a record as a bare pointer, so `me` and `settings` can be the addresses of records of any
    type. One compiled engine thus serves every strategy. With first-class functions it would be compiled
    again for each.
    """
    arguments = (types.voidptr, seen, act, types.voidptr)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        callee = builder.inttoptr(values[0], convention.get_function_type(types.none, arguments).as_pointer())
        state, constants = (builder.inttoptr(values[i], cgutils.voidptr_t) for i in (1, 4))
        passed = (state, values[2], values[3], constants)
        status, _ = convention.call_function(builder, callee, types.none, arguments, passed)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(types.uintp, types.uintp, seen, act, types.uintp), generate


call: Any = intrinsic(_call)
