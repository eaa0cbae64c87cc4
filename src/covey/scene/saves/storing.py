"""Taking one class's rows out of a world, as a save has them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from covey.ecs._core import (
    CommandLog,
    Field,
    IndexCopy,
    Part,
    Table,
    field_values,
    free_ids,
    leaf_values,
)
from covey.ecs.descriptors import NO_PATH, layout_of, saved_fields
from covey.ecs.external import is_lasting
from covey.ecs.handle import UNNAMED, Handle
from covey.ecs.world import PoolKey, World
from covey.reflect.columns import Layout, Numbers, distinct
from covey.reflect.errors import ConversionError
from covey.reflect.graph_encoder import GraphEncoder
from covey.scene.loading.blocks import is_sparse
from covey.scene.loading.known import name_in_files
from covey.scene.loading.migration import Stored
from covey.scene.loading.payload import INDEX, NO_IDS, Allocator
from covey.scene.saves.stand_ins import is_stand_in


def describe_class(cls: Any, place: str) -> Layout:
    if is_stand_in(cls):
        return {"place": "", **cls._stored_as}
    options = cls.__schema__.options
    required = list(options.requires)
    for each in required:
        required += [more for more in each.__schema__.options.requires if more not in required]
    return {
        "name": options.name,
        "place": place,
        "role": options.role,
        "storage": options.storage,
        "version": options.version,
        "requires": [name_in_files(each) for each in required if is_lasting(each)],
        "fields": [layout_of(each) for each in saved_fields(cls)],
    }


def sparse_tables(world: World) -> list[Table]:
    """Those that have rows."""
    stores = [s for cls, s in world._stores.items() if is_sparse(cls)]
    return [store.parts[0].table for store in stores if len(store.parts[0].table)]


def allocator_of(world: World, keys: Mapping[CommandLog, PoolKey]) -> Allocator:
    free, reserved = free_ids(world, world._issued), NO_IDS
    if len(world) + len(free) < world._issued - 1:
        generations, tables, _ = IndexCopy(world).locations.view(np.int32).reshape(-1, 3).T
        tables[free & INDEX] = tables[0] = 1
        indices = np.flatnonzero(tables == 0)
        reserved = generations[indices].astype(np.int64) << 32 | indices
    pools = [
        (name, at, np.frombuffer(ids, np.int64), taken)
        for (name, at), (ids, taken) in sorted(world._pools(keys).items())
        if ids or taken
    ]
    return Allocator(free, reserved, pools, world._born)


class Storer:
    def __init__(self, encoder: GraphEncoder) -> None:
        self.paths: dict[int, str] = {}
        """Those of the handles in columns, by their ids."""
        self._encoder = encoder

    def of_part(self, part: Part, described: Layout, owner_of: Callable[[int], str]) -> Stored:
        """Raises ConversionError, with its row. `owner_of` names the entity in a row."""
        leaves = [part.column(leaf.position) for leaf in part.component.__schema__.leaves]
        columns = self._columns(part.component, described, leaves, list(part.objects), owner_of)
        return Stored(
            described["name"], described["version"], described["fields"], len(part.table), columns
        )

    def of_record(self, record: Any, described: Layout) -> Stored:
        schema = record.__schema__
        pairs = zip(schema.leaves, leaf_values(record), strict=True)
        leaves = [np.array([value], leaf.dtype) for leaf, value in pairs]
        values = zip(schema.fields, field_values(record), strict=True)
        objects = [[value] for each, value in values if each.type.has_object]
        columns = self._columns(type(record), described, leaves, objects, lambda _: "")
        return Stored(described["name"], described["version"], described["fields"], 1, columns)

    def _columns(
        self,
        cls: Any,
        described: Layout,
        leaves: list[Any],
        objects: list[Any],
        owner_of: Callable[[int], str],
    ) -> list[Any]:
        flat: list[Any] = []
        for each in saved_fields(cls):
            if each.type.has_object:
                flat.append(self._plain(each, objects[each.object_column], owner_of))
                continue
            own = [leaves[leaf.position] for leaf in each.leaves]
            own = [self._named(each, own[0], owner_of)] if each.type.is_handle else own
            try:
                each.type.check_columns(own, self.paths)  # A write to a column is not checked.
            except ConversionError as problem:
                raise problem.inside(f".{each.name}") from None
            flat += own
        rest = iter(flat)
        return [
            [next(rest) for _ in field["leaves"]] if field["leaves"] else next(rest)
            for field in described["fields"]
        ]

    def _plain(self, field: Field, column: list[Any], owner_of: Callable[[int], str]) -> list[Any]:
        column = column[:]
        if set(map(type, column)) <= {str}:
            return column
        plains: list[Any] = []
        for row, each in enumerate(column):
            self._encoder.place = field.label, partial(_place, field, owner_of, row)
            plains.append(field.type.write_field(each, self._encoder))
        return plains

    def _named(self, field: Field, column: Numbers, owner_of: Callable[[int], str]) -> Numbers:
        """A handle with no path gives way to that of an asset that is not there."""
        for number in filter(None, distinct(column)):
            if (path := Handle.from_id(number).path) is None:
                row = int((column == number).argmax())
                self._encoder.place = field.label, partial(_place, field, owner_of, row)
                self._encoder.leave_out(NO_PATH)
                path, stand_in = UNNAMED, Handle._of_path(UNNAMED)._id
                column, number = np.where(column == number, stand_in, column), stand_in
            self.paths[number] = path
        return column


def _place(field: Field, owner_of: Callable[[int], str], row: int) -> str:
    owner = owner_of(row)
    return f"{field.label} of {owner}" if owner else f"the resource {field.label}"
