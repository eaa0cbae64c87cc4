"""Finding the integer arithmetic that is not simply checked for overflow at each step."""

import operator

from covey.jit.compiler import operations
from covey.jit.compiler.graph import BasicBlock, Graph, KnownOperand, Operation
from covey.jit.compiler.wide import Width

_REDUCING = (operator.and_, operator.mod, operator.rshift, operator.floordiv)
_GROWING = (operator.mul, operator.lshift, operator.pow)
_PASSING = (*_GROWING, operator.add, operator.sub, operator.or_, operator.xor)
_LARGE = 2**16 - 1
_HUGE = 2**31


def _largest_constant(operation: Operation) -> int:
    known = [each.value for each in operation.operands if isinstance(each, KnownOperand)]
    return max((abs(each) for each in known if type(each) is int), default=0)


def mark_wide_arithmetic(graph: Graph) -> None:
    """The steps of a hash may need more than 64 bits. They go on into `&`, `%` or `>>`."""
    every = [each for block in graph.blocks for each in block.operations]
    sources: dict[str, list[Operation]] = {}
    for each in every:
        sources.setdefault(each.target, []).append(each)
    seen: set[tuple[str, bool]] = set()

    def reduced(name: str, may_be_large: bool) -> None:
        """A sum that is kept in a variable is mostly a counter, and stays as narrow as it is."""
        may_be_large = may_be_large if name.startswith("%") else may_be_large and is_hash
        if (name, may_be_large) in seen:
            return
        seen.add((name, may_be_large))
        for source in sources.get(name, ()):
            function = source.data.get("operator")
            if source.rule is operations.combine and function in _PASSING:
                width = Width.ALWAYS if may_be_large or function in _GROWING else Width.IF_WIDE
                source.data["width"] = max(width, source.data.get("width", Width.NARROW))
            elif source.rule not in (operations.same, operations.unary):
                continue
            for variable in source.variables:
                reduced(variable, may_be_large)

    for each in (each for each in every if each.rule is operations.combine):
        function, largest = each.data["operator"], _largest_constant(each)
        if function in _REDUCING:
            is_hash = largest >= _LARGE
            operands = each.operands if function is operator.and_ else each.operands[:1]
            for name in (name for name in operands if isinstance(name, str)):
                reduced(name, True)
        elif function is operator.mul and largest >= _HUGE:  # A helper may do the reducing.
            each.data["width"] = Width.ALWAYS


def mark_tallies(graph: Graph) -> None:
    """Find each `total += term` whose innermost loop does nothing else with the variable."""
    seen: set[BasicBlock] = set()
    for blocks in sorted(graph.loops().values(), key=len):
        every = [each for block in blocks for each in block.operations]
        additions = [each for each in every if _is_addition(each)]
        used = {
            n for each in every if each not in additions for n in (*each.variables, each.target)
        }
        used.update(name for each in additions for name in each.variables[1:])
        own = {each for block in blocks - seen for each in block.operations}
        for each in additions:
            if each in own and each.target not in used and "width" not in each.data:
                each.rule = operations.add_to_tally
        seen |= blocks


def _is_addition(operation: Operation) -> bool:
    is_update = operation.data.get("in_place") and operation.operands[0] == operation.target
    return bool(is_update and operation.data["operator"] in (operator.add, operator.sub))
