"""Relay deployment by each method, on the same fields. All of it is simulated."""

import math
from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.page import Row, Table, at_most
from maps_lab.swarm.deployment.report import tables
from maps_lab.swarm.deployment.study import BASELINE, compare, seeds_of
from maps_swarm.relay.field import Site

SITES = {"The default": Site(), "No obstacles": Site(obstacles=0), "4 dB of noise": Site(noise=4)}


def measure(bench: Bench) -> Iterator[Table]:
    rows: list[Row] = []
    for name, site in SITES.items():
        comparison = compare(site, seeds_of(700 + bench.shift, bench.size(100, 2)), bench.workers)
        if site == Site():
            yield from (Table(*table) for table in tables(comparison))
        minutes = {method: comparison.summary(method)["minutes"] or math.inf for method in comparison.curves}
        ratio = minutes["hybrid"] / minutes[BASELINE]
        rows.append(
            [
                name,
                *(f"{each:.1f}".replace("inf", "never") for each in minutes.values()),
                f"{ratio:.2f}; {at_most(ratio, 0.5)}",
            ]
        )
    yield Table(["Minutes to the target", *minutes, "hybrid / random"], rows)
