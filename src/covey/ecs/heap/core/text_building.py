"""Text that is made from other text: slices, concatenation, padding and `repr`."""

import cython
from cython import NULL, address, cast, p_const_char, pointer, sizeof
from cython.cimports.covey.ecs.heap.core.layout import List, Text
from cython.cimports.covey.ecs.heap.core.text_types import (
    INVALID,
    LEFT_END,
    RIGHT_END,
    Py_UNICODE_ISPRINTABLE,
    Py_UNICODE_ISSPACE,
)
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.stdlib import realloc
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .lists import MOST_WORDS
    from .objects import release, retain
    from .texts import immortal_text, new_text

empty_text = cython.declare(pointer[Text])
latin_texts = cython.declare(pointer[Text][256])
NUMERALS = cython.declare(p_const_char, b"0123456789abcdef")


@cython.cfunc
def prepare_short_texts():
    global empty_text
    empty_text = cast(pointer[Text], immortal_text(""))
    for code in range(256):
        latin_texts[code] = cast(pointer[Text], immortal_text(chr(code)))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def same_text(text: pointer[Text]) -> pointer[Text]:
    retain(address(text.head))
    return text


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def put_text(place: pointer[uint32_t], text: pointer[Text]) -> pointer[uint32_t]:
    """Like every `put_` function, it returns the place after what it wrote."""
    memcpy(place, text.characters, 4 * text.length)
    return place + text.length


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def put_repeated(
    place: pointer[uint32_t], character: uint32_t, count: int64_t
) -> pointer[uint32_t]:
    at: int64_t
    for at in range(count):
        place[at] = character
    return place + count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_character(code: int64_t) -> pointer[Text]:
    """`chr(code)`, or INVALID."""
    if not 0 <= code <= 0x10FFFF:
        return cast(pointer[Text], INVALID)
    if code < 256:
        return latin_texts[code]
    made: pointer[Text] = new_text(1)
    if made != NULL:
        made.characters[0] = cast(uint32_t, code)
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_slice(text: pointer[Text], start: int64_t, step: int64_t, count: int64_t) -> pointer[Text]:
    """The caller has seen to it that all these characters exist."""
    if count <= 1:
        return text_character(text.characters[start]) if count == 1 else empty_text
    if step == 1 and count == text.length:
        return same_text(text)
    made: pointer[Text] = new_text(count)
    at: int64_t
    if made != NULL and step == 1:
        memcpy(made.characters, text.characters + start, 4 * count)
    elif made != NULL:
        for at in range(count):
            made.characters[at] = text.characters[start + at * step]
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def joined_texts(
    separator: pointer[Text], pieces: pointer[pointer[Text]], count: int64_t
) -> pointer[Text]:
    if count <= 1:
        return same_text(pieces[0]) if count == 1 else empty_text
    length: int64_t = -separator.length
    at: int64_t
    for at in range(count):
        length = min(length + separator.length + pieces[at].length, MOST_WORDS)
    made: pointer[Text] = new_text(length)
    if made != NULL:
        place: pointer[uint32_t] = put_text(made.characters, pieces[0])
        for at in range(1, count):
            place = put_text(put_text(place, separator) if separator.length else place, pieces[at])
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_concatenate(pieces: pointer[pointer[Text]], count: int64_t) -> pointer[Text]:
    return joined_texts(empty_text, pieces, count)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_join(separator: pointer[Text], pieces: pointer[List]) -> pointer[Text]:
    return joined_texts(separator, cast(pointer[pointer[Text]], pieces.elements), pieces.length)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_append(text: pointer[Text], more: pointer[Text]) -> pointer[Text]:
    """`text += more`. Unless it fails, it takes over the caller's reference to `text`."""
    made: pointer[Text]
    if text.head.count != 1 or text == more:
        made = new_text(text.length + more.length)
        if made != NULL:
            put_text(put_text(made.characters, text), more)
            release(address(text.head))
        return made
    # Most calls ask for the size that the block already has, which costs the allocator little.
    needed: int64_t = sizeof(Text) + 4 * (text.length + more.length)
    size: int64_t = 64
    while size < needed:
        size *= 2
    made = cast(pointer[Text], realloc(text, size))
    if made != NULL:
        put_text(made.characters + made.length, more)
        made.length, made.hash = made.length + more.length, -1
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_repeat(text: pointer[Text], times: int64_t) -> pointer[Text]:
    if times <= 0 or text.length == 0:
        return empty_text
    made: pointer[Text] = (
        NULL if times > MOST_WORDS // text.length else new_text(text.length * times)
    )
    if made != NULL:
        put_text(made.characters, text)
        done: int64_t = text.length
        while done < made.length:
            memcpy(made.characters + done, made.characters, 4 * min(done, made.length - done))
            done *= 2
    return made


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_stripped(character: uint32_t, unwanted: pointer[Text]) -> cython.bint:
    if unwanted == NULL:
        return Py_UNICODE_ISSPACE(character)
    at: int64_t
    for at in range(unwanted.length):
        if unwanted.characters[at] == character:
            return True
    return False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_strip(text: pointer[Text], unwanted: pointer[Text], ends: int64_t) -> pointer[Text]:
    start: int64_t = 0
    end: int64_t = text.length
    while ends & LEFT_END and start < end and is_stripped(text.characters[start], unwanted):
        start += 1
    while ends & RIGHT_END and start < end and is_stripped(text.characters[end - 1], unwanted):
        end -= 1
    return text_slice(text, start, 1, end - start)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def padded_text(
    text: pointer[Text], width: int64_t, fill: uint32_t, before: int64_t
) -> pointer[Text]:
    if width <= text.length:
        return same_text(text)
    made: pointer[Text] = new_text(width)
    if made != NULL:
        place: pointer[uint32_t] = put_text(put_repeated(made.characters, fill, before), text)
        put_repeated(place, fill, width - text.length - before)
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_pad(
    text: pointer[Text], width: int64_t, fill: pointer[Text], ends: int64_t
) -> pointer[Text]:
    """`ljust`, `rjust` or `center`, by the ends that are filled. It may give INVALID."""
    if fill != NULL and fill.length != 1:
        return cast(pointer[Text], INVALID)
    room: int64_t = max(width, text.length) - text.length
    before: int64_t = room // 2 + (room & width & 1)
    if ends != LEFT_END | RIGHT_END:
        before = room if ends == LEFT_END else 0
    return padded_text(text, width, ord(" ") if fill == NULL else fill.characters[0], before)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_zfill(text: pointer[Text], width: int64_t) -> pointer[Text]:
    zeros: int64_t = max(width, text.length) - text.length
    made: pointer[Text] = padded_text(text, width, ord("0"), zeros)
    if made != NULL and zeros and text.length and text.characters[0] in (ord("+"), ord("-")):
        made.characters[0], made.characters[zeros] = text.characters[0], ord("0")
    return made


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def put_escaped(
    place: pointer[uint32_t], character: uint32_t, quote: uint32_t, is_ascii: cython.bint
) -> pointer[uint32_t]:
    """It writes at most 10 characters."""
    place[0] = ord("\\")
    if character == quote or character == ord("\\"):
        place[1] = character
        return place + 2
    if character in (ord("\t"), ord("\n"), ord("\r")):
        place[1] = ord("t") if character == 9 else ord("n") if character == 10 else ord("r")
        return place + 2
    if 32 <= character < 127 or (not is_ascii and Py_UNICODE_ISPRINTABLE(character)):
        place[0] = character
        return place + 1
    count: int64_t = 2 if character < 0x100 else 4 if character < 0x10000 else 8
    place[1] = ord("x") if count == 2 else ord("u") if count == 4 else ord("U")
    at: int64_t
    for at in range(count):
        place[1 + count - at] = NUMERALS[character >> 4 * at & 15]
    return place + 2 + count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_repr(text: pointer[Text], is_ascii: int64_t) -> pointer[Text]:
    """`repr(text)` or `ascii(text)`."""
    prefers_double: cython.bint = is_stripped(ord("'"), text) and not is_stripped(ord('"'), text)
    quote: uint32_t = ord('"') if prefers_double else ord("'")
    trial = cython.declare(uint32_t[10])
    length: int64_t = 2
    at: int64_t
    for at in range(text.length):
        length += put_escaped(trial, text.characters[at], quote, is_ascii != 0) - trial
    made: pointer[Text] = new_text(length)
    if made != NULL:
        place: pointer[uint32_t] = put_repeated(made.characters, quote, 1)
        for at in range(text.length):
            place = put_escaped(place, text.characters[at], quote, is_ascii != 0)
        place[0] = quote
    return made
