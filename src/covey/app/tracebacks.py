"""An exception as text, with the user's own lines and without Covey's frames."""

import traceback
from types import FrameType, TracebackType

from covey.ecs.errors import CoveyError


def describe(error: BaseException) -> str:
    """The exception as Python shows it. Covey's frames are first cut from its traceback."""
    _cut_frames(error, set())
    text = "".join(traceback.format_exception(error))
    return text.replace(f"{CoveyError.__module__}.", "").rstrip()


def _cut_frames(error: BaseException | None, seen: set[int]) -> None:
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    kept = []
    step = error.__traceback__
    while step is not None:
        if not _is_internal(step.tb_frame):
            kept.append(step)
        step = step.tb_next
    for each in reversed(kept):
        step = TracebackType(step, each.tb_frame, each.tb_lasti, each.tb_lineno)
    error.__traceback__ = step
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for related in (error.__cause__, error.__context__, *members):
        _cut_frames(related, seen)


def _is_internal(frame: FrameType) -> bool:
    module = str(frame.f_globals.get("__name__"))
    is_machinery = module.partition(".")[0] in ("covey", "contextlib", "importlib")
    return is_machinery and not module.startswith("covey.demos.")
