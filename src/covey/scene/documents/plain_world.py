"""A world's components as plain data, a column at a time."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from covey.ecs._core import MISSING, Field, Part
from covey.ecs.external import is_lasting
from covey.ecs.field_types import EntityField
from covey.ecs.world import World
from covey.reflect.errors import ConversionError
from covey.scene.components import is_derived
from covey.scene.documents.template import Fields
from covey.scene.loading.known import name_in_files
from covey.scene.values import Encoder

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


def plain_value(field: Field, value: Any, encoder: Encoder) -> Any:
    if field.type.has_object:
        return encoder.field(field, value)
    pairs = zip(field.check(value), field.leaves, strict=True)
    return _column(field, [np.array([each], leaf.dtype) for each, leaf in pairs], encoder)[0]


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
                columns.append(_objects(each, [objects[row] for row in rows], encoder))
            else:
                leaves = [part.column(leaf.position)[picked] for leaf in each.leaves]
                columns.append(_column(each, leaves, encoder))
        except ConversionError as problem:
            raise problem.inside(f".{each.name}") from None
    return _objects_of([each.name for each in fields], columns, len(rows))


def _objects_of(names: Any, columns: list[list[Any]], count: int) -> list[Fields]:
    rows = zip(*columns, strict=True) if columns else [()] * count
    return list(map(dict, map(zip, itertools.repeat(names), rows)))


def _objects(field: Field, values: list[Any], encoder: Encoder) -> list[Any]:
    if field.type.annotation is str and set(map(type, values)) == {str}:
        return values
    plains: list[Any] = []
    try:
        plains.extend(encoder.field(field, each) for each in values)
    except ConversionError as problem:
        problem.row = len(plains)
        raise
    return plains


def _column(field: Field, leaves: list[Any], encoder: Encoder) -> list[Any]:
    kind = field.type
    if kind.is_scalar:
        return _numbers(leaves[0])
    if kind.nested is not None:
        return _objects_of(kind.part_names, list(map(_numbers, leaves)), len(leaves[0]))
    if len(leaves) > 1:
        return list(map(list, zip(*map(_numbers, leaves), strict=True)))
    codes, plains = leaves[0].tolist(), {}
    if isinstance(kind, EntityField):
        return [encoder.name_of_entity(code) if code else None for code in codes]
    for code in dict.fromkeys(codes):
        try:
            plains[code] = encoder.field(field, kind.decode(code))
        except (ConversionError, ValueError) as error:
            problem = error if isinstance(error, ConversionError) else ConversionError(str(error))
            problem.row = codes.index(code)
            raise problem from None
    return [plains[code] for code in codes]


def _numbers(column: Any) -> list[Any]:
    """An f32 becomes the shortest number that is read as it again."""
    if column.dtype == np.float32:
        bits, places = np.unique(column.view(np.uint32), return_inverse=True)
        values = bits.view(np.float32)
        with np.errstate(all="ignore"):
            short = values.astype(str).astype(np.float64)
            # Reading rounds twice, which for a very few numbers gives a neighbour.
            column = np.where(short.astype(np.float32) == values, short, values)[places]
    numbers: list[Any] = column.tolist()
    if column.dtype.kind == "f" and not np.isfinite(column).all():
        return [each if math.isfinite(each) else repr(each) for each in numbers]
    return numbers
