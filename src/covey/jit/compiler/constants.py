"""The objects that a function names. Some are built into the code, and some are its inputs."""

import enum
import functools
import inspect
import operator as operators
import types
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.ecs.entity import Entity
from covey.ecs.handle import Handle
from covey.ecs.record_type import is_record_type
from covey.jit.compiler import instances
from covey.jit.compiler.arrays.origins import array_constant
from covey.jit.compiler.code import Code
from covey.jit.compiler.enums import EnumKind
from covey.jit.compiler.handles import handle_constant
from covey.jit.compiler.holders import IN_CONSTANT
from covey.jit.compiler.kinds import BIT, I64, NONE, Arguments, Kind, Llvm, Value
from covey.jit.compiler.numbers import boolean, number_constant
from covey.jit.compiler.ranges import make_range
from covey.jit.compiler.records import construct
from covey.jit.compiler.registry import method_rule_for, rule_for
from covey.jit.compiler.shaped import ShapedSource
from covey.jit.compiler.text import text_constant
from covey.jit.compiler.tuples import make_tuple
from covey.jit.compiler.vectors import vector_constant
from covey.jit.inputs import Input
from covey.jit.objects import (
    NUMPY_NUMBERS,
    is_generated,
    is_in_a_world,
    is_library,
    is_named_tuple,
    why_not_plain,
)
from covey.jit.refusal import Refusal
from covey.math.value import Floats

_ADVICE = {
    "numpy.random": "Use the Random resource, which also makes runs repeatable.",
    "time": "Use the Time resource.",
    "open": "Read and write files from an interpreted system.",
    "id": "Compare with `is`, or use the object itself as a key.",
}


def constant(c: Code, value: Any) -> Value:
    if value is None:
        return NONE
    if type(value) in (bool, int, float, Entity) or isinstance(value, NUMPY_NUMBERS):
        return number_constant(value)
    if type(value) is str:
        return text_constant(c, value)
    if isinstance(value, enum.Enum):
        return EnumKind(type(value)).member(value)
    if isinstance(value, Floats):
        return vector_constant(value)
    if isinstance(value, Handle):
        return handle_constant(value)
    if isinstance(value, np.ndarray):
        return array_constant(c, value)
    if isinstance(value, range):
        return make_range(c, *map(number_constant, (value.start, value.stop, value.step)))
    if given := value if isinstance(value, Input) else c.unit.program.input_for(value):
        words = c.input(["data", given.position])
        c.mark_readable(words, 8 * max(len(given.shape.words), 1), 8)
        return ShapedSource(c, IN_CONSTANT, (), "input").value(given.shape, words)
    if type(value) is tuple or is_named_tuple(type(value)):
        return make_tuple([constant(c, each) for each in value], type(value))
    if is_in_a_world(value):
        raise Refusal(
            f"This {value.__class__.__name__} is part of a world, so compiled code must reach it "
            "through a parameter. Ask for it with Res or a Query."
        )
    return Value(Static(value), known=value)


@dataclass(frozen=True, eq=False)
class Static(Kind):
    """One very object, which takes no memory: a function, a class or a module, as a rule."""

    target: Any

    has_singletons = True

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Static):
            return False
        are_bound = inspect.ismethod(self.target) or inspect.isbuiltin(self.target)
        return self.target is other.target or (are_bound and self.target == other.target)

    def __hash__(self) -> int:
        return hash(self.target) if inspect.isroutine(self.target) else id(self.target)

    def __str__(self) -> str:
        name = getattr(self.target, "__name__", None)
        return name if isinstance(name, str) else f"a {type(self.target).__name__}"

    @property
    def is_plain(self) -> bool:  # type: ignore[override]
        return callable(self.target) or type(self.target).__hash__ is vars(object)["__hash__"]

    @property
    def python_type(self) -> type:
        return type(self.target)

    @property
    def advice(self) -> str:  # type: ignore[override]
        why = None if callable(self.target) else why_not_plain(type(self.target))
        return f" {why}" if why else ""

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        try:
            return constant(c, c.unit.program.attribute_of(self.target, name))
        except AttributeError as error:
            raise Refusal(error) from None

    def has_attribute(self, c: Code, value: Value, name: str) -> Llvm:
        return BIT(hasattr(self.target, name))

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        if self.advice and not inspect.ismodule(self.target):
            raise self.cannot(f"assign .{name} of")
        IN_CONSTANT.note_change(c, ())

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        found = self.attribute(c, value, name)
        return c.split(lambda each: each.kind.call(c, each, arguments), found)

    def call(self, c: Code, value: Value, arguments: Arguments) -> Value:
        return call_object(c, self.target, arguments)

    def truth(self, c: Code, value: Value) -> Llvm:
        if hasattr(type(self.target), "__len__") and not isinstance(self.target, type):
            raise self.cannot("test")
        return BIT(bool(self.target))

    def hash(self, c: Code, value: Value) -> Llvm:
        return c.hash_of(self.target) if self.is_plain else super().hash(c, value)

    def repr(self, c: Code, value: Value) -> Value:
        return (
            constant(c, repr(self.target))
            if isinstance(self.target, type)
            else super().repr(c, value)
        )

    def _members(self, c: Code) -> Value:
        if not isinstance(self.target, enum.EnumType):
            raise self.cannot("go through", "iter", "getitem")
        return make_tuple([constant(c, each) for each in self.target])  # type: ignore[var-annotated]

    def length(self, c: Code, value: Value) -> Llvm:
        is_enum = isinstance(self.target, enum.EnumType)
        return I64(len(self.target)) if is_enum else super().length(c, value)

    def iterate(self, c: Code, value: Value) -> Value:
        members = self._members(c)
        return members.kind.iterate(c, members)

    def unpack(self, c: Code, value: Value, count: int | None) -> list[Value]:
        members = self._members(c)
        return members.kind.unpack(c, members, count)

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        if item.kind == EnumKind(self.target) and not issubclass(self.target, enum.Flag):
            return BIT(1)
        return super().contains(c, value, item)

    def item(self, c: Code, value: Value, index: Value) -> Value:
        if isinstance(self.target, enum.EnumType):
            return EnumKind(self.target).named(c, index)
        if not isinstance(self.target, type) and (
            rule := method_rule_for(self.target, "__getitem__")
        ):
            return rule(c, constant(c, self.target), index) or NONE
        is_generic = isinstance(self.target, type) and hasattr(self.target, "__class_getitem__")
        if is_generic and not is_library(self.target):
            raise self.cannot("give type arguments to")
        return value if is_generic else super().item(c, value, index)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if left.kind == right.kind and operator in (operators.eq, operators.ne):
            return boolean(BIT(operator is operators.eq))
        return None

    def for_message(self, c: Code, value: Value) -> Any:
        try:
            return c.describe(self.target)
        except Refusal:  # A kernel from the cache could not find it again.
            return str(self)


