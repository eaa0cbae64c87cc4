"""The description of one type. A new type is one new subclass of Descriptor."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, TypeVar

import numpy as np

from covey.reflect.annotations import unmarked
from covey.reflect.columns import Layout, Numbers, numbers_for, plain_numbers
from covey.reflect.errors import refusals, wrong, wrong_type
from covey.reflect.origins import is_engine, is_external

if TYPE_CHECKING:
    from covey.reflect.copying import Copier
    from covey.reflect.plain import Decoder, Encoder

D = TypeVar("D", bound="Descriptor")

Rule: TypeAlias = dict[str, Any]
"""A piece of JSON Schema."""
NUMBER_RULE: Rule = {"anyOf": [{"type": "number"}, {"enum": ["nan", "inf", "-inf"]}]}


class Descriptor:
    """Teaches Covey a class. Subclass it, set `cls`, and write `split` and `join`.

    Snapshots, saves, scenes, the schema, the checksum, remote access, reload and the inspector
    all go by it. With `dtypes`, a field of the class is kept in native columns.
    """

    cls: Any = None
    """The class that it describes."""
    parts: Any = Any
    """The annotation of what `split` returns, which makes files and the schema more exact."""
    dtypes: Sequence[type] = ()
    """The NumPy type of each number that `split` returns. Each is a leaf of the field."""
    part_names: tuple[str, ...] = ()
    """What `columns()` calls those numbers, where there are several."""

    def split(self, value: Any) -> Any:
        """Take a value apart, into simpler values such as a tuple of numbers."""
        raise NotImplementedError(f"{type(self).__name__} needs a split method.")

    def join(self, parts: Any) -> Any:
        """Make a value of what `split` returned."""
        raise NotImplementedError(f"{type(self).__name__} needs a join method.")

    # All below follows from those two. The engine's own descriptors override what they must.

    classes: ClassVar[tuple[type, ...]] = ()
    """Several classes, in place of `cls`. A file can always name them."""
    is_atom = False
    """A value never changes and holds nothing that does, so that it needs no copy."""
    has_identity = True
    """It matters whether two holders have the same value, or only equal ones."""
    is_in_scenes = True
    """A scene can hold its values. A save can hold more."""
    why_not_in_scenes = ""
    """The cause and the fix, where the usual advice would mislead."""

    prefix = ""
    """It goes before the name of the class in files, where a game might use that name too."""
    may_be_provided = False
    """A value may be one that the program makes anew in each run, as the world is."""
    is_container = False
    """It is a list, an array or the like, which spawning always copies."""
    is_only_attributes = False
    """Copying its attributes copies it, which the core does by itself."""
    is_outside = False
    """It is no part of the game's state, so that whatever holds one keeps it through a rewind."""

    def __init_subclass__(cls) -> None:
        set_descriptor_classes([cls, *_KINDS])

    def __init__(self, cls: Any) -> None:
        self.cls = cls

    @classmethod
    def describes(cls, kind: type) -> bool:
        """Return whether this descriptor is the one for a class."""
        return kind is cls.cls or kind in cls.classes

    @property
    def name(self) -> str:
        """What files call the class."""
        return f"{self.prefix}{self.cls.__name__}"

    @property
    def is_of_game(self) -> bool:
        """Whether the game has written it, for this very class."""
        return type(self).cls is self.cls and not is_engine(type(self).__module__)

    def copy(self, value: Any, copier: Copier) -> Any:
        """Return a deep copy of a value, whose parts `copier` copies."""
        return self.join(copier.whole_parts(self.split(value)))

    def put_back(self, value: Any, twin: Any) -> None:
        """Make a value like its earlier copy, if it can be changed in place."""
        raise NotImplementedError

    def is_kept(self, value: Any) -> bool:
        """Whether an attribute or a variable that has this value keeps it through a rewind."""
        return self.is_outside

    def token(self, value: Any) -> str | None:
        """Text that stands for all of the value in a digest; or None, to go by `contents`."""
        return None

    def contents(self, value: Any) -> Any:
        """What of the value counts in a digest."""
        return self.split(value)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        """The value as plain data, which JSON can hold. `hint` is its annotation."""
        if self.dtypes:
            return [encoder.encode(each, type(each)) for each in self._leaves(value)]
        return encoder.encode(self.split(value), self.parts)

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        """Return the value for plain data, or raise ConversionError if `write` cannot give that."""
        if self.dtypes:
            plain = plain if isinstance(plain, list) else [plain]
            if len(plain) != len(self.dtypes):
                raise wrong(f"a list of {len(self.dtypes)} numbers", plain)
            parts: Any = tuple(decoder.items(plain, list(map(_python_type, self.dtypes))))
        else:
            parts = decoder.whole(plain, self.parts)
        with refusals():
            return self.join(parts)

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        """The JSON Schema of what `read` takes. It allows anything where it cannot say more."""
        if count := len(self.dtypes):
            item = {"anyOf": [NUMBER_RULE, {"type": "boolean"}]} if self._has_bool else NUMBER_RULE
            return {"type": "array", "items": item, "minItems": count, "maxItems": count}
        return rule_for(self.parts)

    @property
    def _has_bool(self) -> bool:
        return any(np.dtype(each).kind == "b" for each in self.dtypes)

    def _leaves(self, value: Any) -> list[Any]:
        pairs = zip(self.dtypes, self.split(value), strict=True)
        return [_python_type(dtype)(each) for dtype, each in pairs]

    # As the type of a field.

    annotation: Any = None
    """That of the field."""
    is_scalar = False
    """The one leaf is the value, so the core converts it without `encode` and `decode`."""
    has_object = False
    """The value is kept as an object. Any leaves only mirror it for compiled code."""
    cell_type: Any = None
    """That object is only its form in the interpreter: the value is kept in the native heap."""
    has_handles = False
    """A value in the native heap may keep assets from being freed."""
    is_buffer = False
    """The value is changed in place, so handing it out counts as a write."""
    is_handle = False
    """The one leaf keeps an asset from being freed."""
    nested: Any = None
    """The schema of a record that is reached in place."""

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        """The descriptor of a field with this annotation, if this kind keeps it in leaves."""
        kind = unmarked(annotation)
        found = cls(kind) if isinstance(kind, type) and cls.describes(kind) else None
        return found if found is not None and found.dtypes else None

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        """Check a value, and return its leaves, followed by its object if it has one."""
        if type(value) is not self.cls:
            raise wrong_type(label, f"a {self.cls.__name__}", value)
        parts = tuple(self.split(value))
        if any(DESCRIPTORS[type(each)].form == "entity" for each in parts):
            raise TypeError(
                f"{label} cannot keep an entity among native numbers, where it would miss its new "
                f"id on loading. Remove dtypes from {type(self).__name__}."
            )
        return parts

    def encode_array(self, values: Numbers, label: str) -> list[Numbers]:
        """Check an array with a value per entity, and return a column per leaf."""
        if len(self.dtypes) == 1:
            return [numbers_for(label, np.dtype(self.dtypes[0]), values, (len(values),))]
        if values.shape != (len(values), len(self.dtypes)):
            wanted = (len(values), len(self.dtypes))
            raise ValueError(f"{label} takes an array of shape {wanted}, not {values.shape}.")
        return [
            numbers_for(label, np.dtype(dtype), column, column.shape)
            for dtype, column in zip(self.dtypes, values.T, strict=True)
        ]

    def decode(self, *stored: Any) -> Any:
        """The value for these leaves, or for this object."""
        return stored[0] if self.has_object or self.is_scalar else self.join(stored)

    def equal(self, first: Any, second: Any) -> bool:
        """Return whether two values of a field count as equal."""
        if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
            return np.array_equal(first, second)
        if self.dtypes and not (self.has_object or self.is_scalar):
            return self.encode(first, "") == self.encode(second, "")
        return bool(first == second)

    def read_only(self, value: Any) -> Any:
        """Return the form in which a system that only reads the field gets its value."""
        return value

    def write_field(self, value: Any, encoder: Encoder) -> Any:
        """Return the value of a field as plain data."""
        return encoder.part(value, self.annotation)

    def read_field(self, plain: Any, decoder: Decoder) -> Any:
        """Return the value of a field for what `write_field` gave."""
        return decoder.decode(plain, self.annotation)

    # As columns of a save, which can be read without the class.

    form: ClassVar[str] = "numbers"

    def details(self) -> Layout:
        """What the field's layout has beside its name, form and leaves."""
        return {}

    @classmethod
    def is_sound(cls, layout: Layout) -> bool:
        """Return whether a save's layout of a field is one that this form can have."""
        return len(layout["leaves"]) >= 1

    @classmethod
    def plain_rows(cls, columns: list[Numbers], layout: Layout, paths: dict[int, str]) -> list[Any]:
        """Each row as a scene would have it. `paths` has those of the handles, by their ids."""
        numbers = list(map(plain_numbers, columns))
        return numbers[0] if len(columns) == 1 else list(map(list, zip(*numbers, strict=True)))

    def check_columns(self, columns: list[Numbers], paths: dict[int, str]) -> None:
        """Raise ConversionError, with its row, unless every row is a value of the field."""


