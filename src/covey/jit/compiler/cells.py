"""Kinds that are learnt bit by bit, such as that of a list's items, and what depends on them."""

import contextlib
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from covey.jit.compiler.kinds import NEVER, Kind, Unbound, union_of

T = TypeVar("T")


@dataclass(eq=False)
class CachedResult(Generic[T]):
    """A result, which holds for as long as the cells that were read for it stay as they were."""

    read: dict["KindCell", Kind] = field(default_factory=dict)
    uses_context: bool = False
    result: T = field(init=False)

    @property
    def holds(self) -> bool:
        return all(cell.latest is kind or cell.latest == kind for cell, kind in self.read.items())


class KindCells:
    """All the cells of one kernel."""

    def __init__(self) -> None:
        self.are_final = False
        self._cells: dict[Hashable, KindCell] = {}
        self._open: list[CachedResult[object]] = [CachedResult()]

    def __getitem__(self, key: Hashable) -> "KindCell":
        if key not in self._cells:
            self._cells[key] = KindCell(self)
        return self._cells[key]

    @property
    def current(self) -> CachedResult[object]:
        return self._open[-1]

    @contextlib.contextmanager
    def finding(self, finding: CachedResult[T]) -> Iterator[None]:
        self._open.append(finding)  # type: ignore[arg-type]
        try:
            yield
        finally:
            self._open.pop()

    def rely_on(self, finding: CachedResult[T]) -> None:
        if finding.read:
            self.current.read = finding.read | self.current.read


class KindCell:
    """Its kind only grows. Those of containers that meet in a variable are joined, and share it."""

    def __init__(self, cells: KindCells) -> None:
        self._cells = cells
        self._kind: Kind = NEVER.kind
        self._joined_to: KindCell | None = None

    @property
    def root(self) -> "KindCell":
        return self if self._joined_to is None else self._joined_to.root

    @property
    def latest(self) -> Kind:
        """Reading this is not noted, so it is for messages and for final cells."""
        return self.root._kind

    @property
    def kind(self) -> Kind:
        self._cells.current.read.setdefault(self, self.latest)
        return self.latest

    def admit(self, kind: Kind) -> None:
        before = self.latest
        wider = union_of([before, kind])
        if self.latest is not before:  # It holds its own container, and has just been joined.
            self.admit(wider)
        elif wider != before:
            assert not self._cells.are_final, f"Inference missed that {before} may be {kind}."
            self.root._kind = wider

    def join(self, other: "KindCell") -> None:
        if (root := other.root) is not self.root:
            assert not self._cells.are_final
            root._joined_to = self.root
            self.admit(root._kind)

    def touch(self) -> None:
        """Have all that has read it be found anew."""
        assert not self._cells.are_final
        self._kind = Unbound(getattr(self._kind, "name", "") + "+")
