"""Catching the calls that make a frame wait, with a profile function."""

import io
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, Literal

from covey.diagnostics.check.finding import SourceLine
from covey.diagnostics.check.places import is_users
from covey.diagnostics.check.runnables import is_one_off
from covey.tooling.schedules import ScheduleLabel
from covey.tooling.systems import running_system

Kind = Literal["sleep", "file", "socket", "process"]

_FUNCTIONS: dict[str, tuple[tuple[str, ...], Kind]] = {
    "sleep": (("time",), "sleep"),
    **dict.fromkeys(
        ("open", "fsync", "listdir", "scandir"), (("io", "_io", "posix", "nt"), "file")
    ),
    **dict.fromkeys(
        ("system", "waitpid", "fork_exec", "posix_spawn", "CreateProcess", "WaitForSingleObject"),
        (("posix", "nt", "_posixsubprocess", "_winapi"), "process"),
    ),
    **dict.fromkeys(("getaddrinfo", "gethostbyname"), (("_socket",), "socket")),
}
_OF_SOCKETS = {"connect", "_accept", "recv", "recv_into", "recvfrom", "sendall"}
_OF_FILES = {"read", "readline", "readlines", "flush"}
_NAMES = {*_FUNCTIONS, *_OF_SOCKETS, *_OF_FILES}


@dataclass
class Site:
    """The blocking calls of one kind that one line of the game has led to."""

    system: str = ""
    call: str = ""
    frames: set[int] = field(default_factory=set)
    seconds: float = 0.0
    longest: float = 0.0


class CallSpy:
    """It sees only the calling thread, which runs all systems while there is a tracer."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.sites: dict[tuple[SourceLine, Kind], Site] = defaultdict(Site)
        self.frame = 0
        self._clock = clock
        self._outer = sys.getprofile()
        self._open: tuple[Site, float] | None = None
        self.base: FrameType | None = None
        """The caller of the game. What lies below it on the stack is not the game's."""

    def resume(self, label: ScheduleLabel | None) -> None:
        """Loading is what Startup and the changes of state are for, so those are let be."""
        if self.base is not None and not (label is not None and is_one_off(label)):
            sys.setprofile(self._hear)

    def pause(self) -> None:
        sys.setprofile(self._outer)

    def _hear(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            if function.__name__ in _NAMES and (kind := _kind_of(function)):
                self._begin(frame, kind, function)
        elif self._open is not None and event in ("c_return", "c_exception"):
            (site, start), self._open = self._open, None
            seconds = self._clock() - start
            site.seconds += seconds
            site.longest = max(site.longest, seconds)

    def _begin(self, frame: FrameType | None, kind: Kind, function: Any) -> None:
        while frame is not None and frame is not self.base:
            code = frame.f_code
            if code.co_qualname in ("Popen.poll", "Popen.__del__"):
                return  # It makes the same call as a wait does, with a flag that forbids waiting.
            if "importlib" in code.co_filename or "logging" in frame.f_globals.get("__name__", ""):
                return  # An import happens once, and a log is as harmless as a print.
            if is_users(code.co_filename):
                site = self.sites[SourceLine(code.co_filename, frame.f_lineno), kind]
                runner = running_system()
                site.system = code.co_qualname if runner is None else runner.cursor.name
                site.call = site.call or function.__name__
                site.frames.add(self.frame)
                self._open = site, self._clock()
                return
            frame = frame.f_back


def _kind_of(function: Any) -> Kind | None:
    name, owner = function.__name__, function.__self__
    if name in _FUNCTIONS:
        modules, kind = _FUNCTIONS[name]
        return kind if function.__module__ in modules else None
    if name in _OF_SOCKETS and hasattr(owner, "getblocking"):
        return "socket" if owner.getblocking() else None
    is_file = isinstance(owner, io.IOBase) and isinstance(getattr(owner, "name", None), str)
    return "file" if is_file and not owner.name.startswith("<") else None  # as in "<stdout>"
