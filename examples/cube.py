"""A cube on a plane, under a sun that casts its shadow. A screenshot stands in for the window.

Output:
    the cube is orange: True
    the ground is darker in its shadow: True
"""

from covey import App, Color, DefaultPlugins, Vec3
from covey.assets import Assets
from covey.mesh import Camera3D, DirectionalLight, Mesh, Mesh3D, MeshPlugin, cuboid, plane
from covey.render import screenshot
from covey.transform import Transform
from covey.window import WindowPlugin

# To see it, call app.run() in place of the block at the end.
app = App().add_plugins(DefaultPlugins(WindowPlugin(width=560, height=315)), MeshPlugin())
world, meshes = app.world, app.world.resource(Assets[Mesh])
world.spawn(Mesh3D(meshes.add(plane(6)), color=Color(0.55, 0.65, 0.55)))
world.spawn(Mesh3D(meshes.add(cuboid()), color=Color(1, 0.5, 0.2)), Transform(y=0.5))
world.spawn(DirectionalLight(), Transform(x=-3, y=4, z=2).looking_at(Vec3()))
camera = world.spawn(Camera3D(), Transform(x=2, y=3, z=5).looking_at(Vec3()))

with app:
    app.update(1 / 60)
    pixels, lens = screenshot(app).pixels.astype(int), world.get(camera, Camera3D)
    places = map(lens.world_to_screen, (Vec3(0, 1, 0), Vec3(0.9, 0, -0.2), Vec3(-1, 0, 1)))
    top, shaded, sunny = (pixels[int(each.y), int(each.x)] for each in places if each)
    print("the cube is orange:", top[0] > top[1] > top[2])
    print("the ground is darker in its shadow:", shaded[1] < sunny[1] - 50)
