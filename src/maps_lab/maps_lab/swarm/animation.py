"""Saves pictures as a GIF, for a report to show."""

import base64
import io
from collections.abc import Iterable, Mapping
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from maps_core.io.files import atomic_write

# A picture's pixels index this palette. The colours are Okabe and Ito's, as in the reports' figures.
WHITE, BLACK, GREY, PALE, BLUE, RED, GREEN, ORANGE = range(8)
_PALETTE = bytes.fromhex("ffffff 000000 8a929c d6eaf5 0072b2 d55e00 009e73 e69f00")
_GAP, _TITLE = 10, 18  # pixels between panels, and above them
_DELAY, _LAST_DELAY = 100, 2000  # ms


def blank(width: int, height: int) -> Image.Image:
    """A white picture with the palette."""
    picture = Image.new("P", (width, height), WHITE)
    picture.putpalette(_PALETTE)
    return picture


def disc(pen: ImageDraw.ImageDraw, x: float, y: float, radius: float, colour: int) -> None:
    """Draw a filled circle."""
    pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)


def save_animation(path: Path, frames: Iterable[Mapping[str, Image.Image]]) -> str:
    """Save frames that each have panels of one size, by title. Returns the GIF as a data URL, for a page."""
    pictures, font = [], ImageFont.load_default(12)
    for panels in frames:
        width, height = next(iter(panels.values())).size
        picture = blank(len(panels) * (width + _GAP), _TITLE + height + 1)
        pen = ImageDraw.Draw(picture)
        for index, (title, panel) in enumerate(panels.items()):
            left = index * (width + _GAP)
            picture.paste(panel, (left, _TITLE))
            pen.rectangle((left, _TITLE, left + width, _TITLE + height), outline=BLACK)
            pen.text((left, 1), title, BLACK, font)
        pictures.append(picture)
    file, (first, *rest) = io.BytesIO(), pictures
    delays = [_DELAY] * len(rest) + [_LAST_DELAY]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=delays, loop=0, optimize=False)
    atomic_write(path, file.getvalue())
    return f"data:image/gif;base64,{base64.b64encode(file.getvalue()).decode()}"
