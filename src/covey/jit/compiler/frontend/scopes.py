"""Which variable each name means, and how nested functions get at the variables around them.

A nested function is given the values that it uses when it is made. Where one of them could change
while the function is still to be called, that variable lives in a box, and the box is given.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


@dataclass(frozen=True)
class _Moment:
    """A point in the text of a function, and the loops around it."""

    order: int
    loops: frozenset[ast.AST]


@dataclass(eq=False)
class ScopeVariable:
    name: str
    """It is unique among nested functions. The user's name comes before any `#`."""
    owner: "Scope"
    assignments: list[_Moment] = field(default_factory=list)
    is_boxed: bool = False
    definition: "Scope | None" = None
    """The function that it always names, which is then made anew for each call."""


@dataclass(eq=False)
class Scope:
    """A function, a lambda, or a generator expression that becomes a function."""

    node: Any
    parent: "Scope | None"
    variables: list[ScopeVariable] = field(default_factory=list)
    captured: dict[ScopeVariable, None] = field(default_factory=dict)
    is_generator: bool = False
    uses: list[tuple["Scope", _Moment, bool]] = field(default_factory=list)
    """Where it is made, and whether it is called before anything else happens there."""


class Scopes:
    """`is_consumer` tells the calls that use up their first argument and their `key` at once."""

    def __init__(self, node: ast.AST, is_consumer: Callable[[ast.Call, Any], bool]) -> None:
        self.of_node: dict[ast.AST, Scope] = {}
        self.variables: dict[tuple[ast.AST, str], ScopeVariable] = {}
        self.of_comprehension: dict[ast.AST, list[ScopeVariable]] = {}
        self._is_consumer = is_consumer
        self._consumed: set[ast.AST] = set()
        self._names: list[tuple[Scope, dict[str, ScopeVariable | None]]] = []
        self._reads: list[tuple[ScopeVariable, Scope, _Moment, bool]] = []
        self._loops: frozenset[ast.AST] = frozenset()
        self._order = 0
        self.top = self._function(node, None)
        self._find_definitions()
        self._find_captures()

    @property
    def _scope(self) -> Scope:
        return self._names[-1][0]

    def _now(self) -> _Moment:
        self._order += 1
        return _Moment(self._order, self._loops)

    def _look_up(self, name: str) -> ScopeVariable | None:
        return next((names[name] for _, names in reversed(self._names) if name in names), None)

    def _declare(self, scope: Scope, names: list[str]) -> dict[str, ScopeVariable | None]:
        suffix = f"#{self._now().order}" if self._names else ""
        made = {name: ScopeVariable(name + suffix, scope) for name in names}
        scope.variables += made.values()
        self._names.append((scope, dict(made)))
        return self._names[-1][1]

    def _function(self, node: Any, parent: Scope | None) -> Scope:
        scope = self.of_node[node] = Scope(node, parent)
        if parent is not None:
            scope.uses.append((parent, self._now(), node in self._consumed))
        outer_loops, self._loops = self._loops, frozenset()
        if isinstance(node, ast.GeneratorExp):
            scope.is_generator = True
            self._declare(scope, [])
            self._clauses(node)
        else:
            body = node.body if isinstance(node.body, list) else [node.body]
            own = list(_in_same_function(body))
            declared = [each for each in own if isinstance(each, ast.Global | ast.Nonlocal)]
            outer = {name for each in declared for name in each.names}
            parameters = parameters_of(node)
            stored = [name for each in own for name in _bound_by(each) if name not in outer]
            names = self._declare(scope, list(dict.fromkeys([*parameters, *stored])))
            for each in declared:
                names |= dict.fromkeys(each.names if isinstance(each, ast.Global) else ())
            for name in parameters:
                self._assign(node.args, name)
            for statement in body:
                self._visit(statement)
        self._names.pop()
        self._loops = outer_loops
        return scope

    def _assign(self, node: ast.AST, name: str) -> None:
        if variable := self._look_up(name):
            self.variables[node, name] = variable
            variable.assignments.append(self._now())
            if variable.owner is not self._scope:
                variable.is_boxed = True
                self._reads.append((variable, self._scope, self._now(), False))

    def _clauses(self, node: Any) -> None:
        targets = [each for clause in node.generators for each in ast.walk(clause.target)]
        names = self._declare(self._scope, [name for each in targets for name in _bound_by(each)])
        self.of_comprehension[node] = [each for each in names.values() if each]
        outer_loops, self._loops = self._loops, self._loops | {node}
        for clause in node.generators:
            self._visit_all([] if clause is node.generators[0] else [clause.iter])
            self._visit_all([clause.target, *clause.ifs])
        self._visit_all([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        self._loops = outer_loops
        self._names.pop()

    def _visit_all(self, nodes: Any) -> None:
        for node in nodes:
            if node is not None:
                self._visit(node)

    def _visit(self, node: ast.AST) -> None:
        if isinstance(node, _FUNCTIONS):
            self._visit_all([*node.args.defaults, *node.args.kw_defaults])
            self._function(node, self._scope)
        elif isinstance(node, _COMPREHENSIONS):
            self._visit(node.generators[0].iter)
            if isinstance(node, ast.GeneratorExp) and node not in self._consumed:
                self._function(node, self._scope)
            else:
                self._clauses(node)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            if variable := self._look_up(node.id):
                self.variables[node, node.id] = variable
                self._reads.append((variable, self._scope, self._now(), node in self._consumed))
        elif isinstance(node, ast.For | ast.While):
            self._visit_all([getattr(node, "iter", None)])
            outer_loops, self._loops = self._loops, self._loops | {node}
            self._visit_all([node.target if isinstance(node, ast.For) else node.test, *node.body])
            self._loops = outer_loops
            self._visit_all(node.orelse)
        elif isinstance(node, ast.Assign):
            self._visit_all([node.value, *node.targets])
        elif isinstance(node, ast.AnnAssign | ast.AugAssign | ast.NamedExpr):
            self._visit_all([node.value, node.target] if node.value else [])
        elif not isinstance(node, ast.ClassDef):
            self._note(node)
            self._visit_all(ast.iter_child_nodes(node))
        for name in _bound_by(node):
            self._assign(node, name)

    def _note(self, node: ast.AST) -> None:
        if isinstance(node, ast.Yield | ast.YieldFrom):
            self._scope.is_generator = True
        elif isinstance(node, ast.Call):
            self._consumed.update([node.func] if isinstance(node.func, ast.Name) else [])
            if self._is_consumer(node, self._look_up):
                self._consumed.update(each.value for each in node.keywords if each.arg == "key")
                self._consumed.update(a for a in node.args[:1] if isinstance(a, ast.GeneratorExp))

    def _find_definitions(self) -> None:
        """A nested `def` that is only ever called can be given its values at each call."""
        for node, scope in self.of_node.items():
            if scope.parent is None or not isinstance(node, ast.FunctionDef):
                continue
            variable = self.variables.get((node, node.name))
            reads = [each[1:] for each in self._reads if each[0] is variable]
            defaults = [each for each in (*node.args.defaults, *node.args.kw_defaults) if each]
            if (
                variable is not None
                and len(variable.assignments) == 1
                and not variable.is_boxed
                and all(is_called for *_, is_called in reads)
                and all(isinstance(each, ast.Constant) for each in defaults)
            ):
                variable.definition = scope
                scope.uses = [(user, moment, not scope.is_generator) for user, moment, _ in reads]

    def _find_captures(self) -> None:
        seen = set()

        def capture(scope: Scope, variable: ScopeVariable, is_kept: bool = False) -> None:
            """It is kept if the scope passes it on to a function that may be called later."""
            if variable.owner is scope or (scope, variable, is_kept) in seen:
                return
            seen.add((scope, variable, is_kept))
            scope.captured[variable] = None
            for user, moment, is_called_at_once in scope.uses:
                is_read_later = is_kept or not is_called_at_once
                capture(user, variable, is_read_later)
                if user is variable.owner and is_read_later:
                    variable.is_boxed |= any(
                        each.order > moment.order or not each.loops.isdisjoint(moment.loops)
                        for each in variable.assignments
                    )

        for variable, scope, *_ in self._reads:
            if variable.definition is None:
                capture(scope, variable)


def parameters_of(node: Any) -> list[str]:
    given = node.args
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [each.arg for each in every if each is not None]


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return [node.id]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
        case ast.MatchMapping(rest=str(name)):
            return [name]
        case ast.FunctionDef() | ast.ClassDef() | ast.ExceptHandler() | ast.MatchAs():
            return [node.name] if node.name else []
        case ast.MatchStar(name=str(name)):
            return [name]
    return []


def _in_same_function(nodes: list[Any]) -> Iterator[ast.AST]:
    """Without the targets of comprehensions, which have a scope of their own."""
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from _in_same_function([node.iter, *node.ifs])
        elif not isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            yield from _in_same_function([*ast.iter_child_nodes(node)])
