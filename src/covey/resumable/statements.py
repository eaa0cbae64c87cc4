"""Rewriting a function's statements so that nothing lies on Python's stack across an `await`.

What comes out has its awaits in statements of their own, and has them only inside `if`, `while`
and `try`. Iterators, context managers and subjects of `match` are in hidden variables.
"""

import ast
import copy

from covey.resumable.expressions import ExpressionRewriter
from covey.resumable.syntax import HIDDEN, Block, calls, expression, statements, suspends

_FOR = """
while (item := run.next(ITERATOR, run)) is not run: BODY
else: ITERATOR = None; ELSE
"""
_ASYNC_NEXT = """
try: item = await run.anext(ITERATOR)
except run.StopAsyncIteration: ITERATOR = None
"""
_WHILE = """
while True:
    BEFORE
    IS_OVER = not TEST
    if IS_OVER: break
    BODY
if IS_OVER: ELSE
"""
_WITH = """
try:
    MANAGER = VALUE
    item = {wait} run.enter(MANAGER, {is_async})
except run.BaseException:
    MANAGER = None
    raise
RAISED = False
try:
    try: BODY
    except run.BaseException:
        RAISED = True
        if not {wait} run.exit(MANAGER, {is_async}, True): raise
finally:
    try:
        if not RAISED: {wait} run.exit(MANAGER, {is_async}, False)
    finally: MANAGER = None
"""


class ContextExit(ast.Try):
    """The `try` that stands for a `with`. Its `finally` does nothing after an exception."""


