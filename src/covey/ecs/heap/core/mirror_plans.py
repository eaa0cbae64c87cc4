"""The walks of a mirror, for each shape. This file has those of values that are no nodes."""

from collections import deque

import cython
from cython import NULL, address, cast, p_void, pointer
from cython.cimports.covey.ecs.heap.core.layout import List, Object
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.cpython.object import PyObject_GenericSetAttr
from cython.cimports.cpython.ref import PyObject, _Py_REFCNT
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import calloc, free

from covey.ecs.heap.fitting import advice_for, fitted
from covey.reflect.errors import wrong_type

if not cython.compiled:
    from .mirrors import CellMirror
    from .node_plans import (
        DequeNodePlan,
        DictNodePlan,
        InstanceNodePlan,
        ListNodePlan,
        NodePlan,  # noqa: F401
    )
    from .object_plans import DictPlan, InstancePlan, ListPlan
    from .plans import (
        ConversionPlan,
        FloatPlan,
        HeapConversion,
        ShapeMismatchError,
        TextPlan,
        TuplePlan,
        UnionPlan,
        new_instance_of,
        new_tuple_of,
    )

TREE = cython.declare(HeapConversion, HeapConversion())


@cython.cclass
class MirrorPlan:
    """This base is for a value that has no node in it.

    `owners` is how many references to a value the tree and the caller have. More are the game's.
    """

    plan: ConversionPlan
    parts: tuple
    is_mutable: cython.bint  # It is or has a node.
    is_nested: cython.bint  # It has a node.
    needs_review: cython.bint  # It is or has a list or a set.
    is_plain: cython.bint  # A value that fits can stand for itself.

    def __init__(self, plan: ConversionPlan, parts: tuple):
        self.plan, self.parts, self.is_plain = plan, parts, plan.cls is not frozenset
        part: MirrorPlan
        for part in parts:
            self.is_nested |= part.is_mutable
            self.needs_review |= part.needs_review
            self.is_plain &= part.is_plain
        self.is_mutable = self.is_nested

    @cython.final
    @cython.cfunc
    def pack(self, value: object, words: pointer[int64_t], label: str) -> object:
        """Returns the value with what had to be converted. After an error, the words are 0."""
        try:
            try:
                self.plan.pack(value, words, TREE)
            except (ShapeMismatchError, TypeError):  # The latter is for a key that has no hash.
                self.plan.clear(words)
                value = fitted(self.plan.shape, value)
                self.plan.pack(value, words, TREE)
        except BaseException as error:
            self.plan.clear(words)
            if not isinstance(error, ShapeMismatchError):
                raise
            if error.is_too_large:
                raise error.explained(label) from None
            advice: str = advice_for(error.value, error.wanted)
            raise wrong_type(label + error.path, error.wanted, error.value, advice) from None
        return value

    @cython.final
    @cython.cfunc
    def unpack(self, words: pointer[int64_t]) -> object:
        return self.plan.unpack(words, TREE)

    @cython.final
    @cython.cfunc
    def accept(self, value: object, mirror: CellMirror, role: str) -> object:
        """The value as a part of this mirror. In an error, `role` goes before the field's name."""
        overflow: cython.int = 0
        if type(value) is self.plan.cls and type(self.plan) in (FloatPlan, TextPlan):
            return value
        if type(value) is int and self.plan.cls is int:
            PyLong_AsLongLongAndOverflow(value, address(overflow))
            if not overflow:
                return value
        words: pointer[int64_t] = cast(pointer[int64_t], calloc(self.plan.size + 1, 8))
        if words == NULL:
            raise MemoryError()
        try:
            value = self.pack(value, words, mirror.label)
            return value if self.is_plain else self.show(words, mirror)
        except (TypeError, OverflowError) as error:
            if str(error).startswith(mirror.label):
                error.args = (f"{role} {error}",)
            raise
        finally:
            self.plan.clear(words)
            free(words)

    @cython.cfunc
    def show(self, words: pointer[int64_t], mirror: CellMirror) -> object:
        """The value of these words. It brings the mirror's own nodes in step, and uses them."""
        return self.plan.unpack(words, TREE)

    @cython.cfunc
    @cython.exceptval(-1)
    def store(self, value: object, words: pointer[int64_t], mirror: CellMirror) -> cython.int:
        """Make the words follow the changes in the value's nodes."""
        return 0

    @cython.cfunc
    def children(self, value: object) -> list:
        """Each value in it that is or has a node, after its plan."""
        return []

    @cython.cfunc
    @cython.exceptval(-1)
    def mark(self, value: object, owners: cython.int, mirror: CellMirror) -> cython.int:
        """Count its nodes as part of the tree."""
        note_holders(value, owners, mirror)
        if self.is_nested:
            children: list = self.children(value)
            at: cython.Py_ssize_t
            for at in range(0, len(children), 2):
                child = children[at + 1]
                cast(MirrorPlan, children[at]).mark(child, self.owners_of_child(owners), mirror)
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def review(
        self, value: object, owners: cython.int, mirror: CellMirror, is_checked: cython.bint
    ) -> cython.int:
        note_holders(value, owners, mirror)
        part: MirrorPlan
        if self.is_nested and self.has_part_to_review():
            children: list = self.children(value)
            at: cython.Py_ssize_t
            for at in range(0, len(children), 2):
                part, child = cast(MirrorPlan, children[at]), children[at + 1]
                if part.needs_review:
                    part.review(child, self.owners_of_child(owners), mirror, is_checked)
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(check=False)
    def has_part_to_review(self) -> cython.bint:
        for part in self.parts:
            if cast(MirrorPlan, part).needs_review:
                return True
        return False

    @cython.cfunc
    @cython.exceptval(check=False)
    def owners_of_child(self, owners: cython.int) -> cython.int:
        """The value, the list of children, and the loop's variable."""
        return 3


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def note_holders(value: object, owners: cython.int, mirror: CellMirror) -> cython.void:
    if value is not None and _Py_REFCNT(cast(pointer[PyObject], cast(p_void, value))) > owners:
        mirror.is_held = True


