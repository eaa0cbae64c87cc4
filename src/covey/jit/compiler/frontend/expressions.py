"""Building the graph of expressions, other than calls and comprehensions."""

import ast
import contextlib
import inspect
import operator
import types
from collections.abc import Callable, Sequence
from typing import Any

from covey.jit.compiler import closures, displays, formatting, operations
from covey.jit.compiler.frontend.builder import Builder
from covey.jit.compiler.frontend.scopes import Scope
from covey.jit.compiler.graph import BasicBlock, Graph, KnownOperand, Operand
from covey.jit.inputs import Input
from covey.resumable.sources import nested_code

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
}
_SUSPENDS = "Compiled code has no coroutines. Start one from an interpreted system."
_UNSUPPORTED: dict[type, str] = {
    ast.With: "Compiled code has no `with`. Use `try` and `finally`.",
    ast.ClassDef: "Compiled code cannot define a class. Move it out of the function.",
    ast.TryStar: "Compiled code has no `except*`. Use `except`.",
    **dict.fromkeys((ast.Await, ast.AsyncFunctionDef, ast.AsyncFor, ast.AsyncWith), _SUSPENDS),
}
_LONGEST_KNOWN_TUPLE = 16
_HOLDERS = (ast.stmt, ast.match_case, ast.Lambda, ast.GeneratorExp)


