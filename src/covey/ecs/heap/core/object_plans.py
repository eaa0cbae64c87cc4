"""The plans of lists, dicts, sets and instances."""

import dataclasses
from collections import OrderedDict, defaultdict, deque
from types import MemberDescriptorType

import cython
from cython import NULL, address, cast, pointer
from cython.cimports.covey.ecs.heap.core.layout import List, Object, Table
from cython.cimports.cpython.object import PyObject_GenericSetAttr
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.string import memset

from covey.ecs.heap import shapes

if not cython.compiled:
    from .builtin_sets import assign_set, set_layout, set_with_layout
    from .lists import new_list
    from .objects import new_instance
    from .plans import ConversionPlan, HeapConversion, ShapeMismatchError, new_instance_of, plan_of
    from .set_nodes import FieldFrozenSet, FieldSet
    from .tables import add_entry, new_dict, new_set

DEEPEST = cython.declare(
    cython.int, 100
)  # Instances below this are filled afterwards, if they can.
DEEPEST_HASHED = cython.declare(cython.int, 1000)


@cython.cclass
class ObjectPlan(ConversionPlan):
    stride: cython.int  # of the object's elements
    element_references: uint64_t

    @cython.final
    @cython.cfunc
    def lay_out(self, words: tuple) -> cython.int:
        if any(words[64:]):
            raise TypeError(f"An item of this {self.wanted()} has objects beyond its 64th word.")
        self.stride, self.element_references = len(words), shapes.references_in(words)
        return 0

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        self.check_class(value)
        if conversion.known is not None:
            known = conversion.known.get((id(value), self))
            if known is not None:
                words[0] = known[0]
                return 0
        made: pointer[Object] = self.allocate(value)
        if made == NULL:
            raise MemoryError()
        words[0] = cast(int64_t, made)
        conversion.adopt(address(made.head), value)
        if conversion.known is not None:
            conversion.known[id(value), self] = (words[0], value)
        return self.fill(value, made, conversion)

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        value = None if conversion.known is None else conversion.known.get(words[0])
        if value is None:
            value = self.rebuild(cast(pointer[Object], words[0]), conversion)
        return value

    @cython.cfunc
    def allocate(self, value: object) -> pointer[Object]:
        """An object with nothing in it, and room for the value."""
        raise NotImplementedError

    @cython.cfunc
    def fill(self, value: object, made: pointer[Object], conversion: HeapConversion) -> cython.int:
        raise NotImplementedError

    @cython.cfunc
    def rebuild(self, source: pointer[Object], conversion: HeapConversion) -> object:
        raise NotImplementedError


@cython.cfunc
@cython.inline
def remembered(value: object, source: pointer[Object], conversion: HeapConversion) -> object:
    if conversion.known is not None:
        return conversion.known.setdefault(cast(int64_t, source), value)
    return value


@cython.final
@cython.cclass
class ListPlan(ObjectPlan):
    item: ConversionPlan

    @cython.cfunc
    def link(self) -> cython.int:
        self.lay_out(self.shape.item.words)
        self.item = plan_of(self.shape.item)
        return 0

    @cython.cfunc
    def allocate(self, value: object) -> pointer[Object]:
        limit: int64_t = -1 if self.cls is not deque or value.maxlen is None else value.maxlen
        made: pointer[List] = new_list(self.stride, self.element_references, len(value))
        if made != NULL:
            made.limit = limit
        return cast(pointer[Object], made)

    @cython.cfunc
    def fill(self, value: object, made: pointer[Object], conversion: HeapConversion) -> cython.int:
        items: pointer[List] = cast(pointer[List], made)
        memset(items.elements, 0, 8 * self.stride * items.capacity)
        try:
            for item in value:
                if items.length == items.capacity:
                    raise RuntimeError("A list has changed while it was being copied.")
                items.length += 1
                self.item.pack(item, items.elements + (items.length - 1) * self.stride, conversion)
        except ShapeMismatchError as mismatch:
            raise mismatch.inside(f"[{items.length - 1}]") from None
        return 0

    @cython.cfunc
    def rebuild(self, source: pointer[Object], conversion: HeapConversion) -> object:
        items: pointer[List] = cast(pointer[List], source)
        values: list = []
        value: object = values
        if self.cls is deque:
            value = deque(maxlen=None if items.limit < 0 else items.limit)
        if self.cls is not tuple:
            remembered(value, source, conversion)
        at: int64_t
        for at in range(items.length):
            values.append(self.item.unpack(items.elements + at * self.stride, conversion))
        if self.cls is deque:
            value.extend(values)
        return remembered(tuple(values), source, conversion) if self.cls is tuple else value


