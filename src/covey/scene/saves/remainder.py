"""What one load could not use for want of a class, and reading it once the class is there."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from covey import Entity, OnAdd, OnLoad, World
from covey.ecs.external import is_lasting
from covey.reflect.errors import ConversionError, refusals
from covey.reflect.graph_decoder import GraphDecoder
from covey.reflect.graphs import SHARED, Undecoded
from covey.reflect.plain import TAG
from covey.reflect.unknown import Unknown
from covey.scene.loading.blocks import EntityBlock
from covey.scene.loading.migration import Migrator
from covey.scene.loading.payload import IdMap, Ids, Rows
from covey.scene.loading.resources import value_of
from covey.scene.saves import recovery
from covey.scene.saves.logic_reader import LogicReader
from covey.scene.saves.reading import fill_like
from covey.scene.saves.stand_ins import stored_in

_log = logging.getLogger("covey")

Announcement = tuple[Any, type, Ids]
"""OnAdd or OnLoad, and the component and the entities that it is for."""


@dataclass(eq=False)
class Remainder:
    """Its methods that read raise ConversionError, and have then changed nothing."""

    file: str
    decoder_for: Callable[[IdMap], GraphDecoder]
    paths: dict[int, str]
    """Those of the file's handles, by their ids."""
    stand_ins: list[Any] = field(default_factory=list)
    resources: dict[str, Undecoded] = field(default_factory=dict)
    """The plain resources, by their names."""
    ids: IdMap = field(default_factory=IdMap)
    logic: LogicReader | None = None
    """It is there if the save has replaced the world."""

    @property
    def decoder(self) -> GraphDecoder:
        return self.decoder_for(self.ids)

    def __bool__(self) -> bool:
        return bool(self.stand_ins or self.resources or self.decoder.unknown)

    def fit_component(self, world: World, stand_in: Any, cls: Any) -> EntityBlock:
        ids = recovery.owners_of(world, stand_in)
        try:
            with self._reading():
                return EntityBlock(ids, {cls: self._rows(world, stand_in, cls).contents(self.ids)})
        except ConversionError as problem:
            problem.within += recovery.name_of_row(ids, problem.row)
            raise

    def put_component(self, world: World, stand_in: Any, block: EntityBlock) -> Ids:
        (cls,) = block.parts
        stamps = recovery.stamps_of(world, stand_in)
        if world._is_tracked(stand_in):
            world._track(cls)
        ids = recovery.exchange(world, stand_in, block)
        if self.logic is not None:
            recovery.put_stamps(world, cls, stamps, ids)
        self.stand_ins.remove(stand_in)
        return ids

    def moment_for(self, name: str) -> Any:
        """OnAdd does not come again for what it had come for in the saved world."""
        logic = self.logic
        is_loaded = logic and (logic.is_of_running_game or name in logic.logic.announced)
        return OnLoad if is_loaded else OnAdd

    def put_resource(self, world: World, stand_in: Any, cls: Any, overrides: bool) -> None:
        """A resource that the game has inserted since stays, unless the save `overrides` it."""
        kept, slot = world._slots[stand_in], world._slot_for(cls)
        if is_lasting(cls) and (slot.value is None or overrides):
            with self._reading():
                value = value_of(self._rows(world, stand_in, cls), self.ids, slot.value)
            slot.put(value) if slot.value is None else fill_like(slot.value, value)
            slot.marks = kept.marks
        kept.put(None)
        self.stand_ins.remove(stand_in)

    def put_plain_resource(self, world: World, name: str, cls: type, overrides: bool) -> None:
        slot = world._slot_for(cls)
        if slot.value is None or overrides:
            with self._reading():
                value = self.decoder.whole(self.resources[name].plain, Any)
                if type(value) is not cls:
                    raise ConversionError("Its class could not be found by its name.")
            slot.put(value)
            if self.logic is not None and (marks := self.logic.logic.marks_of(cls)):
                slot.marks = tuple(min(each, world._tick) for each in marks)
        del self.resources[name]

    def read_object(self, unknown: Unknown, replacements: dict[int, Any]) -> None:
        """Add the real object to the replacements."""
        decoder, number = self.decoder, unknown._number
        plain = unknown._data.plain if number is None else {TAG: SHARED, "value": number}
        if number is not None and decoder.objects.get(number) is unknown:
            del decoder.objects[number]
        try:
            with self._reading():
                if type(value := decoder.whole(plain, Any)) is Unknown:
                    raise ConversionError("A save cannot hold an object of that class.")
        finally:
            if number is not None:  # It stays in the table if it could not be read.
                decoder.objects.setdefault(number, unknown)
        replacements[id(unknown)] = value

    def revive(self, world: World) -> None:
        game: Any = self.decoder.program
        game.revive(world)

    def _rows(self, world: World, stand_in: Any, cls: Any) -> Rows:
        migrator = Migrator(self.decoder_for, self.paths)
        rows = migrator.fit(stored_in(world, stand_in, self.ids.reversed()), cls)
        for warning in migrator.warnings:
            _log.warning("In %s: %s", self.file, warning)
        return rows

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with self.decoder.attempt(), refusals():
                yield
                self.decoder.commit()
        except RecursionError:
            raise ConversionError("A value in it is nested too deeply.") from None


def announce(world: World, announcements: list[Announcement], errors: list[Exception]) -> None:
    observers = world._observers
    for moment, cls, ids in announcements:
        for entity in map(Entity, ids.tolist()):
            if observers.are_listening((moment, cls), entity) and world._has(entity, cls):
                observers.fire((moment, cls), moment(entity), entity, errors)
