"""Starts the console, and gives it the ROS graph and the commands that it cannot import itself."""

import contextlib
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO

from maps_bringup import addresses, network, stored_runs
from maps_bringup.processes import namespace_arguments
from maps_console import access, server
from maps_console.folder import RunsFolder
from maps_core.errors import Fault
from maps_core.rig import Rig
from maps_core.runtime.failures import require
from maps_core.runtime.supervisor import OperatorCommand
from maps_core.runtime.updates import Update


class WatcherProcess:
    """A `SurveyConnection` through a child process, since DDS reads its settings from the environment."""

    def __init__(self, environment: dict[str, str], namespace: str) -> None:
        self._socket, theirs = socket.socketpair()
        command = ["maps_nodes", "watcher", str(theirs.fileno()), *namespace_arguments(namespace)]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", *command],
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=2,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._pipe = Connection(os.dup(self._socket.fileno()))

    def receive(self) -> Update | None:
        try:
            return self._pipe.recv()
        except (EOFError, OSError):
            self._process.wait()
            return None

    def send(self, command: OperatorCommand) -> None:
        self._pipe.send(command)

    def close(self) -> None:
        with self._socket, contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # the node ends when it sees this


class RosBackend:
    """The console's `Backend`."""

    write_results = staticmethod(partial(stored_runs.report, truth=None))

    def running_surveys(self) -> dict[str, addresses.Address]:
        return addresses.running_surveys()

    def connect(self, survey: str, rig: Rig | None) -> WatcherProcess:
        require("rclpy", "maps_interfaces")
        if not (address := addresses.running_surveys().get(survey)):
            raise Fault("the survey has ended")
        if not address.boards:
            return WatcherProcess(network.private_environment(address.domain), address.namespace)
        if rig is None:
            raise Fault("it spans several boards; run 'maps console' on the folder that holds its run")
        environment = network.boards_environment(rig, network.this_board(rig, None), address.domain)
        return WatcherProcess(environment, address.namespace)

    def start_demo(self, out: Path, log: IO[bytes]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-m", "maps_bringup", "demo", f"--out={out}"],
            env=os.environ
            | {"PYTHONSAFEPATH": "1"},  # no file in the working folder can take a module's place
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            start_new_session=True,
        )


@dataclass(frozen=True)
class Console:
    """A console that is listening, and answers once `serve` is called."""

    link: str
    port: int
    folder: Path
    qr_code: str  # empty on loopback with no secret, where no other device could use it
    serve: Callable[[], int]  # until a signal comes, whose number it returns

    @property
    def text(self) -> str:
        lines = [f"The console for {self.folder} is at", f"  {self.link}"]
        if not self.qr_code:
            return "\n".join([*lines, "Only this machine can reach it. To use a tablet, give it an address."])
        return "\n".join([*lines, "Whoever has this link can move the gantry.", self.qr_code])


def open_console(runs: Path, address: str | None, port: int | None, *, new_secret: bool = False) -> Console:
    listener = access.listen(address, port)
    folder = RunsFolder(runs)
    rules = access.access_for(address, listener.getsockname()[1], folder.root, new_secret=new_secret)
    serve = partial(server.serve, listener, rules, folder, RosBackend())
    return Console(rules.link, rules.port, folder.root, access.qr_code(rules.link) if address else "", serve)
