"""An agent's coarse map of the floor, in which each tile takes the colours of the nearest sampled tile."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maps_swarm.kit import MAX_COLOURS, Record, helper
from maps_swarm.mapping.path_log import first_entry, main_colour

TILES = 32  # along each side of a square floor

GRID = {
    "tile_colours": ("i1", TILES * TILES),  # the index of the colour sensed nearest to each tile
    "gaps": ("f4", TILES * TILES),  # the distance in cells to that sample
    "shares": (float, MAX_COLOURS),  # the estimated share of each colour
}


@helper
def tile_at(x: float, y: float, settings: Record) -> int:
    """The index of the tile that holds a point, or of the nearest one if the point is off the floor."""
    column = min(max(int((x + 0.5) * settings.columns / settings.width), 0), settings.columns - 1)
    row = min(max(int((y + 0.5) * settings.rows / settings.height), 0), settings.rows - 1)
    return row * settings.columns + column


@helper
def _spread(me: Record, nearest: NDArray[Any], centroids: NDArray[Any], settings: Record) -> None:
    """Find each tile's nearest sampled tile, by a forward and a backward raster scan."""
    columns, rows = settings.columns, settings.rows
    for way in (1, -1):
        for i in range(rows):
            row = i if way > 0 else rows - 1 - i
            y = (row + 0.5) * settings.height / rows - 0.5
            for j in range(columns):
                column = j if way > 0 else columns - 1 - j
                tile, x = row * columns + column, (column + 0.5) * settings.width / columns - 0.5
                if nearest[tile] == tile:
                    continue
                for neighbour in range(4):  # the one before it in this row, and three in the row before
                    r, c = (row - way, column + neighbour - 2) if neighbour else (row, column - way)
                    if 0 <= r < rows and 0 <= c < columns and nearest[r * columns + c] >= 0:
                        source = nearest[r * columns + c]
                        squared = (centroids[source, 0] - x) ** 2 + (centroids[source, 1] - y) ** 2
                        if squared < me.gaps[tile]:
                            me.gaps[tile], nearest[tile] = squared, source


@helper
def area_weights(me: Record, places: NDArray[Any], samples: NDArray[Any], settings: Record) -> NDArray[Any]:
    """Redraw the map, and return the share of the floor that is nearest to each entry (its Voronoi weight).

    `places` and `samples` give the position and the number of samples of each kept entry.
    """
    tiles = settings.columns * settings.rows
    nearest, centroids = np.empty(tiles, np.int64), np.zeros((tiles, 2))
    tile_samples, areas, weights = np.zeros(tiles), np.zeros(tiles), np.zeros(len(samples))
    for k in range(len(samples)):
        if samples[k]:
            tile = tile_at(places[k, 0], places[k, 1], settings)
            me.tile_colours[tile] = main_colour(me, first_entry(me) + k, settings.colours)
            tile_samples[tile] += samples[k]
            for axis in range(2):
                centroids[tile, axis] += (
                    (places[k, axis] - centroids[tile, axis]) * samples[k] / tile_samples[tile]
                )
    for tile in range(tiles):
        nearest[tile], me.gaps[tile] = (tile, 0.0) if tile_samples[tile] else (-1, 1e8)
    _spread(me, nearest, centroids, settings)
    for tile in range(tiles):
        me.gaps[tile] = np.sqrt(me.gaps[tile])
        if nearest[tile] >= 0:
            areas[nearest[tile]] += 1 / tiles
            me.tile_colours[tile] = me.tile_colours[nearest[tile]]
    for k in range(len(samples)):
        if samples[k]:
            tile = tile_at(places[k, 0], places[k, 1], settings)
            weights[k] = areas[tile] * samples[k] / tile_samples[tile]
    return weights
