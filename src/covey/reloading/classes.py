"""Keeping a class the same object when its `class` statement runs again.

The statement makes a *twin*, whose members go to the old class. Only if the old one cannot take
them, as when a component has other fields, does the twin replace it.
"""

import builtins
import dataclasses
import enum
import gc
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

from covey.reloading.departures import Departures, named
from covey.reloading.descriptors import DescriptorsChange
from covey.reloading.enums import REMOVED, members_differ, take_members
from covey.reloading.fingerprints import code_fingerprint, fingerprint
from covey.reloading.references import all_classes
from covey.reloading.sources import is_module_in
from covey.reloading.undo import Undo
from covey.tooling.fields import RecordType
from covey.tooling.values import Field, derived

_SUPERSEDED = "__covey_superseded__"
_STAYS = ("__schema__", "_abc_impl", REMOVED)


class Classes:
    def __init__(
        self, old: Iterable[ModuleType], departures: Departures, folder: Path, undo: Undo
    ) -> None:
        self.replaced: dict[type, type] = {}
        self._departures, self._folder, self._undo = departures, folder, undo
        self._old: dict[tuple[str, str], list[type]] = defaultdict(list)
        self._initialisers: dict[type, bytes] = {}
        gc.collect()
        for cls in classes_of(old):
            self._old[cls.__module__, cls.__qualname__].append(cls)
            self._initialisers[cls] = _initialiser_of(cls)
        for (module, name), found in self._old.items():
            known = [named(module, name), *departures.earlier]
            found[:] = [cls for cls in found if any(cls is each for each in known)][:1] or found

    @contextmanager
    def keeping(self, descriptors: DescriptorsChange) -> Iterator[None]:
        """For the block that runs the game's files."""
        self._descriptors = descriptors
        build, add_slots = builtins.__build_class__, vars(dataclasses)["_add_slots"]

        def build_or_keep(*arguments: Any, **line: Any) -> Any:
            made = build(*arguments, **line)
            module = sys.modules.get(made.__module__) if isinstance(made, type) else None
            if not is_module_in(module, self._folder):
                return made
            self._undo.later(lambda: type.__setattr__(made, _SUPERSEDED, True))
            descriptors.restate(made, successor := self._successor(made))
            return successor

        def slot_or_keep(twin: type, *arguments: Any) -> Any:
            """`@dataclass(slots=True)` makes yet another class, which may be like the old one."""
            old = next((old for old, new in self.replaced.items() if new is twin), None)
            if old is None:
                return add_slots(twin, *arguments)
            with _with_former_slots(twin, old):
                made = add_slots(twin, *arguments)
            del self.replaced[old]
            self._undo.set_on_class(old, _SUPERSEDED)
            self._undo.later(lambda: type.__setattr__(made, _SUPERSEDED, True))
            type.__setattr__(twin, _SUPERSEDED, True)
            return self._kept(old, made)

        builtins.__build_class__, vars(dataclasses)["_add_slots"] = build_or_keep, slot_or_keep
        try:
            yield
        finally:
            builtins.__build_class__, vars(dataclasses)["_add_slots"] = build, add_slots
        for (module, name), unclaimed in self._old.items():  # `namedtuple` is no class statement.
            new = named(module, name)
            if len(unclaimed) == 1 and _is_remade_tuple(unclaimed[0], new):
                self._replace(unclaimed[0], new)
        for old, new in self.replaced.items():  # A decorator may have made yet another class.
            if isinstance(final := named(new.__module__, new.__qualname__), type):
                self.replaced[old] = final

    def made_differently(self) -> set[type]:
        """Those whose `__init__` has changed, or a constant that it reads."""
        return {
            cls
            for cls, before in self._initialisers.items()
            if _initialiser_of(self.replaced.get(cls, cls)) != before
        }

    def _successor(self, twin: type) -> type:
        namesakes = self._old.get((twin.__module__, twin.__qualname__))
        namesake = namesakes.pop(0) if namesakes else None
        moved = self._departures.claim(twin, is_new=namesake is None)
        if moved is None:
            return twin if namesake is None else self._kept(namesake, twin)
        successor = self._kept(moved, twin)
        if namesake is not None and successor is twin:
            self._replace(namesake, twin)
        elif namesake is not None:
            self._undo.set_on_class(namesake, _SUPERSEDED, True)
        return successor

    def _kept(self, old: type, twin: type) -> type:
        fields = vars(old)["__schema__"].fields if isinstance(old, RecordType) else ()
        is_described_anew = any(self._descriptors.has_changed(each.type) for each in fields)
        if is_described_anew or _layout_of(old) != _layout_of(twin):
            self._replace(old, twin)
            return twin
        members = {name: value for name, value in vars(twin).items() if _moves(name, value)}
        gone = [n for n, value in vars(old).items() if _moves(n, value) and n not in vars(twin)]
        has_other_members = issubclass(old, enum.Enum) and members_differ(old, twin)
        if issubclass(old, enum.Enum):
            members = take_members(old, twin, members, self._undo)
        for name in gone:
            self._undo.set_on_class(old, name)
        for name, value in members.items():
            self._undo.set_on_class(old, name, value)
            _point_super_at(value, twin, old)
        type.__setattr__(twin, _SUPERSEDED, True)
        if has_other_members:
            self._undo.keep(derived.made)
            for (make, source), stale in list(derived.made.items()):
                if source is old:
                    derived.made[make, old] = make(old)
                    self._replace(stale, derived.made[make, old])
        return old

    def _replace(self, old: type, new: type) -> None:
        self.replaced[old] = new
        self._undo.set_on_class(old, _SUPERSEDED, True)


