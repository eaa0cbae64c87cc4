"""The cells of native fields. A cell's `twin` is its CellMirror, or else its immutable value."""

import cython
from cython import NULL, address, cast, p_void, pointer
from cython.cimports.covey.ecs.heap.core.layout import IN_STEP, OWNED, Head, Object
from cython.cimports.cpython.ref import Py_DECREF, Py_INCREF
from cython.cimports.libc.stdint import int64_t

if not cython.compiled:
    from .mirror_plans import MirrorPlan, mirror_plan_of
    from .mirrors import CellMirror
    from .objects import free_owned, new_instance, owned_copy
    from .plans import whole_plan_of


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def state_of(cell: int64_t) -> pointer[int64_t]:
    """The value's words follow."""
    return cast(pointer[int64_t], cast(pointer[Object], cell) + 1)


@cython.cfunc
@cython.exceptval(check=False)
def set_twin(cell: int64_t, twin: object) -> cython.void:
    Py_INCREF(twin)
    drop_twin(cell)
    cast(pointer[Object], cell).twin = cast(p_void, twin)
    state_of(cell)[0] = IN_STEP


@cython.cfunc
@cython.exceptval(check=False)
def drop_twin(cell: int64_t) -> cython.void:
    """What the game still has of a mirror goes on as ordinary containers."""
    if cell == 0 or cast(pointer[Object], cell).twin == NULL:
        return
    twin = cast(object, cast(pointer[Object], cell).twin)
    cast(pointer[Object], cell).twin = NULL
    Py_DECREF(twin)
    if isinstance(twin, CellMirror):
        cast(CellMirror, twin).end()


@cython.cfunc
@cython.exceptval(check=False)
def free_cell(cell: int64_t) -> cython.void:
    drop_twin(cell)
    free_owned(cast(pointer[Head], cell))


@cython.cfunc
def mirror_in(cell: int64_t) -> CellMirror:
    twin: p_void = NULL if cell == 0 else cast(pointer[Object], cell).twin
    return (
        cast(CellMirror, twin)
        if twin != NULL and isinstance(cast(object, twin), CellMirror)
        else None
    )


@cython.cclass
class CellType:
    """Makes, copies and reads the cells of one shape."""

    def __init__(self, shape: object):
        whole: MirrorPlan = mirror_plan_of(whole_plan_of(shape))
        self.whole, self.is_mutable = whole, whole.is_mutable
        self.needs_review = whole.needs_review or whole.is_nested

    def checked(self, value: object, label: str) -> object:
        """The value as a field would give it back. It shares nothing mutable with this one."""
        cell: int64_t = self.make(value, label)
        try:
            return self.value(cell)
        finally:
            free_cell(cell)

    @cython.cfunc
    @cython.exceptval(check=True)
    def make(self, value: object, label: str) -> int64_t:
        whole: MirrorPlan = cast(MirrorPlan, self.whole)
        made: pointer[Object] = new_instance(1 + whole.plan.size, whole.plan.references << 1)
        if made == NULL:
            raise MemoryError()
        made.head.count = OWNED
        cell: int64_t = cast(int64_t, made)
        try:
            value = whole.pack(value, state_of(cell) + 1, label)
        except BaseException:
            free_owned(address(made.head))
            raise
        if whole.is_plain:
            set_twin(cell, value)
        return cell

    @cython.cfunc
    @cython.exceptval(check=True)
    def copy(self, cell: int64_t) -> int64_t:
        mirror: CellMirror = mirror_in(cell)
        if mirror is not None:
            mirror.bring_in_step()
        made: int64_t = cast(int64_t, owned_copy(cast(pointer[Head], cell)))
        if made == 0:
            raise MemoryError()
        twin: p_void = cast(pointer[Object], cell).twin
        if twin != NULL and mirror is None and state_of(cell)[0] == IN_STEP:
            set_twin(made, cast(object, twin))
        return made

    @cython.cfunc
    def value(self, cell: int64_t) -> object:
        """Changing it does not change the cell."""
        twin: p_void = cast(pointer[Object], cell).twin
        if twin != NULL and self.is_mutable:
            cast(CellMirror, twin).bring_in_step()
        elif twin != NULL and state_of(cell)[0] == IN_STEP:
            return cast(object, twin)
        value = cast(MirrorPlan, self.whole).unpack(state_of(cell) + 1)
        if not self.is_mutable:
            set_twin(cell, value)
        return value
