"""What systems read and write, and which of them must therefore not overlap."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Claim:
    """Access to one type, limited to entities that have `present` and lack `absent`."""

    role: str  # "component", "resource", "event", "state", "system" or "world"
    kind: Any
    writes: bool
    present: frozenset[Any] = frozenset()
    absent: frozenset[Any] = frozenset()

    def conflicts_with(self, other: "Claim") -> bool:
        is_same = self.role == other.role and self.kind is other.kind
        may_meet = self.present.isdisjoint(other.absent) and self.absent.isdisjoint(other.present)
        return is_same and may_meet and (self.writes or other.writes)

    def covers(self, other: "Claim") -> bool:
        is_same = self.role == other.role and self.kind is other.kind
        is_wider = self.present <= other.present and self.absent <= other.absent
        return is_same and is_wider and self.writes >= other.writes


# Every system reads this, and a World system writes it.
def claim_on_world(writes: bool) -> Claim:
    return Claim("world", None, writes)


@dataclass
class _Users:
    last_writer: int | None = None
    readers: list[int] = field(default_factory=list)


class Conflicts:
    """Takes systems in their linear order, and says which earlier ones each must wait for."""

    def __init__(self) -> None:
        self._users: dict[tuple[str, Any], dict[tuple[Any, Any], _Users]] = defaultdict(dict)

    def add(self, system: int, claims: Iterable[Claim]) -> set[int]:
        """Conflicts that follow from those returned, by way of another system, are left out."""
        earlier: set[int | None] = set()
        for claim in claims:
            groups = self._users[claim.role, claim.kind]
            for (present, absent), users in groups.items():
                if present.isdisjoint(claim.absent) and absent.isdisjoint(claim.present):
                    earlier.add(users.last_writer)
                    earlier.update(users.readers if claim.writes else ())
            if claim.writes:
                groups[claim.present, claim.absent] = _Users(system)
            else:
                groups.setdefault((claim.present, claim.absent), _Users()).readers.append(system)
        return {other for other in earlier if other is not None and other != system}
