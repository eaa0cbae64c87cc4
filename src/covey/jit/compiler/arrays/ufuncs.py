"""Operations on each element, with NumPy's promotion, broadcasting and casting."""

import operator as operators
from collections import abc
from functools import partial
from typing import Any

import numpy as np

from covey.jit import array_faults, faults
from covey.jit.compiler.arrays import elements
from covey.jit.compiler.arrays.conversion import is_nested, view_of, with_arrays
from covey.jit.compiler.arrays.views import (
    BOOLS,
    INDICES,
    TAG,
    ArrayKind,
    ArrayView,
    Dtype,
    checked_dtype,
    in_rows,
    kind_like,
    new_array,
    one_of,
)
from covey.jit.compiler.arrays.walking import (
    apart_from,
    as_dtype,
    common_shape,
    copy_into,
    copy_of,
    does_not_fit,
    each_index,
    numpy_loop,
    scalar,
    walk,
)
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, I8, I64, NEVER, NONE, Llvm, Value
from covey.jit.compiler.numbers import (
    COMPARISONS,
    Number,
    as_number,
    boolean,
    integer,
    is_outside,
    to_int,
)
from covey.jit.refusal import Refusal

OPERATORS: dict[Any, Any] = {
    operators.add: np.add,
    operators.sub: np.subtract,
    operators.mul: np.multiply,
    operators.truediv: np.divide,
    operators.floordiv: np.floor_divide,
    operators.mod: np.remainder,
    operators.pow: np.power,
    operators.and_: np.bitwise_and,
    operators.or_: np.bitwise_or,
    operators.xor: np.bitwise_xor,
    operators.lshift: np.left_shift,
    operators.rshift: np.right_shift,
    operators.eq: np.equal,
    operators.ne: np.not_equal,
    operators.lt: np.less,
    operators.le: np.less_equal,
    operators.gt: np.greater,
    operators.ge: np.greater_equal,
    operators.neg: np.negative,
    operators.pos: np.positive,
    operators.abs: np.absolute,
    operators.invert: np.invert,
}
_SYMBOLS = {OPERATORS[operator]: symbol for operator, symbol in COMPARISONS.items()}
_LOGICAL = (np.logical_and, np.logical_or, np.logical_xor)
# Their loops take another routine for a negative stride, or for an operand that is constant.
_SWAYED_BY_STRIDES = """
    arccos arccosh arcsin arcsinh arctan arctan2 arctanh cbrt clip cos cosh exp exp2 expm1 fmax fmin
    log log10 log1p log2 power sin sinh tan tanh
""".split()  # noqa: SIM905
_FEWEST_ROWS, _LONGEST_ROW = 5, 1600  # with which NumPy is sure to gather rows in a buffer
# For a scalar, these have an instruction with the very same result.
_INSTRUCTIONS = {
    np.sqrt: "sqrt",
    np.absolute: "fabs",
    np.floor: "floor",
    np.ceil: "ceil",
    np.trunc: "trunc",
    np.rint: "roundeven",
}


def operate(c: Code, operator: Any, left: Value, right: Value, out: Value | None) -> Value | None:
    if NONE.kind in (left.kind, right.kind) and operator in (operators.eq, operators.ne):
        raise Refusal("NumPy would compare each element with None. Use `is None`.")
    for each in (left, right):
        declines = getattr(each.kind.python_type, "__array_ufunc__", True) is None
        if declines or not (is_nested(each.kind) or as_number(c, each)):
            return None
    if (
        operator is operators.pow
        and isinstance(left.kind, ArrayKind)
        and right.kind.python_type is int
    ):
        if left.kind.dtype == BOOLS:
            raise Refusal("The type of a bool array's power depends on the exponent. Use astype.")
        if right.known == 2:
            return apply(c, np.square, left, out=out)
    return apply(c, OPERATORS[operator], left, right, out=out)


def weak_dtype(c: Code, value: Value) -> Any:
    """Python's own numbers take the type of the other operands, and are given as their class."""
    if isinstance(value.kind, ArrayKind):
        return value.kind.dtype
    if value.kind.python_type in (int, float):
        return value.kind.python_type
    number = as_number(c, value)
    return (
        elements.dtype_of(number.kind)
        if number and isinstance(number.kind, Number)
        else view_of(c, value).dtype
    )


def operand(c: Code, value: Value, dtype: Dtype) -> ArrayView:
    is_weak = value.kind.python_type in (int, float)
    return scalar(c, dtype, value) if is_weak else as_dtype(c, view_of(c, value), dtype)


