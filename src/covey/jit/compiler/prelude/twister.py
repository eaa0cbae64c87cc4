"""The Mersenne Twister, MT19937. Word 0 of a state is the position, and 624 words follow it."""

import operator
from typing import Any

from covey.jit.compiler.prelude import wrapping
from covey.jit.compiler.prelude.intrinsics import beyond_reach

_SIZE = 624
_LAG = 397


@wrapping
def _successor(word: int, following: int, distant: int) -> int:
    joined = word & 0x80000000 | following & 0x7FFFFFFF
    return distant ^ joined >> 1 ^ -(joined & 1) & 0x9908B0DF


@wrapping
def _renew(state: Any) -> None:
    for at in range(1, _SIZE - _LAG + 1):
        state[at] = _successor(state[at], state[at + 1], state[at + _LAG])
    for at in range(_SIZE - _LAG + 1, _SIZE):
        state[at] = _successor(state[at], state[at + 1], state[at + _LAG - _SIZE])
    state[_SIZE] = _successor(state[_SIZE], state[1], state[_LAG])


@wrapping
def _output(state: Any) -> int:
    position = state[0]
    if position >= _SIZE:
        _renew(state)
        position = 0
    state[0] = position + 1
    word: int = state[position + 1]
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    return word ^ word >> 18


@wrapping
def fraction(state: Any) -> float:
    high = _output(state) >> 5
    return (high << 26 | _output(state) >> 6) * 2.0**-53


@wrapping
def _bits(state: Any, count: int) -> int:
    """For a count from 1 to 63."""
    low = _output(state)
    return low >> 32 - count if count <= 32 else low | _output(state) >> 64 - count << 32


def any_bits(state: Any, k: Any) -> int:
    count = operator.index(k)
    if count < 0:
        state.fail_as("getrandbits", count)
    if count > 63:
        beyond_reach("In compiled code, getrandbits takes up to 63, or a constant up to 128.")
    return _bits(state, count) if count else 0


def wide_bits(state: Any, count: int) -> int:
    """For a count from 64 to 128."""
    low = (_output(state) | _output(state) << 32) & 2**64 - 1
    third, fourth = any_bits(state, min(count - 64, 32)), any_bits(state, max(count - 96, 0))
    return (low | third << 64 | fourth << 96) & 2**128 - 1


def below(state: Any, limit: int) -> int:
    """For a limit of at least 1."""
    while True:
        if (found := _bits(state, limit.bit_length())) < limit:
            return found


def seed(state: Any, a: Any) -> None:
    if not isinstance(a, int | float):
        raise TypeError("The only supported seed types are: None, int, float, str and bytes.")
    rest = abs(a) if isinstance(a, int) else hash(a) & 2**64 - 1
    key = [rest & 0xFFFFFFFF]
    while rest := rest >> 32:
        key.append(rest & 0xFFFFFFFF)
    _start_from(state, key)
    state.take_spare()


@wrapping
def _start_from(state: Any, key: list[int]) -> None:
    state[1] = word = 19650218
    for at in range(1, _SIZE):
        state[at + 1] = word = (word ^ word >> 30) * 1812433253 + at & 0xFFFFFFFF
    # Two passes go round all words but the first, and mix each with the one before it.
    word, at, part = state[1], 1, 0
    for step in range(2 * _SIZE - 1):
        factor, addend = (1664525, key[part] + part) if step < _SIZE else (1566083941, -at)
        state[at + 1] = word = (state[at + 1] ^ (word ^ word >> 30) * factor) + addend & 0xFFFFFFFF
        at = at + 1 if at + 1 < _SIZE else 1
        part = part + 1 if part + 1 < len(key) else 0
    state[0], state[1] = _SIZE, 0x80000000
