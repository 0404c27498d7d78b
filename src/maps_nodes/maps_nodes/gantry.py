"""The gantry node: home and move as actions, one at a time, behind the interlock."""

import json
import time
from collections.abc import Sequence
from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future
from sensor_msgs.msg import JointState

from maps_core.devices import Gantry
from maps_core.errors import Fault
from maps_core.io.settings import plain
from maps_core.runtime.interlock import LEASE, Halt, Interlock
from maps_core.runtime.reconnect import Connection
from maps_interfaces import msg
from maps_interfaces.action import Home, Move
from maps_nodes import qos
from maps_nodes.heartbeat import HeartbeatPublisher
from maps_nodes.messages import encode
from maps_nodes.names import scoped
from maps_nodes.options import Options, parse_options
from maps_nodes.parameters import declare
from maps_nodes.running import Loop
from maps_runs.bag import topics
from maps_runs.bag.robot_description import GANTRY_JOINTS

# The driver asks whether to go on at every line that it exchanges, and a move can have a hundred.
_LISTEN_PERIOD = 0.01  # s between two looks at the node's messages during a move


class GantryNode:
    """Serves the Home and Move actions. Callbacks only queue a goal, and `serve` performs it."""

    def __init__(self, loop: Loop, options: Options) -> None:
        self.loop = loop
        node = loop.node("gantry")
        declare(node, {**options.given, "gantry": plain(options.rig.gantry)})
        self.heartbeat = HeartbeatPublisher(loop, node, "gantry", options.rig)
        self.interlock = Interlock(options.rig.plot)
        self.connection = Connection(options.open_gantry)
        loop.cleanup.callback(self.connection.close)
        self.busy = False
        self.pending: tuple[Any, Future] | None = None
        self.options, self.run = options, ""
        options.share_calibration(node)
        node.create_subscription(msg.Run, scoped(topics.RUN), self._join, qos.LATEST)
        self.joints = node.create_publisher(JointState, scoped(topics.JOINTS), qos.TELEMETRY)
        self.joints_due = 0.0
        node.create_subscription(msg.Status, scoped(topics.STATUS), self._receive, qos.NEWEST_IN)
        for kind, name in ((Home, topics.HOME), (Move, topics.MOVE)):
            server = ActionServer(
                node,
                kind,
                scoped(name),
                self._execute,
                goal_callback=self._accept_if_idle,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                result_timeout=1,  # each status message lists every goal that is kept
            )
            loop.cleanup.callback(server.destroy)

    def serve(self) -> None:
        while True:
            self.connection.retry()
            self.heartbeat.fault, self.heartbeat.run = self.connection.fault, self.run
            self.loop.wait(lambda: self.pending, 0.25)
            if self.pending:
                (goal, done), self.pending = self.pending, None
                done.set_result(self._perform(goal))
                self.loop.executor.create_task(lambda: None)  # any event resumes the goal's coroutine
                self._publish_position(now=True)

    def _join(self, run: Any) -> None:
        self.run, self.heartbeat.mismatch = run.run, self.options.mismatch_with(json.loads(run.settings))

    def _receive(self, status: Any) -> None:
        if status.run == self.run and not self.heartbeat.mismatch:
            self.interlock.note_status(status.state == msg.Status.SURVEYING)

    def _accept_if_idle(self, _: Any) -> GoalResponse:
        if self.busy:
            return GoalResponse.REJECT
        self.busy = True
        return GoalResponse.ACCEPT

    async def _execute(self, goal: Any) -> Any:
        done = Future()
        self.pending = goal, done
        fault = await done
        self.busy = False
        if not fault:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return (Move if isinstance(goal.request, Move.Goal) else Home).Result(fault=str(fault))

    def _perform(self, goal: Any) -> str:
        """Returns the fault, or "" on success."""
        gantry: Gantry | None = self.connection.device
        request = goal.request
        if gantry is None:
            return self.connection.fault
        moving = isinstance(request, Move.Goal)
        if moving and (refusal := self.interlock.refusal(gantry.position, request.x, request.y)):
            return refusal
        if not self.loop.wait(self.interlock.permits, LEASE):  # the goal may overtake the first status
            return Halt.NO_SURVEY
        halted, listened = "", 0.0

        def keep_going() -> bool:
            nonlocal halted, listened
            if time.monotonic() - listened >= _LISTEN_PERIOD:
                try:
                    self.loop.pause(0.001)
                except KeyboardInterrupt:  # raised again by the next wait, once the head is at rest
                    halted = Halt.SHUTDOWN
                listened = time.monotonic()
            self._publish_position()
            if goal.is_cancel_requested or not self.interlock.permits():
                halted = Halt.CANCELLED if goal.is_cancel_requested else Halt.NO_SURVEY
            return not halted

        try:
            gantry.move(request.x, request.y, keep_going) if moving else gantry.home(keep_going)
        except Fault as fault:
            if not halted:
                self.connection.failed(str(fault))
            return halted or str(fault)
        self.connection.worked()
        return ""

    def _publish_position(self, *, now: bool = False) -> None:
        position = self.connection.device.position if self.connection.device else None
        if position and (now or time.monotonic() >= self.joints_due):
            self.joints_due = time.monotonic() + 0.1
            header = encode.header("", time.time_ns())
            self.joints.publish(JointState(header=header, name=GANTRY_JOINTS, position=position))


def main(loop: Loop, arguments: Sequence[str]) -> None:
    GantryNode(loop, parse_options(loop, "gantry", arguments)).serve()
