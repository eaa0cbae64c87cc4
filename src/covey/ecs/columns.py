"""The items of `Query.columns()`: a component's fields as NumPy views of one table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from covey.ecs import mistakes
from covey.ecs._core import Field, Part, Table
from covey.ecs.batches import leaf_columns
from covey.ecs.errors import QueryError
from covey.ecs.query_spec import QuerySpec
from covey.reflect.columns import numbers_for

_store = object.__setattr__


def table_item(
    spec: QuerySpec, table: Table, parts: Sequence[Part | None], system: str | None
) -> Any:
    items: list[Any] = []
    for term, part in zip(spec.terms, parts, strict=True):
        if term.component is None:
            items.append(table.entities())
        else:
            items.append(part and ComponentColumns(term.component, part, term.writable, system))
    return spec.assemble(items)


class _Views(dict[int, np.ndarray[Any, Any]]):
    """By leaf, and made on first use. All are of the rows and the memory that the table had."""

    __slots__ = ("_memory", "_offsets", "_part", "_writable", "count")

    def __init__(self, part: Part, writable: bool) -> None:
        self._memory, self.count, self._offsets = part.whereabouts()
        self._part, self._writable = part, writable

    def __missing__(self, leaf: int) -> np.ndarray[Any, Any]:
        dtype = self._part.component.__schema__.leaves[leaf].dtype
        view = self[leaf] = np.ndarray(self.count, dtype, self._memory, self._offsets[leaf])
        if not self._writable:
            view.setflags(write=False)
        return view


class ComponentColumns:
    """Has an attribute per field."""

    __slots__ = ("_cls", "_count", "_leaves", "_system", "_writable")
    _cls: Any
    _count: int
    _leaves: _Views
    _system: str | None
    _writable: bool

    def __init__(self, cls: Any, part: Part, writable: bool, system: str | None) -> None:
        leaves = _Views(part, writable)
        _store(self, "_cls", cls)
        _store(self, "_count", leaves.count)
        _store(self, "_leaves", leaves)
        _store(self, "_system", system)
        _store(self, "_writable", writable)

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<columns of {self._count} {self._cls.__name__}>"

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:
            raise AttributeError(name)
        field = self._field(name)
        return PartColumns(self, field) if field.type.part_names else self._leaves[field.first_leaf]

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._field(name)
        views = [self._leaves[leaf.position] for leaf in field.leaves]
        self._check_writable(name)
        if value is not views[0]:  # `p.x += ...` has written in place already.
            for view, new in zip(views, leaf_columns(field, value, self._count), strict=True):
                view[:] = new

    def _field(self, name: str) -> Field:
        field: Field | None = self._cls.__schema__.by_name.get(name)
        if field is None:
            raise mistakes.no_such_field(self._cls, name)
        if field.type.has_object:
            raise QueryError(
                f"{field.label} holds objects, so it has no column. Loop over the query."
            )
        return field

    def _check_writable(self, name: str) -> None:
        if not self._writable:
            raise mistakes.read_only(self._system, self._cls, name)


class PartColumns:
    """The columns of a vector or a timer, by the names of its parts."""

    __slots__ = ("_field", "_owner")
    _field: Field
    _owner: ComponentColumns

    def __init__(self, owner: ComponentColumns, field: Field) -> None:
        _store(self, "_owner", owner)
        _store(self, "_field", field)

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:
            raise AttributeError(name)
        names = self._field.type.part_names
        if name not in names:
            raise AttributeError(
                f"{self._field.label} has no part {name!r}. Its columns are {', '.join(names)}."
            )
        return self._owner._leaves[self._field.first_leaf + names.index(name)]

    def __setattr__(self, name: str, value: Any) -> None:
        view = self.__getattr__(name)
        self._owner._check_writable(f"{self._field.name}.{name}")
        if value is not view:
            view[:] = numbers_for(f"{self._field.label}.{name}", view.dtype, value, view.shape)
