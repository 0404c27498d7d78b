"""An approximation of fuzzy confidence (Hussein, Elsawah and Abbass, 2020), from a description of it alone.

A fuzzy inference system sets an agent's confidence from its own observations, and it broadcasts its opinion
for a time proportional to that. It commits by its quorum variable γ. The fuzzy inputs and rules are our own.
"""

from dataclasses import dataclass

import numpy as np

from maps_swarm.kit import Record, setting, wander
from maps_swarm.quorum import STATIC, commit_on_quorum, fuse
from maps_swarm.strategy import Arena
from maps_swarm.wise_rules import sample

LIARS = {"ambush": {"lead": 4, "hold": 1}}  # the worst found

LEVELS = 11  # grid points along each of the two inputs
# Confidence (low, medium, high), by the clarity of the lead (rows) and how mixed the path was (columns). A
# clear lead on a path of one colour may be only one patch of a clustered floor.
RULES = ((0, 0, 0), (1, 2, 2), (0, 2, 2))

STATE = {"samples": int, "lead": int, "changes": int, "last": int, "until": int}


@dataclass(frozen=True)
class Settings:
    explore: int = setting(600, unit="s", low=1, high=10_000)
    spread: float = setting(600.0, unit="s", low=1, high=10_000)  # at full confidence
    threshold: float = setting(0.05, low=0, high=0.5)  # commit when γ is this near to 0 or 1
    run: float = setting(100.0, unit="cells", low=0, high=10_000)  # the mean run between turns


def constants(settings: Settings, arena: Arena) -> dict[str, object]:
    """Mamdani inference, worked out once for a grid of both inputs."""
    from skfuzzy import defuzz, trimf

    corners = ((0, 0, 0.5), (0, 0.5, 1), (0.5, 1, 1))
    confidence = np.linspace(0, 1, 21)
    inputs = np.array([trimf(np.linspace(0, 1, LEVELS), corner) for corner in corners]).T
    outputs = np.array([trimf(confidence, corner) for corner in corners])[np.array(RULES)]

    def infer(clarity: int, mixing: int) -> float:
        firing = np.minimum.outer(inputs[clarity], inputs[mixing])
        return defuzz(confidence, np.minimum(firing[..., None], outputs).max(axis=(0, 1)), "centroid")

    return {"confidence": [[infer(row, column) for column in range(LEVELS)] for row in range(LEVELS)]}


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    act.move = wander(me, seen, settings.run)
    if act.commit:
        return
    if seen.tick == 0:
        me.until = settings.explore
    sample(me, seen, act)
    if seen.colour:
        me.changes += seen.colour == -me.last
        me.last = seen.colour
    if seen.tick >= me.until and me.samples:
        clarity, mixing = abs(me.lead) / me.samples, min(2 * me.changes / me.samples, 1.0)
        confidence = settings.confidence[round(clarity * (LEVELS - 1)), round(mixing * (LEVELS - 1))]
        act.broadcast = not act.broadcast
        me.until = seen.tick + (round(settings.spread * confidence) if act.broadcast else settings.explore)
    fuse(seen, act, 0.1, STATIC)
    commit_on_quorum(act, settings.threshold)
