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
from covey.ecs._core import Field
from covey.ecs.entity import Entity
from covey.ecs.handle import Handle
from covey.reflect.annotations import union_members, without_marks
from covey.reflect.errors import DEEPEST, ConversionError, wrong
from covey.scene import container_shapes, opaque_shapes, shapes
from covey.scene.container_shapes import default_of as default_of
from covey.scene.loading.known import Known, name_in_files
from covey.scene.shapes import TAG, Shape

_SELF_EVIDENT = (type(None), bool, int, float, str, list, dict)
_TOO_DEEP = f"It is nested more than {DEEPEST} deep, or contains itself."


_SHAPES = [
    kind()
    for module in (shapes, opaque_shapes, container_shapes)
    for kind in Shape.__subclasses__()
    if kind.__module__ == module.__name__
]
_BUILT_IN = {cls.__name__: cls for shape in _SHAPES for cls in shape.classes}


@functools.lru_cache(maxsize=1024)
def shape_of(cls: type) -> Shape | None:
    return next((shape for shape in _SHAPES if shape.takes(cls)), None)


def choices_in(hint: Any) -> list[tuple[Any, Any]]:
    """Each class that a hint allows, with its own part of the hint. None is for any other."""
    found = []
    for member in union_members(without_marks(hint)[0]):
        member = without_marks(member)[0]
        while isinstance(member, typing.NewType):
            member = member.__supertype__
        cls = get_origin(member) or member
        found.append((cls if isinstance(cls, type) and shape_of(cls) else None, member))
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
        except ConversionError as problem:
            raise problem.inside(f"[{len(done)}]") from None
        return done

    def member(self, name: str, item: Any, hint: Any) -> Any:
        try:
            return self._convert(item, Any if hint is None else hint)
        except ConversionError as problem:
            raise problem.inside(f".{name}") from None

    @abstractmethod
    def _convert(self, item: Any, hint: Any) -> Any: ...

    def _choices_of(self, hint: Any) -> list[tuple[Any, Any]]:
        if id(hint) not in self._choices:
            self._choices[id(hint)] = hint, choices_in(hint)
        return self._choices[id(hint)][1]

    def _deeper(self, step: Callable[..., Any], *arguments: Any) -> Any:
        if self._depth >= DEEPEST:
            raise ConversionError(_TOO_DEEP)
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

    def field(self, field: Field, value: Any) -> Any:
        return self._convert(field.type.to_saved(value), field.type.annotation)

    def encode(self, value: Any, hint: Any) -> Any:
        """For a value that a Shape knows the type of."""
        return self._encode(value, hint, is_trusted=True)

    def _convert(self, item: Any, hint: Any) -> Any:
        return self._encode(item, hint, is_trusted=self._uses_hints)

    def _encode(self, value: Any, hint: Any, is_trusted: bool) -> Any:
        """The tag is left out only where the Decoder, with the same hint, finds the same class."""
        choices = self._choices_of(hint)
        if isinstance(value, np.generic):
            value = value.item()
        if type(value) is int:
            value = _as_hinted(value, _choice_for(value, choices)[0], is_trusted)
        cls: Any = Path if isinstance(value, Path) else type(value)
        if (shape := shape_of(cls)) is None:
            raise ConversionError(
                f"A value of the type {cls.__name__} cannot be stored. Use a dataclass or plain "
                "data, or leave the field out with field(transient=True)."
            )
        plain = self._deeper(shape.write, value, _hint_for(cls, choices))
        is_evident = cls in _SELF_EVIDENT and type(plain) is cls
        if (is_trusted or is_evident) and _choice_for(plain, choices)[0] is cls:
            return plain
        return {TAG: name_in_files(cls), "value": plain}


def _as_hinted(number: int, cls: Any, is_trusted: bool) -> Any:
    """Ids that came from an array are plain integers, and people write 1 for 1.0."""
    if cls is Entity and 0 < number < 1 << 63:
        return Entity(number)
    return float(number) if cls is float and is_trusted and abs(number) <= 1 << 53 else number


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
        shape = shape_of(cls)
        assert shape is not None
        return self._deeper(shape.read, plain, cls, hint)

    def _convert(self, item: Any, hint: Any) -> Any:
        return self.decode(item, hint)

    def members(self, plain: Any, cls: type, names: list[str]) -> dict[str, Any]:
        if not isinstance(plain, dict):
            raise wrong(f"an object with the fields of {cls.__name__}", plain)
        for name in plain:
            if name not in names and self._on_stray is None:
                raise ConversionError(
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
        for heir in heirs:  # The newest first: `slots=True` and reloads leave stale twins.
            if name_in_files(heir) == name and shape_of(heir):
                return heir, _hint_for(heir, choices)
            heirs += type.__subclasses__(heir)[::-1] if heir.__module__ != "builtins" else []
        cls = _BUILT_IN.get(name) or self._known.find(name)
        cls = cls or (np.random.Generator if name == "Generator" else None)
        if cls is None or shape_of(cls) is None:
            raise ConversionError(
                f"It is of the type {name!r}, which is not known. Pass that in types=."
            )
        return cls, _hint_for(cls, choices)


def _choice_for(plain: Any, choices: list[tuple[Any, Any]]) -> tuple[Any, Any]:
    """With one class to choose from, its Shape says what is wrong."""
    for choice in choices:
        if choice[0] is type(plain):
            return choice
    others = [choice for choice in choices if choice[0] is not types.NoneType]
    if len(others) == 1 and others[0][0] is not None:
        return others[0]
    if type(plain) is int and float in [cls for cls, _ in others]:
        return float, float
    if type(plain) not in _SELF_EVIDENT:
        raise wrong("null, true, false, a number, text, a list or an object", plain)
    return type(plain), _hint_for(type(plain), choices)


def _hint_for(cls: type, choices: list[tuple[Any, Any]]) -> Any:
    """The part of a hint that speaks of what is inside a value of this class."""
    for choice, hint in choices:
        if choice is cls:
            return hint
    abstract = [hint for choice, hint in choices if choice is None]  # such as Sequence[Vec2]
    return abstract[0] if len(abstract) == 1 else Any
