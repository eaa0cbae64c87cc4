"""Loops that became functions of their own, so that the core can run them share by share."""

import dataclasses

from llvmlite import ir

from covey.jit.compiler.calling import call_graph
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.graph import Graph
from covey.jit.compiler.independence import Effects
from covey.jit.compiler.kinds import I32, I64, NONE, POINTER, Llvm, Value
from covey.jit.compiler.queries import QueryKind
from covey.jit.compiler.records import RecordKind
from covey.jit.compiler.words import words_for


def each_row(c: Code, rows: Value, *captured: Value, loop: Graph, over: str) -> Value:
    """Call `loop(rows, *captured)`, on several threads if its rows prove to be independent."""
    query = rows.kind
    # A sparse set has an order of its own, and threads must not count references.
    if (
        not isinstance(query, QueryKind)
        or query.spec.drivers
        or any(v.kind.counted or words_for(v.kind) > len(v.parts) for v in captured)
    ):
        if not c.is_trial:
            c.unit.whole_loops.add(over)
        return call_graph(c, loop, [rows, *captured])
    share = dataclasses.replace(query, is_share=True)
    if c.is_trial:
        return call_graph(c, loop, [Value(share, (rows.only, POINTER(None))), *captured])
    body, effects = _body(c, loop, share, [rows, *captured])
    packed = c.scratch(8 * sum(len(each.parts) for each in (rows, *captured)))
    for position, part in enumerate(part for each in (rows, *captured) for part in each.parts):
        c.store(c.offset(packed, position, 8), part, "captured")
    number = len(c.unit.split_loops)
    if effects.leave_rows_independent(query.origin) and number < LAYOUT["SPLIT_LOOPS"]:
        written = _written(c, query, effects)
        if effects.has_checks and effects.is_straight:
            hopeful, _ = _body(c, loop, share, [rows, *captured], is_hopeful=True)
            body = _hoping(c, hopeful, body, written)
        arguments = (body, packed, rows.only, I64(number))
        undoing = (written, I64(int(effects.may_fail)))
        status = c.external("split_loop", I32, c.call, *arguments, *undoing)
        c.unit.split_loops.append(over)
    else:
        c.unit.whole_loops.add(over)
        body.attributes.add("alwaysinline")
        status = c.b.call(body, [c.call, packed, _whole(c, rows)])
    c.fail_if(c.compare("!=", status, 0), None)
    return NONE


def _new_body(outer: Code) -> Code:
    """A function of the core's type Body. The parts of its captured values are 8 bytes apart."""
    module = outer.function.module
    signature = ir.FunctionType(I32, [POINTER] * 3)
    function = ir.Function(module, signature, module.get_unique_name("body"))
    function.linkage = "internal"
    c = Code(outer.unit, function, outer.place)
    c.graph, c.context, c.operation = outer.graph, outer.context, outer.operation
    return c


def _hoping(outer: Code, hopeful: Llvm, exact: Llvm, written: Llvm) -> Llvm:
    c = _new_body(outer)
    call, packed, bounds = c.function.args
    matches = c.load(packed, POINTER, "captured")
    c.b.ret(
        c.external("run_hopefully", I32, call, hopeful, exact, packed, bounds, matches, written)
    )
    c.finish()
    return c.function


def _body(
    outer: Code, loop: Graph, share: QueryKind, values: list[Value], is_hopeful: bool = False
) -> tuple[Llvm, Effects]:
    c = _new_body(outer)
    call, packed, bounds = c.function.args
    if is_hopeful:  # It notes its doubts in a Call of its own, which LLVM keeps in registers.
        c.call = c.scratch(LAYOUT["Call.depth"] + 8)
        with c.at_entry():
            for name in ("Call.ticks", "Call.context"):
                c.set_member(c.call, name, c.member(call, name))
            c.set_member(c.call, "Call.depth", I64(0))
    loaded, position = [], 0
    for value in values:
        parts = [
            c.load(c.offset(packed, position + at, 8), each, "captured")
            for at, each in enumerate(value.kind.types)
        ]
        position += len(parts)
        if isinstance(value.kind, RecordKind):
            for leaf in value.kind.schema.leaves:
                c.mark_readable(parts[leaf.position], leaf.dtype.itemsize, leaf.dtype.itemsize)
        loaded.append(Value(value.kind, tuple(parts)))
    c.unit.is_hopeful = is_hopeful
    call_graph(c, loop, [Value(share, (loaded[0].only, bounds)), *loaded[1:]])
    if is_hopeful:
        c.fail_if(c.compare("!=", c.member(c.call, "Call.depth", I64), 0), None)
    c.unit.is_hopeful = False
    c.leave()
    return c.function, c.effects.in_all()


def _written(c: Code, query: QueryKind, effects: Effects) -> Llvm:
    """The list of the core's type Written, for what the loop writes in its own rows."""
    numbers = []
    for slot, cls in enumerate(query.spec.slots):
        for leaf in cls.__schema__.leaves:
            if (cls, leaf.position) in effects.writes:
                numbers += [slot, leaf.position, leaf.dtype.itemsize]
        if (cls, "changed") in effects.writes:
            numbers += [slot, LAYOUT["CHANGED_STAMPS"], 4]
    table = ir.Constant(ir.ArrayType(I32, len(numbers) + 3), [*numbers, 0, 0, 0])
    return c.unit.global_constant(table.type, table)


def _whole(c: Code, rows: Value) -> Llvm:
    share = c.scratch(LAYOUT["Share"])
    last = c.b.sub(c.member(rows.only, "Matches.count", I64), I64(1))
    bounds = {
        "first_match": I64(0),
        "first_row": I64(0),
        "last_match": last,
        "last_stop": I64(2**63 - 1),
    }
    for name, value in bounds.items():
        c.set_member(share, f"Share.{name}", value)
    return share
