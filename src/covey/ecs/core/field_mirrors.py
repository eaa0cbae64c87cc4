"""Giving the interpreter the mirrors of native fields, and keeping those in step with kernels.

A mirror is *open* from when it is given out until it is in step and the game holds none of it. It
is *lent* to the system that has used it, or to the world, until a review has looked for the changes
that C code makes past a list's methods.
"""

import weakref

import cython
from cython import NULL, cast, pointer
from cython.cimports.covey.ecs.core.layout import Call, Kernel
from cython.cimports.covey.ecs.heap._runtime import CellMirror, mirror_in
from cython.cimports.libc.stdint import int64_t, uint32_t

from covey.ecs import mistakes

if not cython.compiled:
    from .bundle import Store
    from .lookup import StorageLookup
    from .record import Record, blank
    from .resources import ResourceSlot
    from .runner import Cursor, Runner
    from .schema import Field
    from .storage import Storage
    from .table import Part


@cython.final
@cython.cclass
class OpenMirrors:
    """The open mirrors of one component type in one world, or of one slot.

    The collector does not see that a cell holds its mirror, so nothing here may hold the world.
    """

    world: object
    slot: object  # None for a component
    mirrors: dict  # as a set that keeps its order
    count: int64_t  # of those, for threads that lack the GIL
    is_listed: cython.bint  # by its world

    def __cinit__(self):
        self.mirrors = {}


@cython.cfunc
def new_open_mirrors(world: StorageLookup, slot: ResourceSlot | None) -> OpenMirrors:
    home: OpenMirrors = OpenMirrors()
    home.world, home.slot = weakref.ref(world), None if slot is None else weakref.ref(slot)
    return home


@cython.final
@cython.cclass
class FieldMirror(CellMirror):
    """The mirror of a native field. A write to it is checked and stamped as one to the field."""

    field: Field
    home: OpenMirrors  # None in a plain value
    entity: int64_t
    is_open: cython.bint
    loans: dict  # the last that it was added to
    permit: uint32_t
    was_writable: cython.bint
    reader: Cursor  # the last systems that got it, for reading only and for writing
    writer: Cursor
    is_read_outside: cython.bint  # likewise for World systems, and outside any system
    is_written_outside: cython.bint

    @cython.cfunc
    def world(self) -> Storage:
        return None if self.home is None else cast(Storage, self.home.world())

    @cython.cfunc
    def give_out(self, record: Record) -> object:
        world: Storage = self.world()
        is_writable: cython.bint = not record.read_only
        if world is None:
            self.was_writable = is_writable
            return self.current()
        self.was_writable |= is_writable
        runner: Runner = world.current_runner()
        if runner is None or runner.exclusive:
            self.is_written_outside |= is_writable
            self.is_read_outside |= not is_writable
        elif is_writable:
            self.writer, self.permit = runner.cursor, record.write_permit
        else:
            self.reader = runner.cursor
        self.open(world, runner)
        return self.current()

    @cython.cfunc
    def open(self, world: Storage, runner: Runner | None) -> cython.int:
        if not self.is_open:
            self.home.mirrors[self], self.is_open = None, True
            self.home.count += 1
            if not self.home.is_listed:
                self.home.is_listed = True
                world.homes.append(self.home)
        if self.field.cell_type.needs_review:
            self.lend(world.loans if runner is None else runner.loans)
        return 0

    @cython.cfunc
    @cython.inline
    def lend(self, loans: dict) -> cython.int:
        if self.loans is not loans:
            loans[self], self.loans = None, loans
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def close(self) -> cython.void:
        if self.is_open:
            self.is_open = False
            self.home.mirrors.pop(self, None)
            self.home.count -= 1

    @cython.cfunc
    @cython.exceptval(check=False)
    def leave_home(self) -> cython.void:
        self.close()
        if self.loans is not None:
            self.loans.pop(self, None)
        self.home = self.loans = None

    @cython.cfunc
    @cython.exceptval(check=False)
    def end(self) -> cython.void:
        self.leave_home()
        CellMirror.end(self)

    @cython.cfunc
    @cython.exceptval(check=True)
    def check_write(self) -> cython.int:
        world: Storage = self.world()
        runner: Runner = None if world is None else world.current_runner()
        is_refused: cython.bint = not self.was_writable
        if runner is not None and not runner.exclusive:
            is_refused |= self.reader is runner.cursor and self.writer is not runner.cursor
        elif world is not None:
            is_refused |= self.is_read_outside and not self.is_written_outside
        if is_refused:
            system = None if runner is None else runner.cursor.name
            raise mistakes.read_only(system, self.field.owner, self.field.name)
        if world is not None and not world.accepts(self.permit):
            world.check_thread(None)
            reference: Record = self.reference()
            reference.reach(True)
            self.permit = reference.write_permit
        return 0

    @cython.cfunc
    @cython.exceptval(check=True)
    def note_write(self) -> cython.int:
        world: Storage = self.world()
        if world is None:
            return 0
        self.open(world, world.current_runner())
        if self.home.slot is not None:
            slot: ResourceSlot = self.home.slot()
            if slot is not None:
                slot.slot.changed = world.tick_for(None)
        elif world.store_for(self.field.owner).tracked:
            reference: Record = self.reference()
            reference.stamp(reference)
        return 0

    @cython.cfunc
    def reference(self) -> Record:
        """A writable one to the record whose field it mirrors, in a world."""
        if self.home.slot is None:
            return self.world().refer(self.entity, self.world().store_for(self.field.owner))
        record: Record = cast(ResourceSlot, self.home.slot()).value
        view: Record = blank(record.schema)
        view.owner, view.slot = record, record.slot
        return view

    @cython.cfunc
    def record(self) -> Record:
        """The component or resource that its home has for it now, or None."""
        if self.world() is None:
            return None
        if self.home.slot is None:
            return self.reference()
        value = getattr(self.home.slot(), "value", None)
        return value if type(value) is self.field.owner else None

    def place(self) -> tuple:
        """The component or resource whose field it mirrors, or None; and that field's name."""
        return self.record(), self.field.name

    def nodes_in_order(self) -> tuple:
        self.bring_in_step()
        return self.identities()


