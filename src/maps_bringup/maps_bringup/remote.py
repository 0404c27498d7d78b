"""Talks to a running graph. A child process does it, since DDS reads its settings from the environment."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from maps_bringup.processes import namespace_arguments
from maps_core.errors import Fault
from maps_core.runtime.failures import require
from maps_core.runtime.liveness import NodeState, NodeStatus
from maps_core.runtime.progress import Phase, SurveyProgress
from maps_core.runtime.supervisor import OperatorCommand


def send_command(environment: Mapping[str, str], namespace: str, command: OperatorCommand) -> str:
    """Send an operator's command to the survey, and return its reply. A refusal is a `Fault`."""
    answer = _ask(environment, namespace, command.value)
    if not answer["success"]:
        raise Fault(answer["message"])
    return answer["message"]


def node_statuses(
    environment: Mapping[str, str], namespace: str, rig: Path, model_digest: str
) -> dict[str, NodeStatus]:
    """The status of each of the rig's nodes. With an empty digest, their models are not checked."""
    return _statuses(_ask(environment, namespace, "status", str(rig.absolute()), model_digest))


def survey_progress(environment: Mapping[str, str], namespace: str) -> SurveyProgress:
    """How far the survey has come. One that is silent is a `Fault`."""
    if not (answer := _ask(environment, namespace, "progress")):
        raise Fault("the survey does not answer")
    answer |= {"phase": Phase(answer["phase"]), "nodes": _statuses(answer["nodes"])}
    answer["notices"] = tuple(answer["notices"])
    return SurveyProgress(**answer)


def _statuses(answer: Mapping[str, Any]) -> dict[str, NodeStatus]:
    return {name: NodeStatus(NodeState(state), fault) for name, (state, fault) in answer.items()}


def _ask(environment: Mapping[str, str], namespace: str, *question: str) -> dict[str, Any]:
    require("rclpy", "maps_interfaces")
    command = [sys.executable, "-m", "maps_nodes", "remote", *question, *namespace_arguments(namespace)]
    answer = subprocess.run(command, env=os.environ | environment, stdout=subprocess.PIPE, check=False)
    if answer.returncode or not answer.stdout:
        raise Fault("could not join the ROS graph")
    return json.loads(answer.stdout)
