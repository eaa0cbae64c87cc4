"""Adding operations, branches and loops to the graph of one function."""

import ast
import contextlib
import types
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from covey.jit.compiler import closures, operations
from covey.jit.compiler.frontend.scopes import Scope, Scopes, ScopeVariable
from covey.jit.compiler.graph import BasicBlock, Exit, Graph, KnownOperand, Operand, Operation
from covey.jit.program import KernelProgram
from covey.jit.refusal import SourceSpan


@dataclass
class FunctionSource:
    """What a function shares with those that are nested in it."""

    function: types.FunctionType
    program: KernelProgram
    scopes: Scopes
    graphs: dict[Scope, Graph] = field(default_factory=dict)


@dataclass
class LoopBlocks:
    begin: BasicBlock
    """It has the operation that begins the loop, and nothing else."""
    again: BasicBlock
    exhausted: BasicBlock
    done: BasicBlock


class Builder:
    """A temporary's name begins with `%`."""

    def __init__(self, source: FunctionSource, scope: Scope) -> None:
        self.source = source
        self.scope = scope
        self.start = self.block = BasicBlock()
        self.handler: BasicBlock | None = None
        self._temporaries = 0

    def place(self, node: Any) -> SourceSpan:
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return SourceSpan(self.source.function, node.lineno, node.col_offset, end)

    def temporary(self) -> str:
        self._temporaries += 1
        return f"%{self._temporaries}"

    def emit(self, node: ast.AST, rule: Callable[..., Any], *operands: Operand, **data: Any) -> str:
        """Returns the temporary that has the result. It may be read once."""
        target = self.temporary()
        self.block.operations.append(
            Operation(rule, operands, data, self.place(node), target, self.handler)
        )
        return target

    def refuse(self, node: ast.AST, reason: str | Exception) -> str:
        """The refusal is made only if the place can be reached."""
        return self.emit(node, operations.refuse, reason=reason)

    def producer(self, node: ast.AST, operand: Operand) -> Operation:
        """The block's last operation, which gives this value."""
        last = self.block.operations[-1] if self.block.operations else None
        if last is None or last.target != operand or not last.target.startswith("%"):
            self.emit(node, operations.same, operand)
        return self.block.operations[-1]

    def assign(self, node: ast.AST, name: str, operand: Operand) -> None:
        operation = self.producer(node, operand)
        operation.target, operation.keeps = name, True

    def shared(self) -> str:
        """A name for a value that is assigned or read more than once."""
        return "&" + self.temporary()

    def once(self, node: ast.AST, operand: Operand) -> Operand:
        """The value as it is now, for use later or more than once."""
        if isinstance(operand, KnownOperand):
            return operand
        name = self.shared()
        self.assign(node, name, operand)
        return name

    # The user's variables.

    def variable(self, node: ast.AST, name: str) -> ScopeVariable | None:
        return self.source.scopes.variables.get((node, name))

    def read(self, node: ast.AST, variable: ScopeVariable) -> Operand:
        if variable.is_boxed:
            return self.emit(node, closures.unbox, variable.name)
        return variable.name

    def write(self, node: ast.AST, variable: ScopeVariable, operand: Operand) -> None:
        if variable.is_boxed:
            self.emit(node, closures.put_in_box, variable.name, operand)
        else:
            self.assign(node, variable.name, operand)

    def make_boxes(
        self, node: ast.AST, variables: list[ScopeVariable], given: Container[str] = ()
    ) -> None:
        for variable in (each for each in variables if each.is_boxed):
            first = variable.name
            if first not in given:
                first = self.emit(node, operations.unbound, name=first.partition("#")[0])
            box = self.emit(node, closures.new_box, first)
            self.block.operations[-1].takes_unbound = True
            self.assign(node, variable.name, box)

    # Control flow. After a block has ended, operations go to one that nothing leads to.

    def _end(self, exit: Exit, *successors: BasicBlock) -> None:
        self.block.exit, self.block.successors = exit, successors
        self.block = BasicBlock()

    def jump(self, target: BasicBlock) -> None:
        self._end(Exit.JUMP, target)

    def go_on_in(self, block: BasicBlock) -> None:
        self.jump(block)
        self.block = block

    def branch(
        self, node: ast.AST, operand: Operand, then: BasicBlock, otherwise: BasicBlock
    ) -> None:
        self.producer(node, operand).tests = True
        self._end(Exit.BRANCH, then, otherwise)

    def require(self, node: ast.AST, operand: Operand, otherwise: BasicBlock) -> None:
        """Go on where it is true."""
        then = BasicBlock()
        self.branch(node, operand, then, otherwise)
        self.block = then

    def leave(self, node: ast.AST, operand: Operand) -> None:
        self.producer(node, operand).keeps = True
        self._end(Exit.RETURN)

    def suspend(self, node: ast.AST, operand: Operand) -> None:
        resumed = BasicBlock()
        self.producer(node, operand).keeps = True
        self._end(Exit.YIELD, resumed)
        self.block = resumed

    @contextlib.contextmanager
    def looping(self, node: ast.AST, iterable: Operand) -> Iterator[tuple[str, LoopBlocks]]:
        """Gives the item inside the loop. Afterwards the block is the one for its normal end."""
        blocks = LoopBlocks(BasicBlock(), BasicBlock(), BasicBlock(), BasicBlock())
        runs = BasicBlock()
        loop = self.shared()
        self.go_on_in(blocks.begin)
        self.producer(node, self.emit(node, operations.iterate, iterable)).target = loop
        self.go_on_in(runs)
        more = self.emit(node, operations.advance, loop, step="next_run")
        self.require(node, more, blocks.exhausted)
        self.go_on_in(blocks.again)
        run_ended = BasicBlock(successors=(runs,))
        self.require(node, self.emit(node, operations.advance, loop, step="has_row"), run_ended)
        yield self.emit(node, operations.advance, loop, step="take_row"), blocks
        self.jump(blocks.again)
        self.block = blocks.exhausted
