"""The DDS settings that keep a graph private: loopback only, or the rig's boards only."""

import os
import re
import socket
import string
import tempfile
from pathlib import Path

from maps_core.errors import Fault, UserError
from maps_core.rig import Rig
from maps_core.share import shipped

_DOMAINS = range(1, 101)  # higher ones use ports that Linux hands out to others
BOARDS_DOMAIN = 101  # of every rig with several boards; its peer list keeps it apart from other rigs
_held: list[object] = []


def scratch_folder() -> Path:
    """A private folder that lasts as long as this process."""
    _held.append(folder := tempfile.TemporaryDirectory(prefix="maps-"))
    return Path(folder.name)


def hold(name: str) -> bool:
    """Take a name on this machine until this process ends, however it ends. False if it is taken."""
    holder = socket.socket(socket.AF_UNIX)
    try:
        holder.bind(f"\0maps-{name}")
    except OSError:
        holder.close()
        return False
    _held.append(holder)
    return True


def keep(lock: object) -> None:
    """Keep a lock until this process ends."""
    _held.append(lock)


def hold_board(board: str | None) -> bool:
    """Take this machine's share of the rig. Opening the gantry's port twice would reset it in mid-move."""
    return hold(f"board-{board or ''}")


def free_domain() -> int:
    """A ROS domain that no other MAPS graph on this machine has, as two in one would mix silently.

    ROS_DOMAIN_ID is used if it is set and free.
    """
    wanted = os.environ.get("ROS_DOMAIN_ID", "")
    start = os.getpid() % len(_DOMAINS)
    for domain in [*([int(wanted)] if wanted.isdecimal() else []), *_DOMAINS[start:], *_DOMAINS[:start]]:
        if hold(f"ros-domain-{domain}"):
            return domain
    raise Fault("every ROS domain is in use by another MAPS graph; stop some")


def announce_survey(run_id: str, domain: int) -> None:
    """Let `running_surveys` find this survey."""
    hold(f"survey-{run_id}-{domain}")


def running_surveys() -> dict[str, int]:
    """The ROS domain of each survey that was started on this machine, by run id."""
    names = re.findall(rb"@maps-survey-(\w+)-(\d+)$", Path("/proc/net/unix").read_bytes(), re.MULTILINE)
    return {run_id.decode(): int(domain) for run_id, domain in names}


def private_environment(domain: int, profile: Path | None = None) -> dict[str, str]:
    """The environment of every node: loopback only, unless another DDS `profile` is given."""
    path = str(profile or shipped("config/dds/loopback.xml"))
    return {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",  # the profile binds no other
        "FASTRTPS_DEFAULT_PROFILES_FILE": path,
        "FASTDDS_DEFAULT_PROFILES_FILE": path,
        "ROS_DOMAIN_ID": str(domain),
        # Each of these would override the profile.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
        "PYTHONSAFEPATH": "1",  # no file in the working folder can take a module's place
        # The arrays are small, and idle worker threads would take the cores from the other nodes.
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "OPENCV_FOR_THREADS_NUM": "1",
    }


def this_board(rig: Rig, name: str | None) -> str:
    """The board of a rig that this machine is: the one named, or else the one whose address it has."""
    addresses = {board.name: board.address for board in rig.boards}
    wanted = {rig.board_name(name): addresses[rig.board_name(name)]} if name else addresses
    for board, address in wanted.items():
        if _is_ours(address):
            return board
    listed = ", ".join(f"{board} is {address}" for board, address in wanted.items())
    raise UserError(
        f"boards: {listed}, and this machine has no such address; mend the rig file or the network"
    )


def boards_environment(rig: Rig, board: str) -> dict[str, str]:
    addresses = {each.name: each.address for each in rig.boards}
    peers = "".join(f"<locator><udpv4><address>{a}</address></udpv4></locator>" for a in addresses.values())
    template = string.Template(shipped("config/dds/boards.xml").read_text("utf-8"))
    profile = scratch_folder() / "boards.xml"
    profile.write_text(template.substitute(address=addresses[board], peers=peers), "utf-8")
    return private_environment(BOARDS_DOMAIN, profile)


def _is_ours(address: str) -> bool:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            probe.bind((address, 0))
        except OSError:
            return False
    return True
