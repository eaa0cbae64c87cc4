"""The parts of any value as words in memory. The counted parts come first."""

import functools

from covey.jit.compiler.emitter import Emitter
from covey.jit.compiler.kinds import NEVER, Kind, Llvm, Value


@functools.lru_cache(maxsize=1024)
def _offsets(types: tuple[Llvm, ...], counted: tuple[int, ...]) -> tuple[list[int], int]:
    offsets, size = [0] * len(types), 0
    for position in sorted(range(len(types)), key=lambda each: each not in counted):
        offsets[position] = size
        size += max(1, getattr(types[position], "width", 64) // 64)
    return offsets, size


def words_for(kind: Kind) -> int:
    return _offsets(kind.types, kind.counted)[1]


def reference_words(kind: Kind) -> tuple[bool, ...]:
    return tuple(position < len(kind.counted) for position in range(words_for(kind)))


def load_parts(e: Emitter, kind: Kind, address: Llvm, tag: object) -> Value:
    if kind == NEVER.kind:
        return NEVER
    parts = []
    for llvm_type, offset in zip(kind.types, _offsets(kind.types, kind.counted)[0], strict=True):
        parts.append(e.load(e.offset(address, offset, 8), llvm_type, tag))
        parts[-1].align = 8
    return Value(kind, tuple(parts))


def store_parts(e: Emitter, value: Value, address: Llvm, tag: object) -> None:
    offsets = _offsets(value.kind.types, value.kind.counted)[0]
    for part, offset in zip(value.parts, offsets, strict=True):
        e.store(e.offset(address, offset, 8), part, tag).align = 8
