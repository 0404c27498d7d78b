"""The sensors side by side. Most tests compare the ground with and without one object in it."""

import math

import numpy as np
import pytest

from maps_core.io import settings
from maps_core.looks import Look
from maps_core.plot import Plot
from maps_core.radar import a_scan, delays
from maps_core.rig import load_rig
from maps_core.sensors import AgentSettings
from maps_core.share import shipped
from maps_sim.ground import SimulatedGround
from maps_sim.materials import soil_index
from maps_sim.sensors._radar_optics import Hardware
from maps_sim.sensors._radar_waves import LIGHT
from maps_sim.terrain import Terrain

RIG = load_rig(shipped("config/rigs/maps.yaml"))
AGENTS = {agent.name: agent for agent in (*RIG.agents, AgentSettings("heat", "camera", "thermal"))}
SPOT = {"x": 0.5, "y": 0.5}
RAIN = {"hour": 15, "cloud": 0.9, "rain": 0.8, "moisture": 0.2}
TIMES = delays(AGENTS["gpr"].sweep)
HARDWARE = Hardware.drawn(0, "gpr")
SURFACE = HARDWARE.delay + 2 * HARDWARE.standoff / LIGHT


def sensor(name, weather=None, **terrain):
    terrain = settings.restore(
        Terrain, {"mines": [], "weathers": {"now": weather or {}}} | terrain, shipped("sim")
    )
    return SimulatedGround(terrain, Plot(1, 1), seed=0).sensor(AGENTS[name])


def read(name, degrees=0, at=(0.5, 0.5), **terrain):
    return sensor(name, **terrain).read(Look(0, *at), math.radians(degrees)).astype(float)


def mark(name, mine=None, thing=None, **rest):
    things = {"mines": [SPOT | mine]} if thing is None else {"clutter": [SPOT | thing]}
    return read(name, **things, **rest) - read(name, **rest)


def peak(trace):
    return np.abs(trace).max()


@pytest.mark.parametrize("name", ["vs", "ir", "uv", "heat"])
def test_pictures_have_x_to_the_right_and_y_up(name):
    stone = {"kind": "stone", "radius": 0.015, "depth": 0, "x": 0.57, "y": 0.54}
    change = np.abs(mark(name, thing=stone, vegetation=0)).reshape(48, 48, -1).sum(axis=2)
    rows, columns = np.nonzero(change > change.max() / 2)
    assert (rows.mean(), columns.mean()) == pytest.approx((23.5 - 8, 23.5 + 14), abs=1.5)


def test_neighbouring_looks_see_the_same_texture(monkeypatch):
    monkeypatch.setattr("maps_sim.scene._POINTING", 0)
    here, beside = read("ir"), read("ir", at=(0.55, 0.5))
    assert np.corrcoef(here[:, 10:].ravel(), beside[:, :-10].ravel())[0, 1] > 0.98


def test_both_days_see_the_same_grass():
    assert np.corrcoef(read("ir").ravel(), read("ir", weather=RAIN).ravel())[0, 1] > 0.8


def test_dug_soil_is_pale_when_dry_and_dark_in_rain():
    assert mark("vs", {"healed": 0}).mean() > 1
    assert mark("vs", {"healed": 0}, weather=RAIN).mean() < -0.5


@pytest.mark.parametrize("name", ["vs", "ir", "uv"])
def test_a_camera_cannot_tell_an_empty_hole_from_a_mine(name):
    assert np.array_equal(
        mark(name, {"radius": 0.05}), mark(name, thing={"kind": "dug", "radius": 0.05 + 0.025})
    )


def test_only_the_radar_sees_an_old_mine():
    old = {"healed": 1, "depth": 0.1, "radius": 0.07}
    assert not any(mark(name, old).any() for name in ("vs", "ir", "uv"))
    assert peak(mark("thermal", old)) < 0.1
    assert peak(mark("gpr", old)) > 0.02


