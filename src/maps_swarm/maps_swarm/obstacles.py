"""Puts obstacles on a floor: those of a picture, and square boxes at random places."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maps_core.errors import UserError
from maps_swarm.floors import Floor, leading_colours

BOX_SIDE = 5  # cells
_TRIES = 50  # for each box


def add_obstacles(floor: Floor, fixed: NDArray[np.bool_] | None, boxes: float, random: Generator) -> Floor:
    """The floor with 0 under the mask `fixed`, and under boxes that cover the share `boxes` of it.

    If the boxes leave the free cells tied, they are placed again.
    """
    if fixed is None and not boxes:
        return floor
    for _ in range(_TRIES):
        blocked = floor == 0 if fixed is None else fixed | (floor == 0)
        _place_boxes(blocked, round(boxes * floor.size / BOX_SIDE**2), random)
        if leading_colours(result := np.where(blocked, np.int8(0), floor))[0]:
            return result
    raise UserError("obstacles: no colour leads on the cells that they leave free; change the picture")


def _place_boxes(blocked: NDArray[np.bool_], count: int, random: Generator) -> None:
    """Add boxes to the mask. Each has free cells all round it, so that no box closes a way."""
    room, placed = np.subtract(blocked.shape, BOX_SIDE + 1), 0
    places = random.integers(room, size=(_TRIES * count, 2)) if room.min() > 0 else ()
    for row, column in places:
        surround = blocked[row : row + BOX_SIDE + 2, column : column + BOX_SIDE + 2]
        if not surround.any():
            surround[1:-1, 1:-1] = True
            if (placed := placed + 1) == count:
                break
    if placed < count:
        raise UserError(f"boxes: only {placed} of {count} fit on this floor; lower the share, or give 0")
