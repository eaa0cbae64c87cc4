"""Rows as lines of CSV or of JSON. Either gives back exactly the values that it was given."""

import csv
import io
import json
import re
from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

Row: TypeAlias = dict[str, Any]

# A spreadsheet takes a cell that begins with one of these signs, or their wide forms, as a formula.
_SIGN = r"[-+=@\uff0d\uff0b\uff1d\uff20]"
# Where the separator of the user's country is a semicolon, a cell also begins after each of those.
_FORMULA = re.compile(rf'^{_SIGN}|;[ "]*{_SIGN}')
_SEMICOLON_BEFORE_SIGN = re.compile(rf';(?=[ "\\]*{_SIGN})')


class RowFormat(Protocol):
    def header(self, columns: list[str]) -> str: ...

    def line(self, row: Row, columns: list[str]) -> str: ...

    def reader(self, first_line: str) -> tuple[Callable[[str], Row], bool]:
        """What reads a line, or raises ValueError; and whether the first line is a header."""


class JsonLines:
    def header(self, columns: list[str]) -> str:
        return ""

    def line(self, row: Row, columns: list[str]) -> str:
        return json.dumps(row) + "\n"

    def reader(self, first_line: str) -> tuple[Callable[[str], Row], bool]:
        def read(line: str) -> Row:
            row = json.loads(line)
            if not isinstance(row, dict):
                raise ValueError(line)
            return row

        return read, False


class Csv:
    def header(self, columns: list[str]) -> str:
        return _joined([name if _is_bare_name(name) else _json(name) for name in columns])

    def line(self, row: Row, columns: list[str]) -> str:
        return _joined([_cell(row.get(column)) for column in columns])

    def reader(self, first_line: str) -> tuple[Callable[[str], Row], bool]:
        def split(line: str, separator: str) -> list[str]:
            csv.field_size_limit(max(csv.field_size_limit(), len(line)))
            try:
                return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise ValueError(line) from error

        # A spreadsheet saves with the separator of its country.
        separator = next((each for each in ",;\t|" if "stamp" in split(first_line, each)), ",")
        columns = [_name(cell.strip()) for cell in split(first_line, separator)]

        def read(line: str) -> Row:
            cells = [_value(cell.strip()) for cell in split(line, separator)]
            if any(cell is not None for cell in cells[len(columns) :]):
                raise ValueError(line)
            return dict(zip(columns, cells, strict=False))

        return read, "stamp" in columns


FORMATS: dict[str, RowFormat] = {".csv": Csv(), ".jsonl": JsonLines()}


def _joined(cells: list[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()


def _cell(value: object) -> str:
    """Text is bare if that is safe, and if it would come back as the same text."""
    if value is None:
        return ""
    is_bare = isinstance(value, str) and _is_safe(value) and _value(value) == value
    return str(value) if is_bare else _json(value)


def _is_safe(text: str) -> bool:
    """Whether it has one line, has no space around it, and is no formula to a spreadsheet."""
    return text.isprintable() and text == text.strip() and not _FORMULA.search(text)


def _json(value: object) -> str:
    """Text as JSON begins with a quotation mark, which makes it text to a spreadsheet too."""
    return _SEMICOLON_BEFORE_SIGN.sub(r"\\u003b", json.dumps(value))


def _is_bare_name(name: str) -> bool:
    return _is_safe(name) and _name(name) == name


def _name(cell: str) -> str:
    """A column's name is read as JSON only if it could not have been written bare."""
    name = _value(cell) if cell.startswith('"') else cell
    return name if name != cell and not _is_bare_name(name) else cell


def _value(cell: str) -> Any:
    try:
        return json.loads({"": "null", "TRUE": "true", "FALSE": "false"}.get(cell, cell))
    except ValueError:
        return cell
