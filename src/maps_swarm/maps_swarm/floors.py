"""Floors: grids of coloured cells, generated from a named layout or read from a picture.

A layout is a kind of pattern, such as `blobs`. A suite is a named set of layouts; `paper` holds those of
Wise, Hussein and El-Fiqi. A cell is WHITE, BLACK, one of the further colours, or 0 under an obstacle.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maps_core.errors import UserError
from maps_swarm.kit import colour_at, index_of
from maps_swarm.records import BLACK, COLOUR_NAMES, MAX_COLOURS, WHITE

MIN_SIDE, MAX_SIDE = 2, 4000

Floor = NDArray[np.int8]
Array = NDArray[Any]
# A layout takes the cells' columns and rows, the majority's share and a random generator. It returns a mask
# of the cells that have the majority colour.
Layout = Callable[[Array, Array, float, Generator], Array]


def _noise(x: Array, y: Array, random: Generator) -> Array:
    return random.random((y.size, x.size))


def _column_order(x: Array, y: Array) -> Array:
    """Each cell's rank from 0 to 1, counting down each column in turn."""
    return (x * y.size + y) / (x.size * y.size)


def _lowest(field: Array, ratio: float, random: Generator) -> Array:
    """A mask of the share `ratio` of cells with the lowest values. Ties are broken at random."""
    field = field + 1e-9 * random.random(field.shape)
    return field < np.quantile(field, ratio)


def _diagonal(x: Array, y: Array, ratio: float, random: Generator) -> Array:
    across, down = random.choice((-1, 1), 2)
    return _lowest(across * x + down * y + _noise(x, y, random), ratio, random)


def _blobs(sigma: Callable[[int], float]) -> Layout:
    """A layout of blurred noise. `sigma` gives the width of the blur from the floor's shorter side."""

    def layout(x: Array, y: Array, ratio: float, random: Generator) -> Array:
        import cv2

        size = sigma(min(x.size, y.size))
        coarse = max(size / 6, 1)  # large blobs are made small and enlarged, since a wide blur is slow
        noise = random.standard_normal((round(y.size / coarse), round(x.size / coarse)))
        smooth = cv2.GaussianBlur(noise, (0, 0), size / coarse, borderType=cv2.BORDER_REFLECT)
        return _lowest(cv2.resize(smooth, (x.size, y.size)), ratio, random)

    return layout


def _shape(field: Callable[[Array, Array, Generator], Array]) -> Layout:
    """A layout from a function of coordinates from -1 to 1. Its high or its low side is the majority."""

    def layout(x: Array, y: Array, ratio: float, random: Generator) -> Array:
        u, v = np.broadcast_arrays((2 * x + 1) / x.size - 1, (2 * y + 1) / y.size - 1)
        return _lowest(random.choice((-1, 1)) * field(u, v, random), ratio, random)

    return layout


def _wave(along: Array, random: Generator) -> Array:
    return np.sin(np.pi * (random.uniform(1.5, 8) * along + random.uniform(0, 2)))


_PAPER: dict[str, Layout] = {
    "scattered": lambda x, y, r, random: _noise(x, y, random) < r,
    "helpful-split": lambda x, y, r, random: _column_order(x, y) < r,
    "misleading-split": lambda x, y, r, random: _column_order(x, y) >= 1 - r,
}
_WIDE: dict[str, Layout] = {
    "helpful-split-transposed": lambda x, y, r, random: _column_order(y, x) < r,
    "misleading-split-transposed": lambda x, y, r, random: _column_order(y, x) >= 1 - r,
    "noisy-split": lambda x, y, r, random: (
        _noise(x, y, random) < np.where(x < 0.4 * x.size, r - 0.3, r + 0.2)
    ),
    "diagonal": _diagonal,
    "blobs": _blobs(lambda side: 6),
}
_SHAPES: dict[str, Layout] = {
    "disc": _shape(lambda u, v, random: np.hypot(u, v)),
    "frame": _shape(lambda u, v, random: np.maximum(abs(u), abs(v))),
    "corner": _shape(lambda u, v, random: np.maximum(u, v)),
    "cross": _shape(lambda u, v, random: np.minimum(abs(u), abs(v))),
    "stripes": _shape(lambda u, v, random: _wave(u, random)),
    "slanted-stripes": _shape(lambda u, v, random: _wave((u + v) / 2, random)),
    "chequers": _shape(lambda u, v, random: _wave(u, random) * _wave(v, random)),
    "rings": _shape(lambda u, v, random: _wave(np.hypot(u, v), random)),
    "continents": _blobs(lambda side: side / 8),
}
LAYOUTS = _PAPER | _WIDE | _SHAPES
SUITES = {"paper": tuple(_PAPER), "wide": tuple(_PAPER | _WIDE), "shapes": tuple(_SHAPES)}


