"""`colorsys`, `textwrap` and `total_ordering`, which are compiled from Python's own source."""

import colorsys
import functools
import inspect
import textwrap
import types
from functools import partial

from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import Arguments, Value
from covey.jit.compiler.prelude import paragraphs
from covey.jit.compiler.registry import compiled_as, compiles, takes_unions


def _from_source(function: types.FunctionType, c: Code, *given: Value, **named: Value) -> Value:
    return c.unit.call_function(c, function, Arguments(given, named))


_ORDERINGS = [each for pairs in vars(functools)["_convert"].values() for _, each in pairs]
_COLORS = filter(inspect.isfunction, vars(colorsys).values())
for _function in (*_COLORS, *_ORDERINGS, *paragraphs.FROM_SOURCE):
    compiles(_function)(takes_unions(partial(_from_source, _function)))

compiled_as({textwrap.wrap: paragraphs.wrap})


@compiles(textwrap.fill)
def _fill(c: Code, /, *given: Value, **named: Value) -> Value:
    return c.run(str.join, c.constant("\n"), c.run(paragraphs.wrap, *given, **named))


@compiles(textwrap.shorten)
def _shorten(c: Code, /, text: Value, width: Value, **named: Value) -> Value:
    words = c.run(str.join, c.constant(" "), c.run(str.split, text))
    return _fill(c, words, width, max_lines=c.constant(1), **named)
