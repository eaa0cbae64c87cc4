"""Assets from a web server."""

import math
import string
import time
from typing import TYPE_CHECKING
from urllib.parse import quote, urljoin, urlsplit

from covey import AssetError
from covey.assets.sources import Source, check_size

if TYPE_CHECKING:
    from http.client import HTTPResponse
    from urllib.request import OpenerDirector

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 5
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_DEFAULT_PORTS = {"http": 80, "https": 443}


class HttpSource(Source):
    """The files below an http or https address.

    A download fails if it takes over `timeout` seconds, has over `size_limit` bytes, or is
    redirected to another host, port or scheme.
    """

    def __init__(self, base_url: str, timeout: float = 30.0, size_limit: int = 64 << 20) -> None:
        parts = urlsplit(base_url)
        if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
            raise ValueError(f"HttpSource takes an http:// or https:// address, not {base_url!r}.")
        if parts.query or parts.fragment or parts.username is not None:
            raise ValueError("HttpSource takes a folder's address, with no '?', '#' or user name.")
        if not 0 < timeout < math.inf or size_limit < 0:
            raise ValueError(
                f"HttpSource takes a timeout above 0 seconds and a size_limit of 0 bytes or more, "
                f"not {timeout!r} and {size_limit!r}."
            )
        self._base = f"{parts.scheme}://{parts.netloc}{quote(parts.path, '/%').rstrip('/')}/"
        self._origin = _origin_of(base_url)
        self._timeout = timeout
        self._size_limit = size_limit

    def read(self, path: str) -> bytes:
        """Download a file, and return its bytes."""
        from http.client import HTTPException

        url = self._base + quote(path)
        try:
            return self._fetch(url)
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, TimeoutError):
                cause = f"it took over the timeout of {self._timeout:g} s"
            raise AssetError(f"The download of {url} failed: {cause}.") from None

    def _fetch(self, url: str) -> bytes:
        deadline = time.monotonic() + self._timeout
        opener = _plain_opener(*self._origin[:2])
        for _ in range(_MOST_REDIRECTS + 1):
            with opener.open(url, timeout=_time_until(deadline)) as response:
                if response.status == 200:
                    return self._body_of(response, deadline)
                if response.status not in _REDIRECTS or "Location" not in response.headers:
                    raise AssetError(f"{url} answered {response.status} {response.reason}.")
                location = response.headers["Location"]  # Its bytes were decoded as Latin-1.
                url = urljoin(url, quote(location, string.punctuation, "latin-1"))
            if _origin_of(url) != self._origin:
                raise AssetError(
                    f"The server redirects it to {url}, which is on another origin. "
                    "If you trust that, add an HttpSource for it."
                )
        raise AssetError(f"The server redirects it more than {_MOST_REDIRECTS} times.")

    def _body_of(self, response: "HTTPResponse", deadline: float) -> bytes:
        check_size(response.length or 0, self._size_limit)
        body = bytearray()
        while piece := response.read1(1 << 16):
            body += piece
            check_size(len(body), self._size_limit)
            _time_until(deadline)
        if response.length:
            raise AssetError(f"The download broke off with {response.length:,} bytes to go.")
        return bytes(body)


def _plain_opener(scheme: str, host: str | None) -> "OpenerDirector":
    """Unlike the usual one, it follows no redirect and opens no local file."""
    from urllib import request

    opener = request.OpenerDirector()
    opener.add_handler(request.HTTPHandler())
    if scheme == "https":
        opener.add_handler(request.HTTPSHandler())
    if host not in _THIS_MACHINE:
        opener.add_handler(request.ProxyHandler())
    return opener


def _origin_of(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS.get(parts.scheme)


def _time_until(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds
