"""Turning the bytes of a text file into text."""

import json
import re

from covey.assets.json_lines import line_at

__all__ = ["EncodingError", "declared_encoding", "decode_text", "searchable_text"]

_XML_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]{1,40})["']""")


class EncodingError(ValueError):
    """A file's bytes are not text. The message has the line and the fix, but no file's name."""


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a BOM, unless another encoding is given.

    It raises EncodingError at the first byte that does not fit.
    """
    encoding = encoding or json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        line = line_at(before, len(before))
        raise EncodingError(
            f"Line {line}: the byte 0x{error.object[error.start]:02X} is not valid "
            f"{encoding.removesuffix('-sig').upper()}. Save the file as UTF-8."
        ) from None


def searchable_text(data: bytes) -> str:
    """Decode a file, or a part of one, only to search it. Each bad byte becomes U+FFFD."""
    return data.decode(json.detect_encoding(data), "replace")


def declared_encoding(xml: bytes) -> str | None:
    """Return the encoding that XML declares, or None if it has no declaration or has a BOM.

    A declaration is also passed over if it is not itself in the encoding that it names.
    """
    if (found := _XML_DECLARATION.match(xml)) is None:
        return None
    encoding = found[1].decode()
    try:
        return encoding if b"<?xml".decode(encoding, "replace") == "<?xml" else None
    except (LookupError, UnicodeError):
        raise EncodingError(
            f"Line 1: the encoding {encoding!r} is unknown. Save the file as UTF-8, and declare it."
        ) from None
