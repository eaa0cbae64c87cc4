"""Rows as lines of CSV or of JSON. Either gives back exactly the values that it was given."""

import csv
import io
import json
from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

Row: TypeAlias = dict[str, Any]


class Format(Protocol):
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
        return _joined(columns)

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
        columns = [name.strip() for name in split(first_line, separator)]

        def read(line: str) -> Row:
            cells = [_value(cell.strip()) for cell in split(line, separator)]
            if any(cell is not None for cell in cells[len(columns) :]):
                raise ValueError(line)
            return dict(zip(columns, cells, strict=False))

        return read, "stamp" in columns


FORMATS: dict[str, Format] = {".csv": Csv(), ".jsonl": JsonLines()}


def _joined(cells: list[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(cells)
    return text.getvalue()


def _cell(value: object) -> str:
    """Text is bare, unless it would come back as something else or take several lines."""
    if value is None:
        return ""
    is_bare = isinstance(value, str) and value.isprintable() and _value(value.strip()) == value
    return str(value) if is_bare else json.dumps(value)


def _value(cell: str) -> Any:
    try:
        return json.loads({"": "null", "TRUE": "true", "FALSE": "false"}.get(cell, cell))
    except ValueError:
        return cell
