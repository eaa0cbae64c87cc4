"""A camera follows the player, and turns a click into a point of the world.

Output:
    clicked at 70, 45
    clicked at 80, 45
"""

from covey import App, DefaultPlugins, Query, Res, Update, Vec2
from covey.input import InputQueue, Mouse, MouseButton
from covey.render import Camera2D, Follow, Parallax, Scaling
from covey.sprite import Circle, Rectangle
from covey.transform import Transform


def click(mouse: Res[Mouse], cameras: Query[Camera2D]) -> None:
    camera = cameras.single()
    if mouse.just_pressed(MouseButton.LEFT) and camera.covers(mouse.position):
        point = camera.screen_to_world(mouse.position)
        print(f"clicked at {point.x:.0f}, {point.y:.0f}")


app = App().add_plugins(DefaultPlugins()).add_systems(Update, click)
player = app.world.spawn(Circle(8), Transform(x=-10))
app.world.spawn(Rectangle(Vec2(60, 90), outline=1), Parallax(Vec2(0.5, 0.5)), Transform(z=-1))
# The window is 1280 x 720, so a unit is 4 pixels.
app.world.spawn(Camera2D(scaling=Scaling.FIT, size=Vec2(320, 180)), Follow(player))

with app:
    inputs = app.world.resource(InputQueue)
    inputs.move_cursor(960, 180)
    for _ in range(2):
        app.update(1 / 60)
        inputs.tap(MouseButton.LEFT)
        app.update(1 / 60)
        app.world.get(player, Transform).x += 10
