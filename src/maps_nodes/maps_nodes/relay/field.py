"""The field node: it simulates the ground and the radio, in lock-step with the robots' nodes."""

import copy
import io
import json
import math
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from maps_core.errors import Fault
from maps_core.io.files import atomic_write
from maps_interfaces.msg import RelayAction, RelayObservation
from maps_nodes import qos
from maps_nodes.parameters import Parser, declare
from maps_nodes.relay import conversions
from maps_nodes.running import Loop
from maps_swarm.relay.deployment import PERIOD, play
from maps_swarm.relay.field import Field, Site, move, sense
from maps_swarm.trial import parse

_STARTUP = 90.0  # s for the robots to start
_RESEND = 0.25  # s
_REPORT_EVERY = 300  # ticks


class FieldNode:
    """Asks each working robot for its action. A robot whose node stops answering has failed."""

    def __init__(self, loop: Loop, robots: int, patience: float) -> None:
        self._loop, self._patience = loop, patience
        self.node = node = loop.node("relay_field")
        self._observations = {
            robot: node.create_publisher(
                RelayObservation, conversions.observations_of(robot), qos.PERIODIC_OUT
            )
            for robot in range(1, robots + 1)
        }
        profile = copy.copy(qos.PERIODIC_IN)
        profile.depth = max(profile.depth, 2 * robots)
        node.create_subscription(RelayAction, conversions.ACTIONS, self._take, profile)
        self._tick = 0
        self._unanswered: dict[int, RelayObservation] = {}
        self._answers: list[RelayAction] = []

    def _take(self, action: RelayAction) -> None:
        if action.tick == self._tick and self._unanswered.pop(action.beacon.sender, None):
            self._answers.append(action)

    def advance(self, field: Field, first: int, random: Generator) -> None:
        """Play `PERIOD` ticks, as `maps_swarm.relay.deployment.play` asks."""
        for tick in range(first, first + PERIOD):
            self._tick = tick
            sense(field, self._tick, random)
            self._ask(field)
            move(field, random)
        if first % _REPORT_EVERY == 0:
            print(f"Minute {first // 60}: {field.alive[1:].sum()} robots are working", file=sys.stderr)

    def _ask(self, field: Field) -> None:
        working = [robot for robot in self._observations if field.alive[robot]]
        self._unanswered, self._answers = {r: _observation(field, self._tick, r) for r in working}, []
        for _ in range(math.ceil((self._patience if self._tick else _STARTUP) / _RESEND)):
            for robot, message in self._unanswered.items():
                self._observations[robot].publish(message)
            if self._loop.wait(lambda: not self._unanswered, _RESEND):
                break
        else:
            if not self._answers:
                raise Fault("no robot answers; their processes have ended or hung")
            print(f"Robots {sorted(self._unanswered)} are silent, and count as failed", file=sys.stderr)
            field.alive[list(self._unanswered)] = False
        for action in self._answers:
            conversions.read_beacon(action.beacon, field.beacons)
            field.drives[action.beacon.sender - 1] = 0, action.turn, action.drive


def _observation(field: Field, tick: int, robot: int) -> RelayObservation:
    rssi = field.rssi[robot - 1]
    heard = np.flatnonzero(~np.isnan(rssi)).tolist()
    beacons = [conversions.beacon(sender, field.beacons[sender]) for sender in heard]
    touch = int(field.drives["touch"][robot - 1])
    return RelayObservation(tick=tick, touch=touch, beacons=beacons, rssi=rssi[heard].tolist())


def main(loop: Loop, arguments: Sequence[str]) -> None:
    parser = Parser("relay_field")
    parser.add_argument("--site", type=json.loads, default={})
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--patience", type=float, default=10)
    parser.add_argument("--out", type=Path, required=True, help="a NumPy .npz file for the history")
    given = parser.parse_args(arguments)
    site = parse(Site, given.site)
    field = FieldNode(loop, site.robots, given.patience)
    declare(field.node, vars(given))
    content = io.BytesIO()
    np.savez(content, **play(site, given.seed, field.advance)._asdict())
    atomic_write(given.out, content.getvalue())
