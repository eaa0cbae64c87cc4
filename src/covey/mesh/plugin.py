"""The plugin that draws in 3D."""

from dataclasses import dataclass

from covey import App
from covey.assets import Assets, AssetServer
from covey.mesh.controls import add_camera_systems
from covey.mesh.drawing.systems import add_drawing
from covey.mesh.material import StandardMaterial
from covey.mesh.mesh import Mesh
from covey.mesh.primitives import name_primitives
from covey.sprite import SpritePlugin


@dataclass(frozen=True)
class MeshPlugin:
    """Draws each Mesh3D, under the lights, for each Camera3D."""

    def build(self, app: App) -> None:
        """Add the asset types, the camera controls and the drawing of 3D."""
        app.require_plugin(SpritePlugin)
        app.world.resource(AssetServer).add_type(Mesh).add_type(StandardMaterial)
        name_primitives(app.world.resource(Assets[Mesh]))
        add_camera_systems(app)
        add_drawing(app)