class ExpressionBuilder(Builder):
    unsteady: frozenset[ast.AST] = frozenset()
    """The names whose variables a `:=` may change before their values have been used."""

    def graph_of(self, scope: Scope) -> Graph:
        raise NotImplementedError

    def unsupported(self, node: ast.AST) -> str:
        other = "Compiled code does not have this construct. Write it more plainly."
        return self.refuse(node, _UNSUPPORTED.get(type(node), other))

    def value(self, node: ast.expr) -> Operand:
        visit = getattr(self, f"_{type(node).__name__.lower()}", self.unsupported)
        result: Operand = visit(node)
        return result

    def collection(self, node: ast.expr) -> Operand:
        """Where it is only read, a tuple can stand for a list."""
        return self._tuple(node) if _is_plain_list(node) else self.value(node)

    def test(self, node: ast.expr, then: BasicBlock, otherwise: BasicBlock) -> None:
        """Branch on an expression, of which only the truth is used."""
        match node:
            case ast.UnaryOp(op=ast.Not()):
                self.test(node.operand, otherwise, then)
            case ast.BoolOp(values=[*firsts, last]):
                for each in firsts:
                    more = BasicBlock()
                    is_and = isinstance(node.op, ast.And)
                    self.test(each, *((more, otherwise) if is_and else (then, more)))
                    self.block = more
                self.test(last, then, otherwise)
            case ast.Compare(
                ast.NamedExpr() as left, [ast.Is() | ast.IsNot() as op], [ast.Constant() as right]
            ):
                operands = (self._walrus(left), KnownOperand(right.value))
                negate = isinstance(op, ast.IsNot)
                self.branch(
                    node,
                    self.emit(node, operations.is_same, *operands, negate=negate),
                    then,
                    otherwise,
                )
            case ast.Compare():
                last_test = self._comparisons(node, lambda t: self.require(node, t, otherwise))
                self.branch(node, last_test, then, otherwise)
            case ast.NamedExpr():
                self.branch(node, self._walrus(node), then, otherwise)
            case _:
                self.branch(node, self.value(node), then, otherwise)

    def holds(self, node: ast.expr, otherwise: BasicBlock) -> None:
        then = BasicBlock()
        self.test(node, then, otherwise)
        self.block = then

    def store_name(self, node: ast.AST, name: str, operand: Operand) -> None:
        if variable := self.variable(node, name):
            self.write(node, variable, operand)
        else:
            advice = "Keep what changes in a Resource or a Local."
            self.refuse(node, f"Compiled code cannot assign the outer variable {name}. {advice}")

    def _constant(self, node: ast.Constant) -> Operand:
        return KnownOperand(node.value)

    def _name(self, node: ast.Name) -> Operand:
        variable = self.variable(node, node.id)
        if variable is None:
            try:
                return KnownOperand(self.source.program.global_of(self.source.function, node.id))
            except NameError as error:
                return self.refuse(node, error)
        if variable.definition is not None:
            return self.closure(node, variable.definition)
        operand = self.read(node, variable)
        return self.once(node, operand) if node in self.unsteady else operand

    def _attribute(self, node: ast.Attribute) -> Operand:
        return self.attribute(node, self.value(node.value))

    def attribute(self, node: ast.Attribute, owner: Operand) -> Operand:
        if is_namespace(owner):
            assert isinstance(owner, KnownOperand)
            with contextlib.suppress(AttributeError):
                return KnownOperand(self.source.program.attribute_of(owner.value, node.attr))
        return self.emit(node, operations.attribute, owner, name=node.attr)

    def _unaryop(self, node: ast.UnaryOp) -> Operand:
        operand = self.value(node.operand)
        if isinstance(node.op, ast.Not):
            return self.emit(node, operations.negation, operand)
        function = OPERATORS[type(node.op)]
        return _folded(function, operand) or self.emit(
            node, operations.unary, operand, operator=function
        )

    def _binop(self, node: ast.BinOp) -> Operand:
        function = OPERATORS[type(node.op)]
        left, right = self.value(node.left), self.value(node.right)
        return _folded(function, left, right) or self.emit(
            node, operations.combine, left, right, operator=function
        )

    def _boolop(self, node: ast.BoolOp) -> Operand:
        result, done = self.shared(), BasicBlock()
        for each in node.values[:-1]:
            more = BasicBlock()
            self.assign(each, result, self.value(each))
            self.branch(each, result, *(more, done)[:: 1 if isinstance(node.op, ast.And) else -1])
            self.block = more
        self.assign(node, result, self.value(node.values[-1]))
        self.go_on_in(done)
        return result

    def _ifexp(self, node: ast.IfExp) -> Operand:
        result, otherwise, done = self.shared(), BasicBlock(), BasicBlock()
        self.holds(node.test, otherwise)
        self.assign(node, result, self.value(node.body))
        self.jump(done)
        self.block = otherwise
        self.assign(node, result, self.value(node.orelse))
        self.go_on_in(done)
        return result

    def _walrus(self, node: ast.NamedExpr) -> Operand:
        self.store_name(node.target, node.target.id, self.value(node.value))
        variable = self.variable(node.target, node.target.id)
        return self.read(node, variable) if variable else KnownOperand(None)

    def _namedexpr(self, node: ast.NamedExpr) -> Operand:
        return self.once(node, self._walrus(node))

    def _compare(self, node: ast.Compare) -> Operand:
        if len(node.ops) == 1:
            return self._comparisons(node, lambda _: None)
        result, done = self.shared(), BasicBlock()

        def go_on_if(test: Operand) -> None:
            self.assign(node, result, test)
            self.require(node, result, done)

        self.assign(node, result, self._comparisons(node, go_on_if))
        self.go_on_in(done)
        return result

    def _comparisons(self, node: ast.Compare, go_on_if: Callable[[Operand], None]) -> Operand:
        """Returns the last of a chain. `go_on_if` is called with each of the others."""
        left, test = self.value(node.left), None
        for op, written in zip(node.ops, node.comparators, strict=True):
            if test is not None:
                go_on_if(test)
            if type(op) in OPERATORS:
                right = self.value(written)
                test = self.emit(
                    node, operations.combine, left, right, operator=OPERATORS[type(op)]
                )
            elif isinstance(op, ast.Is | ast.IsNot):
                right, negate = self.value(written), isinstance(op, ast.IsNot)
                test = self.emit(node, operations.is_same, left, right, negate=negate)
            else:
                is_set = isinstance(written, ast.Set) and not any(map(is_starred, written.elts))
                if written is not node.comparators[-1]:
                    right = self.value(written)
                else:
                    right = self._tuple(written) if is_set else self.collection(written)
                test = self.emit(
                    node, operations.is_in, left, right, negate=isinstance(op, ast.NotIn)
                )
            left = right
        assert test is not None
        return test

    def spread(
        self, nodes: list[ast.expr], read: Callable[[ast.expr], Operand]
    ) -> tuple[list[Operand], list[bool]]:
        operands = []
        for at, each in enumerate(nodes):
            operands.append(read(each.value if isinstance(each, ast.Starred) else each))
            if is_starred(each) and _has_call(nodes[at + 1 :]):
                operands[-1] = self.emit(each, displays.as_it_is_now, operands[-1], cls=list)
        return operands, [*map(is_starred, nodes)]

    def _tuple(self, node: Any, read: Callable[[ast.expr], Operand] | None = None) -> Operand:
        items, starred = self.spread(node.elts, read or self.value)
        values = [each.value for each in items if isinstance(each, KnownOperand)]
        is_fixed = not any(starred) and not any(isinstance(each, Input) for each in values)
        if is_fixed and len(values) == len(items) <= _LONGEST_KNOWN_TUPLE:
            return KnownOperand(tuple(values))
        return self.emit(node, displays.of_tuple, *items, starred=starred)

    def _list(self, node: ast.List) -> Operand:
        items, starred = self.spread(node.elts, self.value)
        return self.emit(node, displays.of_list, *items, starred=starred)

    def _set(self, node: ast.Set) -> Operand:
        if frozen := self.frozen_set(node):
            return self.emit(node, displays.of_set, frozen, starred=[True])
        items, starred = self.spread(node.elts, self.value)
        return self.emit(node, displays.of_set, *items, starred=starred)

    def frozen_set(self, node: ast.expr, least: int = 3) -> KnownOperand | None:
        """CPython keeps a set of literals as a frozenset, whose order then shows."""
        with contextlib.suppress(ValueError, TypeError):
            if isinstance(node, ast.Set) and len(node.elts) >= least:
                wanted = sorted(map(repr, ast.literal_eval(node)))
                for code in nested_code(self.source.function.__code__):
                    for each in code.co_consts:
                        if isinstance(each, frozenset) and sorted(map(repr, each)) == wanted:
                            return KnownOperand(each)
        return None

    def _dict(self, node: ast.Dict) -> Operand:
        items = []
        for at, (key, value) in enumerate(zip(node.keys, node.values, strict=True)):
            items += [self.value(each) for each in (key, value) if each is not None]
            if key is None and _has_call([*node.keys[at + 1 :], *node.values[at + 1 :]]):
                items[-1] = self.emit(value, displays.as_it_is_now, items[-1], cls=dict)
        return self.emit(node, displays.of_dict, *items, starred=[k is None for k in node.keys])

    def _slice(self, node: ast.Slice) -> Operand:
        bounds = [
            self.value(b) if b else KnownOperand(None) for b in (node.lower, node.upper, node.step)
        ]
        return self.emit(node, displays.of_slice, *bounds)

    def _subscript(self, node: ast.Subscript) -> Operand:
        owner, index = self.collection(node.value), self.value(node.slice)
        if _is_plain_list(node.value):
            return self.emit(node, displays.item_of_list, owner, index)
        if isinstance(owner, KnownOperand) and isinstance(index, KnownOperand):
            with contextlib.suppress(LookupError):
                return KnownOperand(self.source.program.entry_of(owner.value, index.value))
        return self.emit(node, operations.item, owner, index)

    def _joinedstr(self, node: ast.JoinedStr) -> Operand:
        pieces = [self.value(each) for each in node.values]
        return pieces[0] if len(pieces) == 1 else self.emit(node, formatting.joined, *pieces)

    def _formattedvalue(self, node: ast.FormattedValue) -> Operand:
        value = self.value(node.value)
        spec = self.value(node.format_spec) if node.format_spec else KnownOperand("")
        conversion = chr(node.conversion) if node.conversion >= 0 else ""
        return self.emit(node.value, formatting.formatted, value, spec, conversion=conversion)

    def _lambda(self, node: ast.Lambda) -> Operand:
        return self.closure(node, self.source.scopes.of_node[node])

    def closure(self, node: ast.AST, scope: Scope) -> Operand:
        given = getattr(scope.node, "args", None)
        written = [*given.defaults, *filter(None, given.kw_defaults)] if given else []
        defaults = [self.value(each) for each in written]
        captured = [each.name for each in scope.captured]
        made = self.emit(
            node, closures.new_closure, *captured, *defaults, graph=self.graph_of(scope)
        )
        self.block.operations[-1].takes_unbound = True
        return made


