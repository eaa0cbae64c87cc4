"""From values to *plain* data, which JSON can hold, and back.

An annotation, the *hint*, says what a value is. Where it does not, the value is written as
`{"$type": name, "value": ...}`.
"""

import functools
import types
import typing
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, get_origin

import numpy as np

from covey.ecs import mistakes
from covey.ecs._core import Field, field_values, from_values
from covey.ecs.annotations import union_members, without_marks
from covey.ecs.handle import Handle
from covey.ecs.record_type import is_record_type
from covey.scene.known import Known, name_in_files
from covey.scene.misfit import DEEPEST, Misfit, refusals, wrong
from covey.scene.shapes import TAG, Shape

_SELF_EVIDENT = (type(None), bool, int, float, str, list, dict)
_TOO_DEEP = f"It is nested more than {DEEPEST} deep, or contains itself."


class Records(Shape):
    """Timers, and components that are kept as values."""

    def takes(self, cls: type) -> bool:
        return is_record_type(cls)

    def write(self, value: Any, hint: Any, encoder: "Encoder") -> Any:
        pairs = zip(value.__schema__.fields, field_values(value), strict=True)
        return {
            each.name: encoder.member(each.name, each.type.to_saved(item), each.type.annotation)
            for each, item in pairs
            if not each.options.transient
        }

    def read(self, plain: Any, cls: Any, hint: Any, decoder: "Decoder") -> Any:
        fields = cls.__schema__.fields
        given = decoder.members(plain, cls, [each.name for each in fields])
        values = [
            decoder.member(each.name, given[each.name], each.type.annotation)
            if each.name in given
            else default_of(each)
            for each in fields
        ]
        with refusals():
            return from_values(cls, values)


_SHAPES = [kind() for kind in Shape.__subclasses__()]
_BUILT_IN = {cls.__name__: cls for shape in _SHAPES for cls in shape.classes}


@functools.lru_cache(maxsize=1024)
def _shape_of(cls: type) -> Shape | None:
    return next((shape for shape in _SHAPES if shape.takes(cls)), None)


def default_of(field: Field) -> Any:
    if not field.options.has_default:
        raise Misfit(f"{field.label} is not given, and has no default. Give the field a default.")
    return field.make_default()


def _choices(hint: Any) -> list[tuple[Any, Any]]:
    """Each class that a hint allows, with its own part of the hint. None is for any other."""
    found = []
    for member in union_members(without_marks(hint)[0]):
        member = without_marks(member)[0]
        while isinstance(member, typing.NewType):
            member = member.__supertype__
        cls = get_origin(member) or member
        found.append((cls if isinstance(cls, type) and _shape_of(cls) else None, member))
    return found


class _Walker(ABC):
    def __init__(self) -> None:
        self._depth = 0
        self._hints: dict[type, dict[str, Any]] = {}
        self._choices: dict[int, tuple[Any, list[tuple[Any, Any]]]] = {}

    def hints_of(self, cls: type) -> dict[str, Any]:
        if cls not in self._hints:
            try:
                self._hints[cls] = typing.get_type_hints(cls, include_extras=True)
            except Exception:  # A name in them is local, or is imported only for type checkers.
                self._hints[cls] = {}
        return self._hints[cls]

    def items(self, items: Iterable[Any], hints: list[Any]) -> list[Any]:
        done: list[Any] = []
        try:
            done.extend(map(self._convert, items, hints))
        except Misfit as misfit:
            raise misfit.inside(f"[{len(done)}]") from None
        return done

    def member(self, name: str, item: Any, hint: Any) -> Any:
        try:
            return self._convert(item, Any if hint is None else hint)
        except Misfit as misfit:
            raise misfit.inside(f".{name}") from None

    @abstractmethod
    def _convert(self, item: Any, hint: Any) -> Any: ...

    def _choices_of(self, hint: Any) -> list[tuple[Any, Any]]:
        if id(hint) not in self._choices:
            self._choices[id(hint)] = hint, _choices(hint)
        return self._choices[id(hint)][1]

    def _deeper(self, step: Callable[..., Any], *arguments: Any) -> Any:
        if self._depth >= DEEPEST:
            raise Misfit(_TOO_DEEP)
        self._depth += 1
        try:
            return step(*arguments, self)
        finally:
            self._depth -= 1


