"""Publishes the survey's progress and its cells, for `maps status` and the console."""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping

from rclpy.node import Node

from maps_core.mapping.hazard_map import HazardMap
from maps_core.runtime.liveness import NodeStatus
from maps_core.runtime.progress import Phase
from maps_core.runtime.updates import cell_codes, levels
from maps_interfaces import msg
from maps_nodes import qos
from maps_nodes.messages import encode
from maps_nodes.names import scoped
from maps_runs.bag import topics
from maps_runs.report.live_map import LiveMap

PROGRESS_PERIOD = 0.2  # s
_NOTICES = 8
_CELLS_PERIOD = 0.1  # s at least between two maps
_CELLS_SHARE = 0.03  # of a core at most, so that a large plot is sent less often


class ProgressPublisher:
    """`publish` may be called from any thread. The other methods belong to the one that changes the map."""

    def __init__(
        self, node: Node, run: str, hazard: HazardMap, live: LiveMap, phase: Callable[[], Phase]
    ) -> None:
        self.statuses: Mapping[str, NodeStatus] = {}
        self._run, self._hazard, self._live, self._phase = run, hazard, live, phase
        self._progress = node.create_publisher(msg.Progress, scoped(topics.PROGRESS), qos.PERIODIC_OUT)
        self._cells = node.create_publisher(msg.Cells, scoped(topics.CELLS), qos.LATEST)
        self._notices: deque[str] = deque(maxlen=_NOTICES)
        self._looks = int(hazard.looks.sum())
        self._counted, self._sent = self._looks, -1  # how many looks the live map and the last Cells had
        self._due = 0.0

    def note(self, words: str) -> None:
        """Keep a message to the operator."""
        self._notices.append(words.encode(errors="replace").decode())  # a path may not be valid UTF-8

    def add_look(self) -> None:
        self._looks += 1
        self.refresh()

    def refresh(self, *, final: bool = False) -> None:
        """Show any new looks, if that is due. With no subscriber, the cells are not even worked out."""
        if (final or self._counted != self._looks) and self._live.update(final=final):
            self._counted = self._looks
        began = time.monotonic()
        wanted = self._sent != self._looks and (final or began >= self._due)
        if not wanted or not self._cells.get_subscription_count():
            return
        hazard, cpu = self._hazard, time.thread_time()
        layers = {"states": cell_codes(hazard.states(), hazard.looks), "scores": levels(hazard.scores())}
        self._cells.publish(
            msg.Cells(run=self._run, **{name: encode.sequence(each.ravel()) for name, each in layers.items()})
        )
        self._sent = self._looks
        self._due = began + max(_CELLS_PERIOD, (time.thread_time() - cpu) / _CELLS_SHARE)

    def publish(self) -> None:
        phase, left = self._phase(), self._live.seconds_left
        nodes = [
            msg.NodeHealth(node=name, state=status.state.value, fault=status.fault)
            for name, status in self.statuses.items()
        ]
        message = msg.Progress(run=self._run, phase=phase.value, nodes=nodes, notices=list(self._notices))
        message.cells, message.searched = self._hazard.looks.size, self._live.searched
        message.looks = self._looks
        message.seconds_left = math.nan if left is None or phase.ended else left
        self._progress.publish(message)
