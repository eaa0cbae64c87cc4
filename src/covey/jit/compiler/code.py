"""Writing the code of one function: who owns memory, how it fails, and values of several kinds."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from llvmlite import ir

from covey.ecs._core import MISSING
from covey.jit import faults
from covey.jit.compiler import unions
from covey.jit.compiler.cells import KindCell
from covey.jit.compiler.emitter import LAYOUT, Emitter, settled_bit
from covey.jit.compiler.graph import Graph, Operation
from covey.jit.compiler.independence import Effects
from covey.jit.compiler.kinds import (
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
    union_of,
)
from covey.jit.compiler.ownership import Owner, retain
from covey.jit.refusal import Refusal, SourceSpan

if TYPE_CHECKING:
    from covey.jit.compiler.unit import Unit

Context = tuple[Hashable, ...]
"""The calls that led to a function. Each has lists and dicts of its own kinds."""
Site = tuple[Context, Operation | None]

_BETWEEN_RUNS = ("begin_share", "next_run", "is_interrupted")


class Code(Emitter):
    """The writer of one compiled function, which every rule gets as its first argument, `c`.

    The function takes the Call first, and returns 1 after a failure.

    Operations borrow their operands and results. New memory belongs to a temporary, which lets go
    of it once the result is stored.
    """

    def __init__(
        self, unit: "Unit", function: Llvm, place: SourceSpan, is_trial: bool = False
    ) -> None:
        super().__init__(unit, function, is_trial)
        self.place = place
        self.graph: Graph | None = None
        self.operation: Operation | None = None
        self.context: Context = ()
        self.effects = Effects()
        self.call = function.args[0]
        self.lasting: Callable[[int], Llvm] = self.scratch
        """So many bytes that last for as long as a loop does, even across a `yield`."""
        self.replaced_owner: Owner | None = None
        """That of the variable which the operation both reads first and assigns, if it is one."""
        self._temporaries: list[tuple[Llvm, Owner]] = []
        self._failed: Llvm = None
        self._reported: list[Llvm] = []

    @functools.cached_property
    def last_run(self) -> Llvm:
        """The tick at which the system last ran."""
        with self.at_entry():
            return self.member(self.member(self.call, "Call.ticks"), "Ticks.last_run", I32)

    @functools.cached_property
    def this_run(self) -> Llvm:
        """The tick of the system's current run, with which writes are stamped."""
        with self.at_entry():
            return self.member(self.member(self.call, "Call.ticks"), "Ticks.this_run", I32)

    @functools.cached_property
    def heap(self) -> Llvm:
        """The address of the run's Heap, which the kernel's inputs follow."""
        with self.at_entry():
            return self.member(self.call, "Call.context")

    def input(self, description: list[Any], llvm_type: Llvm = POINTER) -> Llvm:
        """Load an input of the kernel: a word that is worked out anew in each process."""
        position = 0 if self.is_trial else self.unit.input(description)
        heap = self.heap
        with self.at_entry():
            place = self.offset(heap, LAYOUT["Heap"] + 8 * position)
            return self.load(place, llvm_type, "input")

    def hash_of(self, constant: Any) -> Llvm:
        """Return the hash that a Python constant has in the process that runs the kernel."""
        return self.input(["hash", self.describe(constant)], I64)

    def constant(self, value: Any) -> Value:
        """Return the Value of a Python object that is known while compiling."""
        return self.unit.constant(self, value)

    def run(self, function: Any, /, *arguments: Value, **named: Value) -> Value:
        """Compile a call of any function that a user could call, or of one in the prelude."""
        return self.unit.call(self, function, Arguments(arguments, named))

    def cell(self, label: Hashable = "") -> KindCell:
        """Return a cell of this operation, in which the kind of a container's items is inferred."""
        return self.unit.cells[self.site, label]

    @property
    def site(self) -> Site:
        """The current operation, together with the calls that led to its function."""
        self.unit.cells.current.uses_context = True
        return self.context, self.operation

    @contextlib.contextmanager
    def at_site(self, site: Site) -> Iterator[None]:
        """Give the containers that a `with` block makes the kinds of those made at another site."""
        outer, (self.context, self.operation) = (self.context, self.operation), site
        try:
            yield
        finally:
            self.context, self.operation = outer

    # Memory.

    def allocate(self, size: Llvm) -> tuple[Llvm, Llvm]:
        """Allocate reference-counted bytes, and return the addresses of their head and contents."""
        size = self.b.add(I64(size) if isinstance(size, int) else size, I64(LAYOUT["Head"]))
        head = self.plain_call("malloc", POINTER, size)
        self.fail_if(self.is_null(head), MemoryError)
        self.store(head, I64(1), "count")
        self.set_member(head, "Head.form", I32(LAYOUT["FLAT"]))
        self.adopt(head, is_flat=True)
        return head, self.offset(head, LAYOUT["Head"])

    def new_object(self, maker: str, *arguments: Llvm) -> Llvm:
        """Call a function of the heap that gives a counted object."""
        head = self.external(maker, POINTER, *arguments)
        self.fail_if(self.is_null(head), MemoryError)
        self.adopt(head)
        return head

    def adopt(self, head: Llvm, is_flat: bool = False) -> None:
        """Give a new reference to a temporary, which releases it when the operation ends."""
        if not self.is_trial:
            owner = Owner.new(self, is_flat)
            owner.clear(self)  # An operation may have a loop of its own.
            self.b.store(head, owner.place)
            self._temporaries.append((head, owner))

    def take(self, head: Llvm) -> None:
        """Get a reference to a part of the operation's result, once nothing more can fail."""
        for position, (held, owner) in enumerate(self._temporaries):
            if held is head:
                self._temporaries[position] = (None, owner)
                self.b.store(POINTER(None), owner.place)
                return
        if not isinstance(head, ir.Constant):
            retain(self, head)

    def end_operation(self) -> Llvm:
        """Release the temporaries. Returns the open block that its failures reach, if any."""
        temporaries, failed = self._temporaries, self._failed
        self._temporaries, self._failed = [], None
        for head, owner in temporaries:
            if head is not None:
                owner.clear(self)
        if failed is not None:
            self.function.blocks.append(failed)
            with self.b.goto_block(failed):
                for _, owner in temporaries:
                    owner.clear(self, is_cold=True)
        return failed

    def leave(self, at_last: Callable[[], object] = lambda: None) -> None:
        """End a function that is written as one operation."""
        failed = self.end_operation()
        for status, block in enumerate((self.b.block, failed)):
            if block is not None:
                self.b.position_at_end(block)
                at_last()
                self.b.ret(I32(status))
        self.finish()

    def burn(self, rounds: Llvm, may_be_endless: bool = False) -> None:
        """Count the rounds of a loop, and now and then ask whether Ctrl-C was pressed."""
        # The engine's loops end, and may be in one that is vectorised.
        if (self.place.is_in_engine and not may_be_endless) or self.unit.is_hopeful:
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

    def fail(self, fault: Any, *arguments: Any, raises: type | None = None) -> Value:
        """Leave with the exception that `fault(*arguments)` raises or returns.

        `raises` is its class, for `except`, where the fault does not say.
        """
        self._fail(fault, arguments, raises)
        self.b.position_at_end(self.b.append_basic_block())
        return NEVER

    def fail_if(
        self, condition: Llvm, fault: Any, *arguments: Any, raises: type | None = None
    ) -> None:
        """Fail as `fail` does if a bit is set. A `fault` of None passes on a callee's failure."""
        if settled_bit(condition) is not False:
            failing, going_on = self.b.append_basic_block(), self.b.append_basic_block()
            self.b.cbranch(condition, failing, going_on)
            self.b.position_at_end(failing)
            self._fail(fault, arguments, raises)
            self.b.position_at_end(going_on)

    def check(
        self, is_wrong: Llvm, fault: Any, *arguments: Any, raises: type | None = None
    ) -> None:
        """Fail as `fail_if` does, where going on would do no harm.

        A loop that runs speculatively only records the failure, and is then run again.
        """
        if self.unit.is_hopeful and not self.is_trial:
            doubts = self.member(self.call, "Call.depth", I64)
            self.set_member(self.call, "Call.depth", self.b.or_(doubts, self.b.zext(is_wrong, I64)))
        elif settled_bit(is_wrong) is not False:
            was_straight = self.effects.is_straight
            self.fail_if(is_wrong, fault, *arguments, raises=raises)
            self.effects.has_checks, self.effects.is_straight = True, was_straight

    def external(self, name: str, result: Llvm, *arguments: Llvm, pure: bool = False) -> Llvm:
        self.effects.is_straight &= name in _BETWEEN_RUNS
        return super().external(name, result, *arguments, pure=pure)

    def _fail(self, fault: Any, arguments: Sequence[Any], raises: type | None) -> None:
        if isinstance(fault, BaseException):
            fault, arguments = type(fault), fault.args
        self.effects.may_fail |= fault not in (None, KeyboardInterrupt, MemoryError)
        self.effects.is_straight &= fault in (None, KeyboardInterrupt)
        described, numbers = self.described([fault, *arguments])
        if len(numbers) > LAYOUT["FAILURE_VALUES"]:
            most = LAYOUT["FAILURE_VALUES"]
            raise Refusal(f"An error message can have {most} values. Leave some out.")
        if self._failed is None:
            self._failed = ir.Block(self.function)
        if not self.is_trial and not self.unit.is_hopeful:
            for position, number in enumerate(numbers):
                self.store(self.offset(self.call, LAYOUT["Call.values"] + 8 * position), number)
            cls = raises or (fault and faults.class_raised_by(fault, arguments))
            site = self.unit.site(self.place, described, cls)
            self.outlined(_trace, None, self.call, I64(site), hints="cold noinline")
        self.b.branch(self._failed)

    def described(self, arguments: Sequence[Any]) -> tuple[list[Any], list[Llvm]]:
        """Return the descriptions and the 64-bit numbers from which arguments can be rebuilt."""
        outer, self._reported = self._reported, []
        try:
            return [self.describe(each) for each in arguments], self._reported
        finally:
            self._reported = outer

    def describe(self, argument: Any) -> Any:
        """Return the description from which a Value or a constant is rebuilt after a failure."""
        if isinstance(argument, Value):
            is_plain = argument.known is not MISSING and type(argument.known) in (str, int, bool)
            if argument.kind == NEVER.kind:
                return None
            return argument.known if is_plain else argument.kind.for_message(self, argument)
        if argument is None or type(argument) in (str, int, float, bool):
            return argument
        try:
            return faults.reference_to(argument, self.unit.program)
        except LookupError:
            raise Refusal(
                f"Compiled code cannot refer to {argument!r} here. Name it at the file's top."
            ) from None

    def describe_members(self, union: Value) -> list[Any]:
        """Describe each member of a union. Only the one that the value has is evaluated."""
        assert isinstance(union.kind, Union)
        members = []
        for position, member in enumerate(union.kind.split(union)):
            with self.b.if_then(self.compare("==", union.parts[0], position)):
                (description,), numbers = self.described([member])
                places = [self.variable(I64, number) for number in numbers]
            self._reported += [self.b.load(place) for place in places]
            members.append([len(places), description])
        return members

    def report(self, number: Llvm) -> None:
        """Pass on one 64-bit number for the value that is being described."""
        self._reported.append(number)

    # Values whose kind is settled at run time.

    def either(
        self, condition: Llvm, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        """Branch on a bit, and return the Value that `then()` or `otherwise()` writes."""
        if (known := settled_bit(condition)) is not None:
            return then() if known else otherwise()
        return self.switch(self.b.zext(condition, I8), [otherwise, then])

    def switch(self, number: Llvm, cases: Sequence[Callable[[], Value]]) -> Value:
        """Branch on a number, and return its case's Value. The last case takes all others."""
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
        columns = zip(*(parts for parts, _ in arrivals), strict=True)
        return Value(kind, tuple(self.phi(each, [b for _, b in arrivals]) for each in columns))

    def phi(self, parts: Sequence[Llvm], blocks: Sequence[Llvm], is_open: bool = False) -> Llvm:
        """Merge scalars that come from several blocks. With `is_open`, more may be added later."""
        first = parts[0]
        if not is_open and all(
            each is first or (isinstance(each, ir.Constant) and each == first) for each in parts
        ):
            return first
        phi = self.b.phi(first.type)
        for part, block in zip(parts, blocks, strict=True):
            phi.add_incoming(part, block)
        return phi

    def widen(self, value: Value, kind: Kind) -> Value:
        """Convert a value to a kind that includes its own, such as a union."""
        return unions.widen(self, value, kind)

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
            return self.or_fail(lambda: rule(*values) or NONE, [])
        union = values[position]
        assert isinstance(union.kind, Union)
        refusals: list[Refusal] = []
        cases = [
            partial(
                self.or_fail,
                partial(self.split, rule, *values[:position], each, *values[position + 1 :]),
                refusals,
            )
            for each in union.kind.split(union)
        ]
        result = self.switch(union.parts[0], cases)
        if len(refusals) == len(cases):
            raise refusals[0]
        return result

    def or_fail(self, write: Callable[[], Value], refusals: list[Refusal]) -> Value:
        """Return `write()`. If Python would raise for these kinds, raise that at run time."""
        block = self.b.block
        length = len(block.instructions)
        blocks = len(self.function.blocks)
        try:
            return write()
        except Refusal as refusal:
            if refusal.error is None or refusal.operation:  # That one is in a user's helper.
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
            _signature_of(rule).bind(self, *arguments.positional, **arguments.named)
        except TypeError as error:
            raise Refusal(f"Compiled code cannot call {name}() this way: {error}.") from None
        given = [*arguments.positional, *arguments.named.values()]
        if hasattr(rule, "takes_unions"):
            if any(each.kind == NEVER.kind for each in given):
                return NEVER
            return rule(self, *arguments.positional, **arguments.named) or NONE
        return self.split(
            lambda *each: rule(self, *each[:count], **dict(zip(names, each[count:], strict=True))),
            *(map(unions.as_float, given) if hasattr(rule, "takes_floats") else given),
        )


_signature_of = functools.lru_cache(maxsize=1024)(inspect.signature)


def _trace(e: Emitter, call: Llvm, site: Llvm) -> None:
    """Add a site to the trace in the Call, while there is room."""
    depth = e.member(call, "Call.depth", I64)
    with e.b.if_then(e.compare("<", depth, LAYOUT["FAILURE_DEPTH"])):
        e.store(e.offset(e.offset(call, LAYOUT["Call.sites"]), depth, 8), site)
        e.set_member(call, "Call.depth", e.b.add(depth, I64(1)))
