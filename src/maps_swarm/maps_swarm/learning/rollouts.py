"""Steps many training episodes at once, with one decision of the honest agents made by a learner.

The PettingZoo, Gymnasium and Stable-Baselines3 environments are thin wrappers of `Rollouts`. Equation numbers
are those of Wise, Hussein and El-Fiqi.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maps_core.errors import UserError
from maps_swarm.agents import Controllers, decide
from maps_swarm.compiling import compiled, helper
from maps_swarm.episode import Episode
from maps_swarm.learning.episode_sampler import EpisodeSampler
from maps_swarm.learning.learning_agent import perceive
from maps_swarm.learning.skills import BROADCAST, COMMIT, NAVIGATION, WEIGHTING
from maps_swarm.records import HONEST, Record
from maps_swarm.world import observe, resolve
from maps_swarm.world_state import World

EPSILON = 0.01  # avoids division by zero in equation 9; Wise et al. give no value
IDLE = -1.0  # fills the state of an agent that has committed
MAX_MEMORY = 4e9  # bytes


class _Learners(NamedTuple):
    """The learning agents' data, for the compiled step. Arrays are indexed by world and then by learner."""

    decision: int  # the one that is being learned
    settings: NDArray[Any]  # the strategy's settings, as one record
    records: NDArray[Any]  # the `me` of every agent, indexed by world and then by agent
    agents: NDArray[np.int64]  # each learner's index among the agents of its world
    actions: NDArray[np.float32]
    states: NDArray[np.float32]
    rewards: NDArray[np.float32]
    committed: NDArray[np.bool_]  # on this tick
    visited: NDArray[np.uint8]  # a bit for each cell, in skill 1


def _arrays(episode: Episode) -> tuple[NDArray[Any], ...]:
    """The arrays of an episode that are stacked, with a row for each world."""
    return *episode.world, episode.minds.roles, episode.minds.states, episode.minds.liar_states


@helper
def _world(worlds: World, k: int) -> World:
    """World `k` of a stack of worlds, as views of its arrays."""
    shared, colours, cells, bodies, trails, seen, acts = worlds
    return World(shared[k], colours[k], cells[k], bodies[k], trails[k], seen[k], acts[k])


@helper
def _controllers(stack: Controllers, k: int) -> Controllers:
    """The controllers of world `k`."""
    roles, states, settings, step, lie, liar_states, liar_settings, liar_step, stronger = stack
    return Controllers(
        roles[k], states[k], settings, step, lie, liar_states[k], liar_settings, liar_step, stronger
    )


@helper
def _visit(visited: NDArray[np.uint8], cell: int) -> bool:
    """Mark a cell as visited, and return whether it is new."""
    new = not visited[cell >> 3] & 1 << (cell & 7)
    visited[cell >> 3] |= 1 << (cell & 7)
    return new


@helper
def reward(decision: int, act: Record, truth: int) -> float:
    """The reward for broadcasting (equation 7), committing (8) or weighting opinions (9)."""
    if decision == BROADCAST:
        return -0.01 if not act.broadcast else 1.0 if act.opinion == truth else -2.0
    if decision == COMMIT:
        return -0.025 if not act.commit else 100.0 if act.commit == truth else -400.0
    right, wrong = (act.weight_white, act.weight_black) if truth > 0 else (act.weight_black, act.weight_white)
    return 1 / (act.weight_max - right + EPSILON) + 1 / (wrong + EPSILON)


@compiled
def _advance(worlds: World, controllers: Controllers, learners: _Learners, new_world: int) -> None:
    """Finish a tick in every world with the learners' actions, and compute the next states and rewards.

    If `new_world` is an index and not -1, only compute the first states of that world.
    """
    decision, records = learners.decision, learners.records
    first = 1 if decision == WEIGHTING else 0  # skill 4's state starts at the second entry of `belief`
    for k in range(len(records)) if new_world < 0 else range(new_world, new_world + 1):
        world, agents = _world(worlds, k), learners.agents[k]
        if new_world < 0:
            for slot in range(len(agents)):
                actions = records[k, agents[slot]].actions
                for n in range(learners.actions.shape[2]):
                    actions[decision, n] = learners.actions[k, slot, n]
            decide(_controllers(controllers, k), world.seen, world.acts)
            resolve(world)
        observe(world)
        shared = world.shared[0]
        for slot in range(len(agents)):
            index = agents[slot]
            me, body, act = records[k, index], world.bodies[index], world.acts[index]
            just_committed = body.commit != 0 and body.committed_at == shared.tick
            if decision == NAVIGATION:
                gained = 1.0 * _visit(learners.visited[k, slot], body.cell)  # equation 3
            else:
                gained = reward(decision, act, shared.truth)
            idle = body.commit != 0 and not just_committed
            learners.rewards[k, slot], learners.committed[k, slot] = 0.0 if idle else gained, just_committed
            if world.seen[index].tick >= 0:
                perceive(me, world.seen[index], act, learners.settings[0])
            for n in range(learners.states.shape[2]):
                state = me.surroundings[n] if decision == NAVIGATION else me.belief[first + n]
                learners.states[k, slot, n] = IDLE if idle else state


