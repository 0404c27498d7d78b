"""A survey with the rig's devices, on this machine or on one of its boards."""

from maps_bringup.launching import launch_description

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description("field")