def _is_remade_tuple(old: type, new: object) -> bool:
    return new is not old and all("_fields" in getattr(each, "__dict__", ()) for each in (old, new))


def classes_of(modules: Iterable[ModuleType]) -> list[type]:
    """The classes that these modules have defined, less those that a reload has superseded."""
    names = {module.__name__ for module in modules}
    own = [cls for cls in all_classes() if vars(cls).get("__module__") in names]
    return [cls for cls in own if _SUPERSEDED not in vars(cls)]


@contextmanager
def _with_former_slots(twin: Any, old: type) -> Iterator[None]:
    """A field that is removed keeps its slot, and so each object keeps the value for an undo."""
    fields = twin.__dataclass_fields__
    former = [n for n in vars(old).get("__slots__", ()) if n not in (*fields, "__weakref__")]
    fields |= vars(dataclasses.make_dataclass("Former", former))["__dataclass_fields__"]
    try:
        yield
    finally:
        for name in former:
            del fields[name]


def _moves(name: str, value: object) -> bool:
    is_bound = isinstance(value, Field | GetSetDescriptorType | MemberDescriptorType)
    return name not in _STAYS and not is_bound


def _layout_of(cls: Any) -> list[Any]:
    layout = [type(cls), cls.__qualname__, cls.__bases__]
    layout += ["__slots__" in vars(cls) and set(cls.__slots__), vars(cls).get("_fields")]
    if isinstance(cls, RecordType):
        schema = vars(cls)["__schema__"]
        layout += [schema.options, hasattr(cls, "__post_init__"), "__init__" in vars(cls)]
        for each in schema.fields:
            kind = each.type
            layout += [
                each.name,
                kind.annotation,
                *map(vars(kind).get, ("codes", "element", "shape")),
            ]
            layout += [fingerprint(each.options), [leaf.dtype for leaf in each.leaves]]
    return layout


def _initialiser_of(cls: Any) -> bytes:
    return code_fingerprint(cls.__init__)


def _point_super_at(member: Any, twin: type, old: type) -> None:
    """`super()` finds its class in a cell that the methods share."""
    pending, seen = [member], set()
    for each in pending:
        if id(each) in seen:
            continue
        seen.add(id(each))
        if isinstance(each, FunctionType):
            for cell in each.__closure__ or ():
                with suppress(ValueError):  # It is empty.
                    if cell.cell_contents is twin:
                        cell.cell_contents = old
                    pending.append(cell.cell_contents)
        elif hasattr(type(each), "__get__"):
            inner = ("__func__", "func", "fget", "fset", "fdel", "__wrapped__")
            pending += [getattr(each, name, None) for name in inner]
