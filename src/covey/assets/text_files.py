"""Text files, however an editor saved them."""

import json


def decode_text(data: bytes) -> str:
    """UTF-8, 16 or 32, with or without a BOM; or else the usual code page of Windows."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
