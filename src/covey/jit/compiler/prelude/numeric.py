"""Arithmetic that takes a loop, or many steps."""

import math
import sys
from typing import Any

from covey.jit.compiler.prelude import wrapping

_SPLITTER = 2.0**27 + 1.0
_SMALLEST_NORMAL = sys.float_info.min
_RESCALES_SUBNORMALS = sys.version_info >= (3, 12)


def power(base: int, exponent: int) -> int:
    result = 1
    while exponent > 0:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


@wrapping
def wrapped_power(base: int, exponent: int) -> int:
    result = 1
    while exponent > 0:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result


def modular_power(base: int, exponent: int, modulus: int) -> int:
    if modulus == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    if exponent < 0:
        base, exponent = _inverse(base, abs(modulus)), -exponent
    result, base = 1 % modulus, base % modulus
    while exponent:
        if exponent & 1:
            result = result * base % modulus
        base = base * base % modulus
        exponent >>= 1
    return result


def _inverse(n: int, modulus: int) -> int:
    m, factor, other = modulus, 1, 0
    n %= modulus
    while m:
        quotient, rest = divmod(n, m)
        n, m, factor, other = m, rest, other, factor - quotient * other
    if n != 1:
        raise ValueError("base is not invertible for the given modulus")
    return factor


def product_error(x: float, y: float) -> float:
    """What `x * y` loses in rounding, found by splitting each into halves that multiply exactly."""
    x_high = x * _SPLITTER - (x * _SPLITTER - x)
    y_high = y * _SPLITTER - (y * _SPLITTER - y)
    x_low, y_low = x - x_high, y - y_high
    return x_high * y_high - x * y + x_high * y_low + x_low * y_high + x_low * y_low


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


def gcd(*numbers: int) -> int:
    m = 0
    for n in numbers:
        while n != 0:
            m, n = n, m % n
    return abs(m)


def lcm(*numbers: int) -> int:
    m = 1
    for n in numbers:
        m = abs(m // gcd(m, n) * n) if m and n else 0
    return m


def perm(n: int, k: int | None = None) -> int:
    if k is None:
        return factorial(n)
    _check_counts(n, k)
    return 0 if k > n else math.prod(range(n - k + 1, n + 1))


def comb(n: int, k: int) -> int:
    _check_counts(n, k)
    result = int(k <= n)
    for step in range(min(k, n - k)):
        result = result * (n - step) // (step + 1)
    return result


def _check_counts(n: int, k: int) -> None:
    if n < 0:
        raise ValueError("n must be a non-negative integer")
    if k < 0:
        raise ValueError("k must be a non-negative integer")


def factorial(n: int) -> int:
    if n < 0:
        raise ValueError("factorial() not defined for negative values")
    return math.prod(range(2, n + 1))


def isqrt(n: int) -> int:
    if n < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = min(int(math.sqrt(n)), 3_037_000_499)
    while root * root > n:
        root -= 1
    while root < 3_037_000_499 and (root + 1) * (root + 1) <= n:
        root += 1
    return root


def distance(p: Any, q: Any) -> float:
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    return hypot(tuple([float(x) - float(y) for x, y in zip(p, q)]))  # noqa: B905
