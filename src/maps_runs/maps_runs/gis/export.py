"""`maps export`: a map as a file for a GIS. Each format is a module in `formats`."""

from pathlib import Path

from maps_core import registry
from maps_core.errors import UserError
from maps_core.io.files import atomic_write
from maps_runs.gis.ground_map import GroundMap

_FORMATS = "maps_runs.gis.formats"


def export(ground: GroundMap, out: Path) -> None:
    """Write a new file, in the format that its suffix names."""
    if out.exists():
        raise UserError(f"{out}: it exists, and nothing is overwritten; name a new file")
    content = encode(ground, out)
    out.parent.mkdir(parents=True, exist_ok=True)
    atomic_write(out, content)


def encode(ground: GroundMap, name: Path) -> str | bytes:
    """The content of a file with this name."""
    formats = [registry.member(_FORMATS, each, "--out") for each in registry.members(_FORMATS)]
    writers = {suffix: each for each in formats for suffix in each.SUFFIXES}
    if name.suffix.lower() not in writers:
        raise UserError(f"{name}: its suffix names no format; use one of: {', '.join(writers)}")
    if (origin := ground.place.on_earth) is None:
        raise UserError(
            "the plot's place on Earth is unknown; give its corner with --origin LAT,LON, and --bearing"
        )
    return writers[name.suffix.lower()].encode(ground, origin)
