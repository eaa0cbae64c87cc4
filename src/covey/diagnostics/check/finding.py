"""One thing that the check has to say."""

import enum
from collections.abc import Iterable
from dataclasses import dataclass, field


class Severity(enum.StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"
    """It may well be meant, or it rests on a measurement. It never fails the check."""


@dataclass(frozen=True, order=True)
class SourceLine:
    file: str
    line: int


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    place: SourceLine
    system: str | None
    message: str
    """What was observed."""
    fix: str
    example: str = ""
    """The fix as code."""
    numbers: dict[str, float] = field(default_factory=dict)


def warning_if(is_sure: bool) -> Severity:
    return Severity.WARNING if is_sure else Severity.NOTE


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], last_word: str = "and") -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} {last_word} {last}" if others else last
