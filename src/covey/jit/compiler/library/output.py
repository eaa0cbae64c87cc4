"""`print` and `logging`."""

import logging
from functools import partial

from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.deferred import defer
from covey.jit.compiler.kinds import NONE, Value
from covey.jit.compiler.registry import compiles, compiles_method, takes_unions
from covey.jit.refusal import Refusal


@compiles(print)
@takes_unions
def _print(
    c: Code,
    *values: Value,
    sep: Value = NONE,
    end: Value = NONE,
    file: Value = NONE,
    flush: Value = NONE,
) -> None:
    if file.kind != NONE.kind:
        raise Refusal("Compiled code prints only to the standard output. Use `logging`.")
    defer(c, faults.printing, sep, end, flush, *values)


def _log(name: str, c: Code, logger: Value, /, *arguments: Value) -> None:
    defer(c, faults.logging_call, logger, name, *arguments)


def _log_to_root(name: str, c: Code, /, *arguments: Value) -> None:
    _log(name, c, NONE, *arguments)


for _name in ("debug", "info", "warning", "error", "critical", "log"):
    compiles_method(logging.Logger, _name)(takes_unions(partial(_log, _name)))
    compiles(getattr(logging, _name))(takes_unions(partial(_log_to_root, _name)))


@compiles(logging.getLogger)
def _get_logger(c: Code, name: Value = NONE) -> Value:
    if not isinstance(name.known, str | None):
        raise Refusal("In compiled code, the name of a logger is a constant.")
    return c.constant(logging.getLogger(name.known))
