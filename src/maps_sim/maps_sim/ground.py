"""Loads a ground: a simulated terrain or a picture, which supplies readings in place of real sensors."""

import dataclasses
import json
import math
from pathlib import Path
from typing import Any, Protocol

import cv2

from maps_core import registry
from maps_core.devices import Sensor
from maps_core.errors import UserError, suggest
from maps_core.io import settings
from maps_core.noise import keyed_rng
from maps_core.plot import Plot
from maps_core.rig import Rig
from maps_core.scoring.truth import Mine
from maps_core.sensors import AgentSettings
from maps_sim.custom import CustomSimulator
from maps_sim.picture import PictureGround
from maps_sim.scene import Scene
from maps_sim.sensors._radar_optics import WaveSimulator
from maps_sim.terrain import Extent, Terrain, WeatherSettings, pick
from maps_sim.weather import Weather

_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm", ".gif")
_FRESH = 0.05  # a mine counts as freshly buried if more than this share of the digging still shows


class Ground(Protocol):
    """What a survey needs from a terrain file or a picture."""

    @property
    def simulated(self) -> bool:
        """True for a terrain file. A picture's readings count as real."""

    @property
    def mines(self) -> tuple[Mine, ...] | None:
        """The mines that overlap the rig's plot, or None if unknown. No agent may see them."""

    @property
    def resolved(self) -> dict[str, Any]:
        """The settings as JSON data, including the defaults and the values drawn from the seed."""

    def sensor(self, agent: AgentSettings) -> Sensor:
        """A sensor that reads this ground for the agent."""


def load_ground(path: Path, rig: Rig, seed: int, weather: str | None = None) -> Ground:
    """Read a terrain file or a picture, and check it against the rig."""
    cv2.setNumThreads(1)  # on pictures this small, more threads only double the CPU time
    if path.suffix.lower() in _PICTURES:
        if weather is not None:
            raise UserError(f"{path}: a picture has no weather to choose; leave out '{weather}'")
        return PictureGround(path, rig)
    terrain = _with_recorded_radar(settings.load(Terrain, path), path)
    try:
        return SimulatedGround(terrain, rig.plot, seed, weather)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


class SimulatedGround:
    """The `Ground` of a terrain file, for one seed and one weather."""

    simulated = True

    def __init__(self, terrain: Terrain, plot: Plot, seed: int, weather: str | None = None) -> None:
        extent = terrain.plot or Extent(plot.width, plot.length)
        if plot.width > extent.width or plot.length > extent.length:
            raise UserError(
                f"plot: {extent.width:g} x {extent.length:g} m does not cover the rig's plot of "
                f"{plot.width:g} x {plot.length:g} m; enlarge it, or leave it out to take the rig's"
            )
        sky = _weather(terrain, weather, seed)
        self.scene = scene = Scene(terrain, extent, sky, seed)
        self._radar = terrain.radar
        self.mines = tuple(
            Mine(mine.x, mine.y, mine.radius, mine.depth, mine.kind, fresh=mine.dug > _FRESH)
            for mine in scene.layout.mines
            if math.hypot(max(mine.x - plot.width, 0), max(mine.y - plot.length, 0)) < mine.radius
        )
        self.resolved: dict[str, Any] = settings.plain(terrain) | {
            "plot": settings.plain(extent),
            "weather": sky.name,
            "drawn": {
                "soil": scene.soil_name,
                "vegetation": scene.vegetation,
                "lean_deg": math.degrees(scene.lean),
                "roughness": scene.roughness,
                **{key: getattr(sky, key) for key in ("hour", "air", "cloud", "rain", "moisture")},
            },
        }

    def sensor(self, agent: AgentSettings) -> Sensor:
        if agent.sensor == "radar" and self._radar == "waves":
            return WaveSimulator(self.scene, agent)
        physics = registry.find("maps_sim.sensors", agent.kind.name)
        return (physics.Simulator if physics else CustomSimulator)(self.scene, agent)


def _with_recorded_radar(terrain: Terrain, path: Path) -> Terrain:
    """A run's own copy of a terrain keeps the radar's physics that the run began with, so it can resume.

    Runs from before there was a choice name none, and used `rays`.
    """
    record = path.with_name("ground_resolved.json")
    if path.stem != "ground" or not record.exists():
        return terrain
    try:
        return dataclasses.replace(terrain, radar=json.loads(record.read_bytes()).get("radar", "rays"))
    except (ValueError, AttributeError):
        raise UserError(f"{record}: damaged, so it names no radar; restore or remove it") from None


def _weather(terrain: Terrain, name: str | None, seed: int) -> Weather:
    """The named weather, or with no name the terrain's default."""
    weathers = terrain.weathers or {"dry_morning": WeatherSettings()}
    if name is None and terrain.default_weather == "first":
        name = next(iter(weathers))
    elif name is None:
        name = pick(tuple(weathers), keyed_rng(seed, "which weather"))
    if name not in weathers:
        raise UserError(f"weathers: none is named '{name}'; {suggest(name, weathers)}")
    return Weather(name, weathers[name], seed)
