"""Whether the rows of a loop are independent, so that threads can share them.

The front end judges the variables. Memory is judged from the `Effects` of the code that is written.
"""

from dataclasses import dataclass, field
from typing import Any

# The components that a query's entities all have, and those that they all lack.
Origin = tuple[frozenset[Any], frozenset[Any]]
ANYWHERE: Origin = (frozenset(), frozenset())


@dataclass(eq=False)
class Effects:
    """What code does to memory that outlasts one iteration. Memory is known by its alias tag."""

    writes: set[object] = field(default_factory=set)
    """In the loop's own row."""
    reads: set[tuple[object, Origin]] = field(default_factory=set)
    """In any other."""
    is_ordered: bool = False
    """It writes elsewhere, spawns, or consumes, so the order of the rows matters."""
    may_fail: bool = False
    """It can raise, other than for Ctrl-C or for a lack of memory."""
    has_checks: bool = False
    """It can raise for a number, with which it could just as well go on."""
    is_straight: bool = True
    """It has no other way to raise, no call out and no loop of unknown length."""
    callees: dict["Effects", None] = field(default_factory=dict)

    def in_all(self) -> "Effects":
        """With those of all that it calls, which may still have been growing at each call."""
        total, reached = Effects(), [self]
        for each in reached:
            total.writes |= each.writes
            total.reads |= each.reads
            total.is_ordered |= each.is_ordered
            total.may_fail |= each.may_fail
            total.has_checks |= each.has_checks
            total.is_straight &= each.is_straight
            reached += [callee for callee in each.callees if callee not in reached]
        return total

    def leave_rows_independent(self, origin: Origin) -> bool:
        present, absent = origin
        return not self.is_ordered and not any(
            tag in self.writes and present.isdisjoint(lacked) and absent.isdisjoint(had)
            for tag, (had, lacked) in self.reads
        )
