"""An approximation of Shan and Mostaghim's distributed Bayesian hypothesis testing (2020).

The hypotheses are the white shares 0.05, 0.15, ... 0.95. Each agent samples at intervals, and its opinion is
the likelihood of each hypothesis. A leader multiplies the opinions of the agents that it meets, counting each
once, and decides when one hypothesis is probable enough. Every agent must commit here, so each is a leader. A
message carries the sender's mean and its number of samples, which determine its likelihoods.
"""

import math
from dataclasses import dataclass

from maps_swarm import bouncing
from maps_swarm.kit import Record, helper, setting, sign
from maps_swarm.senders import MAX_SENDERS, SENDERS, slot_of

LIARS = {"sybil": {"hold": 1}, "ambush": {"lead": 4, "hold": 1}}  # the worst found

HYPOTHESES = 10

STATE = (
    bouncing.STATE
    | SENDERS
    | {
        "samples": int,
        "lead": int,  # white samples minus black ones
        "due": int,  # the tick of the next sample
        "counts": (float, MAX_SENDERS),  # each sender's latest samples and lead
        "leads": (float, MAX_SENDERS),
    }
)


@dataclass(frozen=True)
class Settings:
    interval: int = setting(16, unit="s", low=2, high=1000)  # a tick to sense, and the rest to broadcast
    threshold: float = setting(0.99, low=0.1, high=1)  # the posterior probability at which it decides
    opinions: int = setting(25, low=0, high=MAX_SENDERS)  # the fewest senders that it decides on
    clip: float = setting(0.05, low=0, high=1)  # a limit on the size of a received mean; 1 is as published
    patience: int = setting(3600, unit="s", low=1, high=1_000_000)  # then it takes the likeliest hypothesis
    walk: str = setting("bouncing", choices=bouncing.WALKS)
    run: float = setting(0.0, unit="cells", low=0, high=10_000)  # the mean run between turns


@helper
def likeliest(samples: float, lead: float) -> tuple[float, float]:
    """The white share of the likeliest hypothesis, and its posterior probability from a uniform prior."""
    best, most, total = 0.5, -math.inf, 0.0
    for k in range(HYPOTHESES):
        share = (k + 0.5) / HYPOTHESES
        likelihood = ((samples + lead) * math.log(share) + (samples - lead) * math.log(1 - share)) / 2
        if likelihood > most:
            best, most, total = share, likelihood, total * math.exp(most - likelihood) + 1
        else:
            total += math.exp(likelihood - most)
    return best, 1 / total


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    act.move = bouncing.chosen_walk(me, seen, settings)
    if seen.colour:
        me.samples += 1
        me.lead += seen.colour
        me.due = seen.tick + settings.interval - 1
    act.broadcast = seen.tick < me.due
    act.value, act.tag = me.lead / max(me.samples, 1), min(me.samples, 2**16 - 1)
    if act.commit:
        return
    for k in range(seen.heard):
        slot = slot_of(me, seen.senders[k])[0]
        # No honest sender can have many more samples than the receiver has had time for.
        me.counts[slot] = min(seen.tags[k], seen.tick // settings.interval + 1)
        me.leads[slot] = me.counts[slot] * min(max(seen.values[k], -settings.clip), settings.clip)
    overdue = seen.tick >= min(settings.patience, settings.ticks - 1)
    if seen.colour or overdue:
        samples, lead = float(me.samples), float(me.lead)
        for slot in range(min(me.known, MAX_SENDERS)):
            samples, lead = samples + me.counts[slot], lead + me.leads[slot]
        act.opinion = sign(lead)
        if overdue or me.known >= min(settings.opinions, settings.agents // 2):
            white, probability = likeliest(samples, lead)
            if overdue or probability >= settings.threshold:
                act.commit, act.share = sign(white - 0.5), max(white, 1 - white)


def lie(me: Record, seen: Record, act: Record, settings: Record) -> None:
    """Claim as many samples as a receiver will believe."""
    act.tag = 2**16 - 1
