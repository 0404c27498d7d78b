"""Changes a run's truth.csv. Each earlier version is kept in `earlier-truth/`, and can be restored."""

import re
from collections.abc import Sequence
from pathlib import Path

from maps_core.errors import UserError
from maps_core.io.files import atomic_write
from maps_core.scoring.truth import MAX_MINES, Mine, write_truth
from maps_runs.integrity import file_digest
from maps_runs.run import Run

EARLIER = "earlier-truth"


def truth_version(run: Run) -> str:
    """A digest of truth.csv, or "" if there is none. An edit names the version that it began from."""
    return file_digest(run.truth_path) if run.truth_path else ""


def earlier_truths(run: Run) -> dict[int, Path]:
    """The kept versions by their numbers, oldest first."""
    paths = (run.folder / EARLIER).glob("truth-*.csv")
    numbered = ((re.fullmatch(r"truth-([0-9]+)", path.stem), path) for path in paths)
    return dict(sorted((int(number[1]), path) for number, path in numbered if number))


def save_truth(run: Run, mines: Sequence[Mine], version: str) -> None:
    """Replace the truth with these mines, unless it has changed since `version`."""
    if len(mines) > MAX_MINES:
        raise UserError(f"that is more than the limit of {MAX_MINES} mines")
    draft = run.folder / ".truth.csv"
    try:
        write_truth(draft, mines)
        try:
            run.read_truth(draft)  # whatever a command would refuse is refused now
        except UserError as error:
            raise UserError(str(error).replace(str(draft), "truth.csv")) from None
        _replace(run, draft.read_bytes(), version)
    finally:
        draft.unlink(missing_ok=True)


def restore_truth(run: Run, number: int, version: str) -> None:
    """Put an earlier version back, byte for byte. The present one is kept in its turn."""
    if not (path := earlier_truths(run).get(number)):
        raise UserError(f"{run.folder / EARLIER}: it holds no version {number}")
    _replace(run, path.read_bytes(), version)


def _replace(run: Run, content: bytes, version: str) -> None:
    path = run.folder / "truth.csv"
    if version != truth_version(run):
        raise UserError(f"{path}: it was changed while you edited it; discard your changes, and edit again")
    if path.exists():
        if (present := path.read_bytes()) == content:
            return
        (run.folder / EARLIER).mkdir(exist_ok=True)
        atomic_write(run.folder / EARLIER / f"truth-{max(earlier_truths(run), default=0) + 1}.csv", present)
    atomic_write(path, content)
