"""The simulated radar of a terrain file, `radar: waves`, whose signal is the sum of many facets' echoes."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats
from maps_core.looks import Look, Reading
from maps_core.noise import keyed_rng
from maps_core.radar import a_scan, frequencies
from maps_core.sensors import AgentSettings
from maps_sim.materials import Soil, soil_index
from maps_sim.scene import Scene, SceneSensor
from maps_sim.sensors._radar_facets import SPACING, Columns, GroundFacets, object_echoes
from maps_sim.sensors._radar_waves import LIGHT, STANDOFF, AntennaPair, Echoes, EchoSum
from maps_sim.terrain import SHORT_GRASS
from maps_sim.texture import Layer, Viewport, clip01
from maps_sim.weather import Conditions

SEPARATION = 0.08  # m between the antennas, along x
_REACH = 0.5  # m from the spot; the echo of a point this far aside is over 20 dB down
_FADE = 0.15  # m before the reach over which echoes fade out, so that its edge gives no echo of its own
_GRAIN_AREA = 0.01  # m²; makes the speckle from each 16 mm of depth as strong as the soil's `gravel`
_NOISE = 0.008  # at each frequency


@dataclass(frozen=True)
class Hardware:
    """The cables and antennas of one radar, which differ from rig to rig."""

    delay: float  # s, in the cables
    gain: float
    passband: tuple[float, float]  # Hz at half power
    ringing: float  # the strength of the echo inside an antenna
    ringing_delay: float  # s
    coupling: float  # the strength of the direct pulse from one antenna to the other
    standoff: float  # m from the antennas to the spot

    @classmethod
    def drawn(cls, seed: int, agent: str) -> "Hardware":
        """The hardware of the named agent, for one seed."""
        uniform = keyed_rng(seed, "radar hardware", agent).uniform
        return cls(
            delay=uniform(1.4e-9, 2.1e-9),
            gain=10 ** (uniform(-2, 2) / 20),
            passband=(uniform(0.3e9, 0.6e9), uniform(3.5e9, 6e9)),
            ringing=uniform(0.02, 0.08),
            ringing_delay=uniform(0.6e-9, 1.2e-9),
            coupling=uniform(0.14, 0.26),
            standoff=STANDOFF + uniform(-0.03, 0.03),
        )

    def response(self, hertz: Floats) -> NDArray[np.complex128]:
        """What the cables and antennas multiply every echo by."""
        ringing = 1 + self.ringing * np.exp(-2j * np.pi * hertz * self.ringing_delay)
        passband = 1 / np.sqrt((1 + (self.passband[0] / hertz) ** 4) * (1 + (hertz / self.passband[1]) ** 4))
        return np.asarray(self.gain * passband * ringing * np.exp(-2j * np.pi * hertz * self.delay))


class WaveSimulator(SceneSensor):
    """Sums the echoes of the antennas, the grass, the surface, the soil's grain and the buried objects."""

    def __init__(self, scene: Scene, agent: AgentSettings) -> None:
        super().__init__(scene, agent)
        hertz = frequencies(agent.sweep)
        self.hardware = Hardware.drawn(scene.seed, agent.name)
        self.delay = self.hardware.delay  # s, in the cables
        self._response = self.hardware.response(hertz)
        self._phase = -2j * np.pi * hertz / LIGHT  # for each metre of path
        self._direct = self.hardware.coupling * np.exp(self._phase * SEPARATION)
        self._facets, self._sum = GroundFacets(scene), EchoSum(hertz)

    def read(self, look: Look, angle: float) -> Reading:
        return a_scan(self.s21(look, angle), self._agent.sweep)

    def s21(self, look: Look, angle: float) -> NDArray[np.complex128]:
        """The transmission S21 that a network analyser would measure at each frequency of the sweep."""
        view, weather, noise = self._scene.begin_look(self._agent, look, angle, 2 * _REACH, 1)
        pair = self._antennas(view)
        columns, facets = self._facets.near(view.x, view.y, _REACH)
        soil = self._scene.soil
        objects = object_echoes(
            facets._replace(area=facets.area * _fade(facets.x, facets.y, view)),
            pair,
            *soil_properties(soil, weather.moisture, facets.damp),
        )
        bounce = reflection(soil_index(weather.moisture))
        strength, path = pair.mirror()
        total = (
            self._sum([*self._ground_echoes(columns, pair, view, weather), *objects])
            + self._direct
            + bounce * strength * np.exp(self._phase * path)
            + 0.15 * (bounce * strength) ** 2 * np.exp(self._phase * 2 * path)  # off the antennas and back
        )
        # Amplifiers weaken as they warm.
        gain = 1 - 0.004 * (weather.air - 20) + 0.005 * noise.standard_normal()
        white_noise = noise.standard_normal(2 * len(total)).view(np.complex128)
        return np.asarray(gain * self._response * total + _NOISE * white_noise)

    def sky(self) -> NDArray[np.complex128]:
        """S21 with the antennas pointed at the sky, where only the direct pulse is left."""
        return np.asarray(self._response * self._direct)

    def _antennas(self, view: Viewport) -> AntennaPair:
        """The antennas swing about the spot, and stay side by side."""
        sin, cos = math.sin(view.angle), math.cos(view.angle)
        standoff, half = self.hardware.standoff, SEPARATION / 2
        transmitter, receiver = (
            (view.x + standoff * sin + side * cos, view.y, standoff * cos - side * sin)
            for side in (-half, half)
        )
        return AntennaPair(transmitter, receiver, view.angle)

    def _ground_echoes(
        self, columns: Columns, pair: AntennaPair, view: Viewport, weather: Conditions
    ) -> list[Echoes]:
        """The echoes of the soil's grain and the grass, and how the surface's differs from level ground's."""
        soil, fade = self._scene.soil, _fade(columns.x, columns.y, view)
        index, nepers = soil_properties(soil, weather.moisture, columns.damp)
        below = pair.rays(columns.x, columns.y, columns.level, columns.grain_depth, index)
        grain = soil.gravel * _GRAIN_AREA * columns.grain * fade * below.gain

        # The rays to the surface cross no soil, which an index of 1 expresses.
        rays = pair.rays(columns.x, columns.y, 0.0, 0.0, np.ones(1, np.float32))
        lit, no_loss = SPACING**2 * fade * rays.gain, np.zeros_like(fade)
        shortening = 2 * np.sqrt(1 - rays.sine2)  # of the path, for each metre of height
        path = rays.path - shortening * columns.level
        skin = 1 + (index - 1) * (1 - 0.07 * columns.dug)  # loose soil holds more air
        # Longer grass has more blades in the beam, and their echoes add in power.
        blades = math.sqrt(self._scene.grass_height / SHORT_GRASS)
        grass = -0.05 * blades * (1 + 2 * weather.wetness) * columns.leaf
        return [
            Echoes(grain, below.path, nepers * below.soil),
            Echoes(lit * (1 - skin) / (1 + skin), path, no_loss),
            # `s21` adds the exact echo of level ground, so the facets' estimate of it is taken out.
            Echoes(lit * -reflection(soil_index(weather.moisture)), rays.path, no_loss),
            Echoes(lit * grass, path - shortening * columns.grass_height, no_loss),
        ]


def reflection(index: float) -> float:
    """The reflection coefficient of soil of this refractive index, from straight above."""
    return (1 - index) / (1 + index)


def soil_properties(soil: Soil, moisture: float, damp: Layer) -> tuple[Layer, Layer]:
    """The refractive index, and the loss in nepers for each metre at 1 GHz, where the soil is `damp`."""
    more = np.minimum(np.maximum((0.7 * moisture + 0.04) * damp, -moisture), 0.45 - moisture)
    index = soil_index(moisture)
    slope = (soil_index(moisture + 0.05) - index) / 0.05  # the index is nearly linear in the water content
    return index + slope * more, soil.loss / 8.686 * (0.3 + 7 * (moisture + more))


def _fade(x: Layer, y: Layer, view: Viewport) -> Layer:
    """Falls smoothly from 1 to 0 toward the edge of the radar's reach."""
    inside = clip01((_REACH - np.sqrt(np.square(x - view.x) + np.square(y - view.y))) / _FADE)
    return np.square(inside) * (3 - 2 * inside)
