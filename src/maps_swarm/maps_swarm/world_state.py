"""The arrays that hold the state of the grid world. No honest agent can read them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

EMPTY, BORDER, BOX = -1, -2, -3  # values in `World.cells`; an occupied cell holds its agent's index
BLOCKER_RANGE = 5  # cells within which a blocker picks an agent to obstruct
TRAIL_TICKS = 300  # the first five minutes, over which distinct cells are counted
TRACE_POINTS = 96  # the times at which opinions are counted

# The world's record of one agent.
BODY = np.dtype(
    [
        ("cell", "i4"),  # index into the bordered grid
        ("heading", "u1"),  # east, south, west, north
        ("liar", "u1"),
        ("did", "u1"),  # its last move
        ("commit", "i1"),
        ("committed_at", "i4"),  # s
        ("lost", "?"),  # its ROS node died, so the episode does not wait for it to commit
        ("share", "f4"),  # the estimate that came with its commitment
        ("late", "i4"),  # the tick on which it starts
        ("target", "i4"),  # for a liar that is shown one: 1 + the index of an honest agent
        ("hunters", "i4"),  # how many liars have it as their target
        ("sensing_noise", "f8"),  # at the start
        ("random", "u8"),  # for its errors of motion
    ],
    align=True,
)

# What belongs to the whole world: its clock, settings, random stream and running totals.
SHARED = np.dtype(
    [
        ("tick", "i8"),
        ("truth", "i8"),  # the majority colour
        ("wrong", "i8"),  # the second most common colour
        ("colours", "i8"),
        ("change", "i8"),  # the tick on which those two colours swap places; 0 is never
        ("border", "i8"),  # the width of the grid's border
        ("stride", "i8"),  # cells in a row of the bordered grid
        ("strides", "i8", 4),  # the change of a cell's index for one step, by heading
        ("range", "i8"),  # 0 with no messages
        ("slip", "f8"),
        ("veer", "f8"),
        ("fade", "f8"),  # what each tick adds to the sensing noise
        ("message_noise", "f8"),
        ("message_loss", "f8"),
        # What fits in a message.
        ("value_levels", "f8"),  # 0 if a value is sent whole
        ("tag_mask", "u2"),
        ("sender_mask", "u4"),
        ("data_bits", "i8"),
        ("malformed", "i8"),  # messages dropped so far
        ("random", "u8"),
        ("limit", "i8"),  # the time limit, in ticks
        ("by_unanimity", "?"),  # end when all opinions agree; for strategies that never commit
        ("over", "?"),
        # Sums over the ticks of honest agents that have not committed.
        ("broadcast_counts", "i8", (2, 2)),  # by whether the opinion was right, and whether it was broadcast
        ("weighted_ticks", "i8"),  # the number of terms in the two sums below
        ("quorum_distance", "f8"),
        ("weight_distance", "f8"),
        ("trace_ticks", "i8", TRACE_POINTS),
        ("trace", "i8", (TRACE_POINTS, 2)),  # honest agents with a right opinion, and a right commitment
        ("traced", "i8"),  # rows of `trace` so far
    ],
    align=True,
)


class World(NamedTuple):
    """The whole state of the world. Grids are flattened, with a border as wide as any agent sees or hears."""

    shared: NDArray[Any]  # one SHARED record
    colours: NDArray[np.int8]
    cells: NDArray[np.int16]  # what occupies each cell
    bodies: NDArray[Any]
    trails: NDArray[np.int32]  # the cell of each agent after each of the first TRAIL_TICKS
    seen: NDArray[Any]
    acts: NDArray[Any]


def trace_ticks(limit: int, change: int = 0) -> NDArray[np.int64]:
    """The ticks on which opinions are counted. They are closest together at the start and after a change."""
    before = change * np.linspace(0, 1, TRACE_POINTS // 3 + 1)[1:] ** 2 if change else np.zeros(0)
    after = change + (limit - change) * np.linspace(0, 1, TRACE_POINTS - len(before) + 1)[1:] ** 3
    return np.ceil(np.concatenate([before, after])).astype(np.int64)