@cython.cfunc
def mirror_plan_of(plan: ConversionPlan) -> MirrorPlan:
    inner: tuple = ()
    wrapper = node = None
    if isinstance(plan, TuplePlan):
        inner, wrapper = cast(TuplePlan, plan).items, TupleMirrorPlan
    elif isinstance(plan, UnionPlan):
        inner, wrapper = cast(UnionPlan, plan).members, UnionMirrorPlan
    elif isinstance(plan, ListPlan):
        inner, wrapper = (cast(ListPlan, plan).item,), OpenTupleMirrorPlan
        node = {list: ListNodePlan, deque: DequeNodePlan}.get(plan.cls)
    elif isinstance(plan, DictPlan):
        inner = (cast(DictPlan, plan).key, cast(DictPlan, plan).value)
        node = None if plan.cls is frozenset else DictNodePlan
    elif isinstance(plan, InstancePlan):
        inner, wrapper = cast(InstancePlan, plan).attributes, FrozenMirrorPlan
        node = None if plan.cls.__dataclass_params__.frozen else InstanceNodePlan
    parts: tuple = tuple([mirror_plan_of(each) for each in inner])
    made: MirrorPlan = (node or MirrorPlan)(plan, parts)
    return wrapper(plan, parts) if node is None and made.is_mutable else made


@cython.cfunc
def mutable_among(parts: tuple, values: object) -> list:
    found: list = []
    for part, value in zip(parts, values):  # noqa: B905 (it is compiled to a plain loop)
        if cast(MirrorPlan, part).is_mutable:
            found += [part, value]
    return found


@cython.cfunc
def show_each(parts: tuple, words: pointer[int64_t], mirror: CellMirror) -> list:
    values: list = []
    for part in parts:
        values.append(cast(MirrorPlan, part).show(words, mirror))
        words += cast(MirrorPlan, part).plan.size
    return values


@cython.cfunc
@cython.exceptval(-1)
def store_each(
    parts: tuple, values: object, words: pointer[int64_t], mirror: CellMirror
) -> cython.int:
    for part, value in zip(parts, values):  # noqa: B905
        cast(MirrorPlan, part).store(value, words, mirror)
        words += cast(MirrorPlan, part).plan.size
    return 0


@cython.cfunc
def show_elements(
    item: MirrorPlan, items: pointer[List], start: int64_t, stop: int64_t, mirror: CellMirror
) -> list:
    at: int64_t
    stride: int64_t = items.base.head.stride
    return [item.show(items.elements + at * stride, mirror) for at in range(start, stop)]


