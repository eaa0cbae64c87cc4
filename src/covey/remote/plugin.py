"""The plugin, and the resource through which requests reach the game's thread."""

import errno
import math
import secrets
import sys
import threading
import time
from collections import deque
from dataclasses import dataclass

from covey import App, external
from covey.plugin import Cloner, RunFrame
from covey.plugin.frames import frame_status
from covey.remote import limits
from covey.remote.errors import RemoteError
from covey.remote.exchange import Exchange
from covey.remote.protocol import read_requests, write_responses
from covey.remote.server import ADDRESS, Server

_CLOSED = "The game has closed."


@dataclass(frozen=True)
class RemotePlugin:
    """Answers JSON-RPC on 127.0.0.1, from the first frame on. Port 0 is any that is free.

    A request fails if the game does not call `update` for `timeout` seconds. It must go to the URL
    that `Remote.listen` returns, which ends in a secret token unless `require_token` is False.
    """

    port: int = 15702
    timeout: float = 10.0
    require_token: bool = True

    def __post_init__(self) -> None:
        if type(self.port) is not int or not 0 <= self.port < 1 << 16:
            raise ValueError(f"port is a whole number from 0 to 65535, not {self.port!r}.")
        if not (isinstance(self.timeout, int | float) and 0 < self.timeout < math.inf):
            raise ValueError(f"timeout is a number of seconds above 0, not {self.timeout!r}.")
        if type(self.require_token) is not bool:
            raise ValueError(f"require_token is True or False, not {self.require_token!r}.")

    def build(self, app: App) -> None:
        """Add the `Remote` resource, and answer requests before each frame of the app."""
        if any(type(each) is RemotePlugin and each is not self for each in app._plugins):
            app._plugins.remove(self)
            raise ValueError("The app has a RemotePlugin already. Leave one out.")
        app.insert_resource(Remote(app, self))


@external
class Remote:
    """The resource that RemotePlugin adds."""

    __covey_clone__ = Cloner.refuse(
        "has RemotePlugin", "Two apps cannot serve one port, so leave it out."
    )

    def __init__(self, app: App, settings: RemotePlugin) -> None:
        self._app = app
        self._port, self._timeout = settings.port, min(settings.timeout, threading.TIMEOUT_MAX)
        self._token = secrets.token_hex(16) if settings.require_token else None
        self._server: Server | None = None
        self._waiting: deque[Exchange] = deque()
        self._lock = threading.Lock()
        self._is_closed = False
        # Building opens nothing: a reload and `covey graph` build apps that never run.
        app.wrap_frame(self.around_frame, while_paused=True)
        app.on_close(self._close)

    def listen(self) -> str:
        """Start the server, if the first frame has not, and return its URL with the token.

        Raises RemoteError if the port is taken.
        """
        if self._is_closed:
            raise RemoteError("This App is closed, and its server with it.")
        if self._server is None:
            try:
                self._server = Server(self._port, self._token, self._answer)
            except OSError as error:
                is_taken = error.errno == errno.EADDRINUSE
                cause = "It is in use, perhaps by another game" if is_taken else error.strerror
                raise RemoteError(
                    f"Cannot listen on port {self._port} of {ADDRESS}. {cause}. Pick another with "
                    "--remote-port or RemotePlugin(port=...); 0 is any that is free."
                ) from None
        url = f"http://{ADDRESS}:{self._server.server_address[1]}"
        return url if self._token is None else f"{url}/{self._token}"

    def _drop_token(self) -> None:
        self._token = None
        if self._server is not None:
            self._server.token = None

    def around_frame(self, run: RunFrame, delta: float, time: float | None) -> None:
        """Answer the requests that are waiting, and then run the frame."""
        self._serve()
        run(delta, time)

    def _serve(self) -> None:
        if self._server is None:
            # Nobody has asked for the URL, and no client could guess it. A log would keep it.
            print(f"Remote access is at {self.listen()}", file=sys.stderr)
        if not (self._waiting and frame_status(self._app).has_started):
            return
        deadline = time.thread_time() + limits.SLICE_SECONDS
        with self._lock:
            due = list(self._waiting)
            self._waiting.rotate(-1)  # If one uses up the time, another is first next.
        for exchange in due:
            exchange.advance(self._app, deadline)

    def _answer(self, body: bytes) -> bytes:
        """It runs on a connection's thread."""
        requests, is_batch = read_requests(body)
        exchange = Exchange(requests)
        with self._lock:
            self._waiting.append(exchange)
        if self._is_closed:
            exchange.give_up(_CLOSED)
        exchange.wait(self._timeout)
        with self._lock:
            self._waiting.remove(exchange)
        return write_responses(requests, is_batch)

    def _close(self) -> None:
        with self._lock:
            self._is_closed = True
            waiting = list(self._waiting)
        for exchange in waiting:
            exchange.give_up(_CLOSED)
        if self._server is not None:
            self._server.close()
