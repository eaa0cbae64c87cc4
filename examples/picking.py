"""A click becomes a ray, which finds the nearest mesh, or else a point of the ground.

Output:
    picked the ball, 8.0 away
    picked the crate, 10.2 away
    the ground at x 0.0, z 4.0
"""

from covey import App, DefaultPlugins, Name, Query, Res, Update, Vec3
from covey.assets import Assets
from covey.input import InputQueue, Mouse, MouseButton
from covey.mesh import Camera3D, Mesh, Mesh3D, MeshPlugin, OrbitControls, cuboid, sphere
from covey.transform import GlobalTransform, Transform


def pick(
    mouse: Res[Mouse],
    meshes: Res[Assets[Mesh]],
    cameras: Query[Camera3D],
    things: Query[tuple[Name, Mesh3D, GlobalTransform]],
) -> None:
    if not mouse.just_pressed(MouseButton.LEFT):
        return
    ray = cameras.single().screen_to_ray(mouse.position)
    hits = [
        (distance, name.value)
        for name, shown, placed in things
        if shown.mesh and (distance := ray.hit_mesh(meshes.get(shown.mesh), placed)) is not None
    ]
    if hits:
        distance, nearest = min(hits)
        print(f"picked the {nearest}, {distance:.1f} away")
    elif (distance := ray.hit_plane()) is not None:
        point = ray.at(distance)
        print(f"the ground at x {point.x:z.1f}, z {point.z:.1f}")


app = App().add_plugins(DefaultPlugins(), MeshPlugin()).add_systems(Update, pick)
meshes = app.world.resource(Assets[Mesh])
app.world.spawn(Name("ball"), Mesh3D(meshes.add(sphere(2))))
app.world.spawn(Name("crate"), Mesh3D(meshes.add(cuboid(2))), Transform(x=4))
camera = app.world.spawn(OrbitControls(), Transform(y=6, z=8))

with app:
    app.update(1 / 60)
    inputs = app.world.resource(InputQueue)
    for point in (Vec3(), Vec3(4, 1, 0), Vec3(0, 0, 4)):
        if (on_screen := app.world.get(camera, Camera3D).world_to_screen(point)) is not None:
            inputs.move_cursor(*on_screen)
            inputs.tap(MouseButton.LEFT)
            app.update(1 / 60)
