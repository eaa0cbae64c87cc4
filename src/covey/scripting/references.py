"""The `self` that a hook gets."""

from typing import Any

from covey.ecs.entity import Entity
from covey.ecs.world import World


class References(dict[int, Any]):
    """The `self` of one hook for each entity. Making one costs more than a call, so it is kept."""

    def __init__(self, world: World, cls: Any) -> None:
        self._world = world
        self._cls = cls
        self._entities: list[int] = []
        self._scripts: list[Any] = []

    def __missing__(self, entity: int) -> Any:
        made = self[entity] = self._world.get(Entity(entity), self._cls)
        return made

    def of(self, entities: list[int]) -> list[Any]:
        if entities is not self._entities:
            self._entities, self._scripts = entities, list(map(self.__getitem__, entities))
        return self._scripts
