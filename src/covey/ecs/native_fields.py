"""The descriptor of the fields whose text, containers and dataclasses live in the native heap."""

import dataclasses
import functools
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from types import GenericAlias
from typing import Any, get_args

from covey.ecs import field_parts  # noqa: F401 (it registers their descriptor)
from covey.ecs._core import has_cell, read_field
from covey.ecs.fields import FieldOptions
from covey.ecs.handle import Handle
from covey.ecs.heap._runtime import CellType, FieldFrozenSet, FieldSet
from covey.ecs.heap.field_shapes import shape_of_field
from covey.ecs.heap.shapes import DictShape, HandleShape, Shape, shapes_in
from covey.ecs.object_fields import ObjectField
from covey.reflect.annotations import unmarked
from covey.reflect.descriptor import DESCRIPTORS, Descriptor
from covey.reflect.plain import Decoder, Encoder

_ORDERED_SETS: dict[type, type] = {set: FieldSet, frozenset: FieldFrozenSet}


class NativeField(Descriptor):
    """The descriptor of a field in the native heap. Its one leaf, `Field.cell`, owns the value.

    Files store that value as they store any object.
    """

    has_object = True
    form = ObjectField.form

    def __init__(self, shape: Shape) -> None:
        self.shape, self.cell_type = shape, CellType(shape)
        parts = list(shapes_in(shape))
        self.has_handles = HandleShape() in parts
        self.held_classes = [each.cls for each in parts if hasattr(each, "cls")]
        self.codes = list(map(_coding_of, self.held_classes))
        """What its cells depend on, beside the shape. A reload may change that within a class."""

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        return (self.cell_type.checked(value, label),)

    @functools.cached_property
    def _hint(self) -> Any:
        """The annotation, but with the class that the default has given to a dict."""
        cls, given = getattr(self.shape, "cls", None), get_args(unmarked(self.annotation))
        is_other = cls in (defaultdict, Counter) and len(given) == 2
        return GenericAlias(cls, given) if cls and is_other else self.annotation

    def write_field(self, value: Any, encoder: Encoder) -> Any:
        outer, encoder.ordered_sets = encoder.ordered_sets, _ORDERED_SETS
        try:
            return encoder.part(value, self._hint)
        finally:
            encoder.ordered_sets = outer

    def read_field(self, plain: Any, decoder: Decoder) -> Any:
        """The value is finished at once, since storing it copies it."""
        outer, decoder.ordered_sets = decoder.ordered_sets, _ORDERED_SETS
        try:
            return decoder.whole(plain, self._hint)
        finally:
            decoder.ordered_sets = outer


def _coding_of(cls: Any) -> object:
    if hasattr(cls, "__dataclass_params__"):
        return cls.__dataclass_params__.frozen
    return getattr(DESCRIPTORS[cls], "codes", None)


def native_field_for(annotation: Any, options: FieldOptions) -> NativeField | None:
    """A transient field with no default stays an object, as a load leaves a placeholder in it."""
    if not options.native or (options.transient and not options.has_default):
        return None
    shape = shape_of_field(annotation)
    if isinstance(shape, DictShape) and shape.cls is dict and _may_have_defaults(options):
        shape = _like_default(annotation, options.default_factory())  # type: ignore[misc]
    return None if shape is None else NativeField(shape)


def _may_have_defaults(options: FieldOptions) -> bool:
    """No other factory is called ahead of time, since that might have effects."""
    factory = options.default_factory
    if isinstance(factory, functools.partial):
        factory = factory.func
    names = getattr(getattr(factory, "__code__", None), "co_names", ())
    return factory in (Counter, defaultdict) or not {"Counter", "defaultdict"}.isdisjoint(names)


def _like_default(annotation: Any, default: Any) -> Shape | None:
    """That of a field that is annotated as a dict, but begins as a Counter or a defaultdict."""
    key, value = get_args(unmarked(annotation))
    if type(default) is Counter:
        return shape_of_field(GenericAlias(Counter, key)) if value is int else None
    if type(default) is not defaultdict:
        return shape_of_field(annotation)
    shape = shape_of_field(GenericAlias(defaultdict, (key, value)))
    return shape if getattr(shape, "factory", None) is default.default_factory else None


def handles_in(value: Any) -> Iterator[int]:
    """The ids of the handles in the value of a native field."""
    if isinstance(value, Handle):
        yield value._id
    elif isinstance(value, dict):
        yield from handles_in([*value, *value.values()])
    elif isinstance(value, list | tuple | set | frozenset | deque):
        for each in value:
            yield from handles_in(each)
    elif dataclasses.is_dataclass(value):
        yield from handles_in([getattr(value, f.name) for f in dataclasses.fields(value)])


def handles_in_record(record: Any) -> Iterator[int]:
    """The ids of the handles in the native fields of a plain value."""
    for field in record.__schema__.cell_fields:
        if field.type.has_handles and has_cell(record, field.name):
            yield from handles_in(read_field(record, field.name))


def handles_in_world(world: Any) -> Iterator[int]:
    """The ids of the handles in the native fields of components and of events."""
    for cls, store in world._stores.items():
        for field in cls.__schema__.cell_fields:
            for part in store.parts if field.type.has_handles else ():
                yield from handles_in(part.objects[field.object_column][:])
    for cls, queue in world._event_queues.items():
        fields = cls.__schema__.cell_fields
        if fields and any(field.type.has_handles for field in fields):
            for event in queue.events():
                yield from handles_in_record(event)
