"""What a menu shows of a save: its time, a thumbnail and the game's own summary."""

import base64
import json
import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from covey import SceneError, Time, World
from covey.ecs import mistakes
from covey.plugin import Thumbnails
from covey.reflect.errors import DEEPEST, ConversionError
from covey.reflect.plain import Decoder, Encoder, depth_of
from covey.scene.saves.container import DamagedSaveError, header_and_thumbnail
from covey.scene.saves.redirects import redirects_under_way

LARGEST_SUMMARY = 1 << 20
LARGEST_THUMBNAIL = 8 << 20
_PNG = b"\x89PNG\r\n\x1a\n"


class PngSource(Protocol):
    """A `covey.render.Image`, or anything else that a notebook shows as a PNG."""

    def _repr_png_(self) -> bytes | None: ...


@dataclass(frozen=True)
class SaveHeader:
    """What a menu can show of a save without loading it, as `read_header` returns it."""

    saved_at: datetime
    """When the game was saved, in local time."""
    elapsed: float | None
    """The seconds of game time by then, if the save tells."""
    summary: Any
    """What the game passed to `save`."""
    thumbnail: bytes | None = field(repr=False)
    """A picture in the PNG format. `Image.from_bytes` makes an image of it."""


def png_for(world: World, thumbnail: PngSource | bytes | bool) -> bytes:
    """The bytes that a save keeps for this argument of `save`."""
    if isinstance(thumbnail, bool):
        return world.extension(Thumbnails).take() if thumbnail else b""
    data = thumbnail._repr_png_() if hasattr(type(thumbnail), "_repr_png_") else thumbnail  # type: ignore[union-attr]
    if not isinstance(data, bytes):
        wanted = "an Image, the bytes of a PNG, or False for none"
        raise mistakes.wrong_type("thumbnail", wanted, thumbnail)
    if not data.startswith(_PNG):
        raise ValueError("Its thumbnail is not a PNG. Pass Image.from_bytes(data) to convert it.")
    if len(data) > LARGEST_THUMBNAIL:
        raise ValueError(f"Its thumbnail has over {LARGEST_THUMBNAIL >> 20} MiB. Scale it down.")
    return data


def about(world: World, summary: Any, thumbnail: bytes) -> dict[str, Any]:
    """The keys of a file's header that `header_of` reads. Raises ValueError."""
    try:
        text = json.dumps(summary := _built_in(summary))
        json.loads(text)
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(
            f"Its summary must be text, numbers, and lists and dicts of them: {error}."
        ) from None
    if len(text) > LARGEST_SUMMARY or depth_of(summary) >= DEEPEST:
        raise ValueError(
            f"Its summary has over {LARGEST_SUMMARY >> 20} MiB, or is nested too deeply. Keep only "
            "what a menu shows."
        )
    time: Time | None = getattr(world._slots.get(Time), "value", None)
    return {
        "saved_at": datetime.now(UTC).isoformat(timespec="microseconds"),
        "elapsed": time.elapsed if time is not None and math.isfinite(time.elapsed) else None,
        "summary": Encoder(int, uses_hints=False).part(summary, Any),
        "thumbnail": len(thumbnail),
    }


def _built_in(value: Any) -> Any:
    if isinstance(value, dict):
        return {_built_in(key): _built_in(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_built_in, value))
    if isinstance(value, np.number | np.bool):
        return value.item()
    is_derived = isinstance(value, int | float | str) and type(value).__module__ != "builtins"
    return json.loads(json.dumps(value)) if is_derived else value  # as for a member of an IntEnum


class _NoClasses:
    def find(self, name: str) -> None:
        return None


def header_of(path: Path) -> SaveHeader:
    """It passes through text, which a recording keeps, even if that is an error's."""
    try:
        told = json.loads(redirects_under_way().header(lambda: json.dumps(_read(path))))
        if isinstance(told, str):
            raise SceneError(f"Cannot load {path}{told}")
        saved_at, elapsed, summary, picture = told
        summary = Decoder(_NoClasses(), int, str).decode(summary, Any)
        thumbnail = base64.b64decode(picture) or None
        return SaveHeader(datetime.fromisoformat(saved_at), elapsed, summary, thumbnail)
    except (TypeError, ValueError, RecursionError, ConversionError):
        raise SceneError(f"Cannot load {path}. There is a fault in its header.") from None


def _read(path: Path) -> Any:
    """The fields of the header, or the rest of the sentence that says why there are none."""
    try:
        header, thumbnail = header_and_thumbnail(path)
        if (written := header.get("saved_at")) is None:  # A save of format 1 has no time.
            written = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat()
        saved_at = datetime.fromisoformat(written).astimezone().isoformat()
        elapsed = None if header.get("elapsed") is None else float(header["elapsed"])
    except DamagedSaveError as damage:
        return f". {damage}"
    except OSError as error:
        return f": {error.strerror or error}."
    except (TypeError, ValueError, OverflowError):
        return ". It has been altered: there is a fault in its header."
    return [saved_at, elapsed, header.get("summary"), base64.b64encode(thumbnail).decode()]
