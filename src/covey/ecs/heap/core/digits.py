"""Exact conversions between numbers and their digits, which need no GIL and no locale."""

import cython
from cython import NULL, address, cast, double, p_char, pointer
from cython.cimports.covey.ecs.heap.core.text_types import TOO_LARGE, Digits, Natural
from cython.cimports.libc.math import copysign, fabs, floor, frexp, isfinite
from cython.cimports.libc.stdint import INT64_MAX, int64_t, uint32_t, uint64_t
from cython.cimports.libc.stdio import snprintf
from cython.cimports.libc.stdlib import strtod
from cython.cimports.libc.string import memmove

if not cython.compiled:
    from .text_building import NUMERALS

powers_of_five = cython.declare(uint64_t[23], [5**power for power in range(23)])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def magnitude_of(value: int64_t) -> uint64_t:
    return ~cast(uint64_t, value) + 1 if value < 0 else cast(uint64_t, value)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def store_integer(is_negative: cython.bint, size: uint64_t, result: pointer[int64_t]) -> int64_t:
    """Returns 0, or TOO_LARGE."""
    result[0] = cast(int64_t, ~size + 1 if is_negative else size)
    return TOO_LARGE if size > cast(uint64_t, INT64_MAX) + is_negative else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def trim_natural(number: pointer[Natural]) -> cython.void:
    while number.count and number.limbs[number.count - 1] == 0:
        number.count -= 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def set_natural(number: pointer[Natural], value: uint64_t) -> cython.void:
    number.limbs[0], number.limbs[1] = cast(uint32_t, value), cast(uint32_t, value >> 32)
    number.count = 2 if value >> 32 else value != 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def low_word(number: pointer[Natural]) -> uint64_t:
    high: uint64_t = number.limbs[1] if number.count > 1 else 0
    return high << 32 | number.limbs[0] if number.count else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def multiply_natural(number: pointer[Natural], factor: uint64_t, carry: uint64_t) -> cython.void:
    """`number * factor + carry`, where both have 32 bits."""
    at: int64_t
    for at in range(number.count):
        carry += number.limbs[at] * factor
        number.limbs[at] = cast(uint32_t, carry)
        carry >>= 32
    number.limbs[number.count] = cast(uint32_t, carry)
    number.count += carry != 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def divide_natural(number: pointer[Natural], divisor: uint64_t) -> uint64_t:
    """The divisor has 32 bits. Returns the remainder."""
    rest: uint64_t = 0
    at: int64_t
    for at in range(number.count - 1, -1, -1):
        rest = rest << 32 | number.limbs[at]
        number.limbs[at], rest = cast(uint32_t, rest // divisor), rest % divisor
    trim_natural(number)
    return rest


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def shift_natural_down(number: pointer[Natural], bits: int64_t) -> cython.bint:
    """Returns whether a bit that was set is lost."""
    skipped: int64_t = min(bits >> 5, number.count)
    number.limbs[number.count] = 0
    lost: uint32_t = number.limbs[skipped] & ((cast(uint32_t, 1) << (bits & 31)) - 1)
    at: int64_t
    for at in range(skipped):
        lost |= number.limbs[at]
    for at in range(skipped, number.count):
        pair: uint64_t = cast(uint64_t, number.limbs[at + 1]) << 32 | number.limbs[at]
        number.limbs[at - skipped] = cast(uint32_t, pair >> (bits & 31))
    number.count -= skipped
    trim_natural(number)
    return lost != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def set_scaled(
    number: pointer[Natural], value: uint64_t, twos: int64_t, tens: int64_t
) -> cython.bint:
    """Set it to `value * 2**twos * 10**tens`, rounded down. Returns whether that is inexact."""
    set_natural(number, value)
    is_inexact: cython.bint = False
    twos += tens
    left: int64_t
    for left in range(tens, 0, -13):
        multiply_natural(number, powers_of_five[min(left, 13)], 0)
    for left in range(twos, 0, -31):
        multiply_natural(number, cast(uint64_t, 1) << min(left, 31), 0)
    for left in range(-tens, 0, -13):
        is_inexact |= divide_natural(number, powers_of_five[min(left, 13)]) != 0
    return shift_natural_down(number, -twos) | is_inexact if twos < 0 else is_inexact


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def write_digits(
    target: pointer[Digits], number: pointer[Natural], tens: int64_t, bits: int64_t
) -> cython.void:
    """Those of `number / 10**tens`, in base 10 or else `2**bits`. The number is used up."""
    end: p_char = target.digits + cython.sizeof(target.digits)
    place: p_char = end
    word: uint64_t
    while bits and number.count:
        place -= 1
        place[0] = NUMERALS[number.limbs[0] & ((1 << bits) - 1)]
        shift_natural_down(number, bits)
    while number.count:
        least: p_char = place
        if number.count > 2:
            word, least = divide_natural(number, 1_000_000_000), place - 9
        else:
            word, number.count = low_word(number), 0
        while word or place > least:
            place -= 1
            place[0], word = cast(cython.char, ord("0") + word % 10), word // 10
    target.point = 1 if place == end else end - place - tens
    while end > place and end[-1] == ord("0"):
        end -= 1
    target.count = end - place
    memmove(target.digits, place, target.count)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def mantissa_of(x: double, bits: int64_t, least: int64_t, twos: pointer[int64_t]) -> uint64_t:
    """For `x == mantissa * 2**twos`, in a format with so many bits and such a least exponent."""
    exponent: cython.int = 0
    mantissa: uint64_t = cast(int64_t, frexp(x, address(exponent)) * 9007199254740992.0)
    twos[0] = max(exponent - bits, least)
    return mantissa >> (twos[0] - exponent + 53)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def tens_within(twos: int64_t) -> int64_t:
    """The exponent of the greatest power of 10 that is at most `2**twos`."""
    return cast(int64_t, floor(twos * 0.30102999566398120))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def fixed_digits(target: pointer[Digits], x: double, places: int64_t) -> cython.void:
    """A finite magnitude, rounded half to even at so many places after the point."""
    number = cython.declare(Natural)
    twos: int64_t = 0
    mantissa: uint64_t = mantissa_of(x, 53, -1074, address(twos))
    places = min(places, max(-twos, 0))  # The rest are zeros.
    is_inexact: cython.bint = set_scaled(address(number), mantissa, twos + 1, places)
    if shift_natural_down(address(number), 1) and (is_inexact or low_word(address(number)) & 1):
        multiply_natural(address(number), 1, 1)
    write_digits(target, address(number), places, 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def significant_digits(target: pointer[Digits], x: double, count: int64_t) -> cython.void:
    exponent: cython.int = 0
    frexp(x, address(exponent))
    point: int64_t = tens_within(exponent - 1) + 1  # It is right, or 1 too small.
    fixed_digits(target, x, count - point)
    if target.point > point:
        fixed_digits(target, x, count - point - 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def shortest_digits(
    target: pointer[Digits], x: double, bits: int64_t, least: int64_t
) -> cython.void:
    """The fewest that read back as this magnitude, and of those the nearest to it."""
    if x == 0:
        target.count, target.point = 0, 1
        return
    storage = cython.declare(Natural)
    number: pointer[Natural] = address(storage)
    twos: int64_t = 0
    mantissa: uint64_t = mantissa_of(x, bits, least, address(twos))
    tens: int64_t = 1 - tens_within(twos)  # At this scale, floats lie 10 to 100 apart.
    # The integers from `low` to `high` read back as x. A tie goes to an even mantissa, and the
    # float below a power of two is only half as far away.
    is_odd: cython.bint = mantissa & 1 != 0
    below: uint64_t = 1 if mantissa == cast(uint64_t, 1) << (bits - 1) and twos > least else 2
    is_inexact: cython.bint = set_scaled(number, 4 * mantissa - below, twos - 2, tens)
    low: uint64_t = low_word(number) + (is_inexact or is_odd)
    is_inexact = set_scaled(number, 4 * mantissa + 2, twos - 2, tens)
    high: uint64_t = low_word(number) - (is_odd and not is_inexact)
    is_inexact = set_scaled(number, mantissa, twos + 1, tens)
    unit: uint64_t = 1
    while (low + 9) // 10 <= high // 10:
        low, high, unit, tens = (low + 9) // 10, high // 10, unit * 10, tens - 1
    nearest: uint64_t = low_word(number) // (2 * unit)
    rest: uint64_t = low_word(number) % (2 * unit)
    if rest > unit or (rest == unit and (is_inexact or nearest & 1 != 0)):
        nearest += 1
    set_natural(number, min(max(nearest, low), high))
    write_digits(target, number, tens, 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def float_of_digits(source: pointer[Digits]) -> double:
    """The nearest float, or infinity."""
    tens: int64_t = source.point - source.count
    if source.count <= 15 and -22 <= tens <= 22:  # Both operands are exact, so this rounds once.
        value: int64_t = 0
        at: int64_t
        for at in range(source.count):
            value = 10 * value + source.digits[at] - ord("0")
        count: int64_t = max(tens, -tens)
        power: double = cast(double, powers_of_five[count]) * (cast(int64_t, 1) << count)
        return value * power if tens > 0 else value / power
    # Without a decimal point, nothing here depends on the locale.
    snprintf(
        source.digits + source.count, 16, b"e%d", cast(cython.int, min(max(tens, -9999), 9999))
    )
    return strtod(source.digits, NULL) if source.count else 0.0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def round_float(x: double, places: int64_t) -> double:
    """`round(x, places)`. Where Python raises OverflowError, a finite x gives an infinity."""
    if not isfinite(x):
        return x
    digits = cython.declare(Digits)
    fixed_digits(address(digits), fabs(x), max(places, -309))
    return copysign(float_of_digits(address(digits)), x)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def round_int(value: int64_t, places: int64_t, result: pointer[int64_t]) -> int64_t:
    """`round(value, places)`. It returns 0 and stores the number, or returns TOO_LARGE."""
    if not -20 < places < 0:
        result[0] = value if places >= 0 else 0
        return 0
    unit: uint64_t = powers_of_five[-places] << -places
    size: uint64_t = magnitude_of(value)
    units: uint64_t = size // unit
    size = unit * (units + (size % unit + (units & 1) > unit // 2))
    return store_integer(value < 0, size, result)