def apply(c: Code, ufunc: Any, *values: Value, out: Value | None = None) -> Value:
    if out is not None and not isinstance(out.kind, ArrayKind):
        raise Refusal(TypeError("return arrays must be of ArrayType"))
    return with_arrays(c, lambda *each: _apply(c, ufunc, each, out), *values)


def _apply(c: Code, ufunc: Any, values: abc.Sequence[Value], out: Value | None) -> Value:
    target = None if out is None else ArrayView.of(out)
    if target is not None:
        target.check_writable(c)
    given = [weak_dtype(c, each) for each in values]
    if ufunc in _LOGICAL:
        values = [
            v if isinstance(v.kind, ArrayKind) else boolean(v.kind.truth(c, v)) for v in values
        ]
        given = [BOOLS] * 2
    elif ufunc in _SYMBOLS and all(np.dtype(each).kind in "biu" for each in given):
        ndims = [isinstance(each.kind, ArrayKind) for each in values]
        if target is None and sum(ndims) == 1 and given[ndims.index(True)] != BOOLS:
            return _compare_with_integer(c, ufunc, values, ndims.index(False))
        given = [np.dtype(each) for each in given]
    dtypes = resolved(ufunc, given, target.dtype if target else None)
    views = [operand(c, value, dtype) for value, dtype in zip(values, dtypes, strict=False)]
    if target is not None and values[0] is out and views[0].dtype == target.dtype:
        views[0] = target
    spare = None if target or ufunc is np.power else _spare_operand(c, values, views, dtypes[-1])
    result = run(c, ufunc, views, dtypes[-1], target, spare)
    return NEVER if result is None else out or result.result(c)


def resolved(ufunc: Any, given: abc.Sequence[Any], out: Dtype | None = None) -> list[Dtype]:
    """The types of the loop that NumPy chooses."""
    if not any(isinstance(each, np.dtype) for each in given):
        given = [np.dtype(each) for each in given]
    try:
        return [*map(checked_dtype, ufunc.resolve_dtypes((*given, out)))]
    except TypeError as error:
        raise Refusal(TypeError(str(error))) from None


def run(
    c: Code,
    ufunc: Any,
    views: abc.Sequence[ArrayView],
    dtype: Dtype,
    target: ArrayView | None = None,
    spare: ArrayView | None = None,
) -> ArrayView | None:
    """The operands have the types of the loop, and `dtype` is that of its output."""
    if target is None:
        result = _room_for(c, dtype, views, spare)
    else:
        fault = (array_faults.output_shape, *(each.shape_value for each in (*views, target)))
        if any(each.ndim > target.ndim for each in views):
            c.fail(*fault, raises=ValueError)
            return None
        c.fail_if(
            c.any(*(does_not_fit(c, v, target.shape) for v in views)), *fault, raises=ValueError
        )
        result = target if target.dtype == dtype else new_array(c, dtype, target.shape)
        if result is target:
            views = [v if v is target else apart_from(c, v, target) for v in views]
    if ufunc is np.power and dtype.kind == "i":
        _check_exponents(c, views[1], result)
    if not result.ndim and ufunc in _INSTRUCTIONS and dtype.kind == "f":
        c.store(
            result.data, c.intrinsic(_INSTRUCTIONS[ufunc], views[0].load(c, views[0].data)), TAG
        )
        return result
    loop = numpy_loop(c, ufunc, [*(each.dtype for each in views), dtype])
    views = [each.stretched(c, result.shape) if each.ndim else each for each in views]
    if dtype.kind == "f" and result.ndim > 1 and ufunc.__name__ in _SWAYED_BY_STRIDES:
        views = _as_buffered(c, ufunc, views, target)
    walk(
        c, loop, *(each if each.ndim else each.stretched(c, result.shape) for each in views), result
    )
    if target is not None and result is not target:
        copy_into(c, target, result)
    return target or result


