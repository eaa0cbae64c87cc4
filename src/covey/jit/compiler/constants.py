"""The objects that a function names: they are read once, when it is compiled."""

import enum
import inspect
import operator as operators
import types
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from covey.ecs.entity import Entity
from covey.ecs.handle import Handle
from covey.ecs.record_type import is_record_type
from covey.jit.compiler.arrays import Table, array_constant
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import binary, equal
from covey.jit.compiler.enums import EnumKind
from covey.jit.compiler.handles import handle_constant
from covey.jit.compiler.kinds import BIT, I64, NONE, Arguments, Kind, Llvm, Value
from covey.jit.compiler.numbers import boolean, number_constant
from covey.jit.compiler.records import construct, record_constant
from covey.jit.compiler.registry import rule_for
from covey.jit.compiler.sequences import make_range, make_tuple
from covey.jit.compiler.vectors import vector_constant
from covey.jit.program import is_library
from covey.jit.refusal import Refusal
from covey.math.value import Floats

_LONGEST_IN_REGISTERS = 16
_DICTS = (dict, types.MappingProxyType)
_NUMPY_NUMBERS = (np.bool, np.float32, np.float64, np.signedinteger, np.uint8, np.uint16, np.uint32)
_ADVICE = {
    "random": "Use the Random resource, which also makes runs repeatable.",
    "numpy.random": "Use the Random resource, which also makes runs repeatable.",
    "time": "Use the Time resource.",
    "print": "To debug with print, run with COVEY_INTERPRET=1.",
    "empty": "Its contents would differ from run to run. Use np.zeros.",
    "super": "Name the base class, as in Base.method(self).",
    "sorted": "Find what you need in a loop, or sort in an interpreted system.",
    "numpy": "Of NumPy's functions, zeros, ones, full and array compile. For numbers, use math.",
}


def constant(c: Code, value: Any) -> Value:
    if value is None:
        return NONE
    if isinstance(value, enum.Enum):
        return EnumKind(type(value)).member(value)
    if type(value) in (bool, int, float, Entity) or isinstance(value, _NUMPY_NUMBERS):
        return number_constant(value)
    if isinstance(value, Floats):
        return vector_constant(value)
    if isinstance(value, Handle):
        return handle_constant(value)
    if isinstance(value, np.ndarray):
        return array_constant(c, value)
    if isinstance(value, range):
        return make_range(c, *map(number_constant, (value.start, value.stop, value.step)))
    if is_record_type(type(value)):
        return record_constant(c, value)
    if type(value) in (tuple, list):
        if len(value) > _LONGEST_IN_REGISTERS and {*map(type, value)} in ({int}, {float}):
            return array_constant(c, np.array(value), Table)
        return make_tuple([constant(c, each) for each in value])
    return Value(Static(value), known=value)


