"""Following edits of the game's own Descriptor classes, and of the classes that they describe."""

import gc
from collections.abc import Callable, Iterable
from typing import Any

from covey import World
from covey.plugin import component_types
from covey.reflect import Descriptor
from covey.reloading.columns import Columns, FieldColumn, decoded
from covey.reloading.fingerprints import code_fingerprint, fingerprint
from covey.reloading.references import attributes_of
from covey.reloading.undo import Undo
from covey.tooling.fields import NativeField
from covey.tooling.values import Field, Record, descriptor_classes, set_descriptor_classes
from covey.tooling.world import filled_parts, has_cell, origin_of, place_of


class DescriptorsChange:
    """Make it before the files run, which then state their descriptors as in a new process.

    Once the old `join` is gone, the leaves of its fields mean nothing. So they are read first, as
    are native fields with the game's own classes, whose values then follow the edit as objects.
    """

    def __init__(self, classes: Iterable[type], worlds: Iterable[World], undo: Undo) -> None:
        self._classes = set(classes)
        own = [cls for cls in self._classes if issubclass(cls, Descriptor)]
        self._conversions = {cls: _conversion_of(cls) for cls in own}
        self._read: dict[tuple[int, str], tuple[object, FieldColumn, set[str]]] = {}
        """By the id of a record or of a world's store, and by field: the values and attributes."""
        self._read_fields(worlds)
        before = descriptor_classes()
        undo.later(lambda: set_descriptor_classes(before))
        set_descriptor_classes([c for c in before if c not in own or "<" in c.__qualname__])

    def restate(self, twin: type, successor: Any) -> None:
        """A class statement has run, which may have changed what any descriptor has cached."""
        others = [each for each in descriptor_classes() if each not in (twin, successor)]
        set_descriptor_classes([successor] * issubclass(twin, Descriptor) + others)

    def has_changed(self, kind: Descriptor) -> bool:
        """Whether a field of this kind would get other leaves for the same value."""
        cls = type(kind)
        return cls in self._conversions and _conversion_of(cls) != self._conversions[cls]

    def columns_of_store(self, world: World, old: Any, new: Any) -> Columns:
        store, parts = world._stores[old], filled_parts(world, old)
        fields = old.__schema__.fields
        return self._columns(store, fields, lambda each: FieldColumn.of_parts(each, parts), new)

    def columns_of_record(self, record: Any, new: Any) -> Columns:
        fields = record.__schema__.fields
        return self._columns(record, fields, lambda each: FieldColumn.of_record(each, record), new)

    def native_values(self, owners: Iterable[object]) -> list[object]:
        """What has been read of the native fields of these stores and records."""
        ids = set(map(id, owners))
        return [
            read[1].data for key, read in self._read.items() if key[0] in ids and read[1].field.cell
        ]

    def _columns(
        self, owner: object, fields: Iterable[Field], read: Callable[[Field], FieldColumn], new: Any
    ) -> Columns:
        columns = {}
        for each in fields:
            earlier = self._read.get((id(owner), each.name)) if each.cell else None
            columns[each.name] = earlier[1] if earlier else self._as_read(owner, read(each), new)
        return columns

    def _as_read(self, owner: object, column: FieldColumn, new: Any) -> FieldColumn:
        """Values go before leaves, unless they have attributes that the class has renamed."""
        name = column.field.name
        if (id(owner), name) not in self._read:
            return column
        _, values, attributes = self._read[id(owner), name]
        field = new.__schema__.by_name.get(name)
        if field and not field.type.has_object and len(field.leaves) == len(column.data):
            try:
                [now] = decoded(field.type, [leaf[:1] for leaf in column.data])
            except Exception:  # The new `join` is for other leaves.
                return values
            if attributes - attributes_of(now).keys():
                return FieldColumn(field, column.layout, column.data)
        return values

    def _read_fields(self, worlds: Iterable[World]) -> None:
        for world, cls in [(w, c) for w in worlds for c in component_types(w)]:
            if parts := filled_parts(world, cls):
                for each in self._described_fields(cls):
                    self._note(world._stores[cls], FieldColumn.of_parts(each, parts))
        for record in [each for each in gc.get_objects() if issubclass(type(each), Record)]:
            if place_of(record)[0] is None and origin_of(record)[0] is record:
                for each in self._described_fields(type(record)):
                    if not each.cell or has_cell(record, each.name):
                        self._note(record, FieldColumn.of_record(each, record))

    def _described_fields(self, cls: Any) -> list[Field]:
        return [each for each in cls.__schema__.fields if self._is_described(each.type)]

    def _is_described(self, kind: Descriptor) -> bool:
        if isinstance(kind, NativeField):
            return not self._classes.isdisjoint(kind.held_classes)
        return not kind.has_object and type(kind) in self._conversions

    def _note(self, owner: object, column: FieldColumn) -> None:
        try:
            values = column.values()
        except Exception:  # The edit may be the one that mends `join`.
            return
        read = FieldColumn.of_values(column.field, values)
        self._read[id(owner), column.field.name] = owner, read, set(attributes_of(values[0]))


def _conversion_of(cls: Any) -> bytes:
    methods = [code_fingerprint(getattr(cls, name)) for name in ("split", "join")]
    return fingerprint([list(cls.dtypes), cls.part_names, methods])
