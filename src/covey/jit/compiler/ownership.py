"""Counting references. An *owner* is a variable of LLVM's that holds one, or null."""

from dataclasses import dataclass

from covey.jit.compiler.emitter import Emitter
from covey.jit.compiler.kinds import I64, POINTER, Llvm


def _retain(e: Emitter, head: Llvm) -> None:
    with e.b.if_then(e.b.not_(e.is_null(head))):
        count = e.load(head, I64, "count")
        with e.b.if_then(e.compare(">", count, 0)):
            e.store(head, e.b.add(count, I64(1), flags=["nsw"]), "count")


def _release(e: Emitter, head: Llvm) -> None:
    with e.b.if_then(e.b.not_(e.is_null(head))):
        count = e.load(head, I64, "count")
        with e.b.if_else(e.compare("==", count, 1)) as (last, shared):
            with last:
                e.external("destroy", None, head)
            with shared, e.b.if_then(e.compare(">", count, 1)):
                e.store(head, e.b.sub(count, I64(1)), "count")


def _release_flat(e: Emitter, head: Llvm) -> None:
    """LLVM knows `free`, and so removes an allocation that does not escape."""
    with e.b.if_then(e.b.not_(e.is_null(head))):
        count = e.b.sub(e.load(head, I64, "count"), I64(1))
        e.store(head, count, "count")
        with e.b.if_then(e.compare("==", count, 0)):
            e.plain_call("free", None, head)


def retain(e: Emitter, head: Llvm) -> None:
    e.outlined(_retain, None, head, hints="alwaysinline")


def release(e: Emitter, head: Llvm, is_flat: bool = False, is_cold: bool = False) -> None:
    hints = "cold noinline" if is_cold and not is_flat else "alwaysinline"
    e.outlined(_release_flat if is_flat else _release, None, head, hints=hints)


@dataclass(frozen=True, eq=False)
class Owner:
    place: Llvm
    is_flat: bool

    @classmethod
    def new(cls, e: Emitter, is_flat: bool) -> "Owner":
        place = e.entry.alloca(POINTER)
        e.entry.store(POINTER(None), place)
        return cls(place, is_flat)

    def clear(self, e: Emitter, is_cold: bool = False) -> None:
        release(e, self.give_up(e), self.is_flat, is_cold)

    def give_up(self, e: Emitter) -> Llvm:
        head = e.b.load(self.place)
        e.b.store(POINTER(None), self.place)
        return head
