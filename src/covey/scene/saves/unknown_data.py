"""Watching for the classes that a world's loaded data waits for."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, get_origin

from covey import World
from covey.ecs._core import Record
from covey.ecs.batches import ComponentBatch
from covey.ecs.record_type import is_record_type
from covey.plugin import Rewindable, raise_first
from covey.reflect.errors import ConversionError
from covey.scene.loading.registry import (
    TypeRegistry,
    is_storable_class,
    is_superseded,
    name_in_files,
)
from covey.scene.saves.recovery import add_required, owners_of
from covey.scene.saves.remainder import Announcement, Remainder, announce
from covey.scene.saves.resuming import Resumption
from covey.scene.saves.stand_ins import is_stand_in, places_of
from covey.scene.saves.substitution import substitute

_log = logging.getLogger("covey")


class UnknownData(Rewindable):
    """While it has any, it is the world's `_before_use`."""

    def __init__(self, world: World) -> None:
        self.remainders: list[Remainder] = []
        self.unconverted: dict[Any, type] = {}
        """For each stand-in, name or placeholder, the class that its data did not fit."""
        self._world = world
        self._offered: dict[str, type] = {}  # what calls have named, and the data waits for
        self._met: set[type] = set()
        self._known: TypeRegistry | None = None
        self._sizes: tuple[int, ...] = ()
        self._is_busy = False

    @classmethod
    def from_world(cls, world: World) -> "UnknownData":
        return cls(world)

    def after_reload(self, replaced: object) -> None:
        self._look_again()

    def keep(self, remainder: Remainder) -> None:
        """Its resources take the place of those that were kept for an earlier file."""
        if remainder and remainder not in self.remainders:
            for each in self.remainders:
                each.resources = {
                    n: v for n, v in each.resources.items() if n not in remainder.resources
                }
            self.remainders.append(remainder)
        self._look_again()

    def catch_up(self, given: TypeRegistry | None = None) -> None:
        """Recover all whose class is there now, or is among those that a load was given."""
        if self.remainders:
            self._look_again()
            found = (given.find(name) for name, _ in self._awaited()) if given else ()
            self._before_use(tuple(filter(None, found)))

    def capture(self) -> Any:
        return [
            (
                each,
                each.stand_ins[:],
                dict(each.resources),
                each.decoder.unknown[:],
                _postponed(each)[:],
            )
            for each in self.remainders
        ]

    def objects(self) -> dict[str, object]:
        """The data may share these with what is known, so a restore must keep them the same."""
        shared = [each.decoder.objects for each in self.remainders]
        return {"a loaded game": shared} if shared else {}

    def rewind(self, captured: Any) -> None:
        if captured or self.remainders:
            self.remainders = [each[0] for each in captured or ()]
            for each, stand_ins, resources, unknown, postponed in captured or ():
                each.stand_ins, each.resources = stand_ins[:], dict(resources)
                each.decoder.unknown[:], _postponed(each)[:] = unknown, postponed
                if each.logic is not None:
                    each.logic.awaited = places_of(stand_ins)
            self._look_again()

    def _look_again(self) -> None:
        self._known, self._sizes, self._met = None, (), set()
        self._world._before_use = self._before_use if self.remainders else None

    def _awaited(self) -> Iterator[tuple[str, str]]:
        """The name and the place of each class."""
        for each in self.remainders:
            for described in (cls._stored_as for cls in each.stand_ins):
                yield described["name"], described.get("place", "")
            yield from ((name, "") for name in each.resources)
            yield from dict.fromkeys((one._name, one._place) for one in each.decoder.unknown)

    def _before_use(self, named: object) -> None:
        """Every `get` comes here, so it looks further only when something has changed."""
        world = self._world
        if not (isinstance(named, type) and named in self._met):
            self._meet(_classes_in([named]))
        sizes = len(sys.modules), len(vars(sys.modules["__main__"]))
        sizes += len(world._stores), len(world._slots)  # type: ignore[assignment]
        if sizes == self._sizes or self._is_busy:
            return
        if world._may_move_rows and not (world._observers.is_firing or world._hooks._announced):
            self._meet([*world._stores, *world._slots])
            self._known = self._known if sizes[:2] == self._sizes[:2] else None
            self._sizes = () if _is_importing(self._awaited()) else sizes
            self._recover()

    def _meet(self, classes: Iterable[type]) -> None:
        if new := [cls for cls in classes if cls not in self._met]:
            self._met.update(new)
            names = {name for name, _ in self._awaited()}
            for cls in filter(is_storable_class, new):
                if name_in_files(cls) in names and not (is_stand_in(cls) or is_superseded(cls)):
                    self._offered[name_in_files(cls)], self._sizes = cls, ()

    def _recover(self) -> None:
        world, errors = self._world, list[Exception]()
        offered = [cls for cls in self._offered.values() if not is_superseded(cls)]
        known = self._known = self._known or TypeRegistry(world, offered)
        resumption = world.extension(Resumption)
        announcements: list[Announcement] = []
        self._is_busy = True
        try:
            for each in self.remainders[:]:
                game: Any = each.decoder.program
                game.look_through(known)
                is_early = each.logic is not None and resumption.owes_announcement
                self._recover_objects(each, known, is_early)
                own = self._recover_records(each, known, is_early)
                announcements += [] if is_early else own
                each.revive(world)
                if each.logic is not None:
                    each.logic.await_only(
                        each.stand_ins, is_pending=each.logic is resumption.pending
                    )
        finally:
            self._is_busy = False
            self.remainders = [each for each in self.remainders if each]
            if not self.remainders:
                self._look_again()
        announce(world, announcements, errors)
        raise_first(errors)

    def _recover_objects(self, remainder: Remainder, known: TypeRegistry, overrides: bool) -> None:
        decoder, world = remainder.decoder, self._world
        game: Any = decoder.program
        replacements: dict[int, Any] = {}
        unknown = decoder.unknown[:]  # This keeps their ids from being used again.
        for each in unknown:
            cls = game.awaited_by(each)
            if cls is not None and (overrides or not _is_replaced(world, remainder, cls)):
                read = partial(remainder.read_object, each, replacements)
                self._try(remainder, each, cls, read)
        if replacements:
            decoder.unknown[:] = [each for each in decoder.unknown if id(each) not in replacements]
            substitute(world, replacements, [*replacements.values()])
        for name in list(remainder.resources):
            if (cls := known.find(name)) is not None and not is_record_type(cls):
                put = partial(remainder.put_plain_resource, world, name, cls, overrides)
                self._try(remainder, name, cls, put)

    def _recover_records(
        self, remainder: Remainder, known: TypeRegistry, overrides: bool
    ) -> list[Announcement]:
        world, done = self._world, list[tuple[Any, Any, Any]]()

        def put_component(stand_in: Any, cls: type) -> None:
            block = remainder.fit_component(world, stand_in, cls)
            done.append((stand_in._stored_as, cls, remainder.put_component(world, stand_in, block)))

        for stand_in in remainder.stand_ins[:]:
            name, role, place = map(stand_in._stored_as.get, ("name", "role", "place"))
            slot = world._slots.get(stand_in)
            if not (len(owners_of(world, stand_in)) or (slot and slot.value is not None)):
                remainder.stand_ins.remove(stand_in)
            elif (cls := known.find(name, role, place)) is not None:
                put: Callable[[], None] = partial(put_component, stand_in, cls)
                if role == "resource":
                    put = partial(remainder.put_resource, world, stand_in, cls, overrides)
                self._try(remainder, stand_in, cls, put)
        gained = [(cls, ids) for _, cls, ids in done]
        for described, cls, ids in done:
            gained += add_required(world, cls, ids, described["requires"].__contains__)
        return [(remainder.moment_for(name_in_files(cls)), cls, ids) for cls, ids in gained]

    def _try(self, remainder: Remainder, key: Any, cls: type, put: Callable[[], None]) -> None:
        if self.unconverted.get(key) is cls:
            return
        try:
            put()
        except ConversionError as problem:
            if cls not in self.unconverted.values():
                _log.warning(
                    "In %s: %s%s does not fit its class as that is now. %s The data is kept, and "
                    "will be saved again.",
                    *(remainder.file, name_in_files(cls), problem.within, problem.cause),
                )
            self.unconverted[key] = cls


def _postponed(remainder: Remainder) -> list[Any]:
    return [] if remainder.logic is None else remainder.logic.postponed


def _is_replaced(world: World, remainder: Remainder, cls: type) -> bool:
    """Whether the game has inserted its own resource, which the saved one must not fill."""
    slot = world._slots.get(cls)
    return name_in_files(cls) in remainder.resources and bool(slot and slot.value is not None)


def _is_importing(awaited: Iterable[tuple[str, str]]) -> bool:
    """Whether a module that should have one of the classes is still running its statements."""
    modules = (sys.modules.get(place.partition(":")[0]) for _, place in awaited)
    return any(getattr(getattr(m, "__spec__", None), "_initializing", False) for m in modules)


def _classes_in(named: list[Any]) -> Iterator[type]:
    """Those of the arguments of a call: classes, components, batches, and tuples of them."""
    for each in named:
        if isinstance(each, tuple):
            named += each
        elif isinstance(each, Record):
            yield type(each)
        elif isinstance(each, ComponentBatch):
            yield each.component
        elif isinstance(cls := get_origin(each) or each, type):
            yield cls