@functools.cache
def _python_type(dtype: Any) -> type:
    return type(np.dtype(dtype).type().item())


_KINDS: list[type[Descriptor]] = []
"""The latest comes first, so that a game's descriptor goes before the engine's."""


class _ByClass(dict[type, Descriptor]):
    def __missing__(self, cls: type) -> Descriptor:
        if len(self) > 4096:  # Reloads make classes without end.
            self.clear()
        kinds = _KINDS
        if is_external(cls):
            kinds = [*(kind for kind in kinds if kind.cls is cls), External]
        found = self[cls] = next((kind for kind in kinds if kind.describes(cls)), Opaque)(cls)
        return found


DESCRIPTORS = _ByClass()
"""The descriptor of any class."""


def engine_descriptor(cls: type) -> Descriptor:
    """The one that the class would have if the game had written none for it."""
    kinds = (kind for kind in _KINDS if is_engine(kind.__module__) and kind.describes(cls))
    return next(kinds, Opaque)(cls)


def descriptor_classes() -> list[type[Descriptor]]:
    """Every subclass of Descriptor that is in use, in the order in which they are asked."""
    return _KINDS[:]


def set_descriptor_classes(kinds: list[type[Descriptor]]) -> None:
    """Use just these, and forget what has been worked out about any class."""
    _KINDS[:] = kinds
    DESCRIPTORS.clear()
    described_classes.cache_clear()


