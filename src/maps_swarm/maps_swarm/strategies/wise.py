"""The rules of Wise, Hussein and El-Fiqi, "Developing Decentralised Resilience to Malicious Influence".

An agent samples until it has as many cells as the arena's longer side. It then also broadcasts its opinion,
and averages those that it hears into its quorum variable γ. It commits when γ is near 0 or 1.
"""

from dataclasses import dataclass

from maps_swarm.kit import Record, setting, walk
from maps_swarm.quorum import WEIGHTINGS, commit_on_quorum, fuse
from maps_swarm.wise_rules import BROADCASTS, broadcasts, sample

LIARS = {"ambush": {"lead": 4}}  # the worst found

STATE = {"samples": int, "lead": int}  # the lead is white samples minus black samples


@dataclass(frozen=True)
class Settings:
    weighting: str = setting("static", choices=WEIGHTINGS)
    weight: float = setting(0.1, low=0.001, high=1)  # the greatest weight of a received opinion
    broadcast: str = setting("trained", choices=BROADCASTS)
    threshold: float = setting(0.05, low=0, high=0.5)  # commit when γ is this near to 0 or 1


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    act.move = walk(me, seen)
    if act.commit:
        return
    sample(me, seen, act)
    if me.samples >= max(settings.width, settings.height):
        fuse(seen, act, settings.weight, settings.weighting)
        act.broadcast = broadcasts(me, act, settings)
        commit_on_quorum(act, settings.threshold)
