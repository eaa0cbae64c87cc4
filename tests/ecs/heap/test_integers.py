"""The native heap divides wide integers and hashes floats as CPython does."""

import itertools
import math
from random import Random

from .calling import call, magnitudes
from .text_samples import some_float

EDGES = [1, 2, 3, *(2**bits + step for bits in range(32, 256, 32) for step in (-1, 0)), 2**256 - 1]


def some_magnitude(random):
    """Digits at their limits are what makes a guess at a digit of the quotient too large."""
    limits = [0, 1, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1, random.getrandbits(32)]
    digits = sum(random.choice(limits) << 32 * at for at in range(8))
    return random.choice([digits, random.getrandbits(256)]) >> random.randrange(256)


def fractions():
    random = Random(1)
    yield from itertools.product([0, *EDGES], EDGES)
    for _ in range(5000):
        top, bottom = some_magnitude(random), some_magnitude(random) or 1
        yield top, bottom
        yield max(top - top % bottom - random.randrange(2), 0), bottom


def test_a_wide_division_gives_the_quotient_and_the_remainder():
    for top, bottom in fractions():
        numbers = magnitudes(top, bottom)
        call("divide_wide", numbers)
        assert bytes(numbers) == bytes(magnitudes(*divmod(top, bottom))), (top, bottom)


def test_a_wide_ratio_is_the_nearest_float():
    for top, bottom in fractions():
        assert call("ratio_of_wide", magnitudes(top, bottom)) == top / bottom, (top, bottom)


def test_a_wide_ratio_near_a_tie_is_rounded_once():
    random = Random(2)
    for _ in range(1000):
        tie = 2**53 + 2 * random.getrandbits(52) + 1
        factor = random.getrandbits(random.randint(1, 150)) + 1
        for nudge in (-1, 0, 1):
            top, bottom = tie * factor + nudge, factor << random.randrange(100)
            assert call("ratio_of_wide", magnitudes(top, bottom)) == top / bottom, (top, bottom)


def test_a_float_has_the_hash_that_python_gives_it():
    random = Random(3)
    powers = [sign * 2.0**exponent for exponent in range(-1074, 1024) for sign in (1, -1)]
    for x in [*powers, *(some_float(random) for _ in range(5000))]:
        if not math.isnan(x):
            assert call("float_hash", x) == hash(x), x
