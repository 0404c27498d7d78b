"""The relay robots' topics, and their beacons as messages."""

from typing import Any

from numpy.typing import NDArray

from maps_interfaces.msg import RelayBeacon

ACTIONS = "relay/action"


def observations_of(robot: int) -> str:
    """The topic of the robot with this radio's number, from 1."""
    return f"relay/robot_{robot}/observation"


def beacon(sender: int, record: Any) -> RelayBeacon:
    role, depth, stamp = record.item()
    return RelayBeacon(sender=sender, role=role, depth=depth, stamp=stamp)


def read_beacon(message: RelayBeacon, beacons: NDArray[Any]) -> None:
    beacons[message.sender] = message.role, message.depth, message.stamp
