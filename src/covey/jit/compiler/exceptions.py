"""`raise` and `except`. A failure is a trace of sites in the Call, and each site has one class."""

import operator as operators
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.kinds import BIT, I8, I64, NONE, POINTER, Compound, Kind, Llvm, Union, Value
from covey.jit.compiler.members import represented
from covey.jit.compiler.numbers import boolean
from covey.jit.compiler.tuples import Tuple
from covey.jit.refusal import Refusal

HOW_TO_RAISE = 'Compiled code raises a class by its name, as in `raise ValueError("...")`.'
_START = LAYOUT["Call.depth"]
_SIZE = LAYOUT["Call.values"] + 8 * LAYOUT["FAILURE_VALUES"] - _START


@dataclass(frozen=True)
class Caught(Kind):
    """Its part is counted memory with a copy of the failure."""

    is_plain = True
    advice = " It can be printed, logged or raised again."
    types = (POINTER,)
    counted = (0,)
    is_flat = True

    def __str__(self) -> str:
        return "a caught exception"

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1)

    def _word(self, c: Code, value: Value, member: str, position: int = 0) -> Llvm:
        at = LAYOUT["Head"] + LAYOUT[member] - _START + 8 * position
        return c.load(c.offset(value.only, at), I64, None)

    def for_message(self, c: Code, value: Value) -> object:
        c.report(self._word(c, value, "Call.sites"))
        for position in range(LAYOUT["FAILURE_VALUES"]):
            c.report(self._word(c, value, "Call.values", position))
        return ["caught", LAYOUT["FAILURE_VALUES"]]

    def as_text(self, c: Code, value: Value) -> Value:
        return late_text([value])

    def is_instance(self, c: Code, value: Value, classes: tuple[type, ...]) -> Llvm:
        return raises_one_of(c, self._word(c, value, "Call.sites"), classes)


def raises_one_of(c: Code, site: Llvm, classes: tuple[type, ...]) -> Llvm:
    table = POINTER(None) if c.is_trial else c.unit.catch_table(classes)
    return c.compare("!=", c.load(c.offset(table, site), I8, None), 0)


@dataclass(frozen=True)
class LateText(Compound):
    """A text with an exception's message in it, which only the interpreter can put together."""

    advice = " It can be printed, logged or raised."

    def __str__(self) -> str:
        return "the text of a caught exception"

    def as_text(self, c: Code, value: Value) -> Value:
        return value

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        are_texts = all(
            v.kind.python_type is str or isinstance(v.kind, LateText) for v in (left, right)
        )
        return late_text([left, right]) if operator is operators.add and are_texts else None

    def for_message(self, c: Code, value: Value) -> object:
        return ["joined", *map(c.describe, self.split(value))]


def late_text(pieces: Sequence[Value]) -> Value:
    return LateText(tuple(each.kind for each in pieces)).join(pieces)


def catch(c: Code) -> Value:
    head, copy = c.allocate(_SIZE)
    c.move_bytes(copy, c.offset(c.call, _START), _SIZE)
    c.set_member(c.call, "Call.depth", I64(0))
    return Value(Caught(), (head,))


def classes_in(value: Value) -> tuple[type, ...] | None:
    """Those of a class, or of a tuple or a union of classes."""
    if isinstance(value.kind, Tuple):
        inner = [classes_in(each) for each in value.kind.split(value)]
        return None if None in inner else tuple(cls for each in inner for cls in each or ())
    target = getattr(value.kind, "target", None)
    found = (target,) if isinstance(target, type) else getattr(target, "__args__", None)
    return found if found and all(isinstance(each, type) for each in found) else None


def is_caught(c: Code, caught: Value, classes: Value) -> Value:
    found = classes_in(classes)
    if found is None or not all(issubclass(each, BaseException) for each in found):
        raise Refusal("In compiled code, `except` names a class of exceptions, or a tuple of them.")
    return boolean(Caught().is_instance(c, caught, found))


def throw(c: Code, kind: Value, *values: Value, template: str | None) -> Value:
    """`raise kind(*values)`; or with a template, `raise kind(template.format(*values))`."""
    if isinstance(kind.kind, Union):
        return c.split(lambda each: throw(c, each, *values, template=template), kind)
    if kind.kind == NONE.kind:
        raise Refusal(TypeError("exceptions must derive from BaseException"))
    if kind.kind == Caught():
        c.move_bytes(c.offset(c.call, _START), c.offset(kind.only, LAYOUT["Head"]), _SIZE)
        return c.fail(None)
    cls = getattr(kind.kind, "target", None)
    if not (isinstance(cls, type) and issubclass(cls, BaseException)):
        raise Refusal(HOW_TO_RAISE)
    if template is None:
        return c.fail(cls, *(represented(c, v) if cls is KeyError else v for v in values))
    return c.fail(faults.formatted, cls, template, *values, raises=cls)
