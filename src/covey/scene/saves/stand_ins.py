"""Classes that hold what a game does not know, so that the next save has it again."""

import json
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Annotated, Any

import numpy as np

from covey import Component, Entity, Resource, World
from covey.assets import Handle
from covey.ecs.record_type import RecordType, is_record_type
from covey.plugin import WorldExtension
from covey.reflect.columns import Layout
from covey.reflect.graphs import Undecoded, check_depth
from covey.scene.loading.columns import column_of_parts, column_of_record
from covey.scene.loading.migration import Stored
from covey.scene.loading.payload import IdMap, Rows
from covey.scene.loading.registry import name_in_files

_ANNOTATIONS: dict[str, Any] = {"entity": Entity | None, "handle": Handle | None, "object": object}


class StandIns(WorldExtension):
    """Those of one world. Each has a field per stored column, and its description."""

    def __init__(self) -> None:
        self._classes: dict[tuple[str, int], Any] = {}

    def class_for(self, described: Layout, taken: Collection[type]) -> Any:
        """One that no earlier load has `taken`, since its objects belong with that load's."""
        key = json.dumps(described, sort_keys=True), 0
        while self._classes.get(key) in taken:
            key = key[0], key[1] + 1
        if key not in self._classes:
            # The file's own names are not fit to be attributes.
            kinds = [each for field in described["fields"] for each in _annotations_of(field)]
            annotations = {f"column_{at}": kind for at, kind in enumerate(kinds)}
            namespace = {
                "__annotations__": annotations,
                "__module__": __name__,
                "_stored_as": described,
            }
            line = {"name": described["name"]}
            if described["role"] == "component":
                line["storage"] = described["storage"]
            base = Component if described["role"] == "component" else Resource
            self._classes[key] = RecordType("Unknown", (base,), namespace, **line)
        return self._classes[key]


def is_stand_in(cls: Any) -> bool:
    return hasattr(cls, "_stored_as")


def places_of(stand_ins: Iterable[Any]) -> dict[str, str]:
    """The name of each class that they stand for, by where that was defined."""
    described = [cls._stored_as for cls in stand_ins]
    return {each["place"]: each["name"] for each in described if each.get("place")}


def drop_superseded(world: World) -> None:
    """The game may have come to know a class since. An entity, or the world, keeps only that."""
    for cls in list(filter(is_stand_in, world._stores)):
        for real in _namesakes(cls, world._stores):
            owners = [e for part in world._stores[real].parts for e in part.table.entities()]
            for entity in (entity for entity in owners if world.has(entity, cls)):
                world.remove(entity, cls)
    for cls in list(filter(is_stand_in, world._slots)):
        if any(map(world.has_resource, _namesakes(cls, world._slots))):
            world.remove_resource(cls)


def _namesakes(stand_in: Any, classes: Iterable[Any]) -> list[Any]:
    real = [cls for cls in classes if is_record_type(cls) and not is_stand_in(cls)]
    return [cls for cls in real if name_in_files(cls) == name_in_files(stand_in)]


def _annotations_of(field: Layout) -> list[Any]:
    if field["form"] in _ANNOTATIONS:
        return [_ANNOTATIONS[field["form"]]]
    plain = {"b": bool, "f": float}
    dtypes = [np.dtype(name) for name in field["leaves"]]
    return [Annotated[plain.get(dtype.kind, int), dtype.type] for dtype in dtypes]


def kept(
    stored: Stored, cls: Any, paths: dict[int, str], decoder_for: Callable[[IdMap], Any]
) -> Rows:
    rows = Rows(cls, stored.count)
    fields = iter(cls.__schema__.fields)
    for described, column in zip(stored.fields, stored.columns, strict=True):
        if described["form"] == "object":
            check_depth(column)
            rows.columns[next(fields).name] = partial(_undecoded, column, decoder_for)
        for leaf in column if described["leaves"] else ():
            field = next(fields)
            if described["form"] in _ANNOTATIONS:
                field.type.check_columns([leaf], paths)
            rows.columns[field.name] = [leaf]
    return rows


def stored_in(world: World, cls: Any, to_file: IdMap) -> Stored:
    """The world's rows of a stand-in, as the file had them."""
    fields, described = cls.__schema__.fields, cls._stored_as
    if described["role"] == "resource":
        record, count = world._slots[cls].value, 1
        held = (column_of_record(each, record) for each in fields)
    else:
        parts = world._stores[cls].parts
        count = sum(len(part.table) for part in parts)
        held = (column_of_parts(each, parts) for each in fields)
    columns: list[list[Any]] = []
    for field in described["fields"]:
        if field["form"] == "object":
            columns.append([v.plain if type(v) is Undecoded else v for v in next(held)])
        else:
            own = [next(held)[0] for _ in field["leaves"]]
            columns.append([to_file.many(own[0])] if field["form"] == "entity" else own)
    return Stored(described["name"], described["version"], described["fields"], count, columns)


def _undecoded(column: list[Any], decoder_for: Callable[[IdMap], Any], ids: IdMap) -> list[Any]:
    decoder = decoder_for(ids)
    return [Undecoded(each, decoder) if type(each) in (list, dict) else each for each in column]
