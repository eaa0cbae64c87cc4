"""What covey.jit needs to know of the operations on text."""

import sys

import cython
from cython import NULL, cast, size_t
from cython.cimports.covey.ecs.heap.core.text_types import (
    INVALID,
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
    LEFT_END,
    LOCALIZED,
    RIGHT_END,
    TO_CAPITALIZED,
    TO_FOLDED,
    TO_LOWER,
    TO_SWAPPED,
    TO_TITLE,
    TO_UPPER,
    TOO_LARGE,
)

if not cython.compiled:
    from .digits import round_float, round_int
    from .text_building import (
        empty_text,
        prepare_short_texts,
        text_append,
        text_character,
        text_concatenate,
        text_join,
        text_pad,
        text_repeat,
        text_repr,
        text_slice,
        text_strip,
        text_zfill,
    )
    from .text_cases import prepare_cases, text_change_case, text_is
    from .text_formatting import format_float, format_int, format_text, format_wide, text_of_float32
    from .text_parsing import text_to_float, text_to_int
    from .text_searching import (
        text_compare,
        text_count,
        text_equal,
        text_find,
        text_has_affix,
        text_partition,
        text_remove_affix,
        text_replace,
        text_split,
        text_splitlines,
    )


def text_codes() -> dict:
    """The codes of errors, and for each method that shares a function the code that selects it."""
    return {
        "INVALID": INVALID,
        "LOCALIZED": LOCALIZED,
        "TOO_LARGE": TOO_LARGE,
        "lstrip": LEFT_END,
        "rstrip": RIGHT_END,
        "strip": LEFT_END | RIGHT_END,
        "rjust": LEFT_END,
        "ljust": RIGHT_END,
        "center": LEFT_END | RIGHT_END,
        "capitalize": TO_CAPITALIZED,
        "casefold": TO_FOLDED,
        "lower": TO_LOWER,
        "swapcase": TO_SWAPPED,
        "title": TO_TITLE,
        "upper": TO_UPPER,
        "isalnum": IS_ALNUM,
        "isalpha": IS_ALPHA,
        "isascii": IS_ASCII,
        "isdecimal": IS_DECIMAL,
        "isdigit": IS_DIGIT,
        "islower": IS_LOWER,
        "isnumeric": IS_NUMERIC,
        "isprintable": IS_PRINTABLE,
        "isspace": IS_SPACE,
        "istitle": IS_TITLE,
        "isupper": IS_UPPER,
    }


def text_symbols() -> dict:
    """The addresses of the functions that kernels call. None of them needs the GIL.

    Every argument and result has 64 bits. Arguments are borrowed, and an optional one is NULL. A
    text or list that is returned is a new reference, or NULL if memory has run out.
    """
    global float32_exponent_from, most_int_digits
    if empty_text == NULL:
        import numpy

        float32_exponent_from = 1e6 if "e" in str(numpy.float32(1e6)) else 1e16
        prepare_cases()
        prepare_short_texts()
    most_int_digits = sys.get_int_max_str_digits()
    return {
        "format_float": cast(size_t, format_float),
        "format_int": cast(size_t, format_int),
        "format_text": cast(size_t, format_text),
        "format_wide": cast(size_t, format_wide),
        "round_float": cast(size_t, round_float),
        "round_int": cast(size_t, round_int),
        "text_append": cast(size_t, text_append),
        "text_change_case": cast(size_t, text_change_case),
        "text_character": cast(size_t, text_character),
        "text_compare": cast(size_t, text_compare),
        "text_concatenate": cast(size_t, text_concatenate),
        "text_count": cast(size_t, text_count),
        "text_equal": cast(size_t, text_equal),
        "text_find": cast(size_t, text_find),
        "text_has_affix": cast(size_t, text_has_affix),
        "text_is": cast(size_t, text_is),
        "text_join": cast(size_t, text_join),
        "text_of_float32": cast(size_t, text_of_float32),
        "text_pad": cast(size_t, text_pad),
        "text_partition": cast(size_t, text_partition),
        "text_remove_affix": cast(size_t, text_remove_affix),
        "text_repeat": cast(size_t, text_repeat),
        "text_replace": cast(size_t, text_replace),
        "text_repr": cast(size_t, text_repr),
        "text_slice": cast(size_t, text_slice),
        "text_split": cast(size_t, text_split),
        "text_splitlines": cast(size_t, text_splitlines),
        "text_strip": cast(size_t, text_strip),
        "text_to_float": cast(size_t, text_to_float),
        "text_to_int": cast(size_t, text_to_int),
        "text_zfill": cast(size_t, text_zfill),
    }
