"""PSO-AWL and standard PSO on a simulated power dispatch, beside the table of Mason et al. (2016)."""

from collections.abc import Iterator

from benchmarks.bench import Bench
from benchmarks.page import Table
from maps_lab.studies.dispatch.report import tables
from maps_lab.studies.dispatch.study import DispatchConfig, run_study


def measure(bench: Bench) -> Iterator[Table]:
    seed = 700 + bench.shift
    config = bench.size(DispatchConfig(seed=seed), DispatchConfig(10, 2, seed))
    yield from (Table(*table) for table in tables(run_study(config, bench.workers)))
