"""Images: the contents of cells as one run of words, which is how a snapshot keeps them.

An object begins with a word of its form, stride and length. Where that word says so, its
`references` and a deque's limit follow. Then come its elements, with 0 for each reference, and then
the objects that those referred to. Equal values that were made alike have equal images.
"""

import cython
from cython import NULL, address, cast, p_char, pointer
from cython.cimports.covey.ecs.core.layout import Bytes
from cython.cimports.covey.ecs.heap.core.cpython import prefetch
from cython.cimports.covey.ecs.heap.core.layout import (
    DICT,
    FLAT,
    IMMORTAL,
    INSTANCE,
    LIST,
    OWNED,
    TEXT,
    Head,
    List,
    Object,
    Table,
    Text,
)
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.stdlib import realloc
from cython.cimports.libc.string import memcmp, memcpy

if not cython.compiled:
    from .cells import free_cell, state_of
    from .lists import new_list
    from .objects import elements_of, free_owned, new_instance
    from .tables import add_entry, new_dict
    from .texts import new_text

FORM_BITS = cython.declare(cython.const[int64_t], 7)
HAS_REFERENCES = cython.declare(cython.const[int64_t], 8)
HAS_LIMIT = cython.declare(cython.const[int64_t], 16)
STRIDE_SHIFT = cython.declare(cython.const[int64_t], 5)
LENGTH_SHIFT = cython.declare(cython.const[int64_t], 24)
ROWS_AHEAD = cython.declare(cython.const[int64_t], 16)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def room_for(image: pointer[Bytes], words: int64_t) -> pointer[int64_t]:
    """The end of the image, after which so many words fit; or NULL."""
    if image.size + 8 * words > image.capacity:
        capacity: int64_t = 2 * (image.size + 8 * words)
        data: p_char = cast(p_char, realloc(image.data, capacity))
        if data == NULL:
            return NULL
        image.data, image.capacity = data, capacity
    return cast(pointer[int64_t], image.data + image.size)


@cython.cfunc
@cython.exceptval(check=False)
def write_text(image: pointer[Bytes], text: pointer[Text]) -> cython.bint:
    """An immortal one, or NULL, is written as its address after the form FLAT."""
    is_shared: cython.bint = text == NULL or text.head.count == IMMORTAL
    words: int64_t = 2 if is_shared else 2 + (text.length + 1) // 2
    place: pointer[int64_t] = room_for(image, words)
    if place == NULL:
        return False
    if is_shared:
        place[0], place[1] = FLAT, cast(int64_t, text)
    else:
        place[words - 1] = 0
        place[0], place[1] = TEXT | text.length << LENGTH_SHIFT, text.hash
        memcpy(place + 2, text.characters, 4 * text.length)
    image.size += 8 * words
    return True


@cython.cfunc
@cython.exceptval(check=False)
def write_object(image: pointer[Bytes], head: pointer[Head]) -> cython.bint:
    """False when memory has run out."""
    if head == NULL or head.form == TEXT:
        return write_text(image, cast(pointer[Text], head))
    references: uint64_t = cast(pointer[Object], head).references
    stride: int64_t = head.stride
    length: int64_t = 1
    limit: int64_t = -1
    source: pointer[int64_t] = cast(pointer[int64_t], cast(pointer[Object], head) + 1)
    if head.form != INSTANCE:
        items: pointer[List] = cast(pointer[List], head)
        length, limit, source = items.length, items.limit, items.elements
    words: int64_t = stride * length
    start: pointer[int64_t] = room_for(image, 3 + words)
    if start == NULL:
        return False
    start[0] = head.form | stride << STRIDE_SHIFT | length << LENGTH_SHIFT
    place: pointer[int64_t] = start + 1
    if references:
        start[0] |= HAS_REFERENCES
        place[0] = cast(int64_t, references)
        place += 1
    if limit >= 0:
        start[0] |= HAS_LIMIT
        place[0] = limit
        place += 1
    memcpy(place, source, 8 * words)
    offset: int64_t = cast(p_char, place) - image.data
    image.size = offset + 8 * words
    while references and length:
        bits: uint64_t = references
        at: int64_t = 0
        while bits:
            if bits & 1:
                cast(pointer[int64_t], image.data + offset)[at] = 0
                if not write_object(image, cast(pointer[Head], source[at])):
                    return False
            bits >>= 1
            at += 1
        source, offset, length = source + stride, offset + 8 * stride, length - 1
    return True


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def write_cell(image: pointer[Bytes], cell: int64_t) -> cython.bint:
    """The commonest cell, which holds one object, is written as that alone."""
    owner: pointer[Object] = cast(pointer[Object], cell)
    if owner != NULL and owner.head.stride == 2 and owner.references:
        return write_object(image, cast(pointer[Head], state_of(cell)[1]))
    place: pointer[int64_t] = room_for(image, 1)
    if place == NULL:
        return False
    place[0] = -1
    image.size += 8
    start: int64_t = image.size
    if not write_object(image, cast(pointer[Head], cell)):
        return False
    if owner != NULL:  # Its state is no part of its value.
        cast(pointer[int64_t], image.data + start)[2 if owner.references else 1] = 0
    return True


