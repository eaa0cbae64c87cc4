"""How each type of field is kept in leaves. A new type is one new subclass of FieldType."""

import copy
import enum
import types
import typing
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self, TypeAlias, get_args, get_origin

import numpy as np

from covey.ecs import mistakes
from covey.ecs._core import Record, Schema, from_values, leaf_values
from covey.ecs.entity import Entity
from covey.ecs.fields import Array
from covey.ecs.handle import Handle
from covey.math.value import Floats
from covey.reflect.annotations import union_members, without_marks, without_none

Numbers: TypeAlias = np.ndarray[Any, Any]
INT64_MAX = 2**63 - 1
MAX_DIMENSIONS = 4


class FieldType(ABC):
    dtypes: Sequence[type] = ()
    """The NumPy type of each leaf."""
    is_scalar: ClassVar[bool] = False
    """The one leaf is the value, so the core converts it without `encode` and `decode`."""
    has_object: ClassVar[bool] = False
    """The value is kept as an object. Any leaves only mirror it for compiled code."""
    is_buffer: ClassVar[bool] = False
    """The value is changed in place, so handing it out counts as a write."""
    is_handle: ClassVar[bool] = False
    """The one leaf keeps an asset from being freed."""
    nested: Schema | None = None
    """The value is a record that is reached in place."""
    part_names: tuple[str, ...] = ()
    """What `columns()` calls the leaves, where there are several."""
    annotation: Any = None
    """The type of what `to_saved` gives; by default, the field's own."""

    @classmethod
    @abstractmethod
    def recognise(cls, annotation: Any) -> Self | None:
        """The field type for this annotation, if it is of this kind."""

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        """Check a value, and return its leaves, followed by its object if it has one."""
        return (value,)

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
        return stored[0]

    def equal(self, first: Any, second: Any) -> bool:
        if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
            return np.array_equal(first, second)
        return bool(first == second)

    def duplicate(self, value: Any) -> Any:
        """The value for a second owner, who must not share changes with the first."""
        return value

    def read_only(self, value: Any) -> Any:
        """A buffer as a reader gets it."""
        return value

    def to_saved(self, value: Any) -> Any:
        """Its object, as values that a save can hold."""
        return value

    def from_saved(self, saved: Any) -> Any:
        return saved


def field_type_for(annotation: Any) -> FieldType:
    recognised = (kind.recognise(annotation) for kind in FieldType.__subclasses__())
    found = next(filter(None, recognised), None) or ObjectField(annotation)
    if found.annotation is None:
        found.annotation = annotation
    return found


def _unmarked(annotation: Any) -> Any:
    annotation = without_marks(annotation)[0]
    while isinstance(annotation, typing.NewType):
        annotation = without_marks(annotation.__supertype__)[0]
    return annotation


def _subclass(annotation: Any, base: type) -> Any:
    cls = _unmarked(annotation)
    return cls if isinstance(cls, type) and issubclass(cls, base) else None


class NumberField(FieldType):
    is_scalar = True
    PLAIN: ClassVar[dict[type, type]] = {float: np.float64, int: np.int64, bool: np.bool}

    def __init__(self, dtype: type) -> None:
        self.dtypes = (dtype,)

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        plain = _unmarked(annotation)
        if not isinstance(plain, type) or plain not in cls.PLAIN:
            return None
        sized = [mark for mark in without_marks(annotation)[1] if _subclass(mark, np.number)]
        return cls(sized[0] if sized else cls.PLAIN[plain])


class EntityField(FieldType):
    dtypes = (np.int64,)

    def __init__(self, optional: bool) -> None:
        self.optional = optional

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        inner, optional = without_none(_unmarked(annotation))
        return cls(optional) if _unmarked(inner) is Entity else None

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if value is None and self.optional:
            return (0,)
        if not isinstance(value, (int, np.integer)) or isinstance(value, bool):
            advice = "Declare the field as Entity | None." if value is None else ""
            raise mistakes.wrong_type(label, "an Entity", value, advice)
        if not 0 < value <= INT64_MAX:
            raise mistakes.impossible_entity(label, int(value))
        return (value,)

    def encode_array(self, values: Numbers, label: str) -> list[Numbers]:
        columns = super().encode_array(values, label)
        if values.size and columns[0].min() < (0 if self.optional else 1):
            raise mistakes.impossible_entity(label, int(columns[0].min()))
        return columns

    def decode(self, *stored: Any) -> Any:
        return None if self.optional and stored[0] == 0 else Entity(stored[0])


