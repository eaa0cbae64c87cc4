"""The plugin for scenes as assets, and for switching between scenes."""

import os

from covey import App
from covey.assets import AssetPlugin
from covey.scene.prefabs.instances import add_scene_assets
from covey.scene.switching.scenes import SceneFunction, Scenes
from covey.scene.switching.switcher import Switcher


class ScenePlugin:
    """Loads scene files as assets, and adds the resource `Scenes`.

    List the functions that set up the game's scenes. The game begins in the first that is listed,
    which may also be the path of a file.
    """

    is_unique = True

    def __init__(self, *scenes: SceneFunction | str | os.PathLike[str]) -> None:
        self._scenes = scenes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ScenePlugin) and self._scenes == other._scenes

    def __hash__(self) -> int:
        return hash(self._scenes)

    def build(self, app: App) -> None:
        """Add the `Scenes` resource, and what loads and spawns scenes as assets."""
        switcher = Switcher(app, self._scenes)
        scenes = Scenes(_names=tuple(switcher.functions))
        for scene in reversed(self._scenes):
            scenes.switch(scene)
        app.require_plugin(AssetPlugin)
        add_scene_assets(app)
        app.insert_resource(scenes)
        app.world.add_extension(switcher)
        app._frame.before_states.append(switcher.begin_frame)