def add_fallback(kind: type[D]) -> type[D]:
    """Decorate a descriptor of so many classes that all others must go before it."""
    _KINDS.append(_KINDS.pop(_KINDS.index(kind)))
    return kind


def descriptor_of_field(annotation: Any) -> Descriptor | None:
    """None is for a field that is kept as a plain object."""
    return next(filter(None, (kind.recognise(annotation) for kind in _KINDS)), None)


@functools.cache
def described_classes() -> dict[str, type]:
    """Those that descriptors name one by one, by their names in files."""
    listed = [cls for kind in _KINDS for cls in (*kind.classes, kind.cls) if cls is not None]
    listed = [DESCRIPTORS[cls].cls for cls in listed if not DESCRIPTORS[cls].is_outside]
    return {DESCRIPTORS[cls].name: cls for cls in reversed(listed)}


def kind_of_form(form: str) -> type[Descriptor] | None:
    """The descriptor that reads columns of this form."""
    kinds: list[type[Descriptor]] = [Descriptor, *reversed(_KINDS)]
    return next((kind for kind in kinds if kind.form == form), None)


class Mutable(Descriptor):
    """A value that is made empty and then filled, so that it may be part of a cycle."""

    needs_whole_parts = False
    """`fill` looks into the parts, and does not only store them."""

    def blank(self) -> Any:
        return self.cls.__new__(self.cls)

    def fill(self, value: Any, parts: Any) -> None:
        """Make the value hold these parts, and nothing else."""
        raise NotImplementedError

    def can_fill(self, value: Any) -> bool:
        """Whether a restore may give this very value its contents back."""
        return True

    def read_parts(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        return decoder.whole(plain, self.parts)

    @functools.cached_property
    def can_wait(self) -> bool:
        """Whether it may be filled late. A set would lose a value whose hash changes."""
        return self.cls.__hash__ in (None, object.__hash__)

    def join(self, parts: Any) -> Any:
        self.fill(value := self.blank(), parts)
        return value

    def copy(self, value: Any, copier: Copier) -> Any:
        return copier.filled(self, value)

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        parts = self.read_parts(plain, hint, decoder)
        with refusals():
            return self.join(parts)


class Opaque(Descriptor):
    """What no descriptor describes. `copy.deepcopy` copies it, and no file can hold it."""

    is_in_scenes = False
    may_be_provided = True

    def copy(self, value: Any, copier: Copier) -> Any:
        return copy.deepcopy(value, copier)

    def contents(self, value: Any) -> Any:
        """It counts by what `copy` would rebuild it from, or else by its type alone."""
        try:
            recipe = value.__reduce_ex__(4)
        except Exception:
            return ()
        return recipe if isinstance(recipe, str) else recipe[1:3]


class External(Opaque):
    """What is marked `@external`. It counts as None, which is what a save may leave of it."""

    is_atom = True
    is_outside = True

    @classmethod
    def describes(cls, kind: type) -> bool:
        return is_external(kind)

    def token(self, value: Any) -> str:
        return "None"
