"""Which annotations make a field native, and the shapes that they have."""

import dataclasses
import enum
import functools
import types
import typing
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from typing import Any, Literal, get_args, get_origin

from covey.ecs.entity import Entity
from covey.ecs.handle import Handle
from covey.ecs.heap.shapes import (
    NOTHING,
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
    VectorShape,
    class_of,
)
from covey.math import Color, Quat, Vec2, Vec3
from covey.reflect.annotations import union_members, unmarked
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.instances import InstanceDescriptor, NamedTupleDescriptor, attributes_set_by

_MOST_REFERENCE_WORDS = 64
_FACTORIES = (bool, int, float, str, list, dict, set, deque, Counter, Vec2, Vec3)
_HOOKS = ("__getattribute__", "__del__", "__new__", "__init_subclass__", "__deepcopy__")


class _NotNativeError(Exception):
    pass


def shape_of_field(annotation: Any) -> Shape | None:
    """None is for an annotation whose values must stay Python objects."""
    try:
        shape = _shape_of(annotation, ())
        _check_words([NumberShape(int), shape])
    except _NotNativeError:
        return None
    return shape


def _shape_of(annotation: Any, around: tuple[type, ...]) -> Shape:
    annotation = unmarked(annotation)
    if len(members := union_members(annotation)) > 1:
        return _union_of([_shape_of(each, around) for each in members])
    cls, given = get_origin(annotation) or annotation, get_args(annotation)
    if cls is None or cls is types.NoneType:
        return NOTHING
    if cls is str or (cls is Literal and all(type(each) is str for each in given)):
        return TextShape()
    if cls is Handle:
        return HandleShape()
    _require(isinstance(cls, type))
    if cls in (bool, int, float, Entity):
        return NumberShape(cls)
    if cls in (Vec2, Vec3, Quat, Color):
        return VectorShape(cls)
    if issubclass(cls, enum.Enum):
        _require(bool(DESCRIPTORS[cls].dtypes))
        return EnumShape(cls)
    if given:
        return _container_of(cls, given, around)
    return _class_with_fields(cls, around)


def _union_of(shapes: list[Shape]) -> Shape:
    flat = [each for shape in shapes for each in getattr(shape, "members", [shape])]
    members = sorted(dict.fromkeys(flat), key=lambda each: each != NOTHING)
    _require(len(set(map(class_of, members))) == len(members))  # A value's class tells which it is.
    return UnionShape(tuple(members)) if len(members) > 1 else members[0]


def _container_of(cls: type, given: tuple[Any, ...], around: tuple[type, ...]) -> Shape:
    is_open = cls is tuple and given[-1] is Ellipsis
    _require(cls in (list, deque, tuple, set, frozenset, dict, defaultdict, Counter))
    parts = [_shape_of(each, around) for each in (given[:-1] if is_open else given)]
    if cls is tuple and not is_open:
        return TupleShape(tuple(parts))
    parts += [NumberShape(int)] if cls is Counter else [NOTHING] if cls in (set, frozenset) else []
    if cls in (list, deque, tuple):
        _require(len(parts) == 1)
        _check_words(parts)
        return ListShape(parts[0], cls)
    _require(len(parts) == 2 and _is_hashed_by_value(parts[0]))
    _check_words([NumberShape(int), *parts])
    if cls is not defaultdict:
        return DictShape(parts[0], parts[1], cls)
    _require(not isinstance(parts[1], UnionShape) and class_of(parts[1]) in _FACTORIES)
    return DictShape(parts[0], parts[1], cls, class_of(parts[1]))


def _class_with_fields(cls: Any, around: tuple[type, ...]) -> Shape:
    descriptor = DESCRIPTORS[cls]
    _require(cls not in around)
    if isinstance(descriptor, NamedTupleDescriptor):
        _require(cls.__dictoffset__ == 0)
    else:
        _require(type(descriptor) is InstanceDescriptor and _is_plain_dataclass(descriptor))
    assert isinstance(descriptor, InstanceDescriptor | NamedTupleDescriptor)
    hints = descriptor.hints
    parts = {name: _shape_of(hints.get(name, Any), (*around, cls)) for name in descriptor.defaults}
    if isinstance(descriptor, NamedTupleDescriptor):
        return TupleShape(tuple(parts.values()), cls)
    _check_words(parts.values())
    return _instance_shape(cls, tuple(parts.items()))


def _is_plain_dataclass(descriptor: InstanceDescriptor) -> bool:
    """One that is compared by identity, or that watches its own life, must not be copied."""
    cls: Any = descriptor.cls
    has_metaclass = type(cls) is not type
    if not descriptor.is_dataclass or descriptor.base is not object or has_metaclass:
        return False
    bases = [each for each in cls.__mro__[:-1] if each is not typing.Generic]
    own = {name: member for each in reversed(bases) for name, member in vars(each).items()}
    is_watched = "__setattr__" in own and not cls.__dataclass_params__.frozen
    has_heirs = bool(_subclasses_of(cls))
    is_plain = own.keys().isdisjoint(_HOOKS) and not is_watched and not has_heirs
    return is_plain and cls.__eq__ is not object.__eq__ and not _sets_other_attributes(cls, own)


def _subclasses_of(cls: type) -> list[type]:
    """Without the one that passes for it in fields."""
    below: list[type] = type.__subclasses__(cls)
    return [each for each in below if each.__qualname__ != cls.__qualname__]


def _sets_other_attributes(cls: Any, members: dict[str, Any]) -> bool:
    """Whether an instance may have more than its fields, as far as its methods show."""
    known = {each.name for each in dataclasses.fields(cls)}
    known |= {name for name, member in members.items() if isinstance(member, property)}
    for member in members.values():
        if isinstance(member, functools.cached_property):
            return True
        functions = (member.fget, member.fset) if isinstance(member, property) else (member,)
        for function in (each for each in functions if isinstance(each, types.FunctionType)):
            if not attributes_set_by(function) <= known:
                return True
    return False


@functools.lru_cache(maxsize=4096)
def _instance_shape(cls: type, attributes: tuple[tuple[str, Shape], ...]) -> InstanceShape:
    """These compare by identity, so all fields get the same one."""
    return InstanceShape(cls, dict(attributes))


def _is_hashed_by_value(shape: Shape) -> bool:
    match shape:
        case TupleShape(items=parts) | UnionShape(members=parts):
            return all(map(_is_hashed_by_value, parts))
        case ListShape():
            return shape.cls is tuple and _is_hashed_by_value(shape.item)
        case DictShape():
            return shape.cls is frozenset
        case InstanceShape():
            is_frozen = shape.cls.__dataclass_params__.frozen
            is_whole = all(each.compare for each in dataclasses.fields(shape.cls))
            return (
                is_frozen and is_whole and all(map(_is_hashed_by_value, shape.attributes.values()))
            )
    return shape != NOTHING


def _check_words(element: Iterable[Shape]) -> None:
    words = [word for each in element for word in each.words]
    _require(not any(words[_MOST_REFERENCE_WORDS:]))


def _require(condition: bool) -> None:
    if not condition:
        raise _NotNativeError
