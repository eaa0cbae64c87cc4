"""Ways into a world that a game seldom needs, and a plugin often does."""

from typing import Any

from covey.ecs._core import Query, ResourceSlot
from covey.ecs.entity import EntityLike
from covey.ecs.records import Component
from covey.ecs.world import World


def component_types(world: World) -> list[type[Any]]:
    """Return the component classes that this world has met, whether or not an entity has one."""
    return list(world._stores)


def resource_types(world: World) -> list[type[Any]]:
    """Return the classes of the resources that this world has now."""
    return [kind for kind, slot in world._slots.items() if slot.value is not None]


def resource_slot(world: World, kind: type) -> ResourceSlot:
    """Return the place of a resource, whose `value` is the resource, or None while there is none.

    The slot stays the same when the resource is replaced or rewound, and reading it is quick. It
    checks no access, so use it between frames, or in a system that takes the World.
    """
    return world._slot_for(kind)


def track_changes(world: World, *components: type[Component]) -> None:
    """Record changes to these components from now on, as a query with `Changed` would.

    Systems that write a component are compiled again when it gets its first reader. Call this in
    `build` if the plugin's readers come later, so that those systems are compiled only once.
    """
    for component in components:
        world._track(component)


def track_spawn_order(world: World) -> None:
    """Record the order in which entities are spawned from now on, for `spawn_order`."""
    world._keep_births()


def spawn_order(query: Query[Any, *tuple[Any, ...]], entity: EntityLike) -> int:
    """Return a number that is higher for a later entity of the query's world.

    Ids cannot tell that, since they are reused. It is 0 unless `track_spawn_order` was called.
    """
    return query._birth_of(int(entity))
