"""What stands still: the camera, the sun, the sky and the floor."""

import math

import numpy as np

from covey import App, Color, Vec2, Vec3, World
from covey.assets import Assets
from covey.demos.scene3d.patterns import normal_map, paving
from covey.mesh import (
    AmbientLight,
    Camera3D,
    DirectionalLight,
    Mesh,
    Mesh3D,
    OrbitControls,
    StandardMaterial,
    TextureMap,
    cylinder,
    sphere,
)
from covey.render import Image
from covey.transform import Transform

RADIUS = 9.0
# The sky's colour in linear light, by how far up one looks.
SKY = {
    -1.0: (0.004, 0.005, 0.02),
    -0.45: (0.006, 0.008, 0.03),
    -0.24: (0.025, 0.022, 0.08),
    -0.13: (0.12, 0.055, 0.15),
    -0.06: (0.42, 0.14, 0.17),
    -0.02: (0.6, 0.24, 0.17),
    0.05: (0.22, 0.11, 0.22),
    0.2: (0.04, 0.045, 0.15),
    1.0: (0.01, 0.015, 0.07),
}


def on_circle(radius: float, angle: float, y: float = 0.0) -> Vec3:
    return Vec3(radius * math.sin(angle), y, radius * math.cos(angle))


def set_the_scene(world: World) -> None:
    orbit = OrbitControls(
        Vec3(0, 0.3, 0), auto_rotation=0.05, min_distance=4, max_distance=45, min_pitch=0.05
    )
    world.spawn(Camera3D(field_of_view=math.radians(38)), orbit, Transform(x=7, y=7.4, z=18))
    sun = DirectionalLight(Color.from_hex("#ffd0a0"), intensity=1.5, shadow_distance=60)
    world.spawn(sun, Transform(x=-10, y=5, z=4).looking_at(Vec3()))
    world.spawn(
        AmbientLight(Color.from_hex("#c3bfff"), intensity=0.38, ground=Color(0.8, 0.6, 0.5))
    )


def raise_the_sky(world: World) -> None:
    """A ball that is seen from inside, with a colour for each vertex."""
    meshes, materials = world.resource(Assets[Mesh]), world.resource(Assets[StandardMaterial])
    ball = sphere(1, segments=128)
    heights = ball.positions[:, 1]
    colors = [np.interp(heights, list(SKY), part) for part in zip(*SKY.values(), strict=True)]
    dome = Mesh(ball.positions * 400, ball.indices[::-1], colors=np.column_stack(colors))
    paint = StandardMaterial(unlit=True)
    world.spawn(Mesh3D(meshes.add(dome), materials.add(paint), casts_shadows=False))


def lay_the_floor(world: World) -> None:
    meshes, materials = world.resource(Assets[Mesh]), world.resource(Assets[StandardMaterial])
    images = world.resource(Assets[Image])
    heights, shades = paving()
    tiles = StandardMaterial(
        Color.from_hex("#858a99"),
        roughness=0.45,
        color_map=TextureMap(images.add(Image(shades)), scale=Vec2(4, 4)),
        normal_map=TextureMap(images.add(normal_map(heights)), scale=Vec2(4, 4)),
    )
    top = meshes.add(cylinder(RADIUS, 0.1, segments=128))
    world.spawn(Mesh3D(top, materials.add(tiles)), Transform(y=-0.05))

    drum = meshes.add(cylinder(1, 0.3, segments=128))
    slate = materials.add(StandardMaterial(Color.from_hex("#646880"), roughness=0.7))
    for step in range(3):
        radius = RADIUS + 0.15 + 0.55 * step
        place = Transform(y=-0.17 - 0.3 * step, scale=Vec3(radius, 1, radius))
        world.spawn(Mesh3D(drum, slate), place)


def plugin(app: App) -> None:
    set_the_scene(app.world)
    raise_the_sky(app.world)
    lay_the_floor(app.world)
