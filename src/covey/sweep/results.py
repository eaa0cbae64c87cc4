"""What a sweep gives back, and the values that it can hold."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from covey import CoveyError
from covey.plugin import describe_value

OWN_COLUMNS = ("seed", "frames", "exit_code", "checksum", "error", "stamp")


class SweepError(CoveyError):
    """A sweep cannot start or go on. A run that fails does not raise this."""


@dataclass(frozen=True, slots=True)
class Result:
    """One run of a sweep."""

    parameters: dict[str, Any]
    seed: int
    frames: int | None = None
    """How many it finished. None if its process died or was stopped."""
    exit_code: int | None = None
    """That of its AppExit, if it sent one."""
    checksum: str | None = None
    measurements: dict[str, Any] = field(default_factory=dict)
    """What `measure` returned. Anything but a dict is under "value"."""
    error: str | None = None
    """Why it failed, with the game's part of the traceback."""


def plain(value: object) -> Any:
    """The value as it comes back from a file. Raises TypeError for what JSON cannot hold."""
    return json.loads(json.dumps(value, default=_from_numpy))


def _from_numpy(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(
        f"A sweep holds numbers, text, True, False, None, and lists and dicts of them, "
        f"but not {describe_value(value)}."
    )


def label_of(result: Result) -> str:
    settings = {**result.parameters, "seed": result.seed}
    return ", ".join(f"{name}={value!r}" for name, value in settings.items())


def failure_report(results: list[Result], most: int = 3) -> str:
    """The errors, each once however many runs it ended. Empty if there are none."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        if result.error is not None:
            groups.setdefault(result.error, []).append(result)
    parts = []
    for error, (first, *others) in list(groups.items())[:most]:
        more = f", and so did {len(others):,} more" if others else ""
        parts.append(f"The run with {label_of(first)} failed{more}:\n{error}")
    if rest := sum(map(len, list(groups.values())[most:])):
        parts.append(f"{rest:,} more failed in other ways. Each result has its error.")
    return "\n\n".join(parts)