def palette(colours: int) -> list[int]:
    """The codes of a floor's colours."""
    return [WHITE, BLACK, *range(2, colours)]


def colour_counts(floor: Floor) -> NDArray[np.int64]:
    """The number of free cells of each colour, by the colour's index."""
    last = index_of(max(int(floor.max()), WHITE))
    counts = np.zeros(MAX_COLOURS, np.int64)
    counts[: last + 1] = [np.count_nonzero(floor == colour_at(index)) for index in range(last + 1)]
    return counts


def leading_colours(floor: Floor) -> tuple[int, int]:
    """The most common colour of the free cells, or 0 if there is a tie, and the second most common."""
    counts = colour_counts(floor).tolist()
    first, second, *_ = sorted(range(MAX_COLOURS), key=lambda index: -counts[index])
    return colour_at(first) if counts[first] > counts[second] else 0, colour_at(second)


@dataclass(frozen=True)
class Scenario:
    """A kind of floor: a layout, with the majority's share and colour."""

    layout: str
    ratio: float  # the share of the majority colour
    colour: int  # of the majority
    colours: int = 2  # the others divide the rest of the floor equally

    @property
    def name(self) -> str:
        return f"{self.layout}-{self.ratio:g}-{COLOUR_NAMES[index_of(self.colour)]}"

    def draw(self, width: int, height: int, random: Generator) -> Floor:
        """Generate a floor. If a small one comes out with the wrong majority by chance, it is drawn again."""
        x, y = np.arange(width)[None, :], np.arange(height)[:, None]
        for _ in range(50):
            if leading_colours(floor := self._paint(x, y, random))[0] == self.colour:
                return floor
        raise UserError(
            f"ratios: {self.name} is tied on {width} x {height} cells; use a larger ratio or a larger floor"
        )

    def _paint(self, x: Array, y: Array, random: Generator) -> Floor:
        """Each further colour gets the cells that the same pattern gains at a greater ratio."""
        others = [colour for colour in palette(self.colours) if colour != self.colour]
        if len(others) > 1:
            random.shuffle(others)
        floor = np.full((y.size, x.size), others[-1], np.int8)
        ratios = np.linspace(self.ratio, 1, self.colours)[:-1].tolist()
        state = random.bit_generator.state
        for colour, ratio in reversed(list(zip([self.colour, *others[:-1]], ratios, strict=True))):
            random.bit_generator.state = state
            floor[LAYOUTS[self.layout](x, y, ratio, random)] = colour
        return floor


def read_floor(path: Path, colours: int = 2) -> Floor:
    """Read a picture as a floor, with a cell for each pixel.

    With more than two `colours`, the picture must have exactly that many. Its lightest is white and its
    darkest black, and the rest take the further codes from dark to light.
    """
    if colours == 2:
        floor = np.where(read_light_pixels(path), np.int8(WHITE), np.int8(BLACK))
    else:
        picture = _read(path)
        channels = picture.reshape(*picture.shape[:2], -1).astype(np.int64)
        packed = channels @ (1 << 16 * np.arange(channels.shape[2]))
        tones, first, inverse = np.unique(packed, return_index=True, return_inverse=True)
        if len(tones) != colours:
            raise UserError(f"{path}: it has {len(tones)} colours; save it as a PNG of exactly {colours}")
        codes = np.zeros(colours, np.int8)
        codes[np.argsort(_grey(picture).ravel()[first], kind="stable")] = [BLACK, *range(2, colours), WHITE]
        floor = codes[inverse].reshape(packed.shape)
    if not leading_colours(floor)[0]:
        raise UserError(f"{path}: the floor is tied between two colours; give one colour more pixels")
    return floor


def read_light_pixels(path: Path) -> NDArray[np.bool_]:
    """A mask of a picture's pixels that are lighter than mid-grey, or that have the lighter of two tones."""
    picture = _read(path)
    grey = _grey(picture)
    darkest, lightest = grey.min(), grey.max()
    two_tones = darkest < lightest and ((grey == darkest) | (grey == lightest)).all()
    light = grey > (darkest if two_tones else np.iinfo(picture.dtype).max / 2)
    if darkest < lightest and light.min() == light.max():
        side = "lighter" if light[0, 0] else "darker"
        raise UserError(f"{path}: all its tones are {side} than mid-grey; save it in black and white")
    return light


def _read(path: Path) -> Array:
    from maps_core.io.pictures import read_picture

    picture = read_picture(path, MAX_SIDE)
    height, width = picture.shape[:2]
    if min(width, height) < MIN_SIDE:
        raise UserError(f"{path}: {width} x {height} pixels; enlarge it to at least {MIN_SIDE} a side")
    return picture


def _grey(picture: Array) -> Array:
    return picture @ np.array([0.299, 0.587, 0.114], np.float32) if picture.ndim == 3 else picture
