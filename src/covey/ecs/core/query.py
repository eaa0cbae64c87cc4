"""Queries as interpreted code uses them."""

from types import GenericAlias

import cython
from cython import NULL, cast, p_void, pointer
from cython.cimports.covey.ecs.core.layout import BLOCK_ROWS, Columns, PairWalk, Rows, Walk
from cython.cimports.cpython.ref import Py_DECREF, Py_INCREF, PyObject, _Py_REFCNT
from cython.cimports.cpython.tuple import PyTuple_GET_ITEM, PyTuple_New, PyTuple_SET_ITEM
from cython.cimports.libc.stdint import int64_t, uint32_t

from covey.ecs import mistakes, printing
from covey.ecs.entity import Entity
from covey.ecs.memos import follow_world

if not cython.compiled:
    from .entities import entity_id, row_in
    from .field_mirrors import review_own_loans
    from .matching import (
        Matcher,
        begin_pairs,
        begin_walk,
        count_rows,
        next_pairs,
        next_run,
        seek_entity,
        seek_single,
    )
    from .record import Record, blank
    from .runner import Cursor
    from .schema import Schema
    from .storage import Storage
    from .table import Part, Table
    from .undeclared import check_columns, check_watched, refusal_of_columns


@cython.final
@cython.no_gc_clear
@cython.cclass
class Fetch:
    """One term of a query's data."""

    schema: Schema  # None for the entity itself
    slot: cython.int
    read_only: cython.bint
    is_direct: cython.bint  # each row of a matching table has it, in the same row

    def __cinit__(self, spec: object, term: object):
        if term.component is not None:
            self.schema = term.component.__schema__
            self.slot = spec.slots.index(term.component)
            self.read_only = not term.writable
            self.is_direct = not term.optional and self.schema.options.storage == "table"


