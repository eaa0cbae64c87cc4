"""Building the graph of statements."""

import ast
import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from covey.jit.compiler import exceptions, members, operations
from covey.jit.compiler.frontend.builder import FunctionSource, LoopBlocks
from covey.jit.compiler.frontend.expressions import OPERATORS, is_starred
from covey.jit.compiler.frontend.patterns import PatternBuilder
from covey.jit.compiler.frontend.scopes import Scope
from covey.jit.compiler.graph import BasicBlock, KnownOperand, Operand
from covey.jit.objects import is_library


@dataclass
class _FinallyBlock:
    statements: list[ast.stmt]
    handler: BasicBlock | None  # the one outside its `try`


class StatementBuilder(PatternBuilder):
    def __init__(self, source: FunctionSource, scope: Scope) -> None:
        super().__init__(source, scope)
        self.outermost_loops: list[LoopBlocks] = []
        self._around: list[LoopBlocks | _FinallyBlock] = []
        self._caught: list[str] = []

    def statements(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            getattr(self, f"_on_{type(node).__name__.lower()}", self.unsupported)(node)

    def _on_pass(self, node: ast.stmt) -> None:
        pass

    _on_global = _on_nonlocal = _on_pass

    def _on_expr(self, node: ast.Expr) -> None:
        if isinstance(operand := self.value(node.value), str):
            self.producer(node, operand)

    def _on_functiondef(self, node: ast.FunctionDef) -> None:
        variable = self.variable(node, node.name)
        if node.decorator_list:
            self.refuse(node.decorator_list[0], "Move a decorated function out of compiled code.")
        elif variable is None or variable.definition is None:
            self.store_name(node, node.name, self.closure(node, self.source.scopes.of_node[node]))

    def _on_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            if isinstance(node, ast.ImportFrom):
                module = None if node.level else sys.modules.get(node.module or "")
                found = getattr(module, alias.name, None)
            else:
                found = module = sys.modules.get(alias.name if alias.asname else name)
            if found is None or not is_library(module):
                self.refuse(node, "Compiled code cannot import this. Import it at the file's top.")
            self.store_name(alias, name, KnownOperand(found))

    _on_importfrom = _on_import

    # Assignments.

    def _on_assign(self, node: ast.Assign) -> None:
        operand = self.value(node.value)
        if len(node.targets) > 1:
            operand = self.once(node.value, operand)
        for target in node.targets:
            self.store(target, operand)

    def _on_annassign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.store(node.target, self.value(node.value))

    def store(self, target: ast.expr, operand: Operand) -> None:
        match target:
            case ast.Name():
                self.store_name(target, target.id, operand)
            case ast.Attribute():
                owner = self.value(target.value)
                self.emit(target, operations.set_attribute, owner, operand, name=target.attr)
            case ast.Subscript():
                owner, index = self.value(target.value), self.value(target.slice)
                self.emit(target, operations.set_item, owner, index, operand)
            case ast.Starred():
                self.store(target.value, operand)
            case ast.Tuple(elts=inner) | ast.List(elts=inner):
                stars = [at for at, each in enumerate(inner) if is_starred(each)]
                items = self.emit(target, operations.unpack, operand, count=len(inner), stars=stars)
                for position, each in enumerate(inner):
                    self.store(
                        each, self.emit(each, operations.item, items, KnownOperand(position))
                    )

    def _on_augassign(self, node: ast.AugAssign) -> None:
        def updated(old: Operand) -> Operand:
            function, value = OPERATORS[type(node.op)], self.value(node.value)
            return self.emit(node, operations.combine, old, value, operator=function, in_place=True)

        match target := node.target:
            case ast.Name():
                self.store(target, updated(self._name(target)))
            case ast.Attribute():
                owner = self.value(target.value)
                new = updated(self.emit(target, operations.attribute, owner, name=target.attr))
                self.emit(node, operations.set_attribute, owner, new, name=target.attr)
            case ast.Subscript():
                owner, index = self.value(target.value), self.value(target.slice)
                new = updated(self.emit(target, operations.item, owner, index))
                self.emit(node, operations.set_item, owner, index, new)

    def _unbind(self, node: ast.AST, name: str) -> None:
        self.store_name(node, name, self.emit(node, operations.unbound, name=name))
        self.block.operations[-1].takes_unbound = True

    def _on_delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                owner = self.value(target.value)
                self.emit(target, operations.delete_item, owner, self.value(target.slice))
            elif isinstance(target, ast.Name):
                self.producer(target, self._name(target))
                self._unbind(target, target.id)
            else:
                self.refuse(target, "Compiled `del` takes names and items. Assign None instead.")

    # Branches and loops.

    def _on_if(self, node: ast.If) -> None:
        otherwise, done = BasicBlock(), BasicBlock()
        self.holds(node.test, otherwise)
        self.statements(node.body)
        self.jump(done)
        self.block = otherwise
        self.statements(node.orelse)
        self.go_on_in(done)

    def _on_match(self, node: ast.Match) -> None:
        subject, done = self.once(node.subject, self.value(node.subject)), BasicBlock()
        for case in node.cases:
            failed = BasicBlock()
            self.match(case.pattern, subject, failed)
            if case.guard is not None:
                self.holds(case.guard, failed)
            self.statements(case.body)
            self.jump(done)
            self.block = failed
        self.go_on_in(done)

    @contextlib.contextmanager
    def _inside(self, construct: LoopBlocks | _FinallyBlock) -> Iterator[None]:
        self._around.append(construct)
        yield
        self._around.pop()

    def _on_while(self, node: ast.While) -> None:
        loop = LoopBlocks(self.block, BasicBlock(), BasicBlock(), BasicBlock())
        self.go_on_in(loop.again)
        self.holds(node.test, loop.exhausted)
        self.emit(node, operations.go_round)
        with self._inside(loop):
            self.statements(node.body)
        self.jump(loop.again)
        self.block = loop.exhausted
        self.statements(node.orelse)
        self.go_on_in(loop.done)

    def _on_for(self, node: ast.For) -> None:
        with self.looping(node.iter, self.iterable(node.iter)) as (item, loop):
            if not self._around and self.handler is None:
                self.outermost_loops.append(loop)
            self.store(node.target, item)
            with self._inside(loop):
                self.statements(node.body)
        self.statements(node.orelse)
        self.go_on_in(loop.done)

    def _leave_up_to(self, is_loop_wanted: bool) -> LoopBlocks | None:
        """Run each `finally` on the way out of the function, or of the innermost loop."""
        around, handler, loop = self._around, self.handler, None
        for position, each in reversed(list(enumerate(around))):
            if isinstance(each, _FinallyBlock):
                self._around, self.handler = around[:position], each.handler
                self.statements(each.statements)
            elif is_loop_wanted:
                loop = each
                break
        self._around, self.handler = around, handler
        return loop

    def _on_break(self, node: ast.Break | ast.Continue) -> None:
        loop = self._leave_up_to(True)
        assert loop is not None
        self.jump(loop.done if isinstance(node, ast.Break) else loop.again)

    _on_continue = _on_break

    def _on_return(self, node: ast.Return) -> None:
        operand = KnownOperand(None) if node.value is None else self.value(node.value)
        if any(isinstance(each, _FinallyBlock) for each in self._around):
            operand = self.once(node, operand)
            self._leave_up_to(False)
        self.leave(node, operand)

    def _yield(self, node: ast.Yield) -> Operand:
        self._give(node, KnownOperand(None) if node.value is None else self.value(node.value))
        return KnownOperand(None)

    def _yieldfrom(self, node: ast.YieldFrom) -> Operand:
        with self.looping(node, self.iterable(node.value)) as (item, _):
            self._give(node, item)
        body = [each for each in ast.walk(self.scope.node) if isinstance(each, ast.Expr)]
        if not any(each.value is node for each in body):
            return self.refuse(node, "Compiled `yield from` has no result. Yield that too.")
        return KnownOperand(None)

    def _give(self, node: ast.AST, operand: Operand) -> None:
        if any(isinstance(each, _FinallyBlock) for each in self._around):
            self.refuse(node, "Compiled code cannot yield in a `try` that has a `finally`.")
        self.suspend(node, operand)

    # Exceptions.

    def _on_try(self, node: ast.Try) -> None:
        if not node.finalbody:
            self._try_and_except(node)
            return
        outer, failed, done = self.handler, BasicBlock(), BasicBlock()
        self.handler = failed
        with self._inside(_FinallyBlock(node.finalbody, outer)):
            self._try_and_except(node)
        self.handler = outer
        self.statements(node.finalbody)
        self.jump(done)
        self.block = failed
        caught = self.once(node, self.emit(node, exceptions.catch))
        self._caught.append(str(caught))
        self.statements(node.finalbody)
        self._caught.pop()
        self.emit(node, exceptions.throw, caught, template=None)
        self.block = done

    def _try_and_except(self, node: ast.Try) -> None:
        outer, failed, done = self.handler, BasicBlock(), BasicBlock()
        self.handler = failed if node.handlers else outer
        self.statements(node.body)
        self.handler = outer
        self.statements(node.orelse)
        self.jump(done)
        self.block = failed
        caught = self.shared()
        self.assign(node, caught, self.emit(node, exceptions.catch))
        self._caught.append(caught)
        for clause in node.handlers:
            other = BasicBlock()
            classes = self.value(clause.type) if clause.type else KnownOperand(Exception)
            self.require(clause, self.emit(clause, exceptions.is_caught, caught, classes), other)
            if clause.name is not None:
                self.store_name(clause, clause.name, caught)
            self.statements(clause.body)
            if clause.name is not None:
                self._unbind(clause, clause.name)
            self.jump(done)
            self.block = other
        self._caught.pop()
        self.emit(node, exceptions.throw, caught, template=None)
        self.block = done

    def _on_assert(self, node: ast.Assert) -> None:
        if not sys.flags.optimize:
            failed, done = BasicBlock(), BasicBlock()
            self.test(node.test, done, failed)
            self.block = failed
            self._throw(node, KnownOperand(AssertionError), [node.msg] if node.msg else [])
            self.block = done

    def _on_raise(self, node: ast.Raise) -> None:
        if node.exc is None and self._caught:
            self.emit(node, exceptions.throw, self._caught[-1], template=None)
        elif node.exc is None or getattr(node.exc, "keywords", None):
            self.refuse(node, exceptions.HOW_TO_RAISE)
        elif isinstance(node.exc, ast.Call):
            self._throw(node, self.value(node.exc.func), node.exc.args)
        else:
            self._throw(node, self.value(node.exc), [])
        self.block = BasicBlock()

    def _throw(self, node: ast.stmt, kind: Operand, arguments: list[ast.expr]) -> None:
        """Python puts an f-string together, so that the kernel needs no code for it."""
        template, pieces = None, []
        if len(arguments) == 1 and isinstance(arguments[0], ast.JoinedStr):
            pieces, arguments = arguments[0].values, []
            template = "".join(_template(piece, arguments) for piece in pieces)
        fields = [each for each in pieces if isinstance(each, ast.FormattedValue)]
        in_repr = [each.value for each in fields if each.conversion in (ord("r"), ord("a"))]
        values: list[Operand] = []
        for each in arguments:
            value = self.value(each)
            values.append(self.emit(each, members.represented, value) if each in in_repr else value)
        self.emit(node, exceptions.throw, kind, *values, template=template)


def _template(piece: ast.expr, arguments: list[ast.expr]) -> str:
    """A piece of an f-string, for `str.format`."""
    if isinstance(piece, ast.Constant):
        return str(piece.value).replace("{", "{{").replace("}", "}}")
    assert isinstance(piece, ast.FormattedValue)
    arguments.append(piece.value)
    conversion = f"!{chr(piece.conversion)}" if piece.conversion >= 0 else ""
    spec = "".join(_template(each, arguments) for each in getattr(piece.format_spec, "values", ()))
    return f"{{{conversion}:{spec}}}"
