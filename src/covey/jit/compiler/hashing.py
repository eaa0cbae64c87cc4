"""CPython's hashes. Equal numbers have equal hashes, whatever their types."""

from collections.abc import Sequence

from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import Emitter
from covey.jit.compiler.kinds import BIT, I64, Llvm, Value
from covey.jit.compiler.numbers import integer, is_nan

_MODULUS = 2**61 - 1
# A tuple's hash is a round of xxHash for each item.
_PRIME_1, _PRIME_2, _PRIME_5 = 11400714785074694791, 14029467366897019727, 2870177450012600261


def hash_of(c: Code, value: Value) -> Llvm:
    found = c.split(lambda each: integer(each.kind.hash(c, each)), value)
    return found.only if found.parts else I64(0)


def _not_minus_one(e: Emitter, number: Llvm, instead: int = -2) -> Llvm:
    return e.b.select(e.compare("==", number, -1), I64(instead), number)


def _hash_of_int(e: Emitter, n: Llvm) -> Llvm:
    found = e.variable(I64, n)
    size = e.intrinsic("abs", n, BIT(0))
    with e.b.if_then(e.b.icmp_unsigned(">=", size, I64(_MODULUS)), likely=False):
        rest = e.b.urem(size, I64(_MODULUS))
        e.b.store(e.b.select(e.compare("<", n, 0), e.b.neg(rest), rest), found)
    return _not_minus_one(e, e.b.load(found))


def of_int(c: Code, n: Llvm) -> Llvm:
    return c.outlined(_hash_of_int, I64, n, hints="alwaysinline")


def of_float(c: Code, x: Llvm) -> Llvm:
    c.fail_if(is_nan(c, x), faults.identity_of_nan)
    return c.external("float_hash", I64, x, pure=True)


START_OF_TUPLE = I64(_PRIME_5)


def with_item(c: Code, state: Llvm, item: Llvm) -> Llvm:
    mixed = c.b.add(state, c.b.mul(item, I64(_PRIME_2 - 2**64)))
    return c.b.mul(c.intrinsic("fshl", mixed, mixed, I64(31)), I64(_PRIME_1 - 2**64))


def end_of_tuple(c: Code, state: Llvm, length: Llvm) -> Llvm:
    return _not_minus_one(c, c.b.add(state, c.b.xor(length, I64(_PRIME_5 ^ 3527539))), 1546275796)


def of_tuple(c: Code, items: Sequence[Value]) -> Llvm:
    state = START_OF_TUPLE
    for item in items:
        state = with_item(c, state, hash_of(c, item))
    return end_of_tuple(c, state, I64(len(items)))


def of_address(c: Code, address: Llvm) -> Llvm:
    """That of an object which is equal only to itself."""
    number = c.b.ptrtoint(address, I64)
    return _not_minus_one(c, c.intrinsic("fshr", number, number, I64(4)))
