"""A world's checksum together with a short digest of each type, and how often to take one."""

import math
from collections import defaultdict
from typing import NamedTuple

from covey import World
from covey.replay.layout import CHECKSUM_BYTES
from covey.tooling.world import combined, named_digests, resource_values

ABSENT = 0
_CHEAP = 0.004  # seconds that each frame can spare
_LONGEST_INTERVAL = 3600


class Fingerprint(NamedTuple):
    checksum: bytes
    digests: dict[str, int]
    """From 1 to 65,535, by the name of the type. They say where a difference lies."""


def fingerprint(world: World) -> Fingerprint:
    parts = named_digests(world, resource_values(world))
    return Fingerprint(combined(parts)[:CHECKSUM_BYTES], short_digests(parts))


def short_digests(parts: list[tuple[str, bytes]]) -> dict[str, int]:
    sums: dict[str, int] = defaultdict(int)  # Two types may have one name.
    for name, digest in parts:
        sums[name] += int.from_bytes(digest, "little")
    return {name: total % 0xFFFF + 1 for name, total in sums.items()}


def changes(before: dict[str, int], now: dict[str, int]) -> dict[str, int]:
    names = sorted(before.keys() | now.keys())
    return {n: now.get(n, ABSENT) for n in names if before.get(n, ABSENT) != now.get(n, ABSENT)}


def interval_for(seconds: float) -> int:
    """The frames between checksums that take this long. The worse a hitch, the rarer it is."""
    return min(max(1, math.ceil((seconds / _CHEAP) ** 3)), _LONGEST_INTERVAL)
