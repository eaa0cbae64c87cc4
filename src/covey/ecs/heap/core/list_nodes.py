"""The lists and deques that fields give out."""

import operator
from collections import deque

import cython
from cython.cimports.cpython.list import PyList_Append, PyList_GetSlice

if not cython.compiled:
    from .instance_nodes import LINK
    from .mirrors import NO_LINK, MirrorLink, for_writing

# Cython would take a subclass for an exact list, and call the methods below again.
LIST_METHODS = cython.declare(dict, dict(vars(list)))


@cython.final
@cython.cclass
class FieldList(list):
    """The list of a native field."""

    link: MirrorLink

    @property
    def __class__(self) -> object:
        return list

    def __reduce_ex__(self, protocol: object) -> tuple:
        return list, (), None, iter(self)

    @cython.cfunc
    def call(self, link: MirrorLink, method: str, arguments: tuple) -> object:
        result = LIST_METHODS[method](self, *arguments)
        link.note()
        return result

    @cython.cfunc
    def call_if(self, is_change: cython.bint, method: str, arguments: tuple) -> object:
        link: MirrorLink = for_writing(self.link)
        return self.call(link if is_change else NO_LINK, method, arguments)

    def append(self, item: object, /) -> None:
        link: MirrorLink = for_writing(self.link)
        PyList_Append(self, link.item(item))
        link.note()

    def insert(self, index: object, item: object, /) -> None:
        link: MirrorLink = for_writing(self.link)
        self.call(link, "insert", (index, link.item(item)))

    def extend(self, items: object, /) -> None:
        link: MirrorLink = for_writing(self.link)
        for batch in batches(items):
            self.call(link, "extend", (link.items(batch),))

    def pop(self, index: object = -1, /) -> object:
        return self.call(for_writing(self.link), "pop", (index,))

    def remove(self, item: object, /) -> None:
        self.call(for_writing(self.link), "remove", (item,))

    def clear(self) -> None:
        self.call_if(len(self) > 0, "clear", ())

    def reverse(self) -> None:
        self.call_if(len(self) > 1, "reverse", ())

    def sort(self, *, key: object = None, reverse: object = False) -> None:
        link: MirrorLink = for_writing(self.link)
        items: list = PyList_GetSlice(self, 0, len(self))  # Sorting it in place would empty it.
        items.sort(key=key, reverse=reverse)
        if len(items) != len(self):
            raise ValueError("list modified during sort")
        if any(map(operator.is_not, items, self)):
            self.call(link, "__setitem__", (slice(None), items))

    def __setitem__(self, index: object, item: object):
        link: MirrorLink = for_writing(self.link)
        if isinstance(index, slice):
            item = link.items(item)
            link = link if item or range(len(self))[index] else NO_LINK
        elif link.mirror is not None and not (link.plan.is_nested and is_at(self, index, item)):
            item = link.item(item)
        self.call(link, "__setitem__", (index, item))

    def __delitem__(self, index: object):
        is_idle: cython.bint = isinstance(index, slice) and not range(len(self))[index]
        self.call_if(not is_idle, "__delitem__", (index,))

    def __iadd__(self, items: object) -> object:
        self.extend(items)
        return self

    def __imul__(self, count: object) -> object:
        return repeated(self, count)


@cython.cfunc
def batches(items: object) -> object:
    """An iterator may look at the container that it fills, or fail, so it gives one at a time."""
    if not hasattr(items, "__len__"):
        return zip(items)
    return (items,) if len(items) else ()


@cython.cfunc
def is_at(items: object, index: object, item: object) -> cython.bint:
    try:
        return item is items[index]
    except IndexError:  # The assignment raises its own.
        return False


@cython.cfunc
def repeated(items: object, count: object) -> object:
    whole: list = list(items) * count
    if whole:
        items.extend(whole[len(items) :])
    else:
        items.clear()
    return items


@cython.cfunc
def deque_link(items: object) -> MirrorLink:
    return for_writing(getattr(items, LINK, None))


@cython.cfunc
def call_deque(items: object, link: MirrorLink, method: object, arguments: tuple) -> object:
    result = method(items, *arguments)
    link.note()
    return result


@cython.cfunc
def call_deque_if(
    items: object, is_change: cython.bint, method: object, arguments: tuple
) -> object:
    link: MirrorLink = deque_link(items)
    return call_deque(items, link if is_change else NO_LINK, method, arguments)


@cython.cfunc
def add_to_deque(items: object, method: object, source: object) -> cython.int:
    link: MirrorLink = deque_link(items)
    for batch in batches(source):
        call_deque(items, link, method, (link.items(batch),))
    return 0


class FieldDeque(deque):
    """The deque of a native field."""

    __slots__ = (LINK,)
    __class__ = property(lambda _: deque)

    def __reduce_ex__(self, protocol: object) -> tuple:
        return deque, ((), self.maxlen), None, iter(self)

    def __repr__(self) -> str:
        return repr(self.copy())

    def copy(self) -> object:
        return deque(self, self.maxlen)

    __copy__ = copy

    def __add__(self, other: object) -> object:
        return self.copy() + other

    def __mul__(self, count: object) -> object:
        return self.copy() * count

    __rmul__ = __mul__

    def append(self, item: object, /) -> None:
        link: MirrorLink = deque_link(self)
        call_deque(self, link, deque.append, (link.item(item),))

    def appendleft(self, item: object, /) -> None:
        link: MirrorLink = deque_link(self)
        call_deque(self, link, deque.appendleft, (link.item(item),))

    def insert(self, index: object, item: object, /) -> None:
        link: MirrorLink = deque_link(self)
        call_deque(self, link, deque.insert, (index, link.item(item)))

    def extend(self, items: object, /) -> None:
        add_to_deque(self, deque.extend, items)

    def extendleft(self, items: object, /) -> None:
        add_to_deque(self, deque.extendleft, items)

    def pop(self) -> object:
        return call_deque(self, deque_link(self), deque.pop, ())

    def popleft(self) -> object:
        return call_deque(self, deque_link(self), deque.popleft, ())

    def remove(self, item: object, /) -> None:
        call_deque(self, deque_link(self), deque.remove, (item,))

    def clear(self) -> None:
        call_deque_if(self, len(self) > 0, deque.clear, ())

    def reverse(self) -> None:
        call_deque_if(self, len(self) > 1, deque.reverse, ())

    def rotate(self, steps: object = 1, /) -> None:
        is_change: cython.bint = operator.index(steps) % max(len(self), 1) != 0
        call_deque_if(self, is_change, deque.rotate, (steps,))

    def __setitem__(self, index: object, item: object) -> None:
        link: MirrorLink = deque_link(self)
        item = item if item is self[index] else link.item(item)
        call_deque(self, link, deque.__setitem__, (index, item))

    def __delitem__(self, index: object) -> None:
        call_deque(self, deque_link(self), deque.__delitem__, (index,))

    def __iadd__(self, items: object) -> object:
        self.extend(items)
        return self

    def __imul__(self, count: object) -> object:
        return repeated(self, count)
