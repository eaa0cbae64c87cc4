"""Queries in compiled code. Rows that need a filter come from the core's own walk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from covey.ecs import mistakes
from covey.ecs._core import Query
from covey.ecs.errors import QueryError
from covey.ecs.query_spec import QuerySpec, Term, is_sparse
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.independence import Origin
from covey.jit.compiler.kinds import BIT, I32, I64, NONE, POINTER, Kind, Llvm, Value
from covey.jit.compiler.loops import Loop, LoopVariable, lazy
from covey.jit.compiler.numbers import ENTITY, integer, to_entity
from covey.jit.compiler.records import RecordKind, RecordLocation, leaves_of
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal


@dataclass(frozen=True)
class QueryKind(Kind):
    """Its part is the address of its Matches; and for one thread's part, that of its Share."""

    spec: QuerySpec
    stamped: frozenset[type]
    is_share: bool = False

    python_type = Query

    def __str__(self) -> str:
        return str(self.spec)

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (POINTER,) * (1 + self.is_share)

    @property
    def origin(self) -> Origin:
        return self.spec.present, self.spec.absent

    def since(self, c: Code) -> Llvm:
        """The tick that the core compares stamps with, when it reads them for this query."""
        if not self.is_share:
            c.effects.reads.update(((each, "changed"), self.origin) for each in self.spec.watched)
        return c.last_run

    def length(self, c: Code, value: Value) -> Llvm:
        return c.external("count_rows", I64, value.only, self.since(c))

    def iterate(self, c: Code, value: Value) -> Value:
        kind = RowLoop((self,))
        loop = kind.begin(c, value)
        if self.spec.row_clauses:
            kind.variables(loop)[1].set(c, self._walk(c, value))
        elif self.is_share:
            kind.variables(loop)[0].set(c, c.member(value.parts[1], "Share.first_match", I64))
        return loop

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return (
            BIT(0)
            if item.kind == NONE.kind
            else c.compare("==", self.seek(c, value, to_entity(c, item))[0], 1)
        )

    def item(self, c: Code, value: Value, index: Value) -> Value:
        entity = to_entity(c, index)
        found, match, row = self.seek(c, value, entity)
        c.fail_if(c.compare("<", found, 0), mistakes.dead_entity, integer(entity))
        c.fail_if(c.compare("==", found, 0), mistakes.not_in_query, str(self), integer(entity))
        return self.lone_item(c, match, row)

    def call_get(self, c: Code, query: Value, entity: Value) -> Value:
        if entity.kind == NONE.kind:
            return NONE
        found, match, row = self.seek(c, query, to_entity(c, entity))
        return c.either(
            c.compare("==", found, 1), lambda: self.lone_item(c, match, row), lambda: NONE
        )

    def call_single(self, c: Code, query: Value) -> Value:
        count, item = self._only(c, query)
        c.fail_if(c.compare("!=", count, 1), mistakes.not_single, str(self), integer(count))
        return item()

    def call_try_single(self, c: Code, query: Value) -> Value:
        count, item = self._only(c, query)
        return c.either(c.compare("==", count, 1), item, lambda: NONE)

    def call_columns(self, c: Code, query: Value) -> Value:
        from covey.jit.compiler.columns import begin_tables

        try:
            self.spec.check_columns()
        except QueryError as error:
            raise Refusal(error) from None
        return lazy("columns()", begin_tables, query)

    def call_pairs(self, c: Code, query: Value) -> Value:
        return lazy("pairs()", _begin_pairs, query)

    def _walk(self, c: Code, query: Value) -> Llvm:
        walk = c.lasting(LAYOUT["Walk"])
        begin = "begin_share" if self.is_share else "begin_walk"
        c.external(begin, None, walk, query.parts[0], self.since(c), *query.parts[1:])
        return walk

    def _only(self, c: Code, query: Value) -> tuple[Llvm, Callable[[], Value]]:
        walk = self._walk(c, query)
        count = c.external("seek_single", I64, walk)
        return count, lambda: self.lone_item(
            c, c.member(walk, "Walk.match"), c.member(walk, "Walk.start", I64)
        )

    def match_at(self, c: Code, query: Value, position: Llvm) -> Llvm:
        return c.offset(
            c.member(query.parts[0], "Matches.pointers"), position, 8 * (1 + len(self.spec.slots))
        )

    def seek(self, c: Code, query: Value, entity: Llvm) -> tuple[Llvm, Llvm, Llvm]:
        """As the core's `seek_entity`, with the match and the row. It is inlined if it can be."""
        if self.spec.row_clauses:
            walk = c.scratch(LAYOUT["Walk"])
            c.set_member(walk, "Walk.matches", query.only)
            c.set_member(walk, "Walk.since", self.since(c))
            outcome = c.external("seek_entity", I32, walk, entity)
            return outcome, c.member(walk, "Walk.match"), c.member(walk, "Walk.start", I64)
        found, position, row = c.variable(I32, -1), c.variable(I32, 0), c.variable(I32, 0)
        index, slot = c.member(query.only, "Matches.index"), _index_of(c, entity)
        with c.b.if_then(c.compare("<", slot, c.member(index, "Index.size", I64))):
            location = c.offset(c.member(index, "Index.locations"), slot, LAYOUT["Location"])
            table = c.b.sext(c.member(location, "Location.table", I32), I64)
            generation = c.b.zext(c.member(location, "Location.generation", I32), I64)
            is_current = c.compare("==", generation, c.b.ashr(entity, I64(32)))
            with c.b.if_then(c.all(is_current, c.compare("!=", table, 0))):
                match = c.load(c.offset(c.member(query.only, "Matches.of_table"), table, 4), I32)
                c.b.store(c.b.zext(c.compare(">=", match, 0), I32), found)
                c.b.store(c.intrinsic("smax", match, I32(0)), position)
                c.b.store(c.member(location, "Location.row", I32), row)
        match = self.match_at(c, query, c.b.sext(c.b.load(position), I64))
        return c.b.load(found), match, c.b.sext(c.b.load(row), I64)

    # A term is *direct* if each row of the table has it, in the same row. The addresses that a
    # direct term needs are loaded once for a whole run, so that the loop over rows is plain.

    def _is_direct(self, term: Term) -> bool:
        return not term.optional and not is_sparse(term.component)

    def _addresses(self, c: Code, term: Term, columns: Llvm) -> list[Llvm]:
        leaves = c.offset(columns, LAYOUT["Columns.leaves"])
        found = [
            c.load(c.offset(leaves, leaf.position, 8), POINTER)
            for leaf in leaves_of(term.component)
        ]
        stamps = ("Columns.changed", "Columns.added") if term.component in self.stamped else ()
        return found + [c.member(columns, name) for name in stamps]

    def _reference(self, term: Term) -> RecordKind:
        home = (
            RecordLocation.STAMPED if term.component in self.stamped else RecordLocation.UNSTAMPED
        )
        return RecordKind(
            term.component, home, term.writable, origin=self.origin, is_own_row=self.is_share
        )

    @property
    def _components(self) -> list[Term]:
        return [term for term in self.spec.terms if term.component is not None]

    @property
    def handle_count(self) -> int:
        return 1 + sum(
            len(self._reference(t).types) if self._is_direct(t) else 1 for t in self._components
        )

    def open_run(self, c: Code, match: Llvm, start: Llvm, stop: Llvm) -> list[Llvm]:
        """The handles from which `item_at` makes the items of these rows."""
        handles = [c.member(c.load(match, POINTER), "Rows.entities")]
        for term in self._components:
            columns = c.load(c.offset(match, 1 + self.spec.slots.index(term.component), 8), POINTER)
            if self._is_direct(term):
                self._mark_blocks(c, term, columns, start, stop)
            handles += self._addresses(c, term, columns) if self._is_direct(term) else [columns]
        return handles

    def _mark_blocks(self, c: Code, term: Term, columns: Llvm, start: Llvm, stop: Llvm) -> None:
        """Blocks are marked as rows are handed out: marking on each write would not vectorise."""
        if term.writable and term.component in self.stamped and not is_sparse(term.component):
            blocks, shift = c.member(columns, "Columns.blocks"), I64(LAYOUT["BLOCK_SHIFT"])
            last = c.b.ashr(c.b.sub(stop, I64(1)), shift)
            with c.counting(c.b.ashr(start, shift), c.b.add(last, I64(1))) as block:
                c.store(c.offset(blocks, block, 4), c.this_run, "blocks")

    def stamp_table(self, c: Code, term: Term, columns: Llvm, count: Llvm) -> None:
        """Nothing sees the writes to a column, so handing it out changes every row."""
        if term.writable and term.component in self.stamped:
            self._mark_blocks(c, term, columns, I64(0), count)
            c.effects.is_ordered, stamps = True, c.member(columns, "Columns.changed")
            with c.counting(I64(0), count) as row:
                self._reference(term).stamp_at(c, c.offset(stamps, row, 4))

    def lone_item(self, c: Code, match: Llvm, row: Llvm) -> Value:
        return self.item_at(c, self.open_run(c, match, row, c.b.add(row, I64(1))), row)

    def item_at(self, c: Code, handles: Sequence[Llvm], row: Llvm) -> Value:
        entity = c.load(c.offset(handles[0], row, 8), I64)
        items, rest = [], list(handles[1:])
        for term in self.spec.terms:
            if term.component is None:
                items.append(Value(ENTITY, (entity,)))
            elif self._is_direct(term):
                items.append(
                    self._refer(c, term, [rest.pop(0) for _ in self._reference(term).types], row)
                )
            else:
                items.append(self._look_up(c, term, rest.pop(0), entity, row))
        return self.assembled(items)

    def assembled(self, items: Sequence[Value]) -> Value:
        """One for each term, in the tuples that the query is written with."""

        def assemble(shape: Any) -> Value:
            return make_tuple([*map(assemble, shape)]) if isinstance(shape, tuple) else items[shape]

        return assemble(self.spec.shape)

    def _refer(self, c: Code, term: Term, addresses: list[Llvm], row: Llvm) -> Value:
        sizes = [leaf.dtype.itemsize for leaf in leaves_of(term.component)] + [4, 4]
        parts = [
            c.offset(address, row, size) for address, size in zip(addresses, sizes, strict=False)
        ]
        return Value(self._reference(term), tuple(parts))

    def _look_up(self, c: Code, term: Term, columns: Llvm, entity: Llvm, row: Llvm) -> Value:
        if is_sparse(term.component):
            slot, found = _index_of(c, entity), c.variable(I32, 0)
            with c.b.if_then(c.compare("<", slot, c.member(columns, "Columns.sparse_size", I64))):
                c.b.store(
                    c.load(c.offset(c.member(columns, "Columns.sparse"), slot, 4), I32), found
                )
            row = c.b.sub(c.b.sext(c.b.load(found), I64), I64(1))
            is_present = c.compare(">=", row, 0)
        else:
            is_present = c.b.not_(c.is_null(columns))

        def present() -> Value:
            self._mark_blocks(c, term, columns, row, c.b.add(row, I64(1)))
            return self._refer(c, term, self._addresses(c, term, columns), row)

        return c.either(is_present, present, lambda: NONE) if term.optional else present()


