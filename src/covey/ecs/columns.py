"""The items of `Query.columns()`: a component's fields as NumPy views of one table."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from covey.ecs import mistakes
from covey.ecs._core import Field, Part, Table
from covey.ecs.batches import leaf_columns
from covey.ecs.column_views import ColumnView, ContendedColumnView, StaleColumnView
from covey.ecs.errors import QueryError
from covey.ecs.memos import follow_world
from covey.ecs.query_spec import QuerySpec
from covey.ecs.races import Refusal
from covey.reflect.columns import numbers_for

_store = object.__setattr__


def table_item(
    spec: QuerySpec,
    table: Table,
    parts: Sequence[Part | None],
    system: str | None,
    refusals: dict[Part, Refusal],
    start: int,
    stop: int,
) -> Any:
    """`refusals` has the parts that this system may read, but that it would race to write."""
    items: list[Any] = []
    for term, part in zip(spec.terms, parts, strict=True):
        if term.component is None:
            items.append(table.entities()[start:stop])
        elif part is None:
            items.append(None)
        else:
            views = _Views(part, term.writable, system, refusals.get(part), start, stop)
            items.append(ComponentColumns(views))
    return spec.assemble(items)


class _Views(dict[int, np.ndarray[Any, Any]]):
    """One component's views by leaf, made on first use, of the rows that the table had at first."""

    __slots__ = (
        "_lease",
        "_memory",
        "_offsets",
        "_refusal",
        "_start",
        "_system",
        "count",
        "schema",
    )

    def __init__(
        self,
        part: Part,
        writable: bool,
        system: str | None,
        refusal: Refusal | None,
        start: int,
        stop: int,
    ) -> None:
        self._memory, _, self._offsets = part.whereabouts()
        self._start, self.count = start, stop - start
        self.schema, self._system = part.component.__schema__, system
        self._lease = part.table.lend(StaleColumnView) if writable and not refusal else None
        self._refusal = refusal

    def __missing__(self, position: int) -> np.ndarray[Any, Any]:
        leaf = self.schema.leaves[position]
        offset = self._offsets[position] + self._start * leaf.dtype.itemsize
        if self._lease is None:
            plain = self[position] = np.ndarray(self.count, leaf.dtype, self._memory, offset)
            plain.setflags(write=False)
            if self._refusal is not None:
                plain = self[position] = ContendedColumnView.of(plain, self._refusal)
            return plain
        view = self[position] = ColumnView(self.count, leaf.dtype, self._memory, offset)
        view.label, view.lease = leaf.label, self._lease
        self._lease.add(view)
        return view

    def field(self, name: str) -> Field:
        field: Field | None = self.schema.by_name.get(name)
        if field is None:
            raise mistakes.no_such_field(self.schema.cls, name)
        if field.type.has_object:
            raise QueryError(
                f"{field.label} holds objects, so it has no column. Loop over the query."
            )
        return field

    def check_writable(self, name: str) -> None:
        if self._refusal is not None:
            raise self._refusal()
        if self._lease is None:
            raise mistakes.read_only(self._system, self.schema.cls, name)


class ComponentColumns:
    """The columns of one component in one table. It has an attribute per field."""

    __slots__ = ("_views",)
    __deepcopy__ = follow_world

    def __init__(self, views: _Views) -> None:
        _store(self, "_views", views)

    def __len__(self) -> int:
        return _views_of(self).count

    def __repr__(self) -> str:
        return f"<columns of {len(self)} {_views_of(self).schema.cls.__name__}>"

    # With __getattr__, each access would first pay for a failed lookup.
    def __getattribute__(self, name: str) -> Any:
        if name[:1] == "_" and hasattr(ComponentColumns, name):
            return object.__getattribute__(self, name)
        views = _views_of(self)
        field = views.field(name)
        return PartColumns(views, field) if field.type.part_names else views[field.first_leaf]

    def __setattr__(self, name: str, value: Any) -> None:
        views = _views_of(self)
        field = views.field(name)
        views.check_writable(name)
        if value is not views[field.first_leaf]:  # `p.x += ...` has written in place already.
            columns = leaf_columns(field, value, views.count)
            for leaf, column in zip(field.leaves, columns, strict=True):
                views[leaf.position][:] = column


_views_of: Callable[[ComponentColumns], _Views] = vars(ComponentColumns)["_views"].__get__


class PartColumns:
    """The columns of a vector or a timer, by the names of its parts."""

    __slots__ = ("_field", "_views")
    __deepcopy__ = follow_world
    _field: Field
    _views: _Views

    def __init__(self, views: _Views, field: Field) -> None:
        _store(self, "_views", views)
        _store(self, "_field", field)

    def __getattr__(self, name: str) -> Any:
        if name in self.__slots__:
            raise AttributeError(name)
        names = self._field.type.part_names
        if name not in names:
            raise AttributeError(
                f"{self._field.label} has no part {name!r}. Its columns are {', '.join(names)}."
            )
        return self._views[self._field.first_leaf + names.index(name)]

    def __setattr__(self, name: str, value: Any) -> None:
        view = self.__getattr__(name)
        self._views.check_writable(f"{self._field.name}.{name}")
        if value is not view:
            view[:] = numbers_for(f"{self._field.label}.{name}", view.dtype, value, view.shape)
