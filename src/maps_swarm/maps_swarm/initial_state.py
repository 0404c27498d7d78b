"""The start of an episode: the grid with the agents in their places, and each agent's role and faults."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from maps_core.errors import UserError
from maps_swarm.floors import Floor, leading_colours
from maps_swarm.records import ACT, BLACK, MIMIC, ROLE, SEEN, WHITE
from maps_swarm.trial import Trial
from maps_swarm.world_state import (
    BLOCKER_RANGE,
    BODY,
    BORDER,
    BOX,
    EMPTY,
    SHARED,
    TRAIL_TICKS,
    World,
    trace_ticks,
)


def new_world(trial: Trial, floor: Floor, commits: bool, random: Generator) -> World:
    """Build the grid, and put the agents in their starting places."""
    height, width = floor.shape
    border = max(trial.range, BLOCKER_RANGE)
    stride = width + 2 * border
    truth, wrong = leading_colours(floor)
    if not truth:  # a tied floor can come only from Python
        truth, wrong = BLACK, WHITE
    if trial.change:  # it starts with the two leading colours swapped, and ends as the scenario's name says
        floor = np.where(np.isin(floor, (truth, wrong)), truth + wrong - floor, floor)
        truth, wrong = wrong, truth
    colours = np.zeros((height + 2 * border, stride), np.int8)
    colours[border:-border, border:-border] = floor
    grid = np.full(colours.shape, BORDER, np.int16)
    grid[border:-border, border:-border] = np.where(floor, np.int16(EMPTY), np.int16(BOX))
    cells = grid.ravel()

    bodies = np.zeros(trial.agents, BODY)
    places = _starting_places(trial, floor, random)
    if trial.start == "random":
        bodies["heading"] = random.integers(4, size=trial.agents)
    bodies["cell"] = (places % height + border) * stride + places // height + border
    cells[bodies["cell"]] = np.arange(trial.agents)

    shared = np.zeros(1, SHARED)
    shared["truth"], shared["wrong"], shared["colours"] = truth, wrong, trial.colours
    shared["border"], shared["stride"], shared["strides"] = border, stride, (1, stride, -1, -stride)
    shared["random"] = random.integers(2**64, dtype=np.uint64)
    shared["limit"], shared["change"], shared["by_unanimity"] = trial.ticks, trial.change_tick, not commits
    shared["trace_ticks"] = trace_ticks(trial.ticks, trial.change_tick)
    _set_radio(shared, trial)
    trails = np.zeros((trial.agents, TRAIL_TICKS), np.int32)
    seen, acts = np.zeros(trial.agents, SEEN), np.zeros(trial.agents, ACT)
    return World(shared, colours.ravel(), cells, bodies, trails, seen, acts)


def _starting_places(trial: Trial, floor: Floor, random: Generator) -> NDArray[Any]:
    """A free cell for each agent, counted down each column in turn."""
    free = np.count_nonzero(floor)
    if trial.agents > free:
        raise UserError(f"agents: {trial.agents} do not fit on {free} free cells; use fewer")
    ranks = np.arange(trial.agents)
    if trial.start == "random":
        ranks = np.sort(random.choice(free, trial.agents, replace=False))
    return ranks if free == floor.size else np.flatnonzero(floor.T)[ranks]


class MessageLayout(NamedTuple):
    """The bits of each part of a message."""

    value: int
    tag: int
    sender: int
    data: int


def message_layout(bits: int) -> MessageLayout:
    """A message's bits go to the value up to 8, then the tag, the sender, the rest of the value, and data."""
    coarse, tag, sender, fine, data = np.diff(np.minimum(np.cumsum([0, 8, 16, 32, 24, bits]), bits)).tolist()
    return MessageLayout(coarse + fine, tag, sender, data)


def _set_radio(shared: NDArray[Any], trial: Trial) -> None:
    shared["range"] = trial.range if trial.messages else 0
    shared["message_noise"], shared["message_loss"] = trial.message_noise, trial.message_loss
    bits = message_layout(trial.message_bits)
    shared["value_levels"], shared["data_bits"] = 2**bits.value if bits.value < 32 else 0, bits.data
    shared["tag_mask"], shared["sender_mask"] = 2**bits.tag - 1, 2**bits.sender - 1


def new_roles(trial: Trial, world: World, follows: bool | None, random: Generator) -> NDArray[Any]:
    """Give each agent a random id and seed, and choose the liars.

    Agents are numbered by their starting places, so grouped liars are the last ones. Ids are random so that
    none reveals a liar. Unless it is None, `follows` overrides the trial's `liar_walk`.
    """
    roles = np.zeros(trial.agents, ROLE)
    roles["id"] = 1 + random.choice(2**32 - 1, trial.agents, replace=False)
    roles["seed"], roles["random"] = random.integers(2**64, size=(2, trial.agents), dtype=np.uint64)
    order = random.permutation(trial.agents) if trial.liar_placement == "mixed" else np.arange(trial.agents)
    liars, kind = order[trial.agents - trial.liar_count :], trial.liar_code
    roles["liar"][liars] = world.bodies["liar"][liars] = kind
    roles["follows"][liars] = kind == MIMIC or trial.liar_walk == "honest" if follows is None else follows
    roles["wrong"][liars] = 0 if kind == MIMIC else world.shared["wrong"][0]
    return roles


def add_faults(trial: Trial, world: World, random: Generator) -> None:
    """Give the agents their errors of motion, late starts and sensors. What is off draws no random number."""
    shared, bodies, roughness = world.shared, world.bodies, trial.roughness
    shared["slip"], shared["veer"], shared["fade"] = roughness.slip, roughness.veer, trial.sensing_fade / 3600
    bodies["sensing_noise"] = trial.sensing_noise
    if roughness.slip or roughness.veer:
        bodies["random"] = random.integers(2**64, size=trial.agents, dtype=np.uint64)
    if trial.latest_start:
        bodies["late"] = random.integers(trial.latest_start + 1, size=trial.agents)
    if trial.sensing_spread:
        bodies["sensing_noise"] += random.uniform(0, trial.sensing_spread, trial.agents)
