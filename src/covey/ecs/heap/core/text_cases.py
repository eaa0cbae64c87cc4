"""Changing the case of text, and the tests such as `isalpha`."""

import cython
from cython import NULL, pointer
from cython.cimports.covey.ecs.heap.core.cpython import PyUnicode_AsUCS4
from cython.cimports.covey.ecs.heap.core.layout import Text
from cython.cimports.covey.ecs.heap.core.text_types import (
    IS_ALNUM,
    IS_ALPHA,
    IS_ASCII,
    IS_DECIMAL,
    IS_DIGIT,
    IS_LOWER,
    IS_NUMERIC,
    IS_PRINTABLE,
    IS_SPACE,
    IS_TITLE,
    IS_UPPER,
    TO_CAPITALIZED,
    TO_FOLDED,
    TO_LOWER,
    TO_SWAPPED,
    TO_TITLE,
    TO_UPPER,
    Py_UNICODE_ISALNUM,
    Py_UNICODE_ISALPHA,
    Py_UNICODE_ISDECIMAL,
    Py_UNICODE_ISDIGIT,
    Py_UNICODE_ISLOWER,
    Py_UNICODE_ISNUMERIC,
    Py_UNICODE_ISPRINTABLE,
    Py_UNICODE_ISSPACE,
    Py_UNICODE_ISTITLE,
    Py_UNICODE_ISUPPER,
    Py_UNICODE_TOLOWER,
    Py_UNICODE_TOTITLE,
    Py_UNICODE_TOUPPER,
)
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t
from cython.cimports.libc.stdlib import free

if not cython.compiled:
    from .texts import new_text, str_of

# CPython's C API has neither the mappings to several characters nor Unicode's Case_Ignorable, so
# both are learnt from `str`. These ranges hold all such characters, as a test makes sure.
SPECIAL_CASE_RANGES = (
    *((code, code + 1) for code in (0xDF, 0x130, 0x131, 0x149, 0x1F0, 0x390, 0x3B0, 0x587)),
    *((0x1E96, 0x1E9F), (0x1F50, 0x1FFD), (0xFB00, 0xFB18)),
)
IGNORABLE_RANGES = ((0, 0x3400), (0xA000, 0xAC00), (0xF900, 0x1F400), (0xE0000, 0xE0200))
CAPITAL_SIGMA = cython.declare(uint32_t, 0x3A3)
FINAL_SIGMA = cython.declare(uint32_t, 0x3C2)

# A row is a character and its 4 mappings of up to 3. No two of them share their low 11 bits.
special_cases = cython.declare(uint32_t[3328])
special_case_rows = cython.declare(uint8_t[2048])
ignorable_bits = cython.declare(uint8_t[0x22000])


@cython.cfunc
def prepare_cases():
    row: int64_t = 0
    for start, end in SPECIAL_CASE_RANGES:
        for code in range(start, end):
            row += 1
            special_case_rows[code % 2048], special_cases[13 * row] = row, code
            place: pointer[uint32_t] = special_cases + 13 * row + 1
            one = chr(code)
            for mapped in (one.lower(), one.upper(), one.title(), one.casefold()):
                PyUnicode_AsUCS4(mapped, place, 3, False)
                place += 3
    for start, end in IGNORABLE_RANGES:
        for block in range(start, end, 2048):
            learn_ignorables(block, min(end - block, 2048))


