"""The types of compiled code. They are called kinds here, to tell them from Python's and LLVM's."""

import functools
from collections.abc import Callable, Iterable, Sequence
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
"""The LLVM type of an integer of 32 bits. Call it to make a constant."""
I64 = ir.IntType(64)
"""The LLVM type of an integer of 64 bits. Call it to make a constant."""
F32 = ir.FloatType()
F64 = ir.DoubleType()
"""The LLVM type of a double. Call it to make a constant."""
POINTER = ir.PointerType()
"""The LLVM type of a pointer."""

Llvm = Any
"""The annotation for a value or a type of llvmlite, which has no annotations of its own."""


@dataclass(frozen=True)
class Value:
    """A value in compiled code: its kind, and the LLVM scalars that it is made of.

    A constant also has its Python value, as `known`.
    """

    kind: "Kind"
    parts: tuple[Llvm, ...] = ()
    known: Any = field(default_factory=lambda: MISSING)

    @property
    def only(self) -> Llvm:
        """The LLVM scalar of a value that has exactly one part."""
        (part,) = self.parts
        return part


@dataclass(frozen=True)
class Arguments:
    """The positional and the named Values of one call."""

    positional: Sequence[Value]
    named: dict[str, Value]


@dataclass(frozen=True)
class Kind:
    """The base class of the types of compiled code. Its methods write the code for each operation.

    Most refuse by default, so a subclass overrides those that its values support. In each method,
    `c` is the Code that is being written.
    """

    is_one_shot: ClassVar[bool] = False
    """An iterator that has not begun. It becomes a generator if it is kept in a variable."""

    is_plain: ClassVar[bool] = False
    """It is unequal to any other plain kind, unless `binary` says otherwise."""

    has_all_operators: ClassVar[bool] = False
    """Between two such kinds, an operator that `binary` does not have is a TypeError."""

    takes_unions: ClassVar[bool] = False
    """`set_item` and `set_attribute` can be given a new value whose kind is a union."""

    methods: ClassVar[Any] = None
    """A class of the prelude, whose functions are its methods."""

    advice: ClassVar[str] = ""
    """What follows a refusal."""

    @property
    def has_singletons(self) -> bool:
        """Whether equal values are the same object, so that `is` can be compiled."""
        return False

    @property
    def types(self) -> tuple[Llvm, ...]:
        """The LLVM types of the parts that a value of this kind is made of."""
        return ()

    @property
    def counted(self) -> tuple[int, ...]:
        """The positions of the parts that point to reference-counted memory, or are null."""
        return ()

    @property
    def is_flat(self) -> bool:
        """Whether a value's reference-counted memory refers to no other such memory."""
        return not self.counted

    @property
    def depth(self) -> int:
        """How deeply other kinds are nested in this one."""
        return 0

    def is_strided(self, c: "Code") -> bool:
        """Return whether a loop over a value would have to gather its numbers to be vectorised."""
        return False

    def inner_kinds(self) -> Iterable["Kind"]:
        """Return the kinds of the values that a value of this kind keeps alive."""
        return ()

    @property
    def python_type(self) -> type | None:
        """The class that the interpreter's value has, where that is known."""
        return None

    def lacks(self, *names: str) -> bool:
        """Return whether it is certain that the Python value has none of these attributes."""
        cls = self.python_type
        return cls is not None and not any(n in vars(base) for base in cls.__mro__ for n in names)

    def cannot(self, what: str, *hooks: str) -> Refusal:
        """Return the Refusal of an operation. Python would need one of the methods in `hooks`."""
        if hooks and self.lacks(*(f"__{hook}__" for hook in hooks)):
            return Refusal(TypeError(f"Python cannot {what} {self}."))
        return Refusal(f"Compiled code cannot {what} {self}.{self.advice}")

    def missing(self, name: str) -> Exception:
        """Return the exception that Python raises for an attribute that the value lacks."""
        return AttributeError(f"{self} has no attribute {name!r}.")

    def attribute(self, c: "Code", value: Value, name: str) -> Value:
        """Compile reading `value.name`, and return the result."""
        from covey.jit.compiler.closures import bound_method

        if callable(getattr(self.python_type, name, None)):
            return bound_method(value, name)
        raise Refusal(self.missing(name)) if self.lacks(name) else self.cannot(f"read .{name} of")

    def set_attribute(self, c: "Code", value: Value, name: str, new: Value) -> None:
        """Compile the assignment `value.name = new`."""
        raise Refusal(self.missing(name)) if self.lacks(name) else self.cannot(f"assign .{name} of")

    def has_attribute(self, c: "Code", value: Value, name: str) -> Llvm:
        """Compile `hasattr(value, name)`, and return its bit."""
        if self.python_type is None:
            raise self.cannot("ask for the attributes of")
        return BIT(not self.lacks(name))

    def field_names(self, c: "Code") -> list[str]:
        """Return the names of the value's fields, in order."""
        return [*getattr(self.python_type, "__match_args__", ())]

    def holds_float(self, name: str) -> bool:
        """Return whether this attribute makes a float of any number that is assigned to it."""
        return False

    def method(self, c: "Code", value: Value, name: str, arguments: Arguments) -> Value:
        """Compile `value.name(...)`, by default with this kind's `call_name` or its `methods`."""
        if self.lacks(name) and not (name.startswith("_") and c.place.is_in_engine):
            raise Refusal(self.missing(name))
        arguments = Arguments([value, *arguments.positional], arguments.named)
        if rule := getattr(self, f"call_{name}", None):
            return c.apply(rule, name, arguments)
        if function := getattr(self.methods, name, None):
            return c.unit.call(c, function, arguments)
        known = [each.removeprefix("call_") for each in dir(self) if each.startswith("call_")]
        offered = [
            n for n in sorted({*known, *dir(self.methods)}) if n[0] != "_" and not self.lacks(n)
        ]
        offer = f" It can call {', '.join(offered)}." if offered else ""
        raise Refusal(f"Compiled code cannot call .{name}() of {self}.{offer}")

    def method_with_list(
        self,
        c: "Code",
        value: Value,
        name: str,
        every: Callable[[], Value],
        named: dict[str, Value],
    ) -> Value | None:
        """Compile `value.name(*every())`, or return None if the method is not variadic."""
        return None

    def call(self, c: "Code", value: Value, arguments: Arguments) -> Value:
        """Compile the call `value(...)`, and return the result."""
        raise self.cannot("call", "call")

    def item(self, c: "Code", value: Value, index: Value) -> Value:
        """Compile reading `value[index]`, and return the result."""
        raise self.cannot("index", "getitem")

    def set_item(self, c: "Code", value: Value, index: Value, new: Value) -> None:
        """Compile the assignment `value[index] = new`."""
        raise self.cannot("assign an item of", "setitem")

    def delete_item(self, c: "Code", value: Value, index: Value) -> None:
        """Compile the statement `del value[index]`."""
        raise self.cannot("delete an item of", "delitem")

    def truth(self, c: "Code", value: Value) -> Llvm:
        """Compile `bool(value)`, and return its bit."""
        return c.compare("!=", self.length(c, value), 0)

    def length(self, c: "Code", value: Value) -> Llvm:
        """Compile `len(value)`, and return an integer of 64 bits."""
        raise self.cannot("take the length of", "len")

    def contains(self, c: "Code", value: Value, item: Value) -> Llvm:
        """Compile `item in value`, and return its bit."""
        raise self.cannot("use `in` on", "contains", "iter", "getitem")

    def unpack(self, c: "Code", value: Value, count: int | None) -> list[Value]:
        """Compile unpacking a value, and return its items. `count` is how many are expected."""
        from covey.jit.compiler.unpacking import unpack_iterable

        return unpack_iterable(c, value, count)

    def iterate(self, c: "Code", value: Value) -> Value:
        """Compile the start of a loop over the value, and return a Value of a Loop kind."""
        raise self.cannot("loop over", "iter", "getitem")

    def unary(self, c: "Code", operator: Any, value: Value) -> Value:
        """Compile a unary operator, which is a function of the `operator` module."""
        raise self.cannot(f"apply {operator.__name__} to", operator.__name__)

    def binary(self, c: "Code", operator: Any, left: Value, right: Value) -> Value | None:
        """Compile a binary operator, or return None to leave it to the other operand's kind."""
        return None

    def as_number(self, c: "Code", value: Value) -> Value | None:
        """Return the number that the value stands for, as an IntEnum's member does, or None."""
        return None

    def merged(self, other: "Kind") -> "Kind | None":
        """Return a kind, other than a union, that holds the values of both kinds; or None."""
        return None

    def promote(self, c: "Code", value: Value, kind: "Kind") -> Value:
        """Convert a value to a kind that `merged` gave. This must not branch or fail."""
        raise AssertionError(f"{self} cannot become {kind}")

    def identity(self, c: "Code", value: Value) -> Llvm | None:
        """Return an address by which `is` can compare the object, or None if it has none."""
        return None

    def hash(self, c: "Code", value: Value) -> Llvm:
        """Compile `hash(value)`. It must equal CPython's, since the order of a set shows it."""
        if getattr(self.python_type, "__hash__", True) is None:
            assert self.python_type is not None
            raise Refusal(TypeError(f"unhashable type: '{self.python_type.__name__}'"))
        raise self.cannot("hash")

    def repr(self, c: "Code", value: Value) -> Value:
        """Compile `repr(value)`, and return the text."""
        raise self.cannot("make text of")

    def as_text(self, c: "Code", value: Value) -> Value:
        """Compile `str(value)`, and return the text."""
        return self.repr(c, value)

    def format(self, c: "Code", value: Value, spec: Value) -> Value:
        """Compile `format(value, spec)`, and return the text. The spec may be empty."""
        name = getattr(self.python_type, "__name__", self)
        error = TypeError(f"unsupported format string passed to {name}.__format__")
        c.fail_if(spec.kind.truth(c, spec), error)
        return self.as_text(c, value)

    def in_place(self, c: "Code", operator: Any, left: Value, right: Value) -> Value | None:
        """Compile an operator such as `+=` in place, or return None to use `binary`."""
        return None

    def for_message(self, c: "Code", value: Value) -> Any:
        """Report the value with a failure, and return what covey.jit.faults rebuilds it from."""
        return ["shown", c.describe(self.repr(c, value))]


