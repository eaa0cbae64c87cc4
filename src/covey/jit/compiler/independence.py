"""Whether the rows of a loop are independent, so that threads can share them.

The variables are judged from the source, and memory from the `Effects` of the code that is written.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

# The components that a query's entities all have, and those that they all lack.
Origin = tuple[frozenset[Any], frozenset[Any]]
ANYWHERE: Origin = (frozenset(), frozenset())


@dataclass
class Effects:
    """What code does to memory that outlasts one iteration. Memory is known by its alias tag."""

    writes: set[object] = field(default_factory=set)
    """In the loop's own row."""
    reads: set[tuple[object, Origin]] = field(default_factory=set)
    """In any other."""
    is_ordered: bool = False
    """It writes elsewhere, spawns, or consumes, so the order of the rows matters."""
    may_fail: bool = False
    """It can raise, other than for Ctrl-C or for a lack of memory."""

    def include(self, other: "Effects") -> None:
        self.writes |= other.writes
        self.reads |= other.reads
        self.is_ordered |= other.is_ordered
        self.may_fail |= other.may_fail

    def leave_rows_independent(self, origin: Origin) -> bool:
        present, absent = origin
        return not self.is_ordered and not any(
            tag in self.writes and present.isdisjoint(lacked) and absent.isdisjoint(had)
            for tag, (had, lacked) in self.reads
        )


def separable_loops(body: list[ast.stmt], parameters: Sequence[str]) -> dict[ast.For, list[str]]:
    """The loops over a parameter that carry no variable, each with the variables that it uses."""
    found: dict[ast.For, list[str]] = {}
    variables = _stored(body) | set(parameters)

    def search(block: list[ast.stmt], assigned: set[str], after: list[ast.stmt]) -> None:
        for at, node in enumerate(block):
            rest = block[at + 1 :] + after
            if isinstance(node, ast.If):
                search(node.body, assigned, rest)
                search(node.orelse, assigned, rest)
            elif isinstance(node, ast.For) and _has_plain_shape(node, parameters):
                own = _stored([node])
                used = _read_first([ast.Assign([node.target], ast.Constant(None)), *node.body])
                if own.isdisjoint(used | _read_first(rest)) and used & variables <= assigned:
                    found[node] = sorted(used & variables)
            assigned = _Flow().block([node], assigned)

    search(body, set(parameters), [])
    return found


def _has_plain_shape(loop: ast.For, parameters: Sequence[str]) -> bool:
    is_over_parameter = isinstance(loop.iter, ast.Name) and loop.iter.id in parameters
    returns = any(isinstance(each, ast.Return) for each in ast.walk(loop))
    return is_over_parameter and not (loop.orelse or returns or any(_breaks(loop.body)))


def _breaks(nodes: Sequence[ast.AST]) -> Iterator[ast.Break]:
    """Those that leave the loop whose body this is."""
    for node in nodes:
        if isinstance(node, ast.Break):
            yield node
        is_loop = isinstance(node, (ast.For, ast.While))
        yield from _breaks(
            getattr(node, "orelse", ()) if is_loop else [*ast.iter_child_nodes(node)]
        )


def _stored(nodes: Sequence[ast.AST]) -> set[str]:
    inner = [each for node in nodes for each in ast.walk(node)]
    names = {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return names | {n.name for n in inner if isinstance(n, ast.MatchAs) and n.name}


def _read_first(block: list[ast.stmt]) -> set[str]:
    flow = _Flow()
    flow.block(block, set())
    return flow.read_first


class _Flow:
    """Follows which names are certain to be assigned. Where in doubt, a name is not."""

    def __init__(self) -> None:
        self.read_first: set[str] = set()

    def block(self, nodes: list[ast.stmt], assigned: set[str]) -> set[str]:
        for node in nodes:
            assigned = self._statement(node, assigned)
        return assigned

    def _read(self, node: ast.AST | None, assigned: set[str]) -> None:
        if (
            isinstance(node, ast.Name)
            and isinstance(node.ctx, ast.Load)
            and node.id not in assigned
        ):
            self.read_first.add(node.id)
        if isinstance(node, ast.GeneratorExp):
            self._read(node.generators[0].iter, assigned)
            assigned = assigned | _stored([each.target for each in node.generators])
        for child in () if node is None else ast.iter_child_nodes(node):
            self._read(child, assigned)

    def _statement(self, node: ast.stmt, assigned: set[str]) -> set[str]:
        match node:
            case ast.Assign(targets=targets):
                self._read(node, assigned)
                return assigned.union(*map(_bound_by, targets))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                return self._statement(ast.Assign([target], value), assigned)
            case ast.AugAssign(target=ast.Name(id=name)):
                self._read(ast.Name(name, ast.Load()), assigned)
            case ast.If():
                assigned = self._tested(node.test, assigned)
                return self._either([node.body, node.orelse], assigned)
            case ast.Match():
                self._read(node.subject, assigned)
                for case in node.cases:
                    self._read(case.pattern, assigned)
                    self._read(case.guard, assigned | _stored([case.pattern]))
                    self.block(case.body, assigned | _stored([case.pattern]))
                return assigned
            case ast.For() | ast.While():
                heads = [node.iter, node.target] if isinstance(node, ast.For) else [node.test]
                for head in heads:
                    self._read(head, assigned)
                inside = _bound_by(node.target) if isinstance(node, ast.For) else set()
                self.block(node.body, assigned | inside)
                self.block(node.orelse, assigned)
                return assigned
        self._read(node, assigned)
        return assigned

    def _tested(self, test: ast.expr, assigned: set[str]) -> set[str]:
        """A test can begin with `name := value`."""
        match test:
            case ast.NamedExpr():
                return self._statement(ast.Assign([test.target], test.value), assigned)
            case ast.UnaryOp():
                return self._tested(test.operand, assigned)
            case ast.Compare(left=first, comparators=rest) | ast.BoolOp(values=[first, *rest]):
                assigned = self._tested(first, assigned)
                self._read(ast.Tuple(list(rest)), assigned)
            case _:
                self._read(test, assigned)
        return assigned

    def _either(self, branches: list[list[ast.stmt]], assigned: set[str]) -> set[str]:
        leaves = (ast.Continue, ast.Break, ast.Return, ast.Raise)
        outcomes = [(self.block(each, assigned), each[-1:]) for each in branches]
        going_on = [names for names, last in outcomes if not (last and isinstance(last[0], leaves))]
        return set.intersection(*going_on) if going_on else assigned


def _bound_by(target: ast.expr) -> set[str]:
    if isinstance(target, (ast.Tuple, ast.List)):
        return set().union(*map(_bound_by, target.elts))
    return {target.id} if isinstance(target, ast.Name) else set()
