"""Writing plain LLVM IR: memory, comparisons, calls and loops. Nothing here knows of kinds."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from llvmlite import ir

from covey.ecs import _core
from covey.ecs.heap import _runtime
from covey.jit.compiler.kinds import BIT, F64, I8, I32, I64, POINTER, Llvm
from covey.jit.kernel import SYMBOL_PREFIX

if TYPE_CHECKING:
    from covey.jit.compiler.unit import Unit

LAYOUT = _core.layout() | _runtime.layout()


class _Unsettled(ir.Constant):  # type: ignore[misc]
    pass


def settled_bit(bit: Llvm) -> bool | None:
    """Its value, if that is known while compiling."""
    is_known = type(bit) is ir.Constant and bit.type == BIT and bit.constant is not ir.Undefined
    return bool(bit.constant) if is_known else None


def unsettled(part: Llvm) -> Llvm:
    """An operation must not know more of a variable than it did in its trial."""
    return part if settled_bit(part) is None else _Unsettled(BIT, part.constant)


class _FoldingBuilder(ir.IRBuilder):  # type: ignore[misc]
    """It folds known bits, so that a branch which cannot be taken is not compiled."""

    def alloca(self, llvm_type: Llvm, size: int | None = None) -> Llvm:
        place = super().alloca(llvm_type, size)
        place.type = POINTER
        return place

    def not_(self, value: Llvm, name: str = "") -> Llvm:
        known = settled_bit(value)
        return super().not_(value) if known is None else BIT(not known)

    def and_(self, left: Llvm, right: Llvm) -> Llvm:
        for one, other in ((left, right), (right, left)):
            if (known := settled_bit(one)) is not None:
                return other if known else one
        return super().and_(left, right)

    def or_(self, left: Llvm, right: Llvm) -> Llvm:
        for one, other in ((left, right), (right, left)):
            if (known := settled_bit(one)) is not None:
                return one if known else other
        return super().or_(left, right)


class Emitter:
    """Writes the LLVM instructions of one function, with the llvmlite builder `b`."""

    def __init__(self, unit: "Unit", function: Llvm, is_trial: bool = False) -> None:
        self.unit = unit
        self.function = function
        self.is_trial = is_trial
        """Code is written only to see what kind comes out, and then thrown away."""
        self.entry = _FoldingBuilder(function.append_basic_block())
        self._start = function.append_basic_block()
        self.b = _FoldingBuilder(self._start)

    def finish(self) -> None:
        """Close the function's entry block, once all its variables have been made."""
        self.entry.branch(self._start)

    @contextlib.contextmanager
    def at_entry(self) -> Iterator[None]:
        """Write the instructions of a `with` block at the function's entry."""
        inner, self.b = self.b, self.entry
        yield
        self.b = inner

    # Memory.

    def variable(self, llvm_type: Llvm, initial: Llvm = None) -> Llvm:
        """Return the address of a new stack variable, and store `initial` in it if given."""
        place = self.entry.alloca(llvm_type)
        if initial is not None:
            self.b.store(llvm_type(initial) if isinstance(initial, int) else initial, place)
        return place

    def scratch(self, size: int) -> Llvm:
        """Return the address of this many bytes on the stack, aligned to 8."""
        return self.entry.alloca(I64, (size + 7) // 8)

    def offset(self, address: Llvm, index: Llvm, size: int = 1) -> Llvm:
        """Return the address that lies `index` items of `size` bytes after another."""
        if isinstance(index, int):
            if index == 0:
                return address
            index, size = I64(index * size), 1
        step = I8 if size == 1 else ir.ArrayType(I8, size)
        return self.b.gep(address, [index], inbounds=True, source_etype=step)

    def load(self, address: Llvm, llvm_type: Llvm, tag: object = "engine") -> Llvm:
        """Load a value from an address.

        Memory with different tags must never overlap, which is what lets loops be vectorised.
        """
        value = self.b.load(address, typ=llvm_type)
        self._tag(value, tag)
        return value

    def store(self, address: Llvm, value: Llvm, tag: object = "engine") -> Llvm:
        """Store a value at an address, with a tag as in `load`."""
        instruction = self.b.store(value, address)
        self._tag(instruction, tag)
        return instruction

    def _tag(self, instruction: Llvm, tag: object) -> None:
        if not self.is_trial and tag is not None:
            instruction.set_metadata("tbaa", self.unit.alias_tag(tag))

    def mark_readable(self, loaded: Llvm, size: int, alignment: int) -> None:
        """Let LLVM move reads through this pointer out of a loop, even from under a condition."""
        for name, number in (
            () if self.is_trial else (("dereferenceable", size), ("align", alignment))
        ):
            loaded.set_metadata(name, self.function.module.add_metadata([I64(number)]))

    def member(self, struct: Llvm, name: str, llvm_type: Llvm = POINTER) -> Llvm:
        """Load a member of one of the core's structs, by a name such as `"Call.ticks"`."""
        return self.load(self.offset(struct, LAYOUT[name]), llvm_type, _tag_of(name))

    def set_member(self, struct: Llvm, name: str, value: Llvm) -> None:
        """Store a member of one of the core's structs, named as in `member`."""
        self.store(self.offset(struct, LAYOUT[name]), value, _tag_of(name))

    def add_to_member(self, struct: Llvm, name: str, amount: Llvm) -> None:
        """Add to an integer member of one of the core's structs, named as in `member`."""
        amount = I64(amount) if isinstance(amount, int) else amount
        self.set_member(struct, name, self.b.add(self.member(struct, name, I64), amount))

    def move_bytes(self, target: Llvm, source: Llvm, size: Llvm) -> None:
        """Copy `size` bytes between two addresses, whose ranges may overlap."""
        size = I64(size) if isinstance(size, int) else size
        self.plain_call("llvm.memmove.p0.p0.i64", None, target, source, size, BIT(0))

    def clear_bytes(self, target: Llvm, size: Llvm) -> None:
        """Set `size` bytes at an address to zero."""
        size = I64(size) if isinstance(size, int) else size
        self.plain_call("llvm.memset.p0.i64", None, target, I8(0), size, BIT(0))

    def to_word(self, part: Llvm) -> Llvm:
        """Return the bits of a double, a pointer or an integer as an integer of 64 bits."""
        if part.type == F64:
            return self.b.bitcast(part, I64)
        return self.b.ptrtoint(part, I64) if part.type == POINTER else self.b.zext(part, I64)

    # Small pieces.

    def compare(self, symbol: str, left: Llvm, right: Llvm) -> Llvm:
        """Compare two scalars as Python does: signed, and false with NaN except for `!=`."""
        right = left.type(right) if isinstance(right, (int, float)) else right
        if isinstance(left.type, ir.IntType | ir.PointerType):
            return self.b.icmp_signed(symbol, left, right)
        return (self.b.fcmp_unordered if symbol == "!=" else self.b.fcmp_ordered)(
            symbol, left, right
        )

    def is_null(self, address: Llvm) -> Llvm:
        """Return the bit that says whether an address is null."""
        return self.b.icmp_unsigned("==", address, POINTER(None))

    def all(self, *bits: Llvm) -> Llvm:
        """Return the bit that is set if all of these bits are."""
        return functools.reduce(self.b.and_, bits, BIT(1))

    def any(self, *bits: Llvm) -> Llvm:
        """Return the bit that is set if any of these bits is."""
        return functools.reduce(self.b.or_, bits, BIT(0))

    def keep_loop_plain(self, closing: Llvm) -> None:
        """Keep LLVM from vectorising the loop that a branch closes, or unrolling it at run time."""
        module = self.function.module
        hints = [["llvm.loop.vectorize.width", I32(1)], ["llvm.loop.unroll.runtime.disable"]]
        node = module.add_metadata([f"loop {len(module.metadata)}"])
        node.operands = (node, *map(module.add_metadata, hints))
        closing.set_metadata("llvm.loop", node)

    # Calls.

    def plain_call(self, name: str, result: Llvm, *arguments: Llvm) -> Llvm:
        """Call a function by its name in LLVM. `result` is its type, or None for void."""
        module = self.function.module
        function = module.globals.get(name) or ir.Function(
            module, ir.FunctionType(result or ir.VoidType(), [a.type for a in arguments]), name
        )
        return self.b.call(function, arguments)

    def intrinsic(self, name: str, *arguments: Llvm, result: Llvm = None) -> Llvm:
        """Call an LLVM intrinsic, such as `"fabs"`, for the type of its first argument."""
        first = arguments[0].type
        suffix = "".join(f".{each.intrinsic_name}" for each in (result, first) if each is not None)
        return self.plain_call(f"llvm.{name}{suffix}", result or first, *arguments)

    def with_overflow(self, name: str, left: Llvm, right: Llvm) -> tuple[Llvm, Llvm]:
        """Return the wrapped result of `add`, `sub` or `mul`, and whether it overflowed."""
        pair = ir.LiteralStructType([left.type, BIT])
        both = self.plain_call(f"llvm.s{name}.with.overflow.{left.type}", pair, left, right)
        return self.b.extract_value(both, 0), self.b.extract_value(both, 1)

    def external(self, name: str, result: Llvm, *arguments: Llvm, pure: bool = False) -> Llvm:
        """Call one of the C functions that the core, or an extension, exports."""
        call = self.plain_call(SYMBOL_PREFIX + name, result, *arguments)
        for attribute in ("nounwind", "readnone") if pure else ("nounwind",):
            call.callee.attributes.add(attribute)
        return call

    def outlined(
        self, write: Callable[..., Llvm], result: Llvm, *arguments: Llvm, hints: str = ""
    ) -> Llvm:
        """Call a small function, which `write(emitter, *parameters)` writes once for the kernel."""
        name = ".".join([write.__name__, *hints.split()])
        call = self.plain_call(name, result, *arguments)
        if (function := call.callee).is_declaration and not self.is_trial:
            function.linkage = "internal"
            for attribute in ("nounwind", *hints.split()):
                function.attributes.add(attribute)
            inner = Emitter(self.unit, function)
            value = write(inner, *function.args)
            _ = inner.b.ret_void() if result is None else inner.b.ret(value)
            inner.finish()
        return call

    @contextlib.contextmanager
    def counting(self, start: Llvm, stop: Llvm) -> Iterator[Llvm]:
        """Repeat the code of a `with` block, which gets each index from `start` up to `stop`."""
        counter = self.variable(I64, start)
        head, body, done = (self.b.append_basic_block() for _ in range(3))
        self.b.branch(head)
        self.b.position_at_end(head)
        index = self.b.load(counter)
        self.b.cbranch(self.compare("<", index, stop), body, done)
        self.b.position_at_end(body)
        yield index
        self.b.store(self.b.add(index, I64(1), flags=["nsw"]), counter)
        self.b.branch(head)
        self.b.position_at_end(done)


def _tag_of(member: str) -> str:
    """Each member of the heap's objects is apart from all other memory."""
    return (
        member if member.startswith(("Head.", "Text.", "Object.", "List.", "Table.")) else "engine"
    )
