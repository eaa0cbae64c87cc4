"""`Related[ChildOf]`: the hierarchy, for systems that do not take the World."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, get_args, get_origin

from covey.ecs import mistakes
from covey.ecs._core import Argument, Query, world_of
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.errors import QueryError
from covey.ecs.parameters import QueryParameter
from covey.ecs.query_spec import QuerySpec
from covey.ecs.records import ChildOf

if TYPE_CHECKING:
    from covey.ecs.world import World

R = TypeVar("R", bound=ChildOf)


class Related(Generic[R]):
    """A system parameter that finds parents and children. Annotate it as `Related[ChildOf]`.

    A child's *target* is its parent, and a parent's *sources* are its children.

    Each method gives a new list, and raises DeadEntityError for an entity that is not alive.
    """

    __slots__ = ("_query", "_world")

    def __init__(self, query: Query[R]) -> None:
        self._query = query
        self._world: World = world_of(query)

    def targets(self, entity: EntityLike) -> list[Entity]:
        """Return a list that has the entity's parent, or is empty if it has none."""
        if not self._world.is_alive(entity):
            raise mistakes.dead_entity(int(entity))
        link = self._query.get(entity)
        return [] if link is None else [link.parent]

    def sources(self, entity: EntityLike) -> list[Entity]:
        """Return the entity's children, in the order in which they got their ChildOf."""
        return self._world.children(entity)

    def ancestors(self, entity: EntityLike) -> list[Entity]:
        """Return the entity's parent, then the parent of that, and so on."""
        found = self.targets(entity)
        for each in found:
            found.extend(self.targets(each))
        return found

    def descendants(self, entity: EntityLike) -> list[Entity]:
        """Return the entity's children, then all their children, and so on."""
        found = self.sources(entity)
        for each in found:
            found.extend(self.sources(each))
        return found

    def __contains__(self, pair: tuple[EntityLike | None, EntityLike | None]) -> bool:
        """Whether the first entity is a child of the second."""
        source, target = pair
        link = self._query.get(source)
        return link is not None and link.parent == target

    def __getitem__(self, pair: tuple[EntityLike, EntityLike]) -> R:
        """The ChildOf that makes the first entity a child of the second."""
        source, target = pair
        if pair not in self:
            raise mistakes.not_related(source, target)
        return self._query[source]

    def __len__(self) -> int:
        return len(self._query)

    __iter__ = None  # Or Python would loop by `__getitem__`.

    def __repr__(self) -> str:
        return "Related[ChildOf]"


def check_relation(relation: object) -> None:
    if relation is not ChildOf:
        raise QueryError(
            f"Related takes ChildOf, as in Related[ChildOf], and not {mistakes.name_of(relation)}."
        )


class RelatedParameter(QueryParameter):
    """The parameter for `Related`. It has the access of a query for ChildOf."""

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        if (get_origin(annotation) or annotation) is not Related:
            return None
        check_relation(next(iter(get_args(annotation)), None))
        return cls(QuerySpec(ChildOf, ()))

    def identity(self) -> list[Any]:
        return [Related, *super().identity()]

    def around(self, call: Callable[..., Any], argument: Argument) -> Callable[..., Any]:
        related = Related(argument.value)
        positions: list[int] = []

        def call_with_related(*values: Any) -> Any:
            if not positions:
                positions.append([each is argument.value for each in values].index(True))
            return call(*values[: positions[0]], related, *values[positions[0] + 1 :])

        return call_with_related
