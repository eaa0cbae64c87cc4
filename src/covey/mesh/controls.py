"""The systems that move 3D cameras, and work out what they see."""

from covey import App, Mode, PostUpdate, chain
from covey.mesh.camera import Camera3D
from covey.mesh.fly import fly_cameras
from covey.mesh.orbit import orbit_cameras
from covey.mesh.projection import update_3d_cameras
from covey.plugin import EVERY_MODE
from covey.render.drawing import follow_targets
from covey.transform import propagate_transforms


def add_camera_systems(app: App) -> None:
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
