"""Converting single numbers to the elements of arrays."""

import numpy as np

from covey.jit import array_faults
from covey.jit.compiler.arrays.views import Dtype
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import Emitter
from covey.jit.compiler.kinds import F64, I8, I64, Llvm, Value
from covey.jit.compiler.numbers import (
    Number,
    float_to_int,
    integer,
    is_outside,
    needs_number,
    number_kind,
    real,
    stored_type,
    to_float,
    to_int,
    to_stored,
)


def dtype_of(number: Number) -> Dtype:
    """That of an array which NumPy makes of such a number."""
    is_whole = not (number.is_numpy or number.is_float or number.is_bool)
    return np.dtype(np.int64 if is_whole else np.dtype(number.cls).name)


def stored(c: Code, dtype: Dtype, value: Value) -> Llvm:
    """As NumPy assigns to an element: a float is cut off, and an integer must fit."""
    number = needs_number(c, value, f"An element of an array of {dtype}")
    kind = number_kind(number)
    if dtype.kind == "b":
        return to_stored(c, dtype, kind.truth(c, number))
    if dtype.kind == "f":
        if dtype == np.float32 and kind.is_numpy and not kind.is_float:
            return c.b.sitofp(to_int(c, number), stored_type(dtype))
        return to_stored(c, dtype, to_float(c, number))
    if kind.is_float:
        x = number.only
        fits = c.all(c.compare(">=", x, -(2.0**63)), c.compare("<", x, 2.0**63))
        c.fail_if(
            c.b.not_(fits), array_faults.array_store, dtype.name, real(x), raises=BaseException
        )
    whole = float_to_int(c, number.only) if kind.is_float else to_int(c, number)
    # NumPy casts its own scalars to an unsigned type without a check.
    if not (kind.is_numpy and dtype.kind == "u"):
        fault = (array_faults.array_store, dtype.name, integer(whole))
        c.fail_if(is_outside(c, dtype, whole), *fault, raises=OverflowError)
    return to_stored(c, dtype, whole)


def cast(e: Emitter, old: Dtype, new: Dtype, element: Llvm) -> Llvm:
    """As `astype` does. A float that becomes an integer is known to fit."""
    wanted = stored_type(new)
    if old == new:
        return element
    if "b" in (old.kind, new.kind):
        bit = e.compare("!=", element, 0)
        return e.b.uitofp(bit, wanted) if new.kind == "f" else e.b.zext(bit, wanted)
    if old.kind == "f" and new.kind != "f":
        return e.b.trunc(e.b.fptosi(element, I64), wanted)
    if new.kind == "f" and old.kind != "f":
        return (e.b.sitofp if old.kind == "i" else e.b.uitofp)(element, wanted)
    if new.itemsize < old.itemsize:
        return (e.b.fptrunc if new.kind == "f" else e.b.trunc)(element, wanted)
    return {"f": e.b.fpext, "i": e.b.sext, "u": e.b.zext}[old.kind](element, wanted)


def misfit(e: Emitter, new: Dtype, element: Llvm) -> Llvm:
    """A byte that says whether this float is beyond the integers of a type, or is NaN."""
    limits, x = np.iinfo(new), e.b.fpext(element, F64)
    low = (
        e.compare(">=", x, -(2.0**63))
        if limits.min == -(2**63)
        else e.compare(">", x, limits.min - 1.0)
    )
    high = e.compare("<", x, min(limits.max + 1.0, 2.0**63))
    return e.b.zext(e.b.not_(e.all(low, high)), I8)
