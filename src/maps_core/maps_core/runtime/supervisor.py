"""The survey's state machine, driven by the operator's commands and the other nodes' heartbeats."""

import math
import time
from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from typing import Protocol

from maps_core.errors import Fault
from maps_core.rig import Rig
from maps_core.runtime.liveness import NodeMonitor, NodeState, NodeStatus

START_TIME = 60.0  # s for every node to come up
GRACE = 30.0  # s from the launch, before a node that has not been heard is reported
_MAY_COME_UP = (NodeState.UNHEARD, NodeState.STARTING, NodeState.SILENT)
_REPORT_PERIOD = 0.1  # s


class SurveyState(StrEnum):
    """The values are those of the `state` field of Status.msg."""

    WAITING = auto()
    SURVEYING = auto()
    PAUSED = auto()
    ENDED = auto()


class OperatorCommand(StrEnum):
    """The values are the names of the survey's services."""

    START = auto()
    PAUSE = auto()
    RESUME = auto()
    STOP = auto()


class Stopped(Exception):
    """The operator has stopped the survey."""


class SupervisorLink(Protocol):
    """How the supervisor reaches the graph and the operator."""

    def wait(self, ready: Callable[[], object], timeout: float) -> bool:
        """Deliver what arrives until `ready()` is true. False if `timeout` seconds pass first."""

    def say(self, words: str) -> None:
        """Tell the operator."""

    def warn(self, words: str) -> None:
        """Tell the operator about a node, and log it as a warning."""

    def announce(self, state: SurveyState) -> None:
        """Tell the gantry, which moves only while the state is SURVEYING."""

    def report(self, statuses: Mapping[str, NodeStatus]) -> None:
        """Publish each node's status."""


class Supervisor:
    """Starts, pauses and stops a survey, and reports each node's status while the survey waits.

    `faults` returns a message for each agent whose readings the survey believes to be faulty.
    """

    def __init__(
        self,
        rig: Rig,
        monitor: NodeMonitor,
        link: SupervisorLink,
        faults: Callable[[], Mapping[str, str]],
        *,
        started: bool,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.rig, self.monitor, self.link = rig, monitor, link
        self.state = SurveyState.WAITING
        self._faults, self._clock = faults, clock
        self._command = OperatorCommand.START if started else None  # the last that was accepted
        self._reported = dict.fromkeys(monitor.nodes, NodeStatus())
        self._report_due = -math.inf
        self._grace_ends = clock() + GRACE

    @property
    def command(self) -> OperatorCommand | None:
        """The last command that was accepted, or None while the survey waits to be started."""
        return self._command

    def obey(self, command: OperatorCommand) -> bool:
        """Take an operator's command. False if it is pause or resume, and the survey has not been started."""
        accepted = command in (OperatorCommand.START, OperatorCommand.STOP) or bool(self._command)
        if accepted and self._command is not OperatorCommand.STOP:
            self._command = command
        return accepted

    def wait(self, ready: Callable[[], object], timeout: float = math.inf) -> bool:
        """Wait as the link does, while reporting changes of status. Raises `Stopped` on a stop command."""

        def poll() -> object:
            if self._command is OperatorCommand.STOP:
                raise Stopped
            if self._clock() >= self._report_due:
                self._report_due = self._clock() + _REPORT_PERIOD
                self._report_statuses()
            return ready()

        return self.link.wait(poll, timeout)

    def wait_for_nodes(self) -> None:
        """Wait for the start command and for every node. Raises a `Fault` if a required node cannot work."""
        monitor = self.monitor

        def any_node_is(*states: NodeState) -> bool:
            return any(monitor.status(name).state in states for name in monitor.nodes)

        if not self._command:
            self.link.say("Nothing moves until you run 'maps start'.")
            self.wait(lambda: self._command)
        self.wait(lambda: not any_node_is(*_MAY_COME_UP), START_TIME)
        # An agent that is heard but still starting is reading its record, which takes long in a large run.
        self.wait(lambda: not any_node_is(NodeState.STARTING), 10 * START_TIME)
        needed = [name for name in monitor.nodes if name in self.rig.required or name not in self.rig.names]
        if problems := [monitor.status(name).line(name) for name in needed if not monitor.is_ready(name)]:
            raise Fault("cannot start.\n  " + "\n  ".join(problems))
        for name in set(self.rig.names) - set(monitor.present()):
            monitor.mark_timed_out(name, 1)
        self.hold_while_paused()

    def hold_while_paused(self) -> None:
        """Return when the operator lets the gantry move."""
        if self._command is OperatorCommand.PAUSE:
            self._enter(SurveyState.PAUSED)
            self.link.say("Paused; run 'maps resume' to continue.")
        self.wait(lambda: self._command is not OperatorCommand.PAUSE)
        self._enter(SurveyState.SURVEYING)

    def end(self) -> None:
        self._enter(SurveyState.ENDED)

    def _enter(self, state: SurveyState) -> None:
        if state != self.state:
            self.state = state
            self.link.announce(state)

    def _report_statuses(self) -> None:
        faults = self._faults()
        statuses = {name: self.monitor.status(name) for name in self.monitor.nodes}
        for name, status in statuses.items():
            if status.state is NodeState.READY and name in faults:
                statuses[name] = NodeStatus.from_fault(faults[name])
            elif status.state is NodeState.UNHEARD and self._clock() < self._grace_ends:
                statuses[name] = NodeStatus(NodeState.STARTING)
        self.link.report(statuses)
        if self.state is SurveyState.WAITING and self._command:
            return  # `wait_for_nodes` lists the problems itself
        for name, status in statuses.items():
            if status != self._reported[name] and status.state is not NodeState.STARTING:
                self._reported[name] = status
                self.link.warn(status.line(name))
