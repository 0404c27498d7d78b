"""Reads tables from CSV files and Excel workbooks, and writes CSV files.

Reading accepts what people really save: title lines, any common separator, and decimal commas. Writing
escapes text that a spreadsheet would run as a formula.
"""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from maps_core.errors import UserError
from maps_core.io.files import atomic_write, read_bytes
from maps_core.io.notices import notify, quoted
from maps_core.sheets.numerals import (
    BLANKS,
    OTHER_MARK,
    decimal_mark,
    first_decimal_mark,
    is_ambiguous,
    separates_thousands,
    to_float,
)
from maps_core.sheets.workbooks import is_workbook, read_workbook

MAX_BYTES = 300_000_000
MAX_TITLE_LINES = 50

FLAGS = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "sí", "si", "ja", "oui"), True),
    **dict.fromkeys(("0", "no", "n", "false", "f", "nein", "non"), False),
}
_USUAL_MARKS = {",": ".", ";": ","}  # the decimal mark that goes with a separator
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_INTEGER = re.compile(r"([+-]?\d{1,15})([.,]0*)?")
_SPLIT_NUMBER = re.compile(r"(?<![^,])-?[1-9]\d{0,2},\d{3}(\.\d+)?(?![^,])")

Rows = Iterator[tuple[int, list[str]]]  # each with its line in the file; the header comes first


@dataclass(frozen=True)
class Sheet:
    """A table of text cells, with methods that parse a column."""

    path: Path
    headings: tuple[str, ...]  # in lower case; a column with none has ""
    columns: tuple[str, ...]  # the name of each column, which is derived from its heading
    rows: list[list[str]]  # stripped, and each as long as `columns`
    lines: list[int]  # where each row is in the file
    separator: str  # "" in a workbook
    _marks: dict[str, str | None] = field(default_factory=dict, compare=False)  # a cache of `_proven_mark`

    def texts(self, column: str) -> list[str]:
        """A column's cells, as they were written."""
        index = self.columns.index(column)
        return [row[index] for row in self.rows]

    def words(self, column: str) -> list[str]:
        """A column's cells, normalised and in lower case, so that equal names compare equal."""
        cells = self.texts(column)
        spellings = {cell: normalise_label(cell).lower() for cell in set(cells)}
        return [spellings[cell] for cell in cells]

    def numbers(self, column: str, limit: float | None = None) -> NDArray[np.float64]:
        """A column's values, with NaN for its empty cells.

        `limit` is the greatest plausible value, if there is one. It can decide whether 1.045 means 1045.
        """
        cells = self.texts(column)
        mark = self._decimal_mark(column, cells, limit)
        try:
            numbers = np.array([float(cell.replace(mark, ".") or "nan") for cell in cells], np.float64)
        except ValueError:
            numbers = None
        if numbers is None or (mark == "," and any("." in cell for cell in cells)):
            numbers = np.array([to_float(cell, mark) for cell in cells], np.float64)
        for row in np.flatnonzero(~np.isfinite(numbers)).tolist():
            if cells[row].lower() not in BLANKS:
                cure = "write a bare number with no unit or thousands separator, or leave it empty"
                raise self.error(row, column, f"'{cells[row]}' is not a number; {cure}")
        return numbers

    def flags(self, column: str) -> list[bool | None]:
        """A column of yes or no, with None for its empty cells."""
        words = self.words(column)
        for row, word in enumerate(words):
            if word not in FLAGS and word not in BLANKS:
                raise self.error(row, column, f"'{word}' is neither yes nor no; write one, or leave it empty")
        return [FLAGS.get(word) for word in words]

    def unused(self, used: Collection[str]) -> list[str]:
        """The headings of the columns that hold data but are not in `used`. One with none gets its number."""
        return [
            heading or f"column {index + 1}"
            for index, (heading, column) in enumerate(zip(self.headings, self.columns, strict=True))
            if column not in used and any(row[index] for row in self.rows)
        ]

    def error(self, row: int, column: str, problem: str) -> UserError:
        """The error to raise for a problem in one cell. It names the file, the line and the column."""
        return UserError(f"{self.path}:{self.lines[row]}: {column}: {problem}")

    def _decimal_mark(self, column: str, cells: list[str], limit: float | None) -> str:
        """The column's decimal mark. Raises `UserError` if a mark could separate decimals or thousands."""
        joined = "".join(cells)
        marks = [mark for mark in ",." if mark in joined]
        if not marks:
            return "."
        mark = self._proven_mark(column, cells)
        if mark:
            other = OTHER_MARK[mark]
            if other not in marks:
                return mark
            rows = [row for row, cell in enumerate(cells) if decimal_mark(cell) == other]
            if not rows and not separates_thousands(other, cells):
                rows = [row for row, cell in enumerate(cells) if other in cell and is_ambiguous(cell)]
            cure = "write the whole column with one decimal mark, and no thousands separators"
        else:
            mark = marks[0]
            rows = list(itertools.islice((row for row, cell in enumerate(cells) if is_ambiguous(cell)), 1))
            if not rows or (len(marks) == 1 and self._is_decimal_mark(mark, cells, limit)):
                return mark
            cure = f"remove thousands separators, or show decimals with a fourth digit: {cells[rows[0]]}0"
        if rows:
            name = "comma" if "," in cells[rows[0]] else "point"
            problem = f"the {name} in '{cells[rows[0]]}' could mark decimals or thousands"
            raise self.error(rows[0], column, f"{problem}; {cure}")
        return mark

    def _is_decimal_mark(self, mark: str, cells: list[str], limit: float | None) -> bool:
        """Whether `mark` is surely the decimal mark of a column in which three digits always follow it."""
        if limit is not None:
            return any(abs(to_float(cell, OTHER_MARK[mark])) > limit for cell in cells if mark in cell)
        if any(10 <= abs(to_float(cell, mark)) < 1000 for cell in cells if mark not in cell):
            return False  # as in 991 beside 1.045, where the mark may separate thousands
        return self._proven_marks == {mark} or (
            not self._proven_marks and _USUAL_MARKS.get(self.separator) == mark
        )

    def _proven_mark(self, column: str, cells: list[str]) -> str | None:
        if column not in self._marks:
            self._marks[column] = first_decimal_mark(cells)
        return self._marks[column]

    @cached_property
    def _proven_marks(self) -> set[str]:
        """The decimal marks of the columns whose numbers are unambiguous."""
        marks = (self._proven_mark(column, self.texts(column)) for column in self.columns if column)
        return set(filter(None, marks))


