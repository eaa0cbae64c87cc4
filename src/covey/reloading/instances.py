"""Bringing the objects of the game's own classes up to date with those classes."""

import dataclasses
import enum
import gc
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import MISSING
from functools import partial
from types import CoroutineType, FunctionType, MethodType, ModuleType
from typing import Any

from covey import World
from covey.reloading.classes import classes_of
from covey.reloading.edit import CodeEdit
from covey.reloading.fingerprints import mark_of
from covey.reloading.first_values import copy_of_data
from covey.reloading.mutations import is_engine_object
from covey.reloading.references import attributes_of, replace_references
from covey.reloading.refusal import ReloadError
from covey.reloading.undo import Undo
from covey.tooling.fields import RecordType
from covey.tooling.systems import Routine
from covey.tooling.values import DESCRIPTORS, FORMER_FIELDS, Recorded, attributes_set_by, parts_of


class InstancesChange:
    """Make it before the files run. Then `prepare`, `check` and, if all went well, `commit` it."""

    def __init__(self, edit: CodeEdit) -> None:
        self._edit = edit
        classes = [
            c for c in classes_of(edit.modules) if not isinstance(c, RecordType | enum.EnumType)
        ]
        self._fields = {cls: set(_fields_of(cls)) for cls in classes}
        self._assigned = {cls: _assigned_by(cls) for cls in classes}
        self._hints = {cls: _hints_of(cls) for cls in classes if self._fields[cls]}
        self._old = [each for each in gc.get_objects() if type(each) in self._fields]
        self._with_other_hash: list[object] = []
        self._lacking: dict[int, tuple[object, str]] = {}
        """Each object that is without an attribute, and that attribute's name."""
        self._removed: dict[type, list[str]] = {}
        """The fields that each dataclass has lost."""

    def prepare(self) -> None:
        """Give each object its new class, and the fields that are new."""
        by_class: dict[type, list[Any]] = {}
        for each in self._old:
            by_class.setdefault(type(each), []).append(each)
        for was, hints in self._hints.items():  # Older saves have these, and an undo needs them.
            cls = self._edit.replaced.get(was, was)
            if former := {name: hints[name] for name in hints.keys() - _fields_of(cls).keys()}:
                self._edit.undo.set_on_class(cls, FORMER_FIELDS, former)
        olds, news = [], []
        for was, instances in by_class.items():
            cls = self._edit.replaced.get(was, was)
            fields = _fields_of(cls)
            gained = [name for name in fields if name not in self._fields[was]]
            gained += sorted(_assigned_by(cls) - self._assigned[was] - fields.keys())
            if removed := sorted(self._fields[was] - fields.keys()):
                self._removed[cls] = removed
            self._edit.reshaped[cls] = {*gained, *removed, *self._assigned[was] - _assigned_by(cls)}
            for old in instances:
                new = old if cls is was else self._as_instance_of(cls, old)
                if new is not old:
                    olds.append(old)
                    news.append(new)
                elif fields.keys() != self._fields[was] and type(old).__hash__ is not None:
                    self._with_other_hash.append(old)
                if gained and type(new) is cls:
                    self._fill(new, gained, fields)
        self._old = []
        replace_references(olds, news, self._edit.undo)

    def check(self, stored: Iterable[object]) -> None:
        """Refuse the edit, or make a note, if the game keeps an object that is out of date.

        Others do not matter, such as a constant that the files have made again.
        """
        replaced = self._edit.replaced
        if not (self._lacking or self._removed) and replaced.keys().isdisjoint(self._fields):
            return
        for value in reachable(stored, self._edit.edited_parts):
            cls, name = type(value), self._lacking.get(id(value), (None, ""))[1]
            if cls in replaced and cls in self._fields:
                self._report_old_class(cls)
            elif name and name not in self._edit.edited_parts.get(id(value), ()):
                self._report_lack(cls, name)
            for name in self._removed.pop(cls, ()):
                self._edit.notes.append(
                    f"{cls.__name__} no longer has {name!r}, so its values are set aside. "
                    "Undoing the edit brings them back."
                )

    def commit(self) -> None:
        """An object with other fields has another hash, which its sets and dicts must learn."""
        replace_references(self._with_other_hash, self._with_other_hash, Undo())

    def _as_instance_of(self, cls: type, old: object) -> object:
        """Python lets an object change its class if both have the same slots. Or it is copied."""
        if isinstance(old, tuple) and getattr(old, "_fields", ()) != getattr(cls, "_fields", ()):
            return _as_named_tuple(cls, old)
        with suppress(TypeError):
            self._edit.undo.set(old, "__class__", cls)
            return old
        if not dataclasses.is_dataclass(cls):
            return old
        try:
            new: object = object.__new__(cls)
        except TypeError:  # It derives from a native class, such as list.
            return old
        for name, value in attributes_of(old).items():
            with suppress(AttributeError):  # It has no slot for it.
                object.__setattr__(new, name, value)
        return new

    def _fill(self, value: object, names: list[str], fields: dict[str, Any]) -> None:
        present = attributes_of(value)
        if returned := present.keys() & names:
            self._edit.kept_parts[id(value)] = returned
        for name in (each for each in names if each not in present):
            default = _default_of(type(value), fields[name]) if name in fields else MISSING
            if default is not MISSING:
                object.__setattr__(value, name, default)
                self._edit.undo.later(partial(_remove, value, name))
            elif name in fields or not hasattr(type(value), name):
                self._lacking.setdefault(id(value), (value, name))

    def _report_old_class(self, cls: type) -> None:
        name = cls.__name__
        if dataclasses.is_dataclass(cls):
            raise ReloadError(
                f"The slots or the bases of {name} have changed, and the game keeps a {name} that "
                "cannot be exchanged, as in a variable of a running generator. Save the file again "
                "when that has ended, or restart."
            )
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            raise ReloadError(
                f"The {name} tuples that the game keeps would lose a value, or lack one. Give each "
                "new field a default, and restart to remove or rename a field."
            )
        self._edit.notes.append(
            f"The {name} objects that the game keeps have their former class until you restart."
        )

    def _report_lack(self, cls: type, name: str) -> None:
        if name in _fields_of(cls):
            raise ReloadError(
                f"{cls.__name__} has gained the field {name}, which the {cls.__name__} objects "
                "that the game keeps would lack. Give it a default or a default_factory."
            )
        self._edit.notes.append(
            f"The {cls.__name__} objects that the game keeps lack the new attribute {name}. "
            "Give it a value in the class body too, or restart."
        )


