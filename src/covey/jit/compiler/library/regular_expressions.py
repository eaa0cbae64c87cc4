"""`re`, for patterns that are known while compiling."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

from llvmlite import ir

from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static
from covey.jit.compiler.dispatch import equal
from covey.jit.compiler.expression_steps import steps_for
from covey.jit.compiler.kinds import BIT, I32, I64, NONE, POINTER, Compound, Kind, Llvm, Value
from covey.jit.compiler.numbers import integer, number_constant, to_int
from covey.jit.compiler.operations import item
from covey.jit.compiler.prelude import regular_expressions as prelude
from covey.jit.compiler.registry import compiles, compiles_method
from covey.jit.compiler.text import TEXT
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal

_ZERO = number_constant(0)


@dataclass(frozen=True)
class Steps(Kind):
    """A pattern while one of its methods runs. It points to the numbers of its steps."""

    pattern: re.Pattern[str]
    methods = prelude.PatternMethods
    types = (POINTER,)

    def __str__(self) -> str:
        return "a regular expression"

    def item(self, c: Code, value: Value, index: Value) -> Value:
        return integer(c.b.sext(c.load(c.offset(value.only, to_int(c, index), 4), I32, None), I64))

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        return c.constant(getattr(self.pattern, name))

    def call__number_of(self, c: Code, value: Value, name: Value) -> Value:
        """-1 if no group has this name."""
        found = I64(-1)
        for each, number in self.pattern.groupindex.items():
            found = c.b.select(equal(c, c.constant(each), name), I64(number), found)
        return integer(found)

    def call__match(self, c: Code, value: Value, text: Value, marks: Value) -> Value:
        return Match((text.kind, marks.kind), self.pattern).join([text, marks])


@dataclass(frozen=True)
class Match(Compound):
    """Its members are the text, and a list of where each group begins and ends."""

    pattern: re.Pattern[str]
    is_plain = True
    python_type = re.Match

    def __str__(self) -> str:
        return "a match"

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1)

    def identity(self, c: Code, value: Value) -> Llvm:
        return value.parts[-1]

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if isinstance(left.kind, Match) and isinstance(right.kind, Match):
            raise self.cannot("compare")
        return None

    def _number(self, c: Code, group: Value) -> Value:
        if group.kind != TEXT:
            return integer(to_int(c, group))
        if type(group.known) is not str:
            raise Refusal("In compiled code, the name of a group is a constant.")
        return c.constant(self.pattern.groupindex.get(group.known, -1))

    def item(self, c: Code, value: Value, index: Value) -> Value:
        if index.known == 0:
            return c.run(prelude.whole_match, *self.split(value))
        return c.run(prelude.group_of, *self.split(value), self._number(c, index), NONE)

    def call_group(self, c: Code, value: Value, first: Value = _ZERO, /, *others: Value) -> Value:
        found = [self.item(c, value, each) for each in (first, *others)]
        return make_tuple(found) if others else found[0]

    def call_groups(self, c: Code, value: Value, default: Value = NONE) -> Value:
        numbers = [c.constant(each + 1) for each in range(self.pattern.groups)]
        return make_tuple(
            [c.run(prelude.group_of, *self.split(value), n, default) for n in numbers]
        )

    def call_span(self, c: Code, value: Value, group: Value = _ZERO, /) -> Value:
        return c.run(prelude.span_of, self.split(value)[1], self._number(c, group))

    def call_start(self, c: Code, value: Value, group: Value = _ZERO, /) -> Value:
        return item(c, self.call_span(c, value, group), _ZERO)

    def call_end(self, c: Code, value: Value, group: Value = _ZERO, /) -> Value:
        return item(c, self.call_span(c, value, group), c.constant(1))

    def call__found(self, c: Code, value: Value) -> Value:
        """What `findall` lists for it."""
        if self.pattern.groups == 0:
            return self.call_group(c, value)
        groups = self.call_groups(c, value, c.constant(""))
        return groups if self.pattern.groups > 1 else item(c, groups, _ZERO)


def _pattern(pattern: Value, flags: Value) -> re.Pattern[str]:
    given = pattern.kind.target if isinstance(pattern.kind, Static) else pattern.known
    if not isinstance(given, str | re.Pattern) or not isinstance(flags.known, int):
        raise Refusal(
            "In compiled code, a regular expression and its flags are constants. "
            "Call re.compile at the top of the file."
        )
    try:
        return re.compile(given, flags.known)
    except (re.error, ValueError) as error:
        raise Refusal(f"This regular expression is wrong: {error}.") from None


@compiles(re.compile)
def _compile(c: Code, pattern: Value, flags: Value = _ZERO) -> Value:
    return c.constant(_pattern(pattern, flags))


def _method(name: str, c: Code, owner: Value, /, *positional: Value, **named: Value) -> Value:
    pattern = _pattern(owner, _ZERO)
    numbers = steps_for(pattern)
    table = ir.Constant(ir.ArrayType(I32, len(numbers)), numbers)
    address = POINTER(None) if c.is_trial else c.unit.global_constant(table.type, table)
    steps = Value(Steps(pattern), (address,))
    return c.run(getattr(prelude.PatternMethods, name), steps, *positional, **named)


def _function(
    name: str, c: Code, pattern: Value, /, *given: Value, flags: Value = _ZERO, **named: Value
) -> Value:
    if name not in ("split", "sub") and len(given) == 2:
        given, flags = given[:-1], given[-1]
    return _method(name, c, _compile(c, pattern, flags), *given, **named)


for _name in (each for each in vars(prelude.PatternMethods) if not each.startswith("_")):
    compiles_method(re.Pattern, _name)(partial(_method, _name))
    compiles(getattr(re, _name))(partial(_function, _name))
