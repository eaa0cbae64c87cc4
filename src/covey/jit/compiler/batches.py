"""`batch` in compiled code. Its values are checked at once, and spawned by a deferred call."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.ecs import batches, mistakes
from covey.ecs._core import Field
from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.deferred import described_as, keep_for_deferred_calls
from covey.jit.compiler.fields import encode
from covey.jit.compiler.kinds import I64, Compound, Llvm, Value
from covey.jit.compiler.loops import looping
from covey.jit.compiler.numbers import Number, integer, to_int
from covey.jit.compiler.operations import set_item
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.text import TEXT
from covey.jit.refusal import Refusal


@dataclass(frozen=True)
class BatchKind(Compound):
    """Its members are what was given for the fields."""

    cls: Any
    names: tuple[str, ...]

    def __str__(self) -> str:
        return f"a batch of {self.cls.__name__}"

    def handed_over(self, c: Code, value: Value, count: Llvm) -> Value:
        """An argument for a deferred call."""
        fields = self.cls.__schema__.by_name
        pairs = zip(self.names, self.split(value), strict=True)
        described, numbers = c.described(
            [_column(c, self.cls, fields[n], v, count) for n, v in pairs]
        )
        named = [*map(list, zip(self.names, described, strict=True))]
        return described_as(["batch", c.describe(self.cls), named], *numbers)


@compiles(batches.batch)
def _batch(c: Code, component: Value, /, **fields: Value) -> Value:
    cls: Any = getattr(component.kind, "target", component.kind)
    try:
        batches.batch(cls, **fields)
    except TypeError as error:
        raise Refusal(error) from None
    if hasattr(cls, "__post_init__"):
        raise Refusal(
            f"Compiled code cannot make a batch of {cls.__name__}, which has a __post_init__. "
            "Call commands.spawn in a loop."
        )
    kinds = tuple(each.kind for each in fields.values())
    return BatchKind(kinds, cls, tuple(fields)).join(fields.values())


def checked_count(c: Code, count: Value) -> Llvm:
    if not isinstance(count.kind, Number) or count.kind.is_float or count.kind.is_bool:
        raise Refusal(
            TypeError(f"spawn_batch takes the number of entities first, not {count.kind}.")
        )
    number, message = to_int(c, count), "spawn_batch cannot spawn {} entities. Pass 0 or more."
    c.fail_if(
        c.compare("<", number, 0), faults.formatted, ValueError, message, count, raises=ValueError
    )
    c.fail_if(c.compare(">=", number, 2**31 - 1), mistakes.too_many_entities)
    return number


def new_column(c: Code, count: Llvm, width: int) -> Llvm:
    """Room for so many rows of words, which a deferred call can read."""
    head, words = c.allocate(c.b.mul(count, I64(8 * width)))
    keep_for_deferred_calls(c, head)
    return words


def as_array(c: Code, words: Llvm, count: Llvm) -> Value:
    array = c.run(np.zeros, integer(count), c.constant(np.int64))
    with c.counting(I64(0), count) as row:
        set_item(c, array, integer(row), integer(c.load(c.offset(words, row, 8), I64, None)))
    return array


def _column(c: Code, cls: Any, field: Field, given: Value, count: Llvm) -> Value:
    if field.cell and given.kind == TEXT and field.type.annotation is str:
        return given
    if field.type.has_object or (given.kind.python_type is np.ndarray and len(field.leaves) > 1):
        raise Refusal(
            f"Compiled code cannot give {field.label} {given.kind} in a batch. "
            "Call commands.spawn in a loop."
        )
    is_single = not issubclass(given.kind.python_type or object, list | tuple | range | np.ndarray)
    rows = I64(1) if is_single else given.kind.length(c, given)
    if not is_single:
        lengths = integer(rows), integer(count)
        c.fail_if(c.compare("!=", rows, count), mistakes.wrong_batch_length, field.label, *lengths)
    words, position = new_column(c, rows, len(field.leaves)), c.variable(I64, 0)

    def add(value: Value) -> None:
        for leaf in encode(field.type, c, field, value):
            c.store(c.offset(words, c.b.load(position), 8), c.to_word(leaf), None)
            c.b.store(c.b.add(c.b.load(position), I64(1)), position)

    if is_single:
        add(given)
    else:
        with looping(c, given) as item:
            c.split(add, item)
    return described_as(["column", c.describe(cls), field.name, is_single], words, rows)
