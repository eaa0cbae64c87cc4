"""From values to *plain* data, which JSON can hold, and back.

An annotation, the *hint*, says what a value is. Where it does not, the value is written as
`{"$type": name, "value": ...}`.
"""

import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias, get_origin

import numpy as np

from covey.reflect.annotations import union_members, unmarked, without_marks
from covey.reflect.descriptor import DESCRIPTORS, Descriptor, described_classes
from covey.reflect.errors import DEEPEST, ConversionError, did_you_mean, wrong

TAG = "$type"
Choices: TypeAlias = list[tuple[Any, Any]]

_SELF_EVIDENT = (type(None), bool, int, float, str, list, dict)


class ClassFinder(Protocol):
    def find(self, name: str) -> Any:
        """The class that a file means by this name, or None."""


def choices_in(hint: Any) -> Choices:
    """Each class that a hint allows, with its own part of the hint. None is for any other."""
    found = []
    for member in map(unmarked, union_members(without_marks(hint)[0])):
        cls = get_origin(member) or member
        is_exact = isinstance(cls, type) and cls is not Any and DESCRIPTORS[cls].is_in_scenes
        found.append((cls if is_exact else None, member))
    return found


def depth_of(plain: Any) -> int:
    """How many lists and dicts lie within each other."""
    level, depth = [plain], 0
    while level := [each for each in level if isinstance(each, list | tuple | dict)]:
        level = [v for each in level for v in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth


class _Walker:
    ordered_sets: Mapping[type, type] = {}
    """Within a native field, the classes that take the place of set and frozenset."""

    def __init__(self) -> None:
        self._depth = 0
        self._choices: dict[int, tuple[Any, Choices]] = {}

    def part(self, item: Any, hint: Any) -> Any:
        """Convert what is inside another value."""
        raise NotImplementedError

    def items(self, items: Iterable[Any], hints: list[Any]) -> list[Any]:
        """Convert the items of a sequence. An error gets the position of its item."""
        done: list[Any] = []
        try:
            done.extend(map(self.part, items, hints))
        except ConversionError as problem:
            raise problem.inside(f"[{len(done)}]") from None
        return done

    def member(self, name: str, item: Any, hint: Any) -> Any:
        """Convert one named member of a value. An error gets that name."""
        try:
            return self.part(item, hint)
        except ConversionError as problem:
            raise problem.inside(f".{name}") from None

    def _are_as_they_are(self, items: list[Any], hints: list[Any]) -> bool:
        """Whether all are text or small numbers that are their own plain data, under one hint."""
        if len(kinds := set(map(type, items))) != 1:
            return not items
        kind = kinds.pop()
        if kind not in (str, int, float) or hints.count(hints[0]) != len(hints):
            return False
        is_finite = kind is str or sum(map(abs, items)) < 1e300
        return is_finite and _choice_for(items[0], self._choices_of(hints[0]))[0] is kind

    def _choices_of(self, hint: Any) -> Choices:
        if id(hint) not in self._choices:
            self._choices[id(hint)] = hint, choices_in(hint)
        return self._choices[id(hint)][1]

    def _deeper(self, step: Callable[..., Any], *arguments: Any) -> Any:
        if self._depth >= DEEPEST:
            raise ConversionError(f"It is nested more than {DEEPEST} deep, or contains itself.")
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
        self.uses_hints = uses_hints

    def encode(self, value: Any, hint: Any) -> Any:
        """Write a value whose type its descriptor knows, so that the hint can be relied on."""
        return self._encode(value, hint, is_trusted=True)

    def part(self, item: Any, hint: Any) -> Any:
        """Write a value that lies inside another one."""
        return self._encode(item, hint, is_trusted=self.uses_hints)

    def is_shared(self, value: Any) -> bool:
        """Whether others hold it too, so that the file has it once."""
        return False

    def remedy(self) -> str:
        """What a game can do about a value that cannot be stored where the encoder now is."""
        return LEAVE_FIELD_OUT

    def tag_of(self, descriptor: Descriptor) -> dict[str, Any]:
        """What names the class in the file. Raises ConversionError if nothing can."""
        if not descriptor.is_in_scenes:
            raise unstorable(descriptor, self.remedy())
        return {TAG: descriptor.name}

    def _encode(self, value: Any, hint: Any, is_trusted: bool) -> Any:
        """The tag is left out only where the Decoder, with the same hint, finds the same class."""
        choices = self._choices_of(hint)
        if type(value) is int or isinstance(value, np.generic):
            value = self._as_hinted(value, choices, is_trusted)
        descriptor = DESCRIPTORS[type(value)]
        cls = descriptor.cls
        tag = {TAG: cls.__name__} if cls in _SELF_EVIDENT else self.tag_of(descriptor)
        plain = self._deeper(descriptor.write, value, _hint_for(cls, choices))
        is_evident = cls in _SELF_EVIDENT and type(plain) is cls
        is_tagged = type(plain) is dict and TAG in plain
        if (is_trusted or is_evident) and not is_tagged and _choice_for(plain, choices)[0] is cls:
            return plain
        return tag | {"value": plain}

    def _as_hinted(self, value: Any, choices: Choices, is_trusted: bool) -> Any:
        """Ids that came from an array are plain integers, and people write 1 for 1.0."""
        number = value if type(value) is int else value.item()
        if type(number) is int:
            cls = _choice_for(number, choices)[0]
            if cls is not None and DESCRIPTORS[cls].form == "entity" and 0 < number < 1 << 63:
                return cls(number)
            if cls is float and is_trusted and abs(number) <= 1 << 53:
                return float(number)
        return number if is_trusted or not DESCRIPTORS[type(value)].is_atom else value


LEAVE_FIELD_OUT = "leave the field out with field(transient=True)"


def unstorable(descriptor: Descriptor, remedy: str) -> ConversionError:
    return ConversionError(
        descriptor.why_not_in_scenes
        or f"A value of the type {descriptor.cls.__name__} cannot be stored. Use a dataclass or "
        f"plain data, or {remedy}."
    )


class Decoder(_Walker):
    """Turns the plain data of a scene or a save back into values."""

    def __init__(
        self,
        known: ClassFinder,
        entity_named: Callable[[Any], int],
        handle_of: Callable[[str], Any],
        on_stray: Callable[[type, str], None] | None = None,
    ) -> None:
        """With `on_stray`, a member that its class no longer has is reported, and is no error."""
        super().__init__()
        self.entity_named = entity_named
        self.handle_of = handle_of
        self._known = known
        self._on_stray = on_stray

    def decode(self, plain: Any, hint: Any) -> Any:
        """Read a value that has the annotation `hint`, or raise ConversionError."""
        descriptor, plain, hint = self._identified(plain, hint)
        return self._deeper(descriptor.read, plain, hint)

    def part(self, item: Any, hint: Any) -> Any:
        """Read a value that lies inside another one."""
        return self.decode(item, hint)

    def whole(self, plain: Any, hint: Any) -> Any:
        """Read a value that is finished at once. A save's other values may be filled later."""
        return self.decode(plain, hint)

    def finish(self) -> None:
        """Fill the values that have been read and are not finished."""

    def expanded(self, plain: Any) -> Any:
        """The plain data, with what a save has shared written out."""
        return plain

    def members(self, plain: Any, cls: type, names: list[str]) -> dict[str, Any]:
        """Check that plain data is an object with no other names than these."""
        if not isinstance(plain, dict):
            raise wrong(f"an object with the fields of {cls.__name__}", plain)
        for name in (name for name in plain if name not in names):
            if self._on_stray is None:
                raise ConversionError(
                    f"{cls.__name__} has no field {name!r}.{did_you_mean(name, names)}"
                )
            self._on_stray(cls, name)
        return plain

    def _identified(self, plain: Any, hint: Any) -> tuple[Descriptor, Any, Any]:
        """What reads the data, the data without its tag, and the hint for what is in it."""
        choices = self._choices_of(hint)
        if type(plain) is not dict or TAG not in plain:
            cls, hint = _choice_for(plain, choices)
            return DESCRIPTORS[cls], plain, hint
        if not isinstance(name := plain[TAG], str):
            raise wrong(f'the name of a class, in "{TAG}"', name)
        descriptor = self._descriptor_named(plain, choices)
        return descriptor, plain.get("value"), _hint_for(descriptor.cls, choices)

    def _descriptor_named(self, tagged: dict[str, Any], choices: Choices) -> Descriptor:
        name = tagged[TAG]
        cls = (
            self._class_among(name, choices)
            or described_classes().get(name)
            or self._known.find(name)
        )
        cls = cls or (np.random.Generator if name == "Generator" else None)
        if cls is None or not DESCRIPTORS[cls].is_in_scenes:
            raise unknown_class(name)
        return DESCRIPTORS[cls]

    def _class_among(self, name: str, choices: Choices) -> Any:
        """The class of this name that the hint allows, if there is one."""
        heirs = [cls or hint for cls, hint in choices if isinstance(cls or hint, type)]
        for heir in heirs:  # The newest first: `slots=True` and reloads leave stale twins.
            if DESCRIPTORS[heir].name == name and DESCRIPTORS[heir].is_in_scenes:
                return heir
            heirs += type.__subclasses__(heir)[::-1] if heir.__module__ != "builtins" else []
        return None


def unknown_class(name: str) -> ConversionError:
    return ConversionError(f"It is of the type {name!r}, which is not known. Pass that in types=.")


def _choice_for(plain: Any, choices: Choices) -> tuple[Any, Any]:
    """With one class to choose from, its descriptor says what is wrong."""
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


def _hint_for(cls: type, choices: Choices) -> Any:
    """The part of a hint that speaks of what is inside a value of this class."""
    for choice, hint in choices:
        if choice is cls:
            return hint
    abstract = [hint for choice, hint in choices if choice is None]  # such as Sequence[Vec2]
    return abstract[0] if len(abstract) == 1 else Any
