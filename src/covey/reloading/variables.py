"""Keeping the values that the game has given to its module variables and class attributes."""

import ast
import enum
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from types import ModuleType
from typing import Any, TypeAlias

from covey.reloading.classes import classes_of
from covey.reloading.departures import named
from covey.reloading.edit import CodeEdit
from covey.reloading.mutations import digest_of
from covey.reloading.references import replace_references
from covey.reloading.sources import ModuleSource
from covey.reloading.statements import Assignments, statements_in
from covey.tooling.values import Record
from covey.tooling.world import has_owner

Owner: TypeAlias = ModuleType | type
Place: TypeAlias = tuple[Owner, str]

_ABSENT = object()
_ATOMS = (type(None), bool, int, float, complex, str, bytes)


@dataclass(frozen=True)
class _FirstValue:
    """What the code left in a variable, before any frame."""

    value: object = _ABSENT
    digest: bytes | None = b""
    """It is empty if changes in place are not looked for, and None if one is taken for granted."""
    texts: list[str] = field(default_factory=list)

    def is_replaced_by(self, value: object) -> bool:
        is_equal = type(value) in _ATOMS and type(value) is type(self.value) and value == self.value
        return value is not self.value and not is_equal

    def is_mutated(self) -> bool:
        return self.digest is None or (self.digest != b"" and digest_of(self.value) != self.digest)


FirstValues: TypeAlias = dict[Place, _FirstValue]


def first_values(sources: Iterable[ModuleSource], is_late: bool = False) -> FirstValues:
    """Call it when the files have run. If `is_late`, the game may have run since."""
    code, found = _Code(sources), {}
    for place, value in code.variables():
        own = code.statements_of(place)
        if is_late and own.value is not None:
            with suppress(ValueError, TypeError):
                if type(literal := ast.literal_eval(own.value)) in _ATOMS:
                    value = literal
        is_constant = own.is_definition or type(value) in _ATOMS
        found[place] = _FirstValue(value, b"" if is_constant else digest_of(value), own.texts)
    return found


class VariablesChange:
    """Make it before the files run, `prepare` it afterwards, and `commit` it if all went well."""

    def __init__(self, first: FirstValues, sources: Iterable[ModuleSource], edit: CodeEdit) -> None:
        self._first, self._edit = first, edit
        self._rebound: dict[Place, Any] = {}
        self._mutated: dict[Place, Any] = {}
        self._restored: set[Place] = set()
        self._kept: dict[Place, Any] = {}
        """The mutated values that stay, by the places that they have after the edit."""
        for place, value in _Code(sources).variables():
            if first.get(place, _FirstValue()).is_replaced_by(value):
                self._rebound[place] = value
            elif first[place].is_mutated():
                self._mutated[place] = value

    def prepare(self, sources: list[ModuleSource]) -> list[object]:
        """Give the variables that the game has rebound their values. Returns all that is kept."""
        self._sources, code = sources, _Code(sources)
        self._choose_mutated(code)
        successors = dict(self._successors())
        values = list(self._kept.values())
        for was, value in self._rebound.items():
            if self._is_unedited(was, code):
                values.append(successors.get(id(value), value))
                self._set(self._moved(was), values[-1])
                self._restored.add(self._moved(was))
        return values

    def commit(self, resources: Iterable[object]) -> None:
        """Put the mutated values in the place of those that the files have just made.

        `resources` are those of the running apps, which take the edits to their first values.
        """
        in_world = set(map(id, resources))
        olds, news = [], []
        for place, kept in self._kept.items():
            fresh = _value_at(place)
            if id(kept) not in in_world and self._edit.live(fresh) is fresh:
                self._set(place, kept)
                # Python shares equal tuples, and a value of another type may be None.
                if type(fresh) is type(kept) and not isinstance(fresh, tuple | frozenset):
                    olds.append(fresh)
                    news.append(kept)
        replace_references(olds, news, self._edit.undo)

    def first_values(self) -> FirstValues:
        """Those for the next reload, to which all that has been kept still counts as changed."""
        found = first_values(self._sources)
        for place in self._kept.keys() & found.keys():
            found[place] = replace(found[place], digest=None)
        for place in self._restored & found.keys():
            found[place] = replace(found[place], value=_ABSENT)
        return found

    def _choose_mutated(self, code: "_Code") -> None:
        """Where several names have one object, the statement that makes it decides for all."""
        names: dict[int, list[Place]] = {}
        for was in self._first.keys() - self._rebound.keys():
            names.setdefault(id(_value_at(self._moved(was))), []).append(was)

        def rank(was: Place) -> tuple[bool, bool, str]:
            own = code.statements_of(self._moved(was))
            return own.is_definition, own.is_reference, was[1]

        for was, value in self._mutated.items():
            fresh = _value_at(self._moved(was))
            is_shared = type(fresh) is type(value) and fresh is not value
            is_maker = not is_shared or was == min(names[id(fresh)], key=rank)
            is_lost = type(value) in self._edit.replaced and _is_in_world(value)
            if is_maker and not is_lost and fresh is not value and self._is_unedited(was, code):
                self._kept[self._moved(was)] = value

    def _successors(self) -> Iterator[tuple[int, object]]:
        """After `state = PLAYING` or `level = LEVELS[2]`, a variable follows that constant."""
        for was, first in self._first.items():
            if was in self._rebound or was in self._mutated:
                continue
            old, new = first.value, _value_at(self._moved(was))
            pairs = [(old, new)]
            if isinstance(old, list | tuple) and type(new) is type(old) and len(old) == len(new):
                pairs += zip(old, new, strict=True)
            elif isinstance(old, dict) and isinstance(new, dict):
                pairs += [(each, new[key]) for key, each in old.items() if key in new]
            for before, after in pairs:
                if not isinstance(before, _ATOMS) and after is not _ABSENT:
                    yield id(before), after

    def _is_unedited(self, was: Place, code: "_Code") -> bool:
        texts = self._first.get(was, _FirstValue()).texts
        return texts == code.statements_of(self._moved(was)).texts

    def _moved(self, place: Place) -> Place:
        return self._edit.replaced.get(place[0], place[0]), place[1]

    def _set(self, place: Place, value: object) -> None:
        owner, name = place
        if isinstance(owner, type):
            self._edit.undo.set_on_class(owner, name, value)
        else:
            vars(owner)[name] = value


class _Code:
    """The variables of some modules and of their classes, and the statements behind them."""

    def __init__(self, sources: Iterable[ModuleSource]) -> None:
        self._sources = {source.module: source for source in sources}
        self._statements = {m.__name__: statements_in(s.text) for m, s in self._sources.items()}

    def variables(self) -> Iterator[tuple[Place, Any]]:
        found = [c for c in classes_of(self._sources) if named(c.__module__, c.__qualname__) is c]
        classes = [cls for cls in found if not issubclass(cls, enum.Enum)]
        owners: list[Owner] = [*self._sources, *classes]
        for owner in owners:
            for name, value in list(vars(owner).items()):
                if not (name.startswith("__") and name.endswith("__")) and name != "_abc_impl":
                    yield (owner, name), value

    def statements_of(self, place: Place) -> Assignments:
        owner, name = place
        module = owner.__module__ if isinstance(owner, type) else owner.__name__
        name = f"{owner.__qualname__}.{name}" if isinstance(owner, type) else name
        return self._statements.get(module, {}).get(name) or Assignments()


def _value_at(place: Place) -> Any:
    return vars(place[0]).get(place[1], _ABSENT)


def _is_in_world(value: object) -> bool:
    return isinstance(value, Record) and has_owner(value)
