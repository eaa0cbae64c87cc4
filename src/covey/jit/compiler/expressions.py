"""Rewriting expressions into calls of Operations, and refusing those that cannot be compiled."""

import ast
import contextlib
import math
import operator
import types
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from covey.ecs._core import MISSING, Record
from covey.jit.compiler import operations
from covey.jit.compiler.kinds import Value
from covey.jit.compiler.operations import Operation
from covey.jit.refusal import NOWHERE, Place, Refusal
from covey.jit.sources import global_value

OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.MatMult: operator.matmul,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
}
# With more than 30, Python passes arguments in a list, which inference cannot follow.
_MOST_ARGUMENTS = 24
_COMPREHENSION = (
    "Compiled code has no comprehensions, and generator expressions only in sum, min, max, any "
    "and all. Write a for loop."
)
_NESTED = "Compiled code cannot define functions or classes. Move this one out of the function."
_SUSPENDS = "Compiled code has no generators or coroutines. Pass the helper what it needs to loop."
_TRY = "Compiled code cannot catch exceptions. Check beforehand, as with query.get(entity)."
_GLOBAL = "Compiled code cannot assign outer variables. Keep what changes in a Resource or a Local."
_IMPORT = "Compiled code cannot import. Move the import to the top of the file."
UNSUPPORTED: dict[type, str] = {
    ast.List: "Compiled code has no lists. Use a tuple, or an array such as np.zeros(8).",
    ast.Dict: "Compiled code cannot make a dict. It can read one that is a module's constant.",
    ast.Set: "Compiled code cannot make a set. Use a tuple or an array.",
    ast.JoinedStr: "Compiled code builds strings only in `raise` and `assert`.",
    ast.With: "Compiled code has no `with`. Move it to an interpreted system.",
    ast.Delete: "Compiled code has no `del`. Leave it out.",
    ast.Starred: "Compiled code cannot unpack into a starred name. Name each item.",
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), _COMPREHENSION),
    **dict.fromkeys((ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), _NESTED),
    **dict.fromkeys((ast.Yield, ast.YieldFrom, ast.Await), _SUSPENDS),
    **dict.fromkeys((ast.Try, ast.TryStar), _TRY),
    **dict.fromkeys((ast.Global, ast.Nonlocal), _GLOBAL),
    **dict.fromkeys((ast.Import, ast.ImportFrom), _IMPORT),
}


@dataclass(frozen=True)
class Known:
    """An expression whose value was found while compiling."""

    value: Any


Operand: TypeAlias = ast.expr | Known


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def local_name(name: str) -> str:
    return f"v_{name}"


