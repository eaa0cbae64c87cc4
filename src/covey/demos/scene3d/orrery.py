"""A lamp among turning rings, whose shadows sweep the terrace. Children move with their parents."""

from covey import (
    App,
    ChildOf,
    Color,
    Component,
    Mut,
    Quat,
    Query,
    Res,
    Time,
    Update,
    Vec3,
    World,
    compiled,
)
from covey.assets import Assets
from covey.demos.scene3d.patterns import ring
from covey.demos.scene3d.pool import ripple
from covey.mesh import Mesh, Mesh3D, PointLight, StandardMaterial, sphere
from covey.transform import Transform

FLAME, WISP = Color.from_hex("#ffb45e"), Color.from_hex("#5fe3ff")


class Spin(Component):
    velocity: Vec3 = Vec3()
    """It turns about this axis of its parent, by this many radians a second."""


def build(world: World) -> None:
    meshes, materials = world.resource(Assets[Mesh]), world.resource(Assets[StandardMaterial])

    def lamp(radius: float, color: Color, intensity: float) -> tuple[Mesh3D, PointLight]:
        glow = materials.add(StandardMaterial(Color.BLACK, emissive=color, emissive_strength=12))
        bulb = Mesh3D(meshes.add(sphere(radius)), glow, casts_shadows=False)
        return bulb, PointLight(color, intensity, range=14)

    middle = world.spawn(lamp(0.42, FLAME, 14), Transform(y=3.3))
    brass = materials.add(StandardMaterial(Color.from_hex("#f2c879"), metallic=1, roughness=0.3))
    parent = middle
    for radius, velocity in (
        (1.6, Vec3(0, 0.35, 0)),
        (1.3, Vec3(0.6, 0, 0)),
        (1.0, Vec3(0, 0, 0.9)),
    ):
        hoop = Mesh3D(meshes.add(ring(radius, 0.075)), brass)
        tilt = Transform(rotation=Quat.from_axis_angle(Vec3(1, 0, 0.4), 0.9))
        parent = world.spawn(hoop, tilt, Spin(velocity), ChildOf(parent))

    arm = world.spawn(Transform(), Spin(Vec3(0, -0.5, 0)), ChildOf(middle))
    world.spawn(lamp(0.13, WISP, 3.5), Transform(x=4.4, y=-2, z=3), ChildOf(arm))


@compiled
def spin(time: Res[Time], spinners: Query[tuple[Mut[Transform], Spin]]) -> None:
    for transform, spinner in spinners:
        step = Quat.from_axis_angle(spinner.velocity, spinner.velocity.length() * time.delta)
        transform.rotation = (step * transform.rotation).normalize()


def plugin(app: App) -> None:
    build(app.world)
    app.add_systems(Update, spin, after=ripple)
