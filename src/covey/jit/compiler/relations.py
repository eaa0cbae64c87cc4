"""`Related[ChildOf]` in compiled code, which follows the links of the core's Index."""

from dataclasses import dataclass

from covey.ecs import mistakes
from covey.ecs.relations import Related
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import truth
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.fields import or_none
from covey.jit.compiler.kinds import I32, I64, Compound, Llvm, Value
from covey.jit.compiler.numbers import ENTITY, integer, to_entity
from covey.jit.compiler.prelude import relations
from covey.jit.compiler.queries import QueryKind


@dataclass(frozen=True)
class RelatedKind(Compound):
    """Its member is a query for ChildOf."""

    methods = relations.Methods
    python_type = Related

    def __str__(self) -> str:
        return "Related[ChildOf]"

    def length(self, c: Code, value: Value) -> Llvm:
        return self.members[0].length(c, self.first(value))

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return truth(c, c.run(relations.contains, self.first(value), item))

    def item(self, c: Code, value: Value, index: Value) -> Value:
        def link(source: Value, target: Value) -> Value:
            is_missing = c.b.not_(self.contains(c, value, index))
            c.fail_if(is_missing, mistakes.not_related, source, target)
            return self.members[0].item(c, self.first(value), source)

        return c.split(link, *index.kind.unpack(c, index, 2))

    # For the prelude.

    def call__living(self, c: Code, related: Value, entity: Value) -> Value:
        query, number = self.first(related), to_entity(c, entity)
        assert isinstance(query.kind, QueryKind)
        found, _, _ = query.kind.seek(c, query, number)
        c.fail_if(c.compare("<", found, 0), mistakes.dead_entity, integer(number))
        return Value(ENTITY, (number,))

    def call__parent(self, c: Code, related: Value, entity: Value) -> Value:
        return _follow(c, related, entity, "Link.parent")

    def call__first_child(self, c: Code, related: Value, entity: Value) -> Value:
        return _follow(c, related, entity, "Link.first_child")

    def call__next_sibling(self, c: Code, related: Value, entity: Value) -> Value:
        return _follow(c, related, entity, "Link.next")


def _follow(c: Code, related: Value, entity: Value, member: str) -> Value:
    """The entity that a link of a living one leads to, or None."""
    index, found = c.member(related.only, "Matches.index"), c.variable(I64, 0)
    slot = c.b.and_(entity.only, I64(2**32 - 1))
    with c.b.if_then(c.compare("<", slot, c.member(index, "Index.link_count", I64))):
        link = c.offset(c.member(index, "Index.links"), slot, LAYOUT["Link"])
        other = c.b.zext(c.member(link, member, I32), I64)
        with c.b.if_then(c.compare("!=", other, 0)):
            location = c.offset(c.member(index, "Index.locations"), other, LAYOUT["Location"])
            generation = c.b.zext(c.member(location, "Location.generation", I32), I64)
            c.b.store(c.b.or_(c.b.shl(generation, I64(32)), other), found)
    return or_none(c, Value(ENTITY, (c.b.load(found),)))
