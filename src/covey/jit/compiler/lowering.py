"""From a typed function to LLVM's IR."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from llvmlite import ir

from covey.jit.compiler import operations, unions
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import unsettled
from covey.jit.compiler.graph import BasicBlock, Exit, Operation, assigned_in
from covey.jit.compiler.inference import Typed
from covey.jit.compiler.kinds import I32, I64, NEVER, POINTER, Kind, Llvm, Value
from covey.jit.compiler.ownership import Owner

Values: TypeAlias = dict[str, Value]

# What a recursion may take of a thread's stack, which is smallest on Windows.
_STACK_BYTES = (1 if sys.platform == "win32" else 4) * 2**20


def function_type(arguments: Sequence[Kind], result: Kind) -> Llvm:
    """After the Call come a place for each part of the result, and then the arguments' parts."""
    places = [POINTER] * (1 + len(result.types))
    return ir.FunctionType(I32, [*places, *(t for kind in arguments for t in kind.types)])


def guarded_call(c: Code, function: Llvm, arguments: Sequence[Llvm], typed: Typed) -> Llvm:
    """Returns the status. It counts the depth of a call that may lead back to itself."""
    if not typed.is_recursive:
        return c.b.call(function, [c.call, *arguments])
    depth = c.member(c.call, "Call.nesting", I64)
    here = c.b.ptrtoint(c.plain_call("llvm.stacksave.p0", POINTER), I64)
    base = c.b.select(c.compare("==", depth, 0), here, c.member(c.call, "Call.stack_base", I64))
    is_too_deep = c.any(
        c.compare(">=", depth, c.unit.program.recursion_limit),
        c.compare(">", c.b.sub(base, here), _STACK_BYTES),
    )
    # The interpreter would have stopped at another depth, so no `except` may go on from here.
    c.fail_if(is_too_deep, RecursionError("maximum recursion depth exceeded"), raises=BaseException)
    c.burn(I64(1))
    c.set_member(c.call, "Call.stack_base", base)
    c.set_member(c.call, "Call.nesting", c.b.add(depth, I64(1)))
    status = c.b.call(function, [c.call, *arguments])
    c.set_member(c.call, "Call.nesting", depth)
    return status


def write_call(c: Code, function: Llvm, arguments: Sequence[Value], typed: Typed) -> Value:
    kind = typed.result
    places = [c.variable(each) for each in kind.types]
    status = guarded_call(c, function, [*places, *(p for v in arguments for p in v.parts)], typed)
    c.fail_if(c.compare("!=", status, 0), None)
    value = Value(kind, tuple(c.b.load(place) for place in places))
    for position in kind.counted:
        c.adopt(value.parts[position], kind.is_flat)
    return value


def _foldable(c: Code, condition: Llvm) -> Llvm:
    """LLVM makes a select of a short `if`, unless it sees that the test compares floats."""
    if not isinstance(condition, ir.FCMPInstr):
        return condition
    return c.b.icmp_unsigned("!=", c.b.zext(condition, I32), I32(0))


