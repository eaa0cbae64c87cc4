"""How the compiler says no, and how that becomes a CompileError that shows the user's line."""

import functools
import linecache
import types
from dataclasses import dataclass
from typing import Any

from covey.ecs.errors import CompileError
from covey.reflect.origins import is_engine

NOWHERE = -1
"""The line of a call that the compiler made up, and that no message should show."""


@dataclass(frozen=True)
class SourceSpan:
    """A piece of a function's source."""

    function: types.FunctionType
    line: int
    start: int = 0  # in bytes, as in the ast module
    end: int | None = None

    @property
    def is_in_engine(self) -> bool:
        return is_engine(self.function.__globals__.get("__name__"))

    def excerpt(self) -> list[str]:
        code = self.function.__code__
        lines = [f'  File "{code.co_filename}", line {self.line}, in {code.co_name}']
        text = linecache.getline(code.co_filename, self.line, self.function.__globals__).rstrip()
        if text:
            indent = len(text) - len(text.lstrip())
            before = text.encode()[: self.start].decode(errors="ignore")
            marked = text.encode()[self.start : self.end].decode(errors="ignore").strip()
            lines.append(f"    {text.strip()}")
            if marked != text.strip():
                lines.append("    " + " " * (len(before) - indent) + "^" * len(marked))
        return lines


class Refusal(Exception):
    """The exception that a rule raises when some code cannot be compiled.

    If `reason` is an exception, the code is not unsupported but wrong, and that is what the
    interpreter would raise.
    """

    def __init__(self, reason: str | Exception, *places: SourceSpan) -> None:
        super().__init__(str(reason))
        self.error = reason if isinstance(reason, Exception) else None
        self.places = list(places)  # innermost first
        self.operation: object = None
        """The innermost of the user's that it came through."""
        self.others: list[Refusal] = []

    def together_with(self, others: list["Refusal"]) -> "Refusal":
        """Return a copy of this refusal that is reported along with these others."""
        copy = Refusal(self.error or str(self), *self.places)
        copy.operation, copy.others = self.operation, others
        return copy

    def at(self, place: SourceSpan, operation: object) -> "Refusal":
        """Return a copy of this refusal with one more enclosing place in the source."""
        copy = self.together_with([each.at(place, operation) for each in self.others])
        copy.places.append(place)
        copy.operation = self.operation or (None if place.is_in_engine else operation)
        return copy

    def _shown_places(self) -> list[SourceSpan]:
        written = [place for place in self.places if place.line != NOWHERE]
        return list(dict.fromkeys([p for p in written if not p.is_in_engine] or written))[::-1]

    def order(self) -> list[tuple[int, int]]:
        """Return the key that sorts refusals by their places in the source."""
        return [(place.line, place.start) for place in self._shown_places()]

    def as_compile_error(self, system: str) -> CompileError:
        """Return the CompileError that shows the user the lines of this refusal and its others."""
        every = [self, *self.others]
        lines = [f"Cannot compile {system}."]
        for each in every:
            lines += [line for place in each._shown_places() for line in place.excerpt()]
            lines.append(str(each))
        if any(each.error is None for each in every):
            lines.append(f"Or remove @compiled from {system}, and it runs in the interpreter.")
        kind: Any = type(self.error)
        return (CompileError if self.error is None else _also(kind))("\n".join(lines))


@functools.cache
def _also(kind: Any) -> type[CompileError]:
    """A CompileError that the handler for the interpreter's exception catches too."""
    return type("CompileError", (CompileError, kind), {"__module__": CompileError.__module__})
