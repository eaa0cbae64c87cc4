"""How solid things are viewed: in a studio, through a camera that orbits."""

import itertools
import math

import numpy as np

from covey import ChildOf, Color, Vec3, World
from covey.assets import Assets
from covey.cli.viewer.subject import BAR, MARGIN, Viewpoint
from covey.mesh import (
    AlphaMode,
    AmbientLight,
    Camera3D,
    DirectionalLight,
    Mesh,
    Mesh3D,
    OrbitControls,
    StandardMaterial,
    plane,
)
from covey.render import ClearColor, Image
from covey.transform import Transform
from covey.window import Window

_FIELD_OF_VIEW = math.radians(30)
_SIDE = Transform(x=0.6, y=0.4, z=1.0).looking_at(Vec3())  # The front of a glTF model faces z.
_ROOM = 1.1  # An animation may reach beyond the box.


class Viewpoint3D(Viewpoint):
    keys = ("Wheel: zoom", "Drag: turn", "Right drag: move")

    def __init__(self) -> None:
        self.half_size = Vec3(0.5, 0.5, 0.5)
        """Of the box about the origin that is shown. It should be about 1 long."""
        self._fitted = Vec3()  # where the last fit put the camera

    def start(self, world: World) -> None:
        world.insert_resource(ClearColor(Color.from_hex("#2b2e38")))
        self._camera = world.spawn(Camera3D(_FIELD_OF_VIEW, near=0.005))
        world.spawn(AmbientLight(intensity=0.5))
        # The lights turn with the camera, so that whichever side is seen is lit.
        key = DirectionalLight(Color(1, 0.97, 0.92), intensity=1.1)
        fill = DirectionalLight(Color(0.85, 0.9, 1), intensity=0.25, shadows=False)
        for light, place in ((key, Vec3(-0.8, 0.7, 0.9)), (fill, Vec3(1, 0, 0.3))):
            world.spawn(light, Transform(place).looking_at(Vec3()), ChildOf(self._camera))
        self._floor = world.spawn(_floor(world))

    def update(self, world: World, should_fit: bool) -> None:
        world.get(self._floor, Transform).y = -self.half_size.y - 0.005
        is_unmoved = world.get(self._camera, Transform).translation.distance(self._fitted) < 1e-4
        wanted = -_SIDE.forward * self._distance(world.resource(Window))
        if should_fit or (is_unmoved and wanted != self._fitted):
            self._fitted = wanted
            orbit = OrbitControls(min_distance=0.02, max_distance=max(100, wanted.length()))
            world.insert(self._camera, orbit, Transform(wanted, _SIDE.rotation))

    def _distance(self, window: Window) -> float:
        """The least from which all eight corners are seen between the bars."""
        per_pixel = math.tan(_FIELD_OF_VIEW / 2) / window.height / _ROOM
        across = max(window.width - 2 * MARGIN, window.width / 2) * per_pixel
        along = max(window.height - 2 * (BAR + MARGIN), window.height / 2) * per_pixel
        signs = itertools.product((-1, 1), repeat=3)
        corners = [_SIDE.rotation.inverse() * (self.half_size * Vec3(*each)) for each in signs]
        return max(z + max(abs(x) / across, abs(y) / along) for x, y, z in corners)


def _floor(world: World) -> Mesh3D:
    """It shows the shadow, and fades out all round. It is not seen from below."""
    along = np.linspace(-1, 1, 256) ** 2
    alpha = (1 - np.add.outer(along, along)).clip(0, 1) ** 3
    spot = world.resource(Assets[Image]).add(Image(np.dstack([np.ones_like(alpha), alpha])))
    paint = StandardMaterial(
        Color(0.5, 0.52, 0.58, 0.7), roughness=1, color_map=spot, alpha_mode=AlphaMode.BLEND
    )
    meshes, materials = world.resource(Assets[Mesh]), world.resource(Assets[StandardMaterial])
    return Mesh3D(meshes.add(plane(4)), materials.add(paint), casts_shadows=False)
