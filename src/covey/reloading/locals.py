"""Keeping the value of a Local whose class has been removed or renamed, until that is undone."""

from collections.abc import Iterable, Iterator
from typing import Any

from covey import World
from covey.plugin import ResourceSlot
from covey.reloading.set_aside import SetAside
from covey.tooling.fields import is_record_type
from covey.tooling.schedules import SystemEntry, runners_of
from covey.tooling.systems import LocalParameter, ResourceArgument


class LocalsChange:
    """Make it just before the systems are exchanged, and `commit` it right afterwards."""

    def __init__(self, world: World, entries: Iterable[SystemEntry], gone: list[type]) -> None:
        self._aside = world.extension(SetAside)
        self._leaving = [
            (name, slot, slot.value) for name, slot in _slots(entries) if type(slot.value) in gone
        ]

    def commit(self, entries: Iterable[SystemEntry]) -> list[str]:
        """It returns notes for the user."""
        slots, notes = list(_slots(entries)), []
        waiting = self._aside.locals[:]
        for name, slot, value in self._leaving:
            if (name, slot) not in slots:
                slot.put(None)  # Without an owner, the value follows later edits of its class.
                self._aside.locals.append((name, value))
                notes.append(_note(name, type(value)))
        for name, slot in slots:
            for entry in [e for e in waiting if e[0] == name and type(e[1]) is slot.kind][:1]:
                slot.put(entry[1])
                waiting = [each for each in waiting if each is not entry]
                self._aside.locals = [each for each in self._aside.locals if each is not entry]
        return notes


def _slots(entries: Iterable[SystemEntry]) -> Iterator[tuple[str, ResourceSlot]]:
    for runner in runners_of(entries):
        for each, argument in zip(runner.system.parameters.values(), runner.arguments, strict=True):
            if isinstance(each, LocalParameter) and isinstance(argument, ResourceArgument):
                yield runner.system.name, argument.slot


def _note(system: str, cls: Any) -> str:
    advice = "Undoing the edit brings it back."
    if is_record_type(cls):
        advice = f'If it was renamed, write name="{cls.__schema__.options.name}" in its class line.'
    return f"{cls.__name__} is gone from the code, so the Local of {system} is set aside. {advice}"