def _as_buffered(
    c: Code, ufunc: Any, views: abc.Sequence[ArrayView], target: ArrayView | None
) -> list[ArrayView]:
    """Where the loop would notice that NumPy gathers an operand's rows, they are gathered here."""
    advice = (
        f"The last bit of np.{ufunc.__name__} depends on how NumPy goes through a reversed or "
        "broadcast array. Give it whole arrays, such as copies."
    )

    def is_noticed(view: ArrayView, may_be_constant: bool) -> Llvm:
        row, is_one_row = view.as_one_row(c)
        is_unusual = c.compare("<=" if may_be_constant else "<", row.strides[0], 0)
        return c.all(c.b.not_(is_one_row), is_unusual)

    def gathered(view: ArrayView) -> ArrayView:
        sizes = (
            c.compare(">=", view.shape[0], _FEWEST_ROWS),
            c.compare("<=", view.shape[1], _LONGEST_ROW),
        )
        c.fail_if(c.b.not_(c.all(BIT(view.ndim == 2), *sizes)), faults.beyond_reach, advice)
        return copy_of(c, view)

    if target is not None:
        c.fail_if(is_noticed(target, False), faults.beyond_reach, advice)
    has_shortcut = ufunc.__name__ in ("clip", "power")
    return [
        one_of(c, is_noticed(v, has_shortcut and at > 0), partial(gathered, v), v) if v.ndim else v
        for at, v in enumerate(views)
    ]


def _spare_operand(
    c: Code, values: abc.Sequence[Value], views: abc.Sequence[ArrayView], dtype: Dtype
) -> ArrayView | None:
    """One that was made for this operation, as `a + b` is in `a + b + c`."""
    from covey.jit.compiler.operations import combine

    operation, ndim = c.operation, max(view.ndim for view in views)
    for value, view in zip(values, views, strict=True):
        is_converted = isinstance(value.kind, ArrayKind) and value.kind.dtype != view.dtype
        if is_converted and (view.ndim, view.dtype) == (ndim, dtype):
            return view
    # A comparison of tuples goes on to use their items.
    if not operation or operation.rule is not combine or operation.data["operator"] in COMPARISONS:
        return None
    for name, value, view in zip(operation.operands, values, views, strict=False):
        is_last_use = name in operation.dying and str(name)[0] == "%"
        is_held = c.graph is not None and name not in c.graph.parameters
        is_alike = (view.ndim, view.dtype) == (ndim, dtype) and isinstance(value.kind, ArrayKind)
        if is_last_use and is_held and is_alike and view.kind.is_owned:
            return view
    return None


def _room_for(
    c: Code, dtype: Dtype, views: abc.Sequence[ArrayView], spare: ArrayView | None
) -> ArrayView:
    """Reusing an operand that nothing else refers to keeps large arrays in the cache."""
    shape = common_shape(c, views)
    if spare is None:
        return new_array(c, dtype, shape, views)
    count = c.variable(I64, 0)
    with c.b.if_then(c.b.not_(c.is_null(spare.owner))):
        c.b.store(c.load(spare.owner, I64, "count"), count)
    fits = map(c.compare, ["=="] * len(shape), shape, spare.shape)
    is_free = c.all(c.compare("==", c.b.load(count), 1), spare.is_contiguous(c), *fits)
    room = one_of(c, c.b.not_(is_free), lambda: new_array(c, dtype, shape), spare)
    return in_rows(c, kind_like(dtype, len(shape), views), room.owner, room.data, shape)


def computed(c: Code, ufunc: Any, *views: ArrayView) -> ArrayView:
    """For operands that all have the type of the result."""
    result = run(c, ufunc, views, views[0].dtype)
    assert result is not None
    return result


def _check_exponents(c: Code, exponents: ArrayView, result: ArrayView) -> None:
    """NumPy's loop would ask the interpreter to raise."""
    error = ValueError("Integers to negative integer powers are not allowed.")
    with c.b.if_then(c.compare("!=", result.size(c), 0)), each_index(c, exponents.shape) as indices:
        c.fail_if(c.compare("<", exponents.load(c, exponents.address(c, indices)), 0), error)


def _compare_with_integer(c: Code, ufunc: Any, values: abc.Sequence[Value], position: int) -> Value:
    """In the array's own type. A number beyond it compares with all elements as with 0."""
    array, number = ArrayView.of(values[1 - position]), to_int(c, values[position])
    is_beyond = is_outside(c, array.dtype, number)
    views, numbers = [array, array], [I64(0), I64(0)]
    views[position] = scalar(c, array.dtype, integer(c.b.select(is_beyond, I64(0), number)))
    numbers[position] = number
    result = run(c, ufunc, views, BOOLS)
    assert result is not None
    if array.dtype != INDICES:
        with c.b.if_then(is_beyond, likely=False):
            answer = c.b.zext(c.compare(_SYMBOLS[ufunc], *numbers), I8)
            c.plain_call("llvm.memset.p0.i64", None, result.data, answer, result.size(c), BIT(0))
    return result.result(c)
