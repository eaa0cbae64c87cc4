"""What a class gives its instances: methods, properties and constants."""

import enum
import inspect
import types
from dataclasses import dataclass
from typing import Any

from covey.ecs.records import Fields
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import truth
from covey.jit.compiler.kinds import BIT, I64, Arguments, Compound, Kind, Llvm, Value, members_of
from covey.jit.compiler.numbers import COMPARISONS, boolean, integer, to_int
from covey.jit.compiler.prelude import iterators, objects
from covey.jit.compiler.registry import compiles
from covey.jit.objects import is_generated, is_library
from covey.jit.refusal import Refusal

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


@dataclass(frozen=True)
class InstanceKind(Kind):
    """A value whose class is known. The class's Python code is compiled where it is used."""

    cls: Any
    has_all_operators = True

    def __str__(self) -> str:
        return str(self.cls.__name__)

    @property
    def python_type(self) -> type:
        return self.cls  # type: ignore[no-any-return]

    def member_of(self, c: Code, name: str, after: type | None = None) -> Any:
        """Return an attribute of the class. With `after`, it looks where `super()` would."""
        bases = self.cls.__mro__
        for base in bases[bases.index(after) + 1 :] if after else bases:
            if name in vars(base):
                return c.unit.program.live_input(base, name) or vars(base)[name]
        raise Refusal(self.missing(name))

    def hook(self, name: str) -> types.FunctionType | None:
        """Return the special method `__name__` if the user has defined it, and otherwise None."""
        found = inspect.getattr_static(self.cls, f"__{name}__", None)
        if not isinstance(found, types.FunctionType) or is_generated(found):
            return None
        if is_library(found):
            return found if found.__module__ == "functools" else None  # by `total_ordering`
        is_built_in = (
            str(found.__module__).startswith("covey.math.") or found in vars(Fields).values()
        )
        return None if is_built_in else found

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        from covey.jit.compiler.closures import bound_method

        if name == "__class__":
            return c.constant(self.cls)
        member = self.member_of(c, name)
        if isinstance(member, (property, enum.property)):
            return c.run(member.fget, value)
        if isinstance(member, (types.FunctionType, staticmethod, classmethod)):
            return bound_method(value, name)
        if hasattr(type(member), "__get__"):
            raise Refusal(
                f"{self}.{name} is a {type(member).__name__}, which compiled code cannot run. "
                "Make it a property."
            )
        return c.constant(member)

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        member = self.member_of(c, name)
        if not isinstance(member, property):
            raise Refusal(self.missing(name))
        if member.fset is None:
            raise Refusal(AttributeError(f"property {name!r} of '{self}' object has no setter"))
        c.run(member.fset, value, new)

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        return self.call_member(c, value, name, arguments)

    def call_member(
        self, c: Code, value: Value, name: str, arguments: Arguments, after: type | None = None
    ) -> Value:
        """Compile a call of a method that `member_of` finds."""
        member = self.member_of(c, name, after)
        if isinstance(member, types.FunctionType | types.WrapperDescriptorType):
            first = [value]
        elif isinstance(member, (staticmethod, classmethod)):
            first = [c.constant(self.cls)] if isinstance(member, classmethod) else []
            member = member.__func__
        else:
            found = self.attribute(c, value, name)
            return c.split(lambda each: each.kind.call(c, each, arguments), found)
        return c.unit.call(c, member, Arguments([*first, *arguments.positional], arguments.named))

    def _through(self, c: Code, name: str, what: str, *values: Value) -> Value:
        if self.hook(name) is None:
            raise self.cannot(what, name)
        return c.run(self.hook(name), *values)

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

    def delete_item(self, c: Code, value: Value, index: Value) -> None:
        self._through(c, "delitem", "delete an item of", value, index)

    def iterate(self, c: Code, value: Value) -> Value:
        def begin(each: Value) -> Value:
            if isinstance(each.kind, InstanceKind) and each.kind.hook("next"):
                each = c.run(objects.next_of, each)
            return each.kind.iterate(c, each)

        if self.hook("getitem") and not self.hook("iter"):
            return c.split(begin, c.run(objects.by_position, value))
        return c.split(begin, self._through(c, "iter", "loop over", value))

    def hash(self, c: Code, value: Value) -> Llvm:
        if not self.hook("hash"):
            return super().hash(c, value)
        found = c.split(lambda each: integer(to_int(c, each)), c.run(self.hook("hash"), value))
        return (
            c.b.select(c.compare("==", found.only, -1), I64(-2), found.only)
            if found.parts
            else I64(0)
        )

    def repr(self, c: Code, value: Value) -> Value:
        return self._through(c, "repr", "make text of", value)

    def as_text(self, c: Code, value: Value) -> Value:
        return c.run(self.hook("str"), value) if self.hook("str") else self.repr(c, value)

    def format(self, c: Code, value: Value, spec: Value) -> Value:
        hook = self.hook("format")
        return c.run(hook, value, spec) if hook else super().format(c, value, spec)

    def for_message(self, c: Code, value: Value) -> Any:
        """Report the value with a failure, by its `__str__` if only that is the user's."""
        if not self.hook("str"):
            return super().for_message(c, value)
        return ["shown", c.describe(self.as_text(c, value))]

    def length(self, c: Code, value: Value) -> Llvm:
        length = self._through(c, "len", "take the length of", value)
        number = c.widen(c.split(lambda v: integer(to_int(c, v)), length), integer(None).kind).only
        c.fail_if(c.compare("<", number, 0), ValueError("__len__() should return >= 0"))
        return number

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        if not self.hook("contains") and (self.hook("iter") or self.hook("getitem")):
            return truth(c, c.run(iterators.contains, value, item))
        if not self.hook("contains"):
            return super().contains(c, value, item)
        return truth(c, c.run(self.hook("contains"), value, item))

    def truth(self, c: Code, value: Value) -> Llvm:
        if self.hook("bool"):
            return truth(c, c.run(self.hook("bool"), value))
        return super().truth(c, value) if self.hook("len") else BIT(1)

    def unary(self, c: Code, operator: Any, value: Value) -> Value:
        return self._through(c, operator.__name__, f"apply {operator.__name__} to", value)

    def in_place(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        hook = self.hook("i" + operator.__name__.strip("_"))
        return hook and c.run(hook, left, right)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        name = operator.__name__.strip("_")
        mirrored = _MIRRORED[name] if operator in COMPARISONS else f"r{name}"
        other = right.kind
        if (  # A subclass is asked first.
            isinstance(other, InstanceKind)
            and self.cls in other.cls.__mro__[1:]
            and (operator in COMPARISONS or other.hook(mirrored) is not self.hook(mirrored))
            and (answer := InstanceKind.binary(other, c, operator, left, right))
        ):
            return answer
        for hook, first, second in ((name, left, right), (mirrored, right, left)):
            if first.kind == self and self.hook(hook):
                return _unless_declined(c, c.run(self.hook(hook), first, second))
            if first.kind == self and hook == "ne" and self.hook("eq"):
                answer = _unless_declined(c, c.run(self.hook("eq"), first, second))
                return answer and boolean(c.b.not_(truth(c, answer)))
        return None


def _unless_declined(c: Code, result: Value) -> Value | None:
    declines = [getattr(each, "target", None) is NotImplemented for each in members_of(result.kind)]
    if any(declines) and not all(declines):
        raise Refusal("In compiled code, NotImplemented may depend only on the operands' types.")
    return None if any(declines) else result


@dataclass(frozen=True)
class Represented(Compound):
    def for_message(self, c: Code, value: Value) -> Any:
        return Kind.for_message(self.members[0], c, self.first(value))


def represented(c: Code, value: Value) -> Value:
    """For a message that shows the value's `repr`, even if it has a `__str__`."""
    own = [k for k in members_of(value.kind) if isinstance(k, InstanceKind) and k.hook("str")]
    if not own:
        return value
    return c.split(lambda v: Represented((v.kind,)).join([v]) if v.kind in own else v, value)


@dataclass(frozen=True)
class Super(Compound):
    after: type

    def __str__(self) -> str:
        return "super()"

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        (owner,) = self.split(value)
        assert isinstance(owner.kind, InstanceKind)
        member = owner.kind.member_of(c, name, self.after)
        return c.run(member.fget, owner) if isinstance(member, property) else c.constant(member)

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        (owner,) = self.split(value)
        if isinstance(owner.kind, InstanceKind):
            return owner.kind.call_member(c, owner, name, arguments, self.after)
        return c.unit.call(c, getattr(super(self.after, owner.kind.target), name), arguments)  # type: ignore[attr-defined]


@compiles(super)
def new_super(c: Code, cls: Value, owner: Value, /) -> Value:
    return c.split(lambda each: Super((each.kind,), cls.known).join([each]), owner)
