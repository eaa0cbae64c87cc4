"""One entry of a WriteLog."""

import reprlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from covey.tooling.values import Floats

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
        return (
            f"{self.frame} {self.schedule or '-'} {self._writer_name()}{place}: {self._outcome()}"
        )

    def _writer_name(self) -> str:
        names = [each for each in (self.within, self.system) if each] or ["outside any system"]
        return " in ".join(names) + ", through commands" * self.through_commands

    def _outcome(self) -> str:
        old, new = _in_parts(self.old), _in_parts(self.new)
        fields = ", ".join(
            name + " " + " -> ".join(_brief(at[name]) for at in (old, new) if name in at)
            for name in {**old, **new}
            if "." not in name or repr(old.get(name)) != repr(new.get(name))
        )
        if self.kind in ("inserted", "removed"):
            return f"{self.kind} ({fields})" if fields else self.kind
        return fields or "wrote equal values"


def _in_parts(fields: dict[str, Any]) -> dict[str, Any]:
    """Of a vector or a colour, often only one part has changed."""
    parts: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, Floats):
            parts |= {f"{name}.{part}": getattr(value, part) for part in value.__match_args__}
        else:
            parts[name] = value
    return parts


def _brief(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else " ".join(_BRIEF.repr(value).split())
