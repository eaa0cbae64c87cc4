"""Keeping the linear order for what lies outside the world: globals, output and `random`.

No parameter declares these. Interpreted systems run in their order on the calling thread, and so do
attended kernels, which print or draw. A kernel that reads variables starts after the interpreted
system before it, and has its own copy of them, so no later system has to wait for it.

A kernel is compiled for the dimensions of its resources' arrays, so it also takes up changes after
the last system in line that can assign one.
"""

import cython
from cython import NULL, address, cast, p_void
from cython.cimports.covey.ecs.core.threads import atomic_exchange
from cython.cimports.libc.stdint import int64_t

if not cython.compiled:
    from .executor import Segment, Task
    from .resources import ResourceArgument
    from .runner import Runner
    from .storage import Storage
    from .watch import ObjectWatch, merged_watch


@cython.final
@cython.cclass
class Review:
    """The kernels that take up changes at one place in a segment. None has started by then."""

    tasks: list
    watches: list  # that they had when `watch` was made
    watch: ObjectWatch
    readiness: int64_t  # of the world, when those were last seen to be theirs

    def __cinit__(self):
        self.tasks, self.watches = [], []

    @cython.cfunc
    def is_due(self) -> cython.bint:
        if len(self.watches) != len(self.tasks):
            return True
        if self.tasks and self.readiness != cast(Task, self.tasks[0]).runner.world.readiness:
            position: cython.Py_ssize_t
            for position in range(len(self.tasks)):
                if cast(Task, self.tasks[position]).runner.watch is not self.watches[position]:
                    return True
            self.readiness = cast(Task, self.tasks[0]).runner.world.readiness
        return self.watch is not None and self.watch.has_changed()

    @cython.cfunc
    def take_up_changes(self) -> cython.int:
        task: Task
        self.watches = []
        for task in self.tasks:
            task.runner.catch_up()
        self.watches = [cast(Task, each).runner.watch for each in self.tasks]
        self.watch = merged_watch(self.watches)
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def follow(self, earlier: Task) -> cython.void:
        """Do so in the middle of a graph, in the turn of the interpreted system before them."""
        world: Storage = earlier.runner.world
        setup: int64_t = world.setup
        task: Task
        try:
            if self.is_due():
                self.take_up_changes()
        except BaseException as error:
            earlier.interrupt(error)
        if world.setup != setup:  # The edges and fusions may not fit a new kernel.
            earlier.job.graph.may_fuse = False
            atomic_exchange(address(earlier.job.graph.goes_one_by_one), 1)
            for task in self.tasks:
                task.take_kernel()


@cython.cfunc
def needs_of(task: Task) -> cython.int:
    """A number that changes whenever the task needs another place among the rest."""
    runner: Runner = task.runner
    if runner is None or runner.kernel == NULL or runner.is_lazy or runner.watch is None:
        return 0
    return 1 + 2 * runner.is_attended + 4 * runner.watch.has_variables + 8 * runner.watch.has_arrays


@cython.cfunc
def array_holders(task: Task, only_writable: cython.bint) -> list:
    """The slots of those of its resources that may have an `Array`."""
    slots: list = []
    for each in [] if task.runner is None else task.runner.arguments:
        if isinstance(each, ResourceArgument):
            argument: ResourceArgument = each
            schema = getattr(argument.slot.kind, "__schema__", None)
            if schema is not None and (argument.writable or not only_writable):
                slots += [argument.slot for field in schema.fields if field.type.is_buffer]
    return slots


@cython.cfunc
def arrange(segment: Segment) -> dict:
    """Hand out the reviews. Returns all the tasks that each task waits for."""
    waits: dict = {each: [*each.waits_for] for each in segment.tasks}
    interpreted: Task = None  # the latest
    in_line: Task = None  # the latest that is interpreted or attended
    array_readers: list = []  # Those have no copy, so the next interpreted system waits for them.
    assigners: dict = {}  # by slot, the latest in line that can assign its arrays
    fused: Task = None  # the first of the latest fusion, which starts all its members
    task: Task
    segment.review = Review()
    for task in segment.tasks:
        task.review, task.job.review = None, NULL
        fused = task if task.job.fusions[1] != NULL else fused
        is_kernel: cython.bint = needs_of(task) != 0
        if task.keeps_order or (is_kernel and task.runner.is_attended):
            waits[task] += [] if in_line is None else [in_line]
            in_line = task
            assigners.update(dict.fromkeys(array_holders(task, True), task))
            if task.keeps_order:
                waits[task] += array_readers
                interpreted, array_readers = task, []
        elif is_kernel:
            array_readers += [task] if task.runner.watch.has_arrays else []
            earlier: Task = interpreted if task.runner.watch.has_variables else None
            for slot in array_holders(task, False):
                assigner: Task = assigners.get(slot, earlier)
                if earlier is None or assigner.job.position > earlier.job.position:
                    earlier = assigner
            if earlier is None:
                segment.review.tasks.append(task)
                continue
            if earlier.review is None:
                earlier.review = Review()
                earlier.job.review = cast(p_void, earlier.review)
            earlier.review.tasks.append(task)
            waits[task].append(earlier)
            if fused is not None and (
                task.job.position - fused.job.position < fused.job.fusions[1].count
            ):
                waits[fused].append(earlier)
    return waits
