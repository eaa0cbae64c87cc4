# The codes and structs of the operations on text, and CPython's tables of Unicode.

from libc.stdint cimport int64_t, uint32_t


cdef extern from "Python.h" nogil:  # These only read constant tables, so they need no GIL.
    int PY_VERSION_HEX
    bint Py_UNICODE_ISALNUM(uint32_t)
    bint Py_UNICODE_ISALPHA(uint32_t)
    bint Py_UNICODE_ISDECIMAL(uint32_t)
    bint Py_UNICODE_ISDIGIT(uint32_t)
    bint Py_UNICODE_ISLINEBREAK(uint32_t)
    bint Py_UNICODE_ISLOWER(uint32_t)
    bint Py_UNICODE_ISNUMERIC(uint32_t)
    bint Py_UNICODE_ISPRINTABLE(uint32_t)
    bint Py_UNICODE_ISSPACE(uint32_t)
    bint Py_UNICODE_ISTITLE(uint32_t)
    bint Py_UNICODE_ISUPPER(uint32_t)
    int Py_UNICODE_TODECIMAL(uint32_t)
    uint32_t Py_UNICODE_TOLOWER(uint32_t)
    uint32_t Py_UNICODE_TOTITLE(uint32_t)
    uint32_t Py_UNICODE_TOUPPER(uint32_t)


cdef enum:
    INVALID = 1          # Python would raise. It also stands in for a pointer that is a result.
    TOO_LARGE = 2        # An integer does not fit 64 bits.
    LOCALIZED = 3        # The format `n` would need the locale that the program has set.


cdef enum:               # bits
    LEFT_END = 1
    RIGHT_END = 2


cdef enum:               # The first four map each character by itself.
    TO_LOWER, TO_UPPER, TO_TITLE, TO_FOLDED, TO_CAPITALIZED, TO_SWAPPED


cdef enum:
    IS_ALNUM, IS_ALPHA, IS_DECIMAL, IS_DIGIT, IS_NUMERIC, IS_SPACE, IS_ASCII, IS_PRINTABLE
    IS_LOWER, IS_UPPER, IS_TITLE


cdef struct Natural:     # It holds 2**54 * 5**1074, and so all the digits of any float.
    int64_t count
    uint32_t limbs[84]   # the lowest first


cdef enum:
    MOST_DIGITS = 800    # No float, and no tie between two, has more than 768 significant digits.


cdef struct Digits:      # The number 0.digits * base**point. Zero has no digits, and a point of 1.
    int64_t count
    int64_t point
    char digits[MOST_DIGITS + 32]  # ASCII, with room for an exponent


cdef struct FormatSpec:  # What is not given is 0, or -1 for the precision.
    Py_UCS4 fill, align, sign, grouping, fraction_grouping, kind
    bint drops_negative_zero, is_alternate
    int64_t width, precision
