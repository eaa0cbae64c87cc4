"""Reading a recording. All of it is checked before its first frame runs."""

import json
import math
import os
import stat
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from covey.input import InputQueue
from covey.replay import layout
from covey.replay.errors import ReplayError
from covey.replay.layout import WORD, ReplayRecordKind
from covey.replay.outside import Plain
from covey.replay.start import RunStart, WindowState
from covey.tooling.audio import FrameAdvance

_DAMAGE = (ValueError, OverflowError, RecursionError, struct.error, msgspec.ValidationError)


@dataclass(slots=True)
class RecordedFrame:
    delta: float
    elapsed: float | None = None
    window: WindowState | None = None
    entries: list[Any] = field(default_factory=list)
    freed: list[int] = field(default_factory=list)
    loaded: list[int] = field(default_factory=list)
    audio: FrameAdvance | None = None
    """How far the voices moved, if the delta does not tell."""
    values: list[list[Any]] = field(default_factory=list)
    """For each call of `recorded`, its result in a list; an empty one if it raised."""
    saves: list[bytearray] = field(default_factory=list)
    """The files that it loaded. One that could not be read is empty."""
    checksum: bytes | None = None
    digests: dict[str, int] = field(default_factory=dict)
    """By type, those that have changed since the last checksum."""
    error: str | None = None
    exits: bool = False


