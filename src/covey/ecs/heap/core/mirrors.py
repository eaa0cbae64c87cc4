"""Mirrors: what the interpreter has of a field whose value can be changed in place.

A mirror is a tree of *nodes*, which are subclasses of the built-in containers and of dataclasses.
Reading one costs what it always does. A node's methods check each write and tell the mirror, but
the cell follows only when compiled code or a copy needs it. After a kernel has written the cell,
the nodes follow in their turn. Each object of the cell has its node's serial as its `twin`.

C code can change a list past its methods, so a list has a *shadow* that a *review* compares it to.
"""

import time

import cython
from cython import cast, pointer
from cython.cimports.covey.ecs.heap.core.layout import IN_STEP, WRITTEN
from cython.cimports.cpython.pythread import PyThread_get_thread_ident
from cython.cimports.libc.stdint import INT64_MAX, int64_t

if not cython.compiled:
    from .cells import CellType, drop_twin, set_twin, state_of
    from .mirror_plans import MirrorPlan
    from .node_plans import NodePlan, link_of, mirror_of

last_serial = cython.declare(int64_t, 0)


@cython.final
@cython.cclass
class MirrorLink:
    """Ties one node to its mirror. With no mirror, it lets all writes pass."""

    mirror: CellMirror  # noqa: F821
    plan: NodePlan
    serial: int64_t
    generation: int64_t  # The last walk of the whole tree that met the node. Others are orphans.
    changed_from: int64_t  # the positions that the cell has yet to follow
    changed_to: int64_t
    length: int64_t  # of the cell's object, when the two were last in step
    shadow: list
    journal: list  # a dict's (key, was removed), or a list's new items that hold nodes

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def is_live(self) -> cython.bint:
        return (
            self.mirror is not None
            and self.mirror.cell != 0
            and self.generation == self.mirror.generation
        )

    @cython.cfunc
    def key(self, key: object) -> object:
        return key if self.mirror is None else self.plan.key.accept(key, self.mirror, "A key in")

    @cython.cfunc
    def item(self, item: object) -> object:
        """What to store for this value: a checked copy."""
        if self.mirror is None:
            return item
        item = self.plan.item.accept(item, self.mirror, "An item in")
        if self.shadow is not None and self.plan.item.is_mutable:
            self.record(item)
        return item

    @cython.cfunc
    def items(self, items: object) -> list:
        return [self.item(each) for each in list(items)]

    @cython.cfunc
    def record(self, entry: object) -> cython.int:
        if self.journal is None:
            self.journal = []
        self.journal.append(entry)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def widen(self, start: int64_t, stop: int64_t) -> cython.void:
        self.changed_from, self.changed_to = (
            min(self.changed_from, start),
            max(self.changed_to, stop),
        )

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def clean(self) -> cython.void:
        self.changed_from, self.changed_to, self.journal = INT64_MAX, 0, None

    @cython.cfunc
    def note(self) -> cython.int:
        """The node has changed. A review will find out where, if it has a shadow."""
        if self.mirror is not None:
            if self.shadow is None:
                self.widen(0, INT64_MAX)
            self.tell()
        return 0

    @cython.cfunc
    def note_key(self, key: object, is_removed: cython.bint, size: int64_t) -> cython.int:
        if self.mirror is not None:
            if self.journal is not None and len(self.journal) > size + 8:
                self.widen(0, INT64_MAX)
            if self.changed_to == 0:
                self.record((key, is_removed))
            self.tell()
        return 0

    @cython.cfunc
    @cython.inline
    def tell(self) -> cython.int:
        self.mirror.is_changed = True
        self.mirror.may_have_orphans |= self.plan.is_nested
        return self.mirror.note_write() if self.mirror.cell else 0


NO_LINK = cython.declare(MirrorLink, MirrorLink())


@cython.cfunc
def new_link(mirror: CellMirror, plan: NodePlan) -> MirrorLink:  # noqa: F821
    global last_serial
    link: MirrorLink = MirrorLink.__new__(MirrorLink)
    last_serial += 1
    link.mirror, link.plan, link.serial = mirror, plan, last_serial
    link.widen(0, INT64_MAX)
    return link


@cython.cfunc
@cython.inline
def for_writing(link: MirrorLink | None) -> MirrorLink:
    """The link to write through. It raises if the field may not be changed now."""
    if link is None or not link.is_live():
        return NO_LINK
    link.mirror.check_write()
    return link


