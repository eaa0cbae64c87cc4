"""The values of a running game, in the form that the Migrator of saves takes."""

import enum
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from covey.reflect import Descriptor
from covey.tooling.fields import ObjectField, layout_of
from covey.tooling.scenes import column_of_parts, column_of_record
from covey.tooling.values import EnumDescriptor, Field, Layout
from covey.tooling.world import Part


@dataclass(frozen=True)
class FieldColumn:
    """One field's values for some rows."""

    field: Field
    layout: Layout
    data: list[Any]
    """It has an array for each leaf of the layout. Where that has none, it has the values."""

    @classmethod
    def of_values(cls, field: Field, values: list[Any]) -> "FieldColumn":
        return cls(field, {"name": field.name, "form": ObjectField.form, "leaves": []}, values)

    @classmethod
    def of_parts(cls, field: Field, parts: list[Part]) -> "FieldColumn":
        return cls._of(field, column_of_parts(field, parts))

    @classmethod
    def of_record(cls, field: Field, record: Any) -> "FieldColumn":
        return cls._of(field, column_of_record(field, record))

    @classmethod
    def _of(cls, field: Field, data: list[Any]) -> "FieldColumn":
        is_objects = field.type.has_object
        return cls.of_values(field, data) if is_objects else cls(field, layout_of(field), data)

    def values(self) -> list[Any]:
        if not self.layout["leaves"]:
            return self.data
        return decoded(self.field.type, self.data)


Columns = dict[str, FieldColumn]


def decoded(kind: Descriptor, leaves: Sequence[Any]) -> list[Any]:
    if kind.is_scalar:
        return list(leaves[0].tolist())
    if isinstance(kind, EnumDescriptor) and kind.is_flag:
        return [_flag(kind, code) for code in leaves[0].tolist()]
    return [kind.decode(*row) for row in zip(*(leaf.tolist() for leaf in leaves), strict=True)]


def _flag(kind: EnumDescriptor, code: int) -> enum.Flag:
    """The members that had these bits may have others by now."""
    members = [each for bits, each in kind.members.items() if bits & code == bits != 0]
    flag: enum.Flag = reduce(operator.or_, members, kind.cls(0))
    return flag
