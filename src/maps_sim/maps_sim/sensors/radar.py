"""A simulated stepped-frequency ground-penetrating radar, whose signal is a sum of single-ray echoes.

A terrain file chooses it with `radar: rays`. Its mines echo 4 to 6 dB more than a full-wave solver's.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from maps_core.looks import Look, Reading
from maps_core.radar import a_scan, frequencies
from maps_core.sensors import AgentSettings
from maps_sim.layout import GroundObject
from maps_sim.materials import Body, soil_index
from maps_sim.scene import Scene, SceneSensor, gaussian_beam
from maps_sim.sensors._radar_waves import LIGHT, STANDOFF
from maps_sim.texture import Viewport

CABLES = 2e-9  # s of delay in the cables
_COUPLING = 0.2  # the strength of the direct pulse from one antenna to the other
_FACETS = 6  # the lit surface is a grid of this many reflecting facets a side
_LAYERS = 4  # the soil itself scatters at this number squared of depths
_LAYER_DEPTH = 0.016  # m
_FRESNEL = 0.05  # m; an object of this radius returns half the echo of an infinite layer
_NOISE = 0.008  # at each frequency
_BEAM = gaussian_beam(_FACETS)


class Echo(NamedTuple):
    """One reflection. A negative strength means that its phase is inverted."""

    strength: float
    path: float  # the one-way delay, as the metres of air that would cause it
    soil: float = 0.0  # metres of soil that it crosses, one way


class Simulator(SceneSensor):
    """Sums the echoes of the antennas, the grass, the surface, the soil's grain and the buried objects."""

    def __init__(self, scene: Scene, agent: AgentSettings) -> None:
        super().__init__(scene, agent)
        hertz = frequencies(agent.sweep)
        self.delay = CABLES
        self._frequencies = hertz.astype(np.float32)
        # The cables delay everything, and the antennas pass a broad band and ring a little.
        ringing = 1 + 0.04 * np.exp(-2j * np.pi * hertz * 0.9e-9)
        passband = 1 / np.sqrt((1 + (0.4e9 / hertz) ** 4) * (1 + (hertz / 5e9) ** 4))
        self._antennas = passband * ringing * np.exp(-2j * np.pi * hertz * CABLES)

    def read(self, look: Look, angle: float) -> Reading:
        return a_scan(self.s21(look, angle), self._agent.sweep)

    def s21(self, look: Look, angle: float) -> NDArray[np.complex128]:
        """The transmission S21 that a network analyser would measure at each frequency of the sweep."""
        scene = self._scene
        view, weather, noise = scene.begin_look(self._agent, look, angle, 2 * self._agent.footprint, _FACETS)
        surface = scene.surface(view, weather)
        dug, damp, leaf = (float(np.vdot(_BEAM, a)) for a in (surface.dug, surface.damp, surface.leaf))
        moisture = min(max(weather.moisture * (1 + 0.7 * damp) + 0.04 * damp, 0.0), 0.45)
        index = soil_index(moisture)
        skin = 1 + (index - 1) * (1 - 0.07 * dug)  # loose soil holds more air
        bounce = (1 - skin) / (1 + skin)

        # Level ground mirrors a slanted wave away, so the bounce is strongest from straight above.
        mirrored = 0.15 + 0.85 * math.exp(-((angle / 0.3) ** 2))
        paths = STANDOFF - scene.roughness * math.cos(angle) * scene.field("height", view)
        level = float(np.vdot(_BEAM, paths))
        facets = np.zeros((_FACETS**2, 3), np.float32)
        facets[:, 0], facets[:, 1] = bounce * mirrored * _BEAM.ravel(), paths.ravel()

        below = list(self._gravel(view, index))
        for item in surface.objects:
            below += self._object_echoes(item, view, index)
        echoes = [
            Echo(_COUPLING, 0.04),
            Echo(-0.05 * leaf * (1 + 2 * weather.wetness), level - scene.grass_height),
            Echo(0.15 * (bounce * mirrored) ** 2, 2 * level),  # off the antennas, and down once more
            *(Echo(e.strength * (1 - bounce**2), e.path + level, e.soil) for e in below),
        ]
        strength, path, soil = np.vstack([facets, np.array(echoes, np.float32)]).T
        nepers = scene.soil.loss * (0.3 + 7 * moisture) / 8.686 / 1e9  # for each metre and hertz
        fading = np.exp(np.outer(soil * (-2 * nepers), self._frequencies))
        phase = np.outer(path * (-2 * math.tau / LIGHT), self._frequencies)
        total = strength @ (fading * np.cos(phase)) + 1j * (strength @ (fading * np.sin(phase)))
        # Amplifiers weaken as they warm.
        gain = 1 - 0.004 * (weather.air - 20) + 0.005 * noise.standard_normal()
        white_noise = noise.standard_normal(2 * len(total)).view(np.complex128)
        return gain * self._antennas * total + _NOISE * white_noise

    def sky(self) -> NDArray[np.complex128]:
        """S21 with the antennas pointed at the sky, where only the direct pulse is left."""
        phase = -2j * np.pi * frequencies(self._agent.sweep) * (CABLES + 0.08 / LIGHT)
        return np.asarray(_COUPLING * np.exp(phase), np.complex128)

    def _gravel(self, view: Viewport, index: float) -> Iterator[Echo]:
        """Speckle from the soil's grain. It is fixed for a place and angle, and changes with either."""
        # Pixels far apart are independent, so each stands for one depth.
        texture = self._scene.texture("gravel", view)
        layers = texture.over(Viewport(view.x, view.y, 0.0, 2.3, _LAYERS), -0.15 * math.sin(view.angle))
        scale = self._scene.soil.gravel / math.sqrt(1 - texture.unresolved + 1e-3)
        for number, strength in enumerate(layers.ravel().tolist(), 1):
            yield Echo(scale * strength, index * number * _LAYER_DEPTH, number * _LAYER_DEPTH)

    def _object_echoes(self, item: GroundObject, view: Viewport, index: float) -> Iterator[Echo]:
        """Echoes of the top and the bottom of a body, with one reverberation, or of the floor of a hole."""
        refracted = math.asin(math.sin(view.angle) / index)
        aside = item.distance(view.x - item.depth * math.tan(refracted), view.y)
        width = (0.3 * self._agent.footprint) ** 2 + (0.5 * item.radius) ** 2 + (0.3 * item.depth) ** 2
        lit = math.exp(-(aside**2) / (2 * width))
        soil = item.depth / math.cos(refracted)
        # Seen from one side it is further away, which draws a hyperbola along a line of looks.
        path = index * soil + math.hypot(STANDOFF, aside) - STANDOFF
        if item.body is None:
            if item.dug:
                yield Echo(-0.025 * item.dug * lit, path, soil)
            return
        face = (index - item.body.index) / (index + item.body.index)
        strength = face * lit * _echo_share(item, item.body, refracted) * STANDOFF / (STANDOFF + soil / index)
        inside = item.body.index * item.body.height * item.radius
        yield Echo(strength, path, soil)
        if abs(face) < 0.9:
            yield Echo(-strength * (1 - face**2), path + inside, soil)
            yield Echo(-strength * (1 - face**2) * face**2, path + 2 * inside, soil)


def _echo_share(item: GroundObject, body: Body, refracted: float) -> float:
    """An object's echo, as a share of that from an infinite flat layer."""
    if item.kind == "root":
        # The waves are polarised along y, and a root responds to the field along it.
        return item.radius / (item.radius + _FRESNEL) * (0.4 + 0.6 * math.sin(item.heading) ** 2)
    size = item.radius**2 / (item.radius**2 + _FRESNEL**2)
    if body.flat:
        return size * (0.4 + 0.6 * math.exp(-(((refracted - item.tilt) / 0.22) ** 2)))
    return 0.7 * size