@cython.cclass
class CellMirror:
    """The nodes of one cell. The core's subclass knows whose cell it is."""

    @cython.cfunc
    @cython.exceptval(check=True)
    def check_write(self) -> cython.int:
        return 0

    @cython.cfunc
    @cython.exceptval(check=True)
    def note_write(self) -> cython.int:
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def end(self) -> cython.void:
        self.cell, self.root = 0, None

    @cython.cfunc
    @cython.exceptval(check=True)
    def attach(self, kind: CellType, cell: int64_t, label: str) -> cython.int:
        """Become the twin of a cell. The nodes are made when they are first asked for."""
        self.whole, self.cell, self.label = kind.whole, cell, label
        set_twin(cell, self)
        state_of(cell)[0] = WRITTEN
        return 0

    @cython.cfunc
    def current(self) -> object:
        """The value of the field."""
        if self.cell and state_of(self.cell)[0] == WRITTEN:
            self.bring_in_step()
        return self.root

    @cython.cfunc
    @cython.exceptval(check=True)
    def review(self, is_checked: cython.bint) -> cython.int:
        """Find what was changed behind the nodes' methods, and which nodes have left the tree.

        A change that does not fit, or that `is_checked` and not allowed, is undone and raises.
        """
        outer: cython.ulong = wait_for(self)
        try:
            if self.root is not None:
                review_mirror(self, is_checked)
                if self.may_have_orphans:
                    mark_mirror(self)
        finally:
            self.user = outer
        return 0

    @cython.cfunc
    @cython.exceptval(check=True)
    def bring_in_step(self) -> cython.int:
        """Make the cell and the nodes agree, and find out whether the game holds any of those."""
        outer: cython.ulong = wait_for(self)
        try:
            if self.cell and state_of(self.cell)[0] == WRITTEN:
                self.nodes = {}
                mark_mirror(self)
                show_mirror(self)
            elif self.cell:
                review_mirror(self, False)
                if self.is_changed:
                    cast(MirrorPlan, self.whole).store(self.root, state_of(self.cell) + 1, self)
                    self.is_changed = False
            mark_mirror(self)
        finally:
            self.user, self.nodes = outer, None
        return 0

    def value_in_step(self) -> object:
        """The value of the field, with no permission to write that its nodes did not have."""
        self.bring_in_step()
        return self.root

    def let_go(self) -> None:
        """Its nodes become values of their own. It must be in step."""
        drop_twin(self.cell)

    @cython.cfunc
    def identities(self) -> tuple:
        """Its nodes, each before those in it. It must be in step."""
        self.nodes = {}
        mark_mirror(self)
        nodes, self.nodes = self.nodes, None
        return tuple(nodes.values())

    @cython.cfunc
    @cython.exceptval(check=True)
    def use_nodes(self, nodes: dict) -> cython.int:
        """Put these in the places of its own, by their positions in `identities`."""
        chosen: list = list(self.identities())
        for at, node in nodes.items():
            fits = 0 <= at < len(chosen) and type(node) is type(chosen[at])
            if fits and mirror_of(node) is None:
                link: MirrorLink = link_of(chosen[at])
                link.plan.bind(node, new_link(self, link.plan))
                chosen[at] = node
        self.nodes = {REUSED: chosen[::-1]}
        self.generation += 1
        try:
            show_mirror(self)
        finally:
            self.nodes = None
        return 0


REUSED = cython.declare(object, "in order")
"""The key of the nodes that are to be used in turn, whatever serials the cell has."""


@cython.cfunc
def wait_for(mirror: CellMirror) -> cython.ulong:
    """Two systems that only read may both want to walk it. Returns the `user` to put back."""
    own: cython.ulong = PyThread_get_thread_ident()
    while mirror.user != 0 and mirror.user != own:
        time.sleep(0)
    outer: cython.ulong = mirror.user
    mirror.user = own
    return outer


@cython.cfunc
def review_mirror(mirror: CellMirror, is_checked: cython.bint) -> cython.int:
    whole: MirrorPlan = cast(MirrorPlan, mirror.whole)
    if whole.needs_review:
        mirror.is_held = False
        root = mirror.root
        whole.review(root, 2, mirror, is_checked)
    return 0


@cython.cfunc
def mark_mirror(mirror: CellMirror) -> cython.int:
    mirror.is_held = mirror.may_have_orphans = False
    root = mirror.root
    if root is not None:
        mirror.generation += 1
        cast(MirrorPlan, mirror.whole).mark(root, 2, mirror)
    return 0


@cython.cfunc
def show_mirror(mirror: CellMirror) -> cython.int:
    state: pointer[int64_t] = state_of(mirror.cell)
    mirror.root = cast(MirrorPlan, mirror.whole).show(state + 1, mirror)
    mirror.nodes, mirror.is_changed, state[0] = None, False, IN_STEP
    return 0
