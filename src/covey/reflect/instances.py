"""The descriptors of dataclasses, named tuples, and the game's other classes."""

from __future__ import annotations

import contextlib
import copy
import copyreg
import dataclasses
import dis
import inspect
import itertools
import types
import typing
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from covey.reflect.absent import Absent
from covey.reflect.descriptor import DESCRIPTORS, Descriptor, Mutable, Rule, add_fallback
from covey.reflect.errors import ConversionError, UnreadableError, wrong
from covey.reflect.origins import is_engine, is_game, is_library

if TYPE_CHECKING:
    from covey.reflect.copying import Copier
    from covey.reflect.plain import Decoder, Encoder

_CONTAINERS = (defaultdict, OrderedDict, dict, list, set, deque)
_VALUES = (int, float, str, bytes, tuple)
_IS_HEAP_TYPE, _IS_IMMUTABLE_TYPE = 1 << 9, 1 << 8
_COPYING_HOOKS = ("__deepcopy__", "__reduce__", "__reduce_ex__", "__getnewargs__")
_SET_UP = ("__init__", "__post_init__", "prepare", "start")
_ITEMS, _STATE, _OTHERS = "$items", "$state", "$attributes"
FORMER_FIELDS = "__covey_former_fields__"
"""A dataclass's attribute for the hints of the fields that a code reload has removed from it."""


class _Members(Descriptor):
    """A class whose declared fields are matched by name. No `__init__` or `__post_init__` runs."""

    defaults: dict[str, Callable[[], Any] | None]
    """For each declared field, what makes its default."""

    @cached_property
    def hints(self) -> dict[str, Any]:
        try:
            return typing.get_type_hints(self.cls, include_extras=True)
        except Exception:  # A name in them is local, or is imported only for type checkers.
            return {}

    def write_members(self, members: dict[str, Any], encoder: Encoder) -> dict[str, Any]:
        return {
            name: encoder.member(name, each, self.hints.get(name, Any))
            for name, each in members.items()
        }

    def read_members(self, plain: Any, decoder: Decoder, optional: Any = ()) -> dict[str, Any]:
        former = getattr(self.cls, FORMER_FIELDS, {})
        given = decoder.members(plain, self.cls, [*self.defaults, *former, _OTHERS])
        values = {
            name: decoder.member(name, given[name], former[name])
            for name in former
            if name in given
        }
        for name, default in self.defaults.items():
            if name in given:
                values[name] = decoder.member(name, given[name], self.hints.get(name, Any))
            if default is not None and (name not in given or isinstance(values[name], Absent)):
                values[name] = default()
            elif name not in given and name not in optional:
                raise ConversionError(f"{self.name} needs {name!r}, which has no default.")
        return values


def attributes_set_by(method: types.FunctionType) -> set[str]:
    """Those that it assigns with `self.name = ...`."""
    code, names = getattr(inspect.unwrap(method), "__code__", None), set()
    steps = dis.get_instructions(code) if code and code.co_argcount else ()
    for load, store in itertools.pairwise(steps):
        # From Python 3.13 on, one instruction may load two variables.
        loaded = load.argval[-1:] if isinstance(load.argval, tuple) else (load.argval,)
        if store.opname == "STORE_ATTR" and code and loaded == code.co_varnames[:1]:
            names.add(store.argval)
    return names


def _constant(value: Any) -> Callable[[], Any] | None:
    return None if value is dataclasses.MISSING else lambda: value


@add_fallback
class NamedTupleDescriptor(_Members):
    has_identity = False
    is_container = True

    def __init__(self, cls: Any) -> None:
        self.cls, given = cls, getattr(cls, "_field_defaults", {})
        self.defaults = {
            name: _constant(given.get(name, dataclasses.MISSING)) for name in cls._fields
        }

    @classmethod
    def describes(cls, kind: type) -> bool:
        return issubclass(kind, tuple) and hasattr(kind, "_fields")

    def split(self, value: Any) -> Any:
        return tuple(value)

    def copy(self, value: Any, copier: Copier) -> Any:
        return tuple.__new__(self.cls, map(copier.part, value))

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return self.write_members(dict(zip(self.defaults, value, strict=True)), encoder)

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        return tuple.__new__(self.cls, self.read_members(plain, decoder).values())


@add_fallback
class DerivedValueDescriptor(Descriptor):
    """A class of the game's that derives from `int`, `str` or the like, with its attributes."""

    def __init__(self, cls: Any) -> None:
        self.cls, self.base = cls, cls.__mro__[-2]

    @classmethod
    def describes(cls, kind: type) -> bool:
        own, bases = kind.__mro__[:-2], kind.__mro__[-2:]
        is_games = is_game(kind.__module__)
        return bases[0] in _VALUES and bool(own) and is_games and all(map(_is_python, own))

    def split(self, value: Any) -> Any:
        (plain,) = self.base.__getnewargs__(value)
        return [plain, dict(getattr(value, "__dict__", ()))]

    def join(self, parts: Any) -> Any:
        value = self.base.__new__(self.cls, parts[0])
        getattr(value, "__dict__", {}).update(parts[1])
        return value


