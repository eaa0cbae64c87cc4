"""Results as rows. A row's stamp says which game it came from, and shows if it has been changed."""

import hashlib
import json
from collections.abc import Iterable, Iterator

from covey.sweep.formats import Row, RowFormat
from covey.sweep.results import OWN_COLUMNS, Result

_DIGITS = 10
STAMP_LENGTH = 2 * _DIGITS + 1


def short_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:_DIGITS]


def row_of(result: Result, fingerprint: str | None) -> Row:
    row = {
        **result.parameters,
        "seed": result.seed,
        "frames": result.frames,
        "exit_code": result.exit_code,
        "checksum": result.checksum,
        **result.measurements,
        "error": result.error,
    }
    return row if fingerprint is None else {**row, "stamp": f"{fingerprint}_{_seal(row)}"}


def fingerprint_in(row: Row) -> str | None:
    """None unless the row is as a sweep wrote it."""
    fingerprint, _, seal = str(row.get("stamp")).partition("_")
    return fingerprint if seal == _seal(row) else None


def result_of(row: Row, parameters: Iterable[str]) -> Result:
    given = {name: row.get(name) for name in parameters}
    others = sorted(name for name in row if name not in given and name not in OWN_COLUMNS)
    measurements = {name: row[name] for name in others if row[name] is not None}
    frames, exit_code, checksum = map(row.get, ("frames", "exit_code", "checksum"))
    return Result(given, row["seed"], frames, exit_code, checksum, measurements, row.get("error"))


def columns_of(results: list[Result], fingerprint: str | None) -> list[str]:
    names = sorted({name for result in results for name in result.measurements})
    widest = Result(results[0].parameters, 0, measurements=dict.fromkeys(names))
    return list(row_of(widest, fingerprint))


def lines_of(results: list[Result], format: RowFormat, fingerprint: str | None) -> Iterator[str]:
    columns = columns_of(results, fingerprint)
    yield format.header(columns)
    for result in results:
        yield format.line(row_of(result, fingerprint), columns)


def _seal(row: Row) -> str:
    return short_digest({k: v for k, v in row.items() if v is not None and k != "stamp"})
