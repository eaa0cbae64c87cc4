"""Conversion between Python numbers and leaves."""

import cython
import numpy as np
from cython import cast, p_char, p_double, p_float, pointer
from cython.cimports.cpython.float import PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow, PyLong_Check
from cython.cimports.cpython.number import PyIndex_Check, PyNumber_Index
from cython.cimports.libc.stdint import (
    int8_t,
    int16_t,
    int32_t,
    int64_t,
    uint8_t,
    uint16_t,
    uint32_t,
)
from cython.cimports.libc.string import memcpy

from covey.ecs import mistakes

if not cython.compiled:
    from .schema import Leaf


@cython.cfunc
@cython.inline
def load_leaf(leaf: Leaf, place: p_char) -> object:
    if leaf.is_float:
        return cast(p_float, place)[0] if leaf.size == 4 else cast(p_double, place)[0]
    if leaf.size == 8:
        return cast(pointer[int64_t], place)[0]
    if leaf.is_bool:
        return place[0] != 0
    if leaf.lowest < 0:
        if leaf.size == 4:
            return cast(pointer[int32_t], place)[0]
        if leaf.size == 2:
            return cast(pointer[int16_t], place)[0]
        return cast(pointer[int8_t], place)[0]
    if leaf.size == 4:
        return cast(pointer[uint32_t], place)[0]
    if leaf.size == 2:
        return cast(pointer[uint16_t], place)[0]
    return cast(pointer[uint8_t], place)[0]


@cython.cfunc
@cython.inline
def store_leaf(leaf: Leaf, place: p_char, value: object) -> cython.int:
    """Check and convert. This can run a user's code, so `place` must not be in a table."""
    if leaf.is_float:
        real: cython.double = (
            PyFloat_AS_DOUBLE(value) if PyFloat_CheckExact(value) else as_real(leaf, value)
        )
        if leaf.size == 4:
            cast(p_float, place)[0] = cast(cython.float, real)
        else:
            cast(p_double, place)[0] = real
        return 0
    whole: int64_t = as_whole(leaf, value)
    if leaf.size == 8:
        cast(pointer[int64_t], place)[0] = whole
    elif leaf.size == 4:
        cast(pointer[uint32_t], place)[0] = cast(uint32_t, whole)
    elif leaf.size == 2:
        cast(pointer[uint16_t], place)[0] = cast(uint16_t, whole)
    else:
        cast(pointer[uint8_t], place)[0] = cast(uint8_t, whole)
    return 0


@cython.cfunc
def as_real(leaf: Leaf, value: object) -> cython.double:
    if not PyLong_Check(value) and not isinstance(value, (float, np.floating, np.integer, np.bool)):
        raise mistakes.wrong_type(leaf.label, "a number", value)
    try:
        return value
    except OverflowError:
        raise mistakes.too_large_for_float(leaf.label) from None


@cython.cfunc
def as_whole(leaf: Leaf, value: object) -> int64_t:
    if leaf.is_bool:
        if value is not True and value is not False and not isinstance(value, np.bool):
            raise mistakes.wrong_type(leaf.label, "True or False", value, "Use bool(...).")
        return 1 if value else 0
    if not PyLong_Check(value):
        if isinstance(value, np.bool):
            return 1 if value else 0
        if not PyIndex_Check(value) or isinstance(value, np.ndarray):
            raise mistakes.not_whole(leaf.label, value)
        value = PyNumber_Index(value)
    overflow: cython.int = 0
    whole: int64_t = PyLong_AsLongLongAndOverflow(value, cython.address(overflow))
    if overflow or whole < leaf.lowest or whole > leaf.highest:
        raise mistakes.out_of_range(leaf.label, leaf.lowest, leaf.highest, value)
    return whole


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def copy_leaf(target: p_char, source: p_char, size: cython.int) -> cython.void:
    # With a constant size, each of these is a single move.
    if size == 4:
        memcpy(target, source, 4)
    elif size == 8:
        memcpy(target, source, 8)
    elif size == 1:
        memcpy(target, source, 1)
    else:
        memcpy(target, source, 2)
