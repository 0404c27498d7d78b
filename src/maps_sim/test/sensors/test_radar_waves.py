"""The radar's wave physics: against a full-wave solver, against Fermat's principle, and from look to look."""

import dataclasses
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maps_core.errors import UserError
from maps_core.looks import Look
from maps_core.plot import Plot
from maps_core.radar import Sweep, frequencies
from maps_core.rig import Rig
from maps_core.sensors import AgentSettings
from maps_sim.ground import load_ground
from maps_sim.materials import soil_index
from maps_sim.sensors._radar_optics import SEPARATION, Hardware
from maps_sim.sensors._radar_waves import LIGHT, AntennaPair, Echoes, EchoSum

RADAR = AgentSettings("gpr", "radar", footprint=0.15)
RIG = Rig(Plot(0.4, 0.4), (RADAR,))
HERTZ = frequencies(Sweep())
DELAYS = np.arange(0, 9e-9, 5e-12)
BARE = "vegetation: 0\nroughness: 0\n"


def pulse(spectrum):
    return spectrum * np.hanning(len(HERTZ) + 2)[1:-1] @ np.exp(2j * np.pi * np.outer(HERTZ, DELAYS))


def echo_of(sensor_over, mine, rest, look):
    """What the mine adds to S21 and what was there without it, with the cables and antennas taken out."""
    radar, empty = sensor_over(RADAR, mine, rest), sensor_over(RADAR, "", rest)
    with_mine, without = (each.s21(look, 0.0) / each.hardware.response(HERTZ) for each in (radar, empty))
    return with_mine - without, without


# gprMax's figures, from `python -m benchmarks full_wave`: the echo over the surface's, and its delay in ns.
@pytest.mark.parametrize(
    ("mine", "soil", "moisture", "ratio", "delay"),
    [
        ("kind: plastic, radius: 0.05, depth: 0.048", "sand", 0.08, 0.098, 0.715),
        ("kind: metal, radius: 0.05, depth: 0.048", "sand", 0.08, 0.559, 0.705),
        ("kind: plastic, radius: 0.028, depth: 0.02", "loam", 0.2, 0.042, 0.475),
        ("kind: plastic, radius: 0.056, depth: 0.1", "loam", 0.08, 0.057, 1.405),
    ],
)
def test_a_mines_echo_matches_the_full_wave_solvers(sensor_over, mine, soil, moisture, ratio, delay):
    rest = f"{BARE}soil: {soil}\nweathers: {{now: {{moisture: {moisture}}}}}"
    spectra = echo_of(sensor_over, mine, rest, Look(0, 0.3 + SEPARATION / 2, 0.9))
    echo, surface = (np.abs(pulse(spectrum)) for spectrum in spectra)
    assert 20 * np.log10(echo.max() / surface.max() / ratio) == pytest.approx(0, abs=2)
    assert 1e9 * (DELAYS[echo.argmax()] - DELAYS[surface.argmax()]) == pytest.approx(delay, abs=0.15)


def fermat(aside, height, depth, index):
    """The shortest optical path from an antenna to a buried point."""
    entry = np.linspace(0, aside, 2001)
    return (np.hypot(entry, height) + index * np.hypot(aside - entry, depth)).min()


@given(st.floats(0, 0.4), st.floats(0, 0.25), st.floats(1.7, 5))
def test_a_ray_takes_the_quickest_way_through_the_surface(aside, depth, index):
    pair = AntennaPair((0, 0, 0.3), (0, 0, 0.3))
    rays = pair.rays(np.array([0.6 * aside]), np.array([0.8 * aside]), 0.0, depth, np.array([index]))
    assert rays.path.item() / 2 == pytest.approx(fermat(aside, 0.3, depth, index), abs=0.001)


