"""The console's node: it relays a survey's updates to the console, and the operator's commands back.

Its one argument is the descriptor of a socket that leads to its parent process. It only listens and calls
the survey's services, so the survey goes on whatever becomes of it.
"""

import contextlib
import os
import queue
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from visualization_msgs.msg import MarkerArray

from maps_core.io.settings import loads
from maps_core.runtime.supervisor import OperatorCommand
from maps_core.runtime.updates import AgentReport, Cells, Detections, Head, Reply, Setup, Update
from maps_interfaces import msg
from maps_nodes import qos
from maps_nodes.messages import message_class
from maps_nodes.names import scoped
from maps_nodes.remote import command_client, progress_of, send_command
from maps_nodes.running import Loop
from maps_runs.bag import conversions, topics
from maps_runs.bag.robot_description import GANTRY_JOINTS
from maps_runs.run_settings import RunSettings

_AGENTS_PERIOD = 0.2  # s; a simulation takes looks faster than they can be read
# Seconds to wait for the service and for its answer. A command that moves the gantry is never sent late.
_PATIENCE = {OperatorCommand.STOP: 2.0, OperatorCommand.PAUSE: 2.0}
_PROMPTLY = 1.0


class Watcher:
    """Subscribes to one survey, and passes each update to `send`."""

    def __init__(self, loop: Loop, send: Callable[[Update], None]) -> None:
        self._loop, self._send = loop, send
        self._node = node = loop.node(f"_console_{os.getpid()}", inspectable=False)
        self._clients = {command: command_client(node, command) for command in OperatorCommand}
        self._run = ""
        self.is_outdated = False  # another survey has taken the place of the one that it joined
        self._readings: dict[str, tuple[bytes, Any]] = {}  # by agent, still serialised, with their class
        self._opinions: dict[str, Any] = {}
        self._changed: set[str] = set()
        self._head: Head | None = None
        self._due = 0.0
        node.create_subscription(msg.Run, scoped(topics.RUN), self._join, qos.LATEST)

    def obey(self, command: OperatorCommand) -> None:
        patience = _PATIENCE.get(command, _PROMPTLY)
        self._send(Reply(command, *send_command(self._loop, self._clients[command], patience)))

    def report_agents(self) -> None:
        """Send the agents' new readings and opinions, if that is due."""
        if not self._changed or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _AGENTS_PERIOD
        for name in self._changed & self._opinions.keys():
            message, taken = self._opinions[name], self._readings.get(name)
            reading = conversions.reading_of(deserialize_message(*taken)) if taken else None
            opinion = conversions.opinion_of(message)
            self._send(AgentReport(message.sample, opinion, None if opinion.unread else reading))
        self._changed.clear()

    def _join(self, message: Any) -> None:
        if self._run:
            self.is_outdated = message.run != self._run
            return
        self._run = message.run
        settings = loads(RunSettings, message.settings, Path(topics.RUN))
        self._send(Setup(settings.rig, settings.simulated, bool(settings.model)))
        subscribe = self._node.create_subscription
        subscribe(msg.Progress, scoped(topics.PROGRESS), self._hear_progress, qos.NEWEST_IN)
        subscribe(msg.Cells, scoped(topics.CELLS), self._hear_cells, qos.LATEST)
        subscribe(msg.Opinion, scoped(topics.OPINIONS), self._hear_opinion, qos.EVENT_IN)
        subscribe(MarkerArray, scoped(topics.DETECTIONS), self._hear_markers, qos.LATEST)
        subscribe(JointState, scoped(topics.JOINTS), self._hear_joints, qos.TELEMETRY)
        for agent in settings.rig.agents:
            kind = message_class(agent.kind.message.value)
            hear = partial(self._hear_reading, agent.name, kind)
            subscribe(kind, scoped(topics.reading_topic(agent)), hear, qos.LATEST, raw=True)

    def _hear_progress(self, message: Any) -> None:
        if message.run == self._run:
            self._send(progress_of(message))

    def _hear_cells(self, message: Any) -> None:
        if message.run == self._run:
            self._send(Cells(bytes(message.states), bytes(message.scores)))

    def _hear_opinion(self, message: Any) -> None:
        if message.run == self._run:
            message.revisions = []
            self._opinions[message.agent] = message
            self._changed.add(message.agent)

    def _hear_reading(self, agent: str, kind: Any, data: bytes) -> None:
        self._readings[agent] = data, kind
        self._changed.add(agent)

    def _hear_markers(self, message: Any) -> None:
        spots = {each.ns: tuple((point.x, point.y) for point in each.points) for each in message.markers}
        self._send(Detections(spots["detections"]))
        if self._head is None and spots["head"]:  # a gantry that is at rest publishes no joint states
            self._send(Head(*spots["head"][0]))

    def _hear_joints(self, message: Any) -> None:
        if tuple(message.name) == tuple(GANTRY_JOINTS) and (head := Head(*message.position)) != self._head:
            self._head = head
            self._send(head)


def main(loop: Loop, arguments: Sequence[str]) -> None:
    console = Connection(int(arguments[0]))
    commands: queue.SimpleQueue[OperatorCommand | None] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                commands.put(console.recv())
                loop.executor.create_task(lambda: None)  # wakes the executor
        except (EOFError, OSError):
            commands.put(None)

    def ready() -> bool:
        watcher.report_agents()
        return watcher.is_outdated or not commands.empty()

    watcher = Watcher(loop, console.send)
    threading.Thread(target=listen, daemon=True).start()
    with contextlib.suppress(ConnectionError):  # the console has gone
        while loop.wait(ready) and not watcher.is_outdated and (command := commands.get()):
            watcher.obey(command)
