"""The types of compiled code. They are called kinds here, to tell them from Python's and LLVM's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from llvmlite import ir

from covey.ecs._core import MISSING
from covey.jit.refusal import Refusal

if TYPE_CHECKING:
    from covey.jit.compiler.code import Code

BIT = ir.IntType(1)
I8 = ir.IntType(8)
I32 = ir.IntType(32)
I64 = ir.IntType(64)
F32 = ir.FloatType()
F64 = ir.DoubleType()
POINTER = I8.as_pointer()

Llvm = Any  # a value or a type of llvmlite, which has no annotations


@dataclass(frozen=True)
class Value:
    """A kind, and the LLVM scalars that it is made of. A constant also has its `known` value."""

    kind: "Kind"
    parts: tuple[Llvm, ...] = ()
    known: Any = field(default_factory=lambda: MISSING)

    @property
    def only(self) -> Llvm:
        (part,) = self.parts
        return part


@dataclass(frozen=True)
class Arguments:
    positional: Sequence[Value]
    named: dict[str, Value]


@dataclass(frozen=True)
class Kind:
    """What can be done with a value. Each method refuses, until a subclass knows better."""

    is_one_shot: ClassVar[bool] = False
    """An iterator, which may only stand in the head of a `for`."""

    is_plain: ClassVar[bool] = False
    """It is unequal to any other plain kind, unless `binary` says otherwise."""

    has_all_operators: ClassVar[bool] = False
    """Between two such kinds, an operator that `binary` does not have is a TypeError."""

    advice: ClassVar[str] = ""
    """What follows a refusal."""

    @property
    def has_singletons(self) -> bool:
        """Whether equal values are the same object, so that `is` can be compiled."""
        return False

    @property
    def types(self) -> tuple[Llvm, ...]:
        return ()

    @property
    def counted(self) -> tuple[int, ...]:
        """The parts that point to reference-counted memory, or are null."""
        return ()

    @property
    def depth(self) -> int:
        return 0

    @property
    def python_type(self) -> type | None:
        """The class that the interpreter's value has, where that is known."""
        return None

    def lacks(self, *names: str) -> bool:
        """Whether it is certain that the interpreter's value has none of these attributes."""
        cls = self.python_type
        return cls is not None and not any(n in vars(base) for base in cls.__mro__ for n in names)

    def cannot(self, what: str, *hooks: str) -> Refusal:
        """`hooks` are the special methods of which Python would need one."""
        if hooks and self.lacks(*(f"__{hook}__" for hook in hooks)):
            return Refusal(TypeError(f"Python cannot {what} {self}."))
        return Refusal(f"Compiled code cannot {what} {self}.{self.advice}")

    def missing(self, name: str) -> Exception:
        return AttributeError(f"{self} has no attribute {name!r}.")

    def attribute(self, c: "Code", value: Value, name: str) -> Value:
        raise Refusal(self.missing(name)) if self.lacks(name) else self.cannot(f"read .{name} of")

    def set_attribute(self, c: "Code", value: Value, name: str, new: Value) -> None:
        raise Refusal(self.missing(name)) if self.lacks(name) else self.cannot(f"assign .{name} of")

    def method(self, c: "Code", value: Value, name: str, arguments: Arguments) -> Value:
        """By default, `value.name(...)` is this kind's `call_name`."""
        rule = getattr(self, f"call_{name}", None)
        if rule is None and self.lacks(name):
            raise Refusal(self.missing(name))
        if rule is None:
            known = [each.removeprefix("call_") for each in dir(self) if each.startswith("call_")]
            offer = f" It can call {', '.join(known)}." if known else ""
            raise Refusal(f"Compiled code cannot call .{name}() of {self}.{offer}")
        return c.apply(rule, name, Arguments([value, *arguments.positional], arguments.named))

    def call(self, c: "Code", value: Value, arguments: Arguments) -> Value:
        raise self.cannot("call", "call")

    def item(self, c: "Code", value: Value, index: Value) -> Value:
        raise self.cannot("index", "getitem")

    def set_item(self, c: "Code", value: Value, index: Value, new: Value) -> None:
        raise self.cannot("assign an item of", "setitem")

    def truth(self, c: "Code", value: Value) -> Llvm:
        return c.compare("!=", self.length(c, value), 0)

    def length(self, c: "Code", value: Value) -> Llvm:
        raise self.cannot("take the length of", "len")

    def contains(self, c: "Code", value: Value, item: Value) -> Llvm:
        raise self.cannot("use `in` on", "contains", "iter", "getitem")

    def unpack(self, c: "Code", value: Value, count: int | None) -> list[Value]:
        """The items. If `count` is given, it is how many are expected."""
        raise self.cannot("unpack", "iter", "getitem")

    def iterate(self, c: "Code", value: Value) -> Value:
        """A value of a Loop kind."""
        raise self.cannot("loop over", "iter", "getitem")

    def unary(self, c: "Code", operator: Any, value: Value) -> Value:
        raise self.cannot(f"apply {operator.__name__} to", operator.__name__)

    def binary(self, c: "Code", operator: Any, left: Value, right: Value) -> Value | None:
        """One of the operands is of this kind. None leaves it to the other."""
        return None

    def as_number(self, c: "Code", value: Value) -> Value | None:
        return None

    def promote(self, c: "Code", value: Value, members: tuple["Kind", ...]) -> Value:
        """The value as one of the kinds that `unify` has put in the place of this one."""
        raise AssertionError(f"{self} is none of {members}")

    def in_place(self, c: "Code", operator: Any, left: Value, right: Value) -> Value | None:
        return None

    def for_message(self, c: "Code", value: Value) -> Any:
        """Report the value with a failure, and return what covey.jit.faults rebuilds it from."""
        raise self.cannot("make an error message from")


