"""Attributes by name, copies, and the `operator` module."""

import copy
import dataclasses
import operator
import types
import typing
from functools import partial
from typing import Any

from covey.jit import faults
from covey.jit.compiler import matching, operations, records
from covey.jit.compiler.closures import Callable
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import SYMBOLS, binary, contains, identical
from covey.jit.compiler.instances import ObjectKind
from covey.jit.compiler.kinds import Arguments, Value
from covey.jit.compiler.registry import compiles, takes_unions
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal

compiles(isinstance)(takes_unions(partial(matching.is_instance)))
compiles(hasattr)(takes_unions(partial(matching.has_attribute)))
compiles(operator.getitem)(partial(operations.item))
compiles(operator.contains)(partial(contains))
compiles(operator.is_)(partial(identical))
compiles(operator.not_)(partial(operations.negation))


def _binary(function: Any, c: Code, left: Value, right: Value, /) -> Value:
    return binary(c, function, left, right)


for _function in SYMBOLS:
    compiles(_function)(takes_unions(partial(_binary, _function)))
for _function in (operator.neg, operator.pos, operator.invert, operator.abs):
    compiles(_function)(partial(operations.unary, operator=_function))


@compiles(type)
def _type(c: Code, x: Value, /) -> Value:
    is_unknown = x.kind.python_type is None and c.place.is_in_engine
    return c.constant(object if is_unknown else matching.class_of(x))


@compiles(callable)
def _callable(c: Code, x: Value, /) -> Value:
    return c.constant(not x.kind.lacks("__call__"))


@compiles(typing.cast)
@takes_unions
def _cast(c: Code, typ: Value, val: Value) -> Value:
    return val


def _by_name(c: Code, owner: Value, name: Value, use: Any, otherwise: Any) -> Value:
    """A name that is not a constant is compared with that of each field."""
    if type(name.known) is str:
        return use(name.known)  # type: ignore[no-any-return]
    names = owner.kind.field_names(c)
    if not names:
        raise Refusal(f"For {owner.kind}, compiled code needs the attribute's name as a constant.")
    position = c.constant(len(names)).only
    for at, each in enumerate(names):
        is_it = operations.negation(c, binary(c, operator.ne, name, c.constant(each))).only
        position = c.b.select(is_it, c.constant(at).only, position)
    cases = [partial(c.or_fail, partial(use, each), []) for each in names]
    return c.switch(position, [*cases, otherwise])


def _no_field(c: Code, owner: Value) -> Value:
    advice = (
        f"With a name that is no constant, compiled code reaches only the fields of {owner.kind}."
    )
    return c.fail(faults.beyond_reach, advice)


@compiles(getattr)
def _getattr(c: Code, owner: Value, name: Value, default: Value | None = None, /) -> Value:
    def read(known: str) -> Value:
        attribute = partial(owner.kind.attribute, c, owner, known)
        if default is None:
            return attribute()
        return c.either(owner.kind.has_attribute(c, owner, known), attribute, lambda: default)

    return _by_name(c, owner, name, read, partial(_no_field, c, owner))


@compiles(setattr)
def _setattr(c: Code, owner: Value, name: Value, new: Value, /) -> Value:
    def write(known: str) -> Value:
        return operations.set_attribute(c, owner, new, name=known)

    return _by_name(c, owner, name, write, partial(_no_field, c, owner))


@compiles(object.__setattr__)
def _set_anyway(c: Code, owner: Value, name: Value, new: Value, /) -> None:
    if not isinstance(owner.kind, ObjectKind) or type(name.known) is not str:
        raise owner.kind.cannot("call object.__setattr__ on")
    owner.kind.store(c, owner, name.known, new)


@dataclasses.dataclass(frozen=True)
class Getter(Callable):
    keys: tuple[Any, ...]
    is_by_attribute: bool

    def __str__(self) -> str:
        return "an attrgetter" if self.is_by_attribute else "an itemgetter"

    def call(self, c: Code, value: Value, arguments: Arguments) -> Value:
        found = []
        for key in self.keys:
            (part,) = arguments.positional
            for name in key.split(".") if self.is_by_attribute else ():
                part = operations.attribute(c, part, name=name)
            found.append(
                part if self.is_by_attribute else operations.item(c, part, c.constant(key))
            )
        return found[0] if len(found) == 1 else make_tuple(found)


def _getter(is_by_attribute: bool, c: Code, first: Value, /, *others: Value) -> Value:
    keys = tuple(each.known for each in (first, *others))
    if not all(type(each) in (int, str) for each in keys):
        raise Refusal("In compiled code, a getter takes constants. Write a lambda.")
    return Value(Getter((), keys, is_by_attribute))


compiles(operator.attrgetter)(partial(_getter, True))
compiles(operator.itemgetter)(partial(_getter, False))


@dataclasses.dataclass(frozen=True)
class Partial(Callable):
    names: tuple[str, ...]

    def __str__(self) -> str:
        return "a partial function"

    def call(self, c: Code, value: Value, arguments: Arguments) -> Value:
        function, *given = self.split(value)
        count = len(given) - len(self.names)
        named = dict(zip(self.names, given[count:], strict=True)) | arguments.named
        whole = Arguments([*given[:count], *arguments.positional], named)
        return c.split(lambda each: each.kind.call(c, each, whole), function)


@compiles(partial)
@takes_unions
def _partial(c: Code, function: Value, /, *positional: Value, **named: Value) -> Value:
    values = [operations.keep(c, each) for each in (function, *positional, *named.values())]
    return Partial(tuple(each.kind for each in values), tuple(named)).join(values)


@compiles(copy.copy)
def _copy(c: Code, x: Value) -> Value:
    if isinstance(x.kind, records.RecordKind):
        return records.copy_of(c, x)
    if isinstance(x.kind, ObjectKind):
        return c.run(x.kind.hook("copy"), x) if x.kind.hook("copy") else x.kind.copy(c, x)
    if x.kind.is_one_shot or x.kind.python_type in (None, types.GeneratorType):
        raise x.kind.cannot("copy")
    if x.kind.python_type is set:
        return c.run(set, c.run(list, x))
    return x if x.kind.lacks("copy") else x.kind.method(c, x, "copy", Arguments([], {}))


@compiles(dataclasses.replace)
def _replace(c: Code, value: Value, /, **changes: Value) -> Value:
    cls: Any = value.kind.python_type
    if not dataclasses.is_dataclass(cls):
        raise Refusal(TypeError("replace() should be called on dataclass instances"))
    names = [
        each.name for each in dataclasses.fields(cls) if each.init and each.name not in changes
    ]
    return c.run(cls, **{name: value.kind.attribute(c, value, name) for name in names}, **changes)
