"""`Query.columns()`: the fields of a table's components, as arrays."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from covey.ecs import mistakes
from covey.ecs._core import Field
from covey.ecs.query_spec import Term
from covey.jit import array_faults
from covey.jit.compiler.arrays.conversion import with_views
from covey.jit.compiler.arrays.origins import check_elements
from covey.jit.compiler.arrays.views import (
    INDICES,
    TAG,
    ArrayKind,
    ArrayView,
    Dtype,
    checked_dtype,
    in_rows,
    new_array,
)
from covey.jit.compiler.arrays.walking import assign
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.fields import encode
from covey.jit.compiler.kinds import I64, NONE, POINTER, Kind, Llvm, Value
from covey.jit.compiler.loops import Loop
from covey.jit.compiler.numbers import integer, to_stored
from covey.jit.compiler.queries import QueryKind
from covey.jit.refusal import Refusal
from covey.reflect.scalars import ScalarDescriptor


def _column(c: Code, dtype: Dtype, data: Llvm, count: Llvm, why_read_only: str | None) -> ArrayView:
    """It counts as owned, which keeps a loop that uses it on one thread."""
    c.unit.has_columns = c.effects.is_ordered = True
    kind = ArrayKind(
        checked_dtype(dtype), 1, is_shared=True, is_column=True, why_read_only=why_read_only
    )
    return in_rows(c, kind, POINTER(None), data, [count])


@dataclass(frozen=True)
class ColumnsKind(Kind):
    """Those of one component, or of one of its vectors. Its parts are its Columns and a count."""

    cls: Any
    writable: bool
    vector: Field | None = None

    types = (POINTER, I64)

    def __str__(self) -> str:
        return f"the columns of {self.vector.label if self.vector else self.cls.__name__}"

    def length(self, c: Code, value: Value) -> Llvm:
        return super().length(c, value) if self.vector else value.parts[1]

    def _field(self, name: str) -> Field:
        field: Field | None = self.cls.__schema__.by_name.get(name)
        if field is None:
            raise Refusal(mistakes.no_such_field(self.cls, name))
        if field.type.has_object:
            raise Refusal(f"{field.label} holds objects, so it has no column. Loop over the query.")
        return field

    def _leaves(self, name: str) -> list[Any]:
        if self.vector is None:
            return [*self._field(name).leaves]
        names = self.vector.type.part_names
        if name not in names:
            raise Refusal(
                f"{self.vector.label} has no part {name!r}. Its columns are {', '.join(names)}."
            )
        return [self.vector.leaves[names.index(name)]]

    def _view(self, c: Code, value: Value, leaf: Any, name: str) -> ArrayView:
        data = c.load(
            c.offset(value.parts[0], LAYOUT["Columns.leaves"] + 8 * leaf.position), POINTER
        )
        why = None if self.writable else str(mistakes.read_only(c.unit.name, self.cls, name))
        return _column(c, leaf.dtype, data, value.parts[1], why)

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        if self.vector is None and self._field(name).type.part_names:
            return Value(dataclasses.replace(self, vector=self._field(name)), value.parts)
        return self._view(c, value, self._leaves(name)[0], name).result(c)

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        views = [self._view(c, value, leaf, name) for leaf in self._leaves(name)]
        if not self.writable:
            path = f"{self.vector.name}.{name}" if self.vector else name
            raise Refusal(mistakes.read_only(c.unit.name, self.cls, path))
        field = self.vector or self._field(name)
        if isinstance(new.kind, ArrayKind) or self.vector:
            if not self.vector and not isinstance(field.type, ScalarDescriptor):
                raise Refusal(
                    f"Compiled code gives arrays to columns of numbers, and {field.label} is none."
                    " Assign its parts, or loop over the query."
                )
            label = f"{field.label}.{name}" if self.vector else field.label
            with_views(c, lambda given: self._assign(c, label, views[0], given), new)
        elif new.kind.python_type in (list, tuple, range):
            raise Refusal("Compiled code gives a column one value or an array. Use np.array(...).")
        else:
            for view, held in zip(views, encode(field.type, c, field, new), strict=True):
                one = new_array(c, view.dtype, [])
                c.store(one.data, to_stored(c, view.dtype, held), TAG)
                assign(c, view, one)

    def _assign(self, c: Code, label: str, column: ArrayView, given: ArrayView) -> None:
        if given.ndim > 1:
            raise Refusal(f"{label} takes an array of one dimension.")
        if given.ndim:
            sizes = [integer(each.shape[0]) for each in (given, column)]
            differ = c.compare("!=", given.shape[0], column.shape[0])
            if self.vector:
                c.fail_if(differ, array_faults.column_length, label, *sizes, raises=ValueError)
            else:
                c.fail_if(differ, mistakes.wrong_batch_length, label, *sizes)
        check_elements(c, label, given, column.dtype)
        assign(c, column, given)


@dataclass(frozen=True)
class TableLoop(Loop):
    """Each run is one table, which is its only row unless it is empty."""

    state = (I64,)

    def next_run(self, c: Code, loop: Value) -> Llvm:
        (position,), query = self.variables(loop), self.first(loop)
        assert isinstance(query.kind, QueryKind)
        current = position.get(c)
        has_run = c.compare("<", current, c.member(query.only, "Matches.count", I64))
        with c.b.if_then(has_run):
            position.set(c, c.b.add(current, I64(1)))
            rows = c.load(query.kind.match_at(c, query, current), POINTER)
            has_rows = c.compare(">", c.member(rows, "Rows.count", I64), 0)
            self.set_run(c, loop, current, c.b.add(current, c.b.zext(has_rows, I64)))
        return has_run

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        query = self.first(loop)
        kind = query.kind
        assert isinstance(kind, QueryKind)
        match = kind.match_at(c, query, row)
        rows = c.load(match, POINTER)
        count = c.member(rows, "Rows.count", I64)

        def item(term: Term) -> Value:
            if term.component is None:
                why = "assignment destination is read-only"
                return _column(c, INDICES, c.member(rows, "Rows.entities"), count, why).result(c)
            columns = c.load(c.offset(match, 1 + kind.spec.slots.index(term.component), 8), POINTER)

            def present() -> Value:
                kind.stamp_table(c, term, columns, count)
                return Value(ColumnsKind(term.component, term.writable), (columns, count))

            return (
                c.either(c.is_null(columns), lambda: NONE, present) if term.optional else present()
            )

        return kind.assembled([*map(item, kind.spec.terms)])


def begin_tables(c: Code, query: Value) -> Value:
    assert isinstance(query.kind, QueryKind)
    if query.kind.spec.row_clauses:
        raise Refusal(f"{query.kind} picks single rows, so it has no columns. Loop over it.")
    return TableLoop((query.kind,)).begin(c, query)