@cython.final
@cython.no_gc_clear
@cython.cclass
class Query:
    """A system parameter that gives the entities which have certain components.

    Annotate a parameter as `Query[Data, *Filters]`, such as `Query[tuple[Mut[Position], Velocity],
    Without[Frozen]]`, and loop over it. `Data` is one term or a tuple of terms. A term is `Entity`,
    a component to read, `Mut[T]` to write it, or `T | None` if it is optional. Outside a system,
    call `World.query`.
    """

    matcher: Matcher
    world: Storage
    cursor: Cursor
    stepper: Cursor  # outside a system, "changed" means since the last loop began
    fetches: tuple
    is_bare: cython.bint
    is_nested: cython.bint
    can_recycle: cython.bint
    reads_changes: cython.bint

    def __cinit__(self, matcher: object = None, cursor: object = None):
        if not isinstance(matcher, Matcher):
            raise mistakes.made_by_hand("Query", "call world.query(...)")
        self.matcher = matcher
        self.world = self.matcher.world
        self.cursor = cursor
        spec = self.matcher.spec
        self.reads_changes = spec.reads_changes
        if cursor is None and self.reads_changes:
            self.cursor, self.stepper = Cursor(self.world, None), Cursor(self.world, None)
        self.fetches = tuple([Fetch(spec, term) for term in spec.terms])
        self.is_bare = not isinstance(spec.shape, tuple)
        self.is_nested = spec.is_nested
        self.can_recycle = spec.is_unhashable and not self.is_nested

    @classmethod
    def __class_getitem__(cls, arguments: object) -> object:
        return GenericAlias(cls, arguments)

    def __deepcopy__(self, memo: object) -> object:
        return follow_world(self, memo)

    def __repr__(self) -> str:
        return printing.query_text(self, self.matcher.spec, self._first(printing.ROWS))

    def _repr_html_(self) -> str:
        return printing.query_html(self, self.matcher.spec, self._first(printing.ROWS))

    def _origin(self) -> tuple:
        return self.matcher, self.cursor

    def _cursors(self) -> list:
        return [each for each in (self.cursor, self.stepper) if each is not None]

    def _first(self, count: cython.Py_ssize_t) -> list:
        """The first entities that a loop would give. Unlike a loop, it uses up no changes."""
        walk = cython.declare(Walk)
        found: list = []
        self.prepare()
        begin_walk(cython.address(walk), cython.address(self.matcher.matches), self.since())
        while len(found) < count and (walk.start < walk.stop or next_run(cython.address(walk))):
            found.append(cast(pointer[Rows], walk.match[0]).entities[walk.start])
            walk.start += 1
        return found

    def __iter__(self) -> object:
        """Loop over the items of the matching entities."""
        loop: RowIterator = RowIterator(self)
        begin_walk(cython.address(loop.walk), cython.address(self.matcher.matches), loop.since)
        return loop

    def __len__(self) -> cython.Py_ssize_t:
        """Return the number of matching entities."""
        self.prepare()
        return count_rows(cython.address(self.matcher.matches), self.since())

    def __contains__(self, entity: object) -> cython.bint:
        """Return whether an entity is alive and matches the query."""
        walk = cython.declare(Walk)
        return entity is not None and self.seek(cython.address(walk), entity_id(entity)) == 1

    def __getitem__(self, entity: object) -> object:
        """Return the item of an entity. This raises if it is dead or does not match."""
        walk = cython.declare(Walk)
        number: int64_t = entity_id(entity)
        found: cython.int = self.seek(cython.address(walk), number)
        if found < 0:
            raise mistakes.dead_entity(number)
        if found == 0:
            raise mistakes.not_in_query(str(self.matcher.spec), number)
        return self.lone_item(cython.address(walk))

    def get(self, entity: object) -> object:
        """Return an entity's item, or None if the entity is dead, does not match, or is None."""
        walk = cython.declare(Walk)
        if entity is None or self.seek(cython.address(walk), entity_id(entity)) != 1:
            return None
        return self.lone_item(cython.address(walk))

    def single(self) -> object:
        """Return the query's only item. This raises QueryError if there is none, or several."""
        return self.only(True)

    def try_single(self) -> object:
        """Return the query's only item, or None if there is none, or several."""
        return self.only(False)

    def pairs(self) -> object:
        """Loop over each pair of different entities once, as `(item, other_item)`."""
        loop: PairIterator = PairIterator(self)
        begin_pairs(cython.address(loop.pairs), cython.address(self.matcher.matches), loop.since)
        return loop

    def columns(self) -> object:
        """Loop over the matching tables. An item's fields are NumPy views of whole columns."""
        self.matcher.spec.check_columns()
        return TableIterator(self)

    def blocks(self) -> object:
        """Loop as `columns` does, but over the blocks of 256 rows in which any row has changed.

        The query's `Changed` and `Added` filters pick the blocks, and neighbouring blocks come as
        one item. An item also has the other rows of its blocks.
        """
        self.matcher.spec.check_in_tables("blocks()")
        return BlockIterator(self)

    def _birth_of(self, entity: int64_t) -> int:
        """A living entity's place in the order of spawning, in a world that keeps that."""
        index = self.matcher.matches.index
        is_known = index.births != NULL and cast(uint32_t, entity) < index.size
        return index.births[cast(uint32_t, entity)] if is_known else 0

    def _native(self) -> tuple:
        """For native code: where its Matches are, the tick of the last run, that of this, and a
        number that rises whenever a row may have moved."""
        self.prepare()
        address: cython.size_t = cast(cython.size_t, cython.address(self.matcher.matches))
        return address, self.since(), self.world.tick_for(self.cursor), self.world.version

    @cython.cfunc
    @cython.inline
    def prepare(self) -> cython.int:
        if self.reads_changes and not self.world.accepts(self.permit()):
            check_watched(self.world, self.matcher.spec)
        if self.reads_changes:
            review_own_loans(self.world)
        return self.matcher.refresh()

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def permit(self) -> uint32_t:
        return 0 if self.cursor is None else self.cursor.ticks.this_run

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def since(self) -> uint32_t:
        if self.stepper is not None:
            return self.stepper.ticks.last_run
        return 0 if self.cursor is None else self.cursor.ticks.last_run

    @cython.cfunc
    @cython.exceptval(-2, check=False)
    def seek(self, walk: pointer[Walk], entity: int64_t) -> cython.int:
        self.prepare()
        walk.matches = cython.address(self.matcher.matches)
        walk.since = self.since()
        return seek_entity(walk, entity)

    @cython.cfunc
    def only(self, strict: cython.bint) -> object:
        walk = cython.declare(Walk)
        self.prepare()
        begin_walk(cython.address(walk), cython.address(self.matcher.matches), self.since())
        count: int64_t = seek_single(cython.address(walk))
        if count == 1:
            return self.lone_item(cython.address(walk))
        if strict:
            raise mistakes.not_single(str(self.matcher.spec), count)
        return None

    @cython.cfunc
    def lone_item(self, walk: pointer[Walk]) -> object:
        self.world.open_loops += 1  # Making the item can run the collector, and so any __del__.
        try:
            return self.item(walk.match, walk.start)
        finally:
            self.world.open_loops -= 1

    @cython.cfunc
    def item(self, match: pointer[p_void], row: int64_t) -> object:
        if self.is_bare:
            return self.term(cast(Fetch, self.fetches[0]), match, row, NULL)
        position: cython.Py_ssize_t
        item: tuple = PyTuple_New(len(self.fetches))
        for position in range(len(self.fetches)):
            term = self.term(cast(Fetch, self.fetches[position]), match, row, NULL)
            Py_INCREF(term)
            PyTuple_SET_ITEM(item, position, term)
        return self.matcher.spec.assemble(item) if self.is_nested else item

    @cython.cfunc
    @cython.inline
    def term(
        self, fetch: Fetch, match: pointer[p_void], row: int64_t, old: pointer[PyObject]
    ) -> object:
        """`old` is what this term gave earlier, and is reused if nothing else holds it."""
        entity: int64_t = cast(pointer[Rows], match[0]).entities[row]
        if fetch.schema is None:
            return Entity(entity)
        columns: pointer[Columns] = cast(pointer[Columns], match[1 + fetch.slot])
        row = row_in(columns, entity, row)
        if row < 0:
            return None
        record: Record
        if old != NULL and old != cast(pointer[PyObject], None) and _Py_REFCNT(old) == 1:
            record = cast(Record, old)
        else:
            record = blank(fetch.schema)
            record.world = self.world
            record.cursor = self.cursor
            record.read_only = fetch.read_only
        record.entity = entity
        record.columns = columns
        record.row = row
        record.version = self.world.version
        record.read_permit = record.write_permit = self.permit()
        return record


