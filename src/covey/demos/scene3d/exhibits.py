"""Eight materials, each on a plinth."""

import math

from covey import App, Color, Component, Name, Quat, Vec2, Vec3, World
from covey.assets import Assets
from covey.demos.scene3d.orrery import Spin
from covey.demos.scene3d.patterns import dimples, normal_map, ring
from covey.demos.scene3d.terrace import on_circle
from covey.mesh import Mesh, Mesh3D, StandardMaterial, TextureMap, capsule, cuboid, cylinder, sphere
from covey.render import Image
from covey.transform import Transform

DISTANCE = 7.0  # from the middle
PLINTH = 0.8  # its height


class Exhibit(Component):
    number: int = 0


def collection(images: Assets[Image]) -> dict[str, tuple[Mesh, StandardMaterial]]:
    dents = TextureMap(images.add(normal_map(dimples())), scale=Vec2(20, 10))
    tint = Color.from_hex
    return {
        "Gold": (sphere(0.7), StandardMaterial(tint("#ffdc8c"), metallic=1, roughness=0.35)),
        "Glass": (
            cuboid(0.85),
            StandardMaterial(Color(0.45, 0.9, 1, 0.35), roughness=0.1, double_sided=True),
        ),
        "Lacquer": (capsule(0.4, 1.45), StandardMaterial(tint("#d8203c"), roughness=0.15)),
        "Steel": (cuboid(0.85), StandardMaterial(tint("#dfe6f0"), metallic=1, roughness=0.4)),
        "Chalk": (sphere(0.7), StandardMaterial(tint("#f4efe6"), roughness=1)),
        "Jade": (cylinder(0.45, 0.9), StandardMaterial(tint("#2fb489"), roughness=0.3)),
        "Neon": (ring(0.58, 0.09), StandardMaterial(tint("#301028"), emissive=tint("#ff4fc3"))),
        "Hammered copper": (
            sphere(0.7),
            StandardMaterial(tint("#fab496"), metallic=1, roughness=0.35, normal_map=dents),
        ),
    }


def set_out(world: World) -> None:
    meshes, materials = world.resource(Assets[Mesh]), world.resource(Assets[StandardMaterial])
    marble = materials.add(StandardMaterial(Color.from_hex("#e9e2da"), roughness=0.6))
    shaft, slab = meshes.add(cylinder(0.45, PLINTH)), meshes.add(cuboid(1.15, 0.12, 1.15))
    shown = collection(world.resource(Assets[Image]))
    for number, (name, (mesh, material)) in enumerate(shown.items()):
        angle = math.tau * number / len(shown)
        turn = Quat.from_rotation_y(angle)
        for part, y in ((slab, 0.06), (shaft, PLINTH / 2), (slab, PLINTH)):
            world.spawn(Mesh3D(part, marble), Transform(on_circle(DISTANCE, angle, y), turn))
        tilt = Quat.from_axis_angle(Vec3(1, 0, 0.6), 0.9)
        place = Transform(on_circle(DISTANCE, angle, PLINTH + 0.85), turn * tilt)
        exhibit = Mesh3D(meshes.add(mesh), materials.add(material))
        world.spawn(Name(name), Exhibit(number), exhibit, place, Spin(Vec3(0, 0.4, 0)))


def plugin(app: App) -> None:
    set_out(app.world)
