"""Pins the simulator. Figures are compared across versions, so healthy readings must stay as they are."""

import numpy as np
import pytest

from maps_core.looks import Look
from maps_core.rig import load_rig
from maps_core.sensors import AgentSettings
from maps_core.share import shipped
from maps_sim.ground import load_ground

RIG = load_rig(shipped("config/rigs/maps.yaml"))
AGENTS = {agent.name: agent for agent in (*RIG.agents, AgentSettings("heat", "camera", "thermal"))}
C1, C2, C3 = range(3)


@pytest.fixture(scope="module")
def aucs():
    pytest.importorskip("sklearn")
    from benchmarks.accuracy.difficulty import plain_aucs

    return plain_aucs(range(20))


@pytest.mark.parametrize("name", ["vs", "ir", "uv"])
def test_in_case_3_a_camera_is_useful_but_no_better_than_the_papers_best(aucs, name):
    assert 0.62 < aucs[name][:, C3].mean() < 0.87


@pytest.mark.parametrize("name", ["thermal", "gpr"])
def test_in_case_3_raw_heat_and_raw_echoes_are_near_chance(aucs, name):
    assert 0.4 < aucs[name][:, C3].mean() < 0.6


def test_across_days_the_sensors_do_worse_and_the_visible_camera_is_misled(aucs):
    every = np.array(list(aucs.values()))
    assert every[:, :, C1].mean() < every[:, :, C3].mean()
    assert every[:, :, [C1, C2]].mean(axis=(1, 2)).max() < 0.87
    assert aucs["vs"][:, C1].mean() < 0.5
    assert aucs["vs"][:, C1].min() < 0.3


def summary(path, weather, name):
    """A few numbers from a slanted look at the rim of the first mine."""
    ground = load_ground(shipped(f"sim/grounds/{path}.yaml"), RIG, 5, weather)
    look = Look(0, ground.mines[0].x - 0.03, ground.mines[0].y, time=100)
    reading = ground.sensor(AGENTS[name]).read(look, 0.2).astype(float)
    if name == "gpr":
        return (1000 * reading[48:84:6]).tolist()
    if name == "thermal":
        return reading.tolist()
    return [*reading.reshape(2, 24, 2, -1).mean(axis=(1, 3)).ravel().tolist(), float(reading.std())]


GOLDEN = {
    ("paper", "dry_morning", "vs"): [87.8, 92.1, 81.2, 92.7, 17.8],
    ("paper", "dry_morning", "ir"): [107.6, 106.1, 113.6, 108.9, 19.4],
    ("paper", "dry_morning", "uv"): [86.6, 90.4, 77.7, 90.9, 14.3],
    ("paper", "dry_morning", "thermal"): [27.61],
    ("paper", "dry_morning", "gpr"): [152.3, 87.6, 8.8, -8.2, -14.1, 7.3],
    ("paper", "dry_morning", "heat"): [127.0, 141.8, 116.3, 124.9, 31.9],
    ("paper", "drizzly_afternoon", "vs"): [48.8, 46.9, 50.7, 48.0, 9.0],
    ("paper", "drizzly_afternoon", "ir"): [56.6, 53.5, 64.2, 55.7, 16.1],
    ("paper", "drizzly_afternoon", "uv"): [78.4, 79.3, 73.5, 80.3, 7.9],
    ("paper", "drizzly_afternoon", "thermal"): [21.79],
    ("paper", "drizzly_afternoon", "gpr"): [220.5, 148.3, 23.1, 4.4, 15.1, 19.9],
    ("paper", "drizzly_afternoon", "heat"): [132.4, 135.7, 128.4, 113.5, 26.7],
    ("random", "dry_morning", "vs"): [75.1, 74.6, 71.8, 72.6, 15.3],
    ("random", "dry_morning", "ir"): [114.9, 102.5, 102.0, 99.2, 21.8],
    ("random", "dry_morning", "uv"): [67.7, 69.2, 68.6, 68.5, 9.7],
    ("random", "dry_morning", "thermal"): [24.19],
    ("random", "dry_morning", "gpr"): [192.4, 53.2, -24.0, 0.4, -1.4, 27.8],
    ("random", "dry_morning", "heat"): [138.4, 122.3, 120.2, 129.1, 31.9],
}


@pytest.mark.parametrize("case", GOLDEN, ids="-".join)
def test_healthy_readings_stay_as_they_are(case):
    # OpenCV 4 rounds its interpolation more coarsely than 5 does.
    assert summary(*case) == pytest.approx(GOLDEN[case], abs=0.05 if case[2] == "thermal" else 0.5)