@cython.no_gc_clear
@cython.cclass
class QueryIterator:
    """An unfinished loop over a query. While one exists, no row may move."""

    query: Query
    since: uint32_t
    epoch: int64_t
    is_open: cython.bint

    def __cinit__(self, query: Query):
        query.prepare()
        self.query = query
        if query.stepper is not None:
            tick: uint32_t = query.world.take_ticks(1)
            query.cursor.ticks.last_run = query.stepper.ticks.last_run
            query.stepper.ticks.last_run = tick
        if query.cursor is not None:
            self.since = query.cursor.ticks.last_run
            query.cursor.open_loops += 1
        self.epoch = query.world.loop_epoch
        self.is_open = True
        query.world.open_loops += 1

    def __dealloc__(self):
        self.close()

    @cython.final
    @cython.cfunc
    @cython.exceptval(check=False)
    def close(self) -> cython.void:
        if self.is_open and self.epoch == self.query.world.loop_epoch:
            self.query.world.open_loops -= 1
        if self.is_open and self.query.cursor is not None:
            self.query.cursor.open_loops -= 1
        self.is_open = False

    @cython.final
    @cython.cfunc
    @cython.inline
    def check(self) -> cython.int:
        if not self.is_open:
            raise StopIteration
        if self.epoch != self.query.world.loop_epoch:
            raise mistakes.loop_outlived()
        return 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def move_on(
    item: pointer[PyObject], is_record: cython.bint, row: int64_t, version: int64_t
) -> cython.bint:
    """Point an earlier item at this row of its table, if it is a reference that nobody holds."""
    if not is_record or _Py_REFCNT(item) != 1 or cast(Record, item).version != version:
        return False
    cast(Record, item).row = row
    cast(Record, item).entity = cast(Record, item).columns.rows.entities[row]
    return True


