"""`format(value, spec)` for text and numbers. A spec may be NULL, which is the same as "".

A spec that Python rejects gives INVALID. The type `n` gives LOCALIZED if a locale has been set.
"""

import cython
from cython import NULL, Py_UCS4, address, cast, double, p_const_char, pointer
from cython.cimports.covey.ecs.heap.core.layout import Text
from cython.cimports.covey.ecs.heap.core.text_types import (
    INVALID,
    LOCALIZED,
    PY_VERSION_HEX,
    Digits,
    FormatSpec,
    Natural,
    Py_UNICODE_TODECIMAL,
)
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.libc.locale import LC_NUMERIC, setlocale
from cython.cimports.libc.math import fabs, isfinite, isnan, signbit
from cython.cimports.libc.stdint import INT64_MAX, int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset, strcmp

if not cython.compiled:
    from .digits import (
        fixed_digits,
        float_of_digits,
        low_word,
        magnitude_of,
        set_natural,
        shortest_digits,
        significant_digits,
        trim_natural,
        write_digits,
    )
    from .integers import DIGITS
    from .lists import MOST_WORDS
    from .objects import release
    from .text_building import padded_text, put_repeated, text_slice
    from .texts import new_text

float32_exponent_from = cython.declare(double)  # It depends on the version of NumPy.


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def spec_character(source: pointer[Text], at: int64_t) -> Py_UCS4:
    return source.characters[at] if at < source.length else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def read_spec_number(source: pointer[Text], at: int64_t, number: pointer[int64_t]) -> int64_t:
    """Returns where it ends. One that is too large leaves digits, which no spec can go on with."""
    value: int64_t = 0
    while at < source.length:
        digit: int64_t = cast(int64_t, source.characters[at]) - ord("0")
        if not 0 <= digit <= 9:
            digit = -1 if digit < 128 else Py_UNICODE_TODECIMAL(source.characters[at])
        if digit < 0 or value > (INT64_MAX - digit) // 10:
            break
        value = number[0] = 10 * value + digit
        at += 1
    return at


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_spec(spec: pointer[FormatSpec], source: pointer[Text], kind: Py_UCS4) -> cython.bint:
    """Returns whether it is well formed. `kind` is the type to use if it names none."""
    memset(spec, 0, cython.sizeof(FormatSpec))
    spec.fill, spec.align, spec.kind, spec.precision = " ", ">", kind, -1
    if kind == "s":
        spec.align = "<"
    if source == NULL:
        return True
    at: int64_t = 0
    if spec_character(source, 1) in "<>=^":
        spec.fill, spec.align, at = source.characters[0], source.characters[1], 2
    elif spec_character(source, 0) in "<>=^":
        spec.align, at = source.characters[0], 1
    alignment_length: int64_t = at
    if spec_character(source, at) in "+- ":
        spec.sign, at = source.characters[at], at + 1
    if spec_character(source, at) == "z":
        spec.drops_negative_zero, at = True, at + 1
    if spec_character(source, at) == "#":
        spec.is_alternate, at = True, at + 1
    if spec_character(source, at) == "0" and alignment_length < 2:
        spec.fill = "0"
        if alignment_length == 0 and kind != "s":
            spec.align = "="
    at = read_spec_number(source, at, address(spec.width))
    if spec_character(source, at) in ",_":
        spec.grouping, at = source.characters[at], at + 1
    if spec_character(source, at) == ".":
        start: int64_t = at + 1
        at = read_spec_number(source, start, address(spec.precision))
        if PY_VERSION_HEX >= 0x030E0000 and spec_character(source, at) in ",_":
            spec.fraction_grouping, at = source.characters[at], at + 1
        if at == start:
            return False
    if at < source.length:
        spec.kind, at = source.characters[at], at + 1
    if spec.grouping and (spec.kind in "scn" or (spec.grouping == "," and spec.kind in "boxX")):
        return False
    if spec.kind == "n" and spec.fraction_grouping:
        return False
    return at == source.length


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_localized(spec: pointer[FormatSpec]) -> cython.bint:
    """In the locale that programs start with, `n` is the same as `d` or `g`."""
    return spec.kind == "n" and strcmp(setlocale(LC_NUMERIC, NULL), b"C") != 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def room_before(spec: pointer[FormatSpec], room: int64_t) -> int64_t:
    return 0 if spec.align == "<" else room // 2 if spec.align == "^" else room


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def format_text(text: pointer[Text], source: pointer[Text]) -> pointer[Text]:
    spec = cython.declare(FormatSpec)
    if not read_spec(address(spec), source, "s") or spec.kind != "s" or spec.align == "=":
        return cast(pointer[Text], INVALID)
    if spec.sign or spec.drops_negative_zero or spec.is_alternate:
        return cast(pointer[Text], INVALID)
    length: int64_t = text.length if spec.precision < 0 else min(spec.precision, text.length)
    shown: pointer[Text] = text_slice(text, 0, 1, length)
    if shown == NULL:
        return NULL
    made: pointer[Text] = padded_text(
        shown, spec.width, spec.fill, room_before(address(spec), spec.width - length)
    )
    release(address(shown.head))
    return made


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def digit_at(digits: pointer[Digits], at: int64_t) -> uint32_t:
    return digits.digits[at] if 0 <= at < digits.count else ord("0")


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def lay_out_number(
    spec: pointer[FormatSpec],
    is_negative: cython.bint,
    digits: pointer[Digits],
    places: int64_t,
    suffix: pointer[uint32_t],
    suffix_length: int64_t,
) -> pointer[Text]:
    """`places` counts the digits after the point, or is -1 for no point. `digits` may be NULL."""
    if spec.width >= MOST_WORDS:
        return NULL
    is_binary: cython.bint = spec.kind in "boxX"
    has_sign: cython.bint = is_negative or spec.sign in "+ "
    has_prefix: cython.bint = is_binary and spec.is_alternate
    length: int64_t = has_sign + 2 * has_prefix + 1 + places + suffix_length
    if spec.fraction_grouping and places > 0:
        length += (places - 1) // 3
    whole: int64_t = 0  # the length of what is before the point, with its separators
    period: int64_t = 5 if is_binary else 4
    if digits != NULL:
        whole = max(digits.point, 1)
        if spec.grouping:
            whole += (whole - 1) // (period - 1)
        if spec.fill == "0" and spec.align == "=":
            whole = max(whole, spec.width - length)
        if spec.grouping and whole % period == 0:
            whole += 1  # A number does not begin with a separator.
    room: int64_t = max(spec.width - length - whole, 0)
    made: pointer[Text] = new_text(length + whole + room)
    if made == NULL:
        return NULL
    before: int64_t = room_before(spec, room)
    place: pointer[uint32_t] = put_repeated(
        made.characters, spec.fill, 0 if spec.align == "=" else before
    )
    place = put_repeated(place, ord("-") if is_negative else cast(uint32_t, spec.sign), has_sign)
    place = put_repeated(put_repeated(place, ord("0"), has_prefix), spec.kind, has_prefix)
    place = put_repeated(place, spec.fill, before if spec.align == "=" else 0) + whole
    separators: int64_t = 0
    at: int64_t
    for at in range(1, whole + 1):
        if spec.grouping and at == (separators + 1) * period:
            place[-at], separators = spec.grouping, separators + 1
        else:
            place[-at] = digit_at(digits, digits.point - at + separators)
    place = put_repeated(place, ord("."), places >= 0)
    for at in range(places):
        if spec.fraction_grouping and at and at % 3 == 0:
            place = put_repeated(place, spec.fraction_grouping, 1)
        place = put_repeated(place, digit_at(digits, digits.point + at), 1)
    for at in range(suffix_length):
        place[at] = suffix[at]
    put_repeated(place + suffix_length, spec.fill, room - before)
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def lay_out_float(spec: pointer[FormatSpec], x: double, is_float32: cython.bint) -> pointer[Text]:
    if spec.precision > INT_MAX or spec.kind not in "\0eEfFgGn%":
        return cast(pointer[Text], INVALID)
    if is_localized(spec):
        return cast(pointer[Text], LOCALIZED)
    suffix = cython.declare(uint32_t[5])
    length: int64_t = 0
    is_capital: cython.bint = spec.kind in "EFG"
    if spec.kind == "%":
        x *= 100
    if not isfinite(x):
        word: p_const_char = cast(p_const_char, b"nan") if isnan(x) else cast(p_const_char, b"inf")
        for length in range(3):
            suffix[length] = word[length] - 32 * is_capital
        suffix[3] = ord("%")
        return lay_out_number(spec, x < 0, NULL, -1, suffix, 3 + (spec.kind == "%"))
    storage = cython.declare(Digits)
    digits: pointer[Digits] = address(storage)
    size: double = fabs(x)
    places: int64_t = 6 if spec.precision < 0 else spec.precision
    has_exponent: cython.bint = spec.kind in "eE"
    if spec.kind in "fF%":
        fixed_digits(digits, size, places)
        suffix[0], length = ord("%"), spec.kind == "%"
    elif has_exponent:
        significant_digits(digits, size, places + 1)
    else:
        shown: int64_t = 0
        if spec.kind or spec.precision >= 0:
            places = max(places, 1)
            significant_digits(digits, size, places)
            has_exponent = not -4 < digits.point <= places - (not spec.kind)
            shown = places if spec.is_alternate else 0
        else:
            shortest_digits(digits, size, 24 if is_float32 else 53, -149 if is_float32 else -1074)
            limit: double = float32_exponent_from if is_float32 else 1e16
            has_exponent = size != 0 and not 1e-4 <= size < limit
        places = max(shown, digits.count) - (1 if has_exponent else digits.point)
        places = max(places, 0 if spec.kind or has_exponent else 1)
    if has_exponent:
        exponent: int64_t = max(digits.point - 1, 1 - digits.point)
        suffix[0] = ord("E") if is_capital else ord("e")
        suffix[1] = ord("+") if digits.point > 0 else ord("-")
        suffix[2], length = ord("0") + exponent // 100, 4 + (exponent >= 100)
        suffix[length - 2] = ord("0") + exponent // 10 % 10
        suffix[length - 1] = ord("0") + exponent % 10
        digits.point = 1
    is_negative: cython.bint = signbit(x) and (digits.count > 0 or not spec.drops_negative_zero)
    return lay_out_number(
        spec, is_negative, digits, places if places or spec.is_alternate else -1, suffix, length
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def format_float(x: double, source: pointer[Text]) -> pointer[Text]:
    spec = cython.declare(FormatSpec)
    if not read_spec(address(spec), source, 0):
        return cast(pointer[Text], INVALID)
    return lay_out_float(address(spec), x, False)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_of_float32(x: double) -> pointer[Text]:
    """`str(numpy.float32(x))`, for an x that such a float holds exactly."""
    spec = cython.declare(FormatSpec)
    read_spec(address(spec), NULL, 0)
    return lay_out_float(address(spec), x, True)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def format_natural(
    is_negative: cython.bint, number: pointer[Natural], source: pointer[Text]
) -> pointer[Text]:
    spec = cython.declare(FormatSpec)
    digits = cython.declare(Digits)
    if not read_spec(address(spec), source, "d"):
        return cast(pointer[Text], INVALID)
    if spec.kind in "eEfFgG%":
        write_digits(address(digits), number, 0, 0)
        size: double = float_of_digits(address(digits))
        return lay_out_float(address(spec), -size if is_negative else size, False)
    if spec.kind not in "bcdnoxX" or spec.precision >= 0 or spec.drops_negative_zero:
        return cast(pointer[Text], INVALID)
    if is_localized(address(spec)):
        return cast(pointer[Text], LOCALIZED)
    if spec.kind == "c":
        if (
            is_negative
            or number.count > 1
            or low_word(number) > 0x10FFFF
            or spec.sign
            or spec.is_alternate
        ):
            return cast(pointer[Text], INVALID)
        character: uint32_t = cast(uint32_t, low_word(number))
        return lay_out_number(address(spec), False, NULL, -1, address(character), 1)
    bits: int64_t = (
        0 if spec.kind in "dn" else 1 if spec.kind == "b" else 3 if spec.kind == "o" else 4
    )
    write_digits(address(digits), number, 0, bits)
    at: int64_t
    for at in range(digits.count if spec.kind == "X" else 0):
        digits.digits[at] -= 32 * (digits.digits[at] >= ord("a"))
    return lay_out_number(address(spec), is_negative, address(digits), -1, NULL, 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def format_wide(
    is_negative: int64_t, magnitude: pointer[uint32_t], source: pointer[Text]
) -> pointer[Text]:
    """The magnitude has 256 bits, as in integers.py."""
    number = cython.declare(Natural)
    number.count = DIGITS
    memcpy(number.limbs, magnitude, 4 * DIGITS)
    trim_natural(address(number))
    return format_natural(is_negative != 0 and number.count > 0, address(number), source)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def format_int(value: int64_t, source: pointer[Text]) -> pointer[Text]:
    size: uint64_t = magnitude_of(value)
    if source != NULL and source.length > (spec_character(source, 0) == "d"):
        number = cython.declare(Natural)
        set_natural(address(number), size)
        return format_natural(value < 0, address(number), source)
    length: int64_t = 1 + (value < 0)
    bound: uint64_t = 10
    while bound <= size:
        length, bound = length + 1, bound * 10
    made: pointer[Text] = new_text(length)
    at: int64_t
    if made != NULL:
        for at in range(length - 1, -1, -1):
            made.characters[at], size = ord("0") + cast(uint32_t, size % 10), size // 10
        if value < 0:
            made.characters[0] = ord("-")
    return made
