"""W-MSR, the resilient consensus of LeBlanc, Zhang, Koutsoukos and Sundaram (2013), on the mean colour.

An agent's value starts as the mean of its own samples. In each round it collects the values of `neighbours`
different senders, drops up to `trim` of those above its own and up to `trim` of those below, and averages the
rest with its own. Agents meet one at a time here, so a round lasts until it has heard enough of them, as in
Saldaña and colleagues' sliding-window form (2017). After `rounds`, it commits to the sign of its value.
"""

from dataclasses import dataclass

from maps_swarm import bouncing
from maps_swarm.kit import Record, coin, helper, setting, sign
from maps_swarm.senders import MAX_SENDERS, SENDERS, slot_of

LIARS = {"sybil": {"hold": 1}, "ambush": {"lead": 4, "hold": 1}}  # the worst found

STATE = bouncing.STATE | SENDERS | {"samples": int, "lead": int, "round": int, "values": (float, MAX_SENDERS)}


@dataclass(frozen=True)
class Settings:
    explore: int = setting(1300, unit="s", low=1, high=1_000_000)  # how long it samples first
    neighbours: int = setting(5, low=1, high=MAX_SENDERS)
    trim: int = setting(3, low=0, high=MAX_SENDERS)  # F, the number of liars that a round tolerates
    rounds: int = setting(2, low=1, high=1000)
    patience: int = setting(3600, unit="s", low=1, high=1_000_000)  # the longest that all rounds may take
    walk: str = setting("bouncing", choices=bouncing.WALKS)
    run: float = setting(0.0, unit="cells", low=0, high=10_000)  # the mean run between turns


@helper
def trimmed_mean(me: Record, own: float, count: int, trim: int) -> float:
    """The mean of `own` and `count` of `me.values`, without the `trim` most extreme on each side."""
    total, kept = own, 1
    for k in range(count):
        value, further = me.values[k], 0
        for other in range(count):
            beyond = (me.values[other] - value) * sign(value - own)
            further += beyond > 0 or (me.values[other] == value and other < k)
        if value == own or further >= trim:
            total, kept = total + value, kept + 1
    return total / kept


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    act.move = bouncing.chosen_walk(me, seen, settings)
    act.broadcast = seen.tick >= settings.explore
    if not act.broadcast:
        me.samples += seen.colour != 0
        me.lead += seen.colour
        act.value = me.lead / max(me.samples, 1)
    elif not act.commit:
        for k in range(seen.heard):
            me.values[slot_of(me, seen.senders[k])[0]] = seen.values[k]
        if me.known >= settings.neighbours:
            act.value = trimmed_mean(me, act.value, min(me.known, MAX_SENDERS), settings.trim)
            me.known, me.round = 0, me.round + 1
    act.opinion, act.share = sign(act.value), (1 + abs(act.value)) / 2
    deadline = min(settings.explore + settings.patience, settings.ticks - 1)
    if not act.commit and (me.round >= settings.rounds or seen.tick >= deadline):
        act.commit = act.opinion or coin(me)
