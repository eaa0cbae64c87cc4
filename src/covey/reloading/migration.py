"""Moving components and resources to the classes that have replaced theirs."""

import enum
from typing import Any

import numpy as np

from covey.ecs._core import Field, leaf_values
from covey.ecs.descriptors import fields_by_stored_name
from covey.ecs.entity import Entity
from covey.ecs.observers import OnAdd
from covey.ecs.world import World
from covey.reflect.columns import numbers_for
from covey.reflect.errors import ConversionError, refusals
from covey.reflect.scalars import EnumDescriptor
from covey.reloading.fingerprints import parts_of
from covey.reloading.refusal import ReloadError
from covey.scene.loading.payload import IdMap, Maker, Rows, leaves_of
from covey.scene.loading.resources import value_of


class Migration:
    """Making it does all that can fail, and changes nothing."""

    def __init__(self, world: World, old: Any, new: Any) -> None:
        self._world, self._old, self._new = world, old, new
        self._parts = [part for part in world._stores[old].parts if len(part.table)]
        if not self._parts:
            return
        self._ids = np.concatenate([part.table.entities() for part in self._parts])
        schema = old.__schema__
        leaves = [
            np.concatenate([part.column(leaf.position) for part in self._parts])
            for leaf in schema.leaves
        ]
        objects = [
            [each for part in self._parts for each in part.objects[column]]
            for column in range(schema.object_count)
        ]
        try:
            rows = _fitted(old, new, len(self._ids), leaves, objects)
            self._leaves, self._objects = rows.contents(IdMap())
            self._placeholder = value_of(rows, IdMap())
        except ConversionError as problem:
            owner = Entity(self._ids[problem.row or 0])
            raise _refusal(f"{old.__name__}{problem.within} of {owner}", problem) from None
        self._added = [
            part.stamps[1][: len(part.table)].copy() for part in self._parts if part.stamps
        ]

    def move(self) -> None:
        """No observer hears of it, and nothing counts as added. Call `fill` once all have moved."""
        world = self._world
        if world._is_tracked(self._old):
            world._track(self._new)
        for entity in self._ids.tolist() if self._parts else ():
            world.insert(entity, self._placeholder)
            world._take_plainly(entity, self._old)

    def fill(self) -> None:
        self._world.observe(OnAdd[self._old], self._convert_straggler)  # type: ignore[name-defined]
        if not self._parts:
            return
        by_id = np.argsort(self._ids)
        for part in self._world._stores[self._new].parts:
            ids = part.table.entities()
            sources = by_id[np.searchsorted(self._ids, ids, sorter=by_id) % len(by_id)]
            rows = np.flatnonzero(self._ids[sources] == ids)  # Others have it as a requirement.
            sources = sources[rows]
            for position, leaf in enumerate(self._leaves):
                part.column(position)[rows] = leaf[sources] if np.ndim(leaf) else leaf
            for column, objects in zip(part.objects, self._objects, strict=True):
                for row, source in zip(rows.tolist(), sources.tolist(), strict=True):
                    column[row] = objects[source]
            if self._added:
                part.stamps[1][rows] = np.concatenate(self._added)[sources]
        del self._parts[:], self._leaves[:], self._objects[:]

    def _convert_straggler(self, added: OnAdd[Any]) -> None:
        """A plain value of the old class may still be kept somewhere, and be inserted later."""
        value = migrated(self._world.get(added.entity, self._old), self._new)
        self._world._take_plainly(added.entity, self._old)
        self._world.insert(added.entity, value)


def migrated(record: Any, new: Any, declared: Any = None) -> Any:
    """A value of the new class. A field that is new is as in `declared`, or else its default."""
    old, values = type(record), parts_of(record)
    pairs = zip(old.__schema__.leaves, leaf_values(record), strict=True)
    leaves = [np.array([value], leaf.dtype) for leaf, value in pairs]
    objects = [[values[each.name]] for each in old.__schema__.fields if each.type.has_object]
    try:
        rows = _fitted(old, new, 1, leaves, objects)
        for name, value in parts_of(declared).items():
            if name not in rows.columns:
                rows.columns[name] = _column_of(new.__schema__.by_name[name], [value])
        return value_of(rows, IdMap())
    except ConversionError as problem:
        raise _refusal(f"{old.__name__}{problem.within}", problem) from None


def _refusal(place: str, problem: ConversionError) -> ReloadError:
    return ReloadError(f"{place} does not fit its class as that is now. {problem.cause}")


def _fitted(old: Any, new: Any, count: int, leaves: list[Any], objects: list[Any]) -> Rows:
    rows = Rows(new, count)
    fields = {each.name: each for each in old.__schema__.fields}
    for name, field in fields_by_stored_name(new, list(fields)).items():
        was = fields[name]
        try:
            if was.type.has_object:
                rows.columns[field.name] = _column_of(field, objects[was.object_column])
            else:
                own = [leaves[leaf.position] for leaf in was.leaves]
                rows.columns[field.name] = _converted(was, field, own)
        except ConversionError as problem:
            raise problem.inside(f".{field.name}") from None
    return rows


def _converted(was: Field, field: Field, leaves: list[Any]) -> list[Any] | Maker:
    old, new = was.type, field.type
    if old.annotation == new.annotation and vars(old).get("codes") == vars(new).get("codes"):
        return leaves
    if old.is_scalar and new.is_scalar:
        try:
            return [numbers_for(field.label, field.leaves[0].dtype, leaves[0], leaves[0].shape)]
        except (TypeError, OverflowError):  # Whole floats still fit an int.
            return leaves_of(field, [int(n) if n % 1 == 0 else n for n in leaves[0].tolist()])
    rows = zip(*(leaf.tolist() for leaf in leaves), strict=True)
    if not isinstance(old, EnumDescriptor):
        return _column_of(field, [old.decode(*row) for row in rows])
    cls, members = vars(new).get("cls", old.cls), []
    for (code,) in rows:
        try:
            members.append(_member_of(cls if issubclass(cls, enum.Enum) else old.cls, old, code))
        except KeyError as error:
            problem = ConversionError(
                f"It is {error.args[0]}, and {cls.__name__} has no such member."
            )
            problem.row = len(members)
            raise problem from None
    return _column_of(field, members)


def _member_of(cls: Any, old: EnumDescriptor, code: int) -> Any:
    """By name, since the numbers may have moved."""
    if not issubclass(cls, enum.Flag):
        return cls[old.members[code].name]
    bits = [name for name, own in old.codes.items() if own & code and own.bit_count() == 1]
    return cls(sum(cls[name].value for name in bits))


def _column_of(field: Field, values: list[Any]) -> list[Any] | Maker:
    if not field.type.has_object:
        return leaves_of(field, values)
    checked: list[Any] = []
    try:
        with refusals():
            checked.extend(field.check(value)[-1] for value in values)
    except ConversionError as problem:
        problem.row = len(checked)
        raise
    return lambda _: checked
