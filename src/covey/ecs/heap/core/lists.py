"""Memory for lists. Kernels do the rest themselves, since they know what the elements are."""

import cython
from cython import NULL, cast, pointer, sizeof
from cython.cimports.covey.ecs.heap.core.layout import LIST, List
from cython.cimports.libc.stdint import INT64_MAX, int32_t, int64_t, uint64_t
from cython.cimports.libc.stdlib import free, malloc, realloc
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .objects import new_object

MOST_WORDS = cython.declare(int64_t, 1 << 43)  # More than any machine has, and far from wrapping.
INLINE_WORDS = cython.declare(int64_t, 32)  # So few elements share one allocation with their list.


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_too_large(stride: int64_t, count: int64_t) -> cython.bint:
    """A negative count is one that has wrapped."""
    return not 0 <= count < MOST_WORDS or count * stride >= MOST_WORDS


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def new_empty(
    form: int32_t, size: int64_t, stride: int64_t, references: uint64_t, capacity: int64_t
) -> pointer[List]:
    """A struct of `size` bytes that begins with a List, and has room for so many elements."""
    if is_too_large(stride, capacity):
        return NULL
    words: int64_t = stride * capacity
    is_inline: cython.bint = words <= INLINE_WORDS
    made: pointer[List] = cast(
        pointer[List], new_object(form, size + 8 * words * is_inline, stride, references)
    )
    if made == NULL:
        return NULL
    made.block = NULL if is_inline else cast(pointer[int64_t], malloc(8 * words))
    if made.block == NULL and not is_inline:
        free(made)
        return NULL
    made.elements = cast(pointer[int64_t], made) + size // 8 if is_inline else made.block
    made.length = made.version = made.written_to = 0
    made.capacity, made.limit, made.written_from = capacity, -1, INT64_MAX
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def new_list(stride: int64_t, references: uint64_t, capacity: int64_t) -> pointer[List]:
    return new_empty(LIST, sizeof(List), stride, references, capacity)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def move_elements(items: pointer[List], before: int64_t, capacity: int64_t) -> int64_t:
    """Give it room for `capacity` elements, and for `before` in front of them. 0 is a failure."""
    stride: int64_t = items.base.head.stride
    if is_too_large(stride, before + capacity):
        return 0
    size: int64_t = max(8, 8 * stride * (before + capacity))
    stays: cython.bint = before == 0 and items.elements == items.block
    block: pointer[int64_t] = cast(
        pointer[int64_t], realloc(items.block, size) if stays else malloc(size)
    )
    if block == NULL:
        return 0
    if not stays:
        memcpy(block + stride * before, items.elements, 8 * stride * items.length)
        free(items.block)
    items.block, items.elements, items.capacity = block, block + stride * before, capacity
    return 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grow_list(items: pointer[List], more: int64_t) -> int64_t:
    """Make room at the end for so many more elements than it has. 0 is a failure."""
    if more >= MOST_WORDS:
        return 0
    before: int64_t = (
        0 if items.elements == items.block or items.block == NULL else items.length // 4
    )
    return move_elements(items, before, items.length + max(more, items.length, 4))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grow_front(items: pointer[List]) -> int64_t:
    """Make room for an element in front, if there is none. 0 is a failure."""
    if items.block != NULL and items.elements != items.block:
        return 1
    return move_elements(items, max(items.length, 4), items.length + items.length // 4 + 1)
