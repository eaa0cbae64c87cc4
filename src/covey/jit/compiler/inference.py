"""Finding the kind of each variable at each place of a function, for the kinds of its arguments."""

import functools
import heapq
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from llvmlite import ir

from covey.jit.compiler import matching, operations
from covey.jit.compiler.cells import CachedResult
from covey.jit.compiler.code import Code, Context
from covey.jit.compiler.emitter import settled_bit
from covey.jit.compiler.graph import BasicBlock, Exit, Graph, KnownOperand, Operation
from covey.jit.compiler.kinds import (
    I32,
    NEVER,
    POINTER,
    Kind,
    Refused,
    Unbound,
    Union,
    any_value,
    members_of,
    union_of,
)
from covey.jit.refusal import Refusal

if TYPE_CHECKING:
    from covey.jit.compiler.unit import Unit

Kinds: TypeAlias = dict[str, Kind]

_DEEPEST_CALL = 48
_TRIAL = ir.FunctionType(I32, [POINTER])
_TYPE_TESTS = (operations.same, operations.is_same, *matching.TYPE_TESTS)


@dataclass(frozen=True)
class InferenceResult:
    kind: Kind
    answer: bool | None = None
    """That of a test which always comes out the same."""
    refusal: Refusal | None = None


@dataclass(eq=False)
class Typed:
    graph: Graph
    arguments: tuple[Kind, ...]
    context: Context
    entries: dict[BasicBlock, Kinds] = field(default_factory=dict)
    """The live variables of each block that can be reached."""
    outcomes: dict[Operation, InferenceResult] = field(default_factory=dict)
    branches: dict[BasicBlock, list[Kinds | None]] = field(default_factory=dict)
    """What each way out of a test says of the variables, or None if it is never taken."""
    result: Kind = NEVER.kind
    """What it returns, or what a generator yields."""
    is_recursive: bool = False
    is_under_way: bool = True

    @functools.cached_property
    def refusals(self) -> list[Refusal]:
        found = [each.refusal for each in self.outcomes.values() if each.refusal]
        return [one for each in found for one in (each, *each.others)]


class Inference:
    """What is found holds in any context, unless it made a container or is part of a recursion."""

    def __init__(self, unit: "Unit") -> None:
        self._unit = unit
        self._cells = unit.cells
        self._found: dict[tuple[Any, ...], CachedResult[Any]] = {}
        self._under_way: dict[tuple[Any, ...], CachedResult[Typed]] = {}
        self._passed_over: set[Operation] = set()

    def pass_over(self, refused: set[Operation]) -> None:
        self._passed_over |= refused
        self._found.clear()

    def _known(self, key: tuple[Any, ...], context: Context) -> CachedResult[Any] | None:
        found = self._found.get((*key, context)) or self._found.get((*key, None))
        return found if found is not None and found.holds else None

    def _keep(self, key: tuple[Any, ...], context: Context, finding: CachedResult[Any]) -> None:
        self._found.pop((*key, context), None)
        self._found[*key, context if finding.uses_context else None] = finding

    def function(
        self, graph: Graph, arguments: tuple[Kind, ...], context: Context
    ) -> CachedResult[Typed]:
        key = (graph, arguments)
        result = self._cells["result", *key, context]
        if (finding := self._under_way.get((*key, context))) is not None:
            cycle = list(self._under_way.values())
            for each in cycle[cycle.index(finding) :]:
                each.uses_context = True
            finding.result.is_recursive, finding.result.result = True, result.kind
            return finding
        while (finding := self._known(key, context)) is None:
            if len(self._under_way) > _DEEPEST_CALL:
                raise Refusal(
                    f"The calls that lead to {graph.name} go too deep, or give it other types "
                    "each time. Keep a recursive function's arguments to the same types."
                )
            finding = self._under_way[*key, context] = CachedResult()
            typed = finding.result = Typed(graph, arguments, context)
            try:
                with self._cells.finding(finding):
                    returned = _Flow(self, typed).run()
            finally:
                del self._under_way[*key, context]
            typed.is_under_way = False
            if typed.is_recursive:
                result.admit(returned)
            typed.result = result.latest if typed.is_recursive else returned
            self._keep(key, context, finding)
        self._cells.rely_on(finding)
        return finding

    def trial(self, typed: Typed, operation: Operation, kinds: tuple[Kind, ...]) -> InferenceResult:
        is_blind = not operation.takes_unbound and any(Refused() in members_of(k) for k in kinds)
        if is_blind or operation in self._passed_over:
            return InferenceResult(Refused())
        key = (operation, kinds)
        if (finding := self._known(key, typed.context)) is None:
            c = Code(self._unit, ir.Function(ir.Module(), _TRIAL, "f"), operation.place, True)
            c.graph, c.context = typed.graph, typed.context
            with self._cells.finding(finding := CachedResult()):
                finding.result = _outcome_of(c, operation, kinds)
            self._keep(key, typed.context, finding)
        self._cells.rely_on(finding)
        self._cells.current.uses_context |= finding.uses_context
        outcome: InferenceResult = finding.result
        return outcome


