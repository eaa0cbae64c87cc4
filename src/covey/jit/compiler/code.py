"""Writing the LLVM IR of one function."""

import contextlib
import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from llvmlite import ir

from covey.ecs._core import MISSING, layout
from covey.jit import faults
from covey.jit.compiler.independence import Effects
from covey.jit.compiler.kinds import (
    BIT,
    I8,
    I32,
    I64,
    NEVER,
    NONE,
    POINTER,
    Arguments,
    Kind,
    Llvm,
    Union,
    Value,
    members_of,
    union_of,
)
from covey.jit.kernel import SYMBOL_PREFIX
from covey.jit.refusal import Place, Refusal

if TYPE_CHECKING:
    from covey.jit.compiler.unit import Unit

LAYOUT = layout()


class Code:
    """A function takes the Call first, and returns 1 after a failure.

    Operations borrow their operands and results. New memory belongs to a temporary, which lets go
    of it once the result is stored. All owners are slots, so that a failure can release them.
    """

    def __init__(self, unit: "Unit", function: Llvm, place: Place, is_trial: bool = False) -> None:
        self.unit = unit
        self.function = function
        self.place = place
        self.is_trial = is_trial
        """Code is written only to see what kind comes out, and then thrown away."""
        self.effects = Effects()
        self.call = function.args[0]
        self.b = ir.IRBuilder(function.append_basic_block("entry"))
        ticks = self.member(self.call, "Call.ticks")
        self.last_run = self.member(ticks, "Ticks.last_run", I32)
        self.this_run = self.member(ticks, "Ticks.this_run", I32)
        self._entry = ir.IRBuilder(self.b.block)
        self._failed = function.append_basic_block("failed")
        self._start = function.append_basic_block("start")
        self.b.position_at_end(self._start)
        self._owners: list[Llvm] = []
        self._temporaries: list[Llvm] = []
        self._reported = 0

    def finish(self) -> None:
        self._entry.branch(self._start)
        self.b.position_at_end(self._failed)
        self.leave(1)

    def leave(self, status: int) -> None:
        for owner in self._owners:
            self.release(self.b.load(owner))
        self.b.ret(I32(status))

    # Memory.

    def variable(self, llvm_type: Llvm, initial: Llvm = None) -> Llvm:
        place = self._entry.alloca(llvm_type)
        if initial is not None:
            self.b.store(llvm_type(initial) if isinstance(initial, int) else initial, place)
        return place

    def scratch(self, size: int) -> Llvm:
        return self._entry.bitcast(self._entry.alloca(I64, (size + 7) // 8), POINTER)

    def offset(self, address: Llvm, index: Llvm, size: int = 1) -> Llvm:
        index = (
            I64(index * size)
            if isinstance(index, int)
            else self.b.mul(index, I64(size), flags=["nsw"])
        )
        return self.b.gep(address, [index], inbounds=True)

    def load(self, address: Llvm, llvm_type: Llvm, tag: object = "engine") -> Llvm:
        """Memory with different tags never overlaps, which is what lets loops be vectorised."""
        value = self.b.load(self.b.bitcast(address, llvm_type.as_pointer()))
        self._tag(value, tag)
        return value

    def store(self, address: Llvm, value: Llvm, tag: object = "engine") -> None:
        self._tag(self.b.store(value, self.b.bitcast(address, value.type.as_pointer())), tag)

    def _tag(self, instruction: Llvm, tag: object) -> None:
        if not self.is_trial:
            instruction.set_metadata("tbaa", self.unit.alias_tag(tag))

    def mark_readable(self, loaded: Llvm, size: int, alignment: int) -> None:
        """Let LLVM move reads through this pointer out of a loop, even from under a condition."""
        for name, number in (("dereferenceable", size), ("align", alignment)):
            loaded.set_metadata(name, self.function.module.add_metadata([I64(number)]))

    def member(self, struct: Llvm, name: str, llvm_type: Llvm = POINTER) -> Llvm:
        return self.load(self.offset(struct, LAYOUT[name]), llvm_type)

    def set_member(self, struct: Llvm, name: str, value: Llvm) -> None:
        self.store(self.offset(struct, LAYOUT[name]), value)

    def allocate(self, size: Llvm) -> tuple[Llvm, Llvm]:
        """New reference-counted memory: its owner, and its contents."""
        size = self.b.add(I64(size) if isinstance(size, int) else size, I64(8))
        owner = self.b.call(self._declared("malloc", POINTER, [I64]), [size])
        self.fail_if(self.is_null(owner), MemoryError)
        self.store(owner, I64(1), "count")
        self.adopt(owner)
        return owner, self.offset(owner, 8)

    def owner_slot(self) -> Llvm:
        self._owners.append(self._entry.alloca(POINTER))
        self._entry.store(POINTER(None), self._owners[-1])
        return self._owners[-1]

    def adopt(self, owner: Llvm) -> None:
        self._temporaries.append(self.owner_slot())
        self.b.store(owner, self._temporaries[-1])

    def release_temporaries(self) -> None:
        while self._temporaries:
            self.clear_slot(self._temporaries.pop())

    def clear_slot(self, slot: Llvm) -> None:
        self.release(self.b.load(slot))
        self.b.store(POINTER(None), slot)

    def retain(self, owner: Llvm) -> None:
        with self.b.if_then(self.b.not_(self.is_null(owner))):
            self.store(owner, self.b.add(self.load(owner, I64, "count"), I64(1)), "count")

    def release(self, owner: Llvm) -> None:
        with self.b.if_then(self.b.not_(self.is_null(owner))):
            count = self.b.sub(self.load(owner, I64, "count"), I64(1))
            self.store(owner, count, "count")
            with self.b.if_then(self.compare("==", count, 0)):
                self.b.call(self._declared("free", ir.VoidType(), [POINTER]), [owner])

    # Small pieces.

    def compare(self, symbol: str, left: Llvm, right: Llvm) -> Llvm:
        """As Python compares: signed, and false with NaN but for `!=`."""
        right = left.type(right) if isinstance(right, (int, float)) else right
        if isinstance(left.type, ir.IntType):
            return self.b.icmp_signed(symbol, left, right)
        return (self.b.fcmp_unordered if symbol == "!=" else self.b.fcmp_ordered)(
            symbol, left, right
        )

    def is_null(self, address: Llvm) -> Llvm:
        return self.b.icmp_unsigned("==", address, POINTER(None))

    def all(self, *bits: Llvm) -> Llvm:
        result = BIT(1)
        for bit in bits:
            result = self.b.and_(result, bit)
        return result

    def any(self, *bits: Llvm) -> Llvm:
        return self.b.not_(self.all(*map(self.b.not_, bits)))

    def _declared(self, name: str, result: Llvm, parameters: list[Llvm]) -> Llvm:
        module = self.function.module
        return module.globals.get(name) or ir.Function(
            module, ir.FunctionType(result, parameters), name
        )

    def intrinsic(self, name: str, *arguments: Llvm, result: Llvm = None) -> Llvm:
        first = arguments[0].type
        suffix = "".join(f".{each.intrinsic_name}" for each in (result, first) if each is not None)
        function = self._declared(
            f"llvm.{name}{suffix}", result or first, [a.type for a in arguments]
        )
        return self.b.call(function, arguments)

    def external(self, name: str, result: Llvm, *arguments: Llvm, pure: bool = False) -> Llvm:
        """Call one of the C functions that the core, or an extension, exports."""
        function = self._declared(
            SYMBOL_PREFIX + name, result or ir.VoidType(), [a.type for a in arguments]
        )
        for attribute in ("nounwind", "readnone") if pure else ("nounwind",):
            function.attributes.add(attribute)
        return self.b.call(function, arguments)

    @contextlib.contextmanager
    def counting(self, start: Llvm, stop: Llvm) -> Iterator[Llvm]:
        counter = self.variable(I64, start)
        head, body, done = (self.b.append_basic_block() for _ in range(3))
        self.b.branch(head)
        self.b.position_at_end(head)
        index = self.b.load(counter)
        self.b.cbranch(self.compare("<", index, stop), body, done)
        self.b.position_at_end(body)
        yield index
        self.b.store(self.b.add(index, I64(1)), counter)
        self.b.branch(head)
        self.b.position_at_end(done)

    def burn(self, rounds: Llvm) -> None:
        """Count the rounds of a loop, and now and then ask whether Ctrl-C was pressed."""
        if self.place.is_in_engine:  # Those loops are short, and may be in one that is vectorised.
            return
        place = self.offset(self.call, LAYOUT["Call.fuel"])
        fuel = self.b.sub(self.load(place, I64, "fuel"), rounds)
        self.store(place, fuel, "fuel")
        with self.b.if_then(self.compare("<", fuel, 0), likely=False):
            self.store(place, I64(LAYOUT["FUEL"]), "fuel")
            answer = self.external("is_interrupted", I32, self.call)
            answer.callee.attributes.add("inaccessiblememonly")
            self.fail_if(self.compare("!=", answer, 0), KeyboardInterrupt)

    # Failures.

    def fail(self, fault: Any, *arguments: Any) -> Value:
        """Leave with the exception that `fault(*arguments)` raises or returns."""
        if isinstance(fault, BaseException):
            fault, arguments = type(fault), fault.args
        self.effects.may_fail |= fault not in (None, KeyboardInterrupt, MemoryError)
        self._reported = 0
        described = [self.describe(each) for each in arguments]
        self._leave_through_site(fault and self.describe(fault), described)
        self.b.position_at_end(self.b.append_basic_block())
        return NEVER

    def fail_if(self, condition: Llvm, fault: Any, *arguments: Any) -> None:
        """With None as the fault, this passes on the failure of a function that was called."""
        with self.b.if_then(condition, likely=False):
            self.fail(fault, *arguments)
            self.b.unreachable()

    def describe(self, argument: Any) -> Any:
        if isinstance(argument, Value):
            is_plain = argument.known is not MISSING and type(argument.known) in (str, int, bool)
            return argument.known if is_plain else argument.kind.for_message(self, argument)
        if argument is None or isinstance(argument, (str, int, float)):
            return argument
        try:
            return faults.reference_to(argument, self.unit.program)
        except LookupError:
            raise Refusal(
                f"Compiled code cannot raise or report {argument!r}. Use ValueError."
            ) from None

    def report(self, number: Llvm) -> None:
        """Pass on one 64-bit number for the message of the failure that is being written."""
        if self._reported == LAYOUT["FAILURE_VALUES"]:
            raise Refusal(f"An error message can have {self._reported} numbers. Leave some out.")
        self.store(self.offset(self.call, LAYOUT["Call.values"] + 8 * self._reported), number)
        self._reported += 1

    def _leave_through_site(self, fault: Any, arguments: list[Any]) -> None:
        site = 0 if self.is_trial else self.unit.site(self.place, fault, arguments)
        self.b.call(self._declared_tracer(), [self.call, I64(site)])
        self.b.branch(self._failed)

    def _declared_tracer(self) -> Llvm:
        """A function that adds a site to the trace in the Call, while there is room."""
        tracer = self._declared("trace", ir.VoidType(), [POINTER, I64])
        if tracer.is_declaration and not self.is_trial:
            tracer.linkage = "internal"
            tracer.attributes.add("cold")
            tracer.attributes.add("noinline")
            call, site = tracer.args
            outer, self.b = self.b, ir.IRBuilder(tracer.append_basic_block())
            depth = self.member(call, "Call.depth", I64)
            with self.b.if_then(self.compare("<", depth, LAYOUT["FAILURE_DEPTH"])):
                self.store(self.offset(self.offset(call, LAYOUT["Call.sites"]), depth, 8), site)
                self.set_member(call, "Call.depth", self.b.add(depth, I64(1)))
            self.b.ret_void()
            self.b = outer
        return tracer

    # Values whose kind is settled at run time.

    def either(
        self, condition: Llvm, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        return self.switch(self.b.zext(condition, I8), [otherwise, then])

    def switch(self, number: Llvm, cases: Sequence[Callable[[], Value]]) -> Value:
        """The value of the case with this number. The last case takes all other numbers."""
        starts = [self.b.append_basic_block() for _ in cases]
        switch = self.b.switch(number, starts[-1])
        outcomes = []
        for position, (start, case) in enumerate(zip(starts, cases, strict=True)):
            if start is not starts[-1]:
                switch.add_case(number.type(position), start)
            self.b.position_at_end(start)
            outcomes.append((case(), self.b.block))
        kind = union_of(value.kind for value, _ in outcomes)
        merged = self.b.append_basic_block()
        arrivals = []
        for value, block in outcomes:
            self.b.position_at_end(block)
            if value.kind == NEVER.kind:
                self.b.unreachable()
            else:
                arrivals.append((self.widen(value, kind).parts, self.b.block))
                self.b.branch(merged)
        self.b.position_at_end(merged)
        phis = [self.b.phi(llvm_type) for llvm_type in kind.types]
        for parts, block in arrivals:
            for phi, part in zip(phis, parts, strict=True):
                phi.add_incoming(part, block)
        return Value(kind, tuple(phis))

    def widen(self, value: Value, kind: Kind) -> Value:
        """The same value, as a kind that takes in its own."""
        if value.kind == kind:
            return Value(kind, value.parts)
        if value.kind == NEVER.kind:
            return Value(kind, tuple(llvm_type(None) for llvm_type in kind.types))
        if isinstance(value.kind, Union):
            return self.switch(
                value.parts[0], [partial(self.widen, v, kind) for v in value.kind.split(value)]
            )
        members = members_of(kind)
        if value.kind not in members:
            return self.widen(value.kind.promote(self, value, members), kind)
        assert isinstance(kind, Union)
        values = [value if each == value.kind else self.widen(NEVER, each) for each in members]
        return kind.join(values, I8(members.index(value.kind)))

    def split(self, rule: Callable[..., Value | None], *values: Value) -> Value:
        """Apply a rule that knows nothing of unions, once for each kind that the values may have.

        Where only some kinds are wrong for it, those raise at run time, as they do in Python.
        """
        position = next((at for at, v in enumerate(values) if isinstance(v.kind, Union)), None)
        if position is None:
            if any(value.kind == NEVER.kind for value in values):
                return NEVER
            if all(value.kind != NONE.kind for value in values):
                return rule(*values) or NONE
            return self._or_fail(lambda: rule(*values) or NONE, [])
        union = values[position]
        assert isinstance(union.kind, Union)
        refusals: list[Refusal] = []
        cases = [
            partial(
                self._or_fail,
                partial(self.split, rule, *values[:position], each, *values[position + 1 :]),
                refusals,
            )
            for each in union.kind.split(union)
        ]
        result = self.switch(union.parts[0], cases)
        if refusals and result.kind == NEVER.kind:
            raise refusals[0]
        return result

    def _or_fail(self, write: Callable[[], Value], refusals: list[Refusal]) -> Value:
        block, length, blocks = (
            self.b.block,
            len(self.b.block.instructions),
            len(self.function.blocks),
        )
        try:
            return write()
        except Refusal as refusal:
            if refusal.error is None or refusal.places:  # With places, it is from inside a helper.
                raise
            del block.instructions[length:], self.function.blocks[blocks:]
            block.terminator = None
            self.b.position_at_end(block)
            refusals.append(refusal)
            return self.fail(refusal.error)

    def apply(self, rule: Callable[..., Value | None], name: str, arguments: Arguments) -> Value:
        """Call a rule whose Python signature is, after the Code, that of the function `name`."""
        count, names = len(arguments.positional), list(arguments.named)
        try:
            inspect.signature(rule).bind(self, *arguments.positional, **arguments.named)
        except TypeError as error:
            raise Refusal(f"Compiled code cannot call {name}() this way: {error}.") from None
        return self.split(
            lambda *each: rule(self, *each[:count], **dict(zip(names, each[count:], strict=True))),
            *arguments.positional,
            *arguments.named.values(),
        )
