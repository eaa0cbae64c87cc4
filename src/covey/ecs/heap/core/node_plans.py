"""The walks of a mirror, for the shapes whose values are nodes."""

import dataclasses
from collections import Counter, defaultdict, deque

import cython
from cython import NULL, cast, p_void, pointer
from cython.cimports.covey.ecs.heap.core.layout import List, Object, Table, first_slot
from cython.cimports.cpython.dict import PyDict_Clear, PyDict_SetItem
from cython.cimports.cpython.list import PyList_GET_ITEM, PyList_GET_SIZE, PyList_SetSlice
from cython.cimports.cpython.object import PyObject_GenericSetAttr
from cython.cimports.cpython.pyport import PY_SSIZE_T_MAX
from cython.cimports.libc.stdint import INT64_MAX, int64_t
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .dict_nodes import FieldCounter, FieldDefaultDict, FieldDict
    from .instance_nodes import LINK, FieldInstance, node_class_of
    from .list_nodes import FieldDeque, FieldList
    from .lists import grow_list
    from .mirror_plans import (
        TREE,
        MirrorPlan,
        attribute_words,
        attributes_of,
        each_with,
        mutable_among,
        show_each,
        show_elements,
        store_each,
        store_elements,
    )
    from .mirrors import NO_LINK, REUSED, CellMirror, MirrorLink, new_link
    from .object_plans import InstancePlan, first_word_of
    from .objects import free_owned
    from .plans import ConversionPlan, new_instance_of
    from .set_nodes import FieldSet
    from .tables import add_entry


@cython.cfunc
def link_of(node: object) -> MirrorLink:
    """None for a value that is no node, or that was never part of a mirror."""
    if type(node) is FieldList:
        return cast(FieldList, node).link
    if isinstance(node, FieldDict):
        return cast(FieldDict, node).link
    if type(node) is FieldSet:
        return cast(FieldSet, node).link
    is_node: cython.bint = type(node) is FieldDeque or issubclass(type(node), FieldInstance)
    link = getattr(node, LINK, None) if is_node else None
    return link if type(link) is MirrorLink else None


def mirror_of(value: object) -> object:
    """The mirror of the field that this container or dataclass is a part of now, or None."""
    link: MirrorLink = link_of(value)
    return link.mirror if link is not None and link.is_live() else None


def untied_node(value: object) -> object:
    """A shallow copy that can become a node of a mirror."""
    cls = value.__class__
    if cls is deque:
        return FieldDeque(value, value.maxlen)
    if cls is defaultdict:
        return FieldDefaultDict(value.default_factory, value)
    if not dataclasses.is_dataclass(cls):
        return {list: FieldList, dict: FieldDict, set: FieldSet, Counter: FieldCounter}[cls](value)
    node = new_instance_of(node_class_of(cls))
    PyObject_GenericSetAttr(node, LINK, NO_LINK)
    for each in dataclasses.fields(cls):
        PyObject_GenericSetAttr(node, each.name, getattr(value, each.name))
    return node


