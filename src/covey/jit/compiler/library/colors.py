"""`colorsys`, whose functions are plain formulas. They are compiled from Python's own source."""

import colorsys
import inspect
import types
from functools import partial

from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import Arguments, Value
from covey.jit.compiler.registry import compiles, takes_unions


def _from_source(function: types.FunctionType, c: Code, *given: Value, **named: Value) -> Value:
    return c.unit.call_function(c, function, Arguments(given, named))


for _function in filter(inspect.isfunction, vars(colorsys).values()):
    compiles(_function)(takes_unions(partial(_from_source, _function)))
