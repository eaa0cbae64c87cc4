"""How a run began: what the game can read before its first frame, and did not decide itself."""

import os
import sys
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypeAlias

import msgspec
from msgspec import Meta

from covey import App, Headless, Random, World
from covey.plugin import resource_slot
from covey.replay.environment import Environment, current_environment
from covey.tooling.schedules import POLICIES, entries_of
from covey.tooling.world import resource_values
from covey.window import Window

WindowState: TypeAlias = tuple[float, float, float, bool]
"""The width, the height, the scale factor and the focus."""
_Int64 = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]


@dataclass
class RunStart:
    game: str | None
    """The name of the game's file, or of the demo."""
    count: Annotated[int, Meta(gt=0, lt=2**31)] | None
    """A demo's --count."""
    systems: list[str]
    headless: bool
    isolates: bool
    hash_seed: Annotated[int, Meta(ge=0, lt=2**32)] | None
    randoms: dict[str, tuple[_Int64, _Int64]]
    environment: Environment | None = None
    """It is None in format 1, which does not store it."""

    @classmethod
    def of(cls, app: App, game: str | None, count: int | None) -> Self:
        return cls(
            game,
            count,
            own_systems(app),
            app.world.has_resource(Headless),
            app._schedules.on_failure is POLICIES["isolate"],
            hash_seed(),
            {name: (each.seed, each._drawn) for name, each in _randoms(app.world).items()},
            current_environment(),
        )

    @classmethod
    def from_json(cls, data: Any, version: int) -> Self:
        """Raises ValueError or ValidationError. Unknown keys are left for later versions."""
        start = msgspec.convert(data, cls)
        if version > 1 and start.environment is None:
            raise ValueError("Its `environment` does not name the versions and the platform.")
        return start

    def apply(self, app: App) -> None:
        """Make the app begin in the same way."""
        if self.headless:
            app.insert_resource(Headless())
        elif app.world.has_resource(Headless):
            app.world.remove_resource(Headless)
        app._schedules.on_failure = POLICIES["isolate" if self.isolates else "raise"]
        for name, random in _randoms(app.world).items():
            if name in self.randoms:
                random.seed, random._drawn = self.randoms[name]


def hash_seed() -> int | None:
    """What decides the order of a set of strings in this process. None if it is Python's secret."""
    text = "" if sys.flags.ignore_environment else os.environ.get("PYTHONHASHSEED", "")
    return int(text) if text.isdecimal() else None


def own_systems(app: App) -> list[str]:
    """The names of the systems that are not the engine's."""
    entries = entries_of(app._schedules)
    modules = {entry.name: str(getattr(entry.added, "__module__", "")) for entry in entries}
    return sorted(
        name
        for name, module in modules.items()
        if not module.startswith("covey.") or module.startswith("covey.demos.")
    )


def window_state(world: World) -> WindowState | None:
    window = resource_slot(world, Window).value
    if window is None:
        return None
    return window.width, window.height, window.scale_factor, window.focused


def set_window_state(world: World, state: WindowState) -> None:
    if (window := resource_slot(world, Window).value) is not None:
        window.width, window.height, window.scale_factor, window.focused = state


def _randoms(world: World) -> dict[str, Random]:
    values = resource_values(world)
    return {type(each).__name__: each for each in values if isinstance(each, Random)}
