# The objects of the native heap. They are defined here and nowhere else: exports.py hands the
# offsets of these structs to covey.jit, and shapes.py says which words a value takes.
#
# A value is a few *words* of 64 bits. An object holds *elements* of `stride` words each. Bit n of
# `references` is set where word n of an element points to another object, or is NULL. That is all
# that copying and freeing need to know.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t


# A positive `count` is a number of references, which one thread changes. The objects of a field or
# of a constant are read by many threads, so they are not counted: each has one owner, and one
# that loses its owner in a kernel is *buried* until that run ends. Any negative count but
# IMMORTAL means OWNED, as the list of buried objects is kept in it.
cdef enum:
    OWNED = -1
    IMMORTAL = -2        # text that the program itself contains, which anybody may share
    TWINNED = -3         # a lent object that a kernel may not change, as it has another copy
    MOST_REFERENCE_WORDS = 64


cdef enum Form:
    FLAT                 # bytes with no references; only `count` and `form` are there
    TEXT
    INSTANCE
    LIST
    DICT
    SET


cdef struct Head:
    int64_t count
    int32_t form
    int32_t stride


cdef struct Text:
    Head head
    int64_t length
    int64_t hash         # CPython's; -1 until somebody needs it
    uint32_t characters[1]


cdef struct Object:      # In an INSTANCE, its one element follows.
    Head head
    uint64_t references
    void* twin           # counted: its Ring, if it may be part of a cycle; otherwise the owner's to use


cdef struct List:        # also a deque, and a tuple of any length
    Object base
    int64_t length
    int64_t* elements    # It moves up in its block as elements are taken from the front.
    int64_t capacity     # from `elements` on
    int64_t* block       # NULL while the elements follow this struct
    int64_t limit        # a deque's maxlen, or -1
    int64_t version      # rises when a deque or a dict gains or loses an element
    int64_t written_from # In a field, kernels widen this range of elements as they write, and
    int64_t written_to   # `written_to` is INT64_MAX once elements have moved or gone.


# The first word of an element is the key's hash plus 1, or 0 where there is no entry. All words of
# such a hole are 0. The hash is CPython's. Then come the key's words, and then the value's.
#
# A DICT has its entries in the order of insertion. `index` is probed linearly from `first_slot`,
# and has an element's position plus 1, or 0. A slot may lead to a hole or to another key. Holes at
# the end may be cut off by lowering `length`, which leaves `fill` as it is.
#
# A SET is the table that CPython would have, since its order shows. `index` has a 1 for each
# element whose key was removed.
cdef struct Table:
    List list
    int64_t size         # the number of entries
    int64_t fill         # the slots that are or have been in use
    int32_t* index
    int64_t mask         # the number of slots, less 1
    int64_t finger       # where a SET's `pop` goes on


cdef inline int64_t first_slot(int64_t first_word, int64_t mask) noexcept nogil:
    return <int64_t>((<uint64_t>first_word * 0x9E3779B97F4A7C15ULL) >> 32) & mask


cdef struct Ring:        # the counted objects that may be part of a cycle
    Ring* previous
    Ring* next
    Object* member


cdef struct Heap:        # what one run of a kernel has to clear up. All zero is empty.
    Head* buried
    Ring cyclic


# A native field's leaf is the address of its Cell, which is an INSTANCE. The first word is its
# state, and the value's words follow. A kernel that changes anything in the field sets the state to
# WRITTEN, which tells the interpreter that the cell's `twin` is out of date.
cdef enum:
    WRITTEN = 0
    IN_STEP = 1
