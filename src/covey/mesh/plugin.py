"""The plugin that draws in 3D."""

from dataclasses import dataclass

from covey.app.app import App
from covey.assets import AssetServer
from covey.mesh.material import StandardMaterial
from covey.mesh.mesh import Mesh
from covey.sprite import SpritePlugin


@dataclass(frozen=True)
class MeshPlugin:
    """Draws each Mesh3D, under the lights, for each Camera3D."""

    def build(self, app: App) -> None:
        app._require(SpritePlugin)
        app.world.resource(AssetServer).add_type(Mesh).add_type(StandardMaterial)
