"""What a field type needs beyond `Descriptor`, and ways to a field that a game seldom needs."""

from typing import Any

import numpy as np

from covey.ecs._core import column_address, field_values
from covey.ecs.columns import _views_of
from covey.ecs.derived import once_per_enum
from covey.ecs.entity import Entity
from covey.ecs.records import Component
from covey.ecs.world import World
from covey.reflect.absent import Absent, AbsentDescriptor
from covey.reflect.copying import Copier
from covey.reflect.errors import ConversionError
from covey.reflect.plain import Decoder, Encoder

__all__ = [
    "Absent",
    "AbsentDescriptor",
    "ConversionError",
    "Copier",
    "Decoder",
    "Encoder",
    "column_address",
    "native_columns",
    "once_per_enum",
    "values_by_name",
    "write_untracked",
]


def native_columns(columns: Any) -> list[np.ndarray[Any, Any]]:
    """Return every array that `Query.columns` has for a component, one for each part of a field."""
    views = _views_of(columns)
    return [views[leaf.position] for leaf in views.schema.leaves]


def values_by_name(record: Any) -> dict[str, Any]:
    """Return the fields of a component, resource or event, without counting as a write."""
    names = [each.name for each in record.__schema__.fields]
    return dict(zip(names, field_values(record), strict=True))


def write_untracked(
    world: World, entity: Entity, component: type[Component], name: str, value: object
) -> None:
    """Put an object into a field without counting as a change, to refill what a save left out.

    For number fields, use `covey.plugin.set_untracked`, which also works in compiled systems.
    """
    field = component.__schema__.by_name[name]
    if field.leaves:
        raise TypeError(f"{field.label} is kept in native columns. Assign it instead.")
    world.get(entity, component)  # This raises if the entity lacks the component.
    for part in world._stores[component].parts:
        for row in np.flatnonzero(part.table.entities() == entity).tolist():
            part.objects[field.object_column][row] = value
