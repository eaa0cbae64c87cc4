"""The native operations on text give what CPython gives."""

import locale
import math
import struct
import sys
from decimal import Decimal, localcontext
from functools import partial
from random import Random

import numpy as np
import pytest

from covey.ecs.heap._runtime import immortal_text

from . import text_calls as native
from .calling import (
    CODES,
    LAYOUT,
    call,
    count_of,
    leaks,
    new_text,
    read_text,
    release,
    retain,
    words,
)
from .text_calls import NativeError, coded, run, searched, text, texts
from .text_samples import (
    float_text,
    int_text_and_base,
    some_bound,
    some_float,
    some_index,
    some_int,
    some_spec,
    some_text,
    some_texts,
    some_wide,
    some_width,
    text_and_part,
)

CASES = 1500
CHANGES = ["lower", "upper", "title", "capitalize", "swapcase", "casefold"]
PREDICATES = [name for name in CODES if name.startswith("is")]


def one_text(random):
    return [some_text(random)]


def search(random):
    return [*text_and_part(random), some_bound(random), some_bound(random)]


def splitting(random):
    value, part = text_and_part(random)
    return [value, random.choice([None, part]), random.choice([-1, some_index(random)])]


def stripping(random):
    value, unwanted = some_texts(random, 10, 4)
    return [value, random.choice([None, unwanted])]


def padding(random):
    return [some_text(random), some_width(random), random.choice([None, *some_texts(random, 2)])]


def joining(random):
    return [some_text(random), some_texts(random, *[20] * random.randrange(6))]


def padded_by(method):
    return lambda value, width, fill: getattr(value, method)(width, " " if fill is None else fill)


def with_last(function, *last):
    return lambda *arguments: function(*arguments, *last)


def predicate(method):
    return lambda value: bool(run("text_is", value, CODES[method]))


def method(name, function, sample):
    return {name: (getattr(str, name), function, sample)}


# Each has what Python does, what does the same natively, and what makes arguments for both.
OPERATIONS = {
    "compare": (lambda a, b: (a < b, a == b, a > b), native.compare, lambda r: some_texts(r, 3, 3)),
    "hash": (hash, partial(run, "text_hash"), lambda r: some_texts(r, r.choice([3, 300]))),
    "chr": (chr, partial(text, "text_character"), lambda r: [r.choice([some_int(r), 0x10FFFF])]),
    "slice": (
        lambda value, *bounds: value[slice(*bounds)],
        native.sliced,
        lambda r: [some_text(r), some_bound(r), some_bound(r), some_bound(r) or None],
    ),
    "concatenate": (lambda _, all: "".join(all), lambda _, all: native.join(None, all), joining),
    "append": (lambda start, pieces: start + "".join(pieces), native.appended, joining),
    "repeat": (str.__mul__, partial(text, "text_repeat"), lambda r: [some_text(r), some_width(r)]),
    "repr": (repr, lambda value: text("text_repr", value, 0), one_text),
    "ascii": (ascii, lambda value: text("text_repr", value, 1), one_text),
    **method("join", native.join, joining),
    **method("count", searched("text_count"), search),
    **method("find", searched("text_find", 0), search),
    **method("rfind", searched("text_find", 1), search),
    **method("startswith", searched("text_has_affix", 0, cls=bool), search),
    **method("endswith", searched("text_has_affix", 1, cls=bool), search),
    **method("removeprefix", with_last(partial(text, "text_remove_affix"), 0), text_and_part),
    **method("removesuffix", with_last(partial(text, "text_remove_affix"), 1), text_and_part),
    **method("partition", with_last(native.partition, 0), text_and_part),
    **method("rpartition", with_last(native.partition, 1), text_and_part),
    **method("split", with_last(partial(texts, "text_split"), 0), splitting),
    **method("rsplit", with_last(partial(texts, "text_split"), 1), splitting),
    **method(
        "splitlines", partial(texts, "text_splitlines"), lambda r: [some_text(r), r.randrange(2)]
    ),
    **method(
        "replace",
        partial(text, "text_replace"),
        lambda r: [*text_and_part(r), some_text(r), some_index(r)],
    ),
    **method("zfill", partial(text, "text_zfill"), lambda r: [some_text(r), some_width(r)]),
    **{
        name: (getattr(str, name), coded("text_strip", name), stripping)
        for name in ["strip", "lstrip", "rstrip"]
    },
    **{
        name: (padded_by(name), coded("text_pad", name), padding)
        for name in ["ljust", "rjust", "center"]
    },
    **{name: (getattr(str, name), coded("text_change_case", name), one_text) for name in CHANGES},
    **{name: (getattr(str, name), predicate(name), one_text) for name in PREDICATES},
    "str of int": (str, with_last(native.formatted, None), lambda r: [some_int(r)]),
    "str of float": (str, with_last(native.formatted, None), lambda r: [some_float(r)]),
    "str of float32": (
        lambda x: str(np.float32(x)),
        partial(text, "text_of_float32"),
        lambda r: [r.choice([*struct.unpack("f", r.randbytes(4)), float(np.float32(some_int(r)))])],
    ),
    "format str": (format, native.formatted, lambda r: [some_text(r), some_spec(r, "sssssd")]),
    "format int": (format, native.formatted, lambda r: [some_int(r), some_spec(r, "ddbcnoxXfe%s")]),
    "format wide": (format, native.formatted, lambda r: [some_wide(r), some_spec(r, "dbcoxXfg")]),
    "format float": (
        format,
        native.formatted,
        lambda r: [some_float(r), some_spec(r, "ffFeEggGn%d")],
    ),
    "round int": (round, native.rounded, lambda r: [some_int(r), r.randint(-22, 2)]),
    "round float": (
        round,
        native.rounded,
        lambda r: [some_float(r), r.choice([some_index(r), r.randint(-330, 330), -308, 2])],
    ),
    "int": (int, native.to_int, int_text_and_base),
    "float": (float, native.to_float, lambda r: [float_text(r)]),
}


