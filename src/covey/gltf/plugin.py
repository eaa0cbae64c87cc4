"""The plugin that loads, spawns and animates models."""

from dataclasses import dataclass

from covey import App, First, LateUpdate, Mode, OnAdd
from covey.assets import AssetServer, PublishAssets
from covey.gltf.components import ModelNodes
from covey.gltf.player import animate_models
from covey.gltf.reader.loader import GltfLoader
from covey.gltf.spawning import load_saved_model, spawn_models
from covey.mesh import MeshPlugin
from covey.plugin import EVERY_MODE
from covey.scene.prefabs.instances import spawn_scenes


@dataclass(frozen=True)
class GltfPlugin:
    """Loads .gltf and .glb files, spawns each ModelRoot, and runs each AnimationPlayer."""

    def build(self, app: App) -> None:
        app.require_plugin(MeshPlugin)
        app.world.resource(AssetServer).add_loader(GltfLoader())
        app.world.observe(OnAdd[ModelNodes], load_saved_model, priority=1000)
        # Scenes and tile maps come first, since they may spawn roots.
        arrivals = PublishAssets, spawn_scenes
        app.add_systems(First, spawn_models, after=arrivals, order=-1e8, modes=EVERY_MODE)
        # The game's own systems come after it, and can adjust the pose.
        app.add_systems(LateUpdate, animate_models, order=-1e9, modes=Mode.PREVIEW | Mode.PLAY)
