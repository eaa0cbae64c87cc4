"""Spawning and despawning many entities, as a plugin that keeps them in step with an asset does."""

from collections.abc import Iterable
from typing import Self

from covey.ecs.descriptors import EntityDescriptor
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.errors import DeadEntityError, DeadParentError
from covey.ecs.records import Component
from covey.ecs.world import World

__all__ = ["DeadParentError", "ReservedEntities", "despawn_each", "entity_number"]

_ENTITY = EntityDescriptor(Entity)


def entity_number(entity: EntityLike, label: str) -> int:
    """Return an entity's id, or raise an error that says that `label` takes an Entity."""
    number: int = _ENTITY.encode(entity, label)[0]
    return number


def despawn_each(world: World, entities: Iterable[Entity], errors: list[Exception]) -> None:
    """Despawn the entities that are still alive, and add what their observers raise to `errors`."""
    for entity in entities:
        if world.is_alive(entity):
            try:
                world.despawn(entity)
            except Exception as error:
                errors.append(error)


class ReservedEntities:
    """The ids of entities that are yet to be spawned, so that they can name each other.

    Use it in a `with` block, whose end gives back the ids that were not spawned.
    """

    def __init__(self, world: World, count: int) -> None:
        self.ids = list(map(Entity, world._reserve_batch(count)))
        self._world, self._epoch = world, world.epoch
        self._unused = set(self.ids)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._world.epoch == self._epoch:
            self._world._release(sorted(self._unused))
        self._unused.clear()

    def spawn(self, entity: Entity, *components: Component) -> None:
        """Spawn the entity that has one of the `ids`."""
        if entity not in self._unused or self._world.epoch != self._epoch:
            raise DeadEntityError(
                f"{entity!r} is not reserved, or the world has been restored since. Reserve anew."
            )
        self._unused.remove(entity)
        self._world._spawn_reserved(entity, components)
