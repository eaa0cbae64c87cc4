"""The demos that `covey demo` knows. Only the one that is run is imported."""

import importlib
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from covey import App, World
from covey.cli.reporting import CommandError


@dataclass(frozen=True)
class Demo:
    name: str
    headless_frames: int
    """How long a headless run lasts without `--frames`."""
    fallback_frames: int
    """The same for a run that finds no window, and leaves a screenshot."""
    takes_count: bool = False

    def create_app(self, count: int | None) -> App:
        if count is not None and not self.takes_count:
            raise CommandError(f"The {self.name} demo has no use for --count. Leave it out.")
        create = self.module().create_app
        app: App = create() if count is None else create(count)
        return app

    @property
    def source(self) -> Path:
        """Its package's folder, or its one file."""
        file = Path(str(self.module().__file__))
        return file.parent if file.name == "__init__.py" else file

    def summary(self, world: World) -> str:
        text: str = self.module().summary(world)
        return text

    def module(self) -> ModuleType:
        return importlib.import_module(f"covey.demos.{self.name}")


DEMOS = {
    demo.name: demo
    for demo in (
        Demo("boids", headless_frames=120, fallback_frames=120, takes_count=True),
        Demo("breakout", headless_frames=3600, fallback_frames=600),
        Demo("platformer", headless_frames=1800, fallback_frames=450),
        Demo("scene3d", headless_frames=240, fallback_frames=2),
    )
}


def find_demo(name: str) -> Demo:
    if name not in DEMOS:
        raise CommandError(f"There is no demo called {name!r}. Choose from: {', '.join(DEMOS)}.")
    return DEMOS[name]
