"""The parts of any value as words in memory.

They are in order, as those of a Shape are, unless that would put a reference beyond the words where
an object can have one. Then the counted parts come first.
"""

import functools

from covey.jit.compiler.emitter import LAYOUT, Emitter
from covey.jit.compiler.kinds import I64, NEVER, Kind, Llvm, Value


def _size(llvm_type: Llvm) -> int:
    return max(1, getattr(llvm_type, "width", 64) // 64)


def _fits_in_order(types: tuple[Llvm, ...], counted: tuple[int, ...]) -> bool:
    return sum(map(_size, types[: max(counted, default=0)])) < LAYOUT["MOST_REFERENCE_WORDS"]


@functools.lru_cache(maxsize=1024)
def _offsets(types: tuple[Llvm, ...], counted: tuple[int, ...]) -> tuple[list[int], int]:
    offsets, size = [0] * len(types), 0
    first = () if _fits_in_order(types, counted) else counted
    for position in sorted(range(len(types)), key=lambda each: each not in first):
        offsets[position] = size
        size += _size(types[position])
    return offsets, size


def is_in_order(kind: Kind) -> bool:
    return _fits_in_order(kind.types, kind.counted)


def words_for(kind: Kind) -> int:
    return _offsets(kind.types, kind.counted)[1]


def reference_words(kind: Kind) -> tuple[bool, ...]:
    offsets, size = _offsets(kind.types, kind.counted)
    references = {offsets[position] for position in kind.counted}
    return tuple(offset in references for offset in range(size))


def _is_narrow(llvm_type: Llvm) -> bool:
    return getattr(llvm_type, "width", 64) < 64


def load_parts(e: Emitter, kind: Kind, address: Llvm, tag: object) -> Value:
    if kind == NEVER.kind:
        return NEVER
    parts = []
    for llvm_type, offset in zip(kind.types, _offsets(kind.types, kind.counted)[0], strict=True):
        word = e.load(
            e.offset(address, offset, 8), I64 if _is_narrow(llvm_type) else llvm_type, tag
        )
        word.align = 8
        parts.append(e.b.trunc(word, llvm_type) if _is_narrow(llvm_type) else word)
    return Value(kind, tuple(parts))


def store_parts(e: Emitter, value: Value, address: Llvm, tag: object) -> None:
    offsets = _offsets(value.kind.types, value.kind.counted)[0]
    for part, offset in zip(value.parts, offsets, strict=True):
        word = e.to_word(part) if _is_narrow(part.type) else part
        e.store(e.offset(address, offset, 8), word, tag).align = 8
