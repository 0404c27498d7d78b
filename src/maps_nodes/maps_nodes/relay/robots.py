"""Some of the relay robots, a node each, with the hybrid method. They are told nothing of the field."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maps_interfaces.msg import RelayAction, RelayObservation
from maps_nodes import qos
from maps_nodes.parameters import Parser
from maps_nodes.relay import conversions
from maps_nodes.running import Loop
from maps_swarm.relay.robot import BEACON, DRIVE, METHODS, decide, new_states


class RobotNode:
    """One robot: it answers each observation with a command and its beacon."""

    def __init__(self, loop: Loop, state: NDArray[Any], radios: int) -> None:
        self._state, self._radios, self._index = state, radios, int(state["index"][0])
        self._last: RelayAction | None = None
        node = loop.node(f"relay_robot_{self._index}", inspectable=False)
        self._actions = node.create_publisher(RelayAction, conversions.ACTIONS, qos.PERIODIC_OUT)
        topic = conversions.observations_of(self._index)
        node.create_subscription(RelayObservation, topic, self._answer, qos.NEWEST_IN)

    def _answer(self, observation: RelayObservation) -> None:
        if not self._last or observation.tick > self._last.tick:
            self._last = self._decide(observation)
        self._actions.publish(self._last)  # a repeated observation gets the same answer

    def _decide(self, observation: RelayObservation) -> RelayAction:
        rssi, beacons = np.full((1, self._radios), np.nan, np.float32), np.zeros(self._radios, BEACON)
        for beacon, strength in zip(observation.beacons, observation.rssi, strict=True):
            conversions.read_beacon(beacon, beacons)
            rssi[0, beacon.sender] = strength
        drives, sent = np.array([(observation.touch, 0, False)], DRIVE), np.zeros(1, BEACON)
        decide(self._state, observation.tick, rssi, beacons, drives, sent, METHODS["hybrid"])
        _, turn, drive = drives.item()
        own = conversions.beacon(self._index, sent[0])
        return RelayAction(tick=observation.tick, turn=turn, drive=drive, beacon=own)


def main(loop: Loop, arguments: Sequence[str]) -> None:
    parser = Parser("relay_robots")
    parser.add_argument("--robots", type=int, required=True)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--every", type=int, default=1)
    given = parser.parse_args(arguments)
    states = new_states(given.robots, given.seed)
    for row in range(given.first, given.robots, given.every):
        loop.check()
        RobotNode(loop, states[row : row + 1], given.robots + 1)
    loop.pause()
