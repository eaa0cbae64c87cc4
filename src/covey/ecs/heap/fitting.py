"""What storing a value in a native field converts, such as an int where a float is due."""

import copy
import dataclasses
import operator
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any, cast

import numpy as np

from covey.ecs.entity import Entity
from covey.ecs.handle import UNNAMED, Handle
from covey.ecs.heap.shapes import (
    DictShape,
    EnumShape,
    HandleShape,
    InstanceShape,
    ListShape,
    NumberShape,
    Shape,
    TextShape,
    TupleShape,
    UnionShape,
    class_of,
)
from covey.reflect.absent import Absent
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.instances import FORMER_FIELDS
from covey.reflect.scalars import EnumDescriptor

_WIDER: dict[type, tuple[type, ...]] = {
    bool: (np.bool,),
    int: (int, np.integer, np.bool),
    Entity: (int, np.integer),
    float: (float, int, np.floating, np.integer, np.bool),
}


def fitted(shape: Shape, value: Any) -> Any:
    """An equal value of just the classes that the shape has. What cannot be made so stays."""
    match shape:
        case NumberShape(cls=cls) if isinstance(value, _WIDER[cls]):
            return _number(cls, value)
        case TextShape() if isinstance(value, str):
            return str.__str__(value)
        case EnumShape(cls=cls) if isinstance(value, cls):
            return cast(EnumDescriptor, DESCRIPTORS[cls]).current(value)
        case HandleShape() if isinstance(value, Absent):  # A save had no name for its asset.
            return Handle._of_path(UNNAMED)
        case UnionShape(members=members):
            return _member(members, value)
        case TupleShape(items=items, cls=cls) if isinstance(value, cls):
            is_whole = len(value) == len(items)
            return tuple.__new__(cls, map(fitted, items, value)) if is_whole else value
        case ListShape(item=item, cls=cls) if isinstance(value, cls):
            parts = [fitted(item, each) for each in value]
            return deque(parts, value.maxlen) if cls is deque else cls(parts)
        case DictShape():
            return _table(shape, value)
        case InstanceShape(cls=cls, attributes=attributes) if value.__class__ is cls:
            value = copy.copy(value)
            for name in getattr(cls, FORMER_FIELDS, ()):  # A reload sets these values aside.
                getattr(value, "__dict__", {}).pop(name, None)
            for name, part in attributes.items():
                object.__setattr__(value, name, fitted(part, getattr(value, name)))
    return value


def advice_for(value: Any, wanted: str) -> str:
    """How to get round the refusal of this value, where that is not plain."""
    if isinstance(value, defaultdict | Counter) and wanted == "dict":
        name = value.__class__.__name__
        return f"A dict would lack its defaults: annotate it as a {name}, or store dict(...)."
    is_subclass = any(base.__name__ == wanted for base in value.__class__.__mro__)
    if wanted.startswith("a defaultdict") or is_subclass or dataclasses.is_dataclass(value):
        return "To keep Python objects as they are, declare it with field(native=False)."
    return ""


def _number(cls: type, value: Any) -> Any:
    if cls is Entity:
        return Entity(operator.index(value)) if value > 0 and value is not True else value
    try:
        return cls(value)
    except OverflowError:
        return value


def _member(members: tuple[Shape, ...], value: Any) -> Any:
    """Its own class comes first, and then the narrowest that takes it."""
    order = {value.__class__: 0, bool: 1, int: 2, Entity: 4}
    for member in sorted(members, key=lambda each: order.get(class_of(each), 3)):
        if (made := fitted(member, value)).__class__ is class_of(member):
            return made
    return value


def _table(shape: DictShape, value: Any) -> Any:
    from covey.ecs.heap._runtime import FieldFrozenSet, FieldSet  # That module needs this one.

    cls = shape.cls
    if cls in (set, frozenset):
        ordered = FieldSet if cls is set else FieldFrozenSet
        is_set = isinstance(value, set | frozenset)
        return ordered(fitted(shape.key, each) for each in value) if is_set else value
    if value.__class__ not in (cls, dict, OrderedDict):
        return value
    pairs = {fitted(shape.key, key): fitted(shape.value, each) for key, each in value.items()}
    if cls is defaultdict:
        return defaultdict(getattr(value, "default_factory", shape.factory), pairs)
    return cls(pairs)
