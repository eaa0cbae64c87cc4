"""Moving each `await` of an expression into a statement of its own, in Python's order.

`x = f(a, await b)` becomes `@1 = f; @2 = a; @3 = await b; x = @1(@2, @3)`.
"""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from covey.resumable.syntax import HIDDEN, Block, Located, expression, statements, suspends

_OPERANDS: dict[type[ast.AST], tuple[str, ...]] = {
    ast.Attribute: ("value",),
    ast.BinOp: ("left", "right"),
    ast.Call: ("func", "args", "keywords"),
    ast.Compare: ("left", "comparators"),
    ast.FormattedValue: ("value", "format_spec"),
    ast.JoinedStr: ("values",),
    ast.List: ("elts",),
    ast.NamedExpr: ("value",),
    ast.Raise: ("exc", "cause"),
    ast.Return: ("value",),
    ast.Set: ("elts",),
    ast.Slice: ("lower", "upper", "step"),
    ast.Starred: ("value",),
    ast.Subscript: ("value", "slice"),
    ast.Tuple: ("elts",),
    ast.UnaryOp: ("operand",),
    ast.keyword: ("value",),
}
"""The fields of the nodes that evaluate each of their operands once, from left to right."""

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class ExpressionRewriter:
    """Rewrites the expressions of one function. Its methods append statements to `out`."""

    def __init__(self) -> None:
        self.variables: list[str] = []
        """The hidden variables that were made, each of which needs a cell."""
        self._temporaries: list[str] = []

    def variable(self, purpose: str) -> str:
        """Make a hidden variable."""
        self.variables.append(f"{HIDDEN}{purpose}{len(self.variables)}")
        return self.variables[-1]

    def temporary(self, purpose: str = "value") -> str:
        """Make a hidden variable that is cleared when the current `scope` is left."""
        self._temporaries.append(self.variable(purpose))
        return self._temporaries[-1]

    @contextmanager
    def scope(self, at: Located, out: Block) -> Iterator[Block]:
        """Give a block after which its temporaries let go of their values, as a stack would."""
        outer, self._temporaries = self._temporaries, []
        block: Block = []
        yield block
        if self._temporaries:
            targets = " = ".join(name.removeprefix(HIDDEN) for name in self._temporaries)
            clear = statements(f"{targets} = None", at)
            block = statements("try: BLOCK\nfinally: CLEAR", at, BLOCK=block, CLEAR=clear)
        out += block
        self._temporaries = outer

    def keep(self, node: ast.expr, out: Block) -> ast.expr:
        """Evaluate an expression now, and return one that gives its value later."""
        if isinstance(node, ast.Constant):
            return node
        name = self.temporary()
        out += statements("NAME = VALUE", node, NAME=name, VALUE=node)
        return expression("NAME", node, NAME=name)

    def value(self, node: ast.expr, out: Block) -> ast.expr:
        """Return what is left to evaluate of an expression once its awaits are done."""
        if not suspends(node):
            return node
        match node:
            case ast.Await():
                node.value = self.value(node.value, out)
                return self.keep(node, out)
            case ast.BoolOp():
                return self._short_circuit(node, out)
            case ast.IfExp():
                test, name = self.condition(node.test, out), self.temporary()
                yes, no = self._assignment(name, node.body), self._assignment(name, node.orelse)
                out += statements("if TEST: YES\nelse: NO", node, TEST=test, YES=yes, NO=no)
                return expression("NAME", node, NAME=name)
            case ast.Compare() if suspends(*node.comparators[1:]):
                return self.value(self._unchained(node), out)
            case ast.Dict():
                return self._dictionary(node, out)
        if type(node) in _OPERANDS:
            self.operands(node, out)
            return node
        if isinstance(node, _Comprehension):
            node.generators[0].iter = self.value(node.generators[0].iter, out)
        # An await that is still inside runs as it is written, and cannot be resumed.
        return self.keep(node, out) if suspends(node) else node

    def condition(self, node: ast.expr, out: Block) -> ast.expr:
        """Like `value`, for an expression of which only the truth is used."""
        if not suspends(node):
            return node
        name = self.variable("test")
        with self.scope(node, out) as block:
            block += self._assignment(name, self._truth(node))
        return expression("NAME", node, NAME=name)

    def operands(self, node: ast.AST, out: Block) -> None:
        """Replace the operands of a node with what is left of them once their awaits are done."""
        fields = {field: getattr(node, field) for field in _OPERANDS[type(node)]}
        lists = {name: each if isinstance(each, list) else [each] for name, each in fields.items()}
        slots = [(row, i) for row in lists.values() for i, each in enumerate(row) if each]
        last = max((n for n, (row, i) in enumerate(slots) if suspends(row[i])), default=-1)
        for number, (row, index) in enumerate(slots[: last + 1]):
            operand = row[index]
            if isinstance(operand, ast.keyword):
                self.operands(operand, out)
            else:
                operand = self.value(operand, out)
            is_only_argument = row is lists.get("args") and len(row) == 1
            row[index] = operand if number == last else self._kept(operand, is_only_argument, out)
        for field, row in lists.items():
            setattr(node, field, row if isinstance(fields[field], list) else row[0])

    def _kept(self, node: Any, is_only_argument: bool, out: Block) -> Any:
        value: ast.expr
        match node:
            case ast.Starred() if not is_only_argument:  # Python unpacks that one at the call.
                value = expression("(*VALUE,)", node, VALUE=node.value)
            case ast.keyword(arg=None):
                value = expression("{**VALUE}", node.value, VALUE=node.value)
            case ast.Starred() | ast.keyword():
                value = node.value
            case ast.FormattedValue():
                text = self.keep(ast.copy_location(ast.JoinedStr([node]), node), out)
                return ast.copy_location(ast.FormattedValue(text, -1, None), node)
            case _:
                return self.keep(node, out)
        node.value = self.keep(value, out)
        return node

    def _assignment(self, name: str, node: ast.expr) -> Block:
        block: Block = []
        value = self.value(node, block)
        return block + statements("NAME = VALUE", node, NAME=name, VALUE=value)

    def _short_circuit(self, node: ast.BoolOp, out: Block) -> ast.expr:
        name = self.temporary()
        template = "if NAME: REST" if isinstance(node.op, ast.And) else "if not NAME: REST"
        first, *others = [self._assignment(name, each) for each in node.values]
        rest: Block = []
        for block in reversed(others):
            rest = statements(template, node, NAME=name, REST=block + rest)
        out += first + rest
        return expression("NAME", node, NAME=name)

    def _truth(self, node: ast.expr) -> ast.expr:
        """In a condition Python asks each operand for its truth once, so the answer is kept."""
        match node:
            case ast.BoolOp():
                node.values = [self._truth(each) for each in node.values]
            case ast.UnaryOp(op=ast.Not()):
                node.operand = self._truth(node.operand)
            case ast.IfExp():
                node.body, node.orelse = self._truth(node.body), self._truth(node.orelse)
            case ast.Compare() if suspends(*node.comparators[1:]):
                return self._truth(self._unchained(node))
            case _:
                return expression("not not VALUE", node, VALUE=node)
        return node

    def _unchained(self, node: ast.Compare) -> ast.expr:
        name = self.temporary()
        middle = expression("(NAME := VALUE)", node, NAME=name, VALUE=node.comparators[0])
        first = ast.Compare(node.left, node.ops[:1], [middle])
        rest = ast.Compare(expression("NAME", node, NAME=name), node.ops[1:], node.comparators[1:])
        first, rest = ast.copy_location(first, node), ast.copy_location(rest, node)
        return expression("FIRST and REST", node, FIRST=first, REST=rest)

    def _dictionary(self, node: ast.Dict, out: Block) -> ast.expr:
        items: list[Any] = []
        for key, value in zip(node.keys, node.values, strict=True):
            items += [key, value if key else ast.keyword(None, value)]
        self.operands(ast.Tuple(items, ast.Load()), out)
        node.keys = items[::2]
        node.values = [each.value if type(each) is ast.keyword else each for each in items[1::2]]
        return node
