"""Working out how much each Flicker dims its light."""

import cython
from cython import cast, double, p_float, pointer, size_t
from cython.cimports.covey.ecs.core.layout import Columns, Matches, Rows, stamp_row
from cython.cimports.libc.math import NAN, fabs, floor
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t


def waver(matches: size_t, tick: uint32_t, elapsed: double) -> None:
    """Take the Matches of Flicker, whose columns are amount, speed, seed and _dimming."""
    tables: pointer[Matches] = cast(pointer[Matches], matches)
    number: int64_t
    row: int64_t
    for number in range(tables.count):
        rows: pointer[Rows] = cast(pointer[Rows], tables.pointers[number * tables.stride])
        own: pointer[Columns] = cast(pointer[Columns], tables.pointers[number * tables.stride + 1])
        dimmings: p_float = cast(p_float, own.leaves[3])
        for row in range(rows.count):
            seed: int64_t = cast(pointer[int64_t], own.leaves[2])[row] or rows.entities[row]
            phase: double = cast(p_float, own.leaves[1])[row] * elapsed + 1000
            level: double = 0.7 * noise(seed, phase) + 0.3 * noise(seed, 2.7 * phase)
            dimming: cython.float = cast(p_float, own.leaves[0])[row] * level
            if dimming != dimmings[row]:
                dimmings[row] = dimming
                stamp_row(own, row, tick)


@cython.cfunc
@cython.exceptval(check=False)
def noise(seed: uint64_t, phase: double) -> double:
    """It goes smoothly through a random value at each whole phase."""
    if not fabs(phase) < 1e18:
        return NAN  # Drawing names the entity.
    share: double = phase - floor(phase)
    key: uint64_t = seed * cast(uint64_t, 0x2545F4914F6CDD1D) + cast(int64_t, floor(phase))
    low: double = scrambled(key)
    return low + (scrambled(key + 1) - low) * share * share * (3 - 2 * share)


@cython.cfunc
@cython.exceptval(check=False)
def scrambled(key: uint64_t) -> double:
    """From 0 to 1, by SplitMix64."""
    bits: uint64_t = key * cast(uint64_t, 0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> 30) * cast(uint64_t, 0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * cast(uint64_t, 0x94D049BB133111EB)
    return (bits >> 11) / 9007199254740992.0