@dataclass(frozen=True, eq=False)
class Static(Kind):
    """An object that exists only while compiling: a function, class, module, string or dict."""

    target: Any

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Static):
            return False
        are_text = type(self.target) is type(other.target) is str
        return bool(self.target == other.target) if are_text else self.target is other.target

    def __hash__(self) -> int:
        return hash(self.target) if type(self.target) is str else id(self.target)

    def __str__(self) -> str:
        name = getattr(self.target, "__name__", None)
        return name if isinstance(name, str) else f"a {type(self.target).__name__}"

    @property
    def is_plain(self) -> bool:  # type: ignore[override]
        return isinstance(self.target, (str, type, types.FunctionType))

    @property
    def has_singletons(self) -> bool:
        return not isinstance(self.target, str)

    @property
    def python_type(self) -> type:
        return type(self.target)

    def _read(self, name: str) -> Any:
        try:
            return getattr(self.target, name)
        except AttributeError as error:
            raise Refusal(error) from None

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        return constant(c, self._read(name))

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        raise Refusal(
            f"Compiled code takes {self} as a constant, so it cannot assign .{name}. "
            "Keep what changes in a Resource."
        )

    def set_item(self, c: Code, value: Value, index: Value, new: Value) -> None:
        raise Refusal(f"Compiled code takes {self} as a constant. Keep what changes in a Resource.")

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        if name == "get" and isinstance(self.target, Mapping):
            return c.apply(self._get, name, arguments)
        if name in ("keys", "values", "items") and type(self.target) in _DICTS:
            return c.apply(lambda c: constant(c, tuple(self._read(name)())), name, arguments)
        found = self.attribute(c, value, name)
        return found.kind.call(c, found, arguments)

    def call(self, c: Code, value: Value, arguments: Arguments) -> Value:
        return call_object(c, self.target, arguments)

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(bool(self.target))

    def _items(self, c: Code) -> Value:
        """Named tuples and enums in their order, and the keys of a dict."""
        if not isinstance(self.target, (tuple, Mapping, enum.EnumType)):
            raise self.cannot("go through")
        return constant(c, tuple(self.target))

    def length(self, c: Code, value: Value) -> Llvm:
        is_sized = isinstance(self.target, (tuple, Mapping, enum.EnumType, set, frozenset, str))
        return I64(len(self.target)) if is_sized else super().length(c, value)

    def iterate(self, c: Code, value: Value) -> Value:
        items = self._items(c)
        return items.kind.iterate(c, items)

    def unpack(self, c: Code, value: Value, count: int | None) -> list[Value]:
        items = self._items(c)
        return items.kind.unpack(c, items, count)

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        if item.kind == EnumKind(self.target) and not issubclass(self.target, enum.Flag):
            return BIT(1)
        if not isinstance(self.target, (tuple, Mapping, set, frozenset)):
            return super().contains(c, value, item)
        return c.any(*(equal(c, constant(c, each), item) for each in self.target))

    def item(self, c: Code, value: Value, index: Value) -> Value:
        if isinstance(self.target, enum.EnumType):
            members = constant(c, self.target.__members__)
            return members.kind.item(c, members, index)
        if isinstance(self.target, tuple):
            items = self._items(c)
            return items.kind.item(c, items, index)
        if type(self.target) not in _DICTS:
            return super().item(c, value, index)
        return self._look_up(c, index, lambda: c.fail(KeyError, index))

    def _get(self, c: Code, key: Value, default: Value = NONE, /) -> Value:
        return self._look_up(c, key, lambda: default)

    def _look_up(self, c: Code, key: Value, otherwise: Any) -> Value:
        known = key.kind.target if isinstance(key.kind, Static) else key.known
        if isinstance(known, (str, int, enum.Enum)) and known in self.target:
            return constant(c, self.target[known])  # The other values may be of other kinds.
        position = I64(len(self.target))
        for at, each in enumerate(self.target):
            position = c.b.select(equal(c, constant(c, each), key), I64(at), position)
        return c.switch(
            position, [*(partial(constant, c, v) for v in self.target.values()), otherwise]
        )

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if isinstance(self.target, tuple):  # A named tuple.
            plain = (self._items(c) if each.kind == self else each for each in (left, right))
            return binary(c, operator, *plain)  # type: ignore[arg-type]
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
    if is_record_type(target):
        return construct(c, target, arguments)
    if isinstance(target, enum.EnumType):
        return c.apply(EnumKind(target).look_up, target.__name__, arguments)
    if isinstance(target, types.MethodType) and not is_library(target.__func__):
        positional = [constant(c, target.__self__), *arguments.positional]
        return call_object(c, target.__func__, Arguments(positional, arguments.named))
    if isinstance(target, types.FunctionType) and not is_library(target):
        return c.unit.call_function(c, target, arguments)
    raise Refusal(_why_not(target))


def _why_not(target: Any) -> str:
    name = getattr(target, "__name__", type(target).__name__)
    owner = getattr(target, "__self__", None)
    module = getattr(target, "__module__", None) or type(owner).__module__
    if owner is not None and not inspect.ismodule(owner):
        module = type(owner).__module__
    advice = next(
        (
            text
            for key, text in _ADVICE.items()
            if key == name or f"{module}.".startswith(f"{key}.")
        ),
        None,
    )
    if advice is None and isinstance(target, type) and not is_library(target):
        advice = "It can make components, events, timers, vectors and tuples."
    elif advice is None:
        advice = "It can call plain Python functions, math, and a few built-in functions."
    return (
        f"Compiled code cannot call {'' if module == 'builtins' else f'{module}.'}{name}. {advice}"
    )
