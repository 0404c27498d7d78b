"""Plays a run's readings through live agent nodes."""

from maps_bringup.launching import launch_description

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description("replay")
