"""Numbering the positions of a function, and making it able to seek one of them.

`@position` is a cell that tells where the function stands. `@seek` is an argument: the position to
go to, or 0 once the function is there. Until then it enters blocks, and skips all else.
"""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from covey.resumable.statements import ContextExit, StatementRewriter
from covey.resumable.syntax import HIDDEN, Block, Located, calls, expression, statements, suspends

ENDED, RETURNED, BROKE, CONTINUED, RAISED = range(5)
"""The ways in which a `finally` block is reached."""

IN_EXPRESSION = "in the middle of a statement. Give the call that saves a statement of its own"
IN_HANDLER = "where it handles an exception. Wait after the `except` or `finally` block instead"
_IN_PLACE = "at an `await` inside a comprehension or a target. Give it a statement of its own"

_JUMPS = {BROKE: "break", CONTINUED: "continue", RETURNED: "return result"}
_AWAIT = """
try:
    if seek: seek = 0; awaitable = run.reenter()
    else: position = NUMBER; awaitable = run.begin(VALUE)
    WAIT
finally:
    if not run.is_abandoned: awaited = awaitable = None
"""
_RECORD_EXCEPTION = """
try: BODY
except () if run.is_abandoned else run.BaseException: EXIT = WAY; raise
"""
_CALL = """
if seek: seek = 0; await run.pause; INSTEAD
else: position = NUMBER; CALL
"""


@dataclass(frozen=True)
class ResumePoint:
    """A place at which a function can stand."""

    line: int = 0
    is_await: bool = False
    obstacle: str | None = None
    """Why the function cannot be resumed here, if it never can."""
    exits: tuple[str, ...] = ()
    """The variables that tell how each `finally` block around it was reached."""


@dataclass
class _FinallyExits:
    exit: str
    jumps: set[int] = field(default_factory=set)


