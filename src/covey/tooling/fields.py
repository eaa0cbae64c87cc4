"""Gives tools the classes of records and their fields. It is not public."""

from covey.ecs.descriptors import (
    EntityDescriptor,
    HandleDescriptor,
    RecordDescriptor,
    default_of,
    fields_by_stored_name,
    layout_of,
    read_field,
)
from covey.ecs.field_parts import HeldParts
from covey.ecs.heap._runtime import FieldFrozenSet, mirror_of
from covey.ecs.native_fields import NativeField
from covey.ecs.object_fields import ObjectField
from covey.ecs.plain_fields import plain_value
from covey.ecs.record_schema import record_rule
from covey.ecs.record_type import RecordType, is_record_type
from covey.ecs.records import Fields

__all__ = [
    "EntityDescriptor",
    "FieldFrozenSet",
    "Fields",
    "HandleDescriptor",
    "HeldParts",
    "NativeField",
    "ObjectField",
    "RecordDescriptor",
    "RecordType",
    "default_of",
    "fields_by_stored_name",
    "is_record_type",
    "layout_of",
    "mirror_of",
    "plain_value",
    "read_field",
    "record_rule",
]
