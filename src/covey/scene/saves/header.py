"""Checking that a save's header has the shape that its reader relies on."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from covey.reflect.descriptor import kind_of_form
from covey.scene.saves.container import DamagedSaveError

T = TypeVar("T")

MOST_TYPES = 4096
MOST_TABLES = 100_000
MOST_LEAVES = 65_536
"""Of all types together. A field of objects counts as one."""
MOST_COLUMNS = 2_000_000
"""Of all tables together, since even an empty column takes time and memory."""

_LEAF_TYPES = frozenset(np.dtype(code).name for code in "?bhiqBHIfd")
_Count = Annotated[int, Meta(ge=0, lt=1 << 31)]


class _FieldEntry(Struct):
    name: str
    form: str
    leaves: list[str]


class _TypeEntry1(Struct):
    name: str
    role: Literal["component", "resource"]
    storage: Literal["table", "sparse"] | None
    version: _Count
    requires: list[str]
    fields: list[_FieldEntry]


class _TableEntry1(Struct):
    types: list[_Count]
    count: _Count


class _IdCounts(Struct):
    free: _Count
    reserved: _Count
    children: _Count
    pools: list[tuple[str, _Count, _Count, Annotated[int, Meta(ge=0, lt=1 << 59)]]]
    born: Annotated[int, Meta(ge=0, lt=1 << 32)] | None = None


class _Header1(Struct):
    types: Sequence[_TypeEntry1]
    assets: list[str]
    tables: Sequence[_TableEntry1]
    sets: Sequence[_TableEntry1]
    resources: list[_Count]
    absent: list[str]
    ids: _IdCounts


class _TypeEntry2(_TypeEntry1):
    place: str


class _TableEntry2(_TableEntry1):
    stamped: list[_Count]


class _Header2(_Header1):
    types: Sequence[_TypeEntry2]
    tables: Sequence[_TableEntry2]
    sets: Sequence[_TableEntry2]
    thumbnail: _Count
    shared: _Count


def check_header(header: Any, version: int) -> None:
    """Raise DamagedSaveError if the header is unsound. It stays plain data, with all its keys."""
    converted(header, _Header1 if version == 1 else _Header2, "header")
    types = header["types"]
    for role, place, lists in (
        ("component", "tables", [each["types"] for each in header["tables"] + header["sets"]]),
        ("resource", "resources", [header["resources"]]),
    ):
        for numbers in lists:
            _require(all(n < len(types) and types[n]["role"] == role for n in numbers), place)
            _require(len(set(numbers)) == len(numbers), place)
    check_limits(header)
    for described in types:
        _check_type(described)
    _require(all(len(each["types"]) == 1 for each in header["sets"]), "sets")
    _require(len({each["types"][0] for each in header["sets"]}) == len(header["sets"]), "sets")


def check_limits(header: Any) -> None:
    """The writer calls it too, so that whatever is saved can be loaded."""
    leaves = [sum(len(f["leaves"]) or 1 for f in each["fields"]) for each in header["types"]]
    columns = sum(leaves[number] or 1 for each in header["tables"] for number in each["types"])
    for what, count, most in (
        ("types", len(leaves), MOST_TYPES),
        ("tables", len(header["tables"]), MOST_TABLES),
        ("fields and parts of fields", sum(leaves), MOST_LEAVES),
        ("columns", columns, MOST_COLUMNS),
    ):
        if count > most:
            raise DamagedSaveError(f"It has {count:,} {what}, and a save may have {most:,}.")


def _check_type(described: dict[str, Any]) -> None:
    place, fields = f"description of {described['name'][:80]!r}", described["fields"]
    _require((described["storage"] is None) == (described["role"] == "resource"), place)
    _require(len({each["name"] for each in fields}) == len(fields), place)
    for each in fields:
        kind = kind_of_form(each["form"]) if _LEAF_TYPES.issuperset(each["leaves"]) else None
        _require(kind is not None and kind.is_sound(each), place)
        _require(bool(each["leaves"]) or each["form"] == "object", place)


def converted(plain: Any, kind: type[T], part: str) -> T:
    """Return a part of a save as the class that describes it, or raise DamagedSaveError."""
    try:
        return msgspec.convert(plain, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause = str(error)[:300]  # It may quote a value of any length.
        raise DamagedSaveError(
            f"It has been altered: there is a fault in its {part}: {cause}."
        ) from None


def _require(holds: bool, place: str) -> None:
    if not holds:
        raise DamagedSaveError(f"It has been altered: there is a fault in its {place}.")
