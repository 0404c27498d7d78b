"""Synthetic-aperture focusing of ground-penetrating radar, for every kind of radar.

An antenna sees a wide patch of ground, so a buried object draws a hyperbola across many looks. Focusing sums
the traces along that curve, which strengthens the object's echo against the soil's clutter.

1. `profiles` aligns each trace on the ground's surface, and scales it by the surface's echo.
2. `aperture` says which cells are focused together, and when a scan has passed them all.
3. `backprojection` focuses their profiles into a section under the cell.
4. `echoes` describes the section as features.
5. `cross` focuses the same looks in the antennas' frame, as the input of a convolutional network.

`maps_core.features.focusing` drives these through a run, and `maps_core.mapping.depth` for each detection.
"""
