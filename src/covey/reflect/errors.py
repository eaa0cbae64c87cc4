"""What is wrong with one value, and the words for saying so."""

import difflib
import json
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

DEEPEST = 64
"""How deep a value may be nested."""


class ConversionError(Exception):
    """A value cannot be written or read. Whoever knows the file and the entity adds those.

    `within` leads from the field to the value, as `[2].speed`.
    """

    def __init__(self, cause: str, within: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.within = within
        self.row: int | None = None

    def inside(self, step: str) -> "ConversionError":
        """Put a step such as `[2]` before the error's place, and return the error."""
        self.within = step + self.within
        if len(self.within) > 100:
            self.within = self.within[:97] + "..."
        return self


class UnreadableError(ConversionError):
    """The file is sound, but the game's own code will not rebuild this one value."""


class NotImportedError(ConversionError):
    """The game lacks a class or a module, which it may yet import. The place is as an Unknown's."""

    def __init__(self, cause: str, name: str, place: str) -> None:
        super().__init__(cause)
        self.name, self.place = name, place


def wrong(wanted: str, plain: object) -> ConversionError:
    """The error for plain data that has another shape than it should."""
    text = json.dumps(plain, ensure_ascii=False, default=repr)
    return ConversionError(
        f"It must be {wanted}, not {text if len(text) <= 60 else text[:57] + '...'}."
    )


@contextmanager
def refusals() -> Iterator[None]:
    """The errors of a constructor or of a field's own check are about the value."""
    try:
        yield
    except (TypeError, ValueError, ArithmeticError, LookupError, AttributeError) as error:
        cause = str(error).rstrip(".")
        raise ConversionError(cause if cause.endswith("?") else cause + ".") from None


@contextmanager
def hashing() -> Iterator[None]:
    """The block makes a dict or a set. A key in a cycle may not have its attributes yet."""
    with refusals():
        try:
            yield
        except AttributeError as error:
            raise UnreadableError(f"A key in a cycle could not be hashed: {error}.") from None


def refuse_rows(is_bad: np.ndarray[Any, Any], cause: str) -> None:
    """Raise for the first row of a column that is marked."""
    if is_bad.any():
        problem = ConversionError(cause)
        problem.row = int(is_bad.argmax())
        raise problem


def shown(value: object) -> str:
    """A value and its type, kept short."""
    if isinstance(value, type):
        return f"the class {value.__name__}"
    if value is None:
        return "None"
    if isinstance(value, int) and value.bit_length() > 256:
        return f"an int of {value.bit_length()} bits"
    return f"{reprlib.repr(value)} ({type(value).__name__})"


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the likeliest choice, after a space; or else no text."""
    matches = difflib.get_close_matches(name, list(choices), n=1, cutoff=0.5)
    return f" Did you mean {matches[0]!r}?" if matches else ""


def wrong_type(label: str, wanted: str, value: object, advice: str = "") -> Exception:
    """Return a TypeError that reads "`label` takes `wanted`, not `value`. `advice`"."""
    return TypeError(f"{label} takes {wanted}, not {shown(value)}. {advice}".strip())


def out_of_range(label: str, lowest: int, highest: int, value: int) -> Exception:
    return OverflowError(
        f"{label} holds {lowest} to {highest}, so {shown(value).removesuffix(' (int)')} does not "
        "fit. Clamp the value, or give the field a wider type."
    )