def _index_of(c: Code, entity: Llvm) -> Llvm:
    return c.b.and_(entity, I64(2**32 - 1))


@dataclass(frozen=True)
class _QueryLoop(Loop):
    """Its variables are a position, the address of a walk, and then handles."""

    @property
    def query(self) -> QueryKind:
        assert isinstance(self.members[0], QueryKind)
        return self.members[0]

    def open(
        self, c: Code, variables: Sequence[LoopVariable], match: Llvm, start: Llvm, stop: Llvm
    ) -> None:
        for variable, handle in zip(
            variables, self.query.open_run(c, match, start, stop), strict=False
        ):
            variable.set(c, handle)

    def set_run(self, c: Code, loop: Value, start: Llvm, stop: Llvm) -> None:
        c.burn(c.b.sub(stop, start))
        super().set_run(c, loop, start, stop)

    def open_walk(self, c: Code, loop: Value, walk: Llvm) -> None:
        start, stop = c.member(walk, "Walk.start", I64), c.member(walk, "Walk.stop", I64)
        self.open(c, self.variables(loop)[2:], c.member(walk, "Walk.match"), start, stop)
        self.set_run(c, loop, start, stop)

    def item_from(self, c: Code, variables: Sequence[LoopVariable], row: Llvm) -> Value:
        return self.query.item_at(
            c, [each.get(c) for each in variables[: self.query.handle_count]], row
        )