@add_fallback
class InstanceDescriptor(_Members, Mutable):
    """An object that consists of its attributes, and of its items if it derives from a container.

    Its parts are a dict of the attributes.
    """

    is_only_attributes = True
    may_be_provided = True

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.base = next((each for each in cls.__mro__ if each in _CONTAINERS), object)
        self.is_dataclass = dataclasses.is_dataclass(cls)
        self.is_of_library = is_library(cls.__module__) and not self.is_dataclass
        fields = dataclasses.fields(cls) if self.is_dataclass else ()
        self.defaults = {
            each.name: each.default_factory
            if callable(each.default_factory)
            else _constant(each.default)
            for each in fields
        }
        self._uninitialised = [each.name for each in fields if not each.init]
        self._slots: list[str] = vars(copyreg)["_slotnames"](cls)
        own = {name for each in cls.__mro__ if _is_python(each) for name in vars(each)}
        self._has_state = "__setstate__" in own and not self.is_dataclass
        hooks = (*_COPYING_HOOKS, "__getstate__", "__setstate__")
        self._copies_itself = self.is_of_library or not own.isdisjoint(
            _COPYING_HOOKS if self.is_dataclass else hooks
        )
        self._selects_state = "__getstate__" in own and not self.is_dataclass
        self.needs_whole_parts = self._has_state or self.base is not object
        is_abstract = inspect.isabstract(cls) or "__total__" in own
        self.is_in_scenes = self.is_dataclass or not (
            self.is_of_library
            or is_engine(cls.__module__)
            or is_abstract
            or vars(cls).get("_is_protocol")
        )

    @classmethod
    def describes(cls, kind: type) -> bool:
        return kind is not object and all(
            each is object or each in _CONTAINERS or each is typing.Generic or _is_python(each)
            for each in kind.__mro__
        )

    def attributes(self, value: Any) -> dict[str, Any]:
        found = dict(getattr(value, "__dict__", ()))
        found.pop("__orig_class__", None)
        for name in self._slots:
            with contextlib.suppress(AttributeError):
                found[name] = object.__getattribute__(value, name)
        return found

    def split(self, value: Any) -> Any:
        parts = value.__getstate__() if self._selects_state else self.attributes(value)
        parts = {_STATE: parts} if self._has_state else dict(parts or ())
        if self.base is not object:
            items = DESCRIPTORS[self.base]
            parts[_ITEMS] = items.join(items.split(value))
        return parts

    def can_fill(self, value: Any) -> bool:
        return not self._copies_itself

    def with_newer(self, value: Any, parts: Any) -> Any:
        """Saved parts, and the attributes that the class has begun to set up since the save."""
        hooks = (getattr(self.cls, name, None) for name in _SET_UP)
        codes = [each.__code__ for each in hooks if isinstance(each, types.FunctionType)]
        steps = (step for code in codes for step in dis.get_instructions(code))
        stored = {step.argval for step in steps if step.opname == "STORE_ATTR"}
        return {
            name: each for name, each in self.attributes(value).items() if name in stored
        } | parts

    def blank(self) -> Any:
        return self.base.__new__(self.cls)

    def fill(self, value: Any, parts: Any) -> None:
        """An attribute that could not be stored stays as the value has it, if it has one."""
        current, parts = self.attributes(value), dict(parts)
        if self.base is not object:
            items: Any = DESCRIPTORS[self.base]
            own = parts.pop(_ITEMS, None)
            items.fill(value, items.split(own if type(own) in _CONTAINERS else self.base()))
        if parts.keys() == {_STATE}:
            try:
                value.__setstate__(parts[_STATE])
            except Exception as error:
                raise UnreadableError(f"{self.name}.__setstate__ raised {error!r}.") from None
            return
        for name in () if self._selects_state else current.keys() - parts.keys():
            object.__delattr__(value, name)
        for name, each in parts.items():
            if isinstance(each, Absent) and name in current:
                continue
            if name in self._slots:
                object.__setattr__(value, name, each)
            else:
                vars(value)[name] = each

    def copy(self, value: Any, copier: Copier) -> Any:
        if self._copies_itself:
            return copy.deepcopy(value, copier)
        return copier.filled(self, value)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        parts = self.split(value)
        if not self.is_dataclass:
            return self.write_members(parts, encoder)
        declared = {name: parts.pop(name) for name in self.defaults if name in parts}
        if len(declared) < len(self.defaults):
            for name in self.defaults.keys() - declared.keys() - {*self._uninitialised}:
                if self.defaults[name] is None:
                    raise ConversionError(f"Its field {name!r} has been deleted.")
        others = {_OTHERS: self.write_members(parts, encoder)} if parts else {}
        return self.write_members(declared, encoder) | others

    def read_parts(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        values = self.read_members(plain, decoder, self._uninitialised) if self.is_dataclass else {}
        others = plain.get(_OTHERS, {}) if self.is_dataclass else plain
        if not isinstance(others, dict):
            raise wrong(f"an object with the attributes of {self.name}", others)
        for name, each in others.items():
            hint = self.hints.get(name, Any)  # A container must be whole before it is emptied.
            values[name] = (
                decoder.whole(each, hint)
                if name in (_ITEMS, _STATE)
                else decoder.member(name, each, hint)
            )
        return values

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        if not self.is_dataclass:
            return {"type": "object"}
        rules = {name: rule_for(self.hints.get(name, Any)) for name in self.defaults}
        return {
            "type": "object",
            "properties": rules,
            "patternProperties": {r"^\$attributes$": {"type": "object"}},
            "additionalProperties": False,
        }


def _is_python(cls: type) -> bool:
    """Whether a class statement made it, so that it has no state that Python cannot see."""
    is_plain = cls.__flags__ & (_IS_HEAP_TYPE | _IS_IMMUTABLE_TYPE) == _IS_HEAP_TYPE
    return is_plain and not isinstance(vars(cls).get("__new__"), types.BuiltinFunctionType)