@cython.cfunc
def write_images(
    image: pointer[Bytes], leaf: p_char, stride: int64_t, count: int64_t
) -> cython.int:
    """Append the cells of so many leaves, which lie `stride` bytes apart and are in step."""
    at: int64_t
    for at in range(count):
        if at + ROWS_AHEAD < count:
            ahead: p_char = cast(pointer[p_char], leaf + (at + ROWS_AHEAD) * stride)[0]
            prefetch(ahead)
            prefetch(ahead + 64)  # Its object was most often allocated just after it.
            prefetch(ahead + 128)
            prefetch(ahead + 192)
        if not write_cell(image, cast(pointer[int64_t], leaf + at * stride)[0]):
            raise MemoryError()
    return 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def take_words(cursor: pointer[pointer[int64_t]], count: int64_t) -> pointer[int64_t]:
    cursor[0] += count
    return cursor[0] - count


@cython.cfunc
@cython.exceptval(check=False)
def read_object(cursor: pointer[pointer[int64_t]], word: pointer[int64_t]) -> cython.bint:
    """Put a new object in `word`. After a lack of memory, that leads to all that was made."""
    first: int64_t = take_words(cursor, 1)[0]
    form: int64_t = first & FORM_BITS
    if form == FLAT:
        word[0] = take_words(cursor, 1)[0]
        return True
    length: int64_t = first >> LENGTH_SHIFT
    stride: int64_t = (first - (length << LENGTH_SHIFT)) >> STRIDE_SHIFT
    references: uint64_t = take_words(cursor, 1)[0] if first & HAS_REFERENCES else 0
    limit: int64_t = take_words(cursor, 1)[0] if first & HAS_LIMIT else -1
    source: pointer[int64_t] = take_words(
        cursor, 1 + (length + 1) // 2 if form == TEXT else stride * length
    )
    made: pointer[Head] = object_from(form, stride, references, length, source)
    word[0] = cast(int64_t, made)
    if made == NULL:
        return False
    made.count = OWNED
    if form == LIST:
        cast(pointer[List], made).limit = limit
    element: pointer[int64_t] = elements_of(made, address(length))
    while length:
        bits: uint64_t = references
        at: int64_t = 0
        while bits:
            if bits & 1 and not read_object(cursor, element + at):
                return False
            bits >>= 1
            at += 1
        element, length = element + stride, length - 1
    return True


@cython.cfunc
@cython.exceptval(check=False)
def object_from(
    form: int64_t, stride: int64_t, references: uint64_t, length: int64_t, source: pointer[int64_t]
) -> pointer[Head]:
    at: int64_t
    if form == TEXT:
        text: pointer[Text] = new_text(length)
        if text != NULL:
            text.hash = source[0]
            memcpy(text.characters, source + 1, 4 * length)
        return cast(pointer[Head], text)
    if form == INSTANCE:
        instance: pointer[Object] = new_instance(stride, references)
        if instance != NULL:
            memcpy(instance + 1, source, 8 * stride)
        return cast(pointer[Head], instance)
    if form == DICT:
        table: pointer[Table] = new_dict(stride, references, length)
        for at in range(0 if table == NULL else length):
            entry: pointer[int64_t] = source + at * stride
            if entry[0]:
                memcpy(add_entry(table, entry[0]), entry, 8 * stride)
            else:  # A hole stays, as the objects that follow count on it.
                memcpy(table.list.elements + at * stride, entry, 8 * stride)
                table.list.length, table.fill = at + 1, at + 1
        return cast(pointer[Head], table)
    items: pointer[List] = new_list(stride, references, length)
    if items != NULL:
        items.length = length
        memcpy(items.elements, source, 8 * stride * length)
    return cast(pointer[Head], items)


@cython.cfunc
def read_image(
    cursor: pointer[pointer[int64_t]],
    end: pointer[int64_t],
    spare: int64_t,
    scratch: pointer[Bytes],
) -> int64_t:
    """The next cell of an image, or -1 for a leaf that had none.

    It takes over `spare`, which is 0 or a cell with no mirror, and returns that if it is equal.
    """
    scratch.size = 0
    if spare and write_cell(scratch, spare) and scratch.size <= 8 * (end - cursor[0]):
        if memcmp(scratch.data, cursor[0], scratch.size) == 0:
            cursor[0] += scratch.size // 8
            return spare
    free_cell(spare)
    cell: int64_t = 0
    word: pointer[int64_t] = address(cell)
    if cursor[0][0] == -1:
        cursor[0] += 1
    else:
        cell = cast(int64_t, new_instance(2, 2))
        if cell == 0:
            raise MemoryError()
        cast(pointer[Head], cell).count, word = OWNED, state_of(cell) + 1
    if not read_object(cursor, word):
        free_owned(cast(pointer[Head], cell))
        raise MemoryError()
    return cell or -1