class Seeking:
    """Adds the positions to one function, whose statements `StatementRewriter` has rewritten."""

    def __init__(self, names: StatementRewriter) -> None:
        self.positions = [ResumePoint()]
        self._names = names
        self._around = ResumePoint()
        self._last_target = 0
        self._enclosing: list[_FinallyExits | None] = []  # None stands for a loop.

    def block(self, nodes: Block) -> Block:
        """Rewrite a block, which is entered only to run it or to seek a position inside it."""
        parts = []
        for node in nodes:
            before = self._last_target
            parts.append((node, self._statement(node), before, self._last_target))
        out: Block = []
        for node, block, before, last in parts:
            if before == self._last_target or before < last == self._last_target:
                out += block  # Nothing that can be sought comes after it.
            else:
                template = "if not seek: BLOCK" if before == last else "if seek <= LAST: BLOCK"
                out += statements(template, node, BLOCK=block, LAST=last)
        return out

    def _statement(self, node: ast.stmt) -> Block:
        match node:
            case ast.If() | ast.While():
                return self._branch(node)
            case ast.For():  # Only its header can have a call.
                mark = self._mark(node.iter)
                node.body, node.orelse = self._loop_body(node.body), self.block(node.orelse)
                return [*mark, node]
            case ast.Try() | ast.TryStar():
                return self._try(node)
            case ast.Expr(ast.Await() as wait) | ast.Assign([ast.Name()], ast.Await() as wait):
                number, value = self._position(node, is_await=True), wait.value
                wait.value = expression("awaitable", wait)
                return statements(_AWAIT, wait, NUMBER=number, VALUE=value, WAIT=[node])
            case ast.Break() | ast.Continue():
                return self._jump(node)
        if suspends(node) or not calls(node) or not _can_be_skipped(node):
            return self._mark(node) + (self._jump(node) if type(node) is ast.Return else [node])
        call: Block = [node]
        instead: Block = []
        if isinstance(node, ast.Return):
            call, instead = self._jump(node), self._jump(ast.copy_location(ast.Return(), node))
        return statements(_CALL, node, NUMBER=self._position(node), CALL=call, INSTEAD=instead)

    def _position(self, at: Located, is_await: bool = False, obstacle: str | None = None) -> int:
        obstacle = self._around.obstacle or obstacle
        self.positions.append(ResumePoint(at.lineno, is_await, obstacle, self._around.exits))
        if obstacle is None:
            self._last_target = len(self.positions) - 1
        return len(self.positions) - 1

    def _blocked(self, node: Located) -> int | None:
        """Return a position at which nothing resumes, if a state could be taken inside `node`."""
        if suspends(node):
            return self._position(node, obstacle=_IN_PLACE)
        return self._position(node, obstacle=IN_EXPRESSION) if calls(node) else None

    def _mark(self, node: Located) -> Block:
        number = self._blocked(node)
        return statements("position = NUMBER", node, NUMBER=number) if number else []

    def _marked(self, node: ast.expr) -> ast.expr:
        if number := self._blocked(node):
            return expression("(position := NUMBER) and VALUE", node, NUMBER=number, VALUE=node)
        return node

    def _branch(self, node: ast.If | ast.While) -> Block:
        node.test, before = self._marked(node.test), self._last_target
        node.body = self.block(node.body) if type(node) is ast.If else self._loop_body(node.body)
        last = self._last_target
        node.orelse = self.block(node.orelse)
        if self._last_target > before:
            template = "seek <= LAST if seek else TEST"
            node.test = expression(template, node.test, LAST=last, TEST=node.test)
        return [node]

    def _loop_body(self, nodes: Block) -> Block:
        self._enclosing.append(None)
        block = self.block(nodes)
        self._enclosing.pop()
        return block

    def _jump(self, node: ast.Return | ast.Break | ast.Continue) -> Block:
        """Record a jump for each `finally` block that it passes, so that seeking can repeat it."""
        way = {ast.Return: RETURNED, ast.Break: BROKE, ast.Continue: CONTINUED}[type(node)]
        records: Block = []
        for each in reversed(self._enclosing):
            if each is not None:
                each.jumps.add(way)
                records += statements("EXIT = WAY", node, EXIT=each.exit, WAY=way)
            elif way != RETURNED:
                break
        if records and isinstance(node, ast.Return):
            value = node.value or expression("None", node)
            self._names.variables.append(f"{HIDDEN}result")
            template = "result = VALUE; RECORDS; return result"
            return statements(template, node, VALUE=value, RECORDS=records)
        return [*records, node]

    @contextmanager
    def _inside(self, around: ResumePoint) -> Iterator[None]:
        outer, self._around = self._around, around
        yield
        self._around = outer

    def _try(self, node: ast.Try | ast.TryStar) -> Block:
        final, node.finalbody = node.finalbody, []
        if not (suspends(*final) or calls(*final)):
            body, final = self._try_except(node), self.block(final)
        else:
            pending = _FinallyExits(self._names.variable("exit"))
            self._enclosing.append(pending)
            body = self._try_except(node)
            self._enclosing.pop()
            template = "if seek <= LAST: BODY; EXIT = WAY"
            template += "".join(f"\nelif EXIT == {n}: {_JUMPS[n]}" for n in sorted(pending.jumps))
            last, name = self._last_target, pending.exit
            body = statements(template, node, LAST=last, BODY=body, EXIT=name, WAY=ENDED)
            if not isinstance(node, ContextExit):
                body = statements(_RECORD_EXCEPTION, node, BODY=body, EXIT=name, WAY=RAISED)
            with self._inside(replace(self._around, exits=(*self._around.exits, name))):
                final = self.block(final)
        if not final:
            return body
        template = "try: BODY\nfinally:\n    if not run.is_abandoned: FINAL"
        return statements(template, final[0], BODY=body, FINAL=final)

    def _try_except(self, node: ast.Try | ast.TryStar) -> Block:
        node.body = self.block(node.body)
        if not node.handlers:
            return node.body
        node.body = statements(
            "if seek <= LAST: BODY", node, LAST=self._last_target, BODY=node.body
        )
        with self._inside(replace(self._around, obstacle=IN_HANDLER)):
            for handler in node.handlers:
                kind = handler.type or expression("run.BaseException", node)
                template = "() if run.is_abandoned else KIND"
                handler.type = expression(template, kind, KIND=self._marked(kind))
                handler.body = self.block(handler.body)
        node.orelse = self.block(node.orelse)
        return [node]


def _can_be_skipped(node: ast.stmt) -> bool:
    """Tell whether the function can go on after this statement, if it did not come to its end."""
    match node:
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            return not name.startswith(HIDDEN)
    return isinstance(node, ast.Expr | ast.Assign | ast.AugAssign | ast.Return | ast.Assert)
