"""The topologies of a particle swarm: which particles inform each one."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from maps_core.aliases import Floats, Integers
from maps_core.errors import UserError, suggest

# From the share of the search that is done and the positions, a row of indices for each particle: itself,
# and then its neighbours.
Topology: TypeAlias = Callable[[float, Floats], Integers]

TOPOLOGIES = ("global", "ring", "von_neumann", "gidn")
FIRST_NEIGHBOURS = 3  # b in the GIDN formula: how many neighbours a particle starts with


def growing(size: int, random: np.random.Generator, neighbours: Callable[[float, Floats], int]) -> Topology:
    """Each particle gains neighbours in its own random order. `neighbours` gives their number."""
    informants = np.argsort(random.random((size, size)) - np.eye(size), axis=1)
    return lambda done, swarm: informants[:, : 1 + neighbours(done, swarm)]


def gidn(size: int, random: np.random.Generator, gamma: float = 2.0) -> Topology:
    """At step t of T, each of the N particles has ⌊(t / T)^γ (N − b) + b⌋ neighbours."""
    room = size - FIRST_NEIGHBOURS
    return growing(size, random, lambda done, swarm: int(done**gamma * room) + FIRST_NEIGHBOURS)


def named(name: str, size: int, random: np.random.Generator) -> Topology:
    """One of `TOPOLOGIES`. The von Neumann grid wraps as a helix, so that it fits any number of particles."""
    if name not in TOPOLOGIES:
        raise UserError(f"topology: '{name}' is unknown; {suggest(name, TOPOLOGIES)}")
    if name == "gidn":
        return gidn(size, random)
    row = math.isqrt(size)
    offsets = {"global": list(range(size)), "ring": [0, -1, 1], "von_neumann": [0, -1, 1, -row, row]}[name]
    informants = (np.arange(size)[:, None] + offsets) % size
    return lambda done, swarm: informants
