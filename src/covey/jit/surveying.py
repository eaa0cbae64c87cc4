"""The shape of data that a kernel reads from a module, such as a table of weapons."""

import dataclasses
import enum
import inspect
import itertools
import types
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from covey.ecs._core import ObjectWatch
from covey.ecs.entity import Entity
from covey.ecs.field_parts import PASSES_FOR
from covey.ecs.handle import Handle
from covey.ecs.heap import shapes
from covey.ecs.heap._runtime import FieldInstance
from covey.ecs.heap.shapes import Shape
from covey.ecs.object_fields import MAX_DIMENSIONS
from covey.ecs.record_type import is_record_type
from covey.jit.objects import NUMPY_NUMBERS, is_in_a_world, is_named_tuple, why_not_plain
from covey.math.value import Floats

LONGEST_FIXED_TUPLE = 16
_MOST_LENGTHS = 4  # Tuples of more lengths than this have their length at run time.
_DEEPEST = 12
_DICTS = (dict, defaultdict, Counter, OrderedDict, types.MappingProxyType)
# With these, code can reach attributes that it does not name.
REACH_ALL = frozenset(["copy", "deepcopy", "getattr", "hasattr"])


def is_data(value: object) -> bool:
    """Whether a kernel takes it as an input, even though its name has never had another value."""
    cls = type(value)
    if isinstance(value, tuple):
        return cls is tuple and len(value) > LONGEST_FIXED_TUPLE
    return cls in (list, deque, set, frozenset, *_DICTS) or (
        _has_attributes(cls) and not is_in_a_world(value)
    )


def uses_all_fields(cls: Any) -> bool:
    """Whether `==`, `repr` or a pattern can read this dataclass's fields without naming them."""
    options = getattr(cls, "__dataclass_params__", None)
    return bool(options and (options.eq or options.repr or getattr(cls, "__match_args__", ())))


def _has_attributes(cls: Any) -> bool:
    if is_record_type(cls):
        return not any(field.type.is_buffer for field in cls.__schema__.fields)
    return cls is not object and not issubclass(cls, type | enum.Enum) and not why_not_plain(cls)


class ImmutableSurvey:
    """The cheaper form of a Survey, for data that never changes in place."""

    def __init__(self, shape: Shape, has_instances: bool = False) -> None:
        self.shape = shape
        self.has_instances = has_instances
        self.arrays: dict[int, Any] = {}
        self.reaches_a_world = False
        self.watch = ObjectWatch()


