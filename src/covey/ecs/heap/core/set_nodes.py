"""The sets that fields give out, which keep the order of insertion."""

import cython
from cython.cimports.cpython.set import PySet_Add, PySet_Clear, PySet_Discard

if not cython.compiled:
    from .mirrors import MirrorLink, for_writing


@cython.final
@cython.cclass
class FieldSet(set):
    """The set of a native field. What is made from it, as by `|` or `copy`, is an ordinary set."""

    link: MirrorLink
    order: dict
    has_lost: cython.bint  # a key, since `lay_out`

    def __cinit__(self, *arguments: object):
        self.order = {}

    def __init__(self, keys: object = (), /):
        keys = list(keys)
        self.order.clear()
        self.lay_out()
        for key in keys:
            self.put(key)

    @cython.cfunc
    @cython.exceptval(-1)
    def put(self, key: object) -> cython.int:
        self.order.setdefault(key)
        return PySet_Add(self, key)

    @cython.cfunc
    @cython.exceptval(-1)
    def lay_out(self) -> cython.int:
        """`set(self)` has the order of the table, which must not tell of keys that have gone."""
        PySet_Clear(self)
        for key in self.order:
            PySet_Add(self, key)
        self.has_lost = False
        return 0

    @cython.cfunc
    def ordinary(self) -> set:
        return set(iter(self.order))

    @property
    def __class__(self) -> object:
        return set

    def __reduce_ex__(self, protocol: object) -> tuple:
        return FieldSet, (list(self.order),)

    def __iter__(self) -> object:
        return iter(self.order)

    def __repr__(self) -> str:
        return f"{{{repr(list(self.order))[1:-1]}}}" if self.order else "set()"

    def add(self, key: object, /) -> None:
        link: MirrorLink = for_writing(self.link)
        key = link.key(key)
        if key not in self.order:
            self.put(key)
            link.note_key(key, False, len(self.order))

    def discard(self, key: object, /) -> None:
        link: MirrorLink = for_writing(self.link)
        key = frozenset(key) if isinstance(key, set) else key
        if PySet_Discard(self, key):
            self.has_lost = True
            self.order.pop(key, None)
            link.note_key(key, True, len(self.order))

    def remove(self, key: object, /) -> None:
        for_writing(self.link)
        if key not in cython.cast(object, self):
            raise KeyError(key)
        self.discard(key)

    def pop(self) -> object:
        """Remove and return the key that was added last."""
        link: MirrorLink = for_writing(self.link)
        if not self.order:
            raise KeyError("pop from an empty set")
        key = self.order.popitem()[0]
        self.has_lost |= PySet_Discard(self, key)
        link.note_key(key, True, len(self.order))
        return key

    def clear(self) -> None:
        link: MirrorLink = for_writing(self.link)
        if self.order:
            self.order.clear()
            self.lay_out()
            link.note()

    def update(self, *others: object) -> None:
        for_writing(self.link)
        for other in others:
            for key in other:
                cython.cast(object, self).add(key)

    def difference_update(self, *others: object) -> None:
        for_writing(self.link)
        for other in others:
            for key in list(other) if other is self else other:
                cython.cast(object, self).discard(key)

    def intersection_update(self, *others: object) -> None:
        self.difference_update(self.ordinary() - self.intersection(*others))

    def symmetric_difference_update(self, other: object, /) -> None:
        keys: list = list(dict.fromkeys(iter(other)))
        new: list = [key for key in keys if key not in self.order]
        self.difference_update(keys)
        cython.cast(object, self).update(new)

    def __ior__(self, other: object) -> object:
        return in_place(self, "update", other)

    def __isub__(self, other: object) -> object:
        return in_place(self, "difference_update", other)

    def __iand__(self, other: object) -> object:
        return in_place(self, "intersection_update", other)

    def __ixor__(self, other: object) -> object:
        return in_place(self, "symmetric_difference_update", other)

    def copy(self) -> set:
        return self.ordinary()

    def union(self, *others: object) -> set:
        return self.ordinary().union(*map(ordinary, others))

    def intersection(self, *others: object) -> set:
        return self.ordinary().intersection(*map(ordinary, others))

    def difference(self, *others: object) -> set:
        return self.ordinary().difference(*map(ordinary, others))

    def symmetric_difference(self, other: object, /) -> set:
        return self.ordinary().symmetric_difference(ordinary(other))

    def __or__(self, other: object) -> object:
        return self.ordinary() | ordinary(other)

    def __and__(self, other: object) -> object:
        return self.ordinary() & ordinary(other)

    def __sub__(self, other: object) -> object:
        return self.ordinary() - ordinary(other)

    def __xor__(self, other: object) -> object:
        return self.ordinary() ^ ordinary(other)

    def __ror__(self, other: object) -> object:
        return other | self.ordinary()

    def __rand__(self, other: object) -> object:
        return other & self.ordinary()

    def __rsub__(self, other: object) -> object:
        return other - self.ordinary()

    def __rxor__(self, other: object) -> object:
        return other ^ self.ordinary()


def ordinary(keys: object) -> object:
    return cython.cast(FieldSet, keys).ordinary() if type(keys) is FieldSet else keys


@cython.cfunc
def in_place(keys: object, method: str, other: object) -> object:
    if not isinstance(other, (set, frozenset)):
        return NotImplemented
    getattr(keys, method)(other)
    return keys


class FieldFrozenSet(frozenset):
    """The frozenset of a native field."""

    __slots__ = ("_order",)
    __class__ = property(lambda _: frozenset)

    def __new__(cls, keys: object = (), /) -> object:
        order: tuple = tuple(dict.fromkeys(iter(keys)))
        made = frozenset.__new__(cls, order)
        made._order = order
        return made

    def __reduce_ex__(self, protocol: object) -> tuple:
        return FieldFrozenSet, (self._order,)

    def __iter__(self) -> object:
        return iter(self._order)

    def __repr__(self) -> str:
        return f"frozenset({{{repr(list(self._order))[1:-1]}}})" if self else "frozenset()"
