"""Checking that a save's header has the shape that its reader relies on."""

from typing import Any

import numpy as np

from covey.reflect.descriptor import kind_of_form
from covey.scene.saves.container import Damage

MOST_TYPES = 4096
MOST_TABLES = 100_000
MOST_LEAVES = 65_536
"""Of all types together. A field of objects counts as one."""
MOST_COLUMNS = 2_000_000
"""Of all tables together, since even an empty column takes time and memory."""

_LEAF_TYPES = frozenset(np.dtype(code).name for code in "?bhiqBHIfd")
_COUNT = range(1 << 31)
_FIELD = {"name": str, "form": str, "leaves": [str]}
_TYPE = {
    "name": str,
    "role": ("component", "resource"),
    "storage": ("table", "sparse", None),
    "version": _COUNT,
    "requires": [str],
    "fields": [_FIELD],
}
_TABLE = {"types": [_COUNT], "count": _COUNT}
_IDS = {"free": _COUNT, "reserved": _COUNT, "children": _COUNT, "pools": [list]}
_HEADER = {
    "types": [_TYPE],
    "assets": [str],
    "tables": [_TABLE],
    "sets": [_TABLE],
    "resources": [_COUNT],
    "absent": [str],
    "ids": _IDS,
}
_SINCE_2 = {
    "types": [{"place": str}],
    "tables": [{"stamped": [_COUNT]}],
    "sets": [{"stamped": [_COUNT]}],
    "thumbnail": _COUNT,
    "shared": _COUNT,
}


def check_header(header: Any, version: int) -> None:
    _match(header, _HEADER, "header")
    if version > 1:
        _match(header, _SINCE_2, "header")
    types, ids = header["types"], header["ids"]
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
    for pool in ids["pools"]:
        _require(len(pool) == 4, "pools")
        for item, shape in zip(pool, (str, _COUNT, _COUNT, range(1 << 59)), strict=True):
            _match(item, shape, "pools")
    if ids.get("born") is not None:
        _match(ids["born"], range(1 << 32), "ids")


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
            raise Damage(f"It has {count:,} {what}, and a save may have {most:,}.")


def _check_type(described: dict[str, Any]) -> None:
    place, fields = f"description of {described['name'][:80]!r}", described["fields"]
    _require((described["storage"] is None) == (described["role"] == "resource"), place)
    _require(len({each["name"] for each in fields}) == len(fields), place)
    for each in fields:
        kind = kind_of_form(each["form"]) if _LEAF_TYPES.issuperset(each["leaves"]) else None
        _require(kind is not None and kind.is_sound(each), place)
        _require(bool(each["leaves"]) or each["form"] == "object", place)


def _match(value: Any, shape: Any, place: str) -> None:
    if isinstance(shape, dict):
        _require(isinstance(value, dict) and shape.keys() <= value.keys(), place)
        for key, inner in shape.items():
            _match(value[key], inner, key)
    elif isinstance(shape, list):
        _require(isinstance(value, list), place)
        for item in value:
            _match(item, shape[0], place)
    elif isinstance(shape, range):
        _require(type(value) is int and value in shape, place)
    else:
        _require(value in shape if isinstance(shape, tuple) else type(value) is shape, place)


def _require(holds: bool, place: str) -> None:
    if not holds:
        raise Damage(f"It has been altered: there is a fault in its {place}.")