@dataclass(frozen=True)
class NeverKind(Kind):
    """The result of what always raises; and during inference, of what is not known yet."""


@dataclass(frozen=True)
class NoneKind(Kind):
    def __str__(self) -> str:
        return "None"

    @property
    def has_singletons(self) -> bool:
        return True

    @property
    def python_type(self) -> type:
        return type(None)

    def missing(self, name: str) -> Exception:
        return AttributeError(f"'NoneType' object has no attribute '{name}'")

    def truth(self, c: "Code", value: Value) -> Llvm:
        return BIT(0)

    def for_message(self, c: "Code", value: Value) -> Any:
        return None


@dataclass(frozen=True)
class Unbound(Kind):
    """What a local variable holds before its first assignment."""

    name: str


NEVER = Value(NeverKind())
NONE = Value(NoneKind(), known=None)


@dataclass(frozen=True)
class Compound(Kind):
    """A kind whose parts are those of its `members`, after `own` parts of its own."""

    members: tuple[Kind, ...]
    own: ClassVar[tuple[Llvm, ...]] = ()

    @property
    def types(self) -> tuple[Llvm, ...]:
        return self.own + tuple(each for member in self.members for each in member.types)

    @property
    def counted(self) -> tuple[int, ...]:
        found, start = [], len(self.own)
        for member in self.members:
            found += [start + position for position in member.counted]
            start += len(member.types)
        return tuple(found)

    @property
    def depth(self) -> int:
        return 1 + max((member.depth for member in self.members), default=0)

    def split(self, value: Value) -> list[Value]:
        values, start = [], len(self.own)
        for member in self.members:
            values.append(Value(member, value.parts[start : start + len(member.types)]))
            start += len(member.types)
        return values

    def join(self, values: Iterable[Value], *own: Llvm) -> Value:
        return Value(self, own + tuple(part for value in values for part in value.parts))


@dataclass(frozen=True, eq=False)
class Union(Compound):
    """One of several kinds, which a tag tells apart at run time. The other parts are zero."""

    own = (I8,)

    def __str__(self) -> str:
        return " or ".join(map(str, self.members))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Union) and self.members == other.members

    def __hash__(self) -> int:
        return hash(self.members)


def members_of(kind: Kind) -> tuple[Kind, ...]:
    return kind.members if isinstance(kind, Union) else () if kind == NEVER.kind else (kind,)


def union_of(kinds: Iterable[Kind]) -> Kind:
    members = tuple(dict.fromkeys(member for kind in kinds for member in members_of(kind)))
    if len(members) > 100:
        raise Refusal("This value has too many different types. Keep it to a few.")
    return NEVER.kind if not members else members[0] if len(members) == 1 else Union(members)
