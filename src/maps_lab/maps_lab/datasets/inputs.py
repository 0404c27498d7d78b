"""Reads the inputs of `maps train`, `evaluate`, `choose` and `study`: sample tables, and runs with truth."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from maps_core.errors import UserError
from maps_core.features import FeatureExtractor
from maps_core.features.warmup import WARMUP_COUNTS
from maps_core.rig import Rig, soil_name
from maps_lab.datasets.runs import read_run
from maps_lab.datasets.samples import Samples, join
from maps_lab.datasets.tables import read_table
from maps_lab.progress import collect
from maps_lab.workers import Workers
from maps_runs.run import open_run


def read_inputs(
    paths: Sequence[Path],
    truth: Path | None = None,
    rig: Rig | None = None,
    jobs: int | None = 1,
    warmup_counts: Sequence[int] = WARMUP_COUNTS,
    patches: bool = True,
    cluster: str | None = None,
) -> Samples:
    """Read sample tables and recorded runs, and join them into one set of samples.

    `truth` replaces the truth file of the one run among `paths`. `rig` says which sensors the tables'
    readings came from. `jobs` runs are read at once; None means one for each core. To score a model, pass its
    `warmup_counts`, so that the features are computed as it expects. `patches=False` leaves out the pixels of
    cameras, which only the convolutional learner takes. `cluster` is a Dask scheduler to read the runs on.
    """
    seen = set()
    for path in paths:
        if path.resolve() in seen:
            raise UserError(f"{path}: given twice, so it would be scored on itself; give it once")
        seen.add(path.resolve())
    runs = {path: open_run(path) for path in paths if path.is_dir() or path.suffix in (".mcap", ".db3")}
    if truth and len(runs) != 1:
        raise UserError(f"{truth}: --truth goes with exactly one run; put a truth.csv in each run's folder")
    for path, run in runs.items():
        if not truth and run.truth is None:
            raise UserError(f"{path}: the run has no truth.csv; add one (x,y of each mine), or give --truth")
    parts = {path: _with_rig(read_table(path, patches), rig) for path in paths if path not in runs}
    workers = Workers(jobs, cluster)
    truth = truth and workers.locate(truth)
    read = partial(read_run, truth=truth, warmup_counts=warmup_counts, patches=patches)
    results = workers.map(read, [workers.locate(path) for path in runs])
    parts.update(zip(runs, collect("Reading runs", results, len(runs)), strict=True))
    return join([parts[path] for path in paths])


def with_soil(samples: Samples, soil: str) -> Samples:
    """The samples, with `soil` filled in for every row that names no soil."""
    if not soil and "soil" not in samples.columns:
        return samples
    names = np.array([soil_name(name or soil) for name in samples.column("soil")], object)
    return replace(samples, columns={**samples.columns, "soil": names})


def _with_rig(table: Samples, rig: Rig | None) -> Samples:
    """The table with each agent's sensor geometry taken from the rig, after checking that the two match."""
    if rig is None:
        return table
    agents = {}
    for name, agent in table.agents.items():
        if name not in rig.names:
            raise UserError(f"{table.name}: {name}: the rig has no such agent; rename it in one of the two")
        sensor = rig.agent(name)
        if unknown := sorted(set(agent.names) - set(FeatureExtractor(sensor, patch=True).names)):
            raise UserError(
                f"{table.name}: {name}.{unknown[0]}: the rig's {sensor.sensor} gives no such feature; "
                "remove the column, or leave out --rig"
            )
        agents[name] = replace(agent, geometry=sensor.kind.geometry())
    return replace(table, agents=agents, rig=rig)
