"""What the server knows about one asset. It has ids only, since a Handle would count as a use."""

import enum
from dataclasses import dataclass, field
from typing import Any

from covey import AssetError
from covey.assets.loaders import Loader, kind_of
from covey.assets.paths import CODE, AssetPath


class LoadState(enum.Enum):
    """Whether an asset is loading, has loaded or has failed. A bad reload leaves it LOADED."""

    LOADING = enum.auto()
    LOADED = enum.auto()
    FAILED = enum.auto()


@dataclass
class LoadResult:
    """What a read gave."""

    value: object = None
    cause: str | None = None  # why it failed
    loader: Loader[Any] | None = None
    parts: dict[str, object] = field(default_factory=dict)  # by label
    needs: list[tuple[AssetPath, type | None]] = field(default_factory=list)
    needed: list[int] = field(default_factory=list)  # the ids of those, once they are asked for
    inner_references: dict[int, int] = field(default_factory=dict)
    """How many references the value and its parts have to each Handle."""


@dataclass(eq=False)
class AssetEntry:
    id: int
    address: AssetPath | None  # One made in code has none, unless it has a name.
    kind: type | None = None
    wanted: type | None = None  # the kind that picked its loader, or found none
    loader: Loader[Any] | None = None
    rivals: tuple[Loader[Any], ...] = ()
    """Until it has loaded, or a type is asked for, its content may pick one of these instead."""
    state: LoadState = LoadState.LOADING
    value: object = None
    error: AssetError | None = None
    cause: str | None = None
    whole: int | None = None  # of a labelled part, the file's entry
    parts: dict[str, int] = field(default_factory=dict)  # those published, and those asked for
    labels: list[str] = field(default_factory=list)  # of the parts in its latest version
    needs: list[int] = field(default_factory=list)
    inner_references: dict[int, int] = field(default_factory=dict)
    was_unused: bool = False  # at the last check

    @property
    def name(self) -> str:
        return "An asset made in code" if self.address is None else repr(str(self.address))

    @property
    def is_named(self) -> bool:
        return self.address is not None and self.address.source == CODE

    def fail(self, cause: str) -> None:
        """A value that it has stays."""
        self.cause = cause
        if self.state is LoadState.LOADED:
            text = f"Cannot reload {self.name}, so its last good version stays. {cause}"
        else:
            self.state, text = LoadState.FAILED, f"Cannot load {self.name}. {cause}"
        self.error = AssetError(text)

    def succeed(self, value: object) -> None:
        self.value, self.state, self.error, self.cause = value, LoadState.LOADED, None, None
        self.rivals = ()

    def check_kind(self, kind: type) -> None:
        if any(issubclass(kind_of(rival), kind) for rival in self.rivals):
            return
        if self.kind is not None and not issubclass(self.kind, kind):
            has, wanted = self.kind.__name__, kind.__name__
            raise AssetError(
                f"{self.name} has the type {has}, but is used as {wanted}. "
                f"An asset has one type: use it as {has}, or use another one."
            )
