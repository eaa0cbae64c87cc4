"""Calls that need the interpreter, such as `print`. They are made when the system ends."""

from dataclasses import dataclass
from typing import Any

from covey.jit import faults
from covey.jit.compiler.channels import append_bytes
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.holders import layout_of
from covey.jit.compiler.kinds import I64, POINTER, Kind, Llvm, Value
from covey.jit.handover import KEPT


@dataclass(frozen=True)
class Described(Kind):
    description: Any

    def for_message(self, c: Code, value: Value) -> Any:
        for part in value.parts:
            c.report(c.to_word(part))
        return self.description


def described_as(description: list[Any], *numbers: Llvm) -> Value:
    """Return an argument for a deferred call or a fault, which is rebuilt from a description."""
    return Value(Described(description), numbers)


def keep_for_deferred_calls(c: Code, head: Llvm) -> None:
    """Have flat counted memory last until the kernel's next run."""
    count = c.load(head, I64, "count")
    with c.b.if_then(c.compare("<", count, KEPT // 2)):
        holder = c.external("new_instance", POINTER, *layout_of([True]))
        c.fail_if(c.is_null(holder), MemoryError)
        c.store(head, c.b.add(count, I64(KEPT)), "count")
        c.store(c.offset(holder, LAYOUT["Object"]), head, None)
        c.external("bury", None, c.heap, holder)


def defer_method(c: Code, owner: Value, name: str, /, *positional: Any, **named: Any) -> None:
    """Queue a call of `owner.name(...)`, which the interpreter makes when the system ends."""
    defer(c, faults.method_call, owner, name, " ".join(named), *positional, *named.values())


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
