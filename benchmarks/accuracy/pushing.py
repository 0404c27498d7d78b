"""Evolved box pushing, and its gap between two worlds. All of it is simulated."""

import os
from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.page import Table, target, within
from maps_lab.swarm.evolution import findings
from maps_lab.swarm.evolution.study import BY_HAND, FIXED, RANDOM, VARIED, EvolutionConfig, run_study


def cpu_seconds() -> float:
    """Of this process, and of the workers that have ended."""
    return sum(os.times()[:4])


def measure(bench: Bench) -> Iterator[Table]:
    seed = 700 + bench.shift
    config = bench.size(EvolutionConfig(seed=seed), EvolutionConfig((2, 4), 1, 2, 1, seed))
    began = cpu_seconds()
    result = findings.summary(run_study(config, bench.workers))
    rows = [within("CPU time of the whole study", (cpu_seconds() - began) / 60, 30, "min")]
    yield from (Table(*table) for table in findings.tables(result))
    for kind in (FIXED, VARIED):
        for world in ("first_world", "second_world"):
            wins = [
                row[kind][world] > max(row[BY_HAND][world], row[RANDOM][world]) for row in result["sectors"]
            ]
            ahead = result[kind][world] > max(result[BY_HAND][world], result[RANDOM][world])
            name = f"{findings.KINDS[kind].capitalize()}, scored in the {world.replace('_', ' ')}"
            figure = f"beats both baselines at {sum(wins)} of {len(wins)} numbers of sectors"
            rows.append((name, figure, target("beats both on average", ahead)))
    yield Table(["Measure", "Result", "Target"], rows)
