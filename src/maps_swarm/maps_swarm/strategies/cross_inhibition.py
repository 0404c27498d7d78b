"""Cross-inhibition, the rule by which honeybees choose a nest (Reina and colleagues, 2015).

An agent alternates between measuring the share of its own colour, and broadcasting that colour for a time in
proportion to it. It then takes the last message that it heard. If that is for another colour, it drops its
opinion. An agent with no opinion is recruited to the message's colour, or with the chance `discovery` takes
the most common colour of its own last samples. It never commits.
"""

from dataclasses import dataclass

from maps_swarm import bouncing
from maps_swarm.kit import (
    MAX_COLOURS,
    Record,
    announce,
    colour_at,
    colour_heard,
    exponential,
    helper,
    index_of,
    setting,
    uniform,
)

LIARS = {"sybil": {"pause": 2, "loudness": 0.4}, "ambush": {"lead": 4, "hold": 30}}  # the worst found

COMMITS = False
MANY_COLOURS = True
STATE = bouncing.STATE | {
    "until": int,  # the tick on which this phase ends
    "spreading": bool,  # whether it is in the second phase
    "counts": (int, MAX_COLOURS),  # this cycle's samples
    "heard": int,  # the colour of the last message in this phase
}


@dataclass(frozen=True)
class Settings:
    explore: float = setting(1200.0, unit="s", low=1, high=10_000)  # mean durations of the two phases
    spread: float = setting(5.0, unit="s", low=1, high=10_000)
    discovery: float = setting(1.0, low=0, high=1)
    walk: str = setting("bouncing", choices=bouncing.WALKS)
    run: float = setting(0.0, unit="cells", low=0, high=10_000)  # the mean run between turns


@helper
def _most_sampled(me: Record, colours: int) -> int:
    best = 0
    for index in range(1, colours):
        if me.counts[index] + uniform(me) - 0.5 > me.counts[best]:
            best = index
    return colour_at(best)


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    act.move = bouncing.chosen_walk(me, seen, settings)
    if seen.tick == 0:
        me.until = exponential(me, settings.explore)
    if me.spreading:
        for k in range(seen.heard):
            me.heard = colour_heard(seen, k, settings.colours)
    elif seen.colour:
        me.counts[index_of(seen.colour)] += 1
    if seen.tick >= me.until:
        me.spreading = not me.spreading
        if me.spreading:
            if not act.opinion and uniform(me) < settings.discovery:
                act.opinion = _most_sampled(me, settings.colours)
            quality = me.counts[index_of(act.opinion)] / max(me.counts.sum(), 1) if act.opinion else 0.5
            me.heard, me.until = 0, seen.tick + exponential(me, settings.spread * quality)
        else:
            if me.heard and me.heard != act.opinion:
                act.opinion = 0 if act.opinion else me.heard
            me.counts[:], me.until = 0, seen.tick + exponential(me, settings.explore)
    act.broadcast = me.spreading and act.opinion != 0
    announce(act, act.opinion, 1.0)


def lie(me: Record, seen: Record, act: Record, settings: Record) -> None:
    announce(act, seen.wrong, 1.0)
