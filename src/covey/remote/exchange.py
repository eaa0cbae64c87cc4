"""Handing the calls of one HTTP request to the game's thread, and waiting for their outcomes."""

import logging
import threading
import time
from collections import deque
from collections.abc import Generator
from types import GeneratorType
from typing import Any

from covey import App
from covey.remote.context import RequestContext
from covey.remote.errors import ErrorCode, RpcError
from covey.remote.protocol import RpcRequest
from covey.remote.values import ResponseBudget

_log = logging.getLogger("covey")


class Exchange:
    """Once the client has been told that a call was not made, it never is."""

    def __init__(self, requests: list[RpcRequest]) -> None:
        self._open = deque(each for each in requests if each.call is not None)
        self._allowance = ResponseBudget()
        self._under_way: Generator[None, None, Any] | None = None
        self._turns = 0
        self._changed = threading.Condition()

    @property
    def is_over(self) -> bool:
        return not self._open

    def advance(self, app: App, deadline: float) -> None:
        """Make calls until one needs a frame, or the thread's CPU time passes the deadline."""
        with self._changed:
            self._turns += 1
            context = RequestContext(app, self._allowance)
            try:
                while self._open and time.thread_time() < deadline and self._make_call(context):
                    pass
            finally:
                if not self._open:
                    self._changed.notify()

    def wait(self, timeout: float) -> None:
        """Until all is done, or the game has not come by for this long."""
        with self._changed:
            while self._open:
                turns = self._turns
                if not self._changed.wait(timeout) and self._turns == turns:
                    self.give_up(f"The game has not called update() for {timeout:g} s.")

    def give_up(self, cause: str) -> None:
        with self._changed:
            while self._open:
                fate = "was not made" if self._under_way is None else "was not finished"
                self._settle(RpcError(ErrorCode.NO_FRAME, f"{cause} The call {fate}."))
            self._changed.notify()

    def _make_call(self, context: RequestContext) -> bool:
        """Whether the first open call has ended."""
        call = self._open[0].call
        assert call is not None
        try:
            outcome = self._under_way or call.run(context)
            if isinstance(outcome, GeneratorType):
                self._under_way = outcome
                next(outcome)
                return False
        except StopIteration as end:
            outcome = end.value
        except RpcError as refusal:
            outcome = refusal
        except Exception as error:  # The game's own code has run: an observer, say.
            _log.exception("The remote call %s failed.", call.method)
            outcome = RpcError(ErrorCode.INTERNAL_ERROR, f"{type(error).__name__}: {error}")
        except BaseException:
            self._settle(
                RpcError(ErrorCode.INTERNAL_ERROR, "The game was interrupted in this call.")
            )
            raise
        self._settle(outcome)
        return True

    def _settle(self, outcome: Any) -> None:
        self._under_way = None
        if self._open:  # An observer may have closed the app, which has answered already.
            self._open.popleft().settle(outcome)
