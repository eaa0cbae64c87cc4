"""Taking one class's rows out of a world, as a save has them."""

from typing import Any

import numpy as np

from covey.ecs._core import IndexCopy, Part, Table, field_values, free_ids, leaf_values
from covey.ecs.external import is_lasting
from covey.ecs.world import World
from covey.reflect.errors import ConversionError
from covey.scene.loading.blocks import is_sparse
from covey.scene.loading.known import name_in_files
from covey.scene.loading.migration import Stored
from covey.scene.loading.payload import INDEX, NO_IDS, Allocator
from covey.reflect.columns import Layout, distinct
from covey.ecs.descriptors import layout_of, NO_PATH
from covey.ecs.handle import Handle
from covey.reflect.errors import refuse_rows
from covey.scene.saves.stand_ins import is_stand_in
from covey.reflect.plain import Encoder


def describe_class(cls: Any) -> Layout:
    if is_stand_in(cls):
        return dict(cls._stored_as)
    options = cls.__schema__.options
    required = list(options.requires)
    for each in required:
        required += [more for more in each.__schema__.options.requires if more not in required]
    return {
        "name": options.name,
        "role": options.role,
        "storage": options.storage,
        "version": options.version,
        "requires": [name_in_files(each) for each in required if is_lasting(each)],
        "fields": [layout_of(each) for each in cls.__schema__.fields if not each.options.transient],
    }


def sparse_tables(world: World) -> list[Table]:
    """Those that have rows."""
    stores = [s for cls, s in world._stores.items() if is_sparse(cls)]
    return [store.parts[0].table for store in stores if len(store.parts[0].table)]


def allocator_of(world: World) -> Allocator:
    free, reserved = free_ids(world, world._issued), NO_IDS
    if len(world) + len(free) < world._issued - 1:
        generations, tables, _ = IndexCopy(world).locations.view(np.int32).reshape(-1, 3).T
        tables[free & INDEX] = tables[0] = 1
        indices = np.flatnonzero(tables == 0)
        reserved = generations[indices].astype(np.int64) << 32 | indices
    pools = [
        (name, at, np.frombuffer(ids, np.int64), taken)
        for (name, at), (ids, taken) in sorted(world._pools().items())
        if ids or taken
    ]
    return Allocator(free, reserved, pools, world._born)


class Storer:
    def __init__(self) -> None:
        self.paths: set[str] = set()
        """Those of the handles in columns."""
        self._encoder = Encoder(int, uses_hints=False)

    def of_part(self, part: Part, described: Layout) -> Stored:
        """Raises ConversionError, with its row."""
        leaves = [part.column(leaf.position) for leaf in part.component.__schema__.leaves]
        return self._stored(part.component, described, len(part.table), leaves, list(part.objects))

    def of_record(self, record: Any, described: Layout) -> Stored:
        schema = record.__schema__
        pairs = zip(schema.leaves, leaf_values(record), strict=True)
        leaves = [np.array([value], leaf.dtype) for leaf, value in pairs]
        values = zip(schema.fields, field_values(record), strict=True)
        objects = [[value] for each, value in values if each.type.has_object]
        return self._stored(type(record), described, 1, leaves, objects)

    def _stored(
        self, cls: Any, described: Layout, count: int, leaves: list[Any], objects: list[Any]
    ) -> Stored:
        flat: list[Any] = []
        for each in cls.__schema__.fields:
            try:
                if each.options.transient:
                    continue
                if each.type.has_object:
                    column = objects[each.object_column]
                    flat.append(column if is_stand_in(cls) else self._plain(each, column))
                else:
                    flat += [leaves[leaf.position] for leaf in each.leaves]
                    self.paths |= paths_of(flat[-1]) if each.type.is_handle else set()
            except ConversionError as problem:
                raise problem.inside(f".{each.name}") from None
        rest = iter(flat)
        columns = [
            [next(rest) for _ in field["leaves"]] if field["leaves"] else next(rest)
            for field in described["fields"]
        ]
        return Stored(described["name"], described["version"], described["fields"], count, columns)

    def _plain(self, field: Any, column: list[Any]) -> list[Any]:
        if all(type(each) is str for each in column):
            return column
        plains: list[Any] = []
        try:
            for each in column:
                plains.append(field.type.write_field(each, self._encoder))
        except ConversionError as problem:
            problem.row = len(plains)
            raise
        return plains


def paths_of(column: np.ndarray[Any, Any]) -> set[str]:
    found = {number: Handle._of_id(number).path for number in distinct(column) if number}
    for number in (number for number, path in found.items() if path is None):
        refuse_rows(column == number, NO_PATH)
    return {path for path in found.values() if path is not None}