def outcome(function, *arguments):
    try:
        result = function(*arguments)
    except NativeError as error:
        return error.args
    except (ValueError, TypeError):
        return ("INVALID",)
    except MemoryError:
        return ("MEMORY",)
    except OverflowError as error:
        return ("MEMORY",) if "too long" in str(error) else ("INVALID",)
    if isinstance(result, float):
        return struct.pack("d", result)
    return ("TOO_LARGE",) if isinstance(result, int) and not -(2**63) <= result < 2**63 else result


def check(name, *arguments):
    python, function, _ = OPERATIONS[name]
    assert outcome(function, *arguments) == outcome(python, *arguments), ascii(arguments)


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_gives_what_python_gives(name):
    random = Random(name)
    for _ in range(CASES * (4 if name.startswith("format") else 1)):
        check(name, *OPERATIONS[name][2](random))


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_leaks_nothing(name):
    _, function, sample = OPERATIONS[name]
    random = Random(name)
    cases = [sample(random) for _ in range(150)]
    assert not leaks(lambda: [outcome(function, *arguments) for arguments in cases])


def test_a_leak_would_be_noticed():
    kept = []
    assert leaks(lambda: kept.extend(new_text("lost") for _ in range(20)))
    for address in kept:
        release(address)


@pytest.fixture(scope="module")
def every_character():
    return "".join(map(chr, range(0x110000)))


@pytest.mark.parametrize("name", [*CHANGES, "repr", "ascii"])
def test_every_character_is_mapped_as_in_python(name, every_character):
    python, function, _ = OPERATIONS[name]
    for value in (every_character, " ".join(every_character[:0x20000])):
        is_same = function(value) == python(value)  # Too long for pytest to compare.
        assert is_same


@pytest.mark.parametrize("before", ["A", " "])
def test_a_final_sigma_is_found_behind_every_character(before, every_character):
    value = before + f"\u03a3 {before}".join(every_character)
    is_same = coded("text_change_case", "lower")(value) == value.lower()
    assert is_same