@cython.cfunc
def mirrored_value(record: Record, field: Field) -> object:
    """The value of a mutable native field, as this reference or value gives it out."""
    root: Record = record.filled(field)
    cell: int64_t = root.cell_of(field)[0]
    mirror: FieldMirror = cast(FieldMirror, mirror_in(cell))
    if mirror is None:
        mirror = FieldMirror.__new__(FieldMirror)
        mirror.field, mirror.entity = field, root.entity
        if root.world is not None:
            mirror.home = cast(Part, root.columns.part).store.home
        elif root.slot is not None:
            mirror.home = root.slot.home
        mirror.attach(field.cell_type, cell, field.label)
    return mirror.give_out(record)


@cython.cfunc
def move_mirrors(record: Record, slot: ResourceSlot | None) -> cython.int:
    """The record has become the resource of this slot, or a plain value."""
    field: Field
    for field in record.schema.cell_fields:
        mirror: FieldMirror = cast(FieldMirror, mirror_in(record.cell_of(field)[0]))
        if mirror is not None:
            mirror.leave_home()
            if slot is not None:
                mirror.home, mirror.is_written_outside = slot.home, mirror.was_writable
                mirror.open(slot.world, slot.world.current_runner())
    return 0


@cython.cfunc
def review_loans(world: StorageLookup, loans: dict) -> cython.int:
    """Those that the game still holds are reviewed again as each frame begins."""
    mirror: FieldMirror
    first = None
    mirrors: list = list(loans)
    is_checked: cython.bint = loans is not world.kept_loans
    loans.clear()
    for mirror in mirrors:
        try:
            if mirror.cell:
                mirror.review(is_checked)
        except Exception as error:
            first = first or error
        if mirror.loans is not None and (mirror.loans is not loans or loans):
            mirror.loans.pop(mirror, None)
        mirror.loans = None
        if mirror.is_held and mirror.home is not None:
            mirror.lend(world.kept_loans)
    if first is not None:
        raise first
    return 0


