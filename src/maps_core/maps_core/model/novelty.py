"""Novelty detection: whether a reading is close enough to the training data to be classified."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from maps_core.aliases import Floats, Integers, JsonObject
from maps_core.features import ANGLE
from maps_core.io.json_reader import JsonReader
from maps_core.looks import angle_bin
from maps_core.sensors.radar import SOIL, SOIL_LOOKS

# How far a feature may lie outside its trained range, in widths of that range. Beyond FAR the agent abstains.
# Beyond UNUSUAL the feature is clipped and classified, but the reading is marked as anomalous.
FAR = 0.8
UNUSUAL = 0.2
# These describe how a look was taken, not the ground.
MEASUREMENT_FEATURES = (ANGLE, "near_count", "settled")
# How much more than a trained soil a run's may absorb, as a share of the ellipsoid's limit: 2.6 of its 3.6
# standard deviations. Such a soil hides deep mines, so this one direction is checked more strictly.
_ABSORPTION_LIMIT = 0.72
_AFTER_WARMUP = 1.4  # the widening of a soil's limit at 80 looks; the absorption's is widened only beyond it
_SURFACE_FEATURES = 2  # the first of SOIL: the surface echo, and the speckle just under it
GROUND_MARGIN = 1.2  # a camera's ellipsoid reaches at least this many times as far as any trained ground
MAX_SOILS = 2000  # of soils times angles


@dataclass(frozen=True, eq=False)
class Ellipsoid:
    """An ellipsoid that encloses the training data, in the features that describe a run's soil.

    Weather changes each such feature about as much as a different soil does, but it changes them together. So
    a range for each feature cannot tell weather from soil, and the Mahalanobis distance can.
    """

    columns: Integers  # the indices of those features
    centre: Floats
    axes: Floats  # the matrix that maps the ellipsoid to a sphere of radius 1

    def distance(self, features: Floats) -> Floats:
        """The Mahalanobis distance of each row from the centre, scaled so that the surface is at 1."""
        return np.linalg.norm((features[..., self.columns] - self.centre) @ self.axes, axis=-1)

    def absorption(self, row: Floats) -> float:
        """For a radar's soil: how much fainter the deep speckle is than the surface predicts.

        It is scaled as `distance` is. Wet soil absorbs more too, but also has a stronger surface echo.
        """
        return float((row[self.columns] - self.centre) @ self._absorption_weights)

    @cached_property
    def _absorption_weights(self) -> Floats:
        if len(self.columns) != len(SOIL):
            return np.zeros(len(self.columns))
        covariance, surface = np.linalg.pinv(self.axes @ self.axes.T), slice(_SURFACE_FEATURES)
        weights = np.where(np.arange(len(SOIL)) < _SURFACE_FEATURES, 0.0, -1.0)
        weights[surface] = -np.linalg.pinv(covariance[surface, surface]) @ covariance[surface] @ weights
        return weights / max(np.sqrt(abs(weights @ covariance @ weights)), 1e-12)

    def plain(self) -> JsonObject:
        return {name: getattr(self, name).tolist() for name in ("columns", "centre", "axes")}


@dataclass(frozen=True, eq=False)
class TrainedRange:
    """The least and greatest value of each feature in training, and the soils that were trained on."""

    low: Floats
    high: Floats
    camera_ground: Ellipsoid | None = None  # a camera's; it abstains on any ground outside this
    soils: Sequence[tuple[int, Ellipsoid]] = ()  # a radar's: one for each soil and bin of viewing angle

    @cached_property
    def _widths(self) -> Floats:
        # A feature that was constant in training has no width to measure by, so it is not checked.
        widths = np.where(self.high > self.low, self.high - self.low, np.inf)
        if self.camera_ground:
            # The ellipsoid checks these. They hardly vary in a run, so their ranges can be far too narrow.
            widths[self.camera_ground.columns] = np.inf
        return widths

    def clip(self, features: Floats) -> Floats:
        return np.minimum(np.maximum(features, self.low), self.high)

    def excess(self, features: Floats) -> Floats:
        """How far outside each value lies, in widths of its range."""
        return np.abs(features - self.clip(features)) / self._widths

    def is_out_of_range(self, features: Floats) -> np.ndarray:
        """For each row, whether it is too unlike the training data to be classified."""
        outside = self.excess(features).max(axis=-1) > FAR
        return outside | (self.camera_ground.distance(features) > 1) if self.camera_ground else outside

    def is_unknown_soil(self, row: Floats, by_name: Mapping[str, float]) -> bool:
        """Whether the run's soil, and not just this spot, is unlike every soil in training."""
        if self.soils:
            # An estimate from few looks scatters more widely.
            limit, own_bin = by_name.get(SOIL_LOOKS, 1.0) ** -0.3, angle_bin(by_name.get(ANGLE, 0.0))
            absorbing = _ABSORPTION_LIMIT * max(limit / _AFTER_WARMUP, 1)
            soils = (soil for key, soil in self.soils if key == own_bin)
            return all(soil.distance(row) > limit or soil.absorption(row) > absorbing for soil in soils)
        return bool(self.camera_ground and self.camera_ground.distance(row) > 1)

    def is_beyond_trained_ground(self, row: Floats) -> bool:
        """For a camera: whether the ground is further out than any in training."""
        return bool(self.camera_ground and GROUND_MARGIN * self.camera_ground.distance(row) > 1)

    def out_of_range_reason(self, row: Floats, names: Sequence[str]) -> str:
        """A message that says what is out of range, for a row for which `is_out_of_range` is true."""
        excess = self.excess(row)
        if self.camera_ground and excess.max() <= FAR:
            return (
                "the ground is far outside the trained range: its brightness, contrast and hues together are "
                f"{self.camera_ground.distance(row):.1f} times as far from the trained soils as is allowed"
            )
        return self._describe(int(excess.argmax()), row, names, "far outside")

    def unusual_reason(self, row: Floats, names: Sequence[str], columns: Integers) -> str:
        """A message if a feature in these `columns` is slightly out of range, or else ""."""
        excess = self.excess(row)[columns]
        if excess.max(initial=0) <= UNUSUAL:
            return ""
        return self._describe(int(columns[excess.argmax()]), row, names, "outside")

    def _describe(self, worst: int, row: Floats, names: Sequence[str], where: str) -> str:
        return (
            f"the reading is {where} the trained range: {names[worst]} is {row[worst]:.3g}, "
            f"and was {self.low[worst]:.3g} to {self.high[worst]:.3g} in training"
        )

    def plain(self) -> JsonObject:
        plain: JsonObject = {"low": self.low.tolist(), "high": self.high.tolist()}
        if self.camera_ground:
            plain["grounds"] = self.camera_ground.plain()
        if self.soils:
            plain["soils"] = [{"angle_bin": key} | soil.plain() for key, soil in self.soils]
        return plain


def restore(reader: JsonReader, features: int) -> TrainedRange:
    """Read the trained range from an agent's part of a model file."""
    low, high = reader.array("low", features), reader.array("high", features)
    if (low > high).any():
        raise reader.error("low", "is above 'high'")
    ground = _restore_ellipsoid(reader.part("grounds"), features) if "grounds" in reader.content else None
    soils = reader.parts("soils", MAX_SOILS) if "soils" in reader.content else ()
    by_angle = [(soil.get("angle_bin", int), _restore_ellipsoid(soil, features)) for soil in soils]
    return TrainedRange(low, high, ground, by_angle)


def _restore_ellipsoid(reader: JsonReader, features: int) -> Ellipsoid:
    columns = reader.indices("columns", None, high=features - 1)
    size = len(columns)
    return Ellipsoid(columns, reader.array("centre", size), reader.array("axes", size, size))
