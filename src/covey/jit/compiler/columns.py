"""`query.columns()`: a component's fields as arrays over one table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.ecs import mistakes
from covey.ecs._core import Field
from covey.jit.compiler.arrays.views import ArrayKind, in_rows
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, NONE, POINTER, Kind, Llvm, Value
from covey.jit.compiler.operations import set_item
from covey.jit.compiler.queries import QueryKind, RowLoop
from covey.jit.compiler.records import leaves_of
from covey.jit.compiler.slices import make_slice
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal
from covey.reflect.scalars import ScalarDescriptor, VectorDescriptor


def _array(c: Code, dtype: Any, data: Llvm, count: Llvm, is_writable: bool) -> Value:
    why = None if is_writable else "assignment destination is read-only"
    kind = ArrayKind(np.dtype(dtype), 1, is_owned=False, is_shared=True, why_read_only=why)
    return in_rows(c, kind, POINTER(None), data, [count]).result(c)


@dataclass(frozen=True)
class Columns(Kind):
    """Its parts are the number of rows, and the address of each leaf's column."""

    cls: Any
    is_writable: bool
    within: Field | None = None  # the vector or the timer whose parts are meant

    def __str__(self) -> str:
        return f"the columns of {self.within.label if self.within else self.cls.__name__}"

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (I64,) + (POINTER,) * len(self.cls.__schema__.leaves)

    def length(self, c: Code, value: Value) -> Llvm:
        return super().length(c, value) if self.within else value.parts[0]

    def _field(self, name: str) -> Field:
        field: Field | None = self.within or self.cls.__schema__.by_name.get(name)
        if field is None:
            raise Refusal(mistakes.no_such_field(self.cls, name))
        if self.within and name not in field.type.part_names:
            raise Refusal(AttributeError(f"{field.label} has no part {name!r}."))
        if field.type.has_object:
            raise Refusal(f"{field.label} holds objects, so it has no column. Loop over the query.")
        return field

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        field = self._field(name)
        if field.type.part_names and not self.within:
            return Value(Columns(self.cls, self.is_writable, field), value.parts)
        leaf = field.leaves[field.type.part_names.index(name) if self.within else 0]
        return _array(
            c, leaf.dtype, value.parts[1 + leaf.position], value.parts[0], self.is_writable
        )

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        field, column = self._field(name), self.attribute(c, value, name)
        if not self.is_writable:
            raise Refusal(mistakes.read_only(c.unit.name, self.cls, name))
        is_plain = isinstance(field.type, VectorDescriptor if self.within else ScalarDescriptor)
        dtype = getattr(column.kind, "dtype", None)
        if not (
            is_plain and dtype and (dtype.kind == "f" or dtype == getattr(new.kind, "dtype", 0))
        ):
            raise Refusal(
                f"Compiled code cannot check {new.kind} for the column of {field.label}. "
                "Give it an array of its own dtype, or assign its elements with [:]."
            )
        set_item(c, column, make_slice(c, NONE), new)


@dataclass(frozen=True)
class TableLoop(RowLoop):
    """Each table that has rows is a run of one item."""

    def state_types(self) -> tuple[Llvm, ...]:
        return (*super().state_types(), I64)

    def set_run(self, c: Code, loop: Value, start: Llvm, stop: Llvm) -> None:
        self.variables(loop)[-1].set(c, stop)
        super().set_run(c, loop, start, c.intrinsic("smin", stop, I64(1)))

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        entities, *handles, count = (each.get(c) for each in self.variables(loop)[2:])
        items = []
        for term in self.query.spec.terms:
            if term.component is None:
                items.append(_array(c, np.int64, entities, count, False))
                continue
            is_stamped = term.component in self.query.stamped
            size = len(leaves_of(term.component)) + 2 * is_stamped
            own, handles = handles[:size], handles[size:]
            kind = Columns(term.component, term.writable)
            items.append(Value(kind, (count, *own)[: len(kind.types)]))
            if is_stamped and term.writable:
                with c.counting(I64(0), count) as at:
                    c.store(c.offset(own[-2], at, 4), c.this_run, (term.component, "changed"))

        def assemble(shape: Any) -> Value:
            return make_tuple([*map(assemble, shape)]) if isinstance(shape, tuple) else items[shape]

        return assemble(self.query.spec.shape)


def begin_tables(c: Code, query: Value) -> Value:
    assert isinstance(query.kind, QueryKind)
    if query.kind.spec.row_clauses or any(term.optional for term in query.kind.spec.terms):
        raise Refusal(
            "In compiled code, columns() takes no optional term and no filter of single rows. "
            "Loop over the query."
        )
    c.unit.has_columns = c.effects.is_ordered = True
    return TableLoop((query.kind,)).begin(c, query)
