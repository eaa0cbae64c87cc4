"""Values as the words that a Shape gives them, which the interpreter can read too."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from covey.ecs.entity import Entity
from covey.ecs.heap import shapes
from covey.ecs.heap.shapes import Shape, class_of
from covey.ecs.record_type import is_record_type
from covey.jit.compiler import unions
from covey.jit.compiler.arrays.origins import array_in_data
from covey.jit.compiler.code import Code
from covey.jit.compiler.dicts import DictKind
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.enums import EnumKind
from covey.jit.compiler.fields import possible_entity
from covey.jit.compiler.handles import HANDLE
from covey.jit.compiler.holders import COUNTED, HolderKind, Keeper, ShapedSlot, layout_of
from covey.jit.compiler.instances import ShapedInstance
from covey.jit.compiler.kinds import F64, I64, NEVER, NONE, POINTER, Llvm, Value
from covey.jit.compiler.lists import ListKind
from covey.jit.compiler.numbers import Number, for_leaf
from covey.jit.compiler.prelude import dicts as dict_prelude
from covey.jit.compiler.prelude import lists as list_prelude
from covey.jit.compiler.records import record_from_attributes
from covey.jit.compiler.sets import OrderedSet, SetKind
from covey.jit.compiler.text import TEXT
from covey.jit.compiler.tuples import Fixed, make_tuple
from covey.jit.compiler.vectors import VectorKind
from covey.jit.loans import LentShape
from covey.jit.refusal import Refusal

_SETS = (set, frozenset)
# What a shape takes, beside its own class. A union prefers the member that has the value's.
_ALSO_TAKES: dict[Any, tuple[type, ...]] = {
    float: (int, np.number, np.bool),
    int: (int, np.integer),
    Entity: (int, np.integer),
    bool: (np.bool,),
    tuple: (tuple,),
    dict: (dict,),
    collections.Counter: (dict,),
    collections.defaultdict: (dict,),
    collections.deque: (list,),
    str: (str,),
}


def name_of(shape: Shape) -> str:
    if isinstance(shape, shapes.UnionShape):
        return " | ".join(map(name_of, shape.members)) or "..."
    if isinstance(shape, shapes.ConstantShape):
        return "None" if shape.value is None else type(shape.value).__name__
    return str(class_of(shape).__name__)


def holder_for(shape: Shape, keeper: Keeper, label: str) -> HolderKind:
    label = f"An item of {label.removeprefix('An item of ')}"
    inner = partial(ShapedSlot, label=label, keeper=keeper)
    match shape:
        case shapes.ListShape():
            return ListKind(keeper, shape.cls, inner(shape.item))
        case shapes.SetShape():
            return SetKind(keeper, shape.cls, inner(shape.key))
        case shapes.DictShape() if shape.cls in _SETS:
            return OrderedSet(keeper, shape.cls, inner(shape.key), inner(shape.value))
        case shapes.DictShape():
            from covey.jit.compiler.constants import Static

            factory = NONE.kind if shape.factory is None else Static(shape.factory)
            return DictKind(keeper, shape.cls, inner(shape.key), inner(shape.value), factory)
    assert isinstance(shape, shapes.InstanceShape)
    return ShapedInstance(shape.cls, keeper, shape)


@dataclass
class ShapedSource:
    c: Code
    keeper: Keeper
    anchor: Sequence[Llvm]
    tag: object
    label: str = ""

    def value(self, shape: Shape, address: Llvm) -> Value:
        c = self.c

        def word(llvm_type: Llvm = I64, position: int = 0) -> Llvm:
            return c.load(c.offset(address, position, 8), llvm_type, self.tag)

        match shape:
            case shapes.NumberShape():
                kind = Number(shape.cls)
                held = word(F64 if kind.is_float else I64)
                return Value(kind, (c.compare("!=", held, 0) if kind.is_bool else held,))
            case shapes.EnumShape():
                return Value(EnumKind(shape.cls), (word(),))
            case shapes.HandleShape():
                return Value(HANDLE, (word(),))
            case shapes.VectorShape():
                return Value(
                    VectorKind(shape.cls), tuple(word(F64, n) for n in range(len(shape.words)))
                )
            case shapes.ArrayShape():
                sizes = [word(I64, 2 + axis) for axis in range(shape.ndim)]
                return array_in_data(c, shape.dtype, word(POINTER, 1), sizes)
            case shapes.ConstantShape():
                found = c.constant(shape.value)
                return Value(found.kind, found.parts)
            case shapes.TupleShape():
                return make_tuple([read() for read in self._each(shape.items, address)], shape.cls)
            case shapes.UnionShape():
                members = self._each(shape.members, c.offset(address, 8))
                return c.switch(word(), members) if members else NEVER
            case LentShape():
                from covey.jit.compiler.loans import lent_value

                return lent_value(c, shape, word)
            case shapes.TextShape():
                return Value(TEXT, (word(POINTER),))
            case shapes.InstanceShape() if is_record_type(shape.cls):
                start = c.offset(word(POINTER), LAYOUT["Object"])
                values = [read() for read in self._each([*shape.attributes.values()], start)]
                attributes = dict(zip(shape.attributes, values, strict=True))
                twin = c.member(word(POINTER), "Object.twin")
                return record_from_attributes(c, shape.cls, attributes, twin)
        return Value(holder_for(shape, self.keeper, self.label), (word(POINTER), *self.anchor))

    def _each(self, inner: Sequence[Shape], address: Llvm) -> list[Any]:
        readers, position = [], 0
        for shape in inner:
            readers.append(partial(self.value, shape, self.c.offset(address, position, 8)))
            position += len(shape.words)
        return readers


def _zeros(shape: Shape) -> list[Llvm]:
    return [POINTER(None) if is_reference else I64(0) for is_reference in shape.words]


def to_words(c: Code, shape: Shape, value: Value, label: str) -> list[Llvm]:
    """Check a value as the interpreter does. The objects are borrowed, and may be drafts."""
    value = unions.as_float(value) if shape == shapes.NumberShape(float) else value
    places = [c.variable(each.type) for each in _zeros(shape)]

    def convert(each: Value) -> None:
        for place, word in zip(places, _words(c, shape, each, label), strict=True):
            c.b.store(word, place)

    c.split(convert, value)
    return [c.b.load(place) for place in places]


def _takes(shape: Shape, cls: type | None, exactly: bool) -> bool:
    wanted = class_of(shape)
    return cls is wanted or (not exactly and issubclass(cls or object, _ALSO_TAKES.get(wanted, ())))


def _words(c: Code, shape: Shape, value: Value, label: str) -> list[Llvm]:
    members = shape.members if isinstance(shape, shapes.UnionShape) else (shape,)
    cls = value.kind.python_type
    fitting = [m for exactly in (True, False) for m in members if _takes(m, cls, exactly)]
    if not fitting:
        raise Refusal(TypeError(f"{label} takes {name_of(shape)}, not {value.kind}."))
    match shape:
        case shapes.UnionShape():
            chosen = fitting[0]
            words = [_words(c, m, value, label) if m is chosen else _zeros(m) for m in members]
            return [I64(members.index(chosen)), *(word for each in words for word in each)]
        case shapes.NumberShape() if shape.cls is Entity:
            return [possible_entity(c, label, value)]
        case shapes.NumberShape():
            return [c.to_word(for_leaf(c, np.dtype(shape.cls), label, value))]
        case shapes.TupleShape():
            items = value.kind.unpack(c, value, len(shape.items))
            if len(items) != len(shape.items):
                raise Refusal(
                    TypeError(f"{label} takes {len(shape.items)} items, not {len(items)}.")
                )
            pairs = zip(shape.items, items, strict=True)
            return [word for inner, item in pairs for word in to_words(c, inner, item, label)]
        case shapes.TextShape():
            return [
                value.only if value.kind == TEXT else value.kind.attribute(c, value, "value").only
            ]
        case shapes.ObjectShape():
            return [_object(c, shape, value, label)]
    return [c.to_word(part) for part in value.parts]


def _object(c: Code, shape: Shape, value: Value, label: str) -> Llvm:
    kind = value.kind
    if isinstance(kind, HolderKind) and kind == holder_for(shape, kind.keeper, label):
        return value.parts[0]
    draft = holder_for(shape, COUNTED, label)
    if isinstance(draft, ShapedInstance):
        assert isinstance(shape, shapes.InstanceShape)
        words = [
            word
            for name, inner in shape.attributes.items()
            for word in to_words(c, inner, kind.attribute(c, value, name), f"{draft}.{name}")
        ]
        whole = ShapedSlot(shapes.TupleShape(tuple(shape.attributes.values())))
        made = Value(draft, (c.new_object("new_instance", *layout_of(whole.words(c))),))
        whole.put(c, made, c.offset(made.only, LAYOUT["Object"]), words)
        return made.only
    assert isinstance(draft, ListKind | DictKind | OrderedSet)
    made = draft.new(c, kind.length(c, value))
    if isinstance(kind, ListKind) and kind.cls is collections.deque:
        c.set_member(made.parts[0], "List.limit", c.member(value.parts[0], "List.limit", I64))
    if isinstance(kind, Fixed) and isinstance(draft, ListKind):
        for item in kind.unpack(c, value, None):
            draft.call_append(c, made, item)
    elif isinstance(draft, ListKind):
        c.run(list_prelude.fill, made, value)
    else:
        c.run(
            dict_prelude.fill if isinstance(draft, DictKind) else dict_prelude.add_all, made, value
        )
    return made.parts[0]
