"""The descriptors of the fields that hold a Python object."""

import types
from typing import Any, Self, get_args, get_origin

import numpy as np

from covey.ecs import mistakes
from covey.ecs.fields import Array
from covey.reflect.absent import Absent
from covey.reflect.annotations import union_members, unmarked
from covey.reflect.arrays import ArrayDescriptor
from covey.reflect.columns import Layout, numbers_for
from covey.reflect.descriptor import Descriptor
from covey.reflect.scalars import ScalarDescriptor
from covey.reflect.unknown import Unknown

MAX_DIMENSIONS = 4


class ArrayField(ArrayDescriptor):
    """The descriptor of an `Array` field, whose leaves are its address, dimensions and shape.

    The object is a view that nobody else has, so that the array cannot be resized or reshaped
    behind the leaves.
    """

    classes = ()
    dtypes = (np.int64,) * (2 + MAX_DIMENSIONS)
    annotation = np.ndarray
    has_object = True
    is_buffer = True

    def __init__(self, element: Any) -> None:
        number = ScalarDescriptor.recognise(element)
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

    def read_only(self, value: Any) -> Any:
        value.flags.writeable = False
        return value


class ObjectField(Descriptor):
    """A field of any other type. Values are checked against it as far as `isinstance` can."""

    has_object = True
    form = "object"

    def __init__(self, annotation: Any) -> None:
        members = [unmarked(member) for member in union_members(unmarked(annotation))]
        classes = [get_origin(member) or member for member in members]
        self.wanted = " or ".join(
            mistakes.name_of(cls).replace("NoneType", "None") for cls in classes
        )
        self.allowed: tuple[type, ...] = (object,)
        if all(map(_is_checkable, classes)):
            wider = {float: (int, np.number), int: (np.integer,), bool: (np.bool,)}
            self.allowed = tuple(each for cls in classes for each in (cls, *wider.get(cls, ())))

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if not isinstance(value, self.allowed) and not isinstance(value, (Absent, Unknown)):
            raise mistakes.wrong_type(label, self.wanted, value)
        return (value,)

    @classmethod
    def is_sound(cls, layout: Layout) -> bool:
        """It has no leaves. Its column is a JSON list of plain values."""
        return not layout["leaves"]


def _is_checkable(cls: Any) -> bool:
    if not isinstance(cls, type) or cls in (Any, complex, types.UnionType):
        return False
    is_structural = getattr(cls, "_is_protocol", False) or hasattr(cls, "__total__")
    return not is_structural and cls.__module__ != "typing"
