"""`copy.deepcopy`."""

import copy
import enum
import types
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.ecs.handle import Handle
from covey.jit.compiler.closures import BoundMethod
from covey.jit.compiler.code import Code
from covey.jit.compiler.dicts import DictKind
from covey.jit.compiler.holders import HolderKind
from covey.jit.compiler.instances import ObjectKind, new_instance
from covey.jit.compiler.kinds import I64, NEVER, POINTER, Kind, Value
from covey.jit.compiler.library.objects import Partial
from covey.jit.compiler.lists import ListKind, new_list
from covey.jit.compiler.numbers import integer
from covey.jit.compiler.prelude import copying, intrinsics
from covey.jit.compiler.records import RecordKind
from covey.jit.compiler.registry import compiled_as, compiles
from covey.jit.compiler.sets import new_set
from covey.jit.compiler.tuples import Tuple, make_tuple
from covey.jit.refusal import Refusal
from covey.math.value import Floats

_VALUES = (types.NoneType, int, float, str, range, np.generic, enum.Enum, Floats, Handle)
_DEFINITIONS = (type, types.FunctionType, types.BuiltinFunctionType)
_HOOKS = ("deepcopy", "reduce", "reduce_ex", "getstate", "setstate")

compiled_as({copy.deepcopy: copying.deepcopy})


def _empty_like(c: Code, source: Value) -> tuple[Value, Any]:
    """And the function that fills it. A copy of a copy has the same kind, so inference ends."""
    kind = source.kind
    if isinstance(kind, ListKind):
        size = kind.length(c, source)
        made = kind.new(c, size) if kind.keeper.is_counted else new_list(c, kind.cls, size, kind)
        if kind.cls is deque:
            c.set_member(made.only, "List.limit", c.member(source.parts[0], "List.limit", I64))
        return made, copying.fill_list
    if kind.python_type is set:
        return new_set(c, set), copying.fill_set
    if isinstance(kind, DictKind) and kind.cls is not types.MappingProxyType:
        if kind.keeper.is_counted:
            return kind.new(c, kind.length(c, source), *source.parts[1:]), copying.fill_dict
        with c.at_site(((copy.deepcopy, kind), None)):
            return kind.call__new(c, source), copying.fill_dict
    if isinstance(kind, ObjectKind):
        if hooks := [name for name in _HOOKS if kind.hook(name)]:
            raise Refusal(f"Compiled code cannot deep-copy {kind}, which has a __{hooks[0]}__.")
        return new_instance(c, kind.cls), copying.fill_instance
    if kind.python_type is np.ndarray:
        raise Refusal("Compiled code cannot deep-copy an array. Call its copy().")
    raise kind.cannot("deep-copy")


def _has_objects(kind: RecordKind) -> bool:
    return any(field.type.has_object and not field.cell for field in kind.schema.fields)


def _is_its_own_copy(kind: Kind) -> bool:
    is_method = isinstance(kind, BoundMethod | Partial)
    return not is_method and issubclass(kind.python_type or object, _VALUES + _DEFINITIONS)


@compiles(intrinsics.deep_copy)
def _deep_copy(c: Code, source: Value, memo: Value) -> Value:
    kind = source.kind
    if _is_its_own_copy(kind):
        return source
    if isinstance(kind, Tuple):
        items = [c.run(intrinsics.deep_copy, each, memo) for each in kind.split(source)]
        return make_tuple(items, kind.python_type)
    if kind.python_type is frozenset:
        return c.run(copying.copy_frozenset, source, memo)
    address = kind.identity(c, source)
    if isinstance(kind, RecordKind) and not _has_objects(kind):
        if address is not None:
            c.run(copying.check_unshared, source, integer(c.to_word(address)), memo)
        return c.run(copy.copy, source)
    with c.at_site(((copy.deepcopy,), None)):
        made, fill = _empty_like(c, source)
    assert isinstance(kind, HolderKind)
    if address is None:  # A tuple whose length is known at run time.
        return NEVER if c.run(fill, source, made, memo).kind == NEVER.kind else made
    # What the kernel made has one layout, however it is reached.
    layout = 0 if kind.keeper.is_counted else id(c.unit.cells[copy.deepcopy, kind])
    numbers = integer(c.to_word(address)), c.constant(layout)
    return c.run(copying.filled_once, source, made, *numbers, memo, c.constant(fill))


@compiles(intrinsics.copy_attributes)
def _copy_attributes(c: Code, source: Value, made: Value, memo: Value) -> None:
    assert isinstance(source.kind, ObjectKind)
    source.kind.copy_into(c, source, made, lambda item: c.run(intrinsics.deep_copy, item, memo))


@dataclass(frozen=True)
class Untyped(Kind):
    types = (POINTER,)
    counted = (0,)


@compiles(intrinsics.untyped)
def _untyped(c: Code, value: Value) -> Value:
    return Value(Untyped(), (value.parts[value.kind.counted[0]],))


@compiles(intrinsics.like)
def _like(c: Code, model: Value, reference: Value) -> Value:
    return Value(model.kind, (reference.only, *model.parts[1:]))
