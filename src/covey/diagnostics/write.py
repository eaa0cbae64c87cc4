"""One entry of a WriteLog."""

import reprlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_BRIEF = reprlib.Repr()
_BRIEF.maxother = _BRIEF.maxstring = 60


@dataclass(frozen=True)
class Write:
    """What one system did to a component or a resource, in one run."""

    frame: int
    schedule: str | None
    system: str | None
    """None for a change that was made outside any system."""
    within: str | None
    """The script, observer or one-off system that ran as a part of it, if one did the writing."""
    file: str
    """With `line`, where the script's hook, or else the system, begins. Empty without either."""
    line: int
    through_commands: bool
    kind: str
    """One of "changed", "equal" (written, to the same values), "inserted" and "removed"."""
    old: dict[str, Any]
    new: dict[str, Any]
    """Both have the fields that differ."""

    def __str__(self) -> str:
        place = f" ({Path(self.file).name}:{self.line})" if self.file else ""
        return f"{self.frame} {self.schedule or '-'} {self._writer()}{place}: {self._outcome()}"

    def _writer(self) -> str:
        names = [each for each in (self.within, self.system) if each] or ["outside any system"]
        return " in ".join(names) + ", through commands" * self.through_commands

    def _outcome(self) -> str:
        fields = ", ".join(
            name + " " + " -> ".join(_brief(at[name]) for at in (self.old, self.new) if name in at)
            for name in {**self.old, **self.new}
        )
        if self.kind in ("inserted", "removed"):
            return f"{self.kind} ({fields})" if fields else self.kind
        return fields or "wrote equal values"


def _brief(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else " ".join(_BRIEF.repr(value).split())
