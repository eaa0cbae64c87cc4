"""The entry points of kernels: that of a system, and that of a function which Python calls."""

import types
from collections.abc import Sequence
from functools import partial

from covey.ecs.heap.shapes import Shape
from covey.ecs.system import SystemFunction
from covey.jit.array_fields import Dimensions
from covey.jit.compiler.borrowing import describe_boxes
from covey.jit.compiler.code import Code
from covey.jit.compiler.holders import InArgument
from covey.jit.compiler.kinds import Arguments, Refused, Value, members_of
from covey.jit.compiler.operations import keep
from covey.jit.compiler.parameters import SelfKind, hand_back, receive
from covey.jit.compiler.results import hand_over
from covey.jit.compiler.shaped import ShapedSource
from covey.jit.compiler.tuples import make_tuple
from covey.jit.compiler.unit import Unit
from covey.jit.program import KernelProgram
from covey.jit.refusal import Refusal, SourceSpan
from covey.jit.sources import definition_of
from covey.jit.translation import Translation
from covey.reflect.functions import plain_of


def compile_system(
    system: SystemFunction,
    program: KernelProgram,
    stamped: frozenset[type],
    fastmath: bool,
    dimensions: Dimensions,
) -> Translation:
    function = plain_of(getattr(system.function, "__func__", system.function))
    assert isinstance(function, types.FunctionType)
    unit = Unit(system.name, program, stamped, fastmath)
    unit.system, unit.dimensions = function, dimensions
    return unit.compile(function, partial(_write_system, system, function))


def _write_system(system: SystemFunction, function: types.FunctionType, c: Code) -> None:
    values, refusals = [], []
    for position, (name, parameter) in enumerate(system.parameters.items()):
        try:
            values.append(receive(parameter, c, position))
        except Refusal as refusal:
            refusals.append(refusal.at(_place_of_parameter(function, name), name))
            values.append(Value(Refused()))
    named = system.arguments_from(values, _group)
    first = [Value(SelfKind())] if hasattr(system.function, "__func__") else []
    if function.__code__.co_kwonlyargcount:
        arguments = Arguments(first, named)
    else:
        arguments = Arguments([*first, *named.values()], {})
    try:
        result = c.unit.call_function(c, function, arguments)
        if Refused() not in members_of(result.kind):
            c.split(lambda each: hand_back(c, each, system), result)
        describe_boxes(c)
    except Refusal as refusal:
        refusals += [refusal, *refusal.others]
    if refusals:
        raise refusals[0].together_with(refusals[1:])


def _group(fields: list[Value], cls: type) -> Value:
    refused = Value(Refused())
    return refused if any(each.kind == refused.kind for each in fields) else make_tuple(fields, cls)


def compile_function(
    function: types.FunctionType,
    name: str,
    program: KernelProgram,
    fastmath: bool,
    dimensions: Dimensions,
    shape: Shape,
    keywords: Sequence[str],
) -> Translation:
    """`shape` is that of a tuple of the arguments, of which the last go by these keywords."""
    unit = Unit(name, program, frozenset(), fastmath)
    unit.dimensions = dimensions
    return unit.compile(function, partial(_write_function, function, shape, keywords))


def _write_function(
    function: types.FunctionType, shape: Shape, keywords: Sequence[str], c: Code
) -> None:
    given = ShapedSource(c, InArgument(), (), "input").value(
        shape, c.member(c.call, "Call.arguments")
    )
    values = given.kind.unpack(c, given, None)
    count = len(values) - len(keywords)
    arguments = Arguments(values[:count], dict(zip(keywords, values[count:], strict=True)))
    result = keep(c, c.unit.call_function(c, function, arguments))
    if Refused() not in members_of(result.kind):
        try:
            hand_over(c, result)
        except Refusal as refusal:
            raise refusal.at(
                SourceSpan(function, definition_of(function).lineno), "result"
            ) from None


def _place_of_parameter(function: types.FunctionType, name: str) -> SourceSpan:
    written = definition_of(function).args
    every = (*written.posonlyargs, *written.args, *written.kwonlyargs)
    node = next(each for each in every if each.arg == name.partition(".")[0])
    end = node.end_col_offset if node.end_lineno == node.lineno else None
    return SourceSpan(function, node.lineno, node.col_offset, end)
