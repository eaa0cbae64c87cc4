"""Dicts, with `defaultdict`, `Counter` and `OrderedDict`, and their views."""

import operator as operators
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from covey.jit.compiler.code import Code, Site
from covey.jit.compiler.dispatch import truth
from covey.jit.compiler.holders import COUNTED, InferredSlot
from covey.jit.compiler.kinds import I64, NEVER, NONE, Arguments, Compound, Kind, Llvm, Value
from covey.jit.compiler.members import represented
from covey.jit.compiler.numbers import integer
from covey.jit.compiler.prelude import dicts as prelude
from covey.jit.compiler.prelude import iterators
from covey.jit.compiler.prelude import sets as set_prelude
from covey.jit.compiler.registry import takes_unions
from covey.jit.compiler.tables import OrderedTable, entries
from covey.jit.refusal import Refusal

_COUNTER_OPERATORS = (operators.add, operators.sub, operators.or_, operators.and_)


@dataclass(frozen=True)
class DictKind(OrderedTable):
    """The parts of a defaultdict's factory come last."""

    factory: Kind = NONE.kind
    site: Site | None = None

    def __str__(self) -> str:
        return f"{self.cls.__name__}[{self.key}, {self.value}]"

    @property
    def methods(self) -> Any:
        return {Counter: prelude.CounterMethods, OrderedDict: prelude.OrderedMethods}.get(
            self.cls, prelude.Methods
        )

    @property
    def types(self) -> tuple[Llvm, ...]:
        return super().types + self.factory.types

    @property
    def counted(self) -> tuple[int, ...]:
        return super().counted + tuple(1 + each for each in self.factory.counted)

    def inner_kinds(self) -> Iterable[Kind]:
        return [*super().inner_kinds(), self.factory]

    def is_like(self, other: Kind) -> bool:
        return super().is_like(other) and getattr(other, "factory", None) == self.factory

    def _factory_of(self, value: Value) -> Value:
        return Value(self.factory, value.parts[len(super().types) :])

    def item(self, c: Code, value: Value, index: Value) -> Value:
        position = self.find(c, value, index, self.first_word_for(c, index))
        if self.cls is Counter:
            is_there = c.compare(">=", position, 0)
            return c.either(
                is_there, lambda: self.value_at(c, value, position), lambda: c.constant(0)
            )
        if self.factory == NONE.kind:
            c.fail_if(c.compare("<", position, 0), KeyError, represented(c, index))
            return self.value_at(c, value, position)
        found = c.variable(I64, position)
        with c.b.if_then(c.compare("<", position, 0)):
            with c.at_site(self.site or c.site):
                made = self.factory.call(c, self._factory_of(value), Arguments([], {}))
            c.b.store(self._assign(c, value, index, made), found)
        return self.value_at(c, value, c.b.load(found))

    def set_item(self, c: Code, value: Value, index: Value, new: Value) -> None:
        self._assign(c, value, index, new)

    def _assign(self, c: Code, table: Value, key: Value, new: Value) -> Llvm:
        """Returns the entry's position."""
        first_word, converted = self.first_word_for(c, key), self.value.converted(c, new)
        position = self.find(c, table, key, first_word)
        is_new = c.compare("<", position, 0)
        with c.b.if_else(is_new) as (lacks, has):
            with lacks:
                self.add(c, table, key, first_word, converted)
            with has:
                self.note_change(c, table)
                place = self.value_place(c, self.entry(c, table, position))
                self.value.replace(c, table, place, converted)
                self.keeper.note_written(c, table.parts[0], position, c.b.add(position, I64(1)))
        last = c.b.sub(c.member(table.parts[0], "List.length", I64), I64(1))
        return c.b.select(is_new, last, position)

    def delete_item(self, c: Code, value: Value, index: Value) -> None:
        position = self.find(c, value, index, self.first_word_for(c, index))
        if self.cls is not Counter:
            c.fail_if(c.compare("<", position, 0), KeyError, represented(c, index))
        with c.b.if_then(c.compare(">=", position, 0)):
            self.call__remove(c, value, integer(position))

    def repr(self, c: Code, value: Value) -> Value:
        if self.cls is OrderedDict or self.factory.python_type not in (type, type(None)):
            raise Refusal(f"Compiled code cannot make text of this {self}. Write dict(...) first.")
        return c.run(prelude.shown, value, self._factory_of(value))

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if not (isinstance(left.kind, DictKind) and isinstance(right.kind, DictKind)):
            return None
        if left.kind.cls is right.kind.cls is Counter:
            if operator in _COUNTER_OPERATORS:
                return c.run(prelude.combine_counts, left, right, c.constant(operator))
            return c.run(prelude.compare_counts, left, right, c.constant(operator))
        if operator in (operators.eq, operators.ne):
            return c.run(prelude.are_equal, left, right, c.constant(operator is operators.eq))
        if operator is operators.or_:
            model = left if left.kind.cls in (defaultdict, OrderedDict) else right
            return c.run(prelude.merged, model, left, right)
        return None

    def in_place(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if self.cls is Counter and operator in _COUNTER_OPERATORS:
            done = c.run(prelude.change_counts, left, right, c.constant(operator))
        elif operator is operators.or_:
            done = c.run(prelude.fill, left, right)
        else:
            return None
        return NEVER if done.kind == NEVER.kind else left

    def unary(self, c: Code, operator: Any, value: Value) -> Value:
        if self.cls is Counter and operator in (operators.pos, operators.neg):
            return c.run(prelude.positive_counts, value, c.constant(operator))
        return super().unary(c, operator, value)

    @takes_unions
    def call_update(self, c: Code, table: Value, /, *other: Value, **named: Value) -> Value:
        sources = [*other[:1], *([c.run(dict, **named)] if named else [])]
        if len(other) > 1:
            raise Refusal(TypeError(f"update expected at most 1 argument, got {len(other)}"))
        update = prelude.add_counts if self.cls is Counter else prelude.fill
        has_failed = any(c.run(update, table, each).kind == NEVER.kind for each in sources)
        return NEVER if has_failed else NONE

    def call_keys(self, c: Code, table: Value) -> Value:
        return DictView((self,), "keys").join([table])

    def call_values(self, c: Code, table: Value) -> Value:
        return DictView((self,), "values").join([table])

    def call_items(self, c: Code, table: Value) -> Value:
        return DictView((self,), "items").join([table])

    def call__value(self, c: Code, table: Value, position: Value) -> Value:
        return self.value_at(c, table, position.only)

    def call__new(self, c: Code, table: Value) -> Value:
        """An empty one of the same class."""
        return new_dict(c, self.cls, self.length(c, table), self._factory_of(table))


def new_dict(c: Code, cls: Any, capacity: Llvm, factory: Value = NONE) -> Value:
    key, value = (InferredSlot(c.cell((cls, each))) for each in ("key", "value"))
    site = c.site if cls is defaultdict else None
    return DictKind(COUNTED, cls, key, value, factory.kind, site).new(c, capacity, *factory.parts)


@dataclass(frozen=True)
class DictView(Compound):
    gives: str
    is_plain = True
    methods = set_prelude.Methods

    def __str__(self) -> str:
        return f"the {self.gives} of {self.members[0]}"

    @property
    def python_type(self) -> type:
        return type(getattr({}, self.gives)())

    def length(self, c: Code, value: Value) -> Llvm:
        return self.members[0].length(c, self.first(value))

    def iterate(self, c: Code, value: Value) -> Value:
        return entries(c, self.first(value), self.gives)

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        if self.gives == "keys":
            return self.members[0].contains(c, self.first(value), item)
        return truth(c, c.run(iterators.contains, value, item))

    def call__dict(self, c: Code, view: Value) -> Value:
        return self.split(view)[0]

    def repr(self, c: Code, value: Value) -> Value:
        return c.run(prelude.shown_view, value, c.constant(self.gives))

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if self.gives == "values":
            return None
        rule = set_prelude.OF_VIEWS.get(operator) or set_prelude.COMPARISONS.get(operator)
        is_set_like = all(hasattr(each.kind.python_type, "isdisjoint") for each in (left, right))
        if rule is None or (operator in set_prelude.COMPARISONS and not is_set_like):
            return None
        return c.run(rule, left, right)
