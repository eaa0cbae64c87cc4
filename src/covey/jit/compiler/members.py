"""What a class gives its instances: methods, properties and constants."""

import enum
import inspect
import types
from dataclasses import dataclass
from typing import Any

from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import truth
from covey.jit.compiler.kinds import BIT, Arguments, Kind, Llvm, Value
from covey.jit.compiler.numbers import COMPARISONS, boolean, integer, to_int
from covey.jit.program import is_library
from covey.jit.refusal import Refusal

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


@dataclass(frozen=True)
class Instance(Kind):
    """A value whose class is known. The class's Python code is compiled where it is used."""

    cls: Any
    has_all_operators = True

    def __str__(self) -> str:
        return str(self.cls.__name__)

    @property
    def python_type(self) -> type:
        return self.cls  # type: ignore[no-any-return]

    def _member(self, name: str) -> Any:
        for base in self.cls.__mro__:
            if name in vars(base):
                return vars(base)[name]
        raise Refusal(self.missing(name))

    def hook(self, name: str) -> types.FunctionType | None:
        """A special method that the user has defined."""
        found = inspect.getattr_static(self.cls, f"__{name}__", None)
        if not isinstance(found, types.FunctionType) or is_library(found):
            return None
        return None if str(found.__module__).startswith(("covey.math.", "covey.ecs.")) else found

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        member = self._member(name)
        if isinstance(member, (property, enum.property)):
            return c.unit.call(c, member.fget, value)
        if hasattr(type(member), "__get__"):
            raise Refusal(f"Compiled code can call {self}.{name}, but not keep it. Add the (...).")
        return c.unit.constant(c, member)

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        member = self._member(name)
        if not isinstance(member, property) or member.fset is None:
            raise Refusal(self.missing(name))
        c.unit.call(c, member.fset, value, new)

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        member = self._member(name)
        if isinstance(member, types.FunctionType):
            first = [value]
        elif isinstance(member, (staticmethod, classmethod)):
            first = [c.unit.constant(c, self.cls)] if isinstance(member, classmethod) else []
            member = member.__func__
        else:
            found = self.attribute(c, value, name)
            return c.split(lambda each: each.kind.call(c, each, arguments), found)
        return c.unit.call_with(
            c, member, Arguments([*first, *arguments.positional], arguments.named)
        )

    def _through(self, c: Code, name: str, what: str, *values: Value) -> Value:
        if self.hook(name) is None:
            raise self.cannot(what, name)
        return c.unit.call(c, self.hook(name), *values)

    def call(self, c: Code, value: Value, arguments: Arguments) -> Value:
        return (
            self.method(c, value, "__call__", arguments)
            if self.hook("call")
            else super().call(c, value, arguments)
        )

    def item(self, c: Code, value: Value, index: Value) -> Value:
        return self._through(c, "getitem", "index", value, index)

    def set_item(self, c: Code, value: Value, index: Value, new: Value) -> None:
        self._through(c, "setitem", "assign an item of", value, index, new)

    def length(self, c: Code, value: Value) -> Llvm:
        length = self._through(c, "len", "take the length of", value)
        return c.widen(
            c.split(lambda each: integer(to_int(c, each)), length), integer(None).kind
        ).only

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        if not self.hook("contains"):
            return super().contains(c, value, item)
        return truth(c, c.unit.call(c, self.hook("contains"), value, item))

    def truth(self, c: Code, value: Value) -> Llvm:
        if self.hook("bool"):
            return truth(c, c.unit.call(c, self.hook("bool"), value))
        return super().truth(c, value) if self.hook("len") else BIT(1)

    def unary(self, c: Code, operator: Any, value: Value) -> Value:
        return self._through(c, operator.__name__, f"apply {operator.__name__} to", value)

    def in_place(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        hook = self.hook("i" + operator.__name__.strip("_"))
        return hook and c.unit.call(c, hook, left, right)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        name = operator.__name__.strip("_")
        mirrored = _MIRRORED[name] if operator in COMPARISONS else f"r{name}"
        for hook, first, second in ((name, left, right), (mirrored, right, left)):
            if first.kind == self and self.hook(hook):
                return c.unit.call(c, self.hook(hook), first, second)
            if first.kind == self and hook == "ne" and self.hook("eq"):
                return boolean(c.b.not_(truth(c, c.unit.call(c, self.hook("eq"), first, second))))
        return None