@dataclass(frozen=True)
class RowLoop(_QueryLoop):
    def state_types(self) -> tuple[Llvm, ...]:
        return (I64, POINTER) + (POINTER,) * self.query.handle_count

    def next_run(self, c: Code, loop: Value) -> Llvm:
        position, walk, *handles = self.variables(loop)
        if self.query.spec.row_clauses:
            has_run = c.compare("!=", c.external("next_run", I32, walk.get(c)), 0)
            with c.b.if_then(has_run):
                self.open_walk(c, loop, walk.get(c))
            return has_run
        (query,), current = self.split(loop), position.get(c)
        if self.query.is_share:
            first_match, first_row, last_match, last_stop = (
                c.member(query.parts[1], f"Share.{name}", I64)
                for name in ("first_match", "first_row", "last_match", "last_stop")
            )
            has_run = c.compare("<=", current, last_match)
        else:
            has_run = c.compare("<", current, c.member(query.only, "Matches.count", I64))
        with c.b.if_then(has_run):
            position.set(c, c.b.add(current, I64(1)))
            match = self.query.match_at(c, query, current)
            start, stop = I64(0), c.member(c.load(match, POINTER), "Rows.count", I64)
            if self.query.is_share:
                start = c.b.select(c.compare("==", current, first_match), first_row, start)
                limited = c.intrinsic("smin", stop, last_stop)
                stop = c.b.select(c.compare("==", current, last_match), limited, stop)
            self.open(c, handles, match, start, stop)
            self.set_run(c, loop, start, stop)
        return has_run

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        return self.item_from(c, self.variables(loop)[2:], row)


