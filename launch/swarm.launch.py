"""The swarm: a grid node, and a node for each agent."""

from maps_bringup.launching import launch_description

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_description("swarm")