def call_object(c: Code, target: Any, arguments: Arguments) -> Value:
    if rule := rule_for(target):
        return c.apply(rule, target.__name__, arguments)
    if isinstance(target, type):
        return _call_class(c, target, arguments)
    owner, name = getattr(target, "__self__", None), getattr(target, "__name__", "")
    if owner is not None and (rule := method_rule_for(owner, name)):
        return c.apply(
            rule, name, Arguments([constant(c, owner), *arguments.positional], arguments.named)
        )
    if isinstance(target, types.MethodType) and not is_library(target.__func__):
        positional = [constant(c, owner), *arguments.positional]
        return call_object(c, target.__func__, Arguments(positional, arguments.named))
    # A method may be called through its class, as in `key=str.lower`.
    if isinstance(target, types.MethodDescriptorType) and arguments.positional:
        first, *rest = arguments.positional
        return c.split(lambda v: v.kind.method(c, v, name, Arguments(rest, arguments.named)), first)
    if name == "__init__" and (is_generated(target) or target is object.__init__):
        first, *rest = arguments.positional
        return instances.initialise(c, first, target, Arguments(rest, arguments.named))
    if isinstance(target, types.FunctionType) and not is_library(target):
        return c.unit.call_function(c, target, arguments)
    raise Refusal(_why_not(target))


def _call_class(c: Code, cls: Any, arguments: Arguments) -> Value:
    from covey.jit.compiler.calling import bind
    from covey.jit.compiler.operations import keep

    if is_record_type(cls):
        return construct(c, cls, arguments)
    if isinstance(cls, enum.EnumType):
        return c.apply(EnumKind(cls).look_up, cls.__name__, arguments)
    if is_named_tuple(cls):
        values = bind(cls.__name__, inspect.signature(cls), arguments, c.constant)
        return make_tuple([keep(c, each) for each in values], cls)
    if issubclass(cls, BaseException):
        raise Refusal(f"Compiled code makes an exception only in `raise {cls.__name__}(...)`.")
    if is_library(cls):
        raise Refusal(_why_not(cls))
    if why := why_not_plain(cls):
        raise Refusal(f"Compiled code cannot make a {cls.__name__}. {why}")
    return instances.construct(c, cls, arguments)


def _why_not(target: Any) -> str:
    name = getattr(target, "__name__", type(target).__name__)
    if hasattr(target, "cache_info"):
        return (
            f"{name} keeps its results in a cache of the interpreter's, which compiled code cannot "
            "reach. Remove the decorator, or keep the results in a dict of a Local or a Resource."
        )
    owner = getattr(target, "__self__", None)
    module = getattr(target, "__module__", None) or type(owner).__module__
    if isinstance(target, functools.partial):
        return "Compiled code cannot call a partial that the interpreter has made. Write a def."
    if owner is not None and not is_library(type(owner)) and (why := why_not_plain(type(owner))):
        return f"Compiled code cannot call .{name}() of this {type(owner).__name__}. {why}"
    if owner is not None and not inspect.ismodule(owner):
        module = type(owner).__module__
    fitting = [a for key, a in _ADVICE.items() if key == name or f"{module}.".startswith(f"{key}.")]
    advice = fitting[0] if fitting else 'The manual\'s page "What compiles" lists what it can.'
    return (
        f"Compiled code cannot call {'' if module == 'builtins' else f'{module}.'}{name}. {advice}"
    )