@pytest.mark.parametrize(("x", "y"), [(0.1, 0), (-0.25, 0), (0, 0.2), (0.15, -0.15)])
def test_a_small_mine_draws_a_hyperbola_with_the_right_phase(sensor_over, monkeypatch, x, y):
    monkeypatch.setattr("maps_sim.scene._POINTING", 0)
    height, index = Hardware.drawn(0, "gpr").standoff, soil_index(0.08)

    def without_delay(x, y):
        look = Look(0, 0.3 + x, 0.9 + y)
        echo, _ = echo_of(sensor_over, "kind: metal, radius: 0.01, depth: 0.08", BARE, look)
        legs = (np.hypot(x + side * SEPARATION / 2, y) for side in (-1, 1))
        path = sum(fermat(aside, height, 0.08, index) for aside in legs)
        return echo * np.exp(2j * np.pi * HERTZ * path / LIGHT)

    above, aside = without_delay(0, 0), without_delay(x, y)
    assert np.vdot(above, aside).real > 0.98 * np.linalg.norm(above) * np.linalg.norm(aside)


@pytest.mark.parametrize("rest", [f"{BARE}soil: gravel", "vegetation: 0\nroughness: 0.01\nsoil: sand"])
def test_speckle_and_roughness_are_shared_by_near_looks_and_not_by_far_ones(sensor_over, rest):
    radar = sensor_over(RADAR, "", rest)
    sweeps = np.array([radar.s21(Look(0, 0.01 * step, 0.5), 0.0) for step in range(200)])
    clutter = sweeps - sweeps.mean(axis=0)

    def correlation(steps):
        return abs(np.vdot(clutter[steps:], clutter[:-steps])) / np.vdot(clutter, clutter).real

    assert correlation(1) > 0.8
    assert correlation(30) < 0.3


@given(st.lists(st.tuples(st.floats(-1, 1), st.floats(0.3, 2.4), st.floats(0, 2.5)), min_size=1, max_size=5))
def test_the_histogram_of_echoes_gives_their_direct_sum(echoes):
    strength, path, loss = np.array(echoes).T[:, :, None]
    wavenumbers = 2 * np.pi * HERTZ / LIGHT
    each = strength * 1j * wavenumbers * np.exp(-1j * wavenumbers * path - loss * HERTZ / 1e9)
    error = EchoSum(HERTZ)([Echoes(*np.array(echoes).T)]) - each.sum(axis=0)
    assert np.abs(pulse(error)).max() <= 0.06 * sum(np.abs(pulse(one)).max() for one in each) + 1e-9


def test_every_part_of_the_hardware_varies_with_the_seed_and_the_agent():
    first = Hardware.drawn(1, "gpr")
    assert first == Hardware.drawn(1, "gpr")
    for other in Hardware.drawn(2, "gpr"), Hardware.drawn(1, "second"):
        assert all(a != b for a, b in zip(*map(dataclasses.astuple, (first, other)), strict=True))


@pytest.mark.parametrize(
    ("record", "radar"),
    [(None, "waves"), ({}, "rays"), ({"radar": "rays"}, "rays"), ({"radar": "waves"}, "waves")],
)
def test_a_runs_copy_of_its_terrain_keeps_the_radar_that_the_run_began_with(tmp_path, record, radar):
    def trace(path):
        return load_ground(path, RIG, 0).sensor(RADAR).read(Look(0, 0.2, 0.2, 0), 0.0)

    (tmp_path / "ground.yaml").write_text(f"{BARE}mines: []")
    (tmp_path / "named.yaml").write_text(f"{BARE}mines: []\nradar: {radar}")
    if record is not None:
        (tmp_path / "ground_resolved.json").write_text(json.dumps(record))
    assert np.array_equal(trace(tmp_path / "ground.yaml"), trace(tmp_path / "named.yaml"))


def test_a_damaged_record_of_the_radar_is_refused(tmp_path):
    (tmp_path / "ground.yaml").write_text(f"{BARE}mines: []")
    (tmp_path / "ground_resolved.json").write_text("[")
    with pytest.raises(UserError, match="names no radar"):
        load_ground(tmp_path / "ground.yaml", RIG, 0)
