"""NumPy's functions of each element."""

from functools import cache, partial
from typing import Any

import numpy as np

from covey.jit import faults
from covey.jit.compiler.arrays import ufuncs
from covey.jit.compiler.arrays.conversion import view_of, with_arrays
from covey.jit.compiler.arrays.views import BOOLS, ArrayKind, new_array
from covey.jit.compiler.arrays.walking import InnerLoop, as_dtype, common_shape, own_loop, walk
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import Emitter
from covey.jit.compiler.kinds import BIT, F64, I64, NONE, POINTER, Llvm, Value
from covey.jit.compiler.numbers import integer, number_constant, real, to_int
from covey.jit.compiler.registry import compiles
from covey.jit.numpy_loops import ufunc_named
from covey.jit.refusal import Refusal

# The loops of the others may need the interpreter, or have types that compiled code lacks.
_UFUNCS = """
    arccos arccosh arcsin arcsinh arctan arctan2 arctanh cbrt ceil copysign cos cosh deg2rad degrees
    exp exp2 expm1 fabs floor fmax fmin fmod gcd heaviside hypot isfinite isinf isnan log log10
    log1p log2 logical_and logical_not logical_or logical_xor maximum minimum rad2deg radians rint
    sign signbit sin sinh sqrt square tan tanh trunc
"""
_EXACT_POWERS = 22  # of ten


def _call(ufunc: Any, c: Code, /, *operands: Value, out: Value = NONE) -> Value:
    if len(operands) == ufunc.nargs and out.kind == NONE.kind:
        operands, out = operands[:-1], operands[-1]
    if len(operands) != ufunc.nin:
        takes = f"takes from {ufunc.nin} to {ufunc.nargs} positional arguments"
        raise Refusal(TypeError(f"{ufunc.__name__}() {takes} but {len(operands)} were given"))
    return ufuncs.apply(c, ufunc, *operands, out=None if out.kind == NONE.kind else out)


for _ufunc in (*ufuncs.OPERATORS.values(), *map(ufunc_named, _UFUNCS.split())):
    compiles(_ufunc)(partial(_call, _ufunc))


@compiles(np.clip)
def _clip(
    c: Code,
    a: Value,
    a_min: Value = NONE,
    a_max: Value = NONE,
    out: Value = NONE,
    *,
    min: Value = NONE,
    max: Value = NONE,
) -> Value:
    low, high = (b if a.kind == NONE.kind else a for a, b in ((a_min, min), (a_max, max)))

    def clip(value: Value) -> Value:
        view = view_of(c, value)
        value = value if view.ndim else view.result(c)  # Even a number of Python's has a dtype.
        bounds = [_within(c, view.dtype, b, name) for b, name in ((low, "smax"), (high, "smin"))]
        given = [each for each in bounds if each.kind != NONE.kind]
        one_sided = np.minimum if low.kind == NONE.kind else np.maximum
        ufunc = [np.positive, one_sided, ufunc_named("clip")][len(given)]
        return _call(ufunc, c, value, *given, out=out)

    return with_arrays(c, clip, a)


def _within(c: Code, dtype: Any, bound: Value, choose: str) -> Value:
    """A bound of Python's that is beyond an integer type has no effect."""
    if dtype.kind not in "iu" or bound.kind.python_type is not int:
        return bound
    limits = np.iinfo(dtype)
    limit = limits.min if choose == "smax" else min(limits.max, 2**63 - 1)
    return integer(c.intrinsic(choose, to_int(c, bound), I64(limit)))


@cache
def _where_checks() -> bool:
    """Newer versions refuse an int that does not fit the other choice. Older ones wrap it."""
    try:
        np.where(True, np.uint8(0), 256)
    except OverflowError:
        return True
    return False


@compiles(np.where)
def _where(c: Code, condition: Value, /, *choices: Value) -> Value:
    if not choices:
        return c.run(np.nonzero, condition)
    if len(choices) != 2:
        raise Refusal(ValueError("either both or neither of x and y should be given"))

    def select(e: Emitter, flag: Llvm, is_true: Llvm, then: Llvm, otherwise: Llvm) -> Llvm:
        return e.b.select(e.compare("!=", is_true, 0), then, otherwise)

    def where(mask: Value, *values: Value) -> Value:
        if not any(isinstance(each.kind, ArrayKind) for each in (mask, *values)):
            raise Refusal(
                "Of single numbers, np.where makes an array of no dimensions. Write `x if test "
                "else y`."
            )
        given = [ufuncs.weak_dtype(c, each) for each in values]
        dtype = np.result_type(*(each if isinstance(each, np.dtype) else each() for each in given))
        views = [
            ufuncs.operand(c, v, t)
            if v is not mask and _where_checks()
            else as_dtype(c, view_of(c, v), t)
            for v, t in zip((mask, *values), (BOOLS, dtype, dtype), strict=True)
        ]
        result = new_array(c, dtype, common_shape(c, views), views)
        fixed = {at for at, view in enumerate(views) if not view.ndim}
        loop = own_loop(c, f"where{sorted(fixed)}", [BOOLS, dtype, dtype, dtype], select, fixed)
        walk(
            c,
            InnerLoop(loop, POINTER(None)),
            *(v.stretched(c, result.shape) for v in views),
            result,
        )
        return result.result(c)

    return with_arrays(c, where, condition, *choices)


@compiles(np.round, np.around)
def _round(c: Code, a: Value, decimals: Value = number_constant(0)) -> Value:  # noqa: B008
    digits = to_int(c, decimals)

    def rounded(value: Value) -> Value:
        view = view_of(c, value)
        value = value if view.ndim else view.result(c)
        if view.dtype.kind != "f":
            if view.dtype.kind == "b" or view.ndim:
                raise Refusal(f"There is nothing to round in {value.kind}. Leave the call out.")
            advice = "Compiled code cannot round NumPy's integers to tens. Use round(int(...), n)."
            c.fail_if(c.compare("<", digits, 0), faults.beyond_reach, advice)
            return value
        if decimals.known == 0:
            return c.run(np.rint, value)
        size = c.intrinsic("abs", digits, BIT(0))
        advice = f"Compiled code rounds NumPy's numbers to at most {_EXACT_POWERS} digits."
        c.fail_if(c.b.icmp_unsigned(">", size, I64(_EXACT_POWERS)), faults.beyond_reach, advice)
        factor = real(c.external("pow", F64, F64(10.0), c.b.sitofp(size, F64), pure=True))

        def scaled(there: Any, back: Any) -> Value:
            return c.run(back, c.run(np.rint, c.run(there, value, factor)), factor)

        up, down = partial(scaled, np.multiply, np.divide), partial(scaled, np.divide, np.multiply)
        if isinstance(decimals.known, int):
            return down() if decimals.known < 0 else up()
        return c.either(c.compare("<", digits, 0), down, up)

    return with_arrays(c, rounded, a)
