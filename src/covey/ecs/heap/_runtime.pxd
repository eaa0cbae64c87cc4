# What the core uses of the heap. A *cell* is the address that a native field's leaf holds.

from libc.stdint cimport int64_t

from covey.ecs.core.layout cimport Bytes


cdef class CellType:
    cdef object whole                   # its MirrorPlan
    cdef readonly bint is_mutable
    cdef bint needs_review              # its mirrors may have work to do when a system ends

    cdef int64_t make(self, object value, str label) except *
    cdef int64_t copy(self, int64_t cell) except *
    cdef object value(self, int64_t cell)


cdef class CellMirror:
    cdef object whole
    cdef object root
    cdef str label
    cdef int64_t cell                   # 0 once the field has gone or has been assigned
    cdef int64_t generation
    cdef dict nodes                     # by serial, while a walk collects or looks for them
    cdef bint is_changed                # since the cell was brought in step
    cdef bint may_have_orphans
    cdef bint is_held                   # at the last walk, the game had a part of it
    cdef unsigned long user             # the thread that is walking it

    cdef int check_write(self) except *
    cdef int note_write(self) except *
    cdef void end(self) noexcept
    cdef int attach(self, CellType kind, int64_t cell, str label) except *
    cdef int review(self, bint is_checked) except *
    cdef int bring_in_step(self) except *
    cdef object current(self)
    cdef tuple identities(self)
    cdef int use_nodes(self, dict nodes) except *


cdef CellMirror mirror_in(int64_t cell)
cdef void drop_twin(int64_t cell) noexcept
cdef void free_cell(int64_t cell) noexcept
cdef int write_images(Bytes* image, char* leaf, int64_t stride, int64_t count) except? -1
cdef int64_t read_image(int64_t** cursor, int64_t* end, int64_t spare, Bytes* scratch) except? -1
