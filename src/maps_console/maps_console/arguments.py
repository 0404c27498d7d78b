"""The values in a request, each checked as it is read."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

from maps_core.errors import UserError, suggest

Choice = TypeVar("Choice", bound=StrEnum)

_MAX_TEXT = 4096


@dataclass(frozen=True)
class Arguments:
    """From a URL's query, or from the JSON object in a request's body."""

    values: Mapping[str, Any]

    def text(self, name: str) -> str:
        """Empty if it is not given."""
        value = self.values.get(name) or ""
        if not isinstance(value, str) or len(value) > _MAX_TEXT:
            raise UserError(f"{name}: give text of up to {_MAX_TEXT} characters")
        return value.encode(errors="replace").decode()  # JSON can hold half a character, and a file cannot

    def given(self, name: str) -> bool:
        return self.values.get(name) not in (None, "")

    def flag(self, name: str) -> bool:
        return self.values.get(name) in (True, "true")

    def number(self, name: str, low: float = -1e9, high: float = 1e9) -> float:
        try:
            value = float(self.values[name])
        except (KeyError, TypeError, ValueError, OverflowError):
            value = math.nan
        if not low <= value <= high:
            raise UserError(f"{name}: give a number from {low:g} to {high:g}")
        return value

    def whole(self, name: str, high: int = 2**32 - 1) -> int:
        if not (value := self.number(name, 0, high)).is_integer():
            raise UserError(f"{name}: give a whole number")
        return int(value)

    def choice(self, name: str, kind: type[Choice]) -> Choice:
        if (word := self.text(name)) not in list(kind):
            raise UserError(f"{name}: '{word}' is unknown; {suggest(word, list(kind))}")
        return kind(word)

    def parts(self, name: str) -> list["Arguments"]:
        items = self.values.get(name)
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise UserError(f"{name}: give a list of objects")
        return [Arguments(item) for item in items]
