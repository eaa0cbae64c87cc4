"""Calls that need the interpreter, such as `print`. They are made when the system ends."""

from typing import Any

from covey.jit.compiler.channels import append_bytes
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64


def defer(c: Code, function: Any, *arguments: Any) -> None:
    """As with a failure, each argument is a Value or a constant. They come in the order of rows."""
    described, numbers = c.described([function, *arguments])
    if c.is_trial:
        return
    c.unit.defers = True
    numbers = [I64(c.unit.site(c.place, described, None)), *numbers]
    place = append_bytes(c, c.member(c.call, "Call.deferred"), 8 * len(numbers))
    for position, number in enumerate(numbers):
        c.store(c.offset(place, position, 8), number, "packed")
