"""HTTP on the loopback address. Each connection has a thread, and carries one request."""

import contextlib
import io
import json
import logging
import os
import re
import secrets
import selectors
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from covey.remote import limits
from covey.remote.errors import ErrorCode, RpcError

ADDRESS = "127.0.0.1"
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?", re.IGNORECASE)
_LAST_WORDS_SECONDS = 1.0
_NO_TOKEN = (
    "The token is missing or wrong. Use the whole URL that the game printed, or that "
    "Remote.listen() returned; it is new in each run. For a client that cannot, start the game "
    "with --remote-no-token or RemotePlugin(require_token=False)."
)
_log = logging.getLogger("covey")


class Server(socketserver.TCPServer):
    """`answer` turns a request's body into the response's. Raises OSError if the port is taken.

    The path of each request must be the `token`, unless that is None.
    """

    allow_reuse_address = os.name == "posix"  # On Windows it would let two games share a port.
    request_queue_size = 4 * limits.MOST_CONNECTIONS
    timeout = 0

    def __init__(self, port: int, token: str | None, answer: Callable[[bytes], bytes]) -> None:
        super().__init__((ADDRESS, port), _Handler)
        self.socket.setblocking(False)
        self.token, self.answer = token, answer
        self._busy: dict[Any, threading.Thread] = {}  # by their sockets
        self._alarm, self._bell = socket.socketpair()
        self._listener = threading.Thread(target=self._listen, name="covey-remote", daemon=True)
        self._listener.start()

    def close(self) -> None:
        """Answers that are on their way get a moment to arrive."""
        self._bell.close()
        self._listener.join()
        self._alarm.close()
        self.server_close()
        busy, deadline = self._busy.copy(), time.monotonic() + _LAST_WORDS_SECONDS
        for connection in busy:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RD)
        for thread in busy.values():
            thread.join(max(0.0, deadline - time.monotonic()))

    def _listen(self) -> None:
        """Unlike `serve_forever` it does not poll, so an idle server never asks for the GIL."""
        with selectors.DefaultSelector() as selector:
            for each in (self.socket, self._alarm):
                selector.register(each, selectors.EVENT_READ)
            while all(key.fileobj is self.socket for key, _ in selector.select()):
                self.handle_request()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return len(self._busy) < limits.MOST_CONNECTIONS

    def process_request(self, request: Any, client_address: Any) -> None:
        def serve() -> None:
            try:
                self.finish_request(request, client_address)
            except OSError:
                pass  # The client has gone, or is too slow.
            except Exception:
                self.handle_error(request, client_address)
            finally:
                del self._busy[request]
                self.shutdown_request(request)

        thread = self._busy[request] = threading.Thread(target=serve, name="covey-remote")
        thread.daemon = True
        thread.start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        _log.error("A remote request failed.", exc_info=sys.exception())


class _TooLong(Exception):
    pass


class _Incoming(io.RawIOBase):
    """A socket's own timeout begins anew with each byte. This has one deadline, and a size."""

    def __init__(self, connection: socket.socket) -> None:
        self.left = limits.LARGEST_HEAD
        self._connection = connection
        self._deadline = time.monotonic() + limits.TRANSFER_SECONDS

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        if self.left <= 0:
            raise _TooLong
        self._connection.settimeout(seconds)
        count = self._connection.recv_into(buffer, min(len(buffer), self.left))
        self.left -= count
        return count


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    default_request_version = "HTTP/1.0"
    server: Server

    def setup(self) -> None:
        super().setup()
        self.rfile.close()
        self._incoming = _Incoming(self.connection)
        self.rfile = io.BufferedReader(self._incoming)
        self.requestline, self.request_version = "", self.default_request_version

    def handle(self) -> None:
        try:
            self.handle_one_request()
        except _TooLong:
            most = limits.LARGEST_HEAD >> 10
            self._refuse(
                HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, f"Headers may have {most} KiB."
            )

    def handle_expect_100(self) -> bool:
        return self._is_allowed() and super().handle_expect_100()

    def do_POST(self) -> None:
        if not self._is_allowed():
            return
        self._incoming.left = size = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(size)) < size:
            self._refuse(HTTPStatus.BAD_REQUEST, "The body is shorter than its Content-Length.")
        else:
            answer = self.server.answer(body)
            self._send(HTTPStatus.OK if answer else HTTPStatus.NO_CONTENT, answer)

    def _is_allowed(self) -> bool:
        if (objection := self._objection()) is not None:
            self._refuse(*objection)
        return objection is None

    def _objection(self) -> tuple[HTTPStatus, str] | None:
        """A browser names the page in Origin, and a rebound domain in Host.

        It sends JSON to another site only after a preflight, which never succeeds here.
        """
        headers = self.headers
        if not _OWN_HOST.fullmatch(",".join(headers.get_all("Host", ())).strip()):
            return HTTPStatus.FORBIDDEN, f"The Host must be {ADDRESS} or localhost."
        if "Origin" in headers:
            return HTTPStatus.FORBIDDEN, "A web page may not drive the game. Send no Origin."
        if not self._has_token():
            return HTTPStatus.FORBIDDEN, _NO_TOKEN
        if headers.get_content_type() != "application/json":
            return HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send Content-Type: application/json."
        size = ",".join(headers.get_all("Content-Length", ())).strip()
        if "Transfer-Encoding" in headers or not re.fullmatch("[0-9]{1,18}", size):
            return HTTPStatus.LENGTH_REQUIRED, "Send one Content-Length, and no chunks."
        if int(size) > limits.LARGEST_BODY:
            most = limits.LARGEST_BODY >> 20
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A body may have {most} MiB."
        return None

    def _has_token(self) -> bool:
        token, given = self.server.token, self.path.partition("?")[0].strip("/")
        return token is None or secrets.compare_digest(given.encode(), token.encode())

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """The base class calls it. Its messages quote the request's first line, with the token."""
        if code == HTTPStatus.NOT_IMPLEMENTED:
            self._refuse(HTTPStatus.METHOD_NOT_ALLOWED, "Send JSON-RPC 2.0 by POST.")
        else:
            self._refuse(code, HTTPStatus(code).phrase)

    def _refuse(self, code: int, message: str) -> None:
        error = RpcError(ErrorCode.INVALID_REQUEST, message).as_json()
        self._send(code, json.dumps({"jsonrpc": "2.0", "id": None, "error": error}).encode())
        # Closing with bytes unread resets the connection, and the client would lose the reason.
        self.connection.shutdown(socket.SHUT_WR)
        self._incoming.left = 16 * limits.LARGEST_BODY
        with contextlib.suppress(_TooLong):
            while self.rfile.read(1 << 16):
                pass

    def _send(self, status: int, body: bytes) -> None:
        self.connection.settimeout(limits.TRANSFER_SECONDS)
        self.send_response_only(status)
        self.send_header("Connection", "close")
        if status == HTTPStatus.METHOD_NOT_ALLOWED:
            self.send_header("Allow", "POST")
        if body:
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The game's console is not for requests."""
