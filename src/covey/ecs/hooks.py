"""Structural changes that have more to them than moving rows: observers, and the hierarchy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.ecs import mistakes
from covey.ecs._core import Bundle, Links
from covey.ecs.batches import Contents
from covey.ecs.entity import Entity
from covey.ecs.errors import CycleError, DeadEntityError, raise_first
from covey.ecs.observers import HandlerCommands, Observers, OnAdd, OnLoad, OnRemove
from covey.ecs.records import ChildOf, Component

if TYPE_CHECKING:
    from covey.ecs.world import World


class Hooks:
    """Makes the structural changes that trigger observers or alter the hierarchy.

    A change is always completed. The first exception of an observer is raised after it.
    """

    def __init__(self, world: World, observers: Observers) -> None:
        self.links = Links(world)
        self._world = world
        self._observers = observers
        self._announced: set[tuple[int, type]] = set()  # OnRemove has fired, and it is still there
        self._moves = 0  # rises whenever an entity may have left a family
        world._hook(ChildOf)

    def put(self, entity: int, bundle: Bundle, values: Sequence[Any], is_new: bool) -> None:
        world, target = self._world, Entity(entity)
        if not is_new and not world.is_alive(target):
            raise mistakes.dead_entity(entity)
        parent = next((each.parent for each in values if type(each) is ChildOf), None)
        if parent is not None:
            self._check_parent(target, parent)
        added = [
            cls
            for cls in bundle.types
            if self._observers.are_listening((OnAdd, cls), entity) and not world._has(target, cls)
        ]
        world._put_plainly(entity, bundle, values, is_new)
        if parent is not None:
            self.links.link(entity, parent)
            self._moves += not is_new
        errors: list[Exception] = []
        self._announce_added(target, added, errors)
        raise_first(errors)

    def spawn_rows(self, ids: Any, types: list[type], contents: list[Contents]) -> None:
        world = self._world
        parents: list[int] = []
        try:
            if ChildOf in types:
                parents = np.broadcast_to(contents[types.index(ChildOf)][0][0], len(ids)).tolist()
            for parent in dict.fromkeys(parents):
                self._check_alive(Entity(parent))
            world._spawn_rows_plainly(ids, types, contents)
        except BaseException:
            world._release(ids)
            raise
        for child, parent in zip(ids.tolist() if parents else (), parents, strict=True):
            self.links.link(child, parent)
        hooked = world._hooked_types(ids[0]) if len(ids) else []
        errors: list[Exception] = []
        if any(self._observers.are_listening((OnAdd, cls), None) for cls in hooked) or (
            hooked and world._watched
        ):
            for entity in ids.tolist():
                self._announce_added(Entity(entity), hooked, errors)
        raise_first(errors)

    def announce_all(
        self, ids: Any, errors: list[Exception], is_loaded: Callable[[type], bool] = lambda _: False
    ) -> None:
        """Trigger OnAdd for all that these new entities have; or OnLoad, where that has been."""
        world, observers = self._world, self._observers
        keys = [(OnLoad if is_loaded(cls) else OnAdd, cls) for cls in world._stores]
        heard = [
            key
            for key in keys
            if any(observers.are_listening(key, e) for e in (None, *world._watched))
        ]
        entities = map(Entity, ids.tolist() if heard else ())
        had = [
            (e, [key for key in heard if world.is_alive(e) and world._has(e, key[1])])
            for e in entities
        ]
        for entity, own in had:
            for moment, cls in own:
                # An observer may have changed it.
                if world.is_alive(entity) and world._has(entity, cls):
                    observers.fire((moment, cls), moment(entity), entity, errors)

    def take(self, entity: int, component: type[Component]) -> None:
        world, target = self._world, Entity(entity)
        if not world.is_alive(target):
            raise mistakes.dead_entity(entity)

        def remove() -> None:
            if world._has(target, component):
                world._take_plainly(entity, component)
                if component is ChildOf:
                    self.links.unlink(entity)
                    self._moves += 1

        if world._has(target, component):
            world._check_structure("remove")
            self._leave(
                entity, lambda: [(entity, component)] * world._has(target, component), remove
            )

    def destroy(self, entity: int) -> None:
        """Observers hear of the whole family while all of it can be read, parents first."""
        world = self._world
        world._check_structure("despawn")

        def family() -> list[int]:
            return self.links.family(entity) if world.is_alive(Entity(entity)) else []

        def despawn() -> None:
            for member in reversed(family()):
                if world.is_alive(Entity(member)):  # A `__del__` may have got there first.
                    self.links.unlink(member)
                    world._destroy_plainly(member)
                    self._observers.forget(member)

        self._leave(
            entity, lambda: [(e, cls) for e in family() for cls in world._hooked_types(e)], despawn
        )

    def _check_alive(self, parent: Entity) -> None:
        """A command is skipped if its parent has died, but not if that is yet to be spawned."""
        if not self._world.is_alive(parent):
            error = mistakes.dead_parent(parent)
            raise error if self._world._has_ended(parent) else DeadEntityError(*error.args)

    def _check_parent(self, child: Entity, parent: Entity) -> None:
        if parent == child:
            raise CycleError(f"{child} cannot be its own ancestor. Pick another parent.")
        self._check_alive(parent)
        if self.links.is_within(parent, child):
            raise CycleError(
                f"{child} cannot be a child of {parent}, since it would be its own ancestor. "
                f"Remove the ChildOf of {parent} first, or pick another parent."
            )

    def _announce_added(
        self, entity: Entity, types: Sequence[Any], errors: list[Exception]
    ) -> None:
        for cls in types:
            if self._world._has(entity, cls):  # An earlier observer may have taken it away.
                self._observers.fire((OnAdd, cls), OnAdd(entity), entity, errors)

    def _leave(
        self, root: int, leaving: Callable[[], list[tuple[int, Any]]], change: Callable[[], None]
    ) -> None:
        """Announce each `(entity, type)` once, make the change, and then apply observers' commands.

        An observer that has the World can change what is leaving, so that is asked again.
        """
        errors: list[Exception] = []
        owed: list[HandlerCommands] = []
        announced: list[tuple[int, Any]] = []
        try:
            while news := [
                pair
                for pair in leaving()
                if pair not in self._announced
                and self._observers.are_listening((OnRemove, pair[1]), pair[0])
            ]:
                moves = self._moves
                for entity, cls in news:
                    target = Entity(entity)
                    if (entity, cls) in self._announced or not self._world._has(target, cls):
                        continue
                    if moves == self._moves or self.links.is_within(entity, root):
                        self._announced.add((entity, cls))
                        announced.append((entity, cls))
                        self._observers.fire(
                            (OnRemove, cls), OnRemove(target), target, errors, owed
                        )
            change()
        except BaseException:
            self._observers.drop(owed)
            raise
        finally:
            self._announced.difference_update(announced)
        self._observers.settle(owed, errors)
        raise_first(errors)
