"""Which rows a query has. Interpreted and compiled systems both walk them through this."""

import cython
from cython import NULL, cast, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import (
    ADDED,
    BLOCK_ROWS,
    BLOCK_SHIFT,
    CHANGED,
    HAS,
    LACKS,
    Columns,
    Location,
    Matches,
    PairWalk,
    Rows,
    Share,
    Test,
    Walk,
)
from cython.cimports.libc.stdint import INT64_MAX, int32_t, int64_t, uint32_t
from cython.cimports.libc.stdlib import free

if not cython.compiled:
    from .bundle import Store
    from .entities import location_of, row_in
    from .memory import resized
    from .storage import Storage
    from .table import Part, Table

TEST_KINDS = {"has": HAS, "lacks": LACKS, "changed": CHANGED, "added": ADDED}


@cython.final
@cython.no_gc_clear
@cython.cclass
class Matcher:
    """The tables of one world that one kind of query matches, kept up as tables appear."""

    spec = cython.declare(object, visibility="readonly")
    world: Storage
    stores: list
    matches: Matches
    tables_seen: cython.Py_ssize_t
    capacity: int64_t

    def __cinit__(self, world: Storage, spec: object):
        self.spec = spec
        self.world = world
        self.stores = [world.store_for(kind) for kind in spec.slots]
        self.tables_seen = 1
        self.matches.stride = 1 + len(self.stores)
        self.matches.index = cython.address(world.index)
        count: cython.Py_ssize_t = sum([len(clause) for clause in spec.row_clauses])
        self.matches.tests = cast(pointer[Test], resized(NULL, count * sizeof(Test)))
        for clause in spec.row_clauses:
            for kind, component in clause:
                test: pointer[Test] = self.matches.tests + self.matches.test_count
                test.kind = TEST_KINDS[kind]
                test.slot = spec.slots.index(component)
                test.ends_clause = False
                self.matches.test_count += 1
                if test.kind == CHANGED or test.kind == ADDED:
                    world._track(component)
            self.matches.tests[self.matches.test_count - 1].ends_clause = True
        self.matches.drivers = cast(
            pointer[pointer[Columns]], resized(NULL, len(spec.drivers) * sizeof(p_void))
        )
        for component in spec.drivers:
            self.matches.drivers[self.matches.driver_count] = world.store_for(
                component
            ).sparse.columns
            self.matches.driver_count += 1

    def __dealloc__(self):
        free(self.matches.pointers)
        free(self.matches.of_table)
        free(self.matches.tests)
        free(self.matches.drivers)

    def forget_tables(self, first: cython.Py_ssize_t) -> None:
        """Those from this number on are to be considered anew."""
        while self.tables_seen > max(first, 1):
            self.tables_seen -= 1
            self.matches.count -= self.matches.of_table[self.tables_seen] >= 0

    @cython.cfunc
    @cython.inline
    def refresh(self) -> cython.int:
        while self.tables_seen < len(self.world._tables):
            self.consider(self.world._tables[self.tables_seen])
        return 0

    @cython.cfunc
    def consider(self, table: Table) -> cython.int:
        matches: pointer[Matches] = cython.address(self.matches)
        accepted: cython.bint = self.spec.accepts(table.types)
        if table.number < self.tables_seen:  # Another thread got here first.
            return 0
        if table.number >= self.capacity:
            capacity: int64_t = 2 * table.number
            matches.of_table = cast(
                pointer[int32_t], resized(matches.of_table, capacity * sizeof(int32_t))
            )
            matches.pointers = cast(
                pointer[p_void],
                resized(matches.pointers, capacity * matches.stride * sizeof(p_void)),
            )
            self.capacity = capacity
        matches.of_table[table.number] = matches.count if accepted else -1
        if accepted:
            match: pointer[p_void] = matches.pointers + matches.count * matches.stride
            match[0] = cython.address(table.rows)
            store: Store
            for store in self.stores:
                part: Part = table.part_of.get(store) if store.sparse is None else store.sparse
                match += 1
                match[0] = NULL if part is None else part.columns
            matches.count += 1
        self.tables_seen += 1
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def passes(walk: pointer[Walk], row: int64_t, whole_block: cython.bint) -> cython.bint:
    """Whether a row of the current match passes; or whether any row of its block might."""
    entity: int64_t = cast(pointer[Rows], walk.match[0]).entities[row]
    holds: cython.bint = True
    position: int32_t
    for position in range(walk.matches.test_count):
        test: pointer[Test] = walk.matches.tests + position
        columns: pointer[Columns] = cast(pointer[Columns], walk.match[1 + test.slot])
        if holds and not (whole_block and columns != NULL and columns.sparse != NULL):
            found: int64_t = row_in(columns, entity, row)
            if found < 0 or test.kind == LACKS:
                holds = found < 0 and test.kind == LACKS
            elif test.kind != HAS and whole_block:
                holds = columns.blocks[found >> BLOCK_SHIFT] > walk.since
            elif test.kind != HAS:
                holds = (columns.changed if test.kind == CHANGED else columns.added)[
                    found
                ] > walk.since
        if test.ends_clause:
            if holds:
                return True
            holds = True
    return walk.matches.test_count == 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def begin_walk(walk: pointer[Walk], matches: pointer[Matches], since: uint32_t) -> cython.void:
    walk.match = NULL
    walk.start = walk.stop = walk.position = 0
    walk.matches = matches
    walk.since = since
    walk.driver = NULL
    walk.last_match, walk.last_stop = matches.count - 1, INT64_MAX
    if matches.driver_count == 0:
        return
    # Go through a sparse set that every entity must be in, where that is the shorter way.
    shortest: int64_t = 0
    position: int64_t
    for position in range(matches.count):
        shortest += cast(pointer[Rows], matches.pointers[position * matches.stride]).count
    for position in range(matches.driver_count):
        if matches.drivers[position].rows.count <= shortest:
            walk.driver = matches.drivers[position]
            shortest = walk.driver.rows.count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def begin_share(
    walk: pointer[Walk], matches: pointer[Matches], since: uint32_t, share: pointer[Share]
) -> cython.void:
    """Walk one thread's part of a query that has no driver."""
    begin_walk(walk, matches, since)
    if matches.count > 0:
        walk.match = matches.pointers + share.first_match * matches.stride
        walk.position = share.first_match + 1
        walk.start = walk.stop = share.first_row
        walk.last_match, walk.last_stop = share.last_match, share.last_stop


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def seek_entity(walk: pointer[Walk], entity: int64_t) -> cython.int:
    """Make the run this one entity. Returns 1; or 0 if it does not match, -1 if it is dead."""
    location: pointer[Location] = location_of(walk.matches.index, entity)
    if location == NULL:
        return -1
    match: int32_t = walk.matches.of_table[location.table]
    if match < 0:
        return 0
    walk.match = walk.matches.pointers + match * walk.matches.stride
    walk.start = location.row
    walk.stop = location.row + 1
    return passes(walk, location.row, False)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def next_run(walk: pointer[Walk]) -> cython.int:
    """Move on to the next run, which is never empty. Returns 0 at the end."""
    matches: pointer[Matches] = walk.matches
    if walk.driver != NULL:
        while walk.position < walk.driver.rows.count:
            walk.position += 1
            if seek_entity(walk, walk.driver.rows.entities[walk.position - 1]) == 1:
                return 1
        walk.start = walk.stop
        return 0
    row: int64_t = walk.stop
    while True:
        count: int64_t = 0 if walk.match == NULL else cast(pointer[Rows], walk.match[0]).count
        if walk.position > walk.last_match:
            count = min(count, walk.last_stop)
        if matches.test_count == 0 and row < count:
            walk.start, walk.stop = row, count
            return 1
        while row < count:
            if row & (BLOCK_ROWS - 1) == 0:
                row = skip_quiet_blocks(walk, row, count)
            end: int64_t = min(count, (row | (BLOCK_ROWS - 1)) + 1)
            row = skip_while(walk, row, end, False)
            if row < end:
                walk.start, walk.stop = row, skip_while(walk, row + 1, end, True)
                return 1
        if walk.position > walk.last_match:
            walk.start = walk.stop = row
            return 0
        walk.match = matches.pointers + walk.position * matches.stride
        walk.position += 1
        row = 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def sole_stamps(walk: pointer[Walk]) -> pointer[Columns]:
    """The usual filter is one Changed or Added of a table's component, and gets tight loops."""
    test: pointer[Test] = walk.matches.tests
    columns: pointer[Columns] = cast(pointer[Columns], walk.match[1 + test.slot])
    if walk.matches.test_count != 1 or columns == NULL or columns.sparse != NULL:
        return NULL
    return columns if test.kind == CHANGED or test.kind == ADDED else NULL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def first_newer(ticks: pointer[uint32_t], at: int64_t, end: int64_t, since: uint32_t) -> int64_t:
    position: cython.int
    while at + 16 <= end:  # With no branch among the 16, they are compared at once.
        newer: cython.int = 0
        for position in range(16):
            newer |= ticks[at + position] > since
        if newer:
            break
        at += 16
    while at < end and ticks[at] <= since:
        at += 1
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def skip_quiet_blocks(walk: pointer[Walk], row: int64_t, count: int64_t) -> int64_t:
    """From the start of a block to that of the first in which a row might pass, or to `count`."""
    columns: pointer[Columns] = sole_stamps(walk)
    if columns != NULL:
        blocks: int64_t = (count + BLOCK_ROWS - 1) >> BLOCK_SHIFT
        row = first_newer(columns.blocks, row >> BLOCK_SHIFT, blocks, walk.since) << BLOCK_SHIFT
    while columns == NULL and row < count and not passes(walk, row, True):
        row += BLOCK_ROWS
    return min(row, count)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def skip_while(walk: pointer[Walk], row: int64_t, end: int64_t, passing: cython.bint) -> int64_t:
    """The first row before `end` whose outcome is not `passing`, or `end`."""
    columns: pointer[Columns] = sole_stamps(walk)
    if columns != NULL:
        is_changed: cython.bint = walk.matches.tests.kind == CHANGED
        stamps: pointer[uint32_t] = columns.changed if is_changed else columns.added
        if not passing:
            return first_newer(stamps, row, end, walk.since)
        while row < end and stamps[row] > walk.since:
            row += 1
        return row
    while row < end and passes(walk, row, False) == passing:
        row += 1
    return row


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def count_rows(matches: pointer[Matches], since: uint32_t) -> int64_t:
    walk = cython.declare(Walk)
    total: int64_t = 0
    begin_walk(cython.address(walk), matches, since)
    while next_run(cython.address(walk)):
        total += walk.stop - walk.start
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def seek_single(walk: pointer[Walk]) -> int64_t:
    """Make the run the first one of a new walk, and return how many rows there are in all."""
    total: int64_t = count_rows(walk.matches, walk.since)
    next_run(walk)
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def begin_pairs(
    pairs: pointer[PairWalk], matches: pointer[Matches], since: uint32_t
) -> cython.void:
    begin_walk(cython.address(pairs.first), matches, since)
    pairs.second.matches = NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def next_pairs(pairs: pointer[PairWalk]) -> cython.int:
    """Move on to the next run of partners. Returns 0 at the end."""
    while pairs.second.matches == NULL or not next_run(cython.address(pairs.second)):
        pairs.first.start += 1
        if pairs.first.start >= pairs.first.stop and not next_run(cython.address(pairs.first)):
            return 0
        pairs.second = pairs.first
        pairs.second.start += 1
        if pairs.second.start < pairs.second.stop:
            break
    return 1
