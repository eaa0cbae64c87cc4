"""Operations that are easier to write in Python than in IR. They are compiled like helpers."""

import math
import sys
from typing import Any

_SPLITTER = 2.0**27 + 1.0
_SMALLEST_NORMAL = sys.float_info.min
_RESCALES_SUBNORMALS = sys.version_info >= (3, 12)


def power(base: int, exponent: int) -> int:
    result = 1
    while exponent > 0:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result


def divide(m: int, n: int) -> float:
    """`m / n`, rounded once, for integers that a float cannot hold."""
    sign = -1.0 if (m < 0) != (n < 0) else 1.0
    if m == 0:
        return sign * 0.0
    if n == 1 or n == -1:
        return float(m) * n
    # The lowest integer has no positive twin, so the long division is done below zero.
    top, bottom = -abs(m), -abs(n)
    quotient, rest, scale = top // bottom, top % bottom, sign
    while quotient < 2**55:
        quotient, scale = quotient * 2, scale * 0.5
        if rest <= bottom - rest:
            quotient, rest = quotient + 1, rest - (bottom - rest)
        else:
            rest += rest
    return float(quotient | (rest != 0)) * scale


def product_error(x: float, y: float) -> float:
    """What `x * y` loses in rounding, found by splitting each into halves that multiply exactly."""
    x_high = x * _SPLITTER - (x * _SPLITTER - x)
    y_high = y * _SPLITTER - (y * _SPLITTER - y)
    x_low, y_low = x - x_high, y - y_high
    return x_high * y_high - x * y + x_high * y_low + x_low * y_high + x_low * y_low


def round_to(x: float, scale: float) -> float:
    """Round to a multiple of 1 / scale, going by the exact value of `x` as Python does."""
    scaled = x * scale
    if not abs(scaled) < 2.0**53:
        return x
    nearest = float(round(scaled))
    excess, error = scaled - nearest, product_error(x, scale)
    if abs(excess) == 0.5 and excess * error > 0.0:
        nearest += 2.0 * excess
    return math.copysign(nearest / scale, x)


def hypot(parts: tuple[float, ...]) -> float:
    """CPython does not use libm here, but works in twice the precision and rounds once."""
    largest, has_nan = 0.0, False
    for part in parts:
        largest = max(largest, abs(part))
        has_nan = has_nan or math.isnan(part)
    if has_nan and largest != math.inf:
        return math.nan
    if largest == math.inf or largest == 0.0 or len(parts) == 1:
        return largest
    exponent = math.frexp(largest)[1]
    if exponent >= -1023:
        return _scaled_length(parts, 1.0, exponent)
    if _RESCALES_SUBNORMALS:
        return _SMALLEST_NORMAL * _scaled_length(parts, _SMALLEST_NORMAL, exponent + 1022)
    total, lost = 1.0, 0.0
    for part in parts:
        square = (part / largest) * (part / largest)
        total, lost = total + square, lost + (total - (total + square) + square)
    return largest * math.sqrt(total - 1.0 + lost)


def _scaled_length(parts: tuple[float, ...], unit: float, exponent: int) -> float:
    scale = math.ldexp(1.0, -exponent)
    # Starting from 1 keeps the total above every term, so that what a sum loses is exact.
    total, lost = 1.0, 0.0
    for part in parts:
        x = part / unit * scale
        lost += total - (total + x * x) + x * x + product_error(x, x)
        total += x * x
    root = math.sqrt(total - 1.0 + lost)
    residual = (
        total
        - root * root
        - 1.0
        + (lost + (total - (total - root * root) - root * root) - product_error(root, root))
    )
    return (root + residual / (2.0 * root)) / scale


def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0.0 or abs_tol < 0.0:
        raise ValueError("tolerances must be non-negative")
    x, y = float(a), float(b)
    if x == y or math.isinf(x) or math.isinf(y):
        return x == y
    gap = abs(y - x)
    return bool(gap <= abs(rel_tol * y) or gap <= abs(rel_tol * x) or gap <= abs_tol)


def gcd(m: int, n: int) -> int:
    while n != 0:
        m, n = n, m % n
    return abs(m)


def isqrt(n: int) -> int:
    if n < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = min(int(math.sqrt(n)), 3_037_000_499)
    while root * root > n:
        root -= 1
    while root < 3_037_000_499 and (root + 1) * (root + 1) <= n:
        root += 1
    return root


# Over what has no fixed length, these become loops by way of a generator expression.


def contains(items: Any, wanted: Any) -> bool:
    return any(item == wanted for item in items)


def any_of(items: Any) -> bool:
    return any(item for item in items)


def all_of(items: Any) -> bool:
    return all(item for item in items)


def sum_of(items: Any, start: Any) -> Any:
    return sum((item for item in items), start)


def min_of(items: Any, default: Any) -> Any:
    return min((item for item in items), default=default)


def max_of(items: Any, default: Any) -> Any:
    return max((item for item in items), default=default)
