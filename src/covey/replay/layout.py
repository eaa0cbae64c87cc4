"""The bytes of a recording, which docs/state/replays.md describes. Format 1 must stay readable."""

import enum
import struct
import zlib

MAGIC = b"\x89COVEYRP"
VERSION = 2
LARGEST_FILE = 1 << 30
LARGEST_BODY = (1 << 24) - 1
MOST_TYPES = 1 << 16
CHECKSUM_BYTES = 8
INTERRUPT = "KeyboardInterrupt"  # the error of a frame that Ctrl-C cut short

PREAMBLE = struct.Struct("<8sIQ")  # the magic, the version, and the file's size once it is finished
WORD = struct.Struct("<I")  # a CRC; or a record's kind, with its body's size in the upper 24 bits
SECONDS = struct.Struct("<d")
WINDOW = struct.Struct("<ddd?")
ASSET = struct.Struct("<q")
CORRECTION = struct.Struct("<Id")
DIGEST = struct.Struct("<HH")
FIRST_RECORD = PREAMBLE.size + WORD.size


class ReplayRecordKind(enum.IntEnum):
    START = ord("S")
    FRAME = ord("F")
    WINDOW = ord("W")
    INPUT = ord("I")
    FREED = ord("U")
    LOADED = ord("L")
    AUDIO = ord("A")
    VALUE = ord("V")
    SAVE = ord("B")
    MORE_OF_SAVE = ord("M")
    TYPES = ord("T")
    CHECKSUM = ord("C")
    ERROR = ord("E")
    EXIT = ord("X")


def preamble(size: int) -> bytes:
    fields = PREAMBLE.pack(MAGIC, VERSION, size)
    return fields + WORD.pack(zlib.crc32(fields))
