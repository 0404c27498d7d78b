"""The DDS settings that keep a node private. They must be in the environment before ROS is imported."""

import os
from pathlib import Path

from maps_core.errors import UserError
from maps_core.share import shipped

_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def dds_environment(profile: Path | None = None) -> dict[str, str]:
    """Loopback only, unless another `profile` is given."""
    return {
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",  # the profile binds no other
        **dict.fromkeys(_PROFILE_VARIABLES, str(profile or shipped("config/dds/loopback.xml"))),
        # Each of these would override the profile.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY": "",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    }


def keep_private() -> None:
    """Bind this process to the DDS profile that its environment names, or else to loopback."""
    named = next(filter(None, map(os.environ.get, _PROFILE_VARIABLES)), None)
    if named and not Path(named).is_file():
        raise UserError(f"{named}: no such DDS profile, so the graph would be public; check the path")
    os.environ.update(dds_environment(Path(named) if named else None))
