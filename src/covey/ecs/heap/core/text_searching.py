"""Comparing text, and finding, replacing and splitting at its parts."""

import cython
from cython import NULL, cast, pointer
from cython.cimports.covey.ecs.heap.core.layout import Head, List, Text
from cython.cimports.covey.ecs.heap.core.text_types import (
    INVALID,
    Py_UNICODE_ISLINEBREAK,
    Py_UNICODE_ISSPACE,
)
from cython.cimports.libc.stdint import INT64_MAX, int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcmp, memcpy

if not cython.compiled:
    from .lists import MOST_WORDS, grow_list, new_list
    from .objects import release
    from .text_building import empty_text, put_text, same_text, text_slice
    from .texts import new_text


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_part_at(text: pointer[Text], part: pointer[Text], at: int64_t) -> cython.bint:
    return memcmp(text.characters + at, part.characters, 4 * part.length) == 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_equal(left: pointer[Text], right: pointer[Text]) -> int64_t:
    return left == right or (left.length == right.length and is_part_at(left, right, 0))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_compare(left: pointer[Text], right: pointer[Text]) -> int64_t:
    """Negative if `left` comes first, 0 if they are equal, and otherwise positive."""
    at: int64_t
    for at in range(min(left.length, right.length)):
        if left.characters[at] != right.characters[at]:
            return cast(int64_t, left.characters[at]) - right.characters[at]
    return left.length - right.length


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def find_part(
    text: pointer[Text], part: pointer[Text], start: int64_t, end: int64_t, is_last: cython.bint
) -> int64_t:
    """The first or last place of a part within a range that is not beyond the text, or -1."""
    size: int64_t = part.length
    if end - start < size:
        return -1
    step: int64_t = -1 if is_last else 1
    at: int64_t = end - size if is_last else start
    final: int64_t = start if is_last else end - size
    if size == 0:
        return at
    if size <= 16:
        first: uint32_t = part.characters[0]
        while at != final + step:
            if text.characters[at] == first and (size == 1 or is_part_at(text, part, at)):
                return at
            at += step
        return -1
    # A rolling hash (Rabin and Karp) spares a long part from being compared at every place.
    factor: uint64_t = 0x2545F4914F6CDD1D
    power: uint64_t = 1
    wanted: uint64_t = 0
    seen: uint64_t = 0
    oldest: int64_t = size - 1 if is_last else 0
    index: int64_t
    for index in range(size):
        wanted = wanted * factor + part.characters[oldest + index * step]
        seen = seen * factor + text.characters[at + oldest + index * step]
        power *= factor
    while seen != wanted or not is_part_at(text, part, at):
        if at == final:
            return -1
        leaving: pointer[uint32_t] = text.characters + at + oldest
        seen = seen * factor + (leaving[size * step] - power * leaving[0])
        at += step
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def search_start(text: pointer[Text], start: int64_t) -> int64_t:
    """Unlike the start of a slice, it may be past the end, where not even "" is found."""
    return max(start + text.length, 0) if start < 0 else start


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def search_end(text: pointer[Text], end: int64_t) -> int64_t:
    return min(search_start(text, end), text.length)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_find(
    text: pointer[Text], part: pointer[Text], start: int64_t, end: int64_t, is_last: int64_t
) -> int64_t:
    """`find` or `rfind`."""
    return find_part(text, part, search_start(text, start), search_end(text, end), is_last != 0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def count_parts(
    text: pointer[Text], part: pointer[Text], start: int64_t, end: int64_t, most: int64_t
) -> int64_t:
    count: int64_t = 0
    while count < most:
        start = find_part(text, part, start, end, False)
        if start < 0:
            break
        start += max(part.length, 1)
        count += 1
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_count(text: pointer[Text], part: pointer[Text], start: int64_t, end: int64_t) -> int64_t:
    return count_parts(text, part, search_start(text, start), search_end(text, end), INT64_MAX)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_has_affix(
    text: pointer[Text], part: pointer[Text], start: int64_t, end: int64_t, is_suffix: int64_t
) -> int64_t:
    """`startswith` or `endswith`."""
    start, end = search_start(text, start), search_end(text, end) - part.length
    return start <= end and is_part_at(text, part, end if is_suffix else start)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_remove_affix(
    text: pointer[Text], part: pointer[Text], is_suffix: int64_t
) -> pointer[Text]:
    """`removeprefix` or `removesuffix`."""
    if not text_has_affix(text, part, 0, text.length, is_suffix):
        return same_text(text)
    return text_slice(text, 0 if is_suffix else part.length, 1, text.length - part.length)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_partition(
    text: pointer[Text], separator: pointer[Text], is_last: int64_t, rest: pointer[pointer[Text]]
) -> pointer[Text]:
    """The first piece of `partition` or `rpartition`, or INVALID. It stores the other two."""
    if separator.length == 0:
        return cast(pointer[Text], INVALID)
    at: int64_t = find_part(text, separator, 0, text.length, is_last != 0)
    if at < 0:
        separator, at = empty_text, 0 if is_last else text.length
    end: int64_t = at + separator.length
    before: pointer[Text] = text_slice(text, 0, 1, at)
    after: pointer[Text] = NULL if before == NULL else text_slice(text, end, 1, text.length - end)
    if after == NULL:
        release(cast(pointer[Head], before))
        return NULL
    rest[0], rest[1] = same_text(separator), after
    return before


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_replace(
    text: pointer[Text], old: pointer[Text], new: pointer[Text], most: int64_t
) -> pointer[Text]:
    count: int64_t = count_parts(text, old, 0, text.length, INT64_MAX if most < 0 else most)
    if count == 0:
        return same_text(text)
    growth: int64_t = new.length - old.length
    made: pointer[Text] = (
        NULL if growth > MOST_WORDS // count else new_text(text.length + count * growth)
    )
    if made == NULL:
        return NULL
    place: pointer[uint32_t] = made.characters
    done: int64_t = 0
    index: int64_t
    for index in range(count):
        at: int64_t = find_part(text, old, done, text.length, False) if old.length else index
        memcpy(place, text.characters + done, 4 * (at - done))
        place = put_text(place + (at - done), new)
        done = at + old.length
    memcpy(place, text.characters + done, 4 * (text.length - done))
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def with_piece(
    pieces: pointer[List], text: pointer[Text], start: int64_t, end: int64_t
) -> pointer[List]:
    """The list with one more piece. If memory has run out, it is freed, and this gives NULL."""
    piece: pointer[Text] = NULL
    if pieces.length < pieces.capacity or grow_list(pieces, 1):
        piece = text_slice(text, start, 1, end - start)
    if piece == NULL:
        release(cast(pointer[Head], pieces))
        return NULL
    pieces.elements[pieces.length] = cast(int64_t, piece)
    pieces.length += 1
    return pieces


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def split_at_spaces(text: pointer[Text], most: int64_t, is_backward: cython.bint) -> pointer[List]:
    pieces: pointer[List] = new_list(1, 1, 8)
    step: int64_t = -1 if is_backward else 1
    at: int64_t = text.length if is_backward else 0  # It lies between two characters.
    final: int64_t = text.length - at
    while pieces != NULL:
        while at != final and Py_UNICODE_ISSPACE(text.characters[at - is_backward]):
            at += step
        if at == final:
            break
        start: int64_t = at
        if pieces.length == most:
            at = final
        while at != final and not Py_UNICODE_ISSPACE(text.characters[at - is_backward]):
            at += step
        pieces = with_piece(pieces, text, min(start, at), max(start, at))
    return pieces


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def split_at_parts(
    text: pointer[Text], part: pointer[Text], most: int64_t, is_backward: cython.bint
) -> pointer[List]:
    pieces: pointer[List] = new_list(1, 1, 8)
    start: int64_t = 0
    end: int64_t = text.length
    while pieces != NULL:
        at: int64_t = (
            -1 if pieces.length == most else find_part(text, part, start, end, is_backward)
        )
        if at < 0:
            return with_piece(pieces, text, start, end)
        if is_backward:
            pieces, end = with_piece(pieces, text, at + part.length, end), at
        else:
            pieces, start = with_piece(pieces, text, start, at), at + part.length
    return NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_split(
    text: pointer[Text], separator: pointer[Text], most: int64_t, is_backward: int64_t
) -> pointer[List]:
    """`split` or `rsplit`. An empty separator is INVALID."""
    pieces: pointer[List]
    if separator == NULL:
        pieces = split_at_spaces(text, most, is_backward != 0)
    elif separator.length:
        pieces = split_at_parts(text, separator, most, is_backward != 0)
    else:
        return cast(pointer[List], INVALID)
    at: int64_t
    for at in range(pieces.length // 2 if is_backward and pieces != NULL else 0):
        other: int64_t = pieces.length - 1 - at
        pieces.elements[at], pieces.elements[other] = pieces.elements[other], pieces.elements[at]
    return pieces


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_splitlines(text: pointer[Text], keeps_ends: int64_t) -> pointer[List]:
    pieces: pointer[List] = new_list(1, 1, 8)
    start: int64_t = 0
    while pieces != NULL and start < text.length:
        end: int64_t = start
        while end < text.length and not Py_UNICODE_ISLINEBREAK(text.characters[end]):
            end += 1
        after: int64_t = min(end + 1, text.length)
        if after < text.length and text.characters[end] == ord("\r"):
            after += text.characters[after] == ord("\n")
        pieces, start = with_piece(pieces, text, start, after if keeps_ends else end), after
    return pieces
