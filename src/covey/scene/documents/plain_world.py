"""A world's components as plain data, a column at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from covey import World
from covey.ecs._core import MISSING, Part
from covey.ecs.external import is_lasting
from covey.ecs.plain_fields import plain_column, plain_object_column, plain_objects, plain_value
from covey.reflect.errors import ConversionError
from covey.reflect.plain import Encoder
from covey.scene.components import is_derived
from covey.scene.documents.template import Fields
from covey.scene.loading.registry import name_in_files

Components = dict[Any, Fields]


class Unwritable(Exception):
    def __init__(self, entity: int, cls: type, problem: ConversionError) -> None:
        self.entity, self.cls, self.problem = entity, cls, problem


def is_in_scenes(cls: type) -> bool:
    return is_lasting(cls) and not is_derived(cls)


def plain_world(
    world: World, entities: list[int], name_of: Callable[[int], Any]
) -> dict[int, Components]:
    """Each of these entities' components, in the order of their names. Raises Unwritable."""
    found: dict[int, Components] = {entity: {} for entity in entities}
    encoder = Encoder(name_of, uses_hints=True)
    for cls in sorted(filter(is_in_scenes, world._stores), key=order_in_files):
        for part in world._stores[cls].parts:
            owners = part.table.entities().tolist()
            rows = [row for row, owner in enumerate(owners) if owner in found]
            try:
                records = plain_records(part, rows, encoder) if rows else []
            except ConversionError as problem:
                raise Unwritable(owners[rows[problem.row or 0]], cls, problem) from None
            for row, record in zip(rows, records, strict=True):
                found[owners[row]][cls] = record
    return found


def order_in_files(cls: type) -> tuple[int, str]:
    """What an entity is called and where it hangs come first."""
    name = name_in_files(cls)
    return {"Name": 0, "ChildOf": 1}.get(name, 2), name


def private_defaults(cls: Any) -> Fields:
    """A private field is left out while it has this value."""
    encoder, found = Encoder(int, uses_hints=True), {}
    for each in cls.__schema__.fields:
        factory = each.options.default_factory
        is_constant = each.options.default is not MISSING or factory in (list, dict, set)
        if each.name[0] == "_" and not each.options.transient and is_constant:
            try:
                found[each.name] = plain_value(each, each.make_default(), encoder)
            except ConversionError:
                continue
    return found


def plain_records(part: Part, rows: list[int], encoder: Encoder) -> list[Fields]:
    if hasattr(part.component, "_stored_as"):
        raise ConversionError(
            "It came from a save, and its class is not known. Load that with types=."
        )
    fields = [each for each in part.component.__schema__.fields if not each.options.transient]
    columns, picked = [], np.array(rows)
    for each in fields:
        try:
            if each.type.has_object:
                objects = part.objects[each.object_column]
                columns.append(plain_object_column(each, [objects[row] for row in rows], encoder))
            else:
                leaves = [part.column(leaf.position)[picked] for leaf in each.leaves]
                columns.append(plain_column(each, leaves, encoder))
        except ConversionError as problem:
            raise problem.inside(f".{each.name}") from None
    return plain_objects([each.name for each in fields], columns, len(rows))
