"""From a Template to a Payload: checking the values, and putting them into columns."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from covey import ChildOf
from covey.assets import Handle
from covey.ecs._core import Field
from covey.ecs.descriptors import EntityDescriptor, default_of, read_field
from covey.reflect.errors import ConversionError, refusals
from covey.reflect.plain import Decoder
from covey.reflect.scalars import VectorDescriptor
from covey.scene.components import Origin
from covey.scene.documents.template import FAR, Fields, Scoped, Template
from covey.scene.loading.payload import NOBODY, EntityGroup, IdMap, Maker, Payload, Rows
from covey.scene.loading.registry import TypeRegistry, name_in_files

_ABSENT = object()
_PLAIN_TYPES: dict[str, set[type]] = {"f": {int, float}, "i": {int}, "u": {int}, "b": {bool}}


class PayloadBuilder:
    """In the payload, an entity's id is its row plus 1. `tidy` respells an asset's path."""

    def __init__(self, template: Template, known: TypeRegistry, tidy: Callable[[str], str]) -> None:
        self.template = template
        self._known = known
        self._tidy = tidy

    def payload(self) -> Payload:
        template = self.template
        alike: dict[tuple[frozenset[Any], frozenset[Any]], list[int]] = {}
        nothing: frozenset[Any] = frozenset()
        for at, row in enumerate(template.rows):
            if row is not None:
                lacks = None in row.values() and frozenset(c for c in row if row[c] is None)
                alike.setdefault((frozenset(row), lacks or nothing), []).append(at)
        origins = self._origins()
        groups = []
        for (named, lacking), rows in alike.items():
            stored = [self._rows(cls, rows) for cls in sorted(named - lacking, key=name_in_files)]
            groups.append(
                EntityGroup(np.array(rows, np.int64) + 1, [*stored, origins(rows)], lacking)
            )
        payload = Payload(template.document.title, len(template.rows) + 1, groups)
        payload.describe = self._describe
        if template.orders:
            payload.children = np.array(children_in_order(template), np.int64) + 1
        return payload

    def value_reader(self, field: Field, ids: Callable[[int], int]) -> Callable[[Any, int], Any]:
        """It makes a new value of a row's, or raises ConversionError. `ids` maps the payload's."""
        scope, shift = self.template, 0

        def entity_named(plain: Any) -> int:
            target = scope.referred(plain)
            return NOBODY if target is None else ids(target + shift + 1)

        def read(item: Any, row: int) -> Any:
            nonlocal scope, shift
            if item is _ABSENT:
                return default_of(field)
            if type(item) is Scoped:
                item, scope, shift = item.plain, item.template, row - item.row
            return read_field(field, item, decoder)

        decoder = Decoder(self._known, entity_named, self._handle_of)
        return read

    def _handle_of(self, path: str) -> Handle[Any]:
        if path not in (handles := self.template.handles):
            handles[path] = Handle._of_path(self._tidy(path))
        return handles[path]

    def _describe(self, entity: int) -> str:
        line = self.template.document.line_of(self.template.place_of(entity - 1))
        return f"{self.template.describe(entity - 1)} (line {line})"

    def _origins(self) -> Callable[[list[int]], Rows]:
        template, count = self.template, len(self.template.rows)
        ids: list[Any] = [None] * count
        prefabs: list[Any] = [None] * count
        instances, indices = [0] * count, [0] * count
        for own, start, prefab in zip(template.ids, template.starts, template.prefabs, strict=True):
            root = start + (prefab.root if prefab else 0)
            ids[root], prefabs[root] = own, prefab
            if prefab:
                instances[start : start + len(prefab.rows)] = [root + 1] * len(prefab.rows)
                indices[start : start + len(prefab.rows)] = range(len(prefab.rows))
        leaves: dict[str, Any] = {
            "instance": np.array(instances, np.int64),
            "index": np.array(indices, np.int32),
        }

        def of(rows: list[int]) -> Rows:
            columns: dict[str, Any] = {name: [leaf[rows]] for name, leaf in leaves.items()}
            columns["id"] = lambda _: [ids[row] for row in rows]
            columns["prefab"] = lambda _: [prefabs[row] for row in rows]
            return Rows(Origin, len(rows), columns)

        return of

    def _rows(self, cls: Any, rows: list[int]) -> Rows:
        every: list[Any] = self.template.rows
        records: list[Fields] = [every[row][cls] for row in rows]
        given = set(itertools.chain.from_iterable(records))
        packed = Rows(cls, len(rows))
        for each in cls.__schema__.fields:
            if each.name in given or not each.options.has_default:
                name = each.name
                plains = [record.get(name, _ABSENT) for record in records]
                packed.columns[name] = self._column(cls, each, plains, rows)
        return packed

    def _column(self, cls: Any, field: Field, plains: list[Any], rows: list[int]) -> Any:
        if isinstance(field.type, EntityDescriptor):
            return [self._entities(cls, field, plains, rows)]
        if field.type.annotation is str and set(map(type, plains)) == {str}:
            return lambda _: plains
        if field.type.has_object:
            return self._maker(cls, field, plains, rows)
        return _at_once(field, plains) or self._one_by_one(cls, field, plains, rows)

    def _entities(self, cls: Any, field: Field, plains: list[Any], rows: list[int]) -> Any:
        ids = []
        for row, distance in zip(rows, plains, strict=True):
            if distance is _ABSENT:
                try:
                    distance = None if default_of(field) is None else FAR
                except ConversionError as problem:
                    raise self.template.error(row, cls, "", problem) from None
            ids.append(0 if distance is None else NOBODY if distance == FAR else row + distance + 1)
        return np.array(ids, np.int64)

    def _maker(self, cls: Any, field: Field, plains: list[Any], rows: list[int]) -> Maker:
        def make(ids: IdMap) -> list[Any]:
            values: list[Any] = []
            try:
                values.extend(map(self.value_reader(field, ids.one), plains, rows))
            except ConversionError as problem:
                raise self.template.error(rows[len(values)], cls, field.name, problem) from None
            return values

        return make

    def _one_by_one(self, cls: Any, field: Field, plains: list[Any], rows: list[int]) -> list[Any]:
        read = self.value_reader(field, lambda _: NOBODY)
        done: dict[Any, tuple[Any, ...]] = {}  # Names repeat, and instances share their values.
        leaves = []
        for row, plain in zip(rows, plains, strict=True):
            key = plain if type(plain) is str else id(plain)
            if key not in done or (plain is _ABSENT and field.options.default_factory):
                try:
                    with refusals():
                        done[key] = field.check(read(plain, row))
                except ConversionError as problem:
                    raise self.template.error(row, cls, field.name, problem) from None
            leaves.append(done[key])
        columns = zip(zip(*leaves, strict=True), field.leaves, strict=True)
        return [np.array(column, leaf.dtype) for column, leaf in columns]


def _at_once(field: Field, plains: list[Any]) -> list[Any] | None:
    """The leaves of numbers, vectors or timers that are written in the usual way, and fit."""
    kind, is_vector = field.type, isinstance(field.type, VectorDescriptor)
    if kind.nested is not None:
        names = set(kind.part_names)
        if not all(type(each) is dict and each.keys() <= names for each in plains):
            return None
        parts = [_at_once(f, [p.get(f.name, _ABSENT) for p in plains]) for f in kind.nested.fields]
        return None if None in parts else [leaf for part in parts for leaf in part or ()]
    if not (is_vector or kind.is_scalar):
        return None
    if object in set(map(type, plains)):
        if field.options.default_factory or not field.options.has_default:
            return None
        default = list(field.make_default()) if is_vector else field.check(field.make_default())[0]
        plains = [default if each is _ABSENT else each for each in plains]
    if is_vector:
        if set(map(type, plains)) != {list} or set(map(len, plains)) != {len(field.leaves)}:
            return None
        plains = list(itertools.chain.from_iterable(plains))
    if not set(map(type, plains)) <= _PLAIN_TYPES[(dtype := field.leaves[0].dtype).kind]:
        return None
    try:
        with np.errstate(over="ignore"):
            numbers = np.array(plains, np.float64 if dtype.kind == "f" else dtype).astype(dtype)
    except OverflowError:
        return None
    return list(numbers.reshape(-1, len(field.leaves)).T)


def children_in_order(template: Template) -> list[int]:
    """The rows that have a parent, with siblings in their order."""
    first = [
        row
        for parent, order in template.orders.items()
        for row in order
        if template.parent_of(row) == parent
    ]
    others = [at for at, row in enumerate(template.rows) if row and row.get(ChildOf)]
    return list(dict.fromkeys([*first, *others]))
