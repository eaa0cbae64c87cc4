"""Lambdas, nested functions and bound methods as values, and the variables that they share."""

import types
from collections.abc import Iterable
from dataclasses import dataclass
from operator import eq, ne
from typing import Any, ClassVar

from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import identical
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.graph import Graph
from covey.jit.compiler.holders import COUNTED, HolderKind, InferredSlot, layout_of
from covey.jit.compiler.kinds import BIT, Arguments, Compound, Kind, Llvm, Value
from covey.jit.compiler.numbers import boolean
from covey.jit.compiler.operations import bound
from covey.jit.refusal import Refusal


@dataclass(frozen=True)
class Default:
    """In a nested function's signature, it stands for a value that was given when that was made."""

    position: int


@dataclass(frozen=True)
class Callable(Compound):
    is_plain = True
    python_type: ClassVar[type] = types.FunctionType

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1)


@dataclass(frozen=True)
class Closure(Callable):
    """Its members are the variables that it takes along, and then its defaults."""

    graph: Graph

    def __str__(self) -> str:
        return f"the function {self.graph.name}"

    def call(self, c: Code, value: Value, arguments: Arguments) -> Value:
        from covey.jit.compiler import calling

        signature, own = self.graph.signature, self.split(value)
        assert signature is not None
        count = len(self.graph.parameters) - len(signature.parameters)

        def default(each: Any) -> Value:
            return own[count + each.position]  # type: ignore[no-any-return]

        arguments = calling.kept(c, self.graph, arguments)
        values = calling.bind(self.graph.name, signature, arguments, default)
        return calling.call_graph(c, self.graph, [*own[:count], *values])


def new_closure(c: Code, *values: Value, graph: Graph) -> Value:
    kind = Closure(tuple(each.kind for each in values), graph)
    if kind.depth > 12:
        raise Refusal("These functions are wrapped in each other ever more deeply. Use a list.")
    return kind.join(values)


@dataclass(frozen=True)
class BoundMethod(Callable):
    name: str

    python_type = types.MethodType

    def __str__(self) -> str:
        return f"the method {self.name} of {self.members[0]}"

    def call(self, c: Code, value: Value, arguments: Arguments) -> Value:
        return self.members[0].method(c, self.first(value), self.name, arguments)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if operator not in (eq, ne) or left.kind.python_type is not right.kind.python_type:
            return None
        (owner, function), (other, its) = (_parts_of_method(c, each) for each in (left, right))
        is_same = identical(c, owner, other).only if function is its else BIT(0)
        return boolean(is_same if operator is eq else c.b.not_(is_same))


def _parts_of_method(c: Code, method: Value) -> tuple[Value, Any]:
    """Its owner and its function. One that the interpreter has bound is a constant."""
    kind: Any = method.kind
    if isinstance(kind, BoundMethod):
        return kind.first(method), getattr(kind.members[0].python_type, kind.name, kind.name)
    return c.constant(kind.target.__self__), kind.target.__func__


def bound_method(owner: Value, name: str) -> Value:
    return BoundMethod((owner.kind,), name).join([owner])


@dataclass(frozen=True)
class BoxedVariable(HolderKind):
    """A variable that outlasts, or is changed by, a nested function."""

    slot: InferredSlot

    def inner_kinds(self) -> Iterable[Kind]:
        return self.slot.kinds()


def _content(c: Code, box: Value) -> tuple[InferredSlot, Llvm]:
    assert isinstance(box.kind, BoxedVariable)
    return box.kind.slot, c.offset(box.only, LAYOUT["Object"])


def new_box(c: Code, value: Value) -> Value:
    kind = BoxedVariable(COUNTED, InferredSlot(c.cell()))
    converted = kind.slot.converted(c, value)
    box = kind.made(c, c.new_object("new_instance", *layout_of(kind.slot.words(c))))
    kind.slot.put(c, box, _content(c, box)[1], converted)
    return box


def unbox(c: Code, box: Value) -> Value:
    def load(each: Value) -> Value:
        slot, place = _content(c, each)
        return slot.load(c, each, place)

    return bound(c, c.split(load, box), is_free=True)


def put_in_box(c: Code, box: Value, value: Value) -> Value:
    def put(each: Value) -> None:
        slot, place = _content(c, each)
        slot.replace(c, each, place, slot.converted(c, value))

    return c.split(put, box)