@cython.final
@cython.cclass
class DictPlan(ObjectPlan):
    key: ConversionPlan
    value: ConversionPlan
    is_set: cython.bint

    @cython.cfunc
    def link(self) -> cython.int:
        self.lay_out((False, *self.shape.key.words, *self.shape.value.words))
        self.is_set = self.cls is set or self.cls is frozenset
        self.key, self.value = plan_of(self.shape.key), plan_of(self.shape.value)
        return 0

    @cython.cfunc
    def allocate(self, value: object) -> pointer[Object]:
        if self.cls is defaultdict and value.default_factory is not self.shape.factory:
            wanted = getattr(self.shape.factory, "__name__", self.shape.factory)
            raise ShapeMismatchError(f"a defaultdict({wanted})", value)
        return cast(pointer[Object], new_dict(self.stride, self.element_references, len(value)))

    @cython.cfunc
    def fill(self, value: object, made: pointer[Object], conversion: HeapConversion) -> cython.int:
        table: pointer[Table] = cast(pointer[Table], made)
        if self.is_set:
            for key in value:
                self.add(table, key, None, conversion)
        elif self.cls is OrderedDict or not isinstance(value, dict):
            for key, item in value.items():
                self.add(table, key, item, conversion)
        else:
            for key, item in cast(dict, value).items():
                self.add(table, key, item, conversion)
        return 0

    @cython.cfunc
    def add(
        self, table: pointer[Table], key: object, item: object, conversion: HeapConversion
    ) -> cython.int:
        entry: pointer[int64_t] = add_entry(table, first_word_of(key))
        if entry == NULL:
            raise MemoryError()
        try:
            self.key.pack(key, entry + 1, conversion)
        except ShapeMismatchError as mismatch:
            raise mismatch.inside("'s item" if self.is_set else "'s key") from None
        try:
            return self.value.pack(item, entry + 1 + self.key.size, conversion)
        except ShapeMismatchError as mismatch:
            raise mismatch.inside(f"[{key!r}]") from None

    @cython.cfunc
    def rebuild(self, source: pointer[Object], conversion: HeapConversion) -> object:
        items: pointer[List] = cast(pointer[List], source)
        value: object = {} if self.is_set else self.cls.__new__(self.cls)
        if self.cls is defaultdict:
            value.default_factory = self.shape.factory
        if not self.is_set:
            remembered(value, source, conversion)
        at: int64_t
        for at in range(items.length):
            entry: pointer[int64_t] = items.elements + at * self.stride
            if entry[0]:
                key = self.key.unpack(entry + 1, conversion)
                value[key] = self.value.unpack(entry + 1 + self.key.size, conversion)
        if not self.is_set:
            return value
        value = FieldSet(value) if self.cls is set else FieldFrozenSet(value)
        return remembered(value, source, conversion)


@cython.cfunc
@cython.inline
@cython.exceptval(0)
def first_word_of(key: object) -> int64_t:
    return cast(int64_t, cast(uint64_t, cast(cython.Py_hash_t, hash(key))) + 1)


@cython.final
@cython.cclass
class SetPlan(ObjectPlan):
    key: ConversionPlan

    @cython.cfunc
    def link(self) -> cython.int:
        self.lay_out((False, *self.shape.key.words))
        self.key = plan_of(self.shape.key)
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def has_class(self, value: object) -> cython.int:
        """The set of a field has another order."""
        return type(value) is self.cls

    @cython.cfunc
    def allocate(self, value: object) -> pointer[Object]:
        slots: int64_t = len(set_layout(value)[0])
        return cast(pointer[Object], new_set(self.stride, self.element_references, slots))

    @cython.cfunc
    def fill(self, value: object, made: pointer[Object], conversion: HeapConversion) -> cython.int:
        table: pointer[Table] = cast(pointer[Table], made)
        slots: str
        slots, table.finger = set_layout(value)
        keys = iter(value)
        at: int64_t
        for at in range(table.list.length):
            table.fill += slots[at] != "."
            table.index[at] = slots[at] == "x"
            if slots[at] == "o":
                key = next(keys)
                entry: pointer[int64_t] = table.list.elements + at * self.stride
                entry[0] = first_word_of(key)
                table.size += 1
                try:
                    self.key.pack(key, entry + 1, conversion)
                except ShapeMismatchError as mismatch:
                    raise mismatch.inside("'s item") from None
        return 0

    @cython.cfunc
    def rebuild(self, source: pointer[Object], conversion: HeapConversion) -> object:
        table: pointer[Table] = cast(pointer[Table], source)
        value = None if self.cls is frozenset else remembered(set(), source, conversion)
        keys: list = []
        slots: bytearray = bytearray(table.list.length)
        at: int64_t
        for at in range(table.list.length):
            entry: pointer[int64_t] = table.list.elements + at * self.stride
            slots[at] = ord("o") if entry[0] else ord("x") if table.index[at] else ord(".")
            if entry[0]:
                keys.append(self.key.unpack(entry + 1, conversion))
        made = set_with_layout(self.cls, keys, slots.decode(), table.finger)
        if value is None:
            return remembered(made, source, conversion)
        assign_set(value, made)
        return value


