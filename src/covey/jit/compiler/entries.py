"""The entry points of kernels: that of a system, and that of a function which Python calls."""

import types
from functools import partial

from covey.ecs.system import SystemFunction
from covey.jit.array_fields import Dimensions
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import Arguments, Refused, Value, members_of
from covey.jit.compiler.parameters import SelfKind, hand_back, receive
from covey.jit.compiler.unit import Unit
from covey.jit.program import Program
from covey.jit.refusal import Place, Refusal
from covey.jit.sources import definition_of
from covey.jit.translation import Translation


def compile_system(
    system: SystemFunction,
    program: Program,
    stamped: frozenset[type],
    fastmath: bool,
    dimensions: Dimensions,
) -> Translation:
    function = getattr(system.function, "__func__", system.function)
    assert isinstance(function, types.FunctionType)
    unit = Unit(system.name, program, stamped, fastmath)
    unit.system, unit.dimensions = function, dimensions
    return unit.compile(function, partial(_write_system, system, function))


def _write_system(system: SystemFunction, function: types.FunctionType, c: Code) -> None:
    named, refusals = {}, []
    for position, (name, parameter) in enumerate(system.parameters.items()):
        try:
            named[name] = receive(parameter, c, position)
        except Refusal as refusal:
            refusals.append(refusal.at(_place_of_parameter(function, name), name))
            named[name] = Value(Refused())
    first = [] if function is system.function else [Value(SelfKind())]
    if function.__code__.co_kwonlyargcount:
        arguments = Arguments(first, named)
    else:
        arguments = Arguments([*first, *named.values()], {})
    try:
        result = c.unit.call_function(c, function, arguments)
        if Refused() not in members_of(result.kind):
            c.split(lambda each: hand_back(c, each, system), result)
    except Refusal as refusal:
        refusals += [refusal, *refusal.others]
    if refusals:
        raise refusals[0].together_with(refusals[1:])


def _place_of_parameter(function: types.FunctionType, name: str) -> Place:
    written = definition_of(function).args
    every = (*written.posonlyargs, *written.args, *written.kwonlyargs)
    node = next(each for each in every if each.arg == name)
    end = node.end_col_offset if node.end_lineno == node.lineno else None
    return Place(function, node.lineno, node.col_offset, end)
