"""The values that an edit has left without a place, kept until another edit gives them one."""

import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from covey import Entity, OnRemove, Subscription, World
from covey.plugin import Rewindable, resource_slot
from covey.plugin.fields import ConversionError
from covey.reloading.fingerprints import mark_of
from covey.reloading.first_values import copy_of_data
from covey.reloading.migrator import LiveMigrator
from covey.tooling.fields import fields_by_stored_name, is_record_type
from covey.tooling.scenes import IdMap, Ids, Payload, stray_warning
from covey.tooling.values import Field, assign

ONE_ROW: Ids = np.zeros(1, np.int64)
"""The ids of a record that is of no entity, such as a resource."""


@dataclass(frozen=True)
class RetainedValues:
    """The values that one field has had, by entity."""

    name: str
    field: Field
    version: int
    values: dict[int, Any]
    became: dict[int, Any] | None = None
    """If the field is still there, this has the fingerprint of what each value has become.

    For a native field it has that value itself in a tuple, which follows edits of its class.
    """

    def to_restore(self, current: Mapping[int, Any], filled: set[int]) -> Iterator[tuple[int, Any]]:
        """Yield each entity that is to get its value back, with that value.

        `current` has what the field holds now, for the entities that are still there. `filled` has
        those that have got a more recent value back.
        """
        for entity, value in self.values.items():
            if entity not in current:
                continue
            if self.became is None:
                is_due = entity not in filled
            else:  # A value that the game has changed since is the newer one.
                mark = self.became[entity]
                mark = mark_of(*mark) if type(mark) is tuple else mark
                is_due = mark_of(current[entity]) == mark
            if is_due:
                yield entity, value


