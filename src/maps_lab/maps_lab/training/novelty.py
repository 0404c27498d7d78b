"""Fits an agent's novelty check: the region of feature space that its training data covers.

`maps_core.model.novelty` applies the check in a survey. It has a range for each feature, an ellipsoid around
a camera's ground statistics, and ellipsoids around a radar's soil statistics.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from maps_core.aliases import Floats
from maps_core.features import ANGLE
from maps_core.looks import angle_bin
from maps_core.model.novelty import GROUND_MARGIN, MAX_SOILS, Ellipsoid, TrainedRange
from maps_core.sensors.camera import GROUND
from maps_core.sensors.radar import SOIL, SOIL_LOOKS
from maps_lab.datasets.samples import Features, Mask, Texts

_FEW_LOOKS = 640  # with n looks, a soil's ellipsoid is widened by 640 / n, up to 40 %
_GROUND_LIMIT = 4.5  # standard deviations from the training data, beyond which ground is unfamiliar
_SOIL_LIMIT = 3.6  # likewise for a radar; simulated peat lies about 5 from loam, and sand and clay about 4


def trained_range(agent: Features, rows: Mask) -> TrainedRange:
    """The range of each feature over `rows`; for a camera, with the ellipsoid of its ground statistics."""
    low, high = agent.values[rows].min(axis=0), agent.values[rows].max(axis=0)
    if soil := _columns(agent, [*SOIL, SOIL_LOOKS]):
        low[soil] = high[soil] = 0  # these have a check of their own, and no range
    if not (columns := _columns(agent, GROUND)):
        return TrainedRange(low, high)
    grounds = agent.with_variants(np.array(columns))[rows].reshape(-1, len(columns))
    shape = _ellipsoid(grounds, columns, GROUND)
    # Widen the limit until all the training ground lies well inside, even a rare kind.
    limit = max(
        _GROUND_LIMIT, GROUND_MARGIN * np.linalg.norm((grounds - shape.centre) @ shape.axes, axis=1).max()
    )
    return TrainedRange(low, high, replace(shape, axes=shape.axes / limit))


def trained_soils(agent: Features, names: Texts) -> list[tuple[int, Ellipsoid]]:
    """For a radar, an ellipsoid for each named soil at each viewing angle.

    A single ellipsoid around several soils would also accept the untested soils that lie between them.
    """
    if not (columns := _columns(agent, SOIL)):
        return []
    values, names = agent.values[agent.present], names[agent.present]
    angles = values[:, agent.names.index(ANGLE)] if ANGLE in agent.names else np.zeros(len(values))
    bins = np.array([angle_bin(angle) for angle in angles.tolist()])
    soils = []
    for name, key in sorted(set(zip(names, bins.tolist(), strict=True)))[:MAX_SOILS]:
        own = values[(names == name) & (bins == key)][:, columns]
        # A few plots understate how much one soil varies.
        shape, limit = _ellipsoid(own, columns, SOIL), _SOIL_LIMIT * min(1 + _FEW_LOOKS / len(own), 1.4)
        soils.append((key, replace(shape, axes=shape.axes / limit)))
    return soils


def _columns(agent: Features, wanted: Collection[str]) -> list[int]:
    """The indices of the `wanted` features, or none unless the agent is a known sensor with all of them."""
    known = agent.geometry and set(wanted) <= set(agent.names)
    return [agent.names.index(name) for name in wanted] if known else []


def _ellipsoid(points: Floats, columns: list[int], slack: Mapping[str, float]) -> Ellipsoid:
    """The ellipsoid of one standard deviation, with each feature's `slack` added in quadrature."""
    centre = points.mean(axis=0)
    deviations = points - centre
    covariance = deviations.T @ deviations / len(deviations)
    variances, axes = np.linalg.eigh(covariance + np.diag(list(slack.values())) ** 2)
    return Ellipsoid(np.array(columns), centre, axes / np.sqrt(variances))