class HandleField(FieldType):
    dtypes = (np.int64,)
    is_handle = True

    def __init__(self, optional: bool) -> None:
        self.optional = optional

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        members = [_unmarked(member) for member in union_members(_unmarked(annotation))]
        kinds = {get_origin(member) or member for member in members}
        return cls(types.NoneType in kinds) if kinds - {types.NoneType} == {Handle} else None

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if value is None and self.optional:
            return (0,)
        if not isinstance(value, Handle):
            advice = "Get one from AssetServer.load(path), or from Assets[T].add(asset)."
            raise mistakes.wrong_type(label, "a Handle", value, advice)
        return (value._id,)

    def decode(self, *stored: Any) -> Any:
        return None if self.optional and stored[0] == 0 else Handle._of_id(stored[0])


class EnumField(FieldType):
    """The leaf is the member's value if all values are integers, and else its position."""

    def __init__(self, cls: type[enum.Enum]) -> None:
        self.cls = cls
        members = list(dict.fromkeys(cls.__members__.values()))
        values = [member.value for member in members]
        self.by_value = all(type(value) is int and abs(value) <= INT64_MAX for value in values)
        self.members = dict(
            zip(values if self.by_value else range(len(values)), members, strict=True)
        )
        self.codes = {member.name: code for code, member in self.members.items()}
        self.dtypes = (np.int32 if all(abs(code) < 2**31 for code in self.members) else np.int64,)

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        found = _subclass(annotation, enum.Enum)
        return cls(found) if found is not None and found.__members__ else None

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if not isinstance(value, self.cls):
            example = f"{self.cls.__name__}.{next(iter(self.codes))}"
            raise mistakes.wrong_type(label, f"a member such as {example}", value)
        return (value.value if self.by_value else self.codes[value.name],)

    def encode_array(self, values: Numbers, label: str) -> list[Numbers]:
        columns = super().encode_array(values, label)
        for code in np.unique(columns[0]).tolist():
            self.decode(code)
        return columns

    def decode(self, *stored: Any) -> Any:
        if stored[0] in self.members:
            return self.members[stored[0]]
        if issubclass(self.cls, enum.Flag):
            return self.cls(stored[0])
        raise ValueError(f"{stored[0]} stands for no {self.cls.__name__}. Use one of {self.codes}.")


class VectorField(FieldType):
    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.part_names = cls.__match_args__
        self.dtypes = (np.float32,) * len(cls.__match_args__)

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        found = _subclass(annotation, Floats)
        return None if found is None else cls(found)

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if type(value) is not self.cls:
            advice = f"Write {self.cls.__name__}({', '.join(self.cls.__match_args__)})."
            raise mistakes.wrong_type(label, f"a {self.cls.__name__}", value, advice)
        return tuple(value)

    def decode(self, *stored: Any) -> Any:
        return self.cls(*stored)


class NestedField(FieldType):
    """A small record of numbers, such as a Timer, kept among the leaves of its owner."""

    def __init__(self, schema: Schema) -> None:
        self.nested = schema
        self.cls = schema.cls
        self.part_names = tuple(schema.by_name)
        self.dtypes = [leaf.dtype.type for leaf in schema.leaves]

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        found = _subclass(annotation, Record)
        if found is None or found.__schema__.options.role != "nested":
            return None
        is_flat = all(field.type.is_scalar for field in found.__schema__.fields)
        return cls(found.__schema__) if is_flat else None

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if type(value) is not self.cls:
            raise mistakes.wrong_type(label, f"a {self.cls.__name__}", value)
        return leaf_values(value)

    def decode(self, *stored: Any) -> Any:
        return from_values(self.cls, list(stored))


