"""A trial's results with its settings, and the words that label it in a sweep's tables and figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from maps_core.io.settings import plain
from maps_swarm.measures import Summary
from maps_swarm.trial import Roughness, Trial


@dataclass(frozen=True)
class Result:
    """One trial's settings and measures."""

    settings: dict[str, Any]  # as `cells_of` gives them
    summary: Summary


def cells_of(trial: Trial) -> dict[str, Any]:
    """The trial's settings, each as a value that fits one cell of a table."""
    cells = plain(trial) | trial.roughness._asdict()
    for block in ("options", "liar_options"):
        cells[block] = " ".join(f"{name}={value}" for name, value in cells[block].items())
    cells["layouts"] = " ".join(trial.layouts)
    cells["ratios"] = trial.ratios[0] if len(trial.ratios) == 1 else " ".join(map(str, trial.ratios))
    if trial.floor:
        cells |= dict.fromkeys(("suite", "layouts", "ratios", "width", "height"), "")
    return cells


def varying_settings(results: Sequence[Result]) -> list[str]:
    """The settings that differ between trials. The parts of a world are left out if `world` implies them."""

    def count(*names: str) -> int:
        return len({tuple(result.settings[name] for name in names) for result in results})

    varying = [name for name in results[0].settings if count(name) > 1]
    return [
        name for name in varying if name not in Roughness._fields or count("world", name) > count("world")
    ]


def labels_of(results: Sequence[Result]) -> list[str]:
    varying = varying_settings(results)
    return [words_for(result, varying) or "all" for result in results]


def words_for(result: Result, names: Sequence[str]) -> str:
    """The named settings of a trial, as a label."""

    def word(name: str, value: Any) -> str:
        if name in ("strategy", "options"):
            return Path(value).name if name == "strategy" else value
        if name == "messages":
            return "" if value else "(no messages)"
        value = Path(value).name if name in ("floor", "obstacles", "liar_kind") and value else value
        return "" if value in ("", None) else f"{name.replace('_', ' ')}: {value}"

    return ", ".join(filter(None, (word(name, result.settings[name]) for name in names)))