class Rollouts:
    """Parallel training episodes. The learners are all honest agents, or with `single_agent` one per world.

    `states`, `rewards` and `committed` are indexed by world and then by learner, and are overwritten on each
    tick.
    """

    def __init__(self, sampler: EpisodeSampler, worlds: int = 1, *, single_agent: bool = False) -> None:
        self.sampler, self.skill, trial = sampler, sampler.skill, sampler.trial
        strategy = sampler.experiment.strategy
        if self.skill.decision != COMMIT and trial.options["commit"].lower() != "never":
            raise UserError(f"commit: agents do not commit while learning skill {self.skill.name}; remove it")
        if worlds < 1:
            raise UserError(f"worlds: {worlds} is too few; give at least 1")
        self.learner_count = 1 if single_agent else trial.agents - trial.liar_count
        first, shape = sampler.next_episode(), (worlds, self.learner_count)
        bits = len(first.world.cells) // 8 + 1 if self.skill.decision == NAVIGATION else 0
        arrays = _arrays(first)
        size = worlds * (sum(array.nbytes for array in arrays) + self.learner_count * bits)
        if size > MAX_MEMORY:
            raise UserError(
                f"worlds: {size / 1e9:.0f} GB of memory is past the limit of {MAX_MEMORY / 1e9:g}; "
                "use fewer worlds, agents or cells"
            )
        self._stacks = [np.zeros((worlds, *array.shape), array.dtype) for array in arrays]
        self._learners = _Learners(
            self.skill.decision,
            strategy.settings,
            np.zeros(0),  # `_link` fills this in
            np.zeros(shape, np.int64),
            np.zeros((*shape, 2 if self.skill.decision == WEIGHTING else 1), np.float32),
            np.zeros((*shape, self.skill.inputs), np.float32),
            np.zeros(shape, np.float32),
            np.zeros(shape, np.bool_),
            np.zeros((*shape, bits), np.uint8),
        )
        self.episodes = [first] * worlds
        self._link()
        self.steps, self.total_reward = 0, 0.0  # summed over all learners so far
        self._limits = np.full(worlds, trial.ticks)
        self._started = False

    def _link(self) -> None:
        """Make the attributes that are views of the stacked arrays."""
        *grids, roles, states, liar_states = self._stacks
        first = self.episodes[0]
        self._worlds = World(*grids)
        self._controllers = first.minds._replace(roles=roles, states=states, liar_states=liar_states)
        learners = self._learners = self._learners._replace(records=states.view(first.strategy.state)[..., 0])
        self.states, self.rewards, self.committed = learners.states, learners.rewards, learners.committed
        self.over = self._worlds.shared["over"][:, 0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickling turns views into copies, so make them again."""
        vars(self).update(state)
        self._link()
        for k, episode in enumerate(self.episodes if self._started else ()):
            episode.world = _world(self._worlds, k)

    def vary_lengths(self, shortest: float) -> None:
        """Give the worlds time limits in a geometric series, from the trial's down to `shortest` minutes."""
        longest = self.sampler.trial.ticks
        self._limits = np.geomspace(longest, min(60 * shortest, longest), len(self._limits)).round()

    def reset(self, seed: int | None = None, *, stagger: bool = False) -> None:
        """Start a new episode in every world.

        `stagger` shortens each by a different amount, so that later episodes do not all start together.
        """
        if seed is not None:
            self.sampler.reseed(seed)
        for k in range(len(self.episodes)):
            self._reset_world(k)
        if stagger:
            limits = self._worlds.shared["limit"][:, 0]
            limits -= limits * np.arange(len(limits)) // len(limits)
        self._started = True

    def auto_reset(self) -> None:
        """Mark the agents that have just committed as idle, and start new episodes in finished worlds."""
        self.states[self.committed] = IDLE
        for k in np.flatnonzero(self.over).tolist():
            self._reset_world(k)

    def _reset_world(self, k: int) -> None:
        episode = self.episodes[k] = self.sampler.next_episode()
        for stack, array in zip(self._stacks, _arrays(episode), strict=True):
            stack[k] = array
        episode.world = _world(self._worlds, k)
        episode.world.shared["limit"] = self._limits[k]
        honest = np.flatnonzero(episode.roles["liar"] == HONEST)
        agents = self._learners.agents[k] = honest[: self.learner_count]
        self._learners.records["external"][k, agents] = 1 + self.skill.decision
        self._learners.visited[k] = 0
        _advance(self._worlds, self._controllers, self._learners, k)

    def step(self, actions: ArrayLike) -> None:
        """Play one tick in every world. If one is then `over`, call `auto_reset` or `reset` next."""
        if not self._started:
            raise UserError("the environment has not been reset; call reset() before step()")
        given, buffer = np.asarray(actions), self._learners.actions
        if given.size != buffer.size:
            raise UserError(f"actions: got {given.size} numbers; give {buffer.size}")
        if self.skill.decision == WEIGHTING:
            if not np.isfinite(given).all():
                raise UserError("actions: one is not a finite number; give two from -1 to 1 for each agent")
        elif not ((given >= 0) & (given < self.skill.outputs) & (given == given.astype(int))).all():
            raise UserError(f"actions: give each as a whole number from 0 to {self.skill.outputs - 1}")
        buffer[...] = given.reshape(buffer.shape)
        self.steps += int(np.count_nonzero(self.states[..., 0] != IDLE))
        _advance(self._worlds, self._controllers, self._learners, -1)
        self.total_reward += float(self.rewards.sum())
        for k in np.flatnonzero(self.over):
            self.sampler.record_performance(self.episodes[k])
