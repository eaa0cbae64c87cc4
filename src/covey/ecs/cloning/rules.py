"""The rules by which a clone gets the objects of the core, and those of Python's own."""

import enum
import logging
import threading
import types
import weakref
from typing import Any

import numpy as np

from covey.ecs import _core as core
from covey.ecs.cloning.cloner import RULES, Cloner, by_attributes, share
from covey.ecs.column_views import ColumnView
from covey.ecs.columns import ComponentColumns, PartColumns
from covey.ecs.field_parts import PASSES_FOR
from covey.ecs.heap._runtime import FieldInstance
from covey.ecs.ownership import duplicate
from covey.ecs.query_spec import QuerySpec
from covey.reflect.arrays import root_of, view_like
from covey.reflect.descriptor import DESCRIPTORS, Descriptor
from covey.reflect.functions import FIRST_VERSION
from covey.resumable import Routine, as_call


def _clone_function(function: types.FunctionType, cloner: Cloner) -> types.FunctionType:
    """A function that has variables or defaults of its own gets twins of them."""
    cells = function.__closure__ or ()
    split = DESCRIPTORS[types.CellType].split
    is_fixed = all(isinstance(each, type) for cell in cells for each in split(cell) or [None])
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    is_local = "<" in function.__qualname__
    has_own_defaults = is_local and not cloner.are_atoms(map(type, defaults))
    if (is_fixed and not has_own_defaults) or hasattr(function, "__covey_backend__"):
        return function
    closure = tuple(map(cloner.part, cells))
    twin = types.FunctionType(
        function.__code__, function.__globals__, function.__name__, None, closure
    )
    for name in ("__module__", "__qualname__", "__doc__", "__annotations__"):
        setattr(twin, name, getattr(function, name))
    cloner.later(_fill_function, function, twin)
    return twin


def _fill_function(function: types.FunctionType, twin: types.FunctionType, cloner: Cloner) -> None:
    """The clone's schedules know it by the original, so `set_enabled` and `after=` take that."""
    twin.__defaults__ = cloner.part(function.__defaults__)
    twin.__kwdefaults__ = cloner.part(function.__kwdefaults__)
    attributes = dict(vars(function))
    first = attributes.pop(FIRST_VERSION, function)
    vars(twin).update(cloner.parts(attributes), **{FIRST_VERSION: first})


def _clone_cell(cell: types.CellType, cloner: Cloner) -> types.CellType:
    contents = DESCRIPTORS[types.CellType].split(cell)
    if cloner.are_atoms(map(type, contents)):
        return types.CellType(*contents)
    twin = types.CellType()
    cloner.later(lambda _: setattr(twin, "cell_contents", cloner.part(contents[0])))
    return twin


def _clone_routine(routine: Routine, cloner: Cloner) -> Routine:
    return Routine(routine.code, routine.globals, cloner.parts(routine.cells))


def _clone_coroutine(coroutine: Any, cloner: Cloner) -> Any:
    """This is for one that has ended, or that has yet to be awaited."""
    routine = Routine.of_call(coroutine)
    return coroutine if routine is None else as_call(coroutine.__name__, cloner.part(routine))


def _clone_array(array: Any, cloner: Cloner) -> Any:
    """The twin of a view is a view of the twin, be that of an array or of a table."""
    root, is_column = root_of(array), isinstance(array, ColumnView)
    is_plain = (is_column or type(array) is np.ndarray) and not array.dtype.hasobject
    if root is array or not (is_plain and array.size and root.flags.forc):
        return DESCRIPTORS[type(array)].copy(array, cloner)
    twin = view_like(array, root, cloner.part(root), ColumnView if is_column else np.ndarray)
    if is_column and array.lease is not None:
        twin.label, twin.lease = array.label, cloner.part(array.lease)
        twin.lease.add(twin)
    return twin


def _clone_weak_table(table: Any, cloner: Cloner) -> Any:
    twin = type(table)()
    items = list(table) if isinstance(table, weakref.WeakSet) else dict(table)
    cloner.later(lambda _: twin.update(cloner.whole_parts(items)))
    return twin


def _clone_weak_reference(reference: Any, cloner: Cloner) -> Any:
    if (target := reference()) is None or (twin := cloner.part(target)) is target:
        return reference
    return type(reference)(twin)


def _clone_part(part: Any, cloner: Cloner) -> Any:
    """What the game has taken from a native field is a part of that field in the clone too."""
    place = cloner.places.of(part)
    if place is None:
        return DESCRIPTORS[type(part)].copy(part, cloner)
    twin = cloner.ties.add(place._replace(record=cloner.part(place.record)), duplicate(part))
    cloner.last(lambda: cloner.ties.tie(None))
    return twin


def _clone_task(task: core.Task, cloner: Cloner) -> core.Task:
    """Its schedule is built anew, and takes over only the count of failures."""
    twin = core.Task(None, task.position, None, [], [], False, False)
    twin.failures = task.failures
    return twin


RULES.update(
    {
        core.Argument: core.clone_argument,
        core.EventChannel: core.clone_channel,
        core.Cursor: core.clone_cursor,
        core.EventQueue: core.clone_queue,
        core.IndexCopy: core.clone_index_copy,
        core.Lease: lambda lease, cloner: lease,  # It has ended, or its table would have paired it.
        core.Links: core.clone_links,
        core.Matcher: core.clone_matcher,
        core.Query: core.clone_query,
        core.ReadersCopy: core.clone_readers_copy,
        core.ResourceSlot: core.clone_slot,
        core.Runner: core.clone_runner,
        core.SlotsCopy: core.clone_slots_copy,
        core.TableCopy: core.clone_table_copy,
        core.Task: _clone_task,
        ComponentColumns: by_attributes,
        PartColumns: by_attributes,
        np.ndarray: _clone_array,
        types.FunctionType: _clone_function,
        types.CellType: _clone_cell,
        types.CoroutineType: _clone_coroutine,
        Routine: _clone_routine,
        weakref.ref: _clone_weak_reference,
        weakref.WeakSet: _clone_weak_table,
        weakref.WeakKeyDictionary: _clone_weak_table,
        weakref.WeakValueDictionary: _clone_weak_table,
        type(threading.Lock()): lambda lock, cloner: threading.Lock(),
        type(threading.RLock()): lambda lock, cloner: threading.RLock(),
        threading.Condition: lambda condition, cloner: threading.Condition(),
    }
)
RULES.update(dict.fromkeys((*PASSES_FOR, FieldInstance), _clone_part))
RULES.update(
    dict.fromkeys(
        (
            *(core.Field, core.Leaf, core.Schema, Descriptor, QuerySpec, enum.Enum, logging.Logger),
            *(types.CodeType, types.GenericAlias, types.UnionType),
        ),
        share,
    )
)
