"""Renewing the references and queries that the game holds, as in a coroutine's variables."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from covey import Query, World
from covey.plugin import resource_slot
from covey.plugin.fields import ConversionError
from covey.reloading.references import replace_references
from covey.reloading.undo import Undo
from covey.tooling.fields import fields_by_stored_name, is_record_type
from covey.tooling.scenes import plain_query, query_for
from covey.tooling.values import Record
from covey.tooling.world import origin_of, place_of, revive, runners_of, view_of, void_reference


class HeldChange:
    """Make it before the world changes, and `commit` it once the new systems are bound."""

    def __init__(self, world: World, replaced: Mapping[type, type]) -> None:
        self._world, self._replaced = world, replaced
        self._arguments = dict(_arguments_of(world))
        slots = [*world._slots.values(), *world._local_slots]
        self._slots = {id(s.value): (s.value, s) for s in slots if type(s.value) in replaced}

    def commit(self) -> None:
        if not any(map(is_record_type, self._replaced)):
            return
        arguments = dict(_arguments_of(self._world))
        heirs = {id(old): arguments.get(key) for key, old in self._arguments.items()}
        held = [each for each in gc.get_objects() if issubclass(type(each), Record | Query)]
        held += self._arguments.values()
        pairs = [(each, self._heir(each, heirs.get(id(each)))) for each in held]
        pairs = [(old, new) for old, new in pairs if new is not None and new is not old]
        replace_references([old for old, _ in pairs], [new for _, new in pairs], Undo())

    def _heir(self, old: Any, argument: Any) -> Any:
        if isinstance(old, Record):
            return self._record(old)
        if type(old) is Query and argument is None:
            return self._query(*old._origin())
        return argument if type(argument) is type(old) else None

    def _query(self, matcher: Any, cursor: Any) -> Any:
        """It is made again as from a save, if `world.query` has made it."""
        with suppress(ConversionError):
            if plain := plain_query(self._world, matcher, lambda term: term):
                new = query_for(self._world, plain, cursor, lambda t: self._replaced.get(t, t))
                return None if new._origin()[0] is matcher else new
        return None

    def _record(self, old: Any) -> Any:
        world, (root, first_leaf, cursor, read_only) = self._world, origin_of(old)
        cls: Any = self._replaced.get(type(root))
        if not is_record_type(cls):
            return None
        if place_of(root)[0] is world:
            new = void_reference(world, place_of(root)[1], cls, cursor, read_only)
            revive(new, world)
        elif id(root) in self._slots:
            slot = self._slots[id(root)][1]
            new = (slot if slot in world._local_slots else resource_slot(world, cls)).value
        else:
            return None
        if old is root or not isinstance(new, Record):
            return new
        if type(old) is type(root):
            return view_of(new, cls, 0, cursor, read_only)
        fields = vars(type(root))["__schema__"].fields
        name = next(f.name for f in fields if f.type.nested and f.first_leaf == first_leaf)
        field = fields_by_stored_name(cls, [name]).get(name)
        if field is None or field.type.nested is not old.__schema__:
            return None
        return view_of(new, type(old), field.first_leaf, cursor, read_only)


def _arguments_of(world: World) -> Iterator[tuple[tuple[str, str], Any]]:
    """The queries, readers and writers of each system, which know the classes that they are of."""
    for key, runner in runners_of(world).items():
        for name, argument in zip(runner.system.parameters, runner.arguments, strict=True):
            if hasattr(type(argument.value), "_origin"):
                yield (key, name), argument.value
