"""From rules about pairs of systems to one linear order, with its sync points."""

import heapq
from collections.abc import Sequence
from typing import TypeAlias

from covey.ecs.errors import ScheduleError

# For each system: those that a rule puts after it, with the words for that rule.
Edges: TypeAlias = Sequence[dict[int, str]]


def linear_order(edges: Edges, names: Sequence[str], schedule: str) -> list[int]:
    """Of the systems whose predecessors are all placed, the one added first comes next."""
    waiting = [0] * len(edges)
    for successors in edges:
        for successor in successors:
            waiting[successor] += 1
    ready = [system for system, count in enumerate(waiting) if count == 0]
    order = []
    while ready:
        order.append(heapq.heappop(ready))
        for successor in edges[order[-1]]:
            waiting[successor] -= 1
            if waiting[successor] == 0:
                heapq.heappush(ready, successor)
    if len(order) < len(edges):
        raise _cycle_error(edges, {s for s, count in enumerate(waiting) if count}, names, schedule)
    return order


def _cycle_error(edges: Edges, stuck: set[int], names: Sequence[str], schedule: str) -> Exception:
    # Every stuck system has a stuck predecessor, so walking backwards must come round.
    predecessor = {later: earlier for earlier in sorted(stuck) for later in edges[earlier]}
    walked = {min(stuck): None}
    while (step := predecessor[next(reversed(walked))]) not in walked:
        walked[step] = None
    cycle = list(walked)[list(walked).index(step) :][::-1]
    lines = [
        f"  {names[earlier]} before {names[later]}: {edges[earlier][later]}"
        for earlier, later in zip(cycle, cycle[1:] + cycle[:1], strict=True)
    ]
    return ScheduleError(
        "\n".join([f"The order of {schedule} has a cycle:", *lines, "Remove one of these rules."])
    )


def stages(order: list[int], edges: Edges, queues_commands: Sequence[bool]) -> list[list[int]]:
    """Cut the order before each system that is ordered, however indirectly, after commands."""
    result: list[list[int]] = [[]]
    owed: set[int] = set()  # systems that must see commands that have yet to apply
    for system in order:
        if system in owed:
            result.append([])
            owed.clear()
        result[-1].append(system)
        if queues_commands[system]:
            owed.update(edges[system])
    return result
