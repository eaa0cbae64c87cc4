"""Translating a regular expression into the steps that prelude/regular_expressions.py follows.

A step is three numbers: its code and two operands. The sets of characters come after all steps.
"""

import array
import functools
import re
import sys
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

from covey.jit.compiler.prelude import regular_expressions as steps
from covey.jit.refusal import Refusal

_MOST_NUMBERS = 30_000
_ANCHORS = {
    "AT_BEGINNING_STRING": (steps.START, steps.START),
    "AT_BEGINNING": (steps.START, steps.LINE_START),
    "AT_END_STRING": (steps.END, steps.END),
    "AT_END": (steps.LAST_LINE_END, steps.LINE_END),
}
"""Without and with re.MULTILINE."""
_LACKED = {
    "GROUPREF": "a reference to a group",
    "GROUPREF_EXISTS": "a condition",
    "ASSERT": "a look ahead or behind",
    "ASSERT_NOT": "a look ahead or behind",
    "AT_NON_BOUNDARY": r"\B",
}


@functools.cache
def _every_character() -> str:
    codes = array.array("I", range(sys.maxunicode + 1)).tobytes()
    return codes.decode(f"utf-32-{sys.byteorder[0]}e", "surrogatepass")


_sets: dict[tuple[str, int], tuple[int, ...]] = {}


def _bounds(node: Any, flags: int) -> tuple[int, ...]:
    """Where the runs of characters that a node takes begin and end. Python's own matcher says."""
    if str(node[0]) == "LITERAL" and not flags & re.IGNORECASE:
        return node[1], node[1] + 1
    if (key := (repr(node), flags)) not in _sets:
        state = _parser.State()
        state.flags = flags
        repeat = _parser.MAX_REPEAT, (1, _parser.MAXREPEAT, _parser.SubPattern(state, [node]))
        runs = _compiler.compile(_parser.SubPattern(state, [repeat])).finditer(_every_character())
        _sets[key] = tuple(bound for run in runs for bound in run.span())
    return _sets[key]


class _Translation:
    def __init__(self) -> None:
        self.numbers: list[int] = []
        self.sets: dict[tuple[int, ...], list[int]] = {}
        """With the steps that use each."""

    def add(self, code: int, first: int = 0, second: int = 0) -> int:
        if len(self.numbers) > _MOST_NUMBERS:
            raise Refusal("This regular expression repeats too much. Use * or +.")
        self.numbers += [code, first, second]
        return len(self.numbers) - 3

    def add_with_set(self, code: int, node: Any, flags: int) -> None:
        self.sets.setdefault(_bounds(node, flags), []).append(self.add(code))

    def sequence(self, nodes: Any, flags: int) -> None:
        for node in nodes:
            self.node(node, flags)

    def node(self, node: Any, flags: int) -> None:
        name, operand = str(node[0]), node[1]
        name = str(operand) if name == "AT" else name
        if name in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
            self.add_with_set(steps.TAKE, node, flags)
        elif name == "AT_BOUNDARY":
            self.add_with_set(steps.BOUNDARY, _parser.parse(r"\w")[0], flags & ~re.IGNORECASE.value)
        elif name in _ANCHORS:
            self.add(_ANCHORS[name][bool(flags & re.MULTILINE)])
        elif name == "SUBPATTERN":
            self.group(flags, *operand)
        elif name == "BRANCH":
            self.alternatives(operand[1], flags)
        elif name in ("MAX_REPEAT", "MIN_REPEAT"):
            self.repetition(flags, name == "MAX_REPEAT", *operand)
        else:
            lacked = _LACKED.get(name, "this construct")
            raise Refusal(f"Compiled code cannot match a regular expression with {lacked}.")

    def group(self, flags: int, number: int | None, added: int, removed: int, nodes: Any) -> None:
        if number:
            self.add(steps.MARK, 2 * number)
        kept = flags & ~_parser.TYPE_FLAGS if added & _parser.TYPE_FLAGS else flags
        self.sequence(nodes, (kept | added) & ~removed)
        if number:
            self.add(steps.MARK, 2 * number + 1)

    def alternatives(self, choices: Any, flags: int) -> None:
        exits = []
        for nodes in choices[:-1]:
            fork = self.add(steps.FORK, len(self.numbers) + 3)
            self.sequence(nodes, flags)
            exits.append(self.add(steps.JUMP))
            self.numbers[fork + 2] = len(self.numbers)
        self.sequence(choices[-1], flags)
        for each in exits:
            self.numbers[each + 1] = len(self.numbers)

    def repetition(self, flags: int, is_greedy: bool, least: int, most: int, nodes: Any) -> None:
        if most > 1 and nodes.getwidth()[0] == 0:
            raise Refusal("In compiled code, what a regular expression repeats must not be empty.")
        for _ in range(least):
            self.sequence(nodes, flags)
        forks = []
        for _ in range(1 if most == _parser.MAXREPEAT else most - least):
            forks.append(self.add(steps.FORK))
            self.sequence(nodes, flags)
        if most == _parser.MAXREPEAT:
            self.add(steps.JUMP, forks[0])
        for fork in forks:
            ways = [fork + 3, len(self.numbers)]
            self.numbers[fork + 1 : fork + 3] = ways if is_greedy else ways[::-1]


@functools.lru_cache(maxsize=64)
def steps_for(pattern: re.Pattern[str]) -> tuple[int, ...]:
    if not isinstance(pattern.pattern, str):
        raise Refusal("Compiled code matches text, and not bytes.")
    made = _Translation()
    made.sequence(_parser.parse(pattern.pattern, pattern.flags), pattern.flags)
    made.add(steps.ACCEPT)
    for bounds, users in made.sets.items():
        for step in users:
            made.numbers[step + 1 : step + 3] = len(made.numbers), len(made.numbers) + len(bounds)
        made.numbers += bounds
    return tuple(made.numbers)