@pytest.mark.parametrize("name", PREDICATES)
def test_characters_are_classed_as_in_python(name):
    for code in [*range(0x300), *range(0x1F80, 0x2190), *range(0x300, 0x110000, 997)]:
        check(name, chr(code))


def test_the_text_of_a_float_at_every_power_of_two_is_the_shortest():
    for exponent in range(-1074, 1024):
        for toward in (0, 2.0**exponent, math.inf):
            check("str of float", math.nextafter(2.0**exponent, toward))


def test_a_tie_between_two_floats_is_broken_by_the_last_of_many_digits():
    random = Random(1)
    with localcontext(prec=2000):
        for low in [0.0, 5e-324, sys.float_info.min, *(abs(some_float(random)) for _ in range(99))]:
            if math.isfinite(low):
                tie = Decimal(low) + Decimal(math.ulp(low)) / 2
                for nudge in (0, 1, -1):
                    check("float", str(tie + nudge * tie.scaleb(-1200)))


@pytest.mark.parametrize("base", [10, 16])
@pytest.mark.parametrize("digit", "01")
@pytest.mark.parametrize("count", [4300, 4301])
def test_int_has_the_limit_of_python_on_digits(base, digit, count):
    check("int", digit * count, base)


def test_wide_results_are_whole():
    check("format int", -5, "0100000,d")
    check("format float", 0.1, "\U0001f426^200001.100000f")
    check("float", "0." + "0" * 100_000 + "1e100001")


@pytest.mark.parametrize("size", [2**43, 2**61, 2**62])
def test_a_result_that_no_memory_holds_is_not_made(size):
    assert outcome(text, "text_repeat", "abcd", size) == ("MEMORY",)
    assert outcome(text, "text_zfill", "1", size) == ("MEMORY",)
    for value, spec in [("a", f"^{size}"), (1, f"0{size},"), (1.5, f"{size}f")]:
        assert outcome(native.formatted, value, spec) == ("MEMORY",)


def test_a_long_part_is_searched_for_in_linear_time():
    value, part = "a" * 2_000_000, "a" * 500_000 + "b" + "a" * 500_000
    assert searched("text_find", 0)(value, part, None, None) == -1
    assert searched("text_find", 1)(part + value, part, None, None) == 0


def test_appending_leaves_text_that_others_hold_as_it_was():
    shared, immortal = retain(new_text("ab")), immortal_text("ab")
    assert text("text_append", shared, "c") == text("text_append", immortal, "c") == "abc"
    assert (count_of(shared), read_text(shared), read_text(immortal)) == (1, "ab", "ab")
    assert text("text_append", shared, shared) == "abab"


def test_appending_forgets_the_hash():
    address = new_text("ab")
    call("text_hash", address)
    address = run("text_append", address, "c")
    assert call("text_hash", address) == hash("abc")
    release(address)


def test_the_text_of_a_field_is_never_counted():
    address = new_text("ab")
    words(address)[0] = LAYOUT["OWNED"]
    assert text("text_strip", address, None, CODES["strip"]) == "ab"
    assert text("text_append", address, "c") == "abc"
    assert texts("text_split", address, None, -1, 0) == ["ab"]
    assert (count_of(address), read_text(address)) == (LAYOUT["OWNED"], "ab")
    call("destroy", address)


@pytest.fixture
def other_locale():
    before = locale.setlocale(locale.LC_NUMERIC)
    for name in ("de_DE.UTF-8", "de_DE", "C.UTF-8"):
        try:
            locale.setlocale(locale.LC_NUMERIC, name)
        except locale.Error:
            continue
        yield
        locale.setlocale(locale.LC_NUMERIC, before)
        return
    pytest.skip("No other locale is installed.")


def test_a_locale_changes_no_result(other_locale):
    assert native.formatted(1234.5, ",.2f") == "1,234.50"
    assert native.to_float("1.2345678901234567e-100") == 1.2345678901234567e-100
    assert (
        outcome(native.formatted, 1, "n") == outcome(native.formatted, 1.0, "n") == ("LOCALIZED",)
    )