@cython.final
@cython.cclass
class InstancePlan(ObjectPlan):
    names: tuple
    attributes: tuple  # their plans
    assign: object  # for a record
    is_partial: cython.bint
    absent: set
    is_closed: cython.bint
    can_wait: cython.bint  # Its hash does not depend on its attributes.

    @cython.cfunc
    def link(self) -> cython.int:
        attributes: dict = self.shape.attributes
        self.lay_out(tuple([word for each in attributes.values() for word in each.words]))
        self.can_wait = self.cls.__hash__ is None or self.cls.__hash__ is object.__hash__
        if hasattr(self.cls, "__schema__"):
            from covey.ecs._core import assign  # That module needs this one.

            self.assign, self.can_wait = assign, False
        self.names = tuple(attributes)
        self.is_partial, self.absent = self.shape.is_partial, self.shape.absent
        self.is_closed = shapes.ALL_OTHERS in self.absent
        self.attributes = tuple([plan_of(each) for each in attributes.values()])
        return 0

    @cython.cfunc
    def allocate(self, value: object) -> pointer[Object]:
        return new_instance(self.stride + self.is_partial, self.element_references)

    @cython.cfunc
    def fill(self, value: object, made: pointer[Object], conversion: HeapConversion) -> cython.int:
        if conversion.depth > DEEPEST and conversion.later is not None:
            conversion.later.append((self, value, cast(int64_t, made)))
            return 0
        if self.is_closed or (
            conversion.known is None and len(getattr(value, "__dict__", ())) > len(self.names)
        ):
            for extra in getattr(value, "__dict__", {}).keys() - self.names:
                wanted = f"a {self.wanted()} without the undeclared attribute {extra}"
                raise ShapeMismatchError(wanted, value)
        if self.absent:
            for name in self.absent.intersection(getattr(value, "__dict__", self.absent)):
                if hasattr(value, name):
                    wanted = f"a {self.wanted()} like the others (give .{name} to all or to none)"
                    raise ShapeMismatchError(wanted, value)
        words: pointer[int64_t] = cast(pointer[int64_t], made + 1)
        at: cython.Py_ssize_t = 0
        is_counted: cython.bint = conversion.later is not None
        conversion.depth += is_counted
        try:
            for at in range(len(self.names)):
                plan: ConversionPlan = cast(ConversionPlan, self.attributes[at])
                if not self.is_partial or self.has_own(value, self.names[at]):
                    plan.pack(getattr(value, self.names[at]), words, conversion)
                    if self.is_partial:
                        cast(pointer[int64_t], made + 1)[self.stride] |= cast(int64_t, 1) << at
                words += plan.size
        except ShapeMismatchError as mismatch:
            raise mismatch.inside(f".{self.names[at]}") from None
        finally:
            conversion.depth -= is_counted
        return 0

    @cython.cfunc
    def has_own(self, value: object, name: str) -> cython.bint:
        """A kernel counts on a dataclass to have its fields."""
        if name in getattr(value, "__dict__", ()):
            return True
        if type(getattr(self.cls, name, None)) is MemberDescriptorType and hasattr(value, name):
            return True
        field = getattr(self.cls, "__dataclass_fields__", {}).get(name)
        return field is not None and field.init and field in dataclasses.fields(self.cls)

    @cython.cfunc
    def rebuild(self, source: pointer[Object], conversion: HeapConversion) -> object:
        value = new_instance_of(self.cls) if self.assign is None else self.cls.__new__(self.cls)
        remembered(value, source, conversion)
        if conversion.depth > DEEPEST and self.can_wait and conversion.later is not None:
            conversion.later.append((self, value, cast(int64_t, source)))
        else:
            self.restore(value, source, conversion)
        return value

    @cython.cfunc
    def restore(
        self, value: object, source: pointer[Object], conversion: HeapConversion
    ) -> cython.int:
        if conversion.depth > DEEPEST_HASHED:
            raise RecursionError(f"These {self.wanted()} objects are nested too deeply.")
        words: pointer[int64_t] = cast(pointer[int64_t], source + 1)
        at: cython.Py_ssize_t
        is_counted: cython.bint = conversion.later is not None
        conversion.depth += is_counted
        assigned: int64_t = words[self.stride] if self.is_partial else 0
        for at in range(len(self.names)):
            plan: ConversionPlan = cast(ConversionPlan, self.attributes[at])
            if self.is_partial and not assigned >> at & 1:
                pass
            elif self.assign is None:
                PyObject_GenericSetAttr(value, self.names[at], plan.unpack(words, conversion))
            else:
                self.assign(value, self.names[at], plan.unpack(words, conversion))
            words += plan.size
        conversion.depth -= is_counted
        return 0
