"""Relay deployment on ROS: a node that simulates the field, and a node for each robot."""
