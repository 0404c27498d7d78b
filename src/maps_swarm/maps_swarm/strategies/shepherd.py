"""An approximation of shepherd-assisted decisions (Hussein and Abbass, 2021), from a description alone.

All agents explore for the same time. A shepherd then gathers them, and each commits when its quorum variable
γ reaches a threshold. This world has no shepherd: the agents walk to a pen in the middle, as if a perfect
shepherd drove them.
"""

from dataclasses import dataclass

from maps_swarm.kit import AGENT, BLACK, WHITE, Record, setting, walk, wander
from maps_swarm.odometer import ODOMETER, exploring, offset, steer, toward, track
from maps_swarm.quorum import STATIC, commit_on_quorum, fuse

LIARS = {"ambush": {"lead": 4}}  # the worst found

STATE = ODOMETER | {"lead": int, "dodging": bool}


@dataclass(frozen=True)
class Settings:
    explore: int = setting(1200, unit="s", low=1, high=100_000)
    room: float = setting(9.0, unit="cells", low=1, high=10_000)  # the pen's area for each agent
    threshold: float = setting(0.05, low=0, high=0.5)  # commit when γ is this near to 0 or 1
    run: float = setting(0.0, unit="cells", low=0, high=10_000)  # the mean run between turns


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    track(me, seen, settings)
    if seen.tick < settings.explore:
        me.lead += seen.colour
        act.value = act.opinion = WHITE if me.lead > 0 else BLACK
        act.move, act.quorum = wander(me, seen, settings.run), 0.5
        return

    pen = (settings.room * settings.agents) ** 0.5
    if me.dodging or seen.ahead >= AGENT:
        act.move, me.dodging = walk(me, seen), seen.ahead >= AGENT
    elif not me.located:
        act.move = steer(me, exploring(me))
    else:
        first, second = offset(me, 0), offset(me, 1)
        first, second = (-first if abs(first) > pen else 0), (-second if abs(second) > pen else 0)
        act.move = steer(me, toward(me, first, second)) if first or second else wander(me, seen, pen / 2)
    act.broadcast = True
    if not act.commit:
        fuse(seen, act, 0.1, STATIC)
        commit_on_quorum(act, settings.threshold)