@pytest.mark.parametrize(
    ("thing", "fooled"),
    [
        ({"kind": "root", "radius": 0.015}, {"gpr"}),
        ({"kind": "scrap", "radius": 0.02}, {"gpr"}),
        ({"kind": "burrow", "radius": 0.04, "depth": 0.1}, {"gpr"}),
        ({"kind": "dug", "radius": 0.08, "healed": 0.2}, {"vs", "thermal"}),
        ({"kind": "wet", "radius": 0.1}, {"vs", "thermal", "gpr"}),
        ({"kind": "stone", "radius": 0.04, "depth": 0}, {"vs", "thermal", "gpr"}),
    ],
)
def test_each_kind_of_clutter_fools_its_own_sensors(thing, fooled):
    noticeable = {"vs": 8, "thermal": 0.2, "gpr": 0.017}
    assert {name for name, least in noticeable.items() if peak(mark(name, thing=thing)) > least} == fooled


def test_a_mines_warmth_fades_with_depth_and_rain_and_turns_to_cold_at_night():
    def warmth(depth, **weather):
        return mark("thermal", {"healed": 1, "depth": depth, "radius": 0.07}, weather=weather).item()

    assert warmth(0.01, hour=12) > 2 * warmth(0.05, hour=12) > 0
    assert warmth(0.01, hour=12) > 2 * warmth(0.01, **RAIN | {"hour": 12}) > 0
    assert warmth(0.01, hour=0) < 0


def test_the_surface_bounce_comes_on_time_grows_when_wet_and_fades_at_a_slant():
    trace = read("gpr")
    assert TIMES[trace.argmin()] == pytest.approx(SURFACE, abs=0.15e-9)
    assert peak(read("gpr", weather=RAIN)) > 1.2 * peak(trace)
    assert peak(read("gpr", degrees=40)[TIMES > SURFACE - 1e-9]) < 0.6 * peak(trace)


@pytest.mark.parametrize(("depth", "moisture"), [(0.05, 0.05), (0.2, 0.05), (0.2, 0.25)])
def test_an_echo_is_delayed_by_depth_and_moisture(depth, moisture):
    echo = mark("gpr", {"kind": "metal", "depth": depth, "healed": 1}, weather={"moisture": moisture})
    expected = 2 * depth * soil_index(moisture) / LIGHT
    assert TIMES[echo.argmin()] - SURFACE == pytest.approx(expected, rel=0.15, abs=0.15e-9)


def test_an_echo_weakens_with_depth_smallness_distance_and_clay():
    mine = {"healed": 1}
    usual = peak(mark("gpr", mine))
    for change in {"depth": 0.2}, {"radius": 0.02}, {"x": 0.7}:
        assert peak(mark("gpr", mine | change)) < usual / 2
    assert peak(mark("gpr", mine, soil="clay")) < 0.8 * usual


@pytest.mark.parametrize("side", [-1, 1])
def test_the_best_angle_faces_a_tilted_lid_and_follows_the_grass(side):
    angles = (20 * side, 0, -20 * side)
    echoes = [peak(mark("gpr", {"healed": 1, "tilt_deg": 15 * side}, degrees=angle)) for angle in angles]
    grass = [read("ir", angle, lean_deg=25 * side, weather=RAIN).mean() for angle in angles]
    assert echoes == sorted(echoes, reverse=True)
    assert grass == sorted(grass)


@pytest.mark.parametrize("name", ["vs", "ir", "uv"])
def test_by_starlight_a_camera_sees_only_its_own_noise(name):
    stone = {"kind": "stone", "radius": 0.04, "depth": 0}
    assert peak(mark(name, thing=stone, weather={"hour": 23, "night_light": 1e-8})) <= 1
    assert peak(mark(name, thing=stone, weather={"hour": 23})) > 1


def test_long_grass_echoes_before_the_surface_does():
    early = (TIMES > SURFACE - 1.1e-9) & (TIMES < SURFACE - 0.7e-9)

    def clutter(height):
        radar = sensor("gpr", RAIN, vegetation=0.85, grass_height=height)
        return np.std([radar.read(Look(0, 0.1 * step, 0.5), 0.0)[early] for step in range(10)], axis=0).mean()

    assert clutter(0.15) > 3 * clutter(0.025)


def test_sand_is_far_brighter_than_loam():
    assert read("vs", soil="sand", vegetation=0).mean() > 1.5 * read("vs", vegetation=0).mean()


def test_the_radars_reading_is_the_a_scan_of_its_s21():
    radar, look = sensor("gpr"), Look(0, 0.5, 0.5)
    assert np.array_equal(radar.read(look, 0.1), a_scan(radar.s21(look, 0.1), AGENTS["gpr"].sweep))
