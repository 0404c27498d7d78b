"""The floor and the agents, for RViz."""

import array
import time

import numpy as np
from geometry_msgs.msg import Point
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from maps_nodes import qos
from maps_nodes.latched import Latched
from maps_nodes.names import FRAME_PREFIX
from maps_swarm.episode import Episode
from maps_swarm.records import MAX_COLOURS
from maps_swarm.view import PALETTE, statuses

FRAME = f"{FRAME_PREFIX}arena"
SIDE = 15.0  # m that the longer side is shown as, so that one view fits any floor
# Each cell's occupancy, by its code + 1: black, an obstacle, white, and the further colours.
_SHADES = np.array([100, -1, 0, *range(20, 10 * MAX_COLOURS, 10)], np.int8)
_PERIOD = 0.05  # s


class ArenaPublisher:
    """Publishes the floor as an occupancy grid, and the agents as coloured spheres."""

    def __init__(self, node: Node) -> None:
        self._floors = Latched(node, OccupancyGrid, "swarm/floor")
        self._agents = node.create_publisher(Marker, "swarm/agents", qos.LATEST)
        self._colours = [ColorRGBA(r=r / 255, g=g / 255, b=b / 255, a=1.0) for r, g, b in PALETTE]
        self._due = 0.0

    def show_floor(self, episode: Episode) -> None:
        grid = OccupancyGrid(header=Header(frame_id=FRAME))
        grid.info.height, grid.info.width = episode.floor.shape
        grid.info.resolution = SIDE / max(episode.floor.shape)
        # A picture's rows run down, and a map's up.
        grid.data = array.array("b", _SHADES[episode.floor[::-1] + 1].tobytes())
        self._floors.publish(grid)

    def show_agents(self, episode: Episode) -> None:
        if (time.monotonic() < self._due and not episode.over) or not self._agents.get_subscription_count():
            return
        self._due = time.monotonic() + _PERIOD
        cell, height = SIDE / max(episode.floor.shape), len(episode.floor)
        marker = Marker(header=Header(frame_id=FRAME), ns="agents", type=Marker.SPHERE_LIST)
        marker.scale.x = marker.scale.y = marker.scale.z = max(cell, SIDE / 100)
        marker.color.a = 1.0
        places = zip(*(axis.tolist() for axis in episode.places()), strict=True)
        marker.points = [Point(x=(x + 0.5) * cell, y=(height - y - 0.5) * cell) for x, y in places]
        marker.colors = [self._colours[status] for status in statuses(episode)]
        self._agents.publish(marker)
