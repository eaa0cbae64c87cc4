"""The dicts, defaultdicts and Counters that fields give out."""

from collections import Counter, defaultdict

import cython
from cython import cast
from cython.cimports.cpython.dict import PyDict_Clear, PyDict_SetItem, PyDict_Size

if not cython.compiled:
    from .mirrors import MirrorLink, for_writing

DICT_METHODS = cython.declare(dict, dict(vars(dict)))  # as LIST_METHODS
NO_ITEM = cython.declare(object, object())


@cython.cclass
class FieldDict(dict):
    """The dict of a native field."""

    link: MirrorLink

    @property
    def __class__(self) -> object:
        return dict

    def __reduce_ex__(self, protocol: object) -> tuple:
        return self.__class__, (), None, None, iter(cast(object, self).items())

    @cython.final
    @cython.cfunc
    def put(self, key: object, item: object) -> object:
        """Returns what it has stored."""
        link: MirrorLink = for_writing(self.link)
        key = link.key(key)
        is_nested: cython.bint = link.mirror is not None and link.plan.is_nested
        if is_nested and item is cast(dict, self).get(key, NO_ITEM):
            link.tell()
            return item
        item = link.item(item)
        PyDict_SetItem(self, key, item)
        link.note_key(key, False, PyDict_Size(self))
        return item

    def __setitem__(self, key: object, item: object):
        self.put(key, item)

    def __delitem__(self, key: object):
        FieldDict.pop(self, key)

    def pop(self, key: object, /, *default: object) -> object:
        link: MirrorLink = for_writing(self.link)
        size: cython.Py_ssize_t = PyDict_Size(self)
        item = DICT_METHODS["pop"](self, key, *default)
        if PyDict_Size(self) != size:
            link.note_key(key, True, PyDict_Size(self))
        return item

    def popitem(self) -> tuple:
        link: MirrorLink = for_writing(self.link)
        pair: tuple = DICT_METHODS["popitem"](self)
        link.note_key(pair[0], True, PyDict_Size(self))
        return pair

    def clear(self) -> None:
        link: MirrorLink = for_writing(self.link)
        if PyDict_Size(self):
            PyDict_Clear(self)
            link.note()

    def setdefault(self, key: object, default: object = None, /) -> object:
        for_writing(self.link)
        item = cast(dict, self).get(key, NO_ITEM)
        return self.put(key, default) if item is NO_ITEM else item

    def update(self, other: object = (), /, **more: object) -> None:
        for_writing(self.link)
        for pairs in (dict(other).items() if hasattr(other, "keys") else other, more.items()):
            for key, item in pairs:
                self.put(key, item)

    def __ior__(self, other: object) -> object:
        FieldDict.update(self, other)
        return self


@cython.final
@cython.cclass
class FieldDefaultDict(FieldDict):
    """The defaultdict of a native field. Its factory follows from the annotation."""

    default_factory = cython.declare(object, visibility="readonly")

    def __init__(self, factory: object = None, /, *arguments: object, **more: object):
        self.default_factory = factory
        DICT_METHODS["__init__"](self, *arguments, **more)

    @property
    def __class__(self) -> object:
        return defaultdict

    def __reduce_ex__(self, protocol: object) -> tuple:
        return defaultdict, (self.default_factory,), None, None, iter(cast(object, self).items())

    def __missing__(self, key: object) -> object:
        if self.default_factory is None:
            raise KeyError(key)
        return self.put(key, self.default_factory())

    def copy(self) -> object:
        return defaultdict(self.default_factory, self)

    def __repr__(self) -> str:
        return repr(self.copy())

    def __or__(self, other: object) -> object:
        return self.copy() | other

    def __ror__(self, other: object) -> object:
        return other | self.copy()


class FieldCounter(Counter, FieldDict):
    """The Counter of a native field. Its methods all write by way of those of a FieldDict."""

    __class__ = property(lambda _: Counter)