class Expressions:
    def __init__(self, function: types.FunctionType) -> None:
        self.function = function
        self.locals = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
        self.operations: dict[str, Operation] = {}
        self._temporaries = 0

    def place(self, node: Any) -> Place:
        if node is None:
            return Place(self.function, NOWHERE)
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return Place(self.function, node.lineno, node.col_offset, end)

    def refuse(self, node: ast.AST, reason: str | Exception | None = None) -> Refusal:
        reason = reason or UNSUPPORTED.get(
            type(node), "Compiled code does not have this construct. Write it more plainly."
        )
        return Refusal(reason, self.place(node))

    def temporary(self) -> str:
        self._temporaries += 1
        return f"t_{self._temporaries}"

    def operation(
        self, node: ast.AST | None, rule: Callable[..., Value], *operands: Operand, **data: Any
    ) -> ast.expr:
        if sum(not isinstance(each, Known) for each in operands) > _MOST_ARGUMENTS:
            groups = [
                self.operation(node, operations.group, *operands[at : at + _MOST_ARGUMENTS])
                for at in range(0, len(operands), _MOST_ARGUMENTS)
            ]
            return self.operation(node, operations.ungroup, *groups, then=partial(rule, **data))
        name = f"operation_{len(self.operations)}"
        fixed = tuple(each.value if isinstance(each, Known) else MISSING for each in operands)
        self.operations[name] = Operation(partial(rule, **data), fixed, self.place(node))
        return ast.Call(load(name), [each for each in operands if not isinstance(each, Known)], [])

    def kept(self, node: ast.AST, operand: Operand) -> ast.expr:
        """An expression for a value that is to be stored or returned."""
        return self.operation(node, operations.keep, operand)

    def value(self, node: ast.expr) -> ast.expr:
        return self.kept(node, self.operand(node))

    def test(self, node: ast.expr) -> ast.expr:
        """An expression of which only the truth is used."""
        if isinstance(node, ast.BoolOp):
            return ast.BoolOp(node.op, [self.test(each) for each in node.values])
        return self.operation(node, operations.test, self.operand(node))

    def operand(self, node: ast.expr) -> Operand:
        visit = getattr(self, f"_{type(node).__name__.lower()}", None)
        if visit is None:
            raise self.refuse(node)
        result: Operand = visit(node)
        return result

    def collection(self, node: ast.expr) -> Operand:
        """Where it is only read, a list can stand for a tuple."""
        return self._tuple(node) if isinstance(node, ast.List) else self.operand(node)

    def _constant(self, node: ast.Constant) -> Operand:
        return Known(node.value)

    def _name(self, node: ast.Name) -> Operand:
        if node.id in self.locals:
            return load(local_name(node.id))
        try:
            return Known(global_value(self.function, node.id))
        except NameError as error:
            raise self.refuse(node, error) from None

    def _attribute(self, node: ast.Attribute) -> Operand:
        owner = self.operand(node.value)
        if isinstance(owner, Known) and not isinstance(owner.value, (Record, np.ndarray)):
            with contextlib.suppress(AttributeError):
                return Known(getattr(owner.value, node.attr))
        return self.operation(node, operations.attribute, owner, name=node.attr)

    def _folded(self, function: Any, *operands: Operand) -> Known | None:
        """Arithmetic on constants is done here, so that `-1` and `2**63 - 1` are constants."""
        values = [each.value for each in operands if isinstance(each, Known)]
        if len(values) < len(operands) or not all(type(each) in (int, float) for each in values):
            return None
        if function in (operator.pow, operator.lshift) and not abs(values[1]) < 2000:
            return None
        with contextlib.suppress(ArithmeticError, ValueError, TypeError):
            result = function(*values)
            return None if isinstance(result, complex) else Known(result)
        return None

    def _unaryop(self, node: ast.UnaryOp) -> Operand:
        function = OPERATORS[type(node.op)]
        operand = (
            self.test(node.operand) if function is operator.not_ else self.operand(node.operand)
        )
        return self._folded(function, operand) or self.operation(
            node, operations.unary, operand, operator=function
        )

    def _binop(self, node: ast.BinOp) -> Operand:
        function, left, right = (
            OPERATORS[type(node.op)],
            self.operand(node.left),
            self.operand(node.right),
        )
        return self._folded(function, left, right) or self.operation(
            node, operations.combine, left, right, operator=function
        )

    def _boolop(self, node: ast.BoolOp) -> Operand:
        return ast.BoolOp(node.op, [self.value(each) for each in node.values])

    def _ifexp(self, node: ast.IfExp) -> Operand:
        return ast.IfExp(self.test(node.test), self.value(node.body), self.value(node.orelse))

    def _namedexpr(self, node: ast.NamedExpr) -> Operand:
        return ast.NamedExpr(
            ast.Name(local_name(node.target.id), ast.Store()), self.value(node.value)
        )

    def _compare(self, node: ast.Compare) -> Operand:
        tests, left = [], self.operand(node.left)
        for position, (op, written) in enumerate(zip(node.ops, node.comparators, strict=True)):
            is_membership = isinstance(op, (ast.In, ast.NotIn))
            is_literal = is_membership and isinstance(written, (ast.List, ast.Set))
            right = again = self._tuple(written) if is_literal else self.operand(written)
            if position < len(node.ops) - 1 and not isinstance(right, Known):
                again = load(self.temporary())
                right = ast.NamedExpr(ast.Name(again.id, ast.Store()), right)
            if type(op) in OPERATORS:
                tests.append(
                    self.operation(
                        node, operations.combine, left, right, operator=OPERATORS[type(op)]
                    )
                )
            else:
                rule = operations.is_in if is_membership else operations.is_same
                tests.append(
                    self.operation(
                        node, rule, left, right, negate=isinstance(op, (ast.NotIn, ast.IsNot))
                    )
                )
            left = again
        return tests[0] if len(tests) == 1 else ast.BoolOp(ast.And(), tests)

    def _spread(
        self, nodes: list[ast.expr], read: Callable[[ast.expr], Operand]
    ) -> tuple[list[Operand], list[bool]]:
        operands = [read(each.value if isinstance(each, ast.Starred) else each) for each in nodes]
        return operands, [isinstance(each, ast.Starred) for each in nodes]

    def _tuple(self, node: Any) -> Operand:
        items, starred = self._spread(node.elts, self.operand)
        return self.operation(node, operations.display, *items, starred=starred)

    def _slice(self, node: ast.Slice) -> Operand:
        if node.lower or node.upper or node.step:
            raise self.refuse(
                node, "Compiled code has no slices, other than in `array[:] = value`. Use a loop."
            )
        return Known(slice(None))

    def subscripts(self, node: ast.expr) -> list[Operand]:
        """`a[i][j]` as a, i and j."""
        if not isinstance(node, ast.Subscript):
            return [self.collection(node)]
        return [*self.subscripts(node.value), self.operand(node.slice)]

    def _subscript(self, node: ast.Subscript) -> Operand:
        return self.operation(node, operations.item, *self.subscripts(node))

    def _call(self, node: ast.Call) -> Operand:
        names = [each.arg for each in node.keywords]
        if None in names:
            raise self.refuse(node, "Compiled code cannot pass **keywords. Name each argument.")
        method = node.func.attr if isinstance(node.func, ast.Attribute) else None
        target = self.operand(
            node.func.value if isinstance(node.func, ast.Attribute) else node.func
        )
        callee = target.value if isinstance(target, Known) else None
        takes_lists = callee is np or any(
            callee is each
            for each in (
                np.array,
                sum,
                min,
                max,
                any,
                all,
                len,
                math.dist,
                enumerate,
                zip,
                reversed,
            )
        )
        try:
            positional, starred = self._spread(
                node.args, self.collection if takes_lists else self.operand
            )
        except Refusal:
            if callee is print:  # Its f-string is not what the user needs to hear about.
                return self.operation(
                    node, operations.call, target, method=None, starred=[], names=[]
                )
            raise
        named = [self.operand(each.value) for each in node.keywords]
        return self.operation(
            node,
            operations.call,
            target,
            *positional,
            *named,
            method=method,
            starred=starred,
            names=names,
        )
