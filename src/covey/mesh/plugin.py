"""The plugin that draws in 3D."""

from dataclasses import dataclass

from covey import App, Mode, PostUpdate, chain
from covey.assets import Assets, AssetServer
from covey.mesh.camera import Camera3D
from covey.mesh.drawing.systems import add_drawing
from covey.mesh.fly import fly_cameras
from covey.mesh.material import StandardMaterial
from covey.mesh.mesh import Mesh
from covey.mesh.orbit import orbit_cameras
from covey.mesh.primitives import name_primitives
from covey.mesh.projection import update_3d_cameras
from covey.plugin import EVERY_MODE
from covey.render.drawing import follow_targets
from covey.sprite import SpritePlugin
from covey.transform import propagate_transforms


@dataclass(frozen=True)
class MeshPlugin:
    """Draws each Mesh3D, under the lights, for each Camera3D."""

    def build(self, app: App) -> None:
        """Add the asset types, the camera controls and the drawing of 3D."""
        app.require_plugin(SpritePlugin)
        app.world.resource(AssetServer).add_type(Mesh).add_type(StandardMaterial)
        name_primitives(app.world.resource(Assets[Mesh]))
        _add_camera_systems(app)
        add_drawing(app)


def _add_camera_systems(app: App) -> None:
    app.add_systems(
        PostUpdate,
        chain(orbit_cameras, fly_cameras),
        after=follow_targets,
        before=propagate_transforms,
        modes=Mode.PREVIEW | Mode.PLAY,
    )
    app.add_systems(
        PostUpdate,
        update_3d_cameras,
        after=propagate_transforms,
        before_readers_of=Camera3D,
        modes=EVERY_MODE,
    )
