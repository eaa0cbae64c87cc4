"""How a save describes each type of field, so that its columns can be read without the class."""

import enum
import math
from typing import Any, ClassVar

import numpy as np

from covey.ecs import field_types
from covey.ecs._core import Field
from covey.ecs.field_types import FieldType
from covey.ecs.handle import Handle
from covey.reflect.errors import ConversionError
from covey.scene.shapes import NO_PATH, TAG

LEAF_TYPES = frozenset(np.dtype(code).name for code in "?bhiqBHIfd")

Description = dict[str, Any]
Columns = list[np.ndarray[Any, Any]]


class Form:
    """That of numbers. A description has "name", "form", "leaves", and the `details`."""

    name: ClassVar[str] = "numbers"
    field_type: ClassVar[type] = field_types.NumberField

    def details(self, kind: Any) -> Description:
        return {}

    def is_sound(self, described: Description) -> bool:
        return len(described["leaves"]) >= 1

    def check(self, columns: Columns, field: Field, paths: dict[int, str]) -> None:
        """Raise ConversionError unless columns of the field's own description hold values of it."""

    def plain(self, columns: Columns, described: Description, paths: dict[int, str]) -> list[Any]:
        """Each row as a scene would have it."""
        rows = _rows_of(columns)
        return [row[0] for row in rows] if len(columns) == 1 else rows


class Vector(Form):
    name, field_type = "vector", field_types.VectorField


class Nested(Form):
    name, field_type = "nested", field_types.NestedField

    def details(self, kind: Any) -> Description:
        return {"parts": list(kind.part_names)}

    def is_sound(self, described: Description) -> bool:
        parts = described.get("parts")
        is_listed = isinstance(parts, list) and all(isinstance(each, str) for each in parts)
        return is_listed and len(described["parts"]) == len(described["leaves"])

    def plain(self, columns: Columns, described: Description, paths: dict[int, str]) -> list[Any]:
        return [dict(zip(described["parts"], row, strict=True)) for row in _rows_of(columns)]


class Entities(Form):
    name, field_type = "entity", field_types.EntityField

    def is_sound(self, described: Description) -> bool:
        return bool(described["leaves"] == ["int64"])

    def check(self, columns: Columns, field: Field, paths: dict[int, str]) -> None:
        _refuse(columns[0] < (0 if vars(field.type)["optional"] else 1), "It names no entity.")

    def plain(self, columns: Columns, described: Description, paths: dict[int, str]) -> list[Any]:
        return [{TAG: "Entity", "value": each} if each else None for each in columns[0].tolist()]


class Handles(Form):
    name, field_type = "handle", field_types.HandleField

    def is_sound(self, described: Description) -> bool:
        return bool(described["leaves"] == ["int64"])

    def check(self, columns: Columns, field: Field, paths: dict[int, str]) -> None:
        for number in distinct(columns[0]):
            if number not in paths and (number or not vars(field.type)["optional"]):
                _refuse(columns[0] == number, "It names no asset.")

    def plain(self, columns: Columns, described: Description, paths: dict[int, str]) -> list[Any]:
        return [paths.get(each) for each in columns[0].tolist()]


class Enums(Form):
    name, field_type = "enum", field_types.EnumField

    def details(self, kind: Any) -> Description:
        return {"members": kind.codes, "is_flag": issubclass(kind.cls, enum.Flag)}

    def is_sound(self, described: Description) -> bool:
        members = described.get("members")
        is_named = isinstance(members, dict) and all(type(c) is int for c in members.values())
        return is_named and described["leaves"] in (["int32"], ["int64"])

    def check(self, columns: Columns, field: Field, paths: dict[int, str]) -> None:
        for code in distinct(columns[0]):
            try:
                field.type.decode(code)
            except ValueError:
                _refuse(columns[0] == code, f"{code} stands for none of its members.")

    def plain(self, columns: Columns, described: Description, paths: dict[int, str]) -> list[Any]:
        names = {code: name for name, code in described["members"].items()}
        for code in distinct(columns[0]) if described.get("is_flag") else ():
            parts = [
                name for name, bits in described["members"].items() if bits & code == bits != 0
            ]
            names.setdefault(code, "|".join(parts))
        return [names.get(code, code) for code in columns[0].tolist()]


class Objects(Form):
    """It has no leaves. Its column is a JSON list of plain values."""

    name, field_type = "object", FieldType

    def is_sound(self, described: Description) -> bool:
        return not described["leaves"]


FORMS = {form.name: form for form in (Form(), Vector(), Nested(), Entities(), Handles(), Enums())}
_BY_FIELD_TYPE = {form.field_type: form for form in FORMS.values()}
FORMS["object"] = Objects()


def describe(field: Field) -> Description:
    kind = field.type
    form = FORMS["object"] if kind.has_object else _BY_FIELD_TYPE.get(type(kind), FORMS["numbers"])
    leaves = [] if kind.has_object else [leaf.dtype.name for leaf in field.leaves]
    return {"name": field.name, "form": form.name, "leaves": leaves, **form.details(kind)}


def distinct(column: np.ndarray[Any, Any]) -> list[int]:
    """Neighbouring rows mostly have the same value."""
    changes = column[1:][column[1:] != column[:-1]]
    return list(np.unique(np.concatenate([column[:1], changes])).tolist())


def paths_of(column: np.ndarray[Any, Any]) -> set[str]:
    """Raises ConversionError for a handle that has none."""
    found = {number: Handle._of_id(number).path for number in distinct(column) if number}
    for number in (number for number, path in found.items() if path is None):
        _refuse(column == number, NO_PATH)
    return {path for path in found.values() if path is not None}


def _rows_of(columns: Columns) -> list[list[Any]]:
    def plain(number: Any) -> Any:
        return number if math.isfinite(number) else repr(number)

    return [list(map(plain, row)) for row in zip(*(each.tolist() for each in columns), strict=True)]


def _refuse(is_bad: np.ndarray[Any, Any], cause: str) -> None:
    if is_bad.any():
        problem = ConversionError(cause)
        problem.row = int(is_bad.argmax())
        raise problem
