"""A table of the senders that an agent has heard, which several strategies share."""

from maps_swarm.kit import Record, helper

MAX_SENDERS = 128

SENDERS = {
    "known": int,  # how many ids it has recorded; past MAX_SENDERS, each replaces the oldest
    "ids": ("u4", MAX_SENDERS),
}


@helper
def slot_of(me: Record, sender: int) -> tuple[int, bool]:
    """The sender's index in the table, and whether it has just been added."""
    for slot in range(min(me.known, MAX_SENDERS)):
        if me.ids[slot] == sender:
            return slot, False
    slot = me.known % MAX_SENDERS
    me.ids[slot], me.known = sender, me.known + 1
    return slot, True