@dataclass(frozen=True)
class PairLoop(_QueryLoop):
    """The position is the row of the first entity, whose handles follow those of the run."""

    def state_types(self) -> tuple[Llvm, ...]:
        return (I64, POINTER) + (POINTER,) * (2 * self.query.handle_count)

    def next_run(self, c: Code, loop: Value) -> Llvm:
        position, variable, *handles = self.variables(loop)
        pairs = variable.get(c)
        has_run = c.compare("!=", c.external("next_pairs", I32, pairs), 0)
        with c.b.if_then(has_run):
            first = c.offset(pairs, LAYOUT["PairWalk.first"])
            row = c.member(first, "Walk.start", I64)
            position.set(c, row)
            self.open(
                c,
                handles[self.query.handle_count :],
                c.member(first, "Walk.match"),
                row,
                c.b.add(row, I64(1)),
            )
            self.open_walk(c, loop, c.offset(pairs, LAYOUT["PairWalk.second"]))
        return has_run

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        position, _, *handles = self.variables(loop)
        first = self.item_from(c, handles[self.query.handle_count :], position.get(c))
        return make_tuple([first, self.item_from(c, handles, row)])


def _begin_pairs(c: Code, query: Value) -> Value:
    kind = PairLoop((query.kind,))
    loop, pairs = kind.begin(c, query), c.lasting(LAYOUT["PairWalk"])
    c.external("begin_pairs", None, pairs, query.only, kind.query.since(c))
    kind.variables(loop)[1].set(c, pairs)
    return loop
