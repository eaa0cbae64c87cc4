"""The hierarchy as lists of siblings, which native code can walk with no stack."""

import cython
import numpy as np
from cython import cast, p_char, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import Index, Link
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memcpy, memset

from covey.ecs.entity import Entity

if not cython.compiled:
    from .memory import address_of, widened
    from .storage import Storage


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def has_children(index: pointer[Index], entity: int64_t) -> cython.bint:
    position: int64_t = cast(uint32_t, entity)
    return position < index.link_count and index.links[position].first_child != 0


@cython.final
@cython.cclass
class Links:
    """One world's links. They mirror its ChildOf components. All entities given must be alive."""

    world: Storage
    index: pointer[Index]
    memory: object

    def __cinit__(self, world: Storage):
        self.world = world
        self.index = cython.address(world.index)
        self.memory = np.zeros(0, np.uint8)

    @cython.ccall
    def link(self, child: int64_t, parent: int64_t):
        """Make it the last child, unless it is a child of this parent already."""
        self.world.living(child)
        self.world.living(parent)
        if self.index.link_count < self.index.size:
            self.memory = widened(self.memory, self.index.size * sizeof(Link))
            self.index.links = cast(pointer[Link], address_of(self.memory))
            self.index.link_count = len(self.memory) // sizeof(Link)
        links: pointer[Link] = self.index.links
        own: int32_t = cast(int32_t, child)
        above: int32_t = cast(int32_t, parent)
        if links[own].parent == above:
            return
        self.unlink(child)
        first: int32_t = links[above].first_child
        links[own].parent = above
        if first == 0:
            links[above].first_child = links[own].previous = own
        else:
            links[own].previous = links[first].previous
            links[links[first].previous].next = own
            links[first].previous = own

    @cython.ccall
    def unlink(self, child: int64_t):
        links: pointer[Link] = self.index.links
        own: int32_t = cast(int32_t, child)
        if not 0 < own < self.index.link_count or links[own].parent == 0:
            return
        above: pointer[Link] = links + links[own].parent
        links[links[own].next or above.first_child].previous = links[own].previous
        if above.first_child == own:
            above.first_child = links[own].next
        else:
            links[links[own].previous].next = links[own].next
        links[own].parent = links[own].next = links[own].previous = 0

    def link_all(self, children: object, parents: object) -> None:
        child: pointer[int64_t] = cast(pointer[int64_t], address_of(children))
        parent: pointer[int64_t] = cast(pointer[int64_t], address_of(parents))
        at: int64_t
        for at in range(len(children)):
            self.link(child[at], parent[at])

    def in_order(self) -> object:
        """Every entity that has a parent, with siblings in their order."""
        ids = np.empty(self.index.link_count, np.int64)
        place: pointer[int64_t] = cast(pointer[int64_t], address_of(ids))
        count: int64_t = 0
        parent: int64_t
        for parent in range(self.index.link_count):
            child: int32_t = self.index.links[parent].first_child
            while child != 0:
                place[count] = cast(int64_t, self.index.locations[child].generation) << 32 | child
                child = self.index.links[child].next
                count += 1
        return ids[:count]

    def state(self) -> object:
        return self.memory[: self.index.issued * sizeof(Link)].copy()

    def set_state(self, state: object = ()) -> None:
        size: int64_t = len(state)
        room: int64_t = len(self.memory)
        if size > room:
            raise ValueError("These links are of another world.")
        if size:
            memcpy(self.index.links, address_of(state), size)
        if room:
            memset(cast(p_char, self.index.links) + size, 0, room - size)

    def children(self, parent: int64_t) -> list:
        found: list = []
        self.world.living(parent)
        if has_children(self.index, parent):
            self.collect(cast(int32_t, parent), found)
        return [Entity(each) for each in found]

    def family(self, root: int64_t) -> list:
        """The id of the entity and those of all below it, parents before their children."""
        found: list = [root]
        for each in found:
            if has_children(self.index, each):
                self.collect(cast(int32_t, cast(int64_t, each)), found)
        return found

    def is_within(self, entity: int64_t, root: int64_t) -> bool:
        """Whether the entity is the root, or below it."""
        position: int64_t = cast(uint32_t, entity)
        if (
            entity == root
            or not has_children(self.index, root)
            or position >= self.index.link_count
        ):
            return entity == root
        while position != 0 and position != cast(uint32_t, root):
            position = self.index.links[position].parent
        return position != 0

    @cython.cfunc
    def collect(self, parent: int32_t, found: list) -> cython.int:
        child: int32_t = self.index.links[parent].first_child
        while child != 0:
            found.append(cast(int64_t, self.index.locations[child].generation) << 32 | child)
            child = self.index.links[child].next
        return 0
