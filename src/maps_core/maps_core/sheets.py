"""CSV files, read as people and spreadsheets save them, and written so that text stays text."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from maps_core.errors import UserError
from maps_core.files import write_whole
from maps_core.settings import read_bytes

MAX_BYTES = 300_000_000
MAX_TITLE_LINES = 50

_BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
_FLAGS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[,.]\d{3}")


@dataclass(frozen=True)
class Sheet:
    path: Path
    headings: tuple[str, ...]  # in lower case; a column with none has ""
    columns: tuple[str, ...]  # their names
    rows: list[list[str]]  # stripped, and each as long as `columns`
    lines: list[int]  # where each row is in the file
    separator: str

    def texts(self, column: str) -> list[str]:
        index = self.columns.index(column)
        return [row[index] for row in self.rows]

    def numbers(self, column: str) -> NDArray[np.float64]:
        """A column's values, with NaN for its empty cells."""
        cells = self.texts(column)
        commas = [row for row, cell in enumerate(cells) if "," in cell]
        if commas:
            self._check_decimal_commas(column, cells, commas)
        return np.array([self._number(row, column, cell) for row, cell in enumerate(cells)], np.float64)

    def flags(self, column: str) -> list[bool | None]:
        """A column of yes or no, with None for its empty cells."""
        words = [cell.lower() for cell in self.texts(column)]
        for row, word in enumerate(words):
            if word not in _FLAGS and word not in _BLANKS:
                raise self.error(row, column, f"'{word}' is neither yes nor no; write one, or leave it empty")
        return [_FLAGS.get(word) for word in words]

    def error(self, row: int, column: str, problem: str) -> UserError:
        return UserError(f"{self.path}:{self.lines[row]}: {column}: {problem}")

    def _check_decimal_commas(self, column: str, cells: list[str], commas: list[int]) -> None:
        points = any("." in cell for cell in cells)
        if points or (self.separator != ";" and all(_THOUSANDS.fullmatch(cells[row]) for row in commas)):
            problem = f"the comma in '{cells[commas[0]]}' could mark decimals or thousands"
            raise self.error(commas[0], column, f"{problem}; write numbers with a decimal point only")

    def _number(self, row: int, column: str, cell: str) -> float:
        if cell.lower() in _BLANKS:
            return math.nan
        try:
            number = float(cell.replace(",", ".").replace("−", "-"))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise self.error(row, column, f"'{cell}' is not a number; write a bare number, or leave it empty")
        return number


def read_sheet(path: Path, required: Sequence[str], name: Callable[[str], str] = str) -> Sheet:
    """Read the table whose header is the first row with all the `required` columns.

    `name` gives a column's name from its heading.
    """
    try:
        lines = list(io.StringIO(read_bytes(path, MAX_BYTES).decode("utf-8-sig"), newline=""))
        start, separator = _find_header(path, lines, required, name)
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
        headings = _headings(next(reader))
        columns = tuple(map(name, headings))
        sheet = Sheet(path, headings, columns, [], [], separator)
        for raw in reader:
            row = [cell.strip() for cell in raw]
            if not any(row) or (row[0].lower() == headings[0] and _headings(row) == headings):
                continue
            if any(row[len(columns) :]):
                raise UserError(
                    f"{path}:{start + reader.line_num}: {len(row)} cells under {len(columns)} headings; "
                    f"quote any cell that holds '{separator}'"
                )
            sheet.rows.append((row + [""] * len(columns))[: len(columns)])
            sheet.lines.append(start + reader.line_num)
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    except csv.Error as error:
        raise UserError(f"{path}: not a valid CSV file ({error}); check its quotes") from None
    named = sorted(filter(None, columns))
    for first, second in itertools.pairwise(named):
        if first == second:
            raise UserError(f"{path}:{start + 1}: two columns are headed '{first}'; rename one")
    return sheet


def as_seen(text: str) -> str:
    """One spelling of texts that look alike, however their accents and spaces were typed."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _headings(row: list[str]) -> tuple[str, ...]:
    return tuple(as_seen(cell).lower() for cell in row)


def _find_header(
    path: Path, lines: list[str], required: Sequence[str], name: Callable[[str], str]
) -> tuple[int, str]:
    for number, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if set(required) <= set(map(name, _headings(row))):
                return number, separator
    raise UserError(f"{path}: no header row has the column {' and '.join(map(repr, required))}; add one")


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV. None and NaN become empty cells, and no text can run as a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_cell(value) for value in row] for row in itertools.chain([columns], rows)
    )
    write_whole(path, text.getvalue())


def _cell(value: object) -> object:
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else f"{value:.9g}"
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return value
