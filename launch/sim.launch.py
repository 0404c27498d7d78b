"""The five-agent graph on simulated ground."""

from maps_bringup.launching import launch_description

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description("sim")
