"""Sorting from back to front."""

import cython
from cython import cast, pointer, sizeof
from cython.cimports.covey.sprite.core.quads import DigitCounts, Ranked
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .looks import bits_of


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def key_of(depth: cython.float, birth: uint32_t) -> uint64_t:
    bits: uint32_t = 0 if depth == 0 else bits_of(depth)
    bits ^= cast(uint32_t, cast(int32_t, bits) >> 31) | cast(uint32_t, 0x80000000)
    return cast(uint64_t, bits) << 32 | birth


@cython.cfunc
@cython.exceptval(check=False)
def sort(items: pointer[Ranked], spare: pointer[Ranked], count: int64_t) -> pointer[Ranked]:
    """A stable radix sort over the bits in which keys differ. Returns the array that has it."""
    counts = cython.declare(DigitCounts)
    differing: uint64_t = 0
    is_sorted: cython.bint = True
    at: int64_t
    for at in range(1, count):
        differing |= items[at].key ^ items[0].key
        is_sorted &= items[at - 1].key <= items[at].key
    shift: cython.int = 0
    while not is_sorted and shift < 64 and differing >> shift != 0:
        while (differing >> shift) & 1 == 0:
            shift += 1
        memset(counts, 0, sizeof(counts))
        for at in range(count):
            counts[(items[at].key >> shift) & 2047] += 1
        total: uint32_t = 0
        for at in range(2048):
            counts[at], total = total, total + counts[at]
        for at in range(count):
            digit: uint64_t = (items[at].key >> shift) & 2047
            spare[counts[digit]] = items[at]
            counts[digit] += 1
        items, spare = spare, items
        shift += 11
    return items
