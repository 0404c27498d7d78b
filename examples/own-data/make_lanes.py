"""Writes made-up radar lines in MALA's format, each with a truth file, for trying `maps import`.

Usage: python make_lanes.py FOLDER COUNT [MAGNETOMETER_FOLDER]

The second folder gets a table of a magnetometer's readings along each line.
"""

import sys
from pathlib import Path

import numpy as np

SPACING, TRACES, SAMPLES, WINDOW = 0.04, 40, 256, 8.0  # m, and the last in ns
HEIGHT, LIGHT, INDEX = 0.3, 0.3, 2.5  # m; m/ns; the soil's refractive index
TIMES, PLACES = np.arange(SAMPLES) * WINDOW / SAMPLES, np.arange(TRACES)[:, None] * SPACING


def pulse(delay):
    """A Ricker wavelet of 1.5 GHz."""
    phase = (np.pi * 1.5 * (TIMES - 1 - delay)) ** 2
    return (1 - 2 * phase) * np.exp(-phase)


def echo(x, depth):
    """The hyperbola of a small body."""
    slant = np.hypot(HEIGHT + depth / INDEX, PLACES - x)
    return pulse(2 * (slant + depth * (INDEX - 1 / INDEX)) / LIGHT) * (HEIGHT / slant) ** 3


folder, count = Path(sys.argv[1]), int(sys.argv[2])
folder.mkdir(parents=True)
for number in range(1, count + 1):
    random = np.random.default_rng(number)
    x, depth = round(random.uniform(0.3, 1.3), 2), round(random.uniform(0.03, 0.1), 2)
    traces = pulse(0) - 0.4 * pulse(2 * HEIGHT / LIGHT) + 0.15 * echo(x, depth)
    for _ in range(4):  # stones
        traces += random.normal(0, 0.02) * echo(random.uniform(0, 1.6), random.uniform(0, 0.15))
    traces += random.normal(0, 0.004, traces.shape)
    path = folder / f"lane{number}.rd3"
    (20_000 * traces).astype("<i2").tofile(path)
    header = {"SAMPLES": SAMPLES, "FREQUENCY": 1000 * SAMPLES / WINDOW, "DISTANCE INTERVAL": SPACING}
    header |= {"ANTENNAS": "1500 MHz", "LAST TRACE": TRACES, "COMMENT": "simulated"}
    path.with_suffix(".rad").write_text("".join(f"{key}:{value}\n" for key, value in header.items()))
    path.with_suffix(".csv").write_text(f"x,y,radius,depth,kind\n{x},0,0.05,{depth},plastic\n")
    if len(sys.argv) > 3:
        field = 48_000 + random.normal(0, 1, TRACES)  # nT
        for place, size in ((x, 4), (random.uniform(0, 1.6), 8)):  # the mine's firing pin, and a nail
            field += size * (0.1 / np.hypot(0.1, PLACES[:, 0] - place)) ** 3
        rows = [f"{place:.2f},0,{value:.1f}\n" for place, value in zip(PLACES[:, 0], field, strict=True)]
        Path(sys.argv[3]).mkdir(exist_ok=True)
        Path(sys.argv[3], f"lane{number}.csv").write_text("x,y,mag.field\n" + "".join(rows))
