"""A short-lived node for the `maps` command. It prints its answer as JSON."""

import dataclasses
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rclpy.client import Client
from rclpy.node import Node
from std_srvs.srv import Trigger

from maps_core.io.json_values import none_if_nan
from maps_core.rig import load_rig
from maps_core.runtime.liveness import HEARTBEAT_PERIOD, NodeMonitor, NodeState, NodeStatus
from maps_core.runtime.progress import Phase, SurveyProgress
from maps_interfaces import msg
from maps_nodes import qos
from maps_nodes.heartbeat import monitor_heartbeats
from maps_nodes.names import scoped
from maps_nodes.running import Loop
from maps_runs.bag import topics

_TIMEOUT = 8.0  # s, which covers discovery on a poor link


def main(loop: Loop, arguments: Sequence[str]) -> None:
    """`COMMAND`, which is sent to the survey; `progress`; or `status RIG MODEL_DIGEST`, for each node's."""
    node = loop.node(f"_remote_{os.getpid()}", inspectable=False)
    answer: object
    if arguments[0] == "status":
        answer = _statuses(loop, node, *arguments[1:])
    elif arguments[0] == "progress":
        answer = _progress(loop, node)
    else:
        success, message = send_command(loop, command_client(node, arguments[0]), _TIMEOUT, tries=3)
        answer = {"success": success, "message": message}
    print(json.dumps(answer))


def command_client(node: Node, command: str) -> Client:
    return node.create_client(Trigger, scoped(topics.COMMAND.format(command)))


def send_command(loop: Loop, client: Client, timeout: float, tries: int = 1) -> tuple[bool, str]:
    """Whether the survey accepted the command, and its reply. Each command is safe to repeat."""
    for _ in range(tries):
        if not loop.wait(client.service_is_ready, timeout):
            break
        call = client.call_async(Trigger.Request())
        if loop.wait(call.done, timeout / 2):
            return call.result().success, call.result().message
    return False, "the survey does not answer"


def progress_of(message: Any) -> SurveyProgress:
    nodes = {each.node: NodeStatus(NodeState(each.state), each.fault) for each in message.nodes}
    counts = message.cells, message.searched, message.looks
    return SurveyProgress(
        Phase(message.phase), *counts, none_if_nan(message.seconds_left), nodes, tuple(message.notices)
    )


def _progress(loop: Loop, node: Node) -> dict[str, Any]:
    """The fields of the next `SurveyProgress` that has its nodes' health, or none if the survey is silent."""
    heard: list[Any] = []
    node.create_subscription(msg.Progress, scoped(topics.PROGRESS), heard.append, qos.NEWEST_IN)
    answered = loop.wait(lambda: heard and heard[-1].nodes, _TIMEOUT)
    return dataclasses.asdict(progress_of(heard[-1])) if answered else {}


def _statuses(loop: Loop, node: Node, rig: str, model: str) -> dict[str, NodeStatus]:
    monitor = NodeMonitor(load_rig(Path(rig)), model or None, None)
    monitor_heartbeats(node, monitor)
    loop.wait(lambda: all(map(monitor.instance, set(monitor.nodes) - {"recorder"})), _TIMEOUT)
    loop.pause(4 * HEARTBEAT_PERIOD)  # a fault, or a second copy of a node, shows in the next heartbeats
    return {name: monitor.status(name) for name in monitor.nodes}
