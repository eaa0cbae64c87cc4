"""Spawning a scene many times. Its values are made once, and each spawn only copies them."""

import copy
import enum
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from covey import ChildOf, Component, Entity, World
from covey.assets import Handle
from covey.ecs._core import Field, from_values
from covey.ecs.descriptors import EntityDescriptor
from covey.ecs.errors import DeadParentError
from covey.math.value import Floats
from covey.plugin import field_values, raise_first
from covey.scene.documents.packing import children_in_order
from covey.scene.documents.reader import Blueprint
from covey.scene.documents.template import FAR, Fields
from covey.scene.loading.payload import NOBODY

_SHARED = (str, bytes, float, bool, type(None), enum.Enum, Floats, Handle)

Maker = Callable[[list[int]], Any]
"""It gets each row's new id."""


class _BakedPart(NamedTuple):
    row: int
    values: tuple[Component, ...]
    """Those that are the same each time."""
    makers: list[Maker]
    lacking: tuple[Any, ...]


class BakedScene:
    """Entities appear one by one in the file's order, so observers hear of them as of any spawn."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.template = template = blueprint.template
        self._packer = blueprint.packer
        world, entities = blueprint.trial()
        children = children_in_order(template)
        self._parents = {row: template.parent_of(row) or 0 for row in children}
        self._links_later = bool(template.orders) or any(p > c for c, p in self._parents.items())
        self._parts = []
        for at, (row, entity) in enumerate(zip(template.rows, entities, strict=True)):
            if row is None or entity is None:
                continue
            given = [(c, f) for c, f in row.items() if f is not None and c is not ChildOf]
            made = [self._made(world.get(entity, cls), fields, at) for cls, fields in given]
            values = tuple(each for each in made if isinstance(each, Component))
            makers = [each for each in made if not isinstance(each, Component)]
            lacking = tuple(cls for cls, fields in row.items() if fields is None)
            self._parts.append(_BakedPart(at, values, makers, lacking))

    def spawn(
        self, world: World, extras: Callable[[int, list[int]], Sequence[Any]], root: int = 0
    ) -> None:
        """`extras` gives more components for a row, which take the place of the file's.

        `root` is an id that has been reserved for the template's root.
        """
        ids = [NOBODY] * len(self.template.rows)
        fresh = iter(world._reserve_batch(len(self._parts) - bool(root)).tolist())
        for part in self._parts:
            ids[part.row] = root if root and part.row == self.template.root else next(fresh)
        errors: list[Exception] = []
        epoch = world.epoch
        try:
            ready = [self._components(part, ids, extras(part.row, ids)) for part in self._parts]
            for part, components in zip(self._parts, ready, strict=True):
                entity = ids[part.row]
                _attempt(errors, world._spawn_reserved, entity, tuple(components.values()))
                if part.lacking and world.is_alive(Entity(entity)):
                    lacking = tuple(cls for cls in part.lacking if cls not in components)
                    _attempt(errors, world.remove, entity, lacking)
            for row, parent in self._parents.items() if self._links_later else ():
                if world.is_alive(child := Entity(ids[row])):
                    _attempt(errors, world.insert, child, ChildOf(Entity(ids[parent])))
        except BaseException:
            world._release([each for each in ids if each != NOBODY and world.epoch == epoch])
            raise
        if not root and (on_placed := self.template.document.on_placed):
            on_placed(self.template, [ids[part.row] for part in self._parts])
        raise_first(errors)

    def _components(
        self, part: _BakedPart, ids: list[int], extras: Sequence[Any]
    ) -> dict[type, Any]:
        components: dict[type, Any] = {type(each): each for each in part.values}
        for make in part.makers:
            made = make(ids)
            components[type(made)] = made
        if part.row in self._parents and not self._links_later:
            components[ChildOf] = ChildOf(Entity(ids[self._parents[part.row]]))
        for each in extras:
            components[type(each)] = each
        return components

    def _made(self, first: Component, given: Fields, row: int) -> Any:
        """The value; or its Maker, if a part of it must be new for each entity."""
        cls, values = type(first), field_values(first := copy.copy(first))
        pairs = enumerate(zip(cls.__schema__.fields, values, strict=True))
        makers = [(at, m) for at, (f, value) in pairs if (m := self._maker(f, value, given, row))]
        if not makers:
            return first

        def make(ids: list[int]) -> Any:
            own = values[:]
            for at, maker in makers:
                own[at] = maker(ids)
            return from_values(cls, own)

        return make

    def _maker(self, field: Field, first: Any, given: Fields, row: int) -> Maker | None:
        if field.name not in given:
            return None if field.options.default_factory is None else lambda _: field.make_default()
        plain = given[field.name]
        if isinstance(field.type, EntityDescriptor):
            return None if plain in (None, FAR) else lambda ids: ids[row + plain]
        if not field.type.has_object or isinstance(first, _SHARED) or type(first) is int:
            return None
        reader = self._packer.value_reader
        return lambda ids: reader(field, lambda entity: ids[entity - 1])(plain, row)


def _attempt(errors: list[Exception], change: Callable[..., object], *arguments: Any) -> None:
    try:
        change(*arguments)
    except DeadParentError:
        pass  # An observer has despawned the parent, and the child would have gone with it.
    except Exception as error:
        errors.append(error)
