"""Spawning many entities at once: `batch`, and checking its arrays before anything is spawned."""

import operator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from covey.ecs import mistakes
from covey.ecs._core import MISSING, Field, Record, Storage, field_values, flattened, from_values
from covey.ecs.ownership import duplicates
from covey.ecs.record_type import is_record_type
from covey.ecs.records import Component
from covey.reflect.columns import numbers_for

# For one type: an array or a number per leaf, and a list per object column.
Contents: TypeAlias = tuple[list[Any], list[list[Any]]]


@dataclass(frozen=True, eq=False)
class ComponentBatch:
    component: type[Component]
    fields: dict[str, Any]


def batch(component: type[Component], /, **fields: Any) -> ComponentBatch:
    """Describe a component for `spawn_batch`. Each field is one value, or one for each entity."""
    if not is_record_type(component, "component"):
        raise mistakes.not_a_component_type(component)
    declared = component.__schema__.by_name
    lacking = any(name not in fields and not f.options.has_default for name, f in declared.items())
    if lacking or not fields.keys() <= declared.keys():
        raise mistakes.bad_arguments(component, 0, fields)
    return ComponentBatch(component, fields)


def checked_count(count: Any) -> int:
    if isinstance(count, bool) or not isinstance(count, (int, np.integer)):
        raise mistakes.wrong_type("spawn_batch", "the number of entities first", count)
    if count < 0:
        raise ValueError(f"spawn_batch cannot spawn {count} entities. Pass 0 or more.")
    if count >= 2**31 - 1:
        raise mistakes.too_many_entities()
    return operator.index(count)


def prepare_batch(
    world: Storage, count: int, components: tuple[Any, ...]
) -> tuple[list[type], list[Contents]]:
    """The types given, and the contents of those and of the types that they require."""
    items = [
        item if isinstance(item, ComponentBatch) else world._checked_values((item,))[0]
        for item in flattened(components)
    ]
    types: list[type] = [
        item.component if isinstance(item, ComponentBatch) else type(item) for item in items
    ]
    contents = [
        _from_batch(item, count) if isinstance(item, ComponentBatch) else _from_value(item, count)
        for item in items
    ]
    for cls in world._required_by(types):
        if cls._has_constant_default():
            contents.append(_from_value(cls(), count))
        else:
            contents.append(_from_values(cls, [cls() for _ in range(count)]))
    return types, contents


def _from_value(value: Component, count: int) -> Contents:
    leaves: list[Any] = []
    objects = []
    for field, item in zip(value.__schema__.fields, field_values(value), strict=True):
        if field.type.has_object:
            objects.append(_copies(field, item, count))
        else:
            leaves += field.check(item)
    return leaves, objects


def _copies(field: Field, value: Any, count: int) -> list[Any]:
    """Storing a value in a native field copies it anyway."""
    return [value] * count if field.cell else duplicates(value, count)


def _from_values(cls: type[Component], values: list[Component]) -> Contents:
    rows = [field_values(value) for value in values]
    names = [field.name for field in cls.__schema__.fields]
    fields = {name: [row[at] for row in rows] for at, name in enumerate(names)}
    return _from_fields(ComponentBatch(cls, fields), len(values))


def _from_batch(item: ComponentBatch, count: int) -> Contents:
    cls = item.component
    contents = _from_fields(item, count)
    if not hasattr(cls, "__post_init__"):
        return contents
    # That method may check or derive fields, so each value has to be made after all.
    columns = [_decoded(field, contents, count) for field in cls.__schema__.fields]
    values = [cls.__new__(cls) for _ in range(count)]
    for row, value in enumerate(values):
        Record.__init__(value, *[column[row] for column in columns])
    return _from_values(cls, values)


def values_of(types: list[Any], contents: list[Contents], count: int) -> list[list[Component]]:
    """The components of each entity of a batch."""
    rows: list[list[Component]] = [[] for _ in range(count)]
    for cls, own in zip(types, contents, strict=False):
        columns = [_decoded(field, own, count) for field in cls.__schema__.fields]
        for at, row in enumerate(rows):
            row.append(from_values(cls, [column[at] for column in columns]))
    return rows


def _decoded(field: Field, contents: Contents, count: int) -> list[Any]:
    leaves, objects = contents
    if field.type.has_object:
        return objects[field.object_column]
    columns = [np.broadcast_to(leaves[leaf.position], count).tolist() for leaf in field.leaves]
    return [field.type.decode(*row) for row in zip(*columns, strict=True)]


def _from_fields(item: ComponentBatch, count: int) -> Contents:
    leaves: list[Any] = []
    objects = []
    for field in item.component.__schema__.fields:
        given = item.fields.get(field.name, MISSING)
        if given is MISSING and field.options.default_factory is not None:
            given = [field.make_default() for _ in range(count)]
        elif given is MISSING:
            given = field.make_default()
        if not field.type.has_object:
            leaves += leaf_columns(field, given, count)
        elif _has_one_object_for_each(field, given):
            _check_length(field, given, count)
            objects.append([field.check(each)[-1] for each in given])
        else:
            shared = field.check(given)[-1]
            objects.append(_copies(field, shared, count))
    for alias in item.component.__schema__.aliases:
        if alias.name in item.fields:
            (leaves[alias.first_leaf],) = leaf_columns(alias, item.fields[alias.name], count)
    return leaves, objects


def _has_one_object_for_each(field: Field, given: Any) -> bool:
    """A list or an array always has. A tuple or a range has, unless the field can hold it."""
    if isinstance(given, (tuple, range)):
        try:
            field.check(given)
        except TypeError:
            return True
    return isinstance(given, (list, np.ndarray))


def leaf_columns(field: Field, given: Any, count: int) -> list[Any]:
    """Per leaf, a number or `count` numbers. `given` is one value for all rows, or one for each."""
    if isinstance(given, np.ndarray) and given.ndim == 0:
        given = given[()]
    if not isinstance(given, (list, tuple, range, np.ndarray)):
        return list(field.check(given))
    _check_length(field, given, count)
    if isinstance(given, np.ndarray) and given.dtype.kind != "O":
        return field.type.encode_array(given, field.label)
    if field.type.is_scalar and all(type(each) is float for each in given):
        return [numbers_for(field.label, field.leaves[0].dtype, given, (count,))]
    rows = [field.check(each) for each in given]
    return [np.array([row[at] for row in rows], leaf.dtype) for at, leaf in enumerate(field.leaves)]


def _check_length(field: Field, given: Any, count: int) -> None:
    if len(given) != count:
        raise mistakes.wrong_batch_length(field.label, len(given), count)
