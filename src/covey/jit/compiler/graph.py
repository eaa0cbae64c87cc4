"""The control-flow graph of a function: blocks of operations on named variables."""

import enum
import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from covey.jit.refusal import SourceSpan


@dataclass(frozen=True, eq=False)
class KnownOperand:
    """An operand whose value was found while compiling."""

    value: Any


Operand: TypeAlias = str | KnownOperand


@dataclass(eq=False)
class Operation:
    """One use of a rule, which takes a Code, a Value for each operand, and then the data."""

    rule: Callable[..., Any]
    operands: tuple[Operand, ...]
    data: dict[str, Any]
    place: SourceSpan
    target: str
    handler: "BasicBlock | None"
    """Where a failure leads, inside a `try`."""
    keeps: bool = False
    """The result goes into one of the user's variables, or is returned."""
    tests: bool = False
    """Only the truth of the result is used."""
    takes_unbound: bool = False
    dying: tuple[str, ...] = ()
    """The variables that nothing reads after it."""

    @property
    def variables(self) -> list[str]:
        return [each for each in self.operands if isinstance(each, str)]


class Exit(enum.Enum):
    """How a block ends. But for a jump, its last operation gives the condition or the value."""

    JUMP = enum.auto()
    BRANCH = enum.auto()  # to the first successor if it is true
    RETURN = enum.auto()
    YIELD = enum.auto()


@dataclass(eq=False)
class BasicBlock:
    operations: list[Operation] = field(default_factory=list)
    exit: Exit = Exit.JUMP
    successors: tuple["BasicBlock", ...] = ()
    live: frozenset[str] = frozenset()
    """The variables whose values on entry may be read."""
    position: int = -1

    def leads_to(self) -> Iterator["BasicBlock"]:
        yield from self.successors
        yield from dict.fromkeys(each.handler for each in self.operations if each.handler)


@dataclass(eq=False)
class Graph:
    """In `blocks`, only the edges that close a loop lead backwards."""

    name: str
    place: SourceSpan
    start: BasicBlock
    parameters: list[str]
    """Those of the signature, after the variables that it takes from functions around it."""
    signature: inspect.Signature | None = None
    is_generator: bool = False
    blocks: list[BasicBlock] = field(default_factory=list)
    assigned: frozenset[str] = frozenset()

    def analyse(self) -> "Graph":
        """Call this once it is built, and after any change."""
        self.blocks = _in_order(self.start)
        for position, block in enumerate(self.blocks):
            block.position, block.live = position, frozenset()
        while sum(map(_find_live, reversed(self.blocks))):
            pass
        self.assigned = assigned_in(self.blocks)
        return self

    def loops(self) -> dict[BasicBlock, set[BasicBlock]]:
        """The blocks of each loop, by its head."""
        sources: dict[BasicBlock, list[BasicBlock]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for following in block.leads_to():
                sources[following].append(block)
        found = {}
        for head, before in sources.items():
            if pending := [each for each in before if each.position >= head.position]:
                inside = found[head] = {head}
                while pending:
                    if (block := pending.pop()) not in inside:
                        inside.add(block)
                        pending += sources[block]
        return found


def assigned_in(blocks: Iterable[BasicBlock]) -> frozenset[str]:
    return frozenset(each.target for block in blocks for each in block.operations)


def _in_order(start: BasicBlock) -> list[BasicBlock]:
    finished, seen = [], {start}
    path = [(start, list(start.leads_to()))]
    while path:
        following = path[-1][1]
        if not following:
            finished.append(path.pop()[0])
        elif (each := following.pop()) not in seen:
            seen.add(each)
            path.append((each, list(each.leads_to())))
    return finished[::-1]


def _find_live(block: BasicBlock) -> bool:
    """Returns whether more is live than was known."""
    live = set[str]().union(*(each.live for each in block.successors))
    for operation in reversed(block.operations):
        used = [*operation.variables, *sorted(operation.handler.live if operation.handler else ())]
        operation.dying = tuple(
            name for name in dict.fromkeys([*used, operation.target]) if name not in live
        )
        live.discard(operation.target)
        live.update(used)
    has_grown = len(live) > len(block.live)
    block.live = frozenset(live)
    return has_grown
