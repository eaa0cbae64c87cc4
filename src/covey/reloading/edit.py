"""What running a game's files again has changed, for all parts of a reload to go by."""

import enum
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from covey.input import Actions
from covey.reloading.declaration import DeclaredContents
from covey.reloading.first_values import FirstValue, FirstValues, first_values_of
from covey.reloading.mutations import is_engine_object
from covey.reloading.references import attributes_of
from covey.reloading.set_aside import RetainedByObject
from covey.reloading.undo import Undo
from covey.tooling.schedules import Failure
from covey.tooling.systems import SystemFunction
from covey.tooling.values import Record, assign, parts_of
from covey.tooling.world import is_external


class CodeEdit:
    """The files build a *scratch* app. The running one takes from it what it can."""

    def __init__(
        self, modules: Iterable[ModuleType], earlier: RetainedByObject | None = None
    ) -> None:
        self.modules = list(modules)
        self.replaced: dict[Any, Any] = {}
        self.made_differently: set[type] = set()
        self.edited_parts: dict[int, set[str]] = {}
        """By the id of a resource or a class system, the attributes that `take_edited` will set."""
        self.kept_parts: dict[int, set[str]] = {}
        """By the same ids, the attributes that keep their values though their code is new."""
        self.reshaped: dict[type, set[str]] = {}
        """The attributes that each class has gained or lost."""
        self.first_of_instances: dict[int, FirstValues] = {}
        """By its id, those of each class system that an app has made."""
        self.native_systems: set[str] = set()
        """The names of the systems that have had a kernel, in this version or an earlier one."""
        self.objects_aside = RetainedByObject(earlier)
        self.undo = Undo()
        self.notes: list[str] = []
        """What the user should know of a reload that has worked."""
        self.failures: list[Failure] = []
        """Those of `start`, `stop` and coroutines, which came too late to turn back."""
        self._counterparts: dict[int, tuple[object, object]] = {}

    def is_of_game(self, value: type | SystemFunction) -> bool:
        if isinstance(value, SystemFunction):
            return any(value.namespace is vars(module) for module in self.modules)
        return any(value.__module__ == module.__name__ for module in self.modules)

    def uses_replaced(self, system: SystemFunction) -> bool:
        named = [
            k for claim in system.claims() for k in (claim.kind, *claim.present, *claim.absent)
        ]
        return any(kind in self.replaced for kind in named)

    def former(self, cls: type) -> Any:
        return next((old for old, new in self.replaced.items() if new is cls), cls)

    def note_first_values(self, declared: DeclaredContents) -> None:
        for kind, value in declared.resources.items():
            is_ours = isinstance(value, Record) or self.is_of_game(kind)
            if is_ours and not (is_external(kind) or isinstance(value, enum.Enum)):
                declared.first_values[kind] = first_values_of(value)
        for kind, extension in declared.extensions.items():
            if self.is_of_game(kind):  # A query or the like is of the world that has made it.
                parts = parts_of(extension).items()
                declared.first_values[kind] = {
                    name: FirstValue(part) for name, part in parts if not is_engine_object(part)
                }
        for entry in declared.entries:
            if entry.instance is not None and self.is_of_game(type(entry.instance)):
                declared.first_values[entry] = first_values_of(entry.instance)

    def expect_edits(self, live: object, old: FirstValues, new: FirstValues) -> None:
        """Note which parts of an object `take_edited` is going to replace."""
        if edited := self._edited(live, old, new):
            self.edited_parts[id(live)] = edited

    def _edited(self, live: object, old: FirstValues, new: FirstValues) -> set[str]:
        parts, kept = parts_of(live), self.kept_parts.get(id(live), ())
        return {
            name
            for name in new.keys() - kept
            if name not in old or old[name].is_edited(new[name], parts.get(name), self.reshaped)
        }

    def give_played(self, live: object, fresh: object, old: FirstValues, new: FirstValues) -> None:
        """A new instance gets what the game has changed in the old, except what `start` uses."""
        start = getattr(getattr(type(fresh), "start", None), "__code__", None)
        anew = {*self._edited(live, old, new), *(start.co_names if start else ())}
        for name, value in attributes_of(live).items():
            is_first = name in old and name in new and not old[name].is_changed_in(value)
            if not (is_first or name in anew):
                with suppress(AttributeError):  # The slot is gone.
                    object.__setattr__(fresh, name, value)

    def take_edited(self, live: Any, fresh: Any, old: FirstValues, new: FirstValues) -> None:
        """What the code sets up as it did before keeps the value that the game has given it."""
        edited = self._edited(live, old, new)
        for name, value in parts_of(fresh).items():
            if name in edited:
                if not isinstance(live, Record):
                    object.__setattr__(live, name, self.live(value))
                elif not name.startswith("_"):
                    assign(live, name, value)
                elif isinstance(live, Actions) and name == "_bindings":
                    live.load_bindings(fresh.save_bindings())

    def stands_for(self, scratch: object, live: object) -> None:
        if scratch is not live and not isinstance(scratch, enum.Enum | int | float | str | tuple):
            self._counterparts[id(scratch)] = scratch, live

    def live(self, value: Any) -> Any:
        return self._counterparts.get(id(value), (value, value))[1]

    def redirect(self, functions: list[FunctionType], others: Iterable[object]) -> None:
        """Globals and closures that have got a part of the scratch app get the running one's."""
        for cell in (cell for function in functions for cell in function.__closure__ or ()):
            with suppress(ValueError):  # It is empty.
                cell.cell_contents = self.live(cell.cell_contents)
        for names in list(self._namespaces(others)):
            names.update({name: self.live(value) for name, value in names.items()})

    def _namespaces(self, others: Iterable[object]) -> Iterator[dict[str, Any]]:
        yield from map(vars, self.modules)
        for value in (*others, *(each for m in self.modules for each in vars(m).values())):
            if isinstance(value, partial):
                yield value.keywords
            elif self.is_of_game(type(value)) and type(getattr(value, "__dict__", None)) is dict:
                yield vars(value)
