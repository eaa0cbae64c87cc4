"""Gives tools records and the descriptors of values. It is not public."""

import dataclasses
from typing import Any

from covey.ecs import derived
from covey.ecs._core import Field, Record, assign, field_values, from_values, leaf_values
from covey.math.value import Floats
from covey.reflect.annotations import union_members, without_marks
from covey.reflect.columns import Layout, distinct
from covey.reflect.descriptor import DESCRIPTORS, Opaque, descriptor_classes, set_descriptor_classes
from covey.reflect.digests import digest
from covey.reflect.errors import refusals, wrong
from covey.reflect.functions import FIRST_VERSION, plain_of
from covey.reflect.instances import FORMER_FIELDS, attributes_set_by
from covey.reflect.origins import is_engine
from covey.reflect.plain import TAG, choices_in
from covey.reflect.rewinding import Recorded
from covey.reflect.scalars import EnumDescriptor, VectorDescriptor

__all__ = [
    "DESCRIPTORS",
    "FIRST_VERSION",
    "FORMER_FIELDS",
    "TAG",
    "EnumDescriptor",
    "Field",
    "Floats",
    "Layout",
    "Opaque",
    "Record",
    "Recorded",
    "VectorDescriptor",
    "assign",
    "attributes_set_by",
    "choices_in",
    "derived",
    "descriptor_classes",
    "digest",
    "distinct",
    "from_values",
    "is_engine",
    "leaf_values",
    "parts_of",
    "plain_of",
    "refusals",
    "set_descriptor_classes",
    "union_members",
    "without_marks",
    "wrong",
]


def parts_of(value: Any) -> dict[str, Any]:
    """Return a record's fields, or another object's attributes."""
    if isinstance(value, Record):
        names = [each.name for each in value.__schema__.fields]  # type: ignore[attr-defined]
        return dict(zip(names, field_values(value), strict=True))
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return dict(getattr(value, "__dict__", {}))
