"""Ctrl-C while glfw is calling back, where ctypes would swallow the exception."""

import signal
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, Self


class Interrupts:
    """While it is entered, `held_back` runs a function and lets Ctrl-C through only afterwards."""

    def __init__(self) -> None:
        self._handler: Any = None
        self._is_holding = False
        self._has_come = False

    def __enter__(self) -> Self:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and callable(signal.getsignal(signal.SIGINT)):
            self._handler = signal.signal(signal.SIGINT, self._on_signal)
        return self

    def __exit__(self, *exception: object) -> None:
        # The game may have set a handler of its own meanwhile.
        if self._handler is not None and signal.getsignal(signal.SIGINT) == self._on_signal:
            signal.signal(signal.SIGINT, self._handler)

    def held_back(self, function: Callable[..., object], *arguments: object) -> None:
        self._is_holding = True
        try:
            function(*arguments)
        finally:
            self._is_holding = False
        if self._has_come:
            self._has_come = False
            self._handler(signal.SIGINT, None)

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if self._is_holding and not self._has_come:  # A second one does not wait.
            self._has_come = True
        else:
            self._handler(number, frame)
