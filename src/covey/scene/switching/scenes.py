"""Which scene the game is in, and what outlasts one."""

import os
from collections.abc import Callable
from typing import ClassVar, TypeAlias

from covey import Component, Resource, SceneError, field
from covey.ecs import mistakes
from covey.jit.extension import CompilerExtension
from covey.scene.switching.builder import SceneBuilder

SceneFunction: TypeAlias = Callable[[SceneBuilder], object]


class Persistent(Component, storage="sparse"):
    """A marker that keeps an entity and all its descendants when a scene is left."""


class Scenes(Resource):
    """Says which scene is running, and switches to another."""

    _current: str = ""
    _next: str = ""
    _names: tuple[str, ...] = field(default=(), transient=True)

    _advice_when_missing: ClassVar[str] = "Call app.add_plugins(ScenePlugin())"

    @property
    def current(self) -> str | None:
        """The running scene's function name or file path, or None before the first scene."""
        return self._current or None

    def switch(self, scene: SceneFunction | str | os.PathLike[str]) -> None:
        """Enter a scene as the next frame begins: a function, its name, or a `.json` file.

        The last call before then counts. Switching to the current scene starts it afresh.
        """
        name = name_of_scene(scene)
        if name not in self._names and not is_file(name):
            refuse_scene(name, " ".join(self._names))
        self._next = name

    def __repr__(self) -> str:
        return f"Scenes({self.current!r})"


def scene_error(name: str, names: str) -> Exception:
    return SceneError(
        f"There is no scene {name!r}.{mistakes.did_you_mean(name, names.split())} Pass its "
        "function to ScenePlugin(...), or give the path of a .json file."
    )


_by_rule = CompilerExtension("covey.scene.switching.rules", {}, scene_error)


@_by_rule
def refuse_scene(name: str, names: str) -> None:
    raise scene_error(name, names)


@_by_rule
def name_of_scene(scene: object) -> str:
    if isinstance(scene, str | os.PathLike):
        return os.fsdecode(scene)
    name = str(getattr(scene, "__name__", ""))
    if not (callable(scene) and name.isidentifier()):
        wanted = "a function with a name, or the path of a .json file"
        raise mistakes.wrong_type("A scene", wanted, scene, "Saves know a scene by its name.")
    return name


def is_file(name: str) -> bool:
    return name.lower().endswith(".json")
