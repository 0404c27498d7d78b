"""What the console needs from the package that knows ROS and starts processes. `maps_bringup` provides it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from subprocess import Popen
from typing import IO, Protocol

from maps_core.rig import Rig
from maps_core.runtime.supervisor import OperatorCommand
from maps_core.runtime.updates import Update


class SurveyConnection(Protocol):
    """A link to one running survey. Closing or losing it does not disturb the survey."""

    def receive(self) -> Update | None:
        """Wait for the next update. None means that the link has ended."""

    def send(self, command: OperatorCommand) -> None:
        """The survey's answer arrives as a `Reply`."""

    def close(self) -> None:
        """End the link. It may be called while another thread waits in `receive`."""


class Backend(Protocol):
    @property
    def write_results(self) -> Callable[[Path], object]:
        """What `maps report` does to a run's folder. It is called in another process, so it must pickle."""

    def running_surveys(self) -> Mapping[str, object]:
        """The address of each survey on this machine, by the id of its run."""

    def connect(self, survey: str, rig: Rig | None) -> SurveyConnection:
        """Join a running survey. `rig` is known only if the run is in the console's folder."""

    def start_demo(self, out: Path, log: IO[bytes]) -> Popen[bytes]:
        """Start `maps demo`, so that it outlives the console."""
