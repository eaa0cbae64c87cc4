"""Making, copying and freeing objects. What makes one gives NULL if memory has run out."""

import cython
from cython import NULL, address, cast, p_char, pointer, sizeof
from cython.cimports.covey.ecs.core.threads import atomic_exchange
from cython.cimports.covey.ecs.heap.core.layout import (
    DICT,
    IMMORTAL,
    INSTANCE,
    LIST,
    OWNED,
    SET,
    TEXT,
    Head,
    Heap,
    List,
    Object,
    Ring,
    Table,
    Text,
)
from cython.cimports.libc.stdint import int32_t, int64_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free, malloc
from cython.cimports.libc.string import memcpy, memset

if not cython.compiled:
    from .lists import new_list
    from .tables import copy_of_table
    from .texts import new_text


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def new_object(
    form: int32_t, size: int64_t, stride: int64_t, references: uint64_t
) -> pointer[Object]:
    """`size` bytes, of which only the Object is filled in. Its count is 1."""
    made: pointer[Object] = cast(pointer[Object], malloc(size))
    if made != NULL:
        made[0] = Object(Head(1, form, cast(int32_t, stride)), references, NULL)
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def new_instance(stride: int64_t, references: uint64_t) -> pointer[Object]:
    """All its words are 0."""
    made: pointer[Object] = new_object(INSTANCE, sizeof(Object) + 8 * stride, stride, references)
    if made != NULL:
        memset(made + 1, 0, 8 * stride)
    return made


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def elements_of(head: pointer[Head], count: pointer[int64_t]) -> pointer[int64_t]:
    """Those that may hold references, and their number."""
    if head.form <= TEXT or cast(pointer[Object], head).references == 0:
        count[0] = 0
        return NULL
    if head.form == INSTANCE:
        count[0] = 1
        return cast(pointer[int64_t], cast(pointer[Object], head) + 1)
    count[0] = cast(pointer[List], head).length
    return cast(pointer[List], head).elements


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def link_to(following: pointer[Head]) -> int64_t:
    """A count that is OWNED, and leads to the next object of a list."""
    return ~cast(int64_t, following)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def let_go_of_parts(
    head: pointer[Head], is_owned: cython.bint, dead: pointer[Head]
) -> pointer[Head]:
    """Returns the list of dead objects, with the parts that have now died in front."""
    count: int64_t = 0
    element: pointer[int64_t] = elements_of(head, address(count))
    while count:
        references: uint64_t = cast(pointer[Object], head).references
        word: pointer[int64_t] = element
        while references:
            part: pointer[Head] = cast(pointer[Head], word[0]) if references & 1 else NULL
            if part != NULL:
                word[0] = 0
                if part.count == 1 or (is_owned and part.count != IMMORTAL):
                    part.count, dead = link_to(dead), part
                elif part.count > 1:
                    part.count -= 1
            references >>= 1
            word += 1
        element += head.stride
        count -= 1
    return dead


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def free_all(dead: pointer[Head], is_owned: cython.bint) -> cython.void:
    """It does not recurse, since a chain of objects may be of any length."""
    while dead != NULL:
        head: pointer[Head] = dead
        dead = let_go_of_parts(head, is_owned, cast(pointer[Head], ~head.count))
        if head.form > TEXT and not is_owned and cast(pointer[Object], head).twin != NULL:
            ring: pointer[Ring] = cast(pointer[Ring], cast(pointer[Object], head).twin)
            ring.previous.next, ring.next.previous = ring.next, ring.previous
            free(ring)
        if head.form >= LIST:
            free(cast(pointer[List], head).block)
        if head.form in (DICT, SET):
            free(cast(pointer[Table], head).index)
        free(head)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def destroy(head: pointer[Head]) -> cython.void:
    """Free a counted object that has lost its last reference."""
    head.count = link_to(NULL)
    free_all(head, False)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def retain(head: pointer[Head]) -> cython.void:
    if head != NULL and head.count > 0:
        head.count += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def release(head: pointer[Head]) -> cython.void:
    if head != NULL and head.count > 0:
        head.count -= 1
        if head.count == 0:
            destroy(head)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def free_owned(head: pointer[Head]) -> cython.void:
    """Free an owned object, with all that it owns. It may be NULL or immortal."""
    if head != NULL and head.count != IMMORTAL:
        head.count = link_to(NULL)
        free_all(head, True)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def bury(heap: pointer[Heap], head: pointer[Head]) -> cython.void:
    """As `free_owned`, but when the run ends: until then, variables may still refer to it."""
    if head != NULL and head.count != IMMORTAL:
        place: pointer[int64_t] = cast(pointer[int64_t], address(heap.buried))
        head.count = ~atomic_exchange(place, cast(int64_t, head))  # Threads may share the heap.


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def owned_copy(head: pointer[Head]) -> pointer[Head]:
    """An owned copy of an object and all that it holds. It is not NULL, FLAT or cyclic."""
    copy: pointer[Head]
    if head.count == IMMORTAL:
        return head
    references: uint64_t = 0 if head.form == TEXT else cast(pointer[Object], head).references
    if head.form == TEXT:
        text: pointer[Text] = cast(pointer[Text], head)
        copy = cast(pointer[Head], new_text(text.length))
        if copy != NULL:
            cast(pointer[Text], copy).hash = text.hash
            memcpy(cast(pointer[Text], copy).characters, text.characters, 4 * text.length)
    elif head.form == INSTANCE:
        copy = cast(pointer[Head], new_instance(head.stride, references))
        if copy != NULL:
            size: int64_t = sizeof(Object)
            memcpy(cast(p_char, copy) + size, cast(p_char, head) + size, 8 * head.stride)
    elif head.form == LIST:
        items: pointer[List] = cast(pointer[List], head)
        made: pointer[List] = new_list(head.stride, references, items.length)
        copy = cast(pointer[Head], made)
        if made != NULL:
            made.length, made.limit = items.length, items.limit
            memcpy(made.elements, items.elements, 8 * head.stride * items.length)
    else:
        copy = cast(pointer[Head], copy_of_table(cast(pointer[Table], head)))
    if copy == NULL:
        return NULL
    copy.count = OWNED
    if not own_parts(copy):
        free_owned(copy)
        return NULL
    return copy


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def own_parts(head: pointer[Head]) -> cython.bint:
    """Replace each reference with an owned copy. After a failure, the rest become NULL."""
    count: int64_t = 0
    element: pointer[int64_t] = elements_of(head, address(count))
    succeeded: cython.bint = True
    while count:
        references: uint64_t = cast(pointer[Object], head).references
        word: pointer[int64_t] = element
        while references:
            if references & 1 and word[0]:
                part: pointer[Head] = cast(pointer[Head], word[0])
                word[0] = cast(int64_t, owned_copy(part)) if succeeded else 0
                succeeded = word[0] != 0
            references >>= 1
            word += 1
        element += head.stride
        count -= 1
    return succeeded


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def watch_for_cycles(heap: pointer[Heap], member: pointer[Object]) -> int64_t:
    """Have a counted object freed when the run ends, if it has not been by then. 0 is a failure."""
    ring: pointer[Ring] = cast(pointer[Ring], malloc(sizeof(Ring)))
    start: pointer[Ring] = address(heap.cyclic)
    if ring == NULL:
        return 0
    if start.next == NULL:
        start.previous = start.next = start
    ring[0] = Ring(start, start.next, member)
    start.next.previous = ring
    start.next = ring
    member.twin = ring
    return 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def free_cycles(heap: pointer[Heap]) -> cython.void:
    """No counted object outlives a run, so those that are left only hold each other."""
    start: pointer[Ring] = address(heap.cyclic)
    ring: pointer[Ring] = start.next
    if ring == NULL:
        return
    while ring != start:
        ring.member.head.count += 1
        ring = ring.next
    ring = start.next
    while ring != start:
        free_all(let_go_of_parts(address(ring.member.head), False, NULL), False)
        ring = ring.next
    while start.next != start:
        destroy(address(start.next.member.head))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def end_run(heap: pointer[Heap]) -> cython.void:
    free_cycles(heap)
    free_all(heap.buried, True)
    heap.buried = NULL


@cython.final
@cython.cclass
class KernelContext:
    """A Heap for one kernel, followed by so many words for its inputs."""

    heap: pointer[Heap]
    count: cython.Py_ssize_t

    def __cinit__(self, count: cython.Py_ssize_t):
        self.heap, self.count = cast(pointer[Heap], calloc(sizeof(Heap) + 8 * count, 1)), count
        if self.heap == NULL:
            raise MemoryError()

    def __dealloc__(self):
        if self.heap != NULL:
            end_run(self.heap)
        free(self.heap)

    def free_cycles(self) -> None:
        free_cycles(self.heap)

    def end_run(self) -> None:
        """Free what the last run has left, which the next would otherwise do."""
        end_run(self.heap)

    def __setitem__(self, position: cython.Py_ssize_t, word: int64_t):
        if not 0 <= position < self.count:
            raise IndexError(position)
        cast(pointer[int64_t], self.heap + 1)[position] = word

    @property
    def address(self) -> int:
        return cast(cython.size_t, self.heap)