@cython.cfunc
def learn_ignorables(first: uint32_t, count: int64_t):
    """Put each between a sigma and a character of the other kind, and see which one counts."""
    trial: pointer[Text] = new_text(4 * count)
    if trial == NULL:
        raise MemoryError()
    at: uint32_t
    for at in range(count):
        place: pointer[uint32_t] = trial.characters + 4 * at
        place[0] = ord(" ") if is_cased(first + at) else ord("A")
        place[1] = ord("I") if first + at == 0x130 else first + at  # It would become two.
        place[2], place[3] = CAPITAL_SIGMA, ord(" ")
    try:
        PyUnicode_AsUCS4(str_of(trial).lower(), trial.characters, trial.length, False)
        for at in range(count):
            place = trial.characters + 4 * at
            if (place[2] == FINAL_SIGMA) == (place[0] == ord("a")):
                ignorable_bits[(first + at) // 8] |= 1 << (first + at) % 8
    finally:
        free(trial)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_cased(character: uint32_t) -> cython.bint:
    return (
        Py_UNICODE_ISLOWER(character)
        or Py_UNICODE_ISUPPER(character)
        or Py_UNICODE_ISTITLE(character)
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def has_cased_neighbour(text: pointer[Text], at: int64_t, step: int64_t) -> cython.bint:
    while 0 <= at + step < text.length:
        at += step
        if not ignorable_bits[text.characters[at] // 8] >> text.characters[at] % 8 & 1:
            return is_cased(text.characters[at])
    return False


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def special_case(character: uint32_t) -> pointer[uint32_t]:
    """Its mappings, or NULL."""
    row: pointer[uint32_t] = special_cases + 13 * special_case_rows[character % 2048]
    return row + 1 if character and row[0] == character else NULL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def put_mapped(
    place: pointer[uint32_t], text: pointer[Text], at: int64_t, mapping: int64_t
) -> pointer[uint32_t]:
    character: uint32_t = text.characters[at]
    if character < 128:
        is_letter: cython.bint = ord("a") <= character | 32 <= ord("z")
        is_raised: cython.bint = mapping in (TO_UPPER, TO_TITLE)
        place[0] = (character | 32) - 32 * is_raised if is_letter else character
        return place + 1
    special: pointer[uint32_t] = special_case(character)
    index: int64_t
    if special != NULL:
        for index in range(3 * mapping, 3 * mapping + 3):
            if special[index]:
                place[0] = special[index]
                place += 1
        return place
    if mapping == TO_LOWER:
        place[0] = Py_UNICODE_TOLOWER(character)
        if character == CAPITAL_SIGMA and has_cased_neighbour(text, at, -1):
            if not has_cased_neighbour(text, at, 1):
                place[0] = FINAL_SIGMA
    elif mapping == TO_TITLE:
        place[0] = Py_UNICODE_TOTITLE(character)
    else:
        place[0] = Py_UNICODE_TOUPPER(character)
        if mapping == TO_FOLDED and not 0x13A0 <= place[0] <= 0x13F5:  # Cherokee folds upwards.
            place[0] = Py_UNICODE_TOLOWER(place[0])
    return place + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_change_case(text: pointer[Text], change: int64_t) -> pointer[Text]:
    room: int64_t = text.length
    at: int64_t
    for at in range(text.length):
        if text.characters[at] >= 128 and special_case(text.characters[at]) != NULL:
            room += 2
    made: pointer[Text] = new_text(room)
    if made == NULL:
        return NULL
    place: pointer[uint32_t] = made.characters
    for at in range(text.length):
        mapping: int64_t = change
        if change == TO_TITLE:
            mapping = TO_LOWER if at and is_cased(text.characters[at - 1]) else TO_TITLE
        elif change == TO_CAPITALIZED:
            mapping = TO_LOWER if at else TO_TITLE
        elif change == TO_SWAPPED:
            mapping = TO_UPPER if Py_UNICODE_ISLOWER(text.characters[at]) else TO_LOWER
            if mapping == TO_LOWER and not Py_UNICODE_ISUPPER(text.characters[at]):
                place[0] = text.characters[at]
                place += 1
                continue
        place = put_mapped(place, text, at, mapping)
    made.length = place - made.characters
    return made


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_in_class(character: uint32_t, test: int64_t) -> cython.bint:
    if test == IS_ALNUM:
        return Py_UNICODE_ISALNUM(character)
    if test == IS_ALPHA:
        return Py_UNICODE_ISALPHA(character)
    if test == IS_DECIMAL:
        return Py_UNICODE_ISDECIMAL(character)
    if test == IS_DIGIT:
        return Py_UNICODE_ISDIGIT(character)
    if test == IS_NUMERIC:
        return Py_UNICODE_ISNUMERIC(character)
    if test == IS_SPACE:
        return Py_UNICODE_ISSPACE(character)
    return character < 128 if test == IS_ASCII else Py_UNICODE_ISPRINTABLE(character)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_is(text: pointer[Text], test: int64_t) -> int64_t:
    at: int64_t
    if test not in (IS_LOWER, IS_UPPER, IS_TITLE):
        for at in range(text.length):
            if not is_in_class(text.characters[at], test):
                return False
        return text.length > 0 or test in (IS_ASCII, IS_PRINTABLE)
    has_cased: cython.bint = False
    follows_cased: cython.bint = False
    for at in range(text.length):
        character: uint32_t = text.characters[at]
        wants_lower: cython.bint = test == IS_LOWER or (test == IS_TITLE and follows_cased)
        follows_cased = is_cased(character)
        if follows_cased and (Py_UNICODE_ISLOWER(character) != 0) != wants_lower:
            return False
        if test == IS_UPPER and Py_UNICODE_ISTITLE(character):
            return False
        has_cased |= follows_cased
    return has_cased
