"""Some of the swarm's agents, a node each. They are told the strategy and the arena, never the floor."""

import json
from collections.abc import Sequence

import numpy as np

from maps_interfaces.msg import SwarmAction, SwarmObservation
from maps_nodes import qos
from maps_nodes.parameters import Parser, declare
from maps_nodes.running import Loop
from maps_nodes.swarm import conversions
from maps_swarm.agents import decide
from maps_swarm.records import ACT, ROLE, SEEN
from maps_swarm.strategy import Arena, Liar, Strategy

MAX_INSPECTABLE = 32  # agents; the parameter services of more would slow discovery


class AgentNode:
    """One swarm agent: it answers each observation with an action."""

    def __init__(self, loop: Loop, index: int, strategy: Strategy, *, inspectable: bool) -> None:
        self._index, self._strategy = index, strategy
        self._roles, self._seen, self._acts = np.zeros(1, ROLE), np.zeros(1, SEEN), np.zeros(1, ACT)
        self._controllers = strategy.new_controllers(self._roles)
        self._liar: Liar | None = None
        self._last: SwarmAction | None = None
        node = loop.node(f"swarm_agent_{index}", inspectable=inspectable)
        declare(node, {"index": index})
        self._actions = node.create_publisher(SwarmAction, conversions.ACTIONS, qos.PERIODIC_OUT)
        node.create_subscription(
            SwarmObservation, conversions.observations_of(index), self._answer, qos.NEWEST_IN
        )

    def _answer(self, observation: SwarmObservation) -> None:
        if not self._last or (observation.episode, observation.tick) > (self._last.episode, self._last.tick):
            self._last = self._decide(observation)
        self._actions.publish(self._last)  # a repeated observation gets the same answer

    def _decide(self, observation: SwarmObservation) -> SwarmAction:
        if observation.role:
            conversions.read_role(observation, self._roles)
            role = observation.role[0]
            self._liar = (
                Liar(role.program, json.loads(role.options), self._strategy) if role.program else None
            )
            self._controllers = self._strategy.new_controllers(self._roles, self._liar)
            self._seen, self._acts = np.zeros(1, SEEN), np.zeros(1, ACT)
        conversions.read_observation(observation, self._seen[0])
        try:
            decide(self._controllers, self._seen, self._acts)
        except Exception as error:
            raise self._strategy.failure(error, self._liar) from None
        return conversions.action(self._index, observation, self._acts[0], self._strategy.arena)


def main(loop: Loop, arguments: Sequence[str]) -> None:
    parser = Parser("swarm_agents")
    parser.add_argument("--strategy", required=True)
    parser.add_argument("--options", type=json.loads, default={})
    parser.add_argument("--arena", type=json.loads, required=True)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--every", type=int, default=1)
    given = parser.parse_args(arguments)
    arena = Arena(**given.arena)
    strategy = Strategy(given.strategy, given.options, arena)
    for index in range(given.first, arena.agents, given.every):
        loop.check()
        AgentNode(loop, index, strategy, inspectable=arena.agents <= MAX_INSPECTABLE)
    loop.pause()
