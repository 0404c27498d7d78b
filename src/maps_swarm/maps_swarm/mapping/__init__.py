"""The parts of the `cross-check` strategy: how one agent maps the floor, with no exact odometry."""