def read_sheet(
    path: Path,
    required: Sequence[str],
    name: Callable[[str], str] = str,
    others: Sequence[Sequence[str]] = (),
) -> Sheet:
    """Read the table whose header is the first row with all the `required` columns.

    `name` gives a column's name from its heading. `others` are further sets of columns that will do.
    """

    def is_header(row: list[str]) -> bool:
        return any(map(set(map(name, _headings(row))).issuperset, (required, *others)))

    content = read_bytes(path, MAX_BYTES)
    try:
        found = (_workbook_rows if is_workbook(content) else _csv_rows)(path, content, is_header)
        if found is None:
            columns = " and ".join(map(repr, required))
            raise UserError(f"{path}: no header row has the column {columns}; add one")
        return _sheet(path, *found, name)
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    except csv.Error as error:
        raise UserError(f"{path}: not a valid CSV file ({error}); check its quotes") from None


def normalise_text(text: str) -> str:
    """Normalise Unicode and white space, so that texts that look the same compare equal."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("\0", "").split())


def normalise_label(cell: str) -> str:
    """Normalise a label: '3.0' becomes '3', 'TRUE' becomes '1', and a formula's escape is removed."""
    if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS):
        cell = cell[1:]
    if integer := _INTEGER.fullmatch(cell := normalise_text(cell)):
        return str(int(integer[1]))
    return {"true": "1", "false": "0"}.get(cell.lower(), cell)


def _headings(row: list[str]) -> tuple[str, ...]:
    return tuple(normalise_text(cell).lower() for cell in row)


def _csv_rows(path: Path, content: bytes, is_header: Callable[[list[str]], bool]) -> tuple[Rows, str] | None:
    lines = list(io.StringIO(content.decode("utf-8-sig"), newline=""))
    for start, line in enumerate(lines[:MAX_TITLE_LINES]):
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            if is_header(next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])):
                reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
                return ((start + reader.line_num, row) for row in reader), separator
    return None


def _workbook_rows(
    path: Path, content: bytes, is_header: Callable[[list[str]], bool]
) -> tuple[Rows, str] | None:
    worksheets = read_workbook(path, content)
    for title, rows in worksheets.items():
        for start, row in enumerate(rows[:MAX_TITLE_LINES]):
            if is_header(row):
                if others := [other for other in worksheets if other != title and any(worksheets[other])]:
                    notify(path, f"read the worksheet {title!r}; not used: {quoted(others)}")
                width = max(map(len, rows))
                padded = (cells + [""] * (width - len(cells)) for cells in rows[start:])
                return enumerate(padded, start + 1), ""
    return None


def _sheet(path: Path, rows: Rows, separator: str, name: Callable[[str], str]) -> Sheet:
    """Build a sheet from its rows, skipping blank rows and repeats of the header."""
    start, header = next(rows)
    headings = _headings(header)
    columns, width = tuple(map(name, headings)), len(headings)
    for first, second in itertools.pairwise(sorted(filter(None, columns))):
        if first == second:
            raise UserError(f"{path}:{start}: two columns are headed '{first}'; rename one")
    sheet = Sheet(path, headings, columns, [], [], separator)
    shortest, padded = math.inf, []
    for line, raw in rows:
        row = list(map(str.strip, raw))
        if not any(row) or (row[0].lower() == headings[0] and _headings(row) == headings):
            continue
        shortest = min(shortest, max(len(row), width))
        if len(row) != width:
            if any(row[width:]):
                raise _too_long(sheet, line, len(row))
            if len(row) > width and separator == "," and _SPLIT_NUMBER.search(",".join(row)):
                padded.append((line, len(row)))
            row = (row + [""] * width)[:width]
        sheet.rows.append(row)
        sheet.lines.append(line)
    for line, length in padded:
        if length > shortest:  # a bare 1,045 may have pushed an empty last cell past the headings
            raise _too_long(sheet, line, length)
    return sheet


def _too_long(sheet: Sheet, line: int, length: int) -> UserError:
    example = ", such as a number with a decimal comma or a thousands separator"
    return UserError(
        f"{sheet.path}:{line}: {length} cells under {len(sheet.columns)} headings; "
        f"quote any cell that holds '{sheet.separator}'{example if sheet.separator == ',' else ''}"
    )


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    atomic_write(path, sheet_text(columns, rows))


def sheet_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A CSV. None and NaN become empty cells, and no text can run as a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_cell(value) for value in row] for row in itertools.chain([columns], rows)
    )
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else f"{value:.9g}"
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