class Lowering:
    """A variable is its LLVM values. While it is live, its owners hold its counted parts.

    The caller holds the arguments, and is given a reference to the result.
    """

    def __init__(self, c: Code, typed: Typed) -> None:
        self.c = c
        self.typed = typed
        self.owners = self._make_owners()
        self._arrivals: dict[BasicBlock, list[tuple[Llvm, Values]]] = defaultdict(list)
        self._loops = typed.graph.loops()
        self._heads: dict[BasicBlock, tuple[Llvm, Values]] = {}
        self._exits: dict[tuple[str, ...], Llvm] = {}
        c.graph, c.context = typed.graph, typed.context

    def held_kinds(self) -> Iterable[tuple[str, Kind]]:
        return [(each.target, outcome.kind) for each, outcome in self.typed.outcomes.items()]

    def _make_owners(self) -> dict[str, list[Owner]]:
        kinds: dict[str, list[Kind]] = defaultdict(list)
        for name, kind in self.held_kinds():
            kinds[name] += [kind] if kind.counted else []
        return {
            name: [
                Owner.new(self.c, all(kind.is_flat for kind in held))
                for _ in range(max(len(kind.counted) for kind in held))
            ]
            for name, held in kinds.items()
            if held
        }

    def write(self) -> None:
        self.begin()
        for block in self.typed.graph.blocks:
            if block in self._arrivals:
                self._write_block(block, self._enter(block))
        self.c.finish()

    def begin(self) -> None:
        parts = iter(self.c.function.args[1 + len(self.typed.result.types) :])
        self.start_with(
            [Value(k, tuple(next(parts) for _ in k.types)) for k in self.typed.arguments]
        )

    def start_with(self, arguments: Sequence[Value]) -> None:
        graph = self.typed.graph
        unassigned = {name: Value(kind) for name, kind in self.typed.entries[graph.start].items()}
        self.go_to(graph.start, unassigned | dict(zip(graph.parameters, arguments, strict=True)))

    # Edges.

    def go_to(self, block: BasicBlock, values: Values, is_cold: bool = False) -> None:
        c = self.c
        self.release([name for name in values if name not in block.live], is_cold)
        arriving = {n: c.widen(values[n], kind) for n, kind in self.typed.entries[block].items()}
        if block not in self._heads:
            self._arrivals[block].append((c.b.block, arriving))
            return
        head, phis = self._heads[block]
        for name, value in phis.items():
            for phi, part in zip(value.parts, arriving[name].parts, strict=True):
                phi.add_incoming(part, c.b.block)
        closing = c.b.branch(head)
        looped = [n for each in block.operations[:1] if "step" in each.data for n in each.variables]
        if any(arriving[name].kind.is_strided(c) for name in looped):
            c.keep_loop_plain(closing)

    def changing_in(self, head: BasicBlock) -> frozenset[str]:
        return assigned_in(self._loops[head])

    def _enter(self, block: BasicBlock) -> Values:
        c, arrivals = self.c, self._arrivals.pop(block)
        sources = [source for source, _ in arrivals]
        if len(arrivals) == 1 and block not in self._loops:
            c.b.position_at_end(sources[0])
            return arrivals[0][1]
        joined = c.b.append_basic_block()
        for source in sources:
            c.b.position_at_end(source)
            c.b.branch(joined)
        c.b.position_at_end(joined)
        changing = self.changing_in(block) if block in self._loops else frozenset()
        values = {}
        for name, kind in self.typed.entries[block].items():
            columns = zip(*(each[name].parts for _, each in arrivals), strict=True)
            parts = [c.phi(each, sources, is_open=name in changing) for each in columns]
            values[name] = Value(kind, tuple(parts))
        if block in self._loops:
            self._heads[block] = joined, {n: v for n, v in values.items() if n in changing}
        return values

    def release(self, names: Iterable[str], is_cold: bool = False) -> None:
        for name in names:
            for owner in self.owners.get(name, ()):
                owner.clear(self.c, is_cold)

    # Blocks.

    def _write_block(self, block: BasicBlock, values: Values) -> None:
        c = self.c
        for operation in block.operations:
            is_given = block.exit in (Exit.RETURN, Exit.YIELD) and operation is block.operations[-1]
            given = [values[name] for name in operation.variables]
            operands = [Value(each.kind, tuple(map(unsettled, each.parts))) for each in given]
            owners = self.owners.get(operation.target, [])
            is_update = operation.operands[:1] == (operation.target,) and len(owners) == 1
            is_held = operation.target not in self.typed.graph.parameters and not operation.handler
            c.replaced_owner = owners[0] if is_update and is_held else None
            result = operations.perform(c, operation, operands)
            if result.kind == NEVER.kind:
                self._end_operation(operation, values)
                c.b.unreachable()
                return
            if is_given:
                self.give(block, result)
            elif operation.target not in operation.dying:
                self._hold(operation.target, result)
            self._end_operation(operation, values)
            values = values | {operation.target: result}
            dying = [name for name in operation.dying if name in values]
            self.release(name for name in dying if name != operation.target or name[0] != "%")
            for name in dying:
                del values[name]
        if block.exit is Exit.JUMP:
            self.go_to(block.successors[0], values)
        elif block.exit is Exit.BRANCH:
            self._branch(block, _foldable(self.c, result.only), values)
        else:
            self.leave(block, values)

    def _hold(self, name: str, value: Value) -> None:
        heads = [value.parts[position] for position in value.kind.counted]
        for head in heads:
            self.c.take(head)
        if name[0] != "%":  # A temporary is assigned once.
            self.release([name])
        for owner, head in zip(self.owners.get(name, ()), heads, strict=False):
            self.c.b.store(head, owner.place)

    def _end_operation(self, operation: Operation, values: Values) -> None:
        c = self.c
        if (failed := c.end_operation()) is not None:
            going_on = c.b.block
            c.b.position_at_end(failed)
            if operation.handler is None:
                c.b.branch(self._exit_with(tuple(sorted(values.keys() & self.owners.keys()))))
            else:
                self.go_to(operation.handler, values, is_cold=True)
            c.b.position_at_end(going_on)

    def _exit_with(self, live: tuple[str, ...]) -> Llvm:
        if live not in self._exits:
            self._exits[live] = self.c.b.append_basic_block()
            with self.c.b.goto_block(self._exits[live]):
                self.release(live, is_cold=True)
                self.fail()
        return self._exits[live]

    def fail(self) -> None:
        self.c.b.ret(I32(1))

    def _branch(self, block: BasicBlock, condition: Llvm, values: Values) -> None:
        c = self.c
        ways = zip(block.successors, self.typed.branches[block], strict=True)
        taken = [(successor, kinds) for successor, kinds in ways if kinds is not None]
        starts = [c.b.append_basic_block() for _ in taken] if len(taken) > 1 else [c.b.block]
        if len(taken) > 1:
            c.b.cbranch(condition, *starts)
        elif not taken:
            c.b.unreachable()
        for (successor, kinds), start in zip(taken, starts, strict=False):
            c.b.position_at_end(start)
            narrowed = {n: unions.narrow(c, values[n], k) for n, k in kinds.items() if n in values}
            self.go_to(successor, values | narrowed)

    def give(self, block: BasicBlock, result: Value) -> None:
        c = self.c
        for position in result.kind.counted:
            c.take(result.parts[position])
        parts = c.widen(result, self.typed.result).parts
        for place, part in zip(c.function.args[1:], parts, strict=False):
            c.b.store(part, place)

    def leave(self, block: BasicBlock, values: Values) -> None:
        self.release(values)
        self.c.b.ret(I32(0))