@dataclass(frozen=True)
class NeverKind(Kind):
    """The result of what always raises; and during inference, of what is not known yet."""

    def __str__(self) -> str:
        return "nothing"


@dataclass(frozen=True)
class NoneKind(Kind):
    has_singletons = True
    python_type = type(None)

    def __str__(self) -> str:
        return "None"

    def missing(self, name: str) -> Exception:
        return AttributeError(f"'NoneType' object has no attribute '{name}'")

    def truth(self, c: "Code", value: Value) -> Llvm:
        return BIT(0)

    def hash(self, c: "Code", value: Value) -> Llvm:
        return c.hash_of(None)

    def repr(self, c: "Code", value: Value) -> Value:
        return c.constant("None")

    def for_message(self, c: "Code", value: Value) -> Any:
        return None


@dataclass(frozen=True)
class Unbound(Kind):
    """What a local variable holds before its first assignment."""

    name: str


@dataclass(frozen=True)
class Refused(Kind):
    """The result of an operation that was refused, while the rest is searched for refusals."""

    def __str__(self) -> str:
        return "a result that is itself refused"


NEVER = Value(NeverKind())
NONE = Value(NoneKind(), known=None)
"""The Value of None."""


@dataclass(frozen=True)
class Compound(Kind):
    """A kind whose parts are those of its `members`, after `own` parts of its own."""

    members: tuple[Kind, ...]
    own: ClassVar[tuple[Llvm, ...]] = ()

    @functools.cached_property
    def types(self) -> tuple[Llvm, ...]:
        return self.own + tuple(each for member in self.members for each in member.types)

    @property
    def is_flat(self) -> bool:
        return all(member.is_flat for member in self.members)

    def is_strided(self, c: "Code") -> bool:
        return any(member.is_strided(c) for member in self.members)

    def inner_kinds(self) -> Iterable[Kind]:
        return self.members

    @functools.cached_property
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
        """Return the Value of each member of a compound value."""
        values, start = [], len(self.own)
        for member in self.members:
            values.append(Value(member, value.parts[start : start + len(member.types)]))
            start += len(member.types)
        return values

    def first(self, value: Value) -> Value:
        """Return the Value of the first member of a compound value."""
        return self.split(value)[0]

    def join(self, values: Iterable[Value], *own: Llvm) -> Value:
        """Return a Value of this kind, made of its members' Values and its own parts."""
        return Value(self, own + tuple(part for value in values for part in value.parts))


@dataclass(frozen=True, eq=False)
class Union(Compound):
    """One of several kinds, which a tag tells apart at run time.

    The counted parts of the other members are null. Where it may be an int or a float, the float's
    part has the int's value too, so that mixed arithmetic needs no branch.
    """

    own = (I8,)

    def __str__(self) -> str:
        return " or ".join(dict.fromkeys(map(str, self.members)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Union) and self.members == other.members

    def __hash__(self) -> int:
        return hash(self.members)

    def for_message(self, c: "Code", value: Value) -> Any:
        c.report(c.b.zext(value.parts[0], I64))
        return ["union", *c.describe_members(value)]


def members_of(kind: Kind) -> tuple[Kind, ...]:
    return kind.members if isinstance(kind, Union) else () if kind == NEVER.kind else (kind,)


def union_of(kinds: Iterable[Kind]) -> Kind:
    members: list[Kind] = []
    for new in dict.fromkeys(member for kind in kinds for member in members_of(kind)):
        for position, old in enumerate(members):
            if merged := old if old == new else old.merged(new):
                members[position] = merged
                break
        else:
            members.append(new)
    if len(members) > 100:
        raise Refusal("This value has too many different types. Keep it to a few.")
    return NEVER.kind if not members else members[0] if len(members) == 1 else Union((*members,))


def any_value(kind: Kind) -> Value:
    """One for a trial."""
    return Value(kind, tuple(ir.Constant(each, ir.Undefined) for each in kind.types))


def zero_of(kind: Kind) -> Value:
    return Value(kind, tuple(each(None) for each in kind.types))
