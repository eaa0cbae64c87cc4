"""Noticing that Python objects have changed, quickly enough to ask before each run of a kernel."""

import cython
from cython import cast
from cython.cimports.cpython.sequence import PySequence_Fast_ITEMS
from cython.cimports.libc.string import memcmp

UNSET = cython.declare(object, object())


@cython.cfunc
@cython.inline
def is_as_good(now: object, before: object) -> cython.bint:
    """A field gives a new object each time that it is read."""
    return now is before or (type(now) is type(before) and is_the_same_value(now, before))


@cython.cfunc
def is_the_same_value(now: object, before: object) -> cython.bint:
    if type(now) is float:
        first: cython.double = now
        second: cython.double = before
        return memcmp(cython.address(first), cython.address(second), cython.sizeof(first)) == 0
    if isinstance(now, (int, str)):
        return now == before
    is_record: cython.bint = hasattr(now, "__schema__") and now.__schema__.options.role == "nested"
    return (is_record or type(now).__module__.startswith("covey.math.")) and repr(now) == repr(
        before
    )


@cython.cclass
class WatchedValue:
    """A watched attribute with the value that it last had. Subclasses watch other things."""

    owner: object
    name: object
    seen: object
    place: tuple  # Of two that hold at one time and have the same, one is enough.

    def __init__(self, owner: object, name: object = None):
        self.owner, self.name = owner, name
        self.seen = self.look()
        self.place = (type(self), id(owner), name)

    @cython.cfunc
    def look(self) -> object:
        return getattr(self.owner, self.name, UNSET)

    @cython.cfunc
    def holds(self) -> cython.bint:
        return is_as_good(self.look(), self.seen)


@cython.final
@cython.cclass
class WatchedEntry(WatchedValue):
    @cython.cfunc
    def look(self) -> object:
        if type(self.owner) is dict:
            return cast(dict, self.owner).get(self.name, UNSET)
        try:
            return self.owner[self.name]
        except KeyError:
            return UNSET


@cython.final
@cython.cclass
class WatchedLayout(WatchedValue):
    @cython.cfunc
    def look(self) -> object:
        return self.owner.shape, self.owner.strides, self.owner.dtype

    @cython.cfunc
    def holds(self) -> cython.bint:
        return self.look() == self.seen


@cython.final
@cython.cclass
class WatchedContents(WatchedValue):
    @cython.cfunc
    def look(self) -> object:
        if hasattr(self.owner, "items"):
            return tuple([each for pair in self.owner.items() for each in pair])
        return tuple(self.owner)

    @cython.cfunc
    def holds(self) -> cython.bint:
        seen: tuple = self.seen
        at: cython.Py_ssize_t = 0
        if type(self.owner) is dict:
            if 2 * len(cast(dict, self.owner)) != len(seen):
                return False
            for key, value in cast(dict, self.owner).items():
                if key is not seen[at] or value is not seen[at + 1]:
                    return False
                at += 2
            return True
        now = self.owner if type(self.owner) is list else self.look()
        size: cython.Py_ssize_t = len(now) * cython.sizeof(cython.p_void)
        return len(now) == len(seen) and (
            size == 0 or memcmp(PySequence_Fast_ITEMS(now), PySequence_Fast_ITEMS(seen), size) == 0
        )


@cython.final
@cython.cclass
class ObjectWatch:
    """Tells whether any of a set of Python attributes, entries and containers has changed."""

    watched: list
    has_variables = cython.declare(cython.bint, visibility="public")  # and not just definitions
    has_arrays = cython.declare(cython.bint, visibility="readonly")  # which are read in place

    def __cinit__(self):
        self.watched = []

    def add_attribute(self, owner: object, name: str) -> None:
        self.watched.append(WatchedValue(owner, name))

    def add_entry(self, namespace: object, name: str) -> None:
        self.watched.append(WatchedEntry(namespace, name))

    def add_contents(self, container: object) -> None:
        """The very objects that it holds, in their order."""
        self.watched.append(WatchedContents(container))

    def add_layout(self, array: object) -> None:
        self.watched.append(WatchedLayout(array))
        self.has_arrays = True

    def include(self, other: object) -> None:
        self.watched += cast(ObjectWatch, other, typecheck=True).watched
        self.has_variables |= other.has_variables
        self.has_arrays |= other.has_arrays

    def renew(self) -> None:
        """Take things as they are now."""
        for each in self.watched:
            cast(WatchedValue, each).seen = cast(WatchedValue, each).look()

    @cython.ccall
    def has_changed(self) -> cython.bint:
        for each in self.watched:
            if not cast(WatchedValue, each).holds():
                return True
        return False


@cython.cfunc
def merged_watch(watches: list) -> ObjectWatch:
    """It looks at each place once. None of these may have seen a change yet."""
    if len(watches) == 1:
        return watches[0]
    places: dict = {}
    watch: ObjectWatch
    for watch in watches:
        for each in watch.watched:
            places[cast(WatchedValue, each).place] = each
    watch = ObjectWatch()
    watch.watched = list(places.values())
    return watch