def is_starred(node: ast.AST) -> bool:
    return isinstance(node, ast.Starred)


def _is_plain_list(node: ast.AST) -> bool:
    return isinstance(node, ast.List) and not any(map(is_starred, node.elts))


def _has_call(nodes: Sequence[ast.AST | None]) -> bool:
    return any(isinstance(each, ast.Call) for node in nodes if node for each in ast.walk(node))


def is_namespace(operand: Operand) -> bool:
    return isinstance(operand, KnownOperand) and (
        inspect.ismodule(operand.value) or inspect.isclass(operand.value)
    )


def _folded(function: Any, *operands: Operand) -> KnownOperand | None:
    """Arithmetic on constants is done here, so that `-1` and `2**63 - 1` are constants."""
    values = [each.value for each in operands if isinstance(each, KnownOperand)]
    if len(values) < len(operands):
        return None
    if function is operator.or_ and all(
        isinstance(v, type | types.UnionType | None) for v in values
    ):
        return None if values == [None, None] else KnownOperand(function(*values))
    if not all(type(each) in (int, float) for each in values):
        return None
    if function in (operator.pow, operator.lshift) and not abs(values[1]) < 2000:
        return None
    with contextlib.suppress(ArithmeticError, ValueError, TypeError):
        result = function(*values)
        return None if isinstance(result, complex) else KnownOperand(result)
    return None


def unsteady_names(function: ast.AST) -> frozenset[ast.AST]:
    """Those that share a statement with a `:=` of the same name."""
    found: set[ast.AST] = set()
    for holder in (each for each in ast.walk(function) if isinstance(each, _HOLDERS)):
        own = [each for each in ast.iter_child_nodes(holder) if isinstance(each, ast.expr)]
        nodes = [node for each in own for node in ast.walk(each)]
        assigned = {each.target.id for each in nodes if isinstance(each, ast.NamedExpr)}
        found.update(each for each in nodes if isinstance(each, ast.Name) and each.id in assigned)
    return frozenset(found)
