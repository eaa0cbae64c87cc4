"""Calling Python functions, each of which is compiled for the kinds of its arguments."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from covey.jit.compiler import generators
from covey.jit.compiler.code import Code, Context
from covey.jit.compiler.graph import Graph
from covey.jit.compiler.kinds import NEVER, Arguments, Value, any_value
from covey.jit.compiler.lowering import write_call
from covey.jit.compiler.operations import keep
from covey.jit.compiler.prelude import is_prelude
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal


def bind(
    name: str, signature: inspect.Signature, arguments: Arguments, default: Callable[[Any], Value]
) -> list[Value]:
    """A value for each parameter."""
    try:
        given = signature.bind(*arguments.positional, **arguments.named).arguments
    except TypeError as error:
        raise Refusal(TypeError(f"{name}(): {error}")) from None
    values = []
    for each in signature.parameters.values():
        if each.kind is each.VAR_POSITIONAL:
            values.append(make_tuple(given.get(each.name, ())))
        elif each.kind is each.VAR_KEYWORD:
            values.append(make_tuple(()))  # The function refuses by itself.
        else:
            values.append(given[each.name] if each.name in given else default(each.default))
    return values


def kept(c: Code, graph: Graph, arguments: Arguments) -> Arguments:
    if is_prelude(graph.place.function):
        return arguments
    positional = [keep(c, each) for each in arguments.positional]
    return Arguments(positional, {name: keep(c, each) for name, each in arguments.named.items()})


def _context_for(c: Code, graph: Graph) -> tuple[Context, bool]:
    """And whether it comes from the caller's.

    The prelude stands for built-ins, so what it makes belongs to the user's operation.
    """
    if graph is c.graph:
        return c.context, True
    if not is_prelude(graph.place.function) or c.operation in c.context:
        return (c.operation,), False
    return (*c.context, c.operation), True


def call_graph(c: Code, graph: Graph, values: Sequence[Value]) -> Value:
    if any(each.kind == NEVER.kind for each in values):
        return NEVER
    kinds, (context, is_inherited) = tuple(each.kind for each in values), _context_for(c, graph)
    finding = c.unit.inference.function(graph, kinds, context)
    c.unit.cells.current.uses_context |= is_inherited and finding.uses_context
    typed = c.unit.checked(finding.result)
    if graph.is_generator:
        kind = generators.GeneratorKind(graph, kinds, context if finding.uses_context else ())
        return generators.new_generator(c, kind, values)
    if c.is_trial:
        return any_value(typed.result)
    function = c.unit.written(c, typed).function
    return write_call(c, function, values, typed)