class ReplayFile:
    """It keeps the file's bytes, which are far smaller than its frames."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._data = _read(path)
        self.version, size = self._read_preamble()
        self.is_finished = bool(size)
        """False if the recorded process was killed, or is still running."""
        self.start = RunStart(None, None, [], False, False, None, {})
        self.frame_count, self.seconds = 0, 0.0
        for frame in self.frames():
            self.frame_count += 1
            self.seconds += frame.delta
        if not (self.frame_count or self.is_finished):
            raise ReplayError(f"{path} has no frames: its run was killed before the first.")

    def frames(self) -> Iterator[RecordedFrame]:
        frame, names = None, list[str]()
        for place, kind, body in self._records():
            finished = None
            try:
                if place == layout.FIRST_RECORD and kind == ReplayRecordKind.START:
                    self.start = RunStart.from_json(json.loads(body), self.version)
                elif kind == ReplayRecordKind.FRAME and place != layout.FIRST_RECORD:
                    finished, frame = frame, _new_frame(body)
                elif frame is None:
                    raise ValueError("It belongs to no frame.")
                else:
                    _add(frame, ReplayRecordKind(kind), body, names)
            except _DAMAGE as error:
                cause = str(error)[:200].rstrip(".")
                raise self._damaged(f"The record at byte {place:,} is wrong: {cause}.") from None
            if finished is not None:
                yield finished
        if frame is not None:
            yield frame

    def _read_preamble(self) -> tuple[int, int]:
        """Return the version of the format, and the size that a finished file states."""
        data = self._data
        if len(data) < layout.FIRST_RECORD:
            raise self._damaged(f"It is cut short, at {len(data)} bytes.")
        _, version, size = layout.PREAMBLE.unpack_from(data)
        (crc,) = WORD.unpack_from(data, layout.PREAMBLE.size)
        if version > layout.VERSION:
            raise ReplayError(
                f"{self.path} is a recording of format {version}, and this Covey reads up to "
                f"format {layout.VERSION}. Upgrade Covey."
            )
        if version == 0 or crc != zlib.crc32(data[: layout.PREAMBLE.size]):
            raise self._damaged("Its first bytes have been altered.")
        if size and size != len(data):
            what = "is cut short" if len(data) < size else "has grown"
            raise self._damaged(f"It {what}: it had {size:,} bytes, and has {len(data):,}.")
        return version, size

    def _records(self) -> Iterator[tuple[int, int, bytes]]:
        data, place, crc = self._data, layout.FIRST_RECORD, 0
        while place < len(data):
            head = int.from_bytes(data[place : place + WORD.size], "little")
            end = place + WORD.size + (head >> 8)
            crc = zlib.crc32(data[place:end], crc)
            if data[end : end + WORD.size] != WORD.pack(crc):
                # A last write may be partial, and a power cut can leave zeros in place of several.
                if not self.is_finished and not data[end + WORD.size - 1 :].strip(b"\0"):
                    return
                raise self._damaged(f"The record at byte {place:,} has been altered.")
            yield place, head & 0xFF, data[place + WORD.size : end]
            place = end + WORD.size

    def _damaged(self, cause: str) -> ReplayError:
        return ReplayError(f"{self.path} is damaged. {cause} Get another copy, or record again.")


def _read(path: Path) -> bytes:
    advice = "Give a file that `covey run GAME.py --record FILE` wrote."
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise ReplayError(f"{path} is not a file. {advice}")
        with path.open("rb") as file:
            beginning = file.read(len(layout.MAGIC))
            if not beginning or not layout.MAGIC.startswith(beginning):
                raise ReplayError(f"{path} is {'no recording' if beginning else 'empty'}. {advice}")
            if status.st_size > layout.LARGEST_FILE:
                raise ReplayError(f"{path} is larger than any recording: the limit is 1 GiB.")
            file.seek(0)
            return file.read(status.st_size)
    except OSError as error:
        raise ReplayError(f"Cannot read {path}: {error.strerror}. {advice}") from None


def _new_frame(body: bytes) -> RecordedFrame:
    if len(body) not in (layout.SECONDS.size, 2 * layout.SECONDS.size):
        raise ValueError("A frame has one number or two.")
    seconds = [each for (each,) in layout.SECONDS.iter_unpack(body)]
    if not all(0.0 <= each < math.inf for each in seconds):
        raise ValueError(f"A frame cannot have the times {seconds}.")
    return RecordedFrame(*seconds)


def _add(frame: RecordedFrame, kind: ReplayRecordKind, body: bytes, names: list[str]) -> None:
    match kind:
        case ReplayRecordKind.WINDOW:
            frame.window = layout.WINDOW.unpack(body)
        case ReplayRecordKind.INPUT:
            checked = InputQueue()
            checked.replay(msgspec.convert(json.loads(body), list[list[Any]]))
            frame.entries = list(checked._waiting)
        case ReplayRecordKind.FREED | ReplayRecordKind.LOADED:
            ids = frame.freed if kind is ReplayRecordKind.FREED else frame.loaded
            ids += [number for (number,) in layout.ASSET.iter_unpack(body)]
        case ReplayRecordKind.AUDIO:
            (seconds,) = layout.SECONDS.unpack_from(body)
            corrections = dict(layout.CORRECTION.iter_unpack(body[layout.SECONDS.size :]))
            if seconds < 0.0 or not all(map(math.isfinite, [seconds, *corrections.values()])):
                raise ValueError("Voices cannot move by these times.")
            frame.audio = FrameAdvance(seconds, corrections)
        case ReplayRecordKind.VALUE:
            frame.values.append(msgspec.convert(json.loads(body), list[Plain])[:1])
        case ReplayRecordKind.SAVE:
            frame.saves.append(bytearray(body))
        case ReplayRecordKind.MORE_OF_SAVE if frame.saves:
            frame.saves[-1] += body
        case ReplayRecordKind.TYPES:
            names += msgspec.convert(json.loads(body), list[str])
            if len(names) > layout.MOST_TYPES:
                raise ValueError(f"There are more than {layout.MOST_TYPES:,} types.")
        case ReplayRecordKind.CHECKSUM:
            frame.checksum = body[: layout.CHECKSUM_BYTES]
            if len(frame.checksum) < layout.CHECKSUM_BYTES:
                raise ValueError("Its checksum is too short.")
            for number, digest in layout.DIGEST.iter_unpack(body[layout.CHECKSUM_BYTES :]):
                if number >= len(names):
                    raise ValueError(f"There is no type number {number}.")
                frame.digests[names[number]] = digest
        case ReplayRecordKind.ERROR:
            frame.error = body.decode()
        case ReplayRecordKind.EXIT:
            frame.exits = True
        case _:
            raise ValueError("It is out of its place.")
