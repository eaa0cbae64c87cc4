"""The values of the arguments that covey.jit.loans lends to a function's kernel."""

from collections.abc import Callable

from covey.jit import loans
from covey.jit.compiler.arrays.origins import outside_array
from covey.jit.compiler.arrays.views import ArrayKind, checked_dtype
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.kinds import I64, POINTER, Llvm, Value
from covey.jit.compiler.library.randomness import LocalRandom
from covey.jit.compiler.records import RecordKind, RecordLocation
from covey.jit.compiler.wide import I128, Wide


def lent_value(c: Code, shape: loans.LentShape, word: Callable[[Llvm, int], Llvm]) -> Value:
    """`word` loads one of the shape's, given its type and position."""
    match shape:
        case loans.LentArray():
            why = None if shape.is_writable else "assignment destination is read-only"
            kind = ArrayKind(checked_dtype(shape.dtype), shape.ndim, False, True, why_read_only=why)
            return outside_array(c, kind, word, shape.is_in_rows, shape.is_aligned)
        case loans.LentRecord():
            head = word(POINTER, 0)
            record = RecordKind(shape.cls, RecordLocation.NEW, shape.is_writable, is_lent=True)
            return record.at(c, c.offset(head, LAYOUT["Head"]), head)
        case loans.LentGenerator():
            return Value(LocalRandom(), (word(POINTER, 0),))
    low, high = (c.b.zext(word(I64, position), I128) for position in range(2))
    return Value(Wide(int), (c.b.or_(c.b.shl(high, I128(64)), low),))