@cython.cclass
class NodePlan(MirrorPlan):
    key: MirrorPlan
    item: MirrorPlan

    def __init__(self, plan: ConversionPlan, parts: tuple):
        MirrorPlan.__init__(self, plan, parts)
        self.is_mutable, self.is_plain = True, False
        self.needs_review |= plan.cls is list or plan.cls is set
        if parts:
            self.key, self.item = parts[0], parts[len(parts) - 1]

    @cython.cfunc
    def new_node(self) -> object:
        raise NotImplementedError

    @cython.cfunc
    @cython.exceptval(-1)
    def bind(self, node: object, link: MirrorLink) -> cython.int:
        return PyObject_GenericSetAttr(node, LINK, link)

    @cython.cfunc
    @cython.exceptval(-1)
    def follow(self, node: object, link: MirrorLink, source: pointer[Object]) -> cython.int:
        """Make the node like its object. If the link notes a change, nothing of it can be kept."""
        raise NotImplementedError

    @cython.cfunc
    @cython.exceptval(-1)
    def patch(self, node: object, link: MirrorLink, target: pointer[Object]) -> cython.int:
        """Make the object like its node by what the link notes. 0 asks for a new object."""
        return link.changed_to == 0

    @cython.cfunc
    @cython.exceptval(-1)
    def store_children(
        self, node: object, words: pointer[int64_t], mirror: CellMirror
    ) -> cython.int:
        return store_elements(self.item, node, cast(pointer[List], words[0]), mirror)

    @cython.cfunc
    def show(self, words: pointer[int64_t], mirror: CellMirror) -> object:
        source: pointer[Object] = cast(pointer[Object], words[0])
        link: MirrorLink
        node = None
        if mirror.nodes is not None and REUSED in mirror.nodes:
            node = mirror.nodes[REUSED].pop()
            link_of(node).widen(0, INT64_MAX)
        elif mirror.nodes is not None and source.twin != NULL:
            node = mirror.nodes.pop(cast(int64_t, source.twin), None)
        if node is None or link_of(node).plan is not self:
            link = new_link(mirror, self)
            node = self.new_node()
            self.bind(node, link)
        else:
            link = link_of(node)
        link.generation = mirror.generation
        self.follow(node, link, source)
        self.tie(link, source)
        return node

    @cython.cfunc
    @cython.exceptval(-1)
    def store(self, value: object, words: pointer[int64_t], mirror: CellMirror) -> cython.int:
        link: MirrorLink = link_of(value)
        old: pointer[Object] = cast(pointer[Object], words[0])
        is_fresh: cython.bint = old.twin == NULL and link is not None  # It has just been packed.
        is_own: cython.bint = link is not None and cast(int64_t, old.twin) == link.serial
        if not is_fresh and not (is_own and self.patch(value, link, old)):
            made: int64_t = 0
            self.pack(value, cython.address(made), mirror.label)
            words[0] = made
            free_owned(cython.address(old.head))
        if link is not None:
            self.tie(link, cast(pointer[Object], words[0]))
        return self.store_children(value, words, mirror) if self.is_nested else 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(check=False)
    def tie(self, link: MirrorLink, own: pointer[Object]) -> cython.void:
        own.twin = cast(p_void, link.serial)
        link.clean()
        if type(self.plan) is not InstancePlan:
            items: pointer[List] = cast(pointer[List], own)
            link.length, items.written_from, items.written_to = items.length, INT64_MAX, 0

    @cython.cfunc
    def children(self, value: object) -> list:
        return each_with(self.item, value)

    @cython.cfunc
    @cython.exceptval(-1)
    def mark(self, value: object, owners: cython.int, mirror: CellMirror) -> cython.int:
        link: MirrorLink = link_of(value)
        if link is not None and link.mirror is mirror:
            link.generation = mirror.generation
            if mirror.nodes is not None:
                mirror.nodes[link.serial] = value
        return MirrorPlan.mark(self, value, owners, mirror)


@cython.cfunc
@cython.exceptval(-1)
def splice(link: MirrorLink, items: object, start: int64_t, stop: int64_t, new: list) -> cython.int:
    """Change a list and its shadow alike."""
    PyList_SetSlice(items, start, stop, new)
    return PyList_SetSlice(link.shadow, start, stop, new)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_same_at(items: object, shadow: list, at: int64_t) -> cython.bint:
    is_in_both: cython.bint = at < PyList_GET_SIZE(items) and at < PyList_GET_SIZE(shadow)
    return is_in_both and PyList_GET_ITEM(items, at) == PyList_GET_ITEM(shadow, at)


