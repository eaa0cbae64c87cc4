"""The rules of what the prelude asks of the compiler."""

from collections import deque

from covey.jit import faults
from covey.jit.compiler import dispatch, loops
from covey.jit.compiler.code import Code
from covey.jit.compiler.dicts import new_dict
from covey.jit.compiler.instances import ObjectKind
from covey.jit.compiler.kinds import I64, Value
from covey.jit.compiler.lists import new_list
from covey.jit.compiler.numbers import Number, boolean, is_nan
from covey.jit.compiler.prelude import intrinsics
from covey.jit.compiler.registry import compiles, takes_unions
from covey.jit.compiler.sets import new_set
from covey.jit.compiler.tuples import Tuple


@compiles(intrinsics.new)
def _new(c: Code, given: Value, capacity: Value) -> Value:
    cls = given.kind.target  # type: ignore[attr-defined]
    if cls in (set, frozenset):
        return new_set(c, cls)
    return (new_list if cls in (list, deque, tuple) else new_dict)(c, cls, capacity.only)


@compiles(intrinsics.is_sequence)
def _is_sequence(c: Code, value: Value) -> Value:
    return c.constant(isinstance(value.kind, loops.Sequence))


@compiles(intrinsics.is_same_item)
@takes_unions
def _is_same_item(c: Code, first: Value, second: Value) -> Value:
    return boolean(dispatch.is_same_item(c, first, second))


@compiles(intrinsics.check_order)
def _check_order(c: Code, key: Value) -> None:
    if isinstance(key.kind, Tuple):
        for each in key.kind.split(key):
            c.run(intrinsics.check_order, each)
    elif isinstance(key.kind, Number) and key.kind.is_float:
        advice = "Compiled code cannot sort by a NaN, which has no place in the order."
        c.fail_if(is_nan(c, key.only), faults.beyond_reach, advice)


@compiles(intrinsics.beyond_reach)
def _beyond_reach(c: Code, message: Value) -> Value:
    return c.fail(faults.beyond_reach, message)


@compiles(intrinsics.compared_fields)
def _compared_fields(c: Code, value: Value) -> Value:
    assert isinstance(value.kind, ObjectKind)
    return value.kind.compared_fields(c, value)


@compiles(intrinsics.shown_fields)
def _shown_fields(c: Code, value: Value) -> Value:
    assert isinstance(value.kind, ObjectKind)
    return value.kind.shown_fields(c, value)


@compiles(intrinsics.go_round)
def _go_round(c: Code) -> None:
    c.burn(I64(1), may_be_endless=True)
