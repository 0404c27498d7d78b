"""Reading files with a limit on size, and writing files and folders without losing what is there."""

import errno
import fcntl
import itertools
import os
import shutil
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from maps_core.errors import UserError

_CURES = {
    errno.ENOSPC: "free some space",
    errno.EDQUOT: "free some space",
    errno.EFBIG: "raise the limit on a file's size, or use another disk",
    errno.EROFS: "mount the disk for writing, or use another",
    errno.EACCES: "check its permissions",
}


def new_folder(path: Path) -> Path:
    """Create the folder of an --out option, which must be new or empty. Returns its absolute path."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        if any(path.iterdir()):
            raise UserError(f"{path}: the folder is not empty, and nothing is overwritten; name a new one")
    except OSError as error:
        raise UserError(f"{path}: cannot be used as a folder ({error.strerror}); name another") from None
    return path.resolve()


def check_names_differ(names: Iterable[str]) -> None:
    """Refuse inputs whose results would share a folder, as they also would on a disk that ignores case."""
    for name, count in Counter(name.casefold() for name in names).most_common(1):
        if count > 1:
            raise UserError(f"{count} inputs are named '{name}', as their runs would be; rename them")


def subfolder_afresh(parent: Path, name: str) -> Path:
    """The place for one job's results, without whatever a killed worker left there.

    `parent` must come from `new_folder`, so that it holds nothing but this command's work.
    """
    if not parent.is_dir():
        raise UserError(f"{parent}: a worker cannot see it; name a folder that all workers share")
    if (parent / name).resolve().parent != parent:
        raise UserError(f"'{name}' cannot name a run; give the input by its own name")
    shutil.rmtree(parent / name, ignore_errors=True)
    return parent / name


def atomic_write(path: Path, content: str | bytes) -> None:
    """Write so that a power cut leaves the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)  # otherwise the error names no file, or the temporary one
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def lock_folder(folder: Path, refusal: str) -> ExitStack:
    """Lock a folder until the result is closed or this process ends.

    If another process holds the lock, raise `UserError` with the message `refusal`.
    """
    with ExitStack() as stack:
        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"{folder}: {refusal}") from None
        return stack.pop_all()


def explain(error: OSError) -> str:
    """An operating system error as one line: the path, the cause, and how to fix it if that is known."""
    if not error.strerror:
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    cure = f"; {_CURES[error.errno]}" if error.errno in _CURES else ""
    return f"{place}{error.strerror}{cure}"


def dated_folder(name: str, parent: Path = Path("runs")) -> Path:
    """A name in `parent` that is not taken, for a command that was given no --out."""
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (Path(parent, f"{stem}-{count}" if count > 1 else stem) for count in itertools.count(1))
    return next(path for path in names if not path.exists())


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a user's file. Raises `UserError` if it is unreadable or larger than `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}; check the path") from None
    if len(content) > limit:
        raise UserError(f"{path}: larger than the limit of {limit / 1e6:g} MB for this kind of file")
    return content
