"""Taking one class's rows out of a world, as a save has them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from covey import World
from covey.assets import Handle
from covey.ecs._core import (
    CommandLog,
    Field,
    IndexCopy,
    Part,
    Table,
    free_ids,
)
from covey.ecs.descriptors import NO_PATH, layout_of, saved_fields
from covey.ecs.external import is_lasting
from covey.ecs.handle import UNNAMED
from covey.ecs.query_spec import is_sparse
from covey.ecs.world import PoolKey
from covey.reflect.columns import Layout, Numbers, distinct
from covey.reflect.errors import ConversionError
from covey.reflect.graph_encoder import GraphEncoder, Location
from covey.scene.loading.columns import column_of_record
from covey.scene.loading.migration import Stored
from covey.scene.loading.payload import INDEX, NO_IDS, Allocator
from covey.scene.loading.registry import name_in_files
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

        def column_of(field: Field) -> list[Any]:
            if field.type.has_object:
                return part.objects[field.object_column][:]
            return [part.column(leaf.position) for leaf in field.leaves]  # They are not copied.

        return self._stored(part.component, described, len(part.table), column_of, owner_of)

    def of_record(self, record: Any, described: Layout) -> Stored:
        column_of = partial(column_of_record, record=record)
        return self._stored(type(record), described, 1, column_of, lambda _: "")

    def _stored(
        self,
        cls: Any,
        described: Layout,
        count: int,
        column_of: Callable[[Field], list[Any]],
        owner_of: Callable[[int], str],
    ) -> Stored:
        flat: list[Any] = []
        for each in saved_fields(cls):
            own = column_of(each)
            if each.type.has_object:
                flat.append(self._plain(each, own, owner_of))
                continue
            own = [self._named(each, own[0], owner_of)] if each.type.is_handle else own
            try:
                each.type.check_columns(own, self.paths)  # A write to a column is not checked.
            except ConversionError as problem:
                raise problem.inside(f".{each.name}") from None
            flat += own
        rest = iter(flat)
        columns = [
            [next(rest) for _ in field["leaves"]] if field["leaves"] else next(rest)
            for field in described["fields"]
        ]
        return Stored(described["name"], described["version"], described["fields"], count, columns)

    def _plain(self, field: Field, column: list[Any], owner_of: Callable[[int], str]) -> list[Any]:
        if set(map(type, column)) <= {str}:
            return column
        plains: list[Any] = []
        for row, each in enumerate(column):
            self._encoder.place = Location(field.label, partial(_place, field, owner_of, row))
            plains.append(field.type.write_field(each, self._encoder))
        return plains

    def _named(self, field: Field, column: Numbers, owner_of: Callable[[int], str]) -> Numbers:
        """A handle with no path gives way to that of an asset that is not there."""
        for number in filter(None, distinct(column)):
            if (path := Handle.from_id(number).path) is None:
                row = int((column == number).argmax())
                self._encoder.place = Location(field.label, partial(_place, field, owner_of, row))
                self._encoder.leave_out(NO_PATH)
                path, stand_in = UNNAMED, Handle._of_path(UNNAMED)._id
                column, number = np.where(column == number, stand_in, column), stand_in
            self.paths[number] = path
        return column


def _place(field: Field, owner_of: Callable[[int], str], row: int) -> str:
    owner = owner_of(row)
    return f"{field.label} of {owner}" if owner else f"the resource {field.label}"
