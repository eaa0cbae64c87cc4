"""The graph of a whole function, with those of the functions that are nested in it."""

import ast
import inspect
import types
from functools import partial
from inspect import Parameter

from covey.jit.compiler.closures import Default
from covey.jit.compiler.frontend.builder import FunctionSource
from covey.jit.compiler.frontend.calls import is_consumer
from covey.jit.compiler.frontend.expressions import unsteady_names
from covey.jit.compiler.frontend.scopes import Scope, Scopes, parameters_of
from covey.jit.compiler.frontend.separation import separate_loops
from covey.jit.compiler.frontend.statements import StatementBuilder
from covey.jit.compiler.frontend.widths import mark_tallies, mark_wide_arithmetic
from covey.jit.compiler.graph import BasicBlock, Graph, KnownOperand
from covey.jit.compiler.prelude import is_prelude
from covey.jit.program import KernelProgram
from covey.jit.refusal import SourceSpan
from covey.jit.sources import definition_of, with_private_names

_ITERABLE = "&iterable"


def graph_of(function: types.FunctionType, program: KernelProgram, is_system: bool) -> Graph:
    node = with_private_names(definition_of(function), function)
    scopes = Scopes(node, partial(is_consumer, program, function))
    builder = _Function(FunctionSource(function, program, scopes), scopes.top)
    graph = builder.build()
    graph.signature = inspect.signature(function, follow_wrapped=False)
    if is_system:
        separate_loops(graph, builder.outermost_loops)
    return graph


class _Function(StatementBuilder):
    def graph_of(self, scope: Scope) -> Graph:
        return self.source.graphs.get(scope) or _Function(self.source, scope).build()

    def build(self) -> Graph:
        scope, node = self.scope, self.scope.node
        is_expression = isinstance(node, ast.GeneratorExp)
        own = [] if is_expression else [self.variable(node.args, n) for n in parameters_of(node)]
        names = [each.name for each in (*scope.captured, *own) if each] + [
            _ITERABLE
        ] * is_expression
        name = getattr(node, "name", "<genexpr>" if is_expression else "<lambda>")
        place = SourceSpan(self.source.function, node.lineno)
        graph = Graph(name, place, self.start, names, _signature_of(node), scope.is_generator)
        self.source.graphs[scope] = graph
        self.unsteady = unsteady_names(node)
        inner = {v for each in self.source.scopes.of_comprehension.values() for v in each}
        self.make_boxes(node, [each for each in scope.variables if each not in inner], names)
        self.go_on_in(BasicBlock())  # The first block is no loop's head.
        if is_expression:
            self.clauses(node, _ITERABLE, lambda: self.suspend(node, self.value(node.elt)))
        elif isinstance(node, ast.AsyncFunctionDef):
            self.unsupported(node)
        elif node.args.kwarg:
            self.refuse(node.args.kwarg, "Compiled functions take no **keywords. Name each one.")
        elif isinstance(node, ast.Lambda):
            self.leave(node.body, self.value(node.body))
        else:
            self.statements(node.body)
        self.leave(node, KnownOperand(None))
        mark_wide_arithmetic(graph.analyse())
        if not is_prelude(self.source.function):
            mark_tallies(graph)
        return graph


def _signature_of(node: ast.AST) -> inspect.Signature:
    if isinstance(node, ast.GeneratorExp):
        return inspect.Signature([Parameter("iterable", Parameter.POSITIONAL_ONLY)])
    given: ast.arguments = node.args  # type: ignore[attr-defined]
    positional = [*given.posonlyargs, *given.args]
    optional = positional[len(positional) - len(given.defaults) :]
    optional += [a for a, value in zip(given.kwonlyargs, given.kw_defaults, strict=True) if value]
    defaults = {each: Default(position) for position, each in enumerate(optional)}
    groups = {
        Parameter.POSITIONAL_ONLY: given.posonlyargs,
        Parameter.POSITIONAL_OR_KEYWORD: given.args,
        Parameter.VAR_POSITIONAL: [given.vararg] if given.vararg else [],
        Parameter.KEYWORD_ONLY: given.kwonlyargs,
        Parameter.VAR_KEYWORD: [given.kwarg] if given.kwarg else [],
    }
    return inspect.Signature(
        [
            Parameter(each.arg, kind, default=defaults.get(each, Parameter.empty))
            for kind, group in groups.items()
            for each in group
        ]
    )
