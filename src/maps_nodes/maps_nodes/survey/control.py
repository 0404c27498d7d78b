"""Connects the survey's supervisor to ROS: the operator's services, the heartbeats and the status topics."""

import uuid
from collections.abc import Mapping
from functools import partial
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from maps_core.health.detector import FAULTS
from maps_core.runtime.liveness import NodeMonitor, NodeStatus
from maps_core.runtime.progress import Phase
from maps_core.runtime.supervisor import OperatorCommand, Supervisor, SurveyState
from maps_core.survey import Survey
from maps_interfaces import msg
from maps_nodes import qos
from maps_nodes.heartbeat import Diagnostics, monitor_heartbeats, repeat
from maps_nodes.latched import Latched
from maps_nodes.names import scoped
from maps_nodes.running import Loop
from maps_nodes.survey.progress import PROGRESS_PERIOD, ProgressPublisher
from maps_runs.bag import topics
from maps_runs.report.live_map import LiveMap
from maps_runs.run import Run

_STATUS_PERIOD = 0.05  # s; ten in a row must be lost before the interlock stops the gantry
_REPLIES = {
    OperatorCommand.START: "the gantry homes and the survey begins",
    OperatorCommand.PAUSE: "the survey pauses after the current look",
    OperatorCommand.RESUME: "the survey goes on",
    OperatorCommand.STOP: "the gantry stops and the run is closed",
}


class Control:
    """The `SupervisorLink` over ROS. It creates the supervisor, and announces the run."""

    def __init__(
        self, loop: Loop, node: Node, run: Run, survey: Survey, live: LiveMap, *, started: bool
    ) -> None:
        self.wait, self._live, self._log = loop.wait, live, node.get_logger()
        self.run = f"{run.settings.id}-{uuid.uuid4().hex[:6]}"
        monitor = NodeMonitor(run.rig, run.settings.model, self.run)
        self.supervisor = Supervisor(run.rig, monitor, self, self._faults, started=started)
        self._survey = survey
        self.homed = False
        self._ending: Phase | None = None
        self.progress = ProgressPublisher(node, self.run, survey.map, live, self._phase)
        self._diagnostics = Diagnostics(node)
        self._status = node.create_publisher(msg.Status, scoped(topics.STATUS), qos.PERIODIC_OUT)
        self._announcer = Latched(node, msg.Run, scoped(topics.RUN))
        self._announcer.publish(msg.Run(run=self.run, settings=run.settings.text))
        monitor_heartbeats(node, monitor)
        for command in OperatorCommand:
            node.create_service(Trigger, scoped(topics.COMMAND.format(command)), partial(self._obey, command))
        repeat(loop, _STATUS_PERIOD, lambda: self._publish(self.supervisor.state))
        repeat(loop, PROGRESS_PERIOD, self.progress.publish)

    def end(self, ending: Phase, cause: str = "") -> None:
        """Stop the gantry, and then say how the survey has ended."""
        if cause:
            self.progress.note(cause)
        self._ending = ending
        self.supervisor.end()
        self.progress.refresh(final=True)

    def say(self, words: str) -> None:
        self._live.say(words)
        self._log.info(words)

    def warn(self, words: str) -> None:
        self._live.say(words)
        self._log.warning(words)
        self.progress.note(words)

    def announce(self, state: SurveyState) -> None:
        self._publish(state)
        self._log.info(state.value)
        self._live.pace.skip()
        self.progress.publish()

    def _phase(self) -> Phase:
        state, command = self.supervisor.state, self.supervisor.command
        if self._ending:
            return self._ending
        if state is SurveyState.PAUSED:
            return Phase.PAUSED
        if command is OperatorCommand.PAUSE:
            return Phase.PAUSING
        if state is SurveyState.WAITING:
            return Phase.STARTING if command else Phase.WAITING
        return Phase.SURVEYING if self.homed else Phase.HOMING

    def _publish(self, state: SurveyState) -> None:
        counts = {"cells": self._survey.rig.plot.cells, "looked": self._survey.map.visited_cells}
        self._status.publish(msg.Status(run=self.run, state=state.value, **counts))

    def report(self, statuses: Mapping[str, NodeStatus]) -> None:
        self._diagnostics.report({f"survey/{name}": status for name, status in statuses.items()})
        self.progress.statuses = statuses
        self.progress.refresh()  # for a look that came too soon after the one before, or a new subscriber

    def _obey(self, command: OperatorCommand, _: Any, response: Any) -> Any:
        response.success = self.supervisor.obey(command)
        response.message = _REPLIES[command] if response.success else "the survey has not been started"
        return response

    def _faults(self) -> dict[str, str]:
        suspects = self._survey.fault_detector.suspects
        return {name: f"is believed {fault}: it {FAULTS[fault]}" for name, fault in suspects.items()}
