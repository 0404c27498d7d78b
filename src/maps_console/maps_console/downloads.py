"""The files that the page offers: a run's results, its exports for a GIS, and the models made here."""

from dataclasses import dataclass
from pathlib import Path

from maps_console.arguments import Arguments
from maps_console.digging import dig_sheet
from maps_core.errors import UserError
from maps_core.io.files import read_bytes
from maps_runs.place import Place
from maps_runs.run import Run
from maps_runs.stored_map import read_map

_STORED = ("report.html", "map.csv", "detections.csv", "anomalies.csv", "summary.json", "truth.csv")
_MAX_BYTES = 300_000_000


@dataclass(frozen=True)
class Download:
    name: str
    content: str | bytes


def model_download(path: Path) -> Download:
    return Download(path.name, _content(path))


def run_download(run: Run, given: Arguments) -> Download:
    """`file` is a result's name, digs.csv, or `export` with a suffix that `maps export` knows."""
    name = given.text("file")
    if name in _STORED:
        return Download(f"{run.folder.name}-{name}", _content(run.folder / name))
    if name == "digs.csv":
        return Download(f"{run.folder.name}-{name}", dig_sheet(run))
    if not name.startswith("export."):
        raise UserError(f"'{name}' is not a file that the console offers")
    return _export(run, Path(run.folder.name + Path(name).suffix), given)


def _export(run: Run, name: Path, given: Arguments) -> Download:
    from maps_runs.gis.export import encode
    from maps_runs.gis.ground_map import ground_map

    place = run.place
    if given.given("latitude") or given.given("longitude") or place.on_earth is None:
        origin = given.number("latitude", -90, 90), given.number("longitude", -180, 180)
        place = place.updated(Place(origin, bearing_deg=given.number("bearing", -360, 360)))
    return Download(name.name, encode(ground_map(read_map(run), place), name))


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise UserError(f"{path}: there is no such file")
    return read_bytes(path, _MAX_BYTES)
