# Public source for a native module that packs drawn entities for the GPU, as those of sprites and
# meshes do. Write `include "covey/render/batching.pxi"`. It is no module, so its calls are inlined.

cimport cython
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcmp, memcpy

from covey.ecs.core.layout cimport BLOCK_ROWS, BLOCK_SHIFT, Columns, Matches, Rows

import numpy as np

from covey import QueryError
from covey.plugin.native import column_index, native_query, term_index
from covey.render import InheritedVisibility
from covey.transform import GlobalTransform


cdef enum:
    SPAN_GAP = 32768     # Sending this many more bytes is cheaper than one more call.
    MOST_SPANS = 32


cdef struct Places:
    int own, placed, inherited               # the terms of a match
    int placement[12]                        # the columns of GlobalTransform's four vectors
    int visible, layers, shift, is_unlit     # the columns of InheritedVisibility


@cython.final
cdef class StagingBuffer:
    """Growing memory that native code fills, and that knows which of its bytes the GPU lacks."""

    cdef readonly object array
    cdef char* data
    cdef int64_t capacity
    cdef list spans      # finished ones, as (start, stop)
    cdef int64_t start, stop

    def __cinit__(self):
        self.array, self.spans = np.zeros(0, np.uint8), []
        self.fit(1024)

    def take_spans(self):
        """Return the ranges of bytes that have changed since the last call."""
        self.finish_span()
        spans, self.spans = self.spans, []
        return spans

    cdef char* fit(self, int64_t size) except NULL:
        """Make room. What is added is zero, and pointers into the old memory are void."""
        if size > self.capacity:
            wider = np.zeros(max(size, 2 * self.capacity), np.uint8)
            wider[: self.capacity] = self.array
            self.array, self.capacity = wider, len(wider)
            self.data = <char*><size_t>wider.ctypes.data
        return self.data

    cdef int touch(self, int64_t start, int64_t size) except -1:
        """Mark bytes as changed."""
        if not (self.start < self.stop and self.start <= start <= self.stop + SPAN_GAP):
            self.finish_span()
            self.start = self.stop = start
        self.stop = max(self.stop, start + size)
        return 0

    cdef int finish_span(self) except -1:
        if self.start < self.stop:
            self.spans.append((self.start, self.stop))
            self.start = self.stop = 0
            if len(self.spans) > MOST_SPANS:
                self.spans = [(min(self.spans)[0], max([span[1] for span in self.spans]))]
        return 0

    cdef int write(self, int64_t start, char* source, int64_t size) except -1:
        """Copy bytes in, and mark only the pieces that differ."""
        cdef int64_t done = 0, piece
        self.fit(start + size)
        while done < size:
            piece = min(size - done, 4096)
            if memcmp(self.data + start + done, source + done, piece) != 0:
                memcpy(self.data + start + done, source + done, piece)
                self.touch(start + done, piece)
            done += piece
        return 0


cdef class BlockReader:
    """Keeps one numbered block for each block of rows that a query of drawn entities has."""

    cdef public bint is_stale
    cdef object rows     # the query that `at` was found for
    cdef Places at
    cdef list tables     # per match, the numbers of its blocks
    cdef int64_t version
    # From the beginning of `read` on:
    cdef Matches* query
    cdef uint32_t since
    cdef bint may_have_moved, is_all_new

    def __cinit__(self):
        self.tables, self.is_stale = [], True

    cdef int read(self, object rows, object component) except -1:
        """Go through a query of the component, GlobalTransform and InheritedVisibility."""
        cdef size_t matches
        cdef int64_t version, number
        if rows is not self.rows:
            self.rows, self.is_stale = None, True
            find_places(&self.at, rows, component)
            self.find_columns(component)
            self.rows = rows
        matches, self.since, _, version = native_query(rows)
        self.query = <Matches*>matches
        self.may_have_moved, self.version = version != self.version, version
        self.is_all_new, self.is_stale = self.is_stale, True  # If this raises, the next makes up.
        for number in range(self.query.count):
            if number == len(self.tables):
                self.tables.append([])
            self.read_table(
                self.query.pointers + number * self.query.stride, self.tables[number], component
            )
        while len(self.tables) > self.query.count:  # Restoring a snapshot has taken tables away.
            for number in self.tables.pop():
                self.free_block(number)
        self.is_stale = False
        return 0

    cdef int read_table(self, void** match, list blocks, object component) except -1:
        cdef int64_t count = (<Rows*>match[0]).count, at
        cdef int64_t wanted = (count + BLOCK_ROWS - 1) >> BLOCK_SHIFT
        if count and (self.query.test_count or not has_all_stamps(match, &self.at)):
            name = component.__name__
            raise QueryError(
                f"To draw {name}, keep it in tables, call track_drawn(app.world, {name}), and "
                f"pass a Query[tuple[{name}, GlobalTransform, InheritedVisibility]] with no "
                "optional component, and no filter on changes or on sparse components."
            )
        while len(blocks) > wanted:
            self.free_block(blocks.pop())
        while len(blocks) < wanted:
            blocks.append(self.new_block())
        for at in range(wanted):
            self.read_block(
                match, at << BLOCK_SHIFT, min(count - (at << BLOCK_SHIFT), BLOCK_ROWS), blocks[at]
            )
        return 0

    # A subclass writes these four.

    cdef int find_columns(self, object component):
        raise NotImplementedError

    cdef int64_t new_block(self):
        raise NotImplementedError

    cdef int free_block(self, int64_t number):
        raise NotImplementedError

    cdef int read_block(self, void** match, int64_t start, int64_t count, int64_t number):
        raise NotImplementedError


cdef int find_places(Places* at, object rows, object component) except -1:
    at.own, at.placed = term_index(rows, component), term_index(rows, GlobalTransform)
    at.inherited = term_index(rows, InheritedVisibility)
    for number, vector in enumerate(("translation", "x_axis", "y_axis", "z_axis")):
        for part in range(3):
            at.placement[3 * number + part] = column_index(GlobalTransform, vector) + part
    at.visible, at.layers, at.shift, at.is_unlit = [
        column_index(InheritedVisibility, name)
        for name in ("visible", "_layers", "_shift", "_is_unlit")
    ]
    return 0


cdef bint has_all_stamps(void** match, Places* at) noexcept:
    cdef Columns* columns
    cdef int term
    for term in (at.own, at.placed, at.inherited):
        columns = <Columns*>match[term]
        if columns == NULL or columns.sparse != NULL or columns.blocks == NULL:
            return False
    return True
