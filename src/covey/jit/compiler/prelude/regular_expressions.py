"""Matching a regular expression by backtracking. A pattern's items are the numbers of its steps."""

from typing import Any

from covey.jit.compiler.prelude.intrinsics import beyond_reach, go_round

TAKE, FORK, JUMP, MARK, ACCEPT, BOUNDARY, START, LINE_START, END, LAST_LINE_END, LINE_END = range(
    11
)
_ESCAPED, _LETTERS = "\\\a\b\f\n\r\t\v", "\\abfnrtv"
_ODD_REPLACEMENT = (
    r"In compiled code, a replacement's backslashes are as in \n, \1 or \g<name>, for a group that "
    "the pattern has. Check this one, or use a function."
)


def _is_in_set(pattern: Any, step: int, text: str, at: int) -> bool:
    """Then an odd number of the set's bounds are at or under the character."""
    if not 0 <= at < len(text):
        return False
    code, low, high = ord(text[at]), pattern[step + 1], pattern[step + 2]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if pattern[middle] <= code else (low, middle)
    return bool((low - pattern[step + 1]) & 1)


def _is_anchored(pattern: Any, step: int, text: str, at: int) -> bool:
    code = pattern[step]
    if code == BOUNDARY:
        return _is_in_set(pattern, step, text, at - 1) != _is_in_set(pattern, step, text, at)
    if code in (START, LINE_START):
        return at == 0 or (code == LINE_START and text[at - 1] == "\n")
    if at == len(text) or code == END:
        return at == len(text)
    return text[at] == "\n" and (code == LINE_END or at == len(text) - 1)


def _marks(pattern: Any, text: str, starts: range, least_end: int) -> list[int] | None:
    """Where each group of the first match begins and ends, or -1."""
    if not isinstance(text, str):
        raise TypeError(f"expected string or bytes-like object, got '{type(text).__name__}'")
    marks = [-1] * (2 * pattern.groups + 2)
    undoing: list[tuple[int, int]] = []  # a step and a place to go on from, or ~mark and its value
    for start in starts:
        undoing.append((0, start))
        while undoing:
            step, at = undoing.pop()
            if step < 0:
                marks[~step] = at
            elif (end := _follow(pattern, text, step, at, marks, undoing)) >= least_end:
                marks[0], marks[1] = start, end
                return marks
            go_round()
    return None


def _follow(pattern: Any, text: str, step: int, at: int, marks: Any, undoing: Any) -> int:
    """Take the first way at each fork. Returns where the match ends, or -1."""
    while (code := pattern[step]) != ACCEPT:
        operand = pattern[step + 1]
        if code == TAKE:
            if not _is_in_set(pattern, step, text, at):
                return -1
            at += 1
        elif code == FORK:
            undoing.append((pattern[step + 2], at))
        elif code == MARK:
            undoing.append((~operand, marks[operand]))
            marks[operand] = at
        elif code != JUMP and not _is_anchored(pattern, step, text, at):
            return -1
        step = operand if code in (FORK, JUMP) else step + 3
    return at


def _first(pattern: Any, text: str, starts: range, least_end: int) -> Any:
    marks = _marks(pattern, text, starts, least_end)
    return None if marks is None else pattern._match(text, marks)


class PatternMethods:
    def match(self: Any, string: str) -> Any:
        return _first(self, string, range(1), 0)

    def fullmatch(self: Any, string: str) -> Any:
        return _first(self, string, range(1), len(string))

    def search(self: Any, string: str) -> Any:
        return _first(self, string, range(len(string) + 1), 0)

    def finditer(self: Any, string: str) -> Any:
        start = least_end = 0
        while (marks := _marks(self, string, range(start, len(string) + 1), least_end)) is not None:
            yield self._match(string, marks)
            start, least_end = marks[1], marks[1] + (marks[0] == marks[1])

    def findall(self: Any, string: str) -> Any:
        return [each._found() for each in self.finditer(string)]

    def split(self: Any, string: str, maxsplit: int = 0) -> Any:
        pieces, start = [], 0
        for number, each in enumerate(self.finditer(string)):
            if maxsplit and number >= maxsplit:
                break
            pieces.append(string[start : each.start()])
            pieces.extend(each.groups())
            start = each.end()
        pieces.append(string[start:])
        return pieces

    def sub(self: Any, repl: Any, string: str, count: int = 0) -> str:
        template = [] if callable(repl) else _template(self, repl)
        pieces, start = [], 0
        for number, each in enumerate(self.finditer(string)):
            if count and number >= count:
                break
            pieces.append(string[start : each.start()])
            if callable(repl):
                pieces.append(repl(each) or "")
            pieces += [part if isinstance(part, str) else each[part] or "" for part in template]
            start = each.end()
        return "".join(pieces) + string[start:]


def _template(pattern: Any, text: str) -> list[str | int]:
    """The texts of a replacement, and the numbers of its groups."""
    parts: list[str | int] = []
    while "\\" in text:
        before, _, rest = text.partition("\\")
        parts.append(before)
        if rest and rest[0] in _LETTERS:
            parts.append(_ESCAPED[_LETTERS.index(rest[0])])
            text = rest[1:]
            continue
        if rest.startswith("g<") and ">" in rest:
            name, _, text = rest[2:].partition(">")
        else:
            name, text = rest[:1] * ("1" <= rest[:1] <= "9" and not rest[1:2].isdigit()), rest[1:]
        number = int(name) if name.isascii() and name.isdigit() else pattern._number_of(name)
        if not 0 <= number <= pattern.groups:
            beyond_reach(_ODD_REPLACEMENT)
        parts.append(number)
    parts.append(text)
    return parts


def span_of(marks: list[int], number: int) -> tuple[int, int]:
    if not 0 <= number < len(marks) // 2:
        raise IndexError("no such group")
    return marks[2 * number], marks[2 * number + 1]


def whole_match(text: str, marks: list[int]) -> str:
    return text[marks[0] : marks[1]]


def group_of(text: str, marks: list[int], number: int, default: Any) -> Any:
    start, end = span_of(marks, number)
    return default if start < 0 else text[start:end]
