"""A Sybil attack: go where the honest agents go, and keep changing id so as to count as many senders."""

from maps_swarm.kit import Record
from maps_swarm.liars import _voice

FOLLOWS = True
Settings, SEARCH = _voice.Settings, _voice.SEARCH


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    _voice.disguise(me, seen, act, settings)
