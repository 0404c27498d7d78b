"""Bayes Bots (Ebert, Gauci, Mallmann-Trenn and Nagpal, 2020), with positive feedback.

Own and received observations count toward a Beta posterior on the white share. A message is the latest
observation with its index, or the decision once it is made. Ebert's own code also counts at most one
observation from each sender in 900 s, which `per_sender=900` does here.
"""

from dataclasses import dataclass
from statistics import NormalDist

from maps_swarm import bouncing
from maps_swarm.kit import Record, helper, setting, sign
from maps_swarm.senders import MAX_SENDERS, SENDERS, slot_of
from maps_swarm.strategy import Arena

LIARS = {"sybil": {"hold": 1}, "ambush": {"lead": 4, "hold": 1}}  # the worst found

RECENT = 16  # senders whose latest index is remembered; an index is broadcast for only one interval

STATE = (
    bouncing.STATE
    | SENDERS
    | {
        "count": int,
        "lead": int,  # white observations minus black ones
        "due": int,  # the tick of the next observation
        "senders": (int, RECENT),
        "indices": (int, RECENT),
        "oldest": int,
        "counted_at": ("i4", MAX_SENDERS),  # when each sender in SENDERS was last counted
    }
)


@dataclass(frozen=True)
class Settings:
    interval: int = setting(2, unit="s", low=2, high=1000)  # a tick to sense, and the rest to broadcast
    prior: int = setting(500, low=1, high=1_000_000)  # pseudo-counts of each colour
    threshold: float = setting(0.999, low=0.5, high=0.999999999)
    run: float = setting(0.0, unit="cells", low=0, high=10_000)  # the mean run between turns
    # The least time between one sender's counts.
    per_sender: int = setting(0, unit="s", low=0, high=1_000_000)
    walk: str = setting("published", choices=bouncing.WALKS)


def constants(settings: Settings, arena: Arena) -> dict[str, object]:
    return {"z": NormalDist().inv_cdf(settings.threshold)}


@helper
def is_new_observation(me: Record, sender: int, index: int) -> bool:
    """Whether this index differs from the sender's last one, which it then replaces."""
    for slot in range(RECENT):
        if me.senders[slot] == sender:
            is_new, me.indices[slot] = me.indices[slot] != index, index
            return is_new
    me.senders[me.oldest], me.indices[me.oldest] = sender, index
    me.oldest = (me.oldest + 1) % RECENT
    return True


@helper
def is_due(me: Record, sender: int, tick: int, per_sender: int) -> bool:
    """Whether a sender was last counted at least `per_sender` ticks ago. If so, it is counted now."""
    slot, is_new = slot_of(me, sender)
    if is_new or tick - me.counted_at[slot] >= per_sender:
        me.counted_at[slot] = tick
        return True
    return False


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    act.move = bouncing.chosen_walk(me, seen, settings)
    if seen.colour:
        me.count += 1
        me.lead += seen.colour
        me.due = seen.tick + settings.interval - 1
        act.value, act.tag = seen.colour, (act.tag + 1) % 2**16
    act.broadcast = seen.tick < me.due
    if not act.commit:
        for k in range(seen.heard):
            sender = seen.senders[k]
            if is_new_observation(me, sender, seen.tags[k]) and (
                not settings.per_sender or is_due(me, sender, seen.tick, settings.per_sender)
            ):
                me.count += 1
                me.lead += sign(seen.values[k])
        act.opinion = sign(me.lead)
        # The mass of Beta(a, b) above a half is that of Binomial(a + b - 1, 1/2) below a: nearly normal.
        if me.lead**2 > settings.z**2 * (2 * settings.prior + me.count - 1):
            act.commit = act.opinion
    act.value = act.commit or act.value


def lie(me: Record, seen: Record, act: Record, settings: Record) -> None:
    """Send a new observation as often as an honest agent could make one."""
    act.tag = seen.tick // settings.interval % 2**16
