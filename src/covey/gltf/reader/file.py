"""One file that is being read, with the bytes that it names."""

import base64
import binascii
import hashlib
import re
from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import unquote, unquote_to_bytes

import msgspec
from msgspec.structs import replace

from covey import AssetError
from covey.assets import LoadContext
from covey.gltf.reader.container import AGAIN, open_file, unsupported
from covey.gltf.reader.limits import MemoryBudgets

T = TypeVar("T")

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


def pick(items: Sequence[T], index: int, kind: str, place: str) -> T:
    """The item that the element at `place` refers to."""
    if index >= len(items):
        raise ValueError(f"{place} names {kind}[{index}], but there are {len(items)}. {AGAIN}")
    return items[index]


class File:
    def __init__(self, data: bytes, context: LoadContext) -> None:
        self.document, self._binary = open_file(data)
        self.context = context
        self.allowed = MemoryBudgets()
        self.problems: dict[str, None] = {}
        self._buffers: dict[int, memoryview] = {}
        if ignored := unsupported(self.document.extensions_used):
            self.warn(f"It may look different, since Covey ignores {', '.join(ignored):.500}.")

    def warn(self, problem: str) -> None:
        self.problems[problem] = None

    def digest(self) -> int:
        """Of the document, and of the buffers that have been read. It is never 0."""
        # Saves hold digests that leave this extension out, and no entity depends on it.
        materials = tuple(
            replace(each, extensions=replace(each.extensions, specular_glossiness=msgspec.UNSET))
            for each in self.document.materials
        )
        digest = hashlib.sha256(msgspec.msgpack.encode(replace(self.document, materials=materials)))
        for _, buffer in sorted(self._buffers.items()):
            digest.update(buffer)
        return int.from_bytes(digest.digest()[:7]) + 1

    def view(self, index: int, place: str) -> tuple[memoryview, int]:
        """The bytes of a buffer view, and its stride or 0."""
        view = pick(self.document.buffer_views, index, "bufferViews", place)
        buffer = self._buffer(view.buffer, f"bufferViews[{index}]")
        if (end := view.byte_offset + view.byte_length) > len(buffer):
            raise ValueError(
                f"{place} lies outside its buffer: bufferViews[{index}] ends at byte {end:,}, "
                f"and buffers[{view.buffer}] has {len(buffer):,}. {AGAIN}"
            )
        return buffer[view.byte_offset : end], view.byte_stride

    def fetch(self, uri: str, place: str) -> bytes:
        """Only the context reads files, and it keeps to the model's source."""
        data = _embedded(uri, place) if uri[:5].lower() == "data:" else self._beside(uri, place)
        self.allowed.bytes.spend(len(data), place)
        return data

    def _beside(self, uri: str, place: str) -> bytes:
        if _SCHEME.match(uri) or uri.startswith(("/", "\\")):
            raise ValueError(
                f"{place} is at {uri[:200]!r}, but a model may only name files relative to itself. "
                "Put that file beside it and correct the URI, or export a .glb."
            )
        try:
            return self.context.read(path := unquote(uri))
        except AssetError as error:
            if path == uri:
                raise
            try:  # Some exporters escape nothing, so "100%25.png" may be just that.
                return self.context.read(uri)
            except AssetError:
                raise error from None

    def _buffer(self, index: int, place: str) -> memoryview:
        if index not in self._buffers:
            buffer, own = pick(self.document.buffers, index, "buffers", place), f"buffers[{index}]"
            if buffer.uri is not None:
                data = memoryview(self.fetch(buffer.uri, own))
            elif index == 0 and self._binary is not None:
                data = self._binary
            else:
                raise ValueError(f"{own} has no URI, and is not a GLB's binary chunk. {AGAIN}")
            if len(data) < buffer.byte_length:
                is_file = buffer.uri and buffer.uri[:5].lower() != "data:"
                raise ValueError(
                    f"{repr(buffer.uri) if is_file else own} is truncated: it has {len(data):,} "
                    f"of its {buffer.byte_length:,} bytes. {AGAIN}"
                )
            self._buffers[index] = data[: buffer.byte_length]
        return self._buffers[index]


def _embedded(uri: str, place: str) -> bytes:
    kind, comma, content = uri.partition(",")
    if not comma:
        raise ValueError(f"The data URI of {place} has no comma. {AGAIN}")
    data = unquote_to_bytes(content)
    if not kind.lower().endswith(";base64"):
        return data
    digits = data.translate(None, b" \t\r\n").rstrip(b"=")
    try:
        return base64.b64decode(digits + b"=" * (-len(digits) % 4), b"-_", validate=True)
    except binascii.Error:
        raise ValueError(f"The data URI of {place} is not base64. {AGAIN}") from None
