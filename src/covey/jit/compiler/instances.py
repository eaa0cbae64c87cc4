"""Objects of the user's own classes, with the methods that `@dataclass` writes."""

import dataclasses
import inspect
import operator as operators
import types
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from covey.ecs.heap.shapes import InstanceShape
from covey.jit.compiler import hashing
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.holders import (
    COUNTED,
    HolderKind,
    InferredSlot,
    ItemSlot,
    ShapedSlot,
    layout_of,
)
from covey.jit.compiler.kinds import BIT, I64, NEVER, Arguments, Kind, Llvm, Value
from covey.jit.compiler.members import InstanceKind
from covey.jit.compiler.numbers import COMPARISONS, integer
from covey.jit.compiler.prelude import objects
from covey.jit.compiler.tuples import make_tuple
from covey.jit.objects import is_generated
from covey.jit.refusal import Refusal


@dataclass(frozen=True)
class ObjectKind(HolderKind, InstanceKind):
    def slots(self) -> dict[str, ItemSlot]:
        raise NotImplementedError

    def inner_kinds(self) -> Iterable[Kind]:
        return [kind for slot in self.slots().values() for kind in slot.kinds()]

    def place(self, c: Code, value: Value, name: str | None) -> Llvm:
        """With None, that of the first word after all attributes."""
        before = 0
        for other, slot in self.slots().items():
            if other == name:
                break
            before += len(slot.words(c))
        return c.offset(value.parts[0], LAYOUT["Object"] + 8 * before)

    def store(self, c: Code, value: Value, name: str, new: Value) -> None:
        """As `object.__setattr__` does, for what is no property."""
        slot = self.slots().get(name)
        converted = slot and slot.converted(c, new)
        self.note_change(c, value)
        if slot is None:
            raise Refusal(f"{self} has no field {name}, and in a field it cannot get another.")
        slot.replace(c, value, self.place(c, value, name), converted)

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        if self._is_generated("setattr"):
            raise Refusal(dataclasses.FrozenInstanceError(f"cannot assign to field {name!r}"))
        if self.is_property(name):
            InstanceKind.set_attribute(self, c, value, name, new)
        else:
            self.store(c, value, name, new)

    def is_property(self, name: str) -> bool:
        return isinstance(inspect.getattr_static(self.cls, name, None), property)

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        def call(found: Value) -> Value:
            return c.split(lambda each: each.kind.call(c, each, arguments), found)

        if not isinstance(inspect.getattr_static(self.cls, name, None), types.FunctionType):
            return call(self.attribute(c, value, name))
        return c.either(
            self.has_own(c, value, name),
            lambda: call(self.slots()[name].load(c, value, self.place(c, value, name))),
            lambda: self.call_member(c, value, name, arguments),
        )

    def _is_generated(self, name: str) -> bool:
        return is_generated(inspect.getattr_static(self.cls, f"__{name}__", None))

    def _fields_of(self, name: str) -> tuple[dataclasses.Field[Any], ...]:
        """Those of the class for which this method was written."""
        return dataclasses.fields(
            next(base for base in self.cls.__mro__ if f"__{name}__" in vars(base))
        )

    def compared_fields(self, c: Code, value: Value, method: str = "eq") -> Value:
        fields = self._fields_of(method)
        wanted = [f for f in fields if (f.compare if f.hash is None or method == "eq" else f.hash)]
        return make_tuple([self.attribute(c, value, each.name) for each in wanted])

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if result := super().binary(c, operator, left, right):
            return result
        if operator not in COMPARISONS or left.kind.python_type is not right.kind.python_type:
            return None
        if not self._is_generated("eq" if operator is operators.ne else operator.__name__):
            return None
        return c.run(objects.compared, left, right, c.constant(operator))

    def hash(self, c: Code, value: Value) -> Llvm:
        if self._is_generated("hash"):
            return hashing.hash_of(c, self.compared_fields(c, value, "hash"))
        if self.cls.__hash__ is object.__hash__:
            return hashing.of_address(c, self.identity(c, value))
        return super().hash(c, value)

    def repr(self, c: Code, value: Value) -> Value:
        if self.cls.__repr__ is object.__repr__:
            name = c.constant(f"{self.cls.__module__}.{self.cls.__qualname__}")
            return c.run(objects.located, name, integer(c.to_word(self.identity(c, value))))
        if not self._is_generated("repr"):
            return super().repr(c, value)
        return c.run(objects.shown, value)

    def shown_fields(self, c: Code, value: Value) -> Value:
        from covey.jit.compiler.formatting import listing

        names = [each.name for each in self._fields_of("repr") if each.repr]
        values = [self.attribute(c, value, name) for name in names]
        return listing(c, f"{self.cls.__qualname__}(", values, ")", names)

    def copy(self, c: Code, value: Value) -> Value:
        made = new_instance(c, self.cls)
        self.copy_into(c, value, made, lambda item: item)
        return made

    def copy_into(self, c: Code, value: Value, made: Value, copy: Callable[[Value], Value]) -> None:
        assert isinstance(made.kind, ObjectKind)
        for name in self.field_names(c):
            with c.b.if_then(self.has_own(c, value, name)):
                item = self.slots()[name].load(c, value, self.place(c, value, name))
                made.kind.store(c, made, name, copy(item))

    def field_names(self, c: Code) -> list[str]:
        return [*self.slots()]

    def has_own(self, c: Code, value: Value, name: str) -> Llvm:
        return BIT(name in self.slots())

    def has_attribute(self, c: Code, value: Value, name: str) -> Llvm:
        member = inspect.getattr_static(self.cls, name, types.MemberDescriptorType)
        is_in_class = not (
            member is types.MemberDescriptorType or inspect.ismemberdescriptor(member)
        )
        return BIT(1) if is_in_class else self.has_own(c, value, name)

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        def own() -> Value:
            return self.slots()[name].load(c, value, self.place(c, value, name))

        def inherited() -> Value:
            member = inspect.getattr_static(self.cls, name, types.MemberDescriptorType)
            if member is types.MemberDescriptorType or inspect.ismemberdescriptor(member):
                return self.lack(c, name)
            return InstanceKind.attribute(self, c, value, name)

        if self.is_property(name) or name == "__class__":
            return inherited()
        return c.either(self.has_own(c, value, name), own, inherited)

    def lack(self, c: Code, name: str) -> Value:
        raise Refusal(self.missing(name))

    def missing(self, name: str) -> Exception:
        return AttributeError(f"{self.cls.__name__!r} object has no attribute {name!r}")


@dataclass(frozen=True)
class ShapedInstance(ObjectKind):
    """The kind of an object in a field or in a constant."""

    shape: InstanceShape

    def has_own(self, c: Code, value: Value, name: str) -> Llvm:
        if name in self.shape.uneven:
            raise Refusal(f"Only some of these {self} objects have .{name}. Give it to them all.")
        return super().has_own(c, value, name)

    def slots(self) -> dict[str, ItemSlot]:
        shapes = self.shape.attributes
        return {n: ShapedSlot(shape, f"{self}.{n}", self.keeper) for n, shape in shapes.items()}


class Attributes(dict[str, ItemSlot]):
    """The attributes that a kernel gives to the objects of one class.

    Borrowed objects come with others. Each of those joins them only if the kernel asks for it.
    """

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __init__(self) -> None:
        self.asked: set[str | None] = set()
        self.waiting: list[tuple[str, Callable[[Code], None]]] = []

    def ask(self, c: Code, name: str | None) -> None:
        """With None, for all."""
        self.asked.add(name)
        while due := [each for each in self.waiting if name in (None, each[0])]:
            self.waiting.remove(due[0])
            try:
                due[0][1](c)
            except Refusal:
                self.waiting.append(due[0])
                raise


@dataclass(frozen=True)
class LocalInstance(ObjectKind):
    """After its attributes comes a word with a bit for each that has been assigned."""

    attributes: Attributes

    def slots(self) -> dict[str, ItemSlot]:
        return self.attributes

    @property
    def is_flat(self) -> bool:
        return not any(kind.counted for kind in self.inner_kinds())

    def _slot(self, c: Code, name: str) -> InferredSlot:
        self.attributes.ask(c, name)
        return InferredSlot(c.unit.cells["attribute", self.cls, name])

    def field_names(self, c: Code) -> list[str]:
        self.attributes.ask(c, None)
        return self.names_so_far(c)

    def names_so_far(self, c: Code) -> list[str]:
        _ = c.unit.cells["attributes", self.cls].kind  # It changes when there is another.
        return super().field_names(c)

    def _bit(self, name: str) -> Llvm:
        return I64(1 << [*self.attributes].index(name))

    def has_own(self, c: Code, value: Value, name: str) -> Llvm:
        if self._slot(c, name).cell.kind == NEVER.kind:
            return BIT(0)
        assigned = c.load(self.place(c, value, None), I64, "assigned")
        is_set = c.compare("!=", c.b.and_(assigned, self._bit(name)), 0)
        return BIT(1) if name in _always_assigned(self.cls) else is_set

    def lack(self, c: Code, name: str) -> Value:
        return c.fail(self.missing(name))

    def declared(self, c: Code, name: str) -> InferredSlot:
        if name not in self.attributes:
            if len(self.attributes) == 63:
                raise Refusal(f"In compiled code, {self} can have 63 attributes. Split the class.")
            self.attributes[name] = self._slot(c, name)
            c.unit.cells["attributes", self.cls].touch()
        return self._slot(c, name)

    def store(self, c: Code, value: Value, name: str, new: Value) -> None:
        if self.cls.__dictoffset__ == 0 and not hasattr(self.cls, name):
            raise Refusal(self.missing(name))
        self.declared(c, name)
        super().store(c, value, name, new)
        place = self.place(c, value, None)
        c.store(place, c.b.or_(c.load(place, I64, "assigned"), self._bit(name)), "assigned")


def _always_assigned(cls: Any) -> list[str]:
    """The fields of a dataclass that nothing can see before they have a value."""
    if not is_generated(vars(cls).get("__init__")):
        return []
    return [each.name for each in dataclasses.fields(cls) if each.init]


def local_instance(c: Code, cls: Any) -> LocalInstance:
    return LocalInstance(cls, COUNTED, c.unit.attributes.setdefault(cls, Attributes()))


def new_instance(c: Code, cls: Any) -> Value:
    kind = local_instance(c, cls)
    words = [*(word for slot in kind.slots().values() for word in slot.words(c)), False]
    if any(words):
        return kind.made(c, c.new_object("new_instance", *layout_of(words)))
    head, _ = c.allocate(LAYOUT["Object"] - LAYOUT["Head"] + 8 * len(words))
    made = Value(kind, (head,))
    c.store(kind.place(c, made, None), I64(0), "assigned")
    return made


def construct(c: Code, cls: Any, arguments: Arguments) -> Value:
    if getattr(cls, "__abstractmethods__", None):
        raise Refusal(TypeError(f"Can't instantiate abstract class {cls.__name__}"))
    made = new_instance(c, cls)
    done = initialise(c, made, cls.__init__, arguments)
    return NEVER if done.kind == NEVER.kind else made


def initialise(c: Code, value: Value, function: Any, arguments: Arguments) -> Value:
    from covey.jit.compiler.calling import bind

    kind = value.kind
    assert isinstance(kind, ObjectKind)
    if function is object.__init__:
        if arguments.positional or arguments.named:
            raise Refusal(TypeError(f"{kind}() takes no arguments"))
        return value
    arguments = Arguments([value, *arguments.positional], arguments.named)
    if not is_generated(function):
        return c.unit.call(c, function, arguments)
    cls = next(base for base in kind.cls.__mro__ if vars(base).get("__init__") is function)
    signature, fields = inspect.signature(function), dataclasses.fields(cls)
    bound = bind(f"{kind}.__init__", signature, arguments, lambda _: NEVER)
    given = {n: v for n, v in zip(signature.parameters, bound, strict=True) if v is not NEVER}
    for each in fields:
        if each.name in given:
            new = given[each.name]
        elif each.default_factory is not dataclasses.MISSING:
            with c.at_site(((cls, each.name), None)):
                new = c.run(each.default_factory)
        elif each.default is not dataclasses.MISSING:
            new = c.constant(each.default)
        else:
            continue
        if new.kind == NEVER.kind:
            return NEVER
        kind.store(c, value, each.name, new)
    if not hasattr(cls, "__post_init__"):
        return value
    extras = [name for name in [*signature.parameters][1:] if name not in {f.name for f in fields}]
    values = [given.get(n) or c.constant(signature.parameters[n].default) for n in extras]
    return c.run(kind.cls.__post_init__, value, *values)