class StatementRewriter(ExpressionRewriter):
    """Rewrites the statements of one function."""

    def block(self, nodes: Block) -> Block:
        """Return the statements that do what `nodes` do. The nodes are changed on the way."""
        out: Block = []
        for node in nodes:
            self._statement(node, out)
        return out

    def _statement(self, node: ast.stmt, out: Block) -> None:
        match node:
            case ast.AnnAssign(value=None) | ast.Nonlocal():
                out += statements("pass", node)
            case ast.AnnAssign(value=ast.expr() as value):  # A nonlocal cannot be annotated.
                self._statement(ast.copy_location(ast.Assign([node.target], value), node), out)
            case ast.While() if suspends(node.test):
                before: Block = []
                test = self.condition(node.test, before)
                out += self._while(before, test, self.block(node.body), node)
            case ast.For() if not (suspends(node) or calls(node.target, *node.body, *node.orelse)):
                node.body, node.orelse = self.block(node.body), self.block(node.orelse)
                out.append(node)
            case ast.If() | ast.While():
                node.test = self.condition(node.test, out)
                node.body, node.orelse = self.block(node.body), self.block(node.orelse)
                out.append(node)
            case ast.For() | ast.AsyncFor():
                with self.scope(node, out) as block:
                    self._for(node, block)
            case ast.With() | ast.AsyncWith():
                self._with(node, out)
            case ast.Try() | ast.TryStar():
                node.body = self.block(node.body)
                for handler in node.handlers:
                    self._handler(handler, node)
                node.orelse, node.finalbody = self.block(node.orelse), self.block(node.finalbody)
                out.append(node)
            case ast.Match():
                self._match(node, out)
            case _ if suspends(node):
                with self.scope(node, out) as block:
                    self._simple(node, block)
            case _:
                out.append(node)

    def _simple(self, node: ast.stmt, out: Block) -> None:
        match node:
            case ast.Expr(ast.Await() as wait) | ast.Assign([ast.Name()], ast.Await() as wait):
                wait.value = self.value(wait.value, out)
            case ast.Assign() if suspends(*node.targets):
                value = self.keep(self.value(node.value, out), out)
                for target in node.targets:
                    if isinstance(target, ast.Attribute | ast.Subscript):
                        self.operands(target, out)
                    out += statements("TARGET = VALUE", node, TARGET=target, VALUE=value)
                return
            case ast.Expr() | ast.Assign():
                node.value = self.value(node.value, out)
            case ast.Return() | ast.Raise():
                self.operands(node, out)
            case ast.AugAssign():
                return self._augmented(node, out)
            case ast.Assert():
                check: Block = []
                fail: Block = []
                test, node.test = self.condition(node.test, check), expression("False", node)
                node.msg = node.msg and self.value(node.msg, fail)
                check += statements("if not TEST: FAIL", node, TEST=test, FAIL=[*fail, node])
                out += statements("if DEBUG: CHECK", node, DEBUG="__debug__", CHECK=check)
                return
        out.append(node)

    def _augmented(self, node: ast.AugAssign, out: Block) -> None:
        target = node.target
        if not isinstance(target, ast.Name):
            target.value = self.keep(self.value(target.value, out), out)
        if isinstance(target, ast.Subscript):
            target.slice = self.keep(self.value(target.slice, out), out)
        old, name = copy.copy(target), self.temporary()
        old.ctx = ast.Load()
        out += statements("NAME = OLD", node, NAME=name, OLD=old)
        node.target = ast.copy_location(ast.Name(name, ast.Store()), node)
        node.value = self.value(node.value, out)
        out += [node, *statements("TARGET = NAME", node, TARGET=target, NAME=name)]

    def _handler(self, handler: ast.ExceptHandler, at: ast.stmt) -> None:
        if handler.name and suspends(handler):
            # Python would unbind the name even when the coroutine is abandoned.
            template = "NAME = caught\ntry: BODY\nfinally: NAME = None; del NAME"
            handler.body = statements(template, at, NAME=handler.name, BODY=handler.body)
            handler.name = f"{HIDDEN}caught"
        handler.body = self.block(handler.body)

    def _while(
        self, before: Block, test: ast.expr, body: Block, node: ast.While | ast.AsyncFor
    ) -> Block:
        is_over, orelse = self.variable("test"), self.block(node.orelse)
        return statements(
            _WHILE, node, BEFORE=before, TEST=test, IS_OVER=is_over, BODY=body, ELSE=orelse
        )

    def _for(self, node: ast.For | ast.AsyncFor, out: Block) -> None:
        iterator, at = self.temporary("iterator"), node.iter
        begin = "NAME = run.iter(ALL)" if isinstance(node, ast.For) else "NAME = run.aiter(ALL)"
        out += self.block(statements(begin, at, NAME=iterator, ALL=node.iter))
        take = statements("TARGET = item; item = None", node.target, TARGET=node.target)
        body = self.block(take + node.body)
        if isinstance(node, ast.For):
            out += statements(_FOR, at, ITERATOR=iterator, BODY=body, ELSE=self.block(node.orelse))
        else:
            test = expression("ITERATOR is not None", at, ITERATOR=iterator)
            out += self._while(statements(_ASYNC_NEXT, at, ITERATOR=iterator), test, body, node)

    def _with(self, node: ast.With | ast.AsyncWith, out: Block) -> None:
        item, is_async = node.items.pop(0), isinstance(node, ast.AsyncWith)
        at = item.context_expr
        manager, has_raised = self.variable("manager"), self.variable("has_raised")
        body = statements("item = None", at) + ([node] if node.items else node.body)
        if item.optional_vars:
            body = statements("TARGET = item", at, TARGET=item.optional_vars) + body
        template = _WITH.format(wait="await" if is_async else "", is_async=is_async)
        block = statements(template, at, MANAGER=manager, VALUE=at, RAISED=has_raised, BODY=body)
        last = block.pop()
        assert isinstance(last, ast.Try)
        block.append(ast.copy_location(ContextExit(last.body, [], [], last.finalbody), last))
        out += self.block(block)

    def _match(self, node: ast.Match, out: Block) -> None:
        """The case is chosen first, so that its body is not inside the `match`."""
        chosen, at = self.variable("case"), node.subject
        with self.scope(node, out) as block:
            subject = self.temporary("subject")
            template = "SUBJECT = VALUE; CHOSEN = 0"
            block += self.block(statements(template, at, SUBJECT=subject, VALUE=at, CHOSEN=chosen))
            for number, case in enumerate(node.cases, 1):
                choose = statements("CHOSEN = NUMBER", at, CHOSEN=chosen, NUMBER=number)
                cases = [ast.match_case(case.pattern, None, choose)]
                one = ast.copy_location(ast.Match(expression("NAME", at, NAME=subject), cases), at)
                block += statements("if not CHOSEN: MATCH", at, CHOSEN=chosen, MATCH=[one])
                if guard := case.guard:
                    template = "if CHOSEN == NUMBER and not GUARD: CHOSEN = 0"
                    check = statements(template, guard, CHOSEN=chosen, NUMBER=number, GUARD=guard)
                    block += self.block(check)
        for number, case in enumerate(node.cases, 1):
            template, body = "if CHOSEN == NUMBER: BODY", self.block(case.body)
            out += statements(template, at, CHOSEN=chosen, NUMBER=number, BODY=body)