def update_snapshots(world: World, reshaped: dict[type, set[str]]) -> None:
    """An object that a restore rewinds in place must not lose the attributes that it has gained."""
    for recorded in (each._recorded for each in world._snapshots):
        for at, (_, value, parts) in enumerate(recorded):
            if (names := reshaped.get(type(value))) and type(parts) is dict:
                gained = {n: each for n, each in attributes_of(value).items() if n in names}
                recorded[at] = Recorded(
                    DESCRIPTORS[type(value)], value, copy_of_data(gained) | parts
                )


def _as_named_tuple(cls: Any, old: Any) -> object:
    """Return `old` itself if that would lose more than a default, or if a field has no value."""
    if not (hasattr(old, "_fields") and hasattr(cls, "_fields")):
        return old
    values, defaults = cls._field_defaults | old._asdict(), old._field_defaults
    for name in set(old._fields) - set(cls._fields):
        if name not in defaults or mark_of(values[name]) != mark_of(defaults[name]):
            return old
    if not values.keys() >= set(cls._fields):
        return old
    new = cls._make(values[name] for name in cls._fields)
    getattr(new, "__dict__", {}).update(attributes_of(old))
    return new


def _fields_of(cls: type) -> dict[str, dataclasses.Field[Any]]:
    return {f.name: f for f in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else {}


def _hints_of(cls: type) -> dict[str, Any]:
    """Those of the fields that it has, and that it has had."""
    hints = getattr(DESCRIPTORS[cls], "hints", {})
    return getattr(cls, FORMER_FIELDS, {}) | {n: hints.get(n, Any) for n in _fields_of(cls)}


def _default_of(cls: type, field: dataclasses.Field[Any]) -> object:
    if field.default_factory is MISSING:
        return field.default
    try:
        return field.default_factory()
    except Exception as error:
        raise ReloadError(
            f"The default_factory of {cls.__name__}.{field.name} has failed: {error!r}"
        ) from error


def _remove(value: object, name: str) -> None:
    with suppress(AttributeError):  # It is a property.
        object.__delattr__(value, name)


def _assigned_by(cls: type) -> set[str]:
    """The attributes that `self.name = ...` sets as an object is made."""
    hooks = [vars(base).get(hook) for base in cls.__mro__ for hook in ("__init__", "__post_init__")]
    return {n for each in hooks if isinstance(each, FunctionType) for n in attributes_set_by(each)}


def reachable(roots: Iterable[object], edited: dict[int, set[str]]) -> Iterator[object]:
    """The game's data in these objects and in its coroutines, less the parts that are edited."""
    running = [each for each in gc.get_objects() if type(each) in (CoroutineType, Routine)]
    pending = [*roots, *(each.cells if type(each) is Routine else each for each in running)]
    seen: set[int] = set()
    for value in pending:
        is_code = issubclass(type(value), type | ModuleType | FunctionType | MethodType)
        if id(value) in seen or is_code or is_engine_object(value):
            continue
        seen.add(id(value))
        yield value
        if id(value) in edited:
            pending += [part for n, part in parts_of(value).items() if n not in edited[id(value)]]
        else:
            pending += gc.get_referents(value)