@cython.final
@cython.cclass
class ListNodePlan(NodePlan):
    @cython.cfunc
    def new_node(self) -> object:
        return FieldList.__new__(FieldList)

    @cython.cfunc
    @cython.exceptval(-1)
    def bind(self, node: object, link: MirrorLink) -> cython.int:
        cast(FieldList, node).link, link.shadow = link, []
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def follow(self, node: object, link: MirrorLink, source: pointer[Object]) -> cython.int:
        items: pointer[List] = cast(pointer[List], source)
        kept: int64_t = min(link.length, items.length)
        if link.changed_to or self.is_nested or not self.is_like_shadow(node, link):
            kept = 0
        elif items.written_to == INT64_MAX:
            kept = min(kept, items.written_from)
        elif items.written_from < min(kept, items.written_to):
            start: int64_t = items.written_from
            stop: int64_t = min(kept, items.written_to)
            splice(
                link, node, start, stop, show_elements(self.item, items, start, stop, link.mirror)
            )
        rest: list = show_elements(self.item, items, kept, items.length, link.mirror)
        return splice(link, node, kept, PY_SSIZE_T_MAX, rest)

    @cython.cfunc
    @cython.exceptval(check=False)
    def is_like_shadow(self, node: object, link: MirrorLink) -> cython.bint:
        return first_difference(node, link.shadow) == max(len(link.shadow), PyList_GET_SIZE(node))

    @cython.cfunc
    @cython.exceptval(-1)
    def patch(self, node: object, link: MirrorLink, target: pointer[Object]) -> cython.int:
        items: pointer[List] = cast(pointer[List], target)
        values: list = link.shadow
        length: int64_t = len(values)
        stride: int64_t = target.head.stride
        if link.changed_to == 0:
            return length == items.length
        if length > items.capacity and not grow_list(items, length - items.length):
            raise MemoryError()
        start: int64_t = min(link.changed_from, items.length)
        at: int64_t
        for at in range(start, min(link.changed_to, items.length)):
            self.item.plan.clear(items.elements + at * stride)
        if length > items.length:
            memset(items.elements + items.length * stride, 0, 8 * stride * (length - items.length))
        items.length = length
        for at in range(start, min(link.changed_to, length)):
            self.item.plan.pack(values[at], items.elements + at * stride, TREE)
        return 1

    @cython.cfunc
    @cython.exceptval(check=False)
    def owners_of_child(self, owners: cython.int) -> cython.int:
        return 4  # The shadow has it too.

    @cython.cfunc
    @cython.exceptval(-1)
    def review(
        self, value: object, owners: cython.int, mirror: CellMirror, is_checked: cython.bint
    ) -> cython.int:
        link: MirrorLink = link_of(value)
        if link is not None and link.mirror is mirror:
            if not self.is_like_shadow(value, link):
                self.take_in(value, link, is_checked)
            link.journal = None
        return MirrorPlan.review(self, value, owners, mirror, is_checked)

    @cython.cfunc
    @cython.exceptval(-1)
    def take_in(self, node: object, link: MirrorLink, is_checked: cython.bint) -> cython.int:
        """Treat each position that differs from the shadow as one that has been assigned."""
        shadow: list = link.shadow
        start: int64_t = first_difference(node, shadow)
        stop: int64_t = max(PyList_GET_SIZE(node), len(shadow))
        while is_same_at(node, shadow, stop - 1) and PyList_GET_SIZE(node) == len(shadow):
            stop -= 1
        try:
            if is_checked:
                link.mirror.check_write()
        except BaseException:
            PyList_SetSlice(node, 0, PY_SSIZE_T_MAX, shadow)
            raise
        at: int64_t
        own: set = set()
        if self.is_nested:
            left = [
                shadow[at] for at in range(start, len(shadow)) if not is_same_at(node, shadow, at)
            ]
            own.update(map(id, left), map(id, link.journal or ()))
        taken: list = []
        errors: list = []
        for at in range(start, min(stop, PyList_GET_SIZE(node))):
            item = node[at]
            if own and id(item) in own:
                own.remove(id(item))
            elif not is_same_at(node, shadow, at):
                try:
                    item = self.item.accept(item, link.mirror, "An item in")
                except (TypeError, OverflowError) as error:
                    errors.append(error)
                    continue
            taken.append(item)
        is_resized: cython.bint = len(taken) != min(stop, len(shadow)) - start
        splice(link, node, start, stop, taken)
        link.widen(start, INT64_MAX if is_resized else stop)
        link.tell()
        if errors:
            errors[0].add_note(
                "It got there past the list's methods, and has been taken out again."
            )
            raise errors[0]
        return 0


@cython.cfunc
@cython.exceptval(check=False)
def first_difference(items: object, shadow: list) -> int64_t:
    count: int64_t = min(PyList_GET_SIZE(items), PyList_GET_SIZE(shadow))
    at: int64_t = 0
    while at < count and PyList_GET_ITEM(items, at) == PyList_GET_ITEM(shadow, at):
        at += 1
    return at


@cython.final
@cython.cclass
class DequeNodePlan(NodePlan):
    @cython.cfunc
    def new_node(self) -> object:
        return FieldDeque()

    @cython.cfunc
    @cython.exceptval(-1)
    def follow(self, node: object, link: MirrorLink, source: pointer[Object]) -> cython.int:
        items: pointer[List] = cast(pointer[List], source)
        if link.changed_to or items.written_to or self.is_nested or link.length != items.length:
            values: list = show_elements(self.item, items, 0, items.length, link.mirror)
            deque.__init__(node, values, None if items.limit < 0 else items.limit)
        return 0


