"""An agent's log of where it has walked, by dead reckoning, and of the colours that it sensed there.

Positions are in the agent's own frame: heading 0 is along u and heading 1 along v, and a right turn adds 1.
An *entry* sums a few steps. A *leg* is the path from one contact with a wall to the next. Both are kept in
ring buffers, so entry e is at `e % MAX_ENTRIES`, and leg k at `k % MAX_LEGS`.
"""

from maps_swarm.kit import FORWARD, MAX_COLOURS, RIGHT, Record, helper, index_of

MAX_ENTRIES, MAX_LEGS = 2048, 64

PATH_LOG = {
    "heading": int,
    "u": int,
    "v": int,
    "steps": int,  # in the entry that is being filled
    "entries": int,  # finished so far
    "legs": int,  # finished so far
    "first_leg": int,  # the oldest that is kept
    "last_colour": int,
    "pairs": float,  # successive samples
    "changes": float,  # pairs whose colours differed
    "leg_starts": ("i4", MAX_LEGS),  # each leg's first entry; the next leg's is its end
    "leg_ticks": ("i4", MAX_LEGS),  # when each leg ended
    "leg_headings": ("u1", MAX_LEGS),  # the heading on which each leg met its wall
    "starts": ("f4", (MAX_ENTRIES, 2)),  # u and v at the start of each entry
    "counts": ("u1", (MAX_ENTRIES, MAX_COLOURS)),  # each entry's samples of each colour
}


@helper
def close_entry(me: Record) -> None:
    """Finish the current entry, if it has any steps, and forget the leg that the next one overwrites."""
    if not me.steps:
        return
    me.entries, me.steps = me.entries + 1, 0
    slot = me.entries % MAX_ENTRIES
    me.starts[slot, 0], me.starts[slot, 1] = me.u, me.v
    for colour in range(MAX_COLOURS):
        me.counts[slot, colour] = 0
    if me.entries - first_entry(me) >= MAX_ENTRIES:
        if me.first_leg < me.legs:
            me.first_leg += 1
        else:  # the leg in progress fills the whole log
            me.leg_starts[me.legs % MAX_LEGS] += 1


@helper
def log_move(me: Record, seen: Record, entry_steps: int) -> None:
    """Add this tick's move and sample. Call it first on every tick."""
    if seen.did == FORWARD:
        me.u += (me.heading == 0) - (me.heading == 2)
        me.v += (me.heading == 1) - (me.heading == 3)
        if seen.colour:
            me.counts[me.entries % MAX_ENTRIES, index_of(seen.colour)] += 1
            me.pairs += me.last_colour != 0
            me.changes += me.last_colour != 0 and me.last_colour != seen.colour
            me.last_colour = seen.colour
        me.steps += 1
        if me.steps == entry_steps:
            close_entry(me)
    elif seen.did:
        me.heading = (me.heading + (1 if seen.did == RIGHT else 3)) % 4


@helper
def close_leg(me: Record, tick: int) -> None:
    """Finish the current leg, at the wall ahead."""
    close_entry(me)
    me.leg_ticks[me.legs % MAX_LEGS], me.leg_headings[me.legs % MAX_LEGS] = tick, me.heading
    me.legs += 1
    me.first_leg = max(me.first_leg, me.legs - MAX_LEGS + 2)
    me.leg_starts[me.legs % MAX_LEGS] = me.entries


@helper
def forget_before(me: Record, tick: int) -> None:
    """Drop the legs that ended before this tick, but keep the last one."""
    while me.first_leg < me.legs - 1 and me.leg_ticks[me.first_leg % MAX_LEGS] < tick:
        me.first_leg += 1


@helper
def leg_entries(me: Record, leg: int) -> tuple[int, int]:
    """A leg's first entry, and the one after its last so far."""
    return me.leg_starts[leg % MAX_LEGS], me.leg_starts[(leg + 1) % MAX_LEGS] if leg < me.legs else me.entries


@helper
def first_entry(me: Record) -> int:
    """The oldest entry that is kept."""
    return me.leg_starts[me.first_leg % MAX_LEGS]


@helper
def change_rate(me: Record) -> float:
    """The share of successive samples that differ."""
    return me.changes / max(me.pairs, 1.0)


@helper
def rotated(u: float, v: float, quarters: int) -> tuple[float, float]:
    """A vector after some right turns."""
    if quarters & 1:
        u, v = -v, u
    return (-u, -v) if quarters & 2 else (u, v)


@helper
def displacement(me: Record, first: int, last: int, quarters: int) -> tuple[float, float]:
    """The counted steps from the start of one entry to that of another, after some right turns."""
    a, b = first % MAX_ENTRIES, last % MAX_ENTRIES
    return rotated(
        float(me.starts[b, 0] - me.starts[a, 0]), float(me.starts[b, 1] - me.starts[a, 1]), quarters
    )


@helper
def main_colour(me: Record, entry: int, colours: int) -> int:
    """The index of an entry's most common colour, or -1 if it has no sample."""
    best, most = -1, 0
    for colour in range(colours):
        if me.counts[entry % MAX_ENTRIES, colour] > most:
            best, most = colour, me.counts[entry % MAX_ENTRIES, colour]
    return best
