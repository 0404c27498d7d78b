"""The digs and the known mines of a run, as the page shows and sends them."""

from datetime import UTC, datetime

from maps_console.arguments import Arguments
from maps_core.aliases import JsonObject
from maps_core.errors import UserError
from maps_core.scoring.truth import Mine
from maps_core.sheets import sheet_text
from maps_runs.dig_log import read_digs
from maps_runs.run import Run
from maps_runs.truth_edits import earlier_truths, truth_version


def records(run: Run) -> JsonObject:
    """What people have recorded of the plot. A file that cannot be read adds to `problems`."""
    found: JsonObject = {"digs": [], "mines": None, "problems": []}
    try:
        found["digs"] = [vars(dig) for dig in read_digs(run)]
    except UserError as error:
        found["problems"].append(str(error))
    try:
        found["mines"] = None if run.truth is None else list(map(_mine_payload, run.truth))
    except UserError as error:
        found["problems"].append(str(error))
    summary, truth = run.folder / "summary.json", run.truth_path
    return found | {
        "version": truth_version(run),
        "earlier": [
            {"number": number, "replaced": datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat()}
            for number, path in earlier_truths(run).items()
        ],
        "report_outdated": bool(
            truth and summary.exists() and truth.stat().st_mtime > summary.stat().st_mtime
        ),
    }


def mine_of(given: Arguments) -> Mine:
    """The inverse of `_mine_payload`. The truth file's own reader checks the ranges."""
    size = {"radius": given.number("diameter") / 2} if given.given("diameter") else {}
    return Mine(
        given.number("x"),
        given.number("y"),
        **size,
        depth=given.number("depth") if given.given("depth") else None,
        kind=" ".join(given.text("kind").split()),
        id=given.text("id"),
        fresh=given.flag("fresh") if given.given("fresh") else None,
        measured=bool(size),
    )


def dig_sheet(run: Run) -> str:
    """The findings as a CSV."""
    return sheet_text(
        ("x", "y", "found", "note", "time"), (list(vars(dig).values()) for dig in read_digs(run))
    )


def _mine_payload(mine: Mine) -> JsonObject:
    fields = {name: getattr(mine, name) for name in ("x", "y", "depth", "kind", "id", "fresh")}
    return fields | {"diameter": 2 * mine.radius if mine.measured else None}