class ArrayField(FieldType):
    """The leaves are the array's address, its number of dimensions, and its shape.

    The object is a view that nobody else has, so that the array cannot be resized or reshaped
    behind the leaves.
    """

    dtypes = (np.int64,) * (2 + MAX_DIMENSIONS)
    annotation = np.ndarray
    has_object = True
    is_buffer = True

    def __init__(self, element: Any) -> None:
        number = NumberField.recognise(element)
        self.element = np.dtype(element if number is None else number.dtypes[0])
        if self.element.kind not in "biuf" or self.element in (np.uint64, np.float16):
            raise TypeError(
                f"Array[{self.element}] is not supported. Use bool, float32, float64, "
                "or an integer type other than uint64."
            )

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        if annotation is Array:
            raise TypeError("Array needs the type of its elements, as in Array[np.float32].")
        return cls(get_args(annotation)[0]) if get_origin(annotation) is Array else None

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        array = np.asarray(value)
        if not 1 <= array.ndim <= MAX_DIMENSIONS:
            raise mistakes.wrong_type(label, f"an array of 1 to {MAX_DIMENSIONS} dimensions", value)
        array = numbers_for(label, self.element, array, array.shape)
        array = np.require(array, requirements=["C", "A", "W"]).view()
        shape = array.shape + (1,) * (MAX_DIMENSIONS - array.ndim)
        return (array.ctypes.data, array.ndim, *shape, array)

    def decode(self, *stored: Any) -> Any:
        return stored[0].view()

    def duplicate(self, value: Any) -> Any:
        return value.copy()

    def read_only(self, value: Any) -> Any:
        value.flags.writeable = False
        return value


class ObjectField(FieldType):
    """Any other type. Values are checked against the annotation as far as `isinstance` can."""

    has_object = True

    def __init__(self, annotation: Any) -> None:
        members = [_unmarked(member) for member in union_members(_unmarked(annotation))]
        classes = [get_origin(member) or member for member in members]
        self.wanted = " or ".join(
            mistakes.name_of(cls).replace("NoneType", "None") for cls in classes
        )
        self.classes: tuple[type, ...] = (object,)
        if all(map(_is_checkable, classes)):
            wider = {float: (int, np.number), int: (np.integer,), bool: (np.bool,)}
            self.classes = tuple(each for cls in classes for each in (cls, *wider.get(cls, ())))

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        return None  # It is what remains.

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if not isinstance(value, self.classes):
            raise mistakes.wrong_type(label, self.wanted, value)
        return (value,)

    def duplicate(self, value: Any) -> Any:
        is_container = isinstance(value, (list, dict, set, bytearray, np.ndarray))
        return copy.copy(value) if is_container else value


def _is_checkable(cls: Any) -> bool:
    if not isinstance(cls, type) or cls in (Any, complex, types.UnionType):
        return False
    is_structural = getattr(cls, "_is_protocol", False) or hasattr(cls, "__total__")
    return not is_structural and cls.__module__ != "typing"


def numbers_for(label: str, dtype: np.dtype[Any], values: Any, shape: tuple[int, ...]) -> Numbers:
    """Convert many numbers (or one for all) by the rules for storing a single one."""
    array = np.asarray(values)
    if array.shape not in (shape, ()):
        raise ValueError(f"{label} takes an array of shape {shape}, not {array.shape}.")
    if array.size and array.dtype.kind not in {"b": "b", "f": "biuf"}.get(dtype.kind, "biu"):
        raise TypeError(
            f"{label} holds {dtype}, and was given an array of {array.dtype}. "
            "Convert it with astype(), or change the field's type."
        )
    if array.size and array.dtype != dtype and dtype.kind in "iu":
        limits = np.iinfo(dtype)
        for extreme in (int(array.min()), int(array.max())):
            if not limits.min <= extreme <= limits.max:
                raise mistakes.out_of_range(label, limits.min, limits.max, extreme)
    with np.errstate(over="ignore"):
        return array.astype(dtype, copy=False)
