"""A pool of columns that ripple. They share a mesh and a material, so they are drawn as one."""

import math

import numpy as np

from covey import App, Color, Component, Mut, Query, Res, Time, Update, With, World, batch, compiled
from covey.assets import Assets
from covey.demos.scene3d.patterns import ring
from covey.mesh import Mesh, Mesh3D, StandardMaterial, cylinder
from covey.transform import Transform

RADIUS = 4.6
SPACING = 0.26
TROUGH, CREST = Color(0.03, 0.2, 0.42), Color(0.35, 0.92, 0.88)


class Column(Component): ...


def fill(world: World) -> None:
    meshes, materials = world.resource(Assets[Mesh]), world.resource(Assets[StandardMaterial])
    column, row = np.mgrid[-30:31, -30:31].reshape(2, -1)
    x, z = (column + row % 2 / 2) * SPACING, row * SPACING * math.sqrt(0.75)  # a honeycomb
    inside = np.hypot(x, z) < RADIUS - SPACING / 2
    round_one = cylinder(SPACING * 0.54, 1.2, segments=6)
    prism = Mesh(round_one.positions, round_one.indices, flat=True)
    world.spawn_batch(
        int(inside.sum()),
        batch(Transform, x=x[inside], z=z[inside]),
        Mesh3D(meshes.add(prism), materials.add(StandardMaterial(roughness=0.3))),
        Column(),
    )
    brass = StandardMaterial(Color.from_hex("#e8b86a"), metallic=1, roughness=0.35)
    world.spawn(Mesh3D(meshes.add(ring(RADIUS + 0.1, 0.16)), materials.add(brass)))


@compiled
def ripple(
    time: Res[Time], columns: Query[tuple[Mut[Transform], Mut[Mesh3D]], With[Column]]
) -> None:
    for transform, shown in columns:
        distance = math.hypot(transform.x, transform.z)
        twist = 2 * math.atan2(transform.z, transform.x)
        wave = 0.5 + 0.5 * math.sin(distance * 2.2 + twist - time.elapsed * 1.6)
        transform.y = -0.55 + wave * (0.9 - 0.16 * distance)
        shown.color = TROUGH.lerp(CREST, wave)


def plugin(app: App) -> None:
    fill(app.world)
    app.add_systems(Update, ripple)
