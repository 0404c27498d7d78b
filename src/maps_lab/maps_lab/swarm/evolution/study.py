"""Evolves a controller for each number of camera sectors, in a fixed world and in varied ones."""

import itertools
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from maps_core.aliases import Floats
from maps_core.noise import keyed_rng
from maps_lab.optimisers import evolution_strategy, generations
from maps_lab.progress import collect
from maps_lab.workers import Workers
from maps_swarm.pushing.controllers import weights_shape
from maps_swarm.pushing.episodes import HAND_WRITTEN, distance
from maps_swarm.pushing.physics import World

FIRST_WORLD = World(
    friction=1.3, grip=0.5, wheel_bias=0, motor_noise=0.02, range_noise=0, camera_noise=0, delay=0
)
# It stands in for real robots. No controller is evolved or chosen in it.
SECOND_WORLD = World(
    friction=1.6, grip=0.3, wheel_bias=0.1, motor_noise=0.1, range_noise=0.1, camera_noise=0.2, delay=0.4
)
# Each generation's varied world is drawn uniformly between these two.
VARIED_WORLDS = (World(1.05, 0.2, 0, 0, 0, 0, 0), World(1.8, 0.8, 0.15, 0.15, 0.15, 0.3, 0.5))

FIXED, VARIED, BY_HAND, RANDOM = "fixed", "varied", "hand_written", "random"
CHILDREN = 200  # λ; the strategy keeps 30 as parents
_WEIGHT_LIMIT = 3.0


@dataclass(frozen=True)
class EvolutionConfig:
    """The size of the study."""

    sectors: tuple[int, ...] = (2, 3, 4, 8, 12, 24)
    generations: int = 45
    repeats: int = 4  # independent evolutions for each number of sectors and kind of world
    episodes: int = 40  # that score a controller, in each of the two worlds
    seed: int = 0


QUICK = EvolutionConfig(sectors=(2, 4, 24), generations=30, repeats=1, episodes=20)


class Controller(NamedTuple):
    """A controller, and the mean distance in metres that it pushed the boxes in each world."""

    kind: str
    sectors: int
    weights: Floats  # empty unless it was evolved
    learning: list[float]  # each generation's mean distance
    first: float
    second: float


def evolve(sectors: int, varied: bool, count: int, random: Generator) -> tuple[Floats, list[float]]:
    """Run the (30, 200) strategy for `count` generations, with one episode for each child.

    Returns the mean of the last parents, since the single best child is mostly the luckiest, and each
    generation's mean distance.
    """
    shape = weights_shape(sectors)

    def cost(children: Floats) -> list[float]:
        world = World(*random.uniform(*VARIED_WORLDS)) if varied else FIRST_WORLD
        return [-distance(child.reshape(shape), sectors, world, _seed(random)) for child in children]

    limits, learning = np.full(np.prod(shape), _WEIGHT_LIMIT), []
    for generation in generations(
        "evolution_strategy", cost, -limits, limits, budget=count * CHILDREN, size=CHILDREN, seed=random
    ):
        learning.append(-float(generation.population.costs.mean()))
    parents = generation.population.genes[evolution_strategy.select(generation.population)]
    return parents.mean(axis=0).reshape(shape), learning


def make_controller(config: EvolutionConfig, job: tuple[str, int, int]) -> Controller:
    """Evolve a controller, or take a baseline, and score it on starts that evolution did not see."""
    kind, sectors, _ = job
    random = keyed_rng("evolution", config.seed, *job)
    weights, learning = HAND_WRITTEN, list[float]()
    if kind in (FIXED, VARIED):
        weights, learning = evolve(sectors, kind == VARIED, config.generations, random)

    def play(world: World, seed: int) -> float:
        # The random baseline is a new network for each episode, drawn as the first generation is.
        drawn = random.uniform(-_WEIGHT_LIMIT, _WEIGHT_LIMIT, weights_shape(sectors))
        return distance(drawn if kind == RANDOM else weights, sectors, world, seed)

    seeds = [_seed(keyed_rng("box pushing test", config.seed, number)) for number in range(config.episodes)]
    first, second = (float(np.mean([play(w, seed) for seed in seeds])) for w in (FIRST_WORLD, SECOND_WORLD))
    return Controller(kind, sectors, weights, learning, first, second)


def run_study(config: EvolutionConfig, workers: Workers) -> list[Controller]:
    """All the evolved controllers, and the two baselines for each number of sectors."""
    jobs = [
        *itertools.product((FIXED, VARIED), config.sectors, range(config.repeats)),
        *itertools.product((BY_HAND, RANDOM), config.sectors, [0]),
    ]
    return collect("Controllers", workers.map(partial(make_controller, config), jobs), len(jobs))


def _seed(random: Generator) -> int:
    return int(random.integers(2**63))
