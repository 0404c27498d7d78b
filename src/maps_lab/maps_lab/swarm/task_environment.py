"""The whole task as a PettingZoo environment: each honest agent chooses its moves, messages and commitment.

Keyword arguments are the settings of a `Trial`, such as `world="rough"`. The engine plays the liars, and the
trial's strategy only gives them their honest walk and their lie. docs/reference/swarm.md describes the
spaces.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from maps_core.errors import UserError
from maps_core.io.settings import plain
from maps_core.noise import keyed_rng
from maps_swarm.agents import decide
from maps_swarm.episode import Episode, Experiment
from maps_swarm.floors import palette
from maps_swarm.initial_state import message_layout
from maps_swarm.records import HONEST, INBOX_SIZE, LEFT, RIGHT
from maps_swarm.trial import Trial, parse
from maps_swarm.view import PALETTE, picture
from maps_swarm.world import observe, resolve

DEFAULTS = {"strategy": "silent-walker", "limit": 60, "message_bits": 8}
_ZOOMED_SIDE = 600  # pixels that `render` enlarges a small floor to, at most


def _byte_sizes(bits: int) -> list[int]:
    """How many values each byte of a field of this many bits can take."""
    return [2 ** min(bits - start, 8) for start in range(0, bits, 8)]


class SwarmTaskEnv(ParallelEnv):
    """Collective perception. An agent that has committed goes on acting, since its messages may help others.

    Its reward is 1 for a right commitment, and -1 for a wrong one or for none by the time limit. Each tick
    before it commits costs `time_cost` divided by the limit. On a floor that changes, each tick instead earns
    1 or -1 over the limit, by whether its current answer is right.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "maps_swarm_task_v0",
        "render_modes": ["rgb_array"],
        "render_fps": 15,
    }

    def __init__(self, render_mode: str | None = None, time_cost: float = 0.5, **trial: Any) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise UserError(f"render_mode: '{render_mode}' is unknown; use 'rgb_array'")
        self.render_mode, self.time_cost = render_mode, time_cost
        self.experiment = Experiment(chosen := parse(Trial, plain(DEFAULTS | trial)))
        self.possible_agents = [f"agent_{slot}" for slot in range(chosen.agents - chosen.liar_count)]
        self.agents: list[str] = []
        self._episode: Episode | None = None
        self._random = np.random.default_rng()
        self._colours = np.array(palette(chosen.colours))
        self._slots = min((2 * chosen.range + 1) ** 2 - 1, INBOX_SIZE)

        bits = message_layout(chosen.message_bits)
        self._levels = 2 ** min(bits.value, 8)
        self._tag, self._sender, self._data = map(_byte_sizes, (bits.tag, bits.sender, bits.data))
        self._sizes = np.array([4, 2, 1 + chosen.colours, self._levels, *self._tag, *self._data])
        message = 2 + len(self._tag) + len(self._sender) + len(self._data)
        observed = (11 + 2 * chosen.colours + self._slots * message,)
        arena = self.experiment.arena
        self.observation_spaces = {a: spaces.Box(-1, 1, observed, np.float32) for a in self.possible_agents}
        self.action_spaces = {agent: spaces.MultiDiscrete(self._sizes) for agent in self.possible_agents}
        most = max(arena.width, arena.height, chosen.colours, 3)
        self.state_space = spaces.Box(
            -1, most, (2 + 5 * arena.agents + arena.width * arena.height,), np.float32
        )

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    @property
    def episode(self) -> Episode:
        """The current episode, whose `outcome()` gives the usual measures."""
        if self._episode is None:
            raise UserError("no episode has begun; call reset() first")
        return self._episode

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Any], ...]:
        """Start an episode of a random scenario, or of the one that `options["scenario"]` names."""
        if seed is not None:
            self._random = keyed_rng("task", seed)
        scenarios = self.experiment.scenarios
        scenario = (options or {}).get("scenario") or scenarios[self._random.integers(len(scenarios))]
        if scenario not in scenarios:
            raise UserError(f"scenario: '{scenario}' is unknown; choose from env.experiment.scenarios")
        episode = self._episode = self.experiment.episode(scenario, int(self._random.integers(2**32)), 0)
        episode.world.shared["by_unanimity"] = False
        # Shuffled, since agents are numbered by their starting places, which a name must not give away.
        self._honest = self._random.permutation(np.flatnonzero(episode.roles["liar"] == HONEST))
        self.agents = list(self.possible_agents)
        return self._observe(), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        agents = self.agents
        if not agents:
            raise UserError("no episode is running; call reset() before step()")
        given, episode = self._checked(actions), self.episode
        world, limit = episode.world, self.experiment.trial.ticks
        decide(episode.minds, world.seen, world.acts)
        self._set_actions(given)
        waiting = world.bodies["commit"][self._honest] == 0
        resolve(world)

        answers = world.bodies["commit"][self._honest]
        scores = np.where(answers == episode.truth, 1.0, -1.0)
        rewards = waiting * (scores * ((answers != 0) | episode.over) - self.time_cost / limit)
        if self.experiment.trial.change:
            rewards = scores / limit
        timed_out = episode.over and bool(self.experiment.trial.change or not answers.all())
        observations = self._observe()
        self.agents = [] if episode.over else agents
        return (
            observations,
            dict(zip(agents, rewards.tolist(), strict=True)),
            dict.fromkeys(agents, episode.over and not timed_out),
            dict.fromkeys(agents, timed_out),
            {agent: {} for agent in agents},
        )

    def _checked(self, actions: Mapping[str, Any]) -> NDArray[np.int64]:
        for agent in self.agents:
            if np.shape(actions.get(agent, ())) != self._sizes.shape:
                raise UserError(
                    f"actions: give {len(self._sizes)} whole numbers for {agent}, as for each agent"
                )
        given = np.array([actions[agent] for agent in self.agents])
        if not ((given >= 0) & (given < self._sizes) & (given == np.floor(given))).all():
            raise UserError(f"actions: give whole numbers from 0, and below {self._sizes.tolist()}")
        return given.astype(np.int64)

    def _set_actions(self, given: NDArray[np.int64]) -> None:
        acts = np.zeros(len(given), self.episode.world.acts.dtype)
        acts["move"], acts["broadcast"] = given[:, 0], given[:, 1]
        acts["commit"] = acts["opinion"] = np.append(0, self._colours)[given[:, 2]]
        acts["sender"], acts["value"] = (
            self.episode.roles["id"][self._honest],
            2 * given[:, 3] / (self._levels - 1) - 1,
        )
        tag, data = np.hsplit(given[:, 4:], [len(self._tag)])
        acts["tag"], acts["data"][:, : len(self._data)] = tag @ 256 ** np.arange(len(self._tag)), data
        self.episode.world.acts[self._honest] = acts

    def _observe(self) -> dict[str, NDArray[np.float32]]:
        world = self.episode.world
        observe(world)
        seen, slots = world.seen[self._honest], self._slots
        heard = (np.arange(slots) < seen["heard"][:, None])[..., None]
        fields = [heard, seen["values"][:, :slots, None]]
        for name, sizes in (("tags", self._tag), ("senders", self._sender)):
            fields.append((seen[name][:, :slots, None] >> 8 * np.arange(len(sizes)) & 255) / 255)
        fields.append(seen["data"][:, :slots, : len(self._data)] / 255)
        parts = [
            np.where(seen["tick"] < 0, -1, seen["tick"] / self.experiment.trial.ticks)[:, None],
            seen["colour"][:, None] == self._colours,
            seen["did"][:, None] == np.arange(4),
            seen["ahead"][:, None] == np.arange(4),
            seen["open_side"][:, None] == (LEFT, RIGHT),
            world.bodies["commit"][self._honest, None] == self._colours,
            (np.concatenate(fields, axis=2) * heard).reshape(len(seen), -1),
        ]
        return dict(zip(self.possible_agents, np.hstack(parts, dtype=np.float32), strict=True))

    def state(self) -> NDArray[np.float32]:
        """The truth, for a centralised critic: the time, the majority colour, the agents and the floor.

        Each agent has its column, row, heading, whether it lies, and its commitment. The honest ones come
        first, in the order of their names.
        """
        episode = self.episode
        bodies, liars = episode.world.bodies, episode.roles["liar"] != HONEST
        agents = np.column_stack([*episode.places(), bodies["heading"], liars, bodies["commit"]])
        order = np.append(self._honest, np.flatnonzero(liars))
        clock = [episode.tick / self.experiment.trial.ticks, episode.truth]
        return np.concatenate([clock, agents[order].ravel(), episode.floor.ravel()], dtype=np.float32)

    def render(self) -> NDArray[np.uint8] | None:
        """The floor and the agents as an RGB picture, in the colours of `maps swarm watch`."""
        if self.render_mode is None:
            return None
        pixels = picture(self.episode, 1)
        zoom = max(_ZOOMED_SIDE // max(pixels.shape), 1)
        return np.array(PALETTE, np.uint8)[pixels.repeat(zoom, 0).repeat(zoom, 1)]