class Encoder(_Walker):
    """Without `uses_hints`, what it writes can be read whatever has become of the annotations."""

    def __init__(self, name_of_entity: Callable[[int], Any], *, uses_hints: bool) -> None:
        super().__init__()
        self.name_of_entity = name_of_entity
        self._uses_hints = uses_hints

    def encode(self, value: Any, hint: Any) -> Any:
        """For a value that a Shape knows the type of."""
        if isinstance(value, np.generic):
            value = value.item()
        cls: Any = type(value)
        if (shape := _shape_of(cls)) is None:
            raise Misfit(
                f"A value of the type {cls.__name__} cannot be stored. Use a dataclass or plain "
                "data, or leave the field out with field(transient=True)."
            )
        choices = [each for each in self._choices_of(hint) if each[0] is not types.NoneType]
        is_foretold = len(choices) == 1 and choices[0][0] is cls
        plain = self._deeper(shape.write, value, choices[0][1] if is_foretold else Any)
        if is_foretold or value is None or (cls in _SELF_EVIDENT and type(plain) is cls):
            return plain
        return {TAG: "Path" if isinstance(value, Path) else name_in_files(cls), "value": plain}

    def _convert(self, item: Any, hint: Any) -> Any:
        return self.encode(item, hint if self._uses_hints else Any)


class Decoder(_Walker):
    def __init__(
        self,
        known: Known,
        entity_named: Callable[[Any], int],
        handle_of: Callable[[str], Handle[Any]],
        on_stray: Callable[[type, str], None] | None = None,
    ) -> None:
        """With `on_stray`, a member that its class no longer has is reported, and is no error."""
        super().__init__()
        self.entity_named = entity_named
        self.handle_of = handle_of
        self._known = known
        self._on_stray = on_stray

    def decode(self, plain: Any, hint: Any) -> Any:
        choices = self._choices_of(hint)
        if type(plain) is dict and TAG in plain:
            cls, hint = self._tagged(plain[TAG], choices)
            plain = plain.get("value")
        else:
            cls, hint = _choice_for(plain, choices)
        shape = _shape_of(cls)
        assert shape is not None
        return self._deeper(shape.read, plain, cls, hint)

    def _convert(self, item: Any, hint: Any) -> Any:
        return self.decode(item, hint)

    def members(self, plain: Any, cls: type, names: list[str]) -> dict[str, Any]:
        if not isinstance(plain, dict):
            raise wrong(f"an object with the fields of {cls.__name__}", plain)
        for name in plain:
            if name not in names and self._on_stray is None:
                raise Misfit(
                    f"{cls.__name__} has no field {name!r}.{mistakes.closest(name, names)}"
                )
            if name not in names and self._on_stray is not None:
                self._on_stray(cls, name)
        return plain

    def _tagged(self, name: Any, choices: list[tuple[Any, Any]]) -> tuple[Any, Any]:
        if not isinstance(name, str):
            raise wrong(f'the name of a class, in "{TAG}"', name)
        for cls, hint in choices:
            if cls is not None and name_in_files(cls) == name:
                return cls, hint
        heirs = [hint for _, hint in choices if isinstance(hint, type) and hint is not object]
        for heir in heirs:
            if name_in_files(heir) == name and _shape_of(heir):
                return heir, heir
            heirs += type.__subclasses__(heir) if heir.__module__ != "builtins" else []
        cls = _BUILT_IN.get(name) or self._known.find(name)
        cls = cls or (np.random.Generator if name == "Generator" else None)
        if cls is None or _shape_of(cls) is None:
            raise Misfit(f"It is of the type {name!r}, which is not known. Pass that in types=.")
        return cls, Any


def _choice_for(plain: Any, choices: list[tuple[Any, Any]]) -> tuple[Any, Any]:
    """With one class to choose from, its Shape says what is wrong."""
    for choice in choices:
        if choice[0] is type(plain):
            return choice
    others = [choice for choice in choices if choice[0] is not types.NoneType]
    if len(others) == 1 and others[0][0] is not None:
        return others[0]
    if type(plain) not in _SELF_EVIDENT:
        raise wrong("null, true, false, a number, text, a list or an object", plain)
    abstract = [hint for cls, hint in others if cls is None]  # such as Sequence[Vec2]
    return type(plain), abstract[0] if len(abstract) == 1 else Any