@cython.cfunc
@cython.exceptval(-1)
def store_elements(
    item: MirrorPlan, values: object, items: pointer[List], mirror: CellMirror
) -> cython.int:
    at: int64_t = 0
    for value in values if item.is_mutable else ():
        if at < items.length:
            item.store(value, items.elements + at * items.base.head.stride, mirror)
        at += 1
    return 0


@cython.cfunc
def each_with(item: MirrorPlan, values: object) -> list:
    found: list = []
    for value in values:
        found.append(item)
        found.append(value)
    return found


@cython.cfunc
def attributes_of(plan: ConversionPlan, value: object) -> list:
    return [getattr(value, name) for name in cast(InstancePlan, plan).names]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def attribute_words(words: pointer[int64_t]) -> pointer[int64_t]:
    return cast(pointer[int64_t], cast(pointer[Object], words[0]) + 1)


@cython.final
@cython.cclass
class TupleMirrorPlan(MirrorPlan):
    @cython.cfunc
    def show(self, words: pointer[int64_t], mirror: CellMirror) -> object:
        return new_tuple_of(self.plan.cls, show_each(self.parts, words, mirror))

    @cython.cfunc
    @cython.exceptval(-1)
    def store(self, value: object, words: pointer[int64_t], mirror: CellMirror) -> cython.int:
        return store_each(self.parts, value, words, mirror)

    @cython.cfunc
    def children(self, value: object) -> list:
        return mutable_among(self.parts, value)


@cython.final
@cython.cclass
class OpenTupleMirrorPlan(MirrorPlan):
    @cython.cfunc
    def show(self, words: pointer[int64_t], mirror: CellMirror) -> object:
        items: pointer[List] = cast(pointer[List], words[0])
        return tuple(show_elements(self.parts[0], items, 0, items.length, mirror))

    @cython.cfunc
    @cython.exceptval(-1)
    def store(self, value: object, words: pointer[int64_t], mirror: CellMirror) -> cython.int:
        return store_elements(self.parts[0], value, cast(pointer[List], words[0]), mirror)

    @cython.cfunc
    def children(self, value: object) -> list:
        return each_with(self.parts[0], value)


@cython.final
@cython.cclass
class FrozenMirrorPlan(MirrorPlan):
    """A frozen dataclass that has a node in it."""

    @cython.cfunc
    def show(self, words: pointer[int64_t], mirror: CellMirror) -> object:
        value = new_instance_of(self.plan.cls)
        values: list = show_each(self.parts, attribute_words(words), mirror)
        for name, each in zip(cast(InstancePlan, self.plan).names, values, strict=True):
            PyObject_GenericSetAttr(value, name, each)
        return value

    @cython.cfunc
    @cython.exceptval(-1)
    def store(self, value: object, words: pointer[int64_t], mirror: CellMirror) -> cython.int:
        values: list = attributes_of(self.plan, value)
        return store_each(self.parts, values, attribute_words(words), mirror)

    @cython.cfunc
    def children(self, value: object) -> list:
        return mutable_among(self.parts, attributes_of(self.plan, value))


@cython.final
@cython.cclass
class UnionMirrorPlan(MirrorPlan):
    @cython.cfunc
    def show(self, words: pointer[int64_t], mirror: CellMirror) -> object:
        own: pointer[int64_t] = cast(UnionPlan, self.plan).words_of_member(words)
        return cast(MirrorPlan, self.parts[words[0]]).show(own, mirror)

    @cython.cfunc
    @cython.exceptval(-1)
    def store(self, value: object, words: pointer[int64_t], mirror: CellMirror) -> cython.int:
        own: pointer[int64_t] = cast(UnionPlan, self.plan).words_of_member(words)
        return cast(MirrorPlan, self.parts[words[0]]).store(value, own, mirror)

    @cython.cfunc
    def children(self, value: object) -> list:
        for part in self.parts:
            if cast(MirrorPlan, part).is_mutable and cast(MirrorPlan, part).plan.has_class(value):
                return [part, value]
        return []

    @cython.cfunc
    @cython.exceptval(check=False)
    def owners_of_child(self, owners: cython.int) -> cython.int:
        return owners + 2  # It is the value itself.
