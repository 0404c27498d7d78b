"""Which of a strategy's settings are searched, and between what values."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from maps_core import registry
from maps_core.errors import UserError, suggest
from maps_core.io.settings import read_number
from maps_swarm import strategies
from maps_swarm.strategy import is_file
from maps_swarm.strategy_file import load_module
from maps_swarm.trial import Trial, parse

_REACH = 10  # by default, a setting is searched from a tenth of its value to ten times it


@dataclass(frozen=True)
class Range:
    """The values of one setting, as a gene from 0 to 1. A range above zero is searched on a log scale."""

    name: str
    start: float  # its value before tuning
    low: float
    high: float
    whole: bool

    def value(self, gene: float) -> float:
        """The setting for a gene, to six significant digits unless it is a whole number."""
        low, high = self.low, self.high
        value = low * (high / low) ** gene if low > 0 else low + (high - low) * gene
        return round(value) if self.whole else min(max(float(f"{value:.6g}"), low), high)

    def gene(self, value: float) -> float:
        """The gene for the value in the range that is nearest to `value`."""
        low, high, value = self.low, self.high, min(max(value, self.low), self.high)
        return math.log(value / low, high / low) if low > 0 else (value - low) / (high - low)


def ranges_of(trial: Trial, wanted: Sequence[str]) -> list[Range]:
    """The ranges that `wanted` gives, each as NAME or NAME=LOW:HIGH, or else of all numeric settings."""
    name = trial.strategy
    member = name.lower().replace("-", "_")
    module = load_module(name) if is_file(name) else registry.member(strategies.__name__, member, "strategy")
    if not hasattr(module, "Settings"):
        raise UserError(f"{name}: it has no settings to tune; declare them in a Settings dataclass")
    settings = parse(module.Settings, trial.options)
    numeric = {f.name: f for f in dataclasses.fields(settings) if f.type in (int, float, "int", "float")}
    ranges = {}
    for key, _, limits in (words.strip().partition("=") for words in wanted or numeric):
        if key not in numeric:
            raise UserError(f"--vary: '{key}' is not a numeric setting of {name}; {suggest(key, numeric)}")
        ranges[key] = each = _range(numeric[key], getattr(settings, key), limits)
        if wanted and each.low >= each.high:
            raise UserError(f"--vary: the range of '{key}' is empty; write {key}=LOW:HIGH, with LOW < HIGH")
    if not (searched := [each for each in ranges.values() if each.low < each.high]):
        raise UserError(f"{name}: no numeric setting has a range to search; give --vary NAME=LOW:HIGH")
    return searched


def _range(field: dataclasses.Field[Any], start: float, limits: str) -> Range:
    rule = {"low": -math.inf, "high": math.inf, **field.metadata}
    kind = int if field.type in (int, "int") else float
    if limits:
        first, _, second = limits.partition(":")
        try:
            low, high = (read_number(kind, text, rule) for text in (first, second))
        except UserError as error:
            raise UserError(f"--vary {field.name}=LOW:HIGH: {error}") from None
    else:
        low, high = sorted((start / _REACH, start * _REACH))
        low, high = max(low, rule["low"]), min(high, rule["high"])
    if kind is int:
        low, high = math.ceil(low), math.floor(high)
    return Range(field.name, start, low, high, kind is int)
