"""The class that users derive their scripts from."""

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, ClassVar, Concatenate, TypeVar

from covey.ecs._core import check_writable, place_of
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.errors import AccessError
from covey.ecs.records import Component
from covey.ecs.subscription import Subscription
from covey.ecs.world import World
from covey.schedule.coroutine_handle import CoroutineHandle
from covey.scripting.definition import check_definition, placeholder
from covey.scripting.group import ScriptGroup
from covey.scripting.world_scripts import WorldScripts

C = TypeVar("C", bound=Component)
E = TypeVar("E")


class Script(Component):
    """The base class of components with behaviour. Annotate fields, and override any hooks.

    Hooks take any system parameters. ScriptPlugin runs them.
    """

    _role: ClassVar[str] = "component"  # Saying it again makes this a base, and no component.
    _is_script: ClassVar[bool] = True
    _plugin: ClassVar[str] = "ScriptPlugin"

    if not TYPE_CHECKING:  # They go by Component's, which lists what the class line takes.

        def __init_subclass__(cls) -> None:
            super().__init_subclass__()
            check_definition(cls, Script)

    @placeholder
    def start(self, *args: Any, **kwargs: Any) -> Any:
        """Override this to run once, before any other hook. It may be an `async def`."""

    @placeholder
    def fixed_update(self, *args: Any, **kwargs: Any) -> Any:
        """Override this to run in each FixedUpdate."""

    @placeholder
    def update(self, *args: Any, **kwargs: Any) -> Any:
        """Override this to run in each Update."""

    @placeholder
    def late_update(self, *args: Any, **kwargs: Any) -> Any:
        """Override this to run in each LateUpdate, before cameras follow their targets."""

    @placeholder
    def stop(self, *args: Any, **kwargs: Any) -> Any:
        """Override this to run when a started script is removed or despawned, or the app closes."""

    @property
    def entity(self) -> Entity:
        """The entity that this script is attached to."""
        return Entity(place_of(self)[1] or _no_entity(self))

    @property
    def world(self) -> World:
        """The world that this script's entity is in."""
        world: World = place_of(self)[0] or _no_entity(self)
        return world

    @property
    def enabled(self) -> bool:
        """Whether the script runs. False cancels coroutines, and suspends hooks and observers."""
        return self.entity not in _group_of(self).disabled

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        if not self.__schema__.options.frozen:
            check_writable(self, "enabled")
        _group_of(self).set_enabled(self.entity, bool(enabled))

    def get(self, component: type[C]) -> C:
        """Return a live, writable reference to another component of this script's entity."""
        world, entity = place_of(self)
        found: C = world.get(entity, component) if entity else _no_entity(self)
        return found

    def try_get(self, component: type[C]) -> C | None:
        """Return a component as `get` does, or None if the entity lacks it."""
        world, entity = place_of(self)
        found: C | None = world.try_get(entity, component) if entity else _no_entity(self)
        return found

    def start_coroutine(self, coroutine: Coroutine[Any, Any, Any]) -> CoroutineHandle:
        """Queue a coroutine, which is cancelled when this script ends or is disabled."""
        return _group_of(self).start_coroutine(self.entity, coroutine)

    def observe(
        self,
        kind: type[E],
        handler: Callable[[E], object] | Callable[Concatenate[E, ...], object],
        entity: EntityLike | None = None,
        priority: float = 0,
    ) -> Subscription:
        """Add an observer that ends with this script, and is not called while it is disabled.

        With `entity=self.entity`, it hears only what is triggered for this entity.
        """
        return _group_of(self).observe(self.entity, kind, handler, entity, priority)


def _group_of(script: Script) -> ScriptGroup:
    return script.world.extension(WorldScripts).group_for(type(script))


def _no_entity(script: Script) -> Any:
    name = type(script).__name__
    raise AccessError(
        f"This {name} is a plain value, and belongs to no entity. Spawning copies it: "
        f"use world.get(entity, {name}), or do this in its start hook."
    )
