"""`maps replay` of many runs at once, each into a folder of its own."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from maps_core.io.files import check_names_differ, new_folder, subfolder_afresh
from maps_lab.preparing import check_replay, prepare_replay
from maps_lab.progress import collect
from maps_lab.simulate import replay
from maps_lab.workers import Workers
from maps_runs.run import open_run
from maps_runs.summary import Summary


def replay_each(
    paths: Sequence[Path],
    out: Path,
    workers: Workers,
    model: Path | None = None,
    without: Sequence[str] = (),
    soil: str | None = None,
) -> list[Summary]:
    """Replay each run into `out/NAME`, where NAME is its folder's. All are checked before any is begun."""
    sources = [open_run(path) for path in paths]
    check_names_differ([source.folder.name for source in sources])
    for source in sources:
        check_replay(source, model, without, soil)
    work = partial(_replay_one, new_folder(out), model and model.absolute(), without, soil)
    return collect("Replaying", workers.map(work, [source.folder for source in sources]), len(sources))


def _replay_one(
    out: Path, model: Path | None, without: Sequence[str], soil: str | None, path: Path
) -> Summary:
    source = open_run(path)
    run = prepare_replay(subfolder_afresh(out, path.name), source, model=model, without=without, soil=soil)
    return replay(run, source, quiet=True, jobs=1)
