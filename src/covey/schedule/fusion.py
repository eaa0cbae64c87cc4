"""Which neighbouring compiled systems can take turns with their loops, block by block.

Each must write nothing but the rows of its one loop, and none may look at what any of them writes
by another way. A row then goes through the same steps in the same order, whatever other rows do.
"""

import dis
from dataclasses import dataclass

from covey.ecs._core import Argument, Segment, Task
from covey.ecs.access import Claim
from covey.ecs.parameters import QueryParameter, ResourceParameter
from covey.ecs.query_spec import is_sparse
from covey.ecs.system import SystemRunner

_MOST = 8  # as MOST_FUSED in the core


@dataclass
class _FusableLoop:
    task: Task
    argument: Argument
    writes: list[Claim]
    other_reads: list[Claim]

    def disturbs(self, other: "_FusableLoop") -> bool:
        return any(
            write.conflicts_with(read) for write in self.writes for read in other.other_reads
        )


def fuse_neighbours(segment: Segment) -> None:
    if len(segment.tasks) < 2:
        return
    sweeps = [_sweep_of(task) for task in segment.tasks]
    for in_parallel in (False, True):
        groups: list[list[_FusableLoop]] = [[]]
        for sweep in sweeps:
            if sweep is not None and _may_join(groups[-1], sweep, in_parallel):
                groups[-1].append(sweep)
            else:
                groups.append([] if sweep is None else [sweep])
        for group in (each for each in groups if len(each) > 1):
            tasks, arguments = [each.task for each in group], [each.argument for each in group]
            segment.fuse(tasks, arguments, in_parallel)


def _sweep_of(task: Task) -> _FusableLoop | None:
    runner = task.runner
    if not isinstance(runner, SystemRunner) or not runner.is_native or task.is_gate:
        return None
    parameters = runner.system.parameters
    if not all(isinstance(p, QueryParameter | ResourceParameter) for p in parameters.values()):
        return None
    claims = {name: list(parameter.claims()) for name, parameter in parameters.items()}
    writers = [name for name, own in claims.items() if any(claim.writes for claim in own)]
    if len(writers) != 1 or not isinstance(parameters[name := writers[0]], QueryParameter):
        return None
    writes = [claim for claim in claims.pop(name) if claim.writes]
    # The blocks of a sparse set are not those of the tables, and would get their ticks out of turn.
    if any(is_sparse(claim.kind) for claim in writes) or _uses_of(name, runner) != 1:
        return None
    argument = runner.arguments[list(parameters).index(name)]
    if argument not in runner.split_arguments:  # Any other loop would not wait for its turn.
        return None
    sweep = _FusableLoop(
        task, argument, writes, [claim for own in claims.values() for claim in own]
    )
    return None if sweep.disturbs(sweep) else sweep


def _uses_of(name: str, runner: SystemRunner) -> int:
    code = runner.system.function.__code__
    if name in code.co_cellvars:
        return 0
    on_locals = (each.argval for each in dis.get_instructions(code) if "FAST" in each.opname)
    return sum(each.count(name) if isinstance(each, tuple) else each == name for each in on_locals)


def _may_join(group: list[_FusableLoop], sweep: _FusableLoop, in_parallel: bool) -> bool:
    if not 0 < len(group) < _MOST or any(s.disturbs(sweep) or sweep.disturbs(s) for s in group):
        return False
    if not in_parallel:
        return True
    # It starts with the first. So no other thread may start it, and it can wait for nothing else.
    awaited, members = set(sweep.task.waits_for), {each.task for each in group}
    return bool(awaited & members) and _are_before(awaited - members, group[0].task)


def _are_before(tasks: set[Task], later: Task) -> bool:
    pending, seen = [later], {later}
    while pending and not tasks <= seen:
        found = [each for each in pending.pop().waits_for if each not in seen]
        seen.update(found)
        pending += found
    return tasks <= seen
