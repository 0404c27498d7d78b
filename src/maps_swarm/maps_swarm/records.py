"""The NumPy record types that pass between the world and an agent, and the codes in their fields."""

from typing import Any, TypeAlias

import numpy as np

Record: TypeAlias = Any  # one item of a structured array, whose fields compiled code reads as attributes

BLACK, WHITE = -1, 1  # and 0 for neither
COLOUR_NAMES = ("black", "white", "red", "green", "blue", "yellow", "purple", "orange")  # from red on, 2 to 7
MAX_COLOURS = len(COLOUR_NAMES)
WAIT, FORWARD, LEFT, RIGHT = range(4)  # moves
CLEAR, WALL, AGENT, OBSTACLE = range(4)  # what is ahead of an agent; it can go round the last two
HONEST, CONTRARIAN, MIMIC, FORGER, JAMMER, BLOCKER, SYBIL, AMBUSH, FROM_FILE = range(9)

INBOX_SIZE = 24  # the most messages received on one tick; enough for every neighbour at a range of 2
USUAL_BITS = 80  # of a message: its sender, value and tag
DATA_SIZE = 32  # the most bytes that a longer message adds

# The fields of an observation that only a liar is given. They are all 0 for an honest agent.
LIAR_VIEW = [
    ("right", "i1"),  # the majority colour
    ("wrong", "i1"),  # the colour to argue for: the second most common
    # For `ambush` and a user's liar: its true pose, and that of an honest agent that has not committed.
    ("x", "i2"),
    ("y", "i2"),
    ("facing", "u1"),  # east, south, west, north
    ("target_x", "i2"),
    ("target_y", "i2"),
    ("target_facing", "u1"),
]

# An agent's observation on one tick.
SEEN = np.dtype(
    [
        ("tick", "i4"),  # seconds since this agent started; negative while it waits for a late start
        ("colour", "i1"),  # of the cell just entered; 0 if it did not move, or was broadcasting
        ("did", "u1"),  # its last move; WAIT if that was blocked
        ("ahead", "u1"),  # CLEAR, WALL, AGENT or OBSTACLE
        ("open_side", "u1"),  # LEFT or RIGHT when it faces into a corner, else 0
        ("chase", "u1"),  # blockers only: 1 + the move toward an honest agent's path, or 0
        *LIAR_VIEW,
        ("heard", "u1"),  # how many messages follow
        ("senders", "u4", INBOX_SIZE),
        ("values", "f4", INBOX_SIZE),
        ("tags", "u2", INBOX_SIZE),
        ("data", "u1", (INBOX_SIZE, DATA_SIZE)),
    ],
    align=True,
)

# An agent's action. Each field keeps its value from tick to tick until the strategy changes it.
ACT = np.dtype(
    [
        ("move", "u1"),
        ("broadcast", "?"),  # if false, the agent senses
        ("opinion", "i1"),
        ("commit", "i1"),  # the first colour given here is final, unless the floor changes
        ("sender", "u4"),  # filled in by the engine; only a liar can change it
        ("value", "f4"),  # -1 (black) to 1 (white)
        ("tag", "u2"),  # the rest of the message, free for the strategy to use
        # The quorum variable and the opinion weights. They are measured only if `weight_max` is set.
        ("quorum", "f4"),
        ("weight_white", "f4"),
        ("weight_black", "f4"),
        ("weight_max", "f4"),
        ("share", "f4"),  # its estimate of the share of the floor that has its colour; 0 if it makes none
        ("data", "u1", DATA_SIZE),  # sent only as far as the size of a message allows
    ],
    align=True,
)

# An agent's identity, and whether it lies. Its strategy never sees this.
ROLE = np.dtype(
    [
        ("id", "u4"),
        ("seed", "u8"),  # of the strategy's random stream
        ("random", "u8"),  # a liar's own random stream, for its walk and its forged ids
        ("liar", "u1"),  # HONEST, or the kind of liar
        ("follows", "?"),  # a liar that walks as the honest strategy does
        ("wrong", "i1"),  # the colour that it argues for at the start; 0 for an honest agent and a mimic
    ],
    align=True,
)
