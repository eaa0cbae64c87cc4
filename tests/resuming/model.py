"""The types of the random games."""

import enum
import zlib
from dataclasses import dataclass, field

from covey import Component, Entity, Event, Resource


class Phase(enum.Enum):
    DAY = 0
    NIGHT = 1


class Act(enum.Enum):
    JUMP = 0
    RUN = 1


class Ledger(Resource):
    """A running digest of each topic, so that the checksum has all that systems have seen."""

    digests: dict[str, int]

    def note(self, topic, *values):
        self.digests[topic] = zlib.crc32(repr(values).encode(), self.digests.get(topic, 0))


class Kit(Resource):
    """It keeps the assets loaded, since a restore does not rewind their loading."""

    handles: dict[str, object]


class Prop(Component):
    """The director has spawned it, and may despawn it."""


class Spin(Component):
    speed: float = 1.0
    angle: float = 0.0


class Tag(Component, storage="sparse"):
    number: int = 0


class Ping(Event):
    source: Entity | None = None
    words: tuple[str, ...] = ()


class Alarm(Event):
    level: int = 0


@dataclass
class Purse:
    coins: list[int] = field(default_factory=list)

    def __post_init__(self):
        self.largest = 0


@dataclass
class Count:
    runs: int = 0
