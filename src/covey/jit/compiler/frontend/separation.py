"""Making a function of each loop that carries no variable from one row to the next."""

import dataclasses

from covey.jit.compiler import operations, splitting
from covey.jit.compiler.frontend.builder import LoopBlocks
from covey.jit.compiler.graph import BasicBlock, Exit, Graph, KnownOperand, Operation, assigned_in
from covey.jit.refusal import NOWHERE

_ROWS = "&rows"


def separate_loops(graph: Graph, loops: list[LoopBlocks]) -> None:
    for loop in loops:
        if loop.begin in graph.blocks and _is_separable(graph, loop):
            _separate(graph, loop)


def _blocks_of(loop: LoopBlocks) -> set[BasicBlock]:
    found, pending = {loop.exhausted}, [loop.begin]
    while pending:
        if (block := pending.pop()) not in found:
            found.add(block)
            pending += [] if block is loop.done else block.leads_to()
    return found - {loop.exhausted}


def _is_separable(graph: Graph, loop: LoopBlocks) -> bool:
    (begin,), inside = loop.begin.operations, _blocks_of(loop)
    carried = assigned_in(inside) & (loop.again.live | loop.exhausted.live)
    return (
        begin.operands[0] in graph.parameters
        and begin.operands[0] not in graph.assigned
        and carried <= {begin.target}
        and loop.done not in inside
        and all(block.exit in (Exit.JUMP, Exit.BRANCH) for block in inside)
    )


def _separate(graph: Graph, loop: LoopBlocks) -> None:
    (begin,), (runs,) = loop.begin.operations, loop.begin.successors
    nowhere = dataclasses.replace(begin.place, line=NOWHERE)
    end = Operation(operations.same, (KnownOperand(None),), {}, nowhere, "%end", None)
    runs.successors = (runs.successors[0], BasicBlock([end], Exit.RETURN))
    start = BasicBlock([dataclasses.replace(begin, operands=(_ROWS,))], successors=(runs,))
    body = Graph("loop", begin.place, start, []).analyse()
    captured = sorted(start.live - {_ROWS})
    body.parameters = [_ROWS, *captured]
    data = {"loop": body, "over": begin.operands[0]}
    operands = (begin.operands[0], *captured)
    call = Operation(splitting.each_row, operands, data, nowhere, "%rows", None, takes_unbound=True)
    loop.begin.operations, loop.begin.successors = [call], (loop.exhausted,)
    graph.analyse()