@cython.cfunc
def review_own_loans(world: StorageLookup) -> cython.int:
    """Code that has the whole world is about to look for changes, and must find its own."""
    runner: Runner = world.current_runner()
    loans: dict = world.loans if runner is None else runner.loans
    if loans and not world.is_shared and (runner is None or runner.exclusive):
        review_loans(world, loans)
    return 0


def review_kept_mirrors(world: StorageLookup) -> None:
    """Find the changes that C code has made to lists that the game keeps from earlier."""
    if world.kept_loans:
        review_loans(world, world.kept_loans)


@cython.final
@cython.cclass
class MirrorUse:
    """The mirrors that one argument of a kernel can reach."""

    home: OpenMirrors
    present: list  # the stores that an entity must have, and lack
    absent: list

    @cython.cfunc
    def reaches(self, world: StorageLookup, entity: int64_t) -> cython.bint:
        row: int64_t = 0
        for store in self.present:
            if world.find(entity, cast(Store, store), cython.address(row)) == NULL:
                return False
        for store in self.absent:
            if world.find(entity, cast(Store, store), cython.address(row)) != NULL:
                return False
        return True


@cython.cfunc
def use_of(home: OpenMirrors, present: list, absent: list) -> MirrorUse:
    use: MirrorUse = MirrorUse()
    use.home, use.present, use.absent = home, present, absent
    return use


@cython.cfunc
def settle_mirror(mirror: FieldMirror) -> cython.int:
    mirror.bring_in_step()
    if not mirror.is_held and not mirror.is_changed:
        mirror.close()
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def has_open_mirrors(call: pointer[Call]) -> cython.bint:
    at: cython.int
    for at in range(cast(Runner, call.runner).use_count):
        if cast(Runner, call.runner).open_counts[at][0]:
            return True
    return False


@cython.cfunc
@cython.with_gil
@cython.exceptval(check=False)
def settle_for_kernel(call: pointer[Call]) -> cython.int:
    """Bring in step what the kernel can reach. 1 is a failure, which the runner then has."""
    runner: Runner = cast(Runner, call.runner)
    use: MirrorUse
    mirror: FieldMirror
    try:
        for use in runner.uses:
            for mirror in list(use.home.mirrors):
                if use.reaches(runner.world, mirror.entity):
                    settle_mirror(mirror)
    except BaseException as error:
        runner.interruption = error
        return 1
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def call_in_step(kernel: Kernel, call: pointer[Call]) -> cython.int:
    """Call a kernel. It sees what the interpreter has written, and the other way round."""
    if has_open_mirrors(call) and settle_for_kernel(call):
        return 1
    failed: cython.int = kernel(call)
    return (has_open_mirrors(call) and settle_for_kernel(call)) or failed


def held_mirrors(world: StorageLookup) -> list:
    """Bring all cells in step. Returns (record, field, nodes) of each that the game holds."""
    home: OpenMirrors
    mirror: FieldMirror
    held: list = []
    for home in world.homes[:]:
        for mirror in list(home.mirrors):
            settle_mirror(mirror)
            if mirror.is_open:
                held.append((*mirror.place(), mirror.identities()))
        if home.count == 0:
            home.is_listed = False
            world.homes.remove(home)
    return held


def tie_nodes(record: Record, name: str, nodes: dict) -> None:
    """Make these nodes, which no field has, those at their positions in a field, unstamped."""
    field: Field = record.schema.by_name.get(name)
    if field is not None and field.cell is not None and field.cell_type.is_mutable:
        mirrored_value(record, field)
        mirror: FieldMirror = cast(FieldMirror, mirror_in(record.reach().cell_of(field)[0]))
        mirror.bring_in_step()
        mirror.use_nodes(nodes)
