"""What a menu shows of a save: its time, a thumbnail and the game's own summary."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from covey.ecs.world import World
from covey.scene.saves.container import Damage, header_and_thumbnail
from covey.schedule.time import Time


@dataclass(frozen=True)
class SaveHeader:
    """What `read_header` gives."""

    saved_at: datetime
    """When the game was saved, in local time."""
    elapsed: float | None
    """The seconds of game time by then, if the save tells."""
    summary: Any
    """What the game passed to `save`."""
    thumbnail: bytes | None
    """A picture in the PNG format."""


def about(world: World, summary: Any, thumbnail: bytes) -> dict[str, Any]:
    """The keys of a file's header that `header_of` reads. Raises ValueError."""
    try:
        json.dumps(summary, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"Its summary must be data that JSON can hold: {error}.") from None
    time: Time | None = getattr(world._slots.get(Time), "value", None)
    return {
        "saved_at": datetime.now(UTC).isoformat(timespec="microseconds"),
        "elapsed": None if time is None else time.elapsed,
        "summary": summary,
        "thumbnail": len(thumbnail),
    }


def header_of(path: Path) -> SaveHeader:
    """A save of format 1 has only the time of its file. Raises Damage or OSError."""
    header, thumbnail = header_and_thumbnail(path)
    try:
        written = (
            header.get("saved_at") or datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat()
        )
        saved_at = datetime.fromisoformat(written).astimezone()
        elapsed = None if header.get("elapsed") is None else float(header["elapsed"])
    except (TypeError, ValueError, OverflowError):
        raise Damage("It has been altered: there is a fault in its header.") from None
    return SaveHeader(saved_at, elapsed, header.get("summary"), thumbnail or None)
