"""Compares the adaptive scan with the raster, on the same simulated grounds, which are new to the model."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.bench import Bench
from benchmarks.page import Row, Table, at_most, target
from benchmarks.surveying import RANDOM, survey, total


def measure(bench: Bench) -> Iterator[Table]:
    seeds = bench.seeds(93_000, 60, 2)
    plans = [bench.each(partial(survey, RANDOM, plan=plan), seeds) for plan in ("raster", "adaptive")]
    raster, adaptive = map(total, plans)

    def values(name: str) -> np.ndarray:
        return np.array([[getattr(each, name) for each in plan] for plan in plans])

    def cost(title: str, name: str) -> Row:
        before, after = values(name)
        share = after.sum() / before.sum()
        ours = f"{after.mean():.0f}: {share:.2f} of it, and {(after / before).max():.2f} on the worst plot"
        return title, f"{before.mean():.0f}", ours, at_most(share, 0.5)

    def count(title: str, name: str, words: str, met: bool) -> Row:
        before, after = values(name)
        change = (
            f"{(after - before).sum():+} ± {(after - before).std() * len(seeds) ** 0.5:.1f}, standard error"
        )
        return title, before.sum(), f"{after.sum()} ({change})", target(words, met)

    yield Table(
        [f"Over {len(seeds)} grounds", "Raster", "Adaptive", "Target"],
        [
            cost("Looks a plot", "looks"),
            cost("Modelled seconds a plot, with travel", "seconds"),
            count(f"Mines found, of {raster.mines}", "found", "as many", adaptive.found >= raster.found),
            count("False alarms", "false_alarms", "no more", adaptive.false_alarms <= raster.false_alarms),
            ("Mines whose middle is in a `no_detection` cell", raster.cleared, adaptive.cleared),
            ("Unsurveyed cells", raster.unsurveyed, adaptive.unsurveyed),
            ("Healthy agents accused", raster.fault_events, adaptive.fault_events),
        ],
    )
