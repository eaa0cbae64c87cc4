"""Gamepad mappings in SDL's format, from the game's file and from the player's environment."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from covey.assets.text_files import searchable_text
from covey.plugin import WorldExtension
from covey.window.gamepads.joystick import NAMES, PadBinding

_USUAL_FILE = "gamecontrollerdb.txt"
_PLATFORMS = {"win32": ("windows",), "darwin": ("mac os x", "macos")}
_SDL_ONLY = ("default", "hidapi", "xinput")  # In the place of a GUID, they name SDL's own drivers.
_BY_LABEL = "sdl_gamecontroller_use_button_labels"  # Covey names buttons by their places.

_log = logging.getLogger("covey")


class PadIdentity(NamedTuple):
    """What a GUID says of a device, apart from the checksum of its name."""

    bus: int
    vendor: int
    product: int
    version: int
    rest: bytes
    """SDL's mark for its driver, or the start of the name of a device that has no vendor."""

    @classmethod
    def of(cls, guid: str) -> Self:
        data = bytes.fromhex(guid)
        words = [int.from_bytes(data[at : at + 2], "little") for at in range(0, 16, 2)]
        if data.endswith(b"PIDVID"):  # SDL before 2.0.6, on Windows
            return cls(3, words[0], words[1], 0, bytes(2))
        if words[0] > 0xFF and not any(words[1:4] + words[5:]):  # and on macOS
            return cls(3, words[0], words[4], 0, bytes(2))
        if words[3] or words[5]:
            return cls(words[0], 0, 0, 0, data[4:])
        return cls(words[0], words[2], words[4], words[6], data[14:])

    def model(self) -> "PadIdentity":
        """Without the version, but for the bit by which Linux marks a driver's own layout."""
        return self._replace(version=self.version & 0x8000)


@dataclass(frozen=True)
class PadMapping:
    identity: PadIdentity
    name: str
    bindings: tuple[PadBinding, ...]
    name_checksum: int
    """It tells apart devices with one identity. It is 0 in a mapping for all of them."""


class MappingFile(WorldExtension):
    """Where the game's own mappings are."""

    def __init__(self) -> None:
        self.path: Path | None = None

    def choose(self, folder: Path, name: str | os.PathLike[str] | None) -> None:
        path = folder / (_USUAL_FILE if name is None else name)
        if path.is_file():
            self.path = path
        elif name is not None:
            raise ValueError(
                f"gamepad_mappings names {path}, which is no file. Give a path from the game's "
                f"folder, such as {_USUAL_FILE!r}."
            )


def read_mappings(game_file: Path | None) -> Iterator[PadMapping | None]:
    """An item for each line, the game's first. Of two for one device, the later one counts."""
    paths = str(game_file or ""), os.environ.get("SDL_GAMECONTROLLERCONFIG_FILE", "")
    for path in filter(None, paths):
        try:
            # Only a pad's name can be other than ASCII, and its encoding is not worth losing a pad.
            yield from _parse_lines(searchable_text(Path(path).read_bytes()), path)
        except OSError as error:
            _log.warning("The gamepad mappings in %s cannot be read: %s.", path, error.strerror)
    variable = "SDL_GAMECONTROLLERCONFIG"
    yield from _parse_lines(os.environ.get(variable, ""), variable)


def _parse_lines(text: str, origin: str) -> Iterator[PadMapping | None]:
    """A line for another platform gives None. So do bad lines, which are logged once."""
    problems = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            yield _parse_line(line)
        except ValueError as error:
            problems.append(f"{origin}, line {number}: {error}")
            yield None
    if problems:
        _log.warning("%s Lines that are left out: %d.", problems[0], len(problems))


def best_mapping(mappings: list[PadMapping], name: bytes) -> PadMapping | None:
    """Among those for one identity: the last that is for this name or for all, or else the last."""
    checksum = _crc16(name)
    fitting = [each for each in mappings if each.name_checksum in (0, checksum)]
    return next(reversed(fitting or mappings), None)


def _parse_line(line: str) -> PadMapping | None:
    # A mapping is often pasted with the quotes that it had in a script.
    guid, *parts = (each.strip("\ufeff\"' \t\xa0") for each in line.split(","))
    if guid.startswith(("#", "//")) or guid.lower() in _SDL_ONLY or not any([guid, *parts]):
        return None
    if not re.fullmatch(r"[0-9a-fA-F]{32}", guid):
        raise ValueError(f"A mapping begins with 32 hex digits and a comma, not {guid[:40]!r}.")
    name, *parts = parts or [""]
    pairs = [each.partition("#")[0].lower().partition(":")[::2] for each in parts]
    fields = [(key.strip(), value.strip()) for key, value in pairs if value.strip()]
    named, platforms = dict(fields), _PLATFORMS.get(sys.platform, ("linux",))
    is_for_here = named.get("platform", platforms[0]) in platforms
    if not is_for_here or named.get("hint", "").startswith(_BY_LABEL):
        return None
    bindings = tuple(PadBinding.parse(*each) for each in fields if each[0].lstrip("+-") in NAMES)
    if not bindings:
        raise ValueError("After the GUID and a name, a mapping has fields such as a:b0,leftx:a0.")
    if not re.fullmatch(
        r"[0-9a-f]{1,4}", checksum := named.get("crc", guid[6:8] + guid[4:6]).lower()
    ):
        raise ValueError(f"crc:{checksum[:40]} is no checksum. Write four hex digits, or no crc.")
    return PadMapping(PadIdentity.of(guid), name, bindings, int(checksum, 16))


def _crc16(data: bytes) -> int:
    """CRC-16/ARC, which SDL takes of a device's name."""
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xA001 if crc & 1 else 0)
    return crc
