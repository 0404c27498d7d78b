"""Every built-in strategy against every kind of liar. All of it is simulated."""

from collections.abc import Iterator
from typing import Any

from benchmarks.accuracy.swarm import brief, played
from benchmarks.bench import Bench
from benchmarks.page import Row, Table
from maps_swarm.strategy import names
from maps_swarm.trial import LIAR_KINDS

CASES: dict[str, dict[str, Any]] = {
    "No liars": {},
    **{kind.title(): {"liars": 0.2, "liar_kind": kind} for kind in LIAR_KINDS},
    "Ratio 0.51, no liars": {"ratios": (0.51,)},
}


def measure(bench: Bench) -> Iterator[Table]:
    def row(strategy: str, **options: str) -> Row:
        cells = [
            brief(played(bench, 1, strategy=strategy, options=options, **case)) for case in CASES.values()
        ]
        return f"`{' '.join([strategy, *map('='.join, options.items())])}`", *cells

    ours_first = sorted(names(), key=lambda name: name not in ("cross-check", "survey", "transect"))
    yield Table(["Strategy", *CASES], [*map(row, ours_first), row("bayes-bots", interval="8", prior="5000")])
