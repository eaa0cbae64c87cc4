"""Dividing integers of up to 256 bits, and CPython's hash of a float."""

import cython
from cython import NULL, address, cast, pointer
from cython.cimports.libc.math import frexp, isinf, ldexp
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset

DIGITS = cython.declare(int64_t, 8)  # of 32 bits, the lowest first
HASH_BITS = cython.declare(int64_t, 61)  # CPython hashes a number to its value modulo 2**61 - 1.


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bit_length(digits: pointer[uint32_t], count: int64_t) -> int64_t:
    while count and digits[count - 1] == 0:
        count -= 1
    if count == 0:
        return 0
    bits: int64_t = 32 * (count - 1)
    top: uint32_t = digits[count - 1]
    step: int64_t = 16
    while step:
        if top >> step:
            top >>= step
            bits += step
        step //= 2
    return bits + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def shift_up(
    target: pointer[uint32_t], digits: pointer[uint32_t], count: int64_t, bits: int64_t
) -> cython.void:
    """The target is all zero, and has room."""
    at: int64_t
    for at in range(count):
        moved: uint64_t = cast(uint64_t, digits[at]) << bits % 32
        target[at + bits // 32] |= cast(uint32_t, moved)
        target[at + bits // 32 + 1] = cast(uint32_t, moved >> 32)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def long_division(
    top: pointer[uint32_t],
    top_shift: int64_t,
    bottom: pointer[uint32_t],
    bottom_shift: int64_t,
    quotient: pointer[uint32_t],
    remainder: pointer[uint32_t],
) -> cython.bint:
    """Divide two magnitudes, each shifted up. Returns whether there is a remainder."""
    rest = cython.declare(uint32_t[24])
    divisor = cython.declare(uint32_t[24])
    memset(rest, 0, cython.sizeof(rest))
    memset(divisor, 0, cython.sizeof(divisor))
    memset(quotient, 0, 4 * DIGITS)
    bits: int64_t = bit_length(bottom, DIGITS) + bottom_shift
    scale: int64_t = -bits & 31  # With its top bit set, a guess at a digit is at most 2 too large.
    size: int64_t = (bits + scale) // 32
    shift_up(divisor, bottom, DIGITS, bottom_shift + scale)
    shift_up(rest, top, DIGITS, top_shift + scale)
    place: int64_t = (bit_length(rest, 24) + 31) // 32 - size
    at: int64_t
    while place >= 0:
        window: pointer[uint32_t] = rest + place
        guess: uint64_t = (cast(uint64_t, window[size]) << 32 | window[size - 1]) // divisor[
            size - 1
        ]
        guess = min(guess, cast(uint64_t, 0xFFFFFFFF))
        carry: uint64_t = 0
        for at in range(size):
            product: uint64_t = guess * divisor[at] + carry
            carry = (product >> 32) + (window[at] < cast(uint32_t, product))
            window[at] -= cast(uint32_t, product)
        excess: int64_t = cast(int64_t, window[size]) - cast(int64_t, carry)
        while excess < 0:
            guess -= 1
            carry = 0
            for at in range(size):
                carry += cast(uint64_t, window[at]) + divisor[at]
                window[at] = cast(uint32_t, carry)
                carry >>= 32
            excess += cast(int64_t, carry)
        window[size] = 0
        if guess:
            quotient[place] = cast(uint32_t, guess)
        place -= 1
    for at in range(DIGITS if remainder != NULL else 0):
        remainder[at] = cast(uint32_t, (cast(uint64_t, rest[at + 1]) << 32 | rest[at]) >> scale)
    return bit_length(rest, size) != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def divide_wide(numbers: pointer[uint32_t]) -> cython.void:
    """Two magnitudes are replaced by their quotient and their remainder."""
    results = cython.declare(uint32_t[16])
    long_division(numbers, 0, numbers + DIGITS, 0, results, results + DIGITS)
    memcpy(numbers, results, cython.sizeof(results))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def ratio_of_wide(numbers: pointer[uint32_t]) -> cython.double:
    """The quotient of two magnitudes, rounded once."""
    quotient = cython.declare(uint32_t[8])
    if bit_length(numbers, DIGITS) == 0:
        return 0.0
    shift: int64_t = 60 - bit_length(numbers, DIGITS) + bit_length(numbers + DIGITS, DIGITS)
    is_inexact: cython.bint = long_division(
        numbers, max(shift, 0), numbers + DIGITS, max(-shift, 0), quotient, NULL
    )
    bits: int64_t = cast(int64_t, quotient[1]) << 32 | quotient[0] | is_inexact
    return ldexp(cast(cython.double, bits), cast(cython.int, -shift))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def float_hash(x: cython.double) -> int64_t:
    """It is not a NaN, whose hash is that of its address."""
    if isinf(x):
        return 314159 if x > 0 else -314159
    exponent: cython.int = 0
    digits: uint64_t = cast(uint64_t, ldexp(frexp(abs(x), address(exponent)), 53))
    turn: int64_t = ((exponent - 53) % HASH_BITS + HASH_BITS) % HASH_BITS
    modulus: uint64_t = (cast(uint64_t, 1) << HASH_BITS) - 1
    found: int64_t = (digits << turn & modulus) | digits >> (HASH_BITS - turn)
    found = -found if x < 0 else found
    return -2 if found == -1 else found
