"""Reads a sweep's YAML file. Each grid in it lists values for settings, and every combination is a trial."""

import dataclasses
import itertools
import math
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from maps_core.errors import UserError
from maps_core.io import settings
from maps_core.io.settings import setting
from maps_swarm.strategy import is_file
from maps_swarm.trial import MAX_EPISODES, MAX_TOTAL_EPISODES, Trial

MAX_TRIALS = 10_000
_OPTIONS = ("options", "liar_options")  # the fields of `Trial` that hold a program's own settings


def _axis(field: dataclasses.Field[Any]) -> tuple[str, Any, Any]:
    """A field of `Trial` as a field of `Grid`. Layouts and ratios are lists already, and are not varied."""
    kind: Any = typing.get_type_hints(Trial)[field.name]
    if field.name in _OPTIONS:
        return field.name, Mapping[str, tuple[str, ...]], dataclasses.field(default_factory=dict)
    if field.name not in ("layouts", "ratios"):
        kind = tuple[kind, ...]
    return field.name, kind, dataclasses.field(default=(), metadata=field.metadata)


# One entry of `grids`: the fields of `Trial`, each as a list of values to try.
Grid: Any = dataclasses.make_dataclass(
    "Grid",
    [*map(_axis, dataclasses.fields(Trial)), ("each_ratio", bool, False)],  # true: a trial for each ratio
    frozen=True,
)


@dataclass(frozen=True)
class Sweep:
    """The contents of a sweep's file."""

    grids: tuple[Grid, ...]
    title: str = "Swarm sweep"
    episodes: int = setting(10, low=1, high=MAX_EPISODES)  # of each scenario
    seed: int = setting(0, low=0, high=2**32 - 1)
    common: Grid = dataclasses.field(default_factory=Grid)  # defaults for every grid
    against: tuple[str, ...] = ()  # the settings to chart against; by default, the numbers that vary


def load_sweep(path: Path) -> tuple[Sweep, list[Trial]]:
    """Read a sweep's file, and list its distinct trials."""
    sweep = settings.load(Sweep, path)
    trials: dict[str, Trial] = {}
    for number, grid in enumerate(sweep.grids, 1):
        try:
            trials |= {repr(t): t for t in _expand(grid, sweep.common, path.parent, MAX_TRIALS - len(trials))}
        except UserError as error:
            raise UserError(f"{path}: grids[{number}]: {error}") from None
    if not trials:
        raise UserError(f"{path}: grids: the list is empty; give at least one")
    return sweep, list(trials.values())


def _resolve(folder: Path, value: str) -> str:
    """If the value names a strategy's or a policy's file, resolve it against the sweep's folder."""
    is_path = is_file(value) or value.lower().endswith(".json")
    return str((folder / Path(value).expanduser()).resolve()) if is_path else value


def _blocks(chosen: Mapping[tuple[str, str], str]) -> dict[str, Any]:
    """Values by block and name, as a dictionary for each block."""
    return {
        block: {name: value for (owner, name), value in chosen.items() if owner == block}
        for block in _OPTIONS
    }


def _expand(grid: Any, common: Any, folder: Path, max_trials: int) -> list[Trial]:
    """The trials of one grid."""
    axes = {f.name: getattr(grid, f.name) or getattr(common, f.name) for f in dataclasses.fields(Trial)}
    options = {
        (block, name): tuple(_resolve(folder, value) for value in values)
        for block in _OPTIONS
        for name, values in {**getattr(common, block), **axes.pop(block)}.items()
        if values
    }
    ratios = axes["ratios"] or Trial.ratios
    axes["ratios"] = [(ratio,) for ratio in ratios] if grid.each_ratio or common.each_ratio else [ratios]
    axes["layouts"] = [axes["layouts"]]
    for name in ("strategy", "liar_kind"):
        axes[name] = [_resolve(folder, each) if is_file(each) else each.lower() for each in axes[name]]
    axes = {name: values for name, values in axes.items() if values}
    count = math.prod(map(len, [*axes.values(), *options.values()]))
    if count > max_trials:
        raise UserError(f"past the limit of {MAX_TRIALS} trials; split the sweep")
    if count * len(axes["ratios"][0]) > MAX_TOTAL_EPISODES:  # refuse before the trials are built
        raise UserError(f"ratios: past the limit of {MAX_TOTAL_EPISODES} episodes in all; split the sweep")
    return [
        Trial(**dict(zip(axes, values, strict=True)), **_blocks(dict(zip(options, chosen, strict=True))))
        for chosen in itertools.product(*options.values())
        for values in itertools.product(*axes.values())
    ]
