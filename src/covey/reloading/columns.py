"""The values of a running game, in the form that the Migrator of saves takes."""

import enum
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from covey.ecs._core import Field, Part, leaf_values, read_field
from covey.ecs.descriptors import layout_of
from covey.ecs.object_fields import ObjectField
from covey.reflect.columns import Layout
from covey.reflect.descriptor import Descriptor
from covey.reflect.scalars import EnumDescriptor


@dataclass(frozen=True)
class Column:
    """One field's values for some rows."""

    field: Field
    layout: Layout
    data: list[Any]
    """It has an array for each leaf of the layout. Where that has none, it has the values."""

    @classmethod
    def of_values(cls, field: Field, values: list[Any]) -> "Column":
        return cls(field, {"name": field.name, "form": ObjectField.form, "leaves": []}, values)

    def values(self) -> list[Any]:
        if not self.layout["leaves"]:
            return self.data
        return decoded(self.field.type, self.data)


Columns = dict[str, Column]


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


def column_of_parts(field: Field, parts: list[Part]) -> Column:
    if field.type.has_object:
        objects = [each for part in parts for each in part.objects[field.object_column]]
        return Column.of_values(field, objects)
    positions = [leaf.position for leaf in field.leaves]
    leaves = [np.concatenate([part.column(at) for part in parts]) for at in positions]
    return Column(field, layout_of(field), leaves)


def column_of_record(field: Field, record: Any) -> Column:
    if field.type.has_object:
        return Column.of_values(field, [read_field(record, field.name)])
    numbers = leaf_values(record)
    leaves = [np.array([numbers[leaf.position]], leaf.dtype) for leaf in field.leaves]
    return Column(field, layout_of(field), leaves)