def _outcome_of(c: Code, operation: Operation, kinds: tuple[Kind, ...]) -> InferenceResult:
    try:
        value = operations.perform(c, operation, [any_value(kind) for kind in kinds])
    except Refusal as refusal:
        return InferenceResult(NEVER.kind, refusal=refusal.at(operation.place, operation))
    is_test = operation.tests and value.kind.python_type is bool
    return InferenceResult(value.kind, settled_bit(value.only) if is_test else None)


class _Flow:
    """One pass over a function, which follows its blocks until no variable's kind grows."""

    def __init__(self, inference: Inference, typed: Typed) -> None:
        self._typed = typed
        self._trial = functools.partial(inference.trial, typed)
        self._pending: list[int] = []
        self._results: list[Kind] = []

    def run(self) -> Kind:
        graph = self._typed.graph
        given = dict(zip(graph.parameters, self._typed.arguments, strict=True))
        unbound: Kinds = {name: Unbound(name.partition("#")[0]) for name in graph.start.live}
        self._reach(graph.start, unbound | given)
        while self._pending:
            self._follow(graph.blocks[heapq.heappop(self._pending)])
        return union_of(self._results)

    def _reach(self, block: BasicBlock, kinds: Kinds) -> None:
        before = self._typed.entries.get(block)
        if before is None:
            after = {name: kinds[name] for name in sorted(block.live)}
        else:
            after = {
                name: kind if kind == kinds[name] else union_of([kind, kinds[name]])
                for name, kind in before.items()
            }
        if after != before:
            self._typed.entries[block] = after
            if block.position not in self._pending:
                heapq.heappush(self._pending, block.position)

    def _follow(self, block: BasicBlock) -> None:
        kinds = dict(self._typed.entries[block])
        for operation in block.operations:
            if operation.handler is not None:
                self._reach(operation.handler, kinds)
            operands = tuple(kinds[name] for name in operation.variables)
            outcome = self._typed.outcomes[operation] = self._trial(operation, operands)
            if outcome.kind == NEVER.kind:
                return
            kinds[operation.target] = outcome.kind
        if block.exit is Exit.BRANCH:
            ways = self._typed.branches[block] = self._ways(operation, operands, outcome)
            for successor, narrowed in zip(block.successors, ways, strict=True):
                if narrowed is not None:
                    self._reach(successor, kinds | narrowed)
            return
        if block.exit is (Exit.YIELD if self._typed.graph.is_generator else Exit.RETURN):
            self._results.append(outcome.kind)
        for successor in block.successors:
            self._reach(successor, kinds)

    def _ways(
        self, test: Operation, kinds: tuple[Kind, ...], outcome: InferenceResult
    ) -> list[Kinds | None]:
        """A test of a value's type is tried for each of its members."""
        if outcome.answer is not None:
            return [{}, None] if outcome.answer else [None, {}]
        if not (kinds and isinstance(kinds[0], Union) and _is_type_test(test)):
            return [{}, {}]
        name, ways = test.variables[0], []
        outcomes = {each: self._trial(test, (each, *kinds[1:])) for each in kinds[0].members}
        for way in (True, False):
            left = [
                member
                for member, each in outcomes.items()
                if each.kind != NEVER.kind and each.answer in (way, None)
            ]
            ways.append({name: union_of(left)} if left else None)
        return ways


def _is_type_test(test: Operation) -> bool:
    callee = test.operands[0]
    is_call = test.rule is operations.call and isinstance(callee, KnownOperand)
    return test.rule in _TYPE_TESTS or (is_call and any(callee.value is f for f in _TESTERS))  # type: ignore[union-attr]


_TESTERS = (isinstance, hasattr, callable)