class _Lineage:
    """A component or a resource through all the classes that edits have made of it."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.former_fields: dict[str, Field] = {}
        self.subscription: Subscription | None = None


class SetAside(Rewindable):
    """What is set aside in one world, by *holder*: a lineage, or the slot of a Local."""

    is_loaded_last = True

    def __init__(self, world: World) -> None:
        self._world = world
        self._lineages: dict[type, _Lineage] = {}
        self._asides: dict[Any, list[RetainedValues]] = {}
        """The latest comes first."""
        self._records: dict[Any, object] = {}
        """The resource or the Local that they are of. One that replaces it has nothing aside."""
        self.locals: list[tuple[str, Any]] = []
        """The value of each Local whose class is gone, with the name of its system."""
        self._at_saves: dict[str, Any] = {}

    @classmethod
    def from_world(cls, world: World) -> Self:
        return cls(world)

    def lineage(self, cls: type) -> _Lineage:
        return self._lineages.setdefault(cls, _Lineage(cls))

    def succeed(self, old: Any, new: type) -> None:
        lineage = self._lineages[new] = self.lineage(old)
        lineage.kind = new
        lineage.former_fields |= old.__schema__.by_name
        if lineage.subscription is not None:
            lineage.subscription.close()
            lineage.subscription = None

    def get(self, holder: Any, record: object = None) -> list[RetainedValues]:
        return self._asides.get(holder, []) if self._records.get(holder, record) is record else []

    def put(self, holder: Any, asides: list[RetainedValues], record: object = None) -> None:
        self._asides[holder] = asides
        self._records.pop(holder, None)
        if record is not None:
            self._records[holder] = record
        elif asides and is_record_type(holder.kind, "component") and holder.subscription is None:
            holder.subscription = self._world._observers.subscribe(
                OnRemove[holder.kind], partial(self._release, holder), None, 0, is_internal=True
            )

    def capture(self) -> Any:
        return _copied(self._asides), dict(self._records), self.locals[:]

    def rewind(self, captured: Any) -> None:
        asides, records, own = captured or ({}, {}, [])
        self._asides, self._records, self.locals = _copied(asides), dict(records), own[:]

    def to_save(self) -> str | None:
        """The values stay in memory, since only this process can undo the edit."""
        if not (any(self._asides.values()) or self.locals):
            return None
        self._at_saves[key := uuid.uuid4().hex] = self.capture()
        return key

    def from_save(self, state: str) -> None:
        asides, _, own = self._at_saves.get(state, ({}, {}, []))
        self.locals = own[:]
        for holder, found in _copied(asides).items():
            filled: dict[str, set[int]] = {}
            still = [each for each in found if not self._give_back(holder, each, filled)]
            self.put(holder, self.get(holder) + still)

    def _give_back(self, holder: Any, aside: RetainedValues, filled: dict[str, set[int]]) -> bool:
        """Put the values into the loaded records, if the edit has been undone since the save."""
        cls = holder.kind
        field = fields_by_stored_name(cls, [aside.name]).get(aside.name)
        is_migrated = aside.version != cls.__schema__.options.version and hasattr(cls, "migrate")
        if field is None or is_migrated:
            return False
        if str(field.type.annotation) != str(aside.field.type.annotation):
            return False
        if getattr(field.type, "shape", None) != getattr(aside.field.type, "shape", None):
            return False
        migrator, done = LiveMigrator({}), filled.setdefault(field.name, set())
        records = {entity: self._record_of(holder, Entity(entity)) for entity in aside.values}
        current = {e: getattr(each, field.name) for e, each in records.items() if each is not None}
        for entity, value in aside.to_restore(current, done):
            with suppress(ConversionError):  # Its enum has lost the member.
                assign(records[entity], field.name, migrator.fitting(field, copy_of_data(value)))
                done.add(entity)
        return True

    def _record_of(self, holder: Any, entity: Entity) -> Any:
        world = self._world
        if not isinstance(holder, _Lineage):
            return holder.value
        if not is_record_type(holder.kind, "component"):
            return resource_slot(world, holder.kind).value
        return world.get(entity, holder.kind) if world._has(entity, holder.kind) else None

    def _after_load(self, payload: Payload, ids: IdMap) -> None:
        """A file may have the fields that edits have removed since it was written."""
        groups = (*payload.groups, *payload.extras)
        placed = [(rows, ids.many(group.ids)) for group in groups for rows in group.rows]
        for rows, entities in placed + [(rows, ONE_ROW) for rows in payload.resources]:
            for name, read in rows.strays.items():
                lineage = self.lineage(rows.cls)
                if field := lineage.former_fields.get(name):
                    with suppress(ConversionError):  # The load warns of it.
                        values = dict(zip(entities.tolist(), read(field, ids), strict=True))
                        aside = RetainedValues(
                            name, field, rows.cls.__schema__.options.version, values
                        )
                        self.put(lineage, [aside, *self._asides.get(lineage, ())])
                        payload.warnings.pop(stray_warning(rows.cls, name), None)

    def _release(self, lineage: _Lineage, removed: OnRemove[Any]) -> None:
        for each in self.get(lineage):
            each.values.pop(int(removed.entity), None)


def _copied(asides: dict[Any, list[RetainedValues]]) -> dict[Any, list[RetainedValues]]:
    return {
        holder: [replace(each, values=dict(each.values)) for each in own]
        for holder, own in asides.items()
    }


class RetainedByObject:
    """What is set aside for the records that no world owns, such as those in a list.

    A record cannot be referred to weakly, so each reload makes one of these from that of the last,
    less the records that nothing else holds.
    """

    def __init__(self, earlier: "RetainedByObject | None" = None) -> None:
        entries = [[object(), None], *(earlier._entries.values() if earlier else ())]
        counts = [sys.getrefcount(entry[0]) for entry in entries]
        held = [entry for entry, count in zip(entries, counts, strict=True) if count > counts[0]]
        self._entries: dict[int, list[Any]] = {id(each): [each, own] for each, own in held if own}

    def of(self, record: object) -> list[RetainedValues]:
        found: list[RetainedValues] = self._entries.get(id(record), (None, []))[1]
        return found

    def put(self, old: object, aside: list[RetainedValues], new: object) -> None:
        if aside or id(old) in self._entries:
            self._entries[id(old)] = [new, aside]
