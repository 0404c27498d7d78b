"""The colours and caption of an episode, shared by the terminal, the animation and RViz."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from maps_swarm.episode import Episode
from maps_swarm.records import HONEST, MAX_COLOURS


class Status(IntEnum):
    """How an agent stands. Each value is an index into PALETTE, after the floor's black (0) and white (1)."""

    UNDECIDED = 2
    RIGHT = 3
    WRONG = 4
    LIAR = 5


PALETTE = (
    *((40, 40, 40), (225, 225, 225)),
    *((0, 114, 178), (0, 178, 115), (240, 170, 0), (220, 40, 60)),
    (140, 100, 60),  # an obstacle
    # The floor's further colours are pale, so that agents stand out.
    *((235, 175, 175), (175, 215, 175), (175, 195, 235), (235, 230, 160), (205, 175, 225), (240, 200, 150)),
)
_INDICES = np.array([0, 6, 1, *range(7, 5 + MAX_COLOURS)], np.uint8)  # into PALETTE, by a cell's code + 1


def statuses(episode: Episode) -> NDArray[np.uint8]:
    """Each agent's `Status`."""
    bodies = episode.world.bodies
    cases = [bodies["liar"] != HONEST, bodies["commit"] == 0, bodies["commit"] == episode.truth]
    return np.select(cases, [Status.LIAR, Status.UNDECIDED, Status.RIGHT], Status.WRONG).astype(np.uint8)


def picture(episode: Episode, shrink: int) -> NDArray[np.uint8]:
    """The floor and agents as indices into PALETTE, with a pixel for each `shrink` x `shrink` cells."""
    pixels = _INDICES[episode.floor[::shrink, ::shrink] + 1]
    columns, rows = episode.places()
    pixels[rows // shrink, columns // shrink] = statuses(episode)
    return pixels


def caption(episode: Episode) -> str:
    """The time, and the number of agents with each status."""
    undecided, right, wrong, liars = np.bincount(statuses(episode), minlength=len(PALETTE))[list(Status)]
    return (
        f"{episode.tick // 60}:{episode.tick % 60:02}  {undecided} undecided (blue), "
        f"{right} right (green), {wrong} wrong (amber), {liars} liars (red)"
    )