@cython.final
@cython.cclass
class DictNodePlan(NodePlan):
    """Also that of a set, whose node has its keys in a dict."""

    @cython.cfunc
    def new_node(self) -> object:
        cls = self.plan.cls
        if cls is defaultdict:
            return FieldDefaultDict(self.plan.shape.factory)
        return FieldDict() if cls is dict else FieldSet() if cls is set else FieldCounter()

    @cython.cfunc
    @cython.exceptval(-1)
    def bind(self, node: object, link: MirrorLink) -> cython.int:
        if self.plan.cls is set:
            cast(FieldSet, node).link = link
        else:
            cast(FieldDict, node).link = link
        return 0

    @cython.cfunc
    @cython.inline
    def entries_of(self, node: object) -> dict:
        return cast(FieldSet, node).order if type(node) is FieldSet else cast(dict, node)

    @cython.cfunc
    @cython.exceptval(-1)
    def follow(self, node: object, link: MirrorLink, source: pointer[Object]) -> cython.int:
        items: pointer[List] = cast(pointer[List], source)
        kept: int64_t = min(link.length, items.length)
        if link.changed_to or link.journal or self.is_nested or items.written_to == INT64_MAX:
            kept = 0
            PyDict_Clear(self.entries_of(node))
            if self.plan.cls is set:
                cast(FieldSet, node).lay_out()
        self.show_entries(node, link, items, items.written_from, min(kept, items.written_to))
        return self.show_entries(node, link, items, kept, items.length)

    @cython.cfunc
    @cython.exceptval(-1)
    def show_entries(
        self, node: object, link: MirrorLink, items: pointer[List], start: int64_t, stop: int64_t
    ) -> cython.int:
        at: int64_t
        for at in range(start, stop):
            entry: pointer[int64_t] = items.elements + at * items.base.head.stride
            if entry[0] and self.plan.cls is set:
                cast(FieldSet, node).put(self.key.unpack(entry + 1))
            elif entry[0]:
                item = self.item.show(entry + 1 + self.key.plan.size, link.mirror)
                PyDict_SetItem(node, self.key.unpack(entry + 1), item)
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def patch(self, node: object, link: MirrorLink, target: pointer[Object]) -> cython.int:
        table: pointer[Table] = cast(pointer[Table], target)
        entries: dict = self.entries_of(node)
        if link.changed_to:
            return 0
        link.widen(0, INT64_MAX)  # After an error, it begins anew.
        for key, is_removed in link.journal or ():
            entry: pointer[int64_t] = self.find(table, key)
            if entry != NULL:
                self.item.plan.clear(entry + 1 + self.key.plan.size)
            if entry != NULL and is_removed:
                self.key.plan.clear(entry + 1)
                entry[0], table.size = 0, table.size - 1
            elif not is_removed and key in entries:
                if entry == NULL:
                    entry = add_entry(table, first_word_of(key))
                    if entry == NULL:
                        raise MemoryError()
                    self.key.plan.pack(key, entry + 1, TREE)
                self.item.plan.pack(entries.get(key), entry + 1 + self.key.plan.size, TREE)
        return table.size == len(entries)

    @cython.cfunc
    def find(self, table: pointer[Table], key: object) -> pointer[int64_t]:
        first_word: int64_t = first_word_of(key)
        slot: int64_t = first_slot(first_word, table.mask)
        while table.index[slot]:
            position: int64_t = table.index[slot] - 1
            entry: pointer[int64_t] = table.list.elements + position * table.list.base.head.stride
            if position < table.list.length and entry[0] == first_word:
                if self.key.unpack(entry + 1) == key:
                    return entry
            slot = (slot + 1) & table.mask
        return NULL

    @cython.cfunc
    @cython.exceptval(-1)
    def store_children(
        self, node: object, words: pointer[int64_t], mirror: CellMirror
    ) -> cython.int:
        items: pointer[List] = cast(pointer[List], words[0])
        entry: pointer[int64_t] = items.elements
        for value in list(node.values())[: cast(pointer[Table], items).size]:
            while not entry[0]:
                entry += items.base.head.stride
            self.item.store(value, entry + 1 + self.key.plan.size, mirror)
            entry += items.base.head.stride
        return 0

    @cython.cfunc
    def children(self, value: object) -> list:
        return each_with(self.item, value.values())

    @cython.cfunc
    @cython.exceptval(-1)
    def review(
        self, value: object, owners: cython.int, mirror: CellMirror, is_checked: cython.bint
    ) -> cython.int:
        if type(value) is FieldSet and cast(FieldSet, value).has_lost:
            cast(FieldSet, value).lay_out()
        return MirrorPlan.review(self, value, owners, mirror, is_checked)


@cython.final
@cython.cclass
class InstanceNodePlan(NodePlan):
    node_class: object

    def part_for(self, name: str) -> object:
        names: tuple = cast(InstancePlan, self.plan).names
        return self.parts[names.index(name)] if name in names else None

    @cython.cfunc
    def new_node(self) -> object:
        if self.node_class is None:
            self.node_class = node_class_of(self.plan.cls)
        return new_instance_of(self.node_class)

    @cython.cfunc
    @cython.exceptval(-1)
    def follow(self, node: object, link: MirrorLink, source: pointer[Object]) -> cython.int:
        values: list = show_each(self.parts, cast(pointer[int64_t], source + 1), link.mirror)
        at: cython.Py_ssize_t
        for at in range(len(values)):
            PyObject_GenericSetAttr(node, cast(InstancePlan, self.plan).names[at], values[at])
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def store_children(
        self, node: object, words: pointer[int64_t], mirror: CellMirror
    ) -> cython.int:
        values: list = attributes_of(self.plan, node)
        return store_each(self.parts, values, attribute_words(words), mirror)

    @cython.cfunc
    def children(self, value: object) -> list:
        return mutable_among(self.parts, attributes_of(self.plan, value))
