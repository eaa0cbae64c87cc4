"""Text: making it, hashing it, and passing it to and from Python."""

import cython
from cython import NULL, cast, p_void, pointer, size_t, sizeof
from cython.cimports.covey.ecs.heap.core.cpython import (
    PyHash_GetFuncDef,
    PyUnicode_4BYTE_KIND,
    PyUnicode_AsUCS4,
    PyUnicode_FromKindAndData,
)
from cython.cimports.covey.ecs.heap.core.layout import IMMORTAL, TEXT, Head, Text
from cython.cimports.libc.stdint import int64_t, uint8_t, uint16_t, uint32_t
from cython.cimports.libc.stdlib import free, malloc

if not cython.compiled:
    from .lists import is_too_large

immortals = cython.declare(dict, {})


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def new_text(length: int64_t) -> pointer[Text]:
    """Its count is 1, and its characters are the caller's to write."""
    text = cast(
        pointer[Text], NULL if is_too_large(1, length) else malloc(sizeof(Text) + 4 * length)
    )
    if text != NULL:
        text.head, text.length, text.hash = Head(1, TEXT, 0), length, -1
    return text


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_hash(text: pointer[Text]) -> int64_t:
    """CPython hashes the characters in the least width that holds all. -1 is a lack of memory."""
    if text.hash != -1 or text.length == 0:
        return text.hash if text.length else 0
    bits: uint32_t = 0
    at: int64_t
    for at in range(text.length):
        bits |= text.characters[at]
    width: int64_t = 1 if bits < 0x100 else 2 if bits < 0x10000 else 4
    small = cython.declare(uint16_t[128])
    narrow: p_void = text.characters
    if width < 4:
        narrow = cast(p_void, small) if text.length <= 128 else malloc(width * text.length)
        if narrow == NULL:
            return -1
        for at in range(text.length):
            if width == 1:
                cast(pointer[uint8_t], narrow)[at] = cast(uint8_t, text.characters[at])
            else:
                cast(pointer[uint16_t], narrow)[at] = cast(uint16_t, text.characters[at])
    found: int64_t = PyHash_GetFuncDef().hash(narrow, width * text.length)
    if width < 4 and text.length > 128:
        free(narrow)
    text.hash = -2 if found == -1 else found  # Threads that do this at once write the same.
    return text.hash


@cython.cfunc
def text_of(value: str) -> pointer[Text]:
    """A counted copy."""
    text: pointer[Text] = new_text(len(value))
    if text == NULL:
        raise MemoryError()
    PyUnicode_AsUCS4(value, text.characters, len(value), False)
    return text


@cython.cfunc
def str_of(text: pointer[Text]) -> str:
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, text.characters, text.length)


@cython.ccall
def immortal_text(value: str) -> size_t:
    """The address of the one immortal copy. It is for text that is part of the program."""
    if value not in immortals:
        text: pointer[Text] = text_of(value)
        text.head.count, text.hash = IMMORTAL, hash(value)
        immortals.setdefault(value, cast(size_t, text))
    return immortals[value]
