"""What is wrong with one value. Whoever knows the file and the entity adds those."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

DEEPEST = 64
"""How deep a value may be nested."""


class ConversionError(Exception):
    """`within` leads from the field to the value, as `[2].speed`."""

    def __init__(self, cause: str, within: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.within = within
        self.row: int | None = None

    def inside(self, step: str) -> "ConversionError":
        self.within = step + self.within
        if len(self.within) > 100:
            self.within = self.within[:97] + "..."
        return self


def wrong(wanted: str, plain: object) -> ConversionError:
    shown = json.dumps(plain, ensure_ascii=False, default=repr)
    return ConversionError(
        f"It must be {wanted}, not {shown if len(shown) <= 60 else shown[:57] + '...'}."
    )


@contextmanager
def refusals() -> Iterator[None]:
    """The errors of a constructor or of a field's own check are about the value."""
    try:
        yield
    except (TypeError, ValueError, OverflowError, KeyError, IndexError) as error:
        raise ConversionError(str(error).rstrip(".") + ".") from None
