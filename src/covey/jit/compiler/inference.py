"""Numba's part: from bytecode to a control-flow graph in SSA form, with a kind for each variable.

This is the only module that imports Numba, and all that depends on its version is here.
"""

import functools
import types
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from numba.core import bytecode, errors, interpreter, ir, postproc, ssa, typed_passes, typeinfer
from numba.core import types as numba_types
from numba.core.typing import signature

from covey.ecs._core import MISSING
from covey.jit.compiler import operations
from covey.jit.compiler.constants import Static
from covey.jit.compiler.kinds import NEVER, Kind
from covey.jit.compiler.numbers import unify
from covey.jit.compiler.operations import Operation
from covey.jit.refusal import Place, Refusal

Resolver: TypeAlias = Callable[[Operation, tuple[Kind, ...]], Kind]


@dataclass(frozen=True)
class Instruction:
    """`action` is one of: argument, copy, call, forget, branch, jump and return."""

    action: str
    target: str = ""
    variables: tuple[str, ...] = ()
    detail: Any = None  # the argument's position, the Operation, or the labels to go to


@dataclass
class TypedFunction:
    blocks: dict[int, list[Instruction]]  # each comes after those that dominate it
    kinds: dict[str, Kind]
    result: Kind


class _Type(numba_types.Type):  # type: ignore[misc]
    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        super().__init__("kind")

    @property
    def key(self) -> Kind:
        return self.kind


class _Interpreter(interpreter.Interpreter):  # type: ignore[misc]
    def _remove_unused_temporaries(self) -> None:
        """Numba's version drops the temporary of `(name := value)` while it is still in use."""


class _Context:
    """The questions that Numba's inference asks. None of Numba's own answers is used."""

    def __init__(self, resolve: Resolver, place: Place) -> None:
        self._resolve = resolve
        # Numba calls `bool` on the condition of each branch.
        self._test = Operation(operations.test, (MISSING,), place)

    def resolve_value_type(self, value: Any) -> _Type:
        return _Type(Static(self._test if value is bool else value))

    resolve_value_type_prefer_literal = resolve_value_type

    def resolve_function_type(self, function: _Type, arguments: Sequence[_Type], _: Any) -> Any:
        assert isinstance(function.kind, Static)
        try:
            result = self._resolve(function.kind.target, tuple(each.kind for each in arguments))
        except Refusal:
            result = NEVER.kind  # The kinds are not final. If they stay so, it is refused again.
        return signature(_Type(result), *arguments)

    def unify_pairs(self, first: _Type, second: _Type) -> _Type:
        return first if first == second else _Type(unify(first.kind, second.kind))


def infer(
    function: types.FunctionType, arguments: Sequence[Kind], resolve: Resolver, place: Place
) -> TypedFunction:
    """Raises the Refusal of the first operation that cannot be compiled for these arguments."""
    identity = bytecode.FunctionIdentity.from_function(function)
    with warnings.catch_warnings(action="ignore"):
        graph = _Interpreter(identity).interpret(bytecode.ByteCode(identity))
        _check_definitions(graph)
        postproc.PostProcessor(graph).run()
        graph = ssa.reconstruct_ssa(graph)
        inferer = typeinfer.TypeInferer(
            _Context(resolve, place), graph, errors.WarningsFixer(errors.NumbaWarning)
        )
        for position, (name, kind) in enumerate(zip(graph.arg_names, arguments, strict=True)):
            inferer.seed_argument(name, position, _Type(kind))
        inferer.build_constraint()
        inferer.propagate()
        graph = typed_passes.PreLowerStripPhis()._strip_phi_nodes(graph)
        postproc.PostProcessor(graph).run(emit_dels=True)
    kinds = {name: each.type.kind for name, each in inferer.typevars.items() if each.defined}
    order = list(_in_order(graph.blocks))
    blocks = {
        label: [i for each in graph.blocks[label].body if (i := _read(each, kinds))]
        for label in order
    }
    instructions = [each for block in blocks.values() for each in block]
    calls = [each for each in instructions if each.action == "call"]
    for call in sorted(calls, key=lambda each: each.detail.place.line):
        resolve(call.detail, tuple(kinds.get(name, NEVER.kind) for name in call.variables))
    results = [
        kinds.get(each.variables[0], NEVER.kind) for each in instructions if each.action == "return"
    ]
    return TypedFunction(blocks, kinds, functools.reduce(unify, results, NEVER.kind))


def _check_definitions(graph: Any) -> None:
    """A variable that nothing assigns would quietly read as zero."""
    statements = [each for block in graph.blocks.values() for each in block.body]
    assigned = {each.target.name for each in statements if isinstance(each, ir.Assign)}
    lost = {variable.name for each in statements for variable in each.list_vars()} - assigned
    if lost:
        raise SystemError(f"Numba lost the definition of {lost}. This is a fault in Covey.")


def _in_order(blocks: dict[int, Any]) -> Iterator[int]:
    """Any order of discovery reaches a block only through those that dominate it."""
    seen, pending = set(), [min(blocks)]
    while pending:
        label = pending.pop()
        if label not in seen:
            seen.add(label)
            yield label
            pending += reversed(blocks[label].terminator.get_targets())


def _read(statement: Any, kinds: dict[str, Kind]) -> Instruction | None:
    match statement:
        case ir.Del():
            return Instruction("forget", statement.value)
        case ir.Jump():
            return Instruction("jump", detail=statement.target)
        case ir.Branch():
            return Instruction(
                "branch", "", (statement.cond.name,), (statement.truebr, statement.falsebr)
            )
        case ir.Return():
            return Instruction("return", "", (statement.value.name,))
    target, value = statement.target.name, statement.value
    if isinstance(value, ir.Arg):
        return Instruction("argument", target, detail=value.index)
    if isinstance(value, ir.Var):
        return Instruction("copy", target, (value.name,))
    if isinstance(value, ir.Expr) and value.op == "cast":
        return Instruction("copy", target, (value.value.name,))
    if isinstance(value, ir.Expr) and value.op == "call":
        callee = kinds[value.func.name]
        assert isinstance(callee, Static)
        return Instruction("call", target, tuple(each.name for each in value.args), callee.target)
    # What is left loads an Operation, or fills a temporary on a path that never reads it.
    return None
