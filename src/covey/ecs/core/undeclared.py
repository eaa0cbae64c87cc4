"""Checking what a system reads and writes past its parameters, while the world is shared.

A *permit* is the tick of the run in which a reference or a view may be used. What a system gets
through its parameters comes with one, and all else is checked here first. A check may wait for the
systems that come earlier in the linear order.
"""

import cython
from cython import NULL, address, cast
from cython.cimports.covey.ecs.core.threads import running
from cython.cimports.libc.stdint import int64_t

from covey.ecs import races

if not cython.compiled:
    from .events import EventQueue
    from .executor import Segment, Task
    from .record import Record
    from .resources import ResourceSlot
    from .runner import Runner
    from .storage import Storage
    from .table import Part, Table
    from .thread_pool import await_all_earlier


@cython.cfunc
def running_task(world: Storage) -> Task:
    """The task of a shared segment of this world that this thread is in, or None."""
    runner: Runner = world.current_runner()
    segment: Segment = world.segment
    if runner is None or segment is None:
        return None
    position: int64_t = runner.cursor.ticks.this_run - segment.graph.first_tick
    if not 0 <= position < segment.graph.count:
        return None
    task: Task = segment.tasks[position]
    if task.concurrent_claims is None:
        task.concurrent_claims = races.ConcurrentClaims(task)
    return task


@cython.cfunc
def obey(task: Task, verdict: object) -> object:
    """Wait if the verdict says so. Returns what makes its error, or None."""
    if verdict is not None and verdict is not races.WAIT:
        return verdict
    if verdict is races.WAIT and task.job.graph.is_parallel and not task.job.follows_all:
        with cython.nogil:
            await_all_earlier(address(task.job))
    return None


@cython.cfunc
def refusal_of_holder(task: Task, holder: object, writes: cython.bint) -> object:
    """What makes the error for using all of a Part or a ResourceSlot; or None, once it is free."""
    verdicts: dict = task.verdicts[writes]
    if holder not in verdicts:
        if isinstance(holder, Part):
            table: Table = holder.table
            verdicts[holder] = task.concurrent_claims.of_table(
                holder.component, writes, table.types
            )
        else:
            verdicts[holder] = task.concurrent_claims.of_resource(holder.kind, writes)
    return obey(task, verdicts[holder])


@cython.cfunc
def check_record(record: Record, root: Record, writes: cython.bint) -> cython.int:
    """Raise if using this reference or resource could race, and otherwise give it a permit."""
    world: Storage = root.slot.world if root.world is None else root.world
    task: Task = running_task(world)
    if task is None:
        return 0
    refusal = None
    if root.world is not None:
        refusal = refusal_of_holder(task, cast(Part, root.columns.part), writes)
        if refusal is not None:
            # A sparse component may keep the other system from this very entity. There is no
            # permit then, since a loop moves its reference on to other rows.
            refusal = obey(
                task, task.concurrent_claims.of_entity(root.schema.cls, writes, world, root.entity)
            )
            if refusal is None:
                return 0
    elif world._slots.get(root.slot.kind) is root.slot:  # and not a Local
        refusal = refusal_of_holder(task, root.slot, writes)
    if refusal is not None:
        raise refusal()
    record.read_permit = cast(Runner, running).cursor.ticks.this_run
    if writes:
        record.write_permit = record.read_permit
    return 0


@cython.cfunc
def check_watched(world: Storage, spec: object) -> cython.int:
    """Raise if reading the stamps that a query filters by could race."""
    task: Task = running_task(world)
    if task is not None:
        for kind in spec.slots:
            if kind in spec.watched:
                refusal = obey(
                    task, task.concurrent_claims.of_query(kind, spec.present, spec.absent)
                )
                if refusal is not None:
                    raise refusal()
    return 0


@cython.cfunc
def check_unread(queue: EventQueue) -> cython.int:
    """Raise if counting the events of this queue could race."""
    task: Task = None if queue.schema is None else running_task(queue.world)
    refusal = (
        None if task is None else obey(task, task.concurrent_claims.of_events(queue.schema.cls))
    )
    if refusal is not None:
        raise refusal()
    return 0


@cython.cfunc
def check_columns(part: Part) -> cython.int:
    """Raise if reading these columns could race."""
    refusal = refusal_of_columns(part, False)
    if refusal is not None:
        raise refusal()
    return 0


@cython.cfunc
def refusal_of_columns(part: Part, writes: cython.bint) -> object:
    """What makes the error for using these columns now; or None, if that is allowed."""
    if running == NULL:
        return None
    world: Storage = cast(Runner, running).world
    task: Task = running_task(world)
    if task is None or world._stores.get(part.schema.cls) is not part.store:
        return None
    return refusal_of_holder(task, part, writes)


def check_resource_read(slot: ResourceSlot) -> None:
    """Raise if another system could be writing this resource."""
    task: Task = running_task(slot.world)
    refusal = None if task is None else refusal_of_holder(task, slot, False)
    if refusal is not None:
        raise refusal()
