"""The `random` module, with the interpreter's own sequence."""

import ctypes
import random
from dataclasses import dataclass
from functools import partial

from covey.jit import faults
from covey.jit.compiler import unions
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.kinds import (
    BIT,
    F64,
    I32,
    I64,
    NEVER,
    NONE,
    POINTER,
    Arguments,
    Kind,
    Llvm,
    Value,
)
from covey.jit.compiler.numbers import integer, real, to_float, to_int
from covey.jit.compiler.prelude import randomness, twister
from covey.jit.compiler.registry import compiles, compiles_method, takes_unions
from covey.jit.refusal import Refusal
from covey.jit.shared_random import STATE_WORDS, RandomHeader, has_known_layout

_FROM_PRELUDE = {
    "random": twister.fraction,
    **{name: getattr(randomness, name) for name in randomness.__all__},
}
# These are formulas over `random()`, and are compiled from Python's own source.
_FROM_LIBRARY = {
    name: function
    for name, function in vars(random.Random).items()
    if name.endswith("variate") and name not in _FROM_PRELUDE and name != "binomialvariate"
}
_NAMES = sorted(["getrandbits", "seed", *_FROM_PRELUDE, *_FROM_LIBRARY])


@dataclass(frozen=True)
class _Generator(Kind):
    is_plain = True
    python_type = random.Random
    types = (POINTER,)

    def __str__(self) -> str:
        return "a random.Random"


@dataclass(frozen=True)
class Twister(_Generator):
    """A generator's RandomHeader while one of its methods runs. Its items are the state's words."""

    takes_unions = True

    def _word(self, c: Code, value: Value, index: Value) -> Llvm:
        return c.offset(c.load(value.only, POINTER, "random header"), to_int(c, index), 4)

    def item(self, c: Code, value: Value, index: Value) -> Value:
        return integer(c.b.zext(c.load(self._word(c, value, index), I32, "random word"), I64))

    def set_item(self, c: Code, value: Value, index: Value, new: Value) -> None:
        c.store(self._word(c, value, index), c.b.trunc(to_int(c, new), I32), "random word")

    def _spare(self, c: Code, value: Value) -> list[Llvm]:
        return [
            c.offset(value.only, each.offset)
            for each in (RandomHeader.has_spare, RandomHeader.spare)
        ]

    def take_spare(self, c: Code, value: Value) -> Value:
        flag, number = self._spare(c, value)
        has_spare = c.compare("!=", c.load(flag, I64, "random spare"), 0)
        c.store(flag, I64(0), "random spare")
        return c.either(has_spare, lambda: real(c.load(number, F64, "random spare")), lambda: NONE)

    def keep_spare(self, c: Code, value: Value, spare: Value) -> None:
        flag, number = self._spare(c, value)
        c.store(flag, I64(1), "random spare")
        c.store(number, to_float(c, unions.as_float(spare)), "random spare")

    def fail_as(self, c: Code, value: Value, method: Value, *arguments: Value) -> Value:
        """With the ValueError of this call, whose words differ between versions of Python."""
        return c.fail(faults.random_call, method, *arguments, raises=ValueError)

    def seed(self, c: Code, value: Value, a: Value = NONE) -> Value:
        if a.kind == NONE.kind or a.kind.python_type in (str, bytes):
            raise Refusal(
                "Compiled code seeds a generator only with a number. "
                "Give it one, such as random.getrandbits(32)."
            )
        return c.run(twister.seed, value, a)

    def getrandbits(self, c: Code, value: Value, k: Value, /) -> Value:
        is_wide = type(k.known) is int and 64 <= k.known <= 128
        return c.run(twister.wide_bits if is_wide else twister.any_bits, value, k)

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        whole = Arguments([value, *arguments.positional], arguments.named)
        if name in _FROM_PRELUDE or name in _FROM_LIBRARY:
            return c.unit.call_function(c, _FROM_PRELUDE.get(name) or _FROM_LIBRARY[name], whole)
        return c.apply(getattr(self, name), name, whole)


TWISTER = Twister()


def _call(c: Code, header: Llvm, name: str, arguments: Arguments) -> Value:
    if name not in _NAMES:
        offer = ", ".join(_NAMES)
        raise Refusal(f"Compiled code cannot call {name}() of a generator. It can call {offer}.")
    return TWISTER.method(c, Value(TWISTER, (header,)), name, arguments)


@dataclass(frozen=True)
class LocalRandom(_Generator):
    """One that the kernel made. Its RandomHeader and its state's words follow the head."""

    counted = (0,)
    is_flat = True

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1)

    def identity(self, c: Code, value: Value) -> Llvm:
        return value.only

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        if self.lacks(name):
            raise Refusal(self.missing(name))
        return _call(c, c.offset(value.only, LAYOUT["Head"]), name, arguments)


@compiles(random.Random)
def _new(c: Code, x: Value = NONE) -> Value:
    head, header = c.allocate(ctypes.sizeof(RandomHeader) + 4 * STATE_WORDS)
    c.store(header, c.offset(header, ctypes.sizeof(RandomHeader)), "random header")
    seeded = _call(c, header, "seed", Arguments([x], {}))
    return NEVER if seeded.kind == NEVER.kind else Value(LocalRandom(), (head,))


def _of_shared(name: str, c: Code, owner: Value, /, *positional: Value, **named: Value) -> Value:
    generator = owner.known
    if type(generator) is not random.Random:
        raise Refusal(
            f"Compiled code cannot draw from a {type(generator).__name__}. Use a random.Random."
        )
    if not has_known_layout():
        raise Refusal("Compiled code cannot reach this Python's generators. Use Covey's Random.")
    c.effects.is_ordered = True
    header = c.input(["random", c.describe(generator)])
    return _call(c, header, name, Arguments(positional, named))


for _name in (each for each in dir(random.Random) if not each.startswith("_")):
    compiles_method(random.Random, _name)(takes_unions(partial(_of_shared, _name)))
