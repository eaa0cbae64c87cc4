"""`math.fsum` and `statistics`. A sum is kept exactly, as digits of 32 bits, and rounded once."""

import math
from collections import Counter
from typing import Any

from covey.jit.compiler.prelude import wrapping
from covey.jit.compiler.prelude.intrinsics import beyond_reach, check_for_mean, lack_data

_POINT = 1184  # The place of the bit that is worth 1. The digits under the least float are spare.
_DIGITS = 72
_LEAST_PLACE = _POINT - 1074
_LOW_BITS = 0xFFFFFFFF


@wrapping
def _add(digits: list[int], whole: int, place: int) -> None:
    """Add `whole * 2**place`. The carries wait until the end."""
    at, shift = place >> 5, place & 31
    low, high = (whole & _LOW_BITS) << shift, whole >> 32 << shift
    digits[at] += low & _LOW_BITS
    digits[at + 1] += (low >> 32) + (high & _LOW_BITS)
    digits[at + 2] += high >> 32


def _add_float(digits: list[int], x: float) -> None:
    fraction, exponent = math.frexp(x)
    _add(digits, int(fraction * 2.0**53), exponent - 53 + _POINT)


@wrapping
def _carry(digits: list[int], sign: int) -> int:
    """Multiply by the sign, and bring each digit in range. What is left over is 0 or -1."""
    carried = 0
    for at in range(_DIGITS):
        carried += digits[at] * sign
        digits[at] = carried & _LOW_BITS
        carried >>= 32
    return carried


@wrapping
def _quotient(digits: list[int], divisor: int) -> float:
    """The nearest float, and of two the even one. The divisor is under 2**31."""
    is_negative = _carry(digits, 1) < 0
    if is_negative:
        _carry(digits, -1)
    top, rest = -1, 0
    for at in range(_DIGITS - 1, -1, -1):
        if divisor > 1 and (rest or digits[at]) and at >= top // 32 - 2:
            digits[at], rest = divmod(rest << 32 | digits[at], divisor)
        if top < 0 and digits[at]:
            top = 32 * at + digits[at].bit_length()
    half = max(top - 53, _LEAST_PLACE) - 1  # the place of the first bit that is rounded off
    at, shift = half >> 5, half & 31
    kept = digits[at] >> shift | digits[at + 1] << 32 - shift | digits[at + 2] << 32 << 32 - shift
    has_more = rest or digits[at] & (1 << shift) - 1 or any(digits[each] for each in range(at))
    whole = (kept >> 1) + (kept & 1 if has_more or kept & 2 else 0)
    size = math.ldexp(whole, half + 1 - _POINT)
    return -size if is_negative else size


def _sum_and_error(x: float, y: float) -> tuple[float, float]:
    total = x + y
    part = total - x
    return total, (x - (total - part)) + (y - part)


def fsum(seq: Any, /) -> float:
    """Two floats hold most sums exactly. What they cannot is kept in `crumbs`."""
    total, lost, size, infinities, special, crumbs = 0.0, 0.0, 0.0, 0.0, 0.0, []
    for item in seq:
        x = math.copysign(item, item)  # Unlike float(), this takes no text.
        if math.isfinite(x):
            total, error = _sum_and_error(total, x)
            lost, error = _sum_and_error(lost, error)
            if error:
                crumbs.append(error)
            size += abs(x)
        else:
            special += x
            infinities += x if math.isinf(x) else 0.0
    if size > 8e307:
        beyond_reach("In compiled code, the sizes of what fsum adds must add up to under 8e307.")
    if math.isnan(infinities):
        raise ValueError("-inf + inf in fsum")
    if special or not crumbs:
        return special or total + lost
    digits = [0] * _DIGITS
    for each in [total, lost, *crumbs]:
        _add_float(digits, each)
    return _quotient(digits, 1)


def fmean(data: Any) -> float:
    items = list(data)
    if not items:
        lack_data("fmean")
    return fsum(items) / len(items)


def mean(data: Any) -> Any:
    digits, count, whole_sum, has_floats, special = [0] * _DIGITS, 0, 0, False, 0.0
    for item in data:
        count += 1
        check_for_mean(item)
        if isinstance(item, int):
            whole_sum += int(item)
        elif math.isfinite(item):
            _add_float(digits, item)
            has_floats = True
        else:
            special += float(item)
    if count == 0:
        lack_data("mean")
    if special:
        return special
    if not has_floats:
        return whole_sum / count if whole_sum % count else whole_sum // count
    _add(digits, whole_sum, _POINT)
    return _quotient(digits, count)


def _in_order(data: Any) -> list[Any]:
    items = sorted(data)
    if not items:
        lack_data("median")
    return items


def median(data: Any) -> Any:
    items = _in_order(data)
    middle = len(items) // 2
    return items[middle] if len(items) % 2 else (items[middle - 1] + items[middle]) / 2


def median_low(data: Any) -> Any:
    items = _in_order(data)
    return items[(len(items) - 1) // 2]


def median_high(data: Any) -> Any:
    items = _in_order(data)
    return items[len(items) // 2]


def mode(data: Any) -> Any:
    counts = Counter(iter(data))
    if not counts:
        lack_data("mode")
    return max(counts, key=lambda each: counts[each])