@cython.final
@cython.no_gc_clear
@cython.cclass
class RowIterator(QueryIterator):
    """A loop over a query's rows. It reuses its items, since allocating would be most of its cost.

    The loop's variables still hold the last item when the next is made: two take turns.
    """

    walk: Walk
    match: pointer[p_void]
    streak: int64_t
    even: object
    odd: object

    def __iter__(self) -> object:
        return self

    @cython.boundscheck(False)
    @cython.wraparound(False)
    def __next__(self) -> object:
        if not self.is_open or self.epoch != self.query.world.loop_epoch:
            self.check()
        if self.walk.start == self.walk.stop and not next_run(cython.address(self.walk)):
            self.close()
            raise StopIteration
        row: int64_t = self.walk.start
        self.walk.start += 1
        self.streak = self.streak + 1 if self.walk.match == self.match else 0
        self.match = self.walk.match
        is_in_run: cython.bint = self.streak >= 2  # So the item to recycle is of this table.
        self.even, self.odd = self.odd, self.even
        query: Query = self.query
        old: pointer[PyObject] = cast(pointer[PyObject], self.even)
        position: cython.Py_ssize_t
        if query.is_bare:
            is_record: cython.bint = is_in_run and cast(Fetch, query.fetches[0]).is_direct
            if move_on(old, is_record, row, query.world.version):
                return self.even
            self.even = query.term(cast(Fetch, query.fetches[0]), self.walk.match, row, old)
        elif query.can_recycle and self.even is not None and _Py_REFCNT(old) == 1:
            for position in range(len(query.fetches)):
                old = PyTuple_GET_ITEM(self.even, position)
                is_record = is_in_run and cast(Fetch, query.fetches[position]).is_direct
                if move_on(old, is_record, row, query.world.version):
                    continue
                term = query.term(cast(Fetch, query.fetches[position]), self.walk.match, row, old)
                if cast(pointer[PyObject], term) != old:
                    Py_INCREF(term)
                    PyTuple_SET_ITEM(self.even, position, term)
                    Py_DECREF(cast(object, old))
        else:
            self.even = query.item(self.walk.match, row)
        return self.even


@cython.final
@cython.no_gc_clear
@cython.cclass
class PairIterator(QueryIterator):
    pairs: PairWalk

    def __iter__(self) -> object:
        return self

    def __next__(self) -> object:
        self.check()
        second: pointer[Walk] = cython.address(self.pairs.second)
        if second.start == second.stop and not next_pairs(cython.address(self.pairs)):
            self.close()
            raise StopIteration
        second.start += 1
        return (
            self.query.item(self.pairs.first.match, self.pairs.first.start),
            self.query.item(second.match, second.start - 1),
        )


@cython.final
@cython.no_gc_clear
@cython.cclass
class TableIterator(QueryIterator):
    position: cython.Py_ssize_t

    def __iter__(self) -> object:
        return self

    def __next__(self) -> object:
        self.check()
        query: Query = self.query
        while self.position + 1 < query.matcher.tables_seen:
            self.position += 1
            table: Table = query.world._tables[self.position]
            if table.rows.count == 0 or query.matcher.matches.of_table[self.position] < 0:
                continue
            return columns_of(query, table, 0, table.rows.count, False)
        self.close()
        raise StopIteration


@cython.final
@cython.cclass
class BlockIterator(QueryIterator):
    walk: Walk
    has_run: cython.bint  # The walk is at a run that has not been given out.

    def __cinit__(self, query: Query):
        begin_walk(cython.address(self.walk), cython.address(query.matcher.matches), self.since)
        self.has_run = next_run(cython.address(self.walk))

    def __iter__(self) -> object:
        return self

    def __next__(self) -> object:
        self.check()
        if not self.has_run:
            self.close()
            raise StopIteration
        rows: pointer[Rows] = cast(pointer[Rows], self.walk.match[0])
        start: int64_t = self.walk.start & -BLOCK_ROWS
        stop: int64_t = start
        while self.has_run and self.walk.match[0] == rows and self.walk.start < stop + BLOCK_ROWS:
            stop = self.walk.stop = min((self.walk.stop + BLOCK_ROWS - 1) & -BLOCK_ROWS, rows.count)
            self.has_run = next_run(cython.address(self.walk))
        index: uint32_t = cast(uint32_t, rows.entities[start])
        table: Table = self.query.world._tables[self.walk.matches.index.locations[index].table]
        return columns_of(self.query, table, start, stop, True)


@cython.cfunc
def columns_of(
    query: Query, table: Table, start: int64_t, stop: int64_t, only_reads: cython.bint
) -> object:
    fetch: Fetch
    parts: list = []
    refusals: dict = {}
    for fetch in query.fetches:
        part: Part = None
        if fetch.schema is not None:
            part = table.part_of.get(query.matcher.stores[fetch.slot])
        parts.append(part)
        if part is not None and not query.world.accepts(query.permit()):
            check_columns(part)
            refusal = None if fetch.read_only else refusal_of_columns(part, True)
            if refusal is not None:
                refusals[part] = refusal
                continue
        if part is not None and only_reads:
            refusals[part] = mistakes.blocks_are_read_only
        elif part is not None and not fetch.read_only:
            part.stamp_rows(start, stop, query.world.tick_for(query.cursor), False)
    system = None if query.cursor is None else query.cursor.name
    return query.world._table_item(query.matcher.spec, table, parts, system, refusals, start, stop)