class Survey:
    """Finds the shape of Python data. Of an instance, it takes only attributes with given names."""

    _leaves_out_worlds = True

    def __init__(self, value: Any, names: Collection[str]) -> None:
        self._names = names
        self._instances: dict[type, dict[int, Any]] = defaultdict(dict)
        self._shapes: dict[type, shapes.InstanceShape] = {}
        self._unseen: list[Any] = []
        self._containers: dict[int, Any] = {}
        self.arrays: dict[int, Any] = {}
        self.reaches_a_world = False
        self.shape = self._whole_shape(value)
        while self._unseen:
            unseen, self._unseen = self._unseen, []
            for cls, instances in _by_class(unseen).items():
                self._attributes_of(cls, instances)
        self.watch = ObjectWatch()
        """It notices any change in the value."""
        for cls, shape in self._shapes.items():
            shape.attributes.update(self._attributes_of(cls, [*self._instances[cls].values()]))
            for instance, name in itertools.product(
                self._instances[cls].values(), shape.attributes
            ):
                self.watch.add_attribute(instance, name)
            self._note_other_attributes(cls, shape)
        for container in self._containers.values():
            self.watch.add_contents(container)
        for array in self.arrays.values():
            self.watch.add_layout(array)
        # The shape outlasts these values, such as assets, which must not be kept alive for it.
        self._instances.clear()
        self._containers.clear()

    @property
    def has_instances(self) -> bool:
        return bool(self._shapes)

    def _note_other_attributes(self, cls: type, shape: shapes.InstanceShape) -> None:
        """For code that can ask whether an object has one."""
        if REACH_ALL.isdisjoint(self._names) or is_record_type(cls):
            return
        instances = self._instances[cls].values()
        for name in (n for n in self._names if n not in shape.attributes and n[:2] != "__"):
            member = inspect.getattr_static(cls, name, None)
            if member is None or inspect.ismemberdescriptor(member):
                is_uneven = any(hasattr(each, name) for each in instances)
                (shape.uneven if is_uneven else shape.absent).add(name)
        for instance in instances:
            self.watch.add_contents(getattr(instance, "__dict__", ()))
            for name in shape.absent.intersection(dir(cls)):
                self.watch.add_attribute(instance, name)

    def _whole_shape(self, value: Any) -> Shape:
        return self._shape_of([value], 0)

    def _attributes_of(self, cls: Any, instances: list[Any]) -> dict[str, Shape]:
        if is_record_type(cls):
            names = [f.name for f in cls.__schema__.fields if f.cell or not f.type.has_object]
        else:
            is_whole = uses_all_fields(cls) or any(n in self._names for n in ("replace", "asdict"))
            fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) and is_whole else ()
            names = [each.name for each in fields]
            own = [*getattr(instances[0], "__dict__", ()), *dir(cls)]
            takes_all = not REACH_ALL.isdisjoint(self._names)
            names += [n for n in own if n[:2] != "__" and (takes_all or n in self._names)]
            names = [name for name in dict.fromkeys(names) if _is_held(cls, name, instances)]
        return {
            name: self._shape_of([getattr(each, name) for each in instances], 0) for name in names
        }

    def _shape_of(self, values: Sequence[Any], depth: int) -> Shape:
        groups = _by_class(values).items()
        members = [shape for cls, group in groups for shape in self._members(cls, group, depth + 1)]
        # The order is the same in every process, though that of a set of strings is not.
        members.sort(key=lambda each: (type(each).__name__, str(getattr(each, "cls", ""))))
        return members[0] if len(members) == 1 else shapes.UnionShape(tuple(members))

    def _members(self, cls: Any, values: Sequence[Any], depth: int) -> Sequence[Shape]:
        if cls is int and not -(2**63) <= min(values) <= max(values) < 2**63:
            large = [each for each in values if not -(2**63) <= each < 2**63]
            return [shapes.NumberShape(int), *dict.fromkeys(map(shapes.ConstantShape, large))]
        if cls in (bool, int, float, Entity) or issubclass(cls, NUMPY_NUMBERS):
            return [shapes.NumberShape(cls)]
        if cls in (str, Handle):
            return [shapes.TextShape() if cls is str else shapes.HandleShape()]
        if issubclass(cls, enum.Enum | Floats):
            return [
                shapes.EnumShape(cls) if issubclass(cls, enum.Enum) else shapes.VectorShape(cls)
            ]
        if cls is np.ndarray and all(map(_is_in_rows, values)):
            self.arrays.update((id(each), each) for each in values)
            forms = sorted({(each.dtype.name, each.ndim) for each in values})
            return [shapes.ArrayShape(np.dtype(name), ndim) for name, ndim in forms]
        if (
            self._leaves_out_worlds
            and cls not in (tuple, list, dict)
            and any(map(is_in_a_world, values))
        ):
            self.reaches_a_world = True
            return [*dict.fromkeys(map(shapes.ConstantShape, values))]
        cls = PASSES_FOR.get(cls) or (
            values[0].__class__ if issubclass(cls, FieldInstance) else cls
        )
        if _has_attributes(cls):
            known = self._instances[cls]
            self._unseen += {id(v): v for v in values if id(v) not in known}.values()
            known.update((id(each), each) for each in values)
            return [self._shapes.setdefault(cls, shapes.InstanceShape(cls))]
        if depth < _DEEPEST and (found := self._containers_of(cls, values, depth)):
            return found
        return [*dict.fromkeys(map(shapes.ConstantShape, values))]

    def _containers_of(self, cls: Any, values: Sequence[Any], depth: int) -> Sequence[Shape]:
        def inside(groups: Any) -> Shape:
            return self._shape_of([*itertools.chain.from_iterable(groups)], depth)

        if cls is tuple or is_named_tuple(cls):
            lengths = sorted({*map(len, values)})
            if cls is tuple and (len(lengths) > _MOST_LENGTHS or lengths[-1] > LONGEST_FIXED_TUPLE):
                return [shapes.ListShape(inside(values), tuple)]
            rows = [zip(*(v for v in values if len(v) == n), strict=True) for n in lengths]
            return [shapes.TupleShape(tuple(inside([c]) for c in each), cls) for each in rows]
        if cls not in (list, deque, set, frozenset, *_DICTS):
            return []
        distinct = {id(each): each for each in values}
        self._containers |= {} if cls is frozenset else distinct
        keys = inside(distinct.values())
        if cls in (set, frozenset) and type(values[0]) is not cls:  # A field's has another order.
            return [shapes.DictShape(keys, shapes.NOTHING, cls)]
        if cls not in _DICTS:
            return [(shapes.ListShape if cls in (list, deque) else shapes.SetShape)(keys, cls)]
        items = inside(each.values() for each in distinct.values())
        factories = dict.fromkeys(getattr(each, "default_factory", None) for each in values)
        return [shapes.DictShape(keys, items, cls, factory) for factory in factories]


def _is_in_rows(array: Any) -> bool:
    is_numeric = array.dtype.isnative and issubclass(array.dtype.type, NUMPY_NUMBERS)
    is_plain = array.flags.c_contiguous and array.flags.aligned
    return bool(is_numeric and is_plain and 1 <= array.ndim <= MAX_DIMENSIONS)


def _by_class(values: Sequence[Any]) -> dict[type, Any]:
    classes = dict.fromkeys(map(type, values))
    if len(classes) == 1:
        return dict.fromkeys(classes, values)
    groups = defaultdict(list)
    for each in values:
        groups[type(each)].append(each)
    return groups


def _is_held(cls: type, name: str, instances: list[Any]) -> bool:
    """Whether each has a value under this name, for which no code has to run."""
    member = inspect.getattr_static(cls, name, None)
    if hasattr(type(member), "__get__") and not inspect.ismemberdescriptor(member):
        return all(name in getattr(each, "__dict__", ()) for each in instances)
    return all(hasattr(each, name) for each in instances)
