"""A compiled system reads keys and the mouse. The input is injected, as a test would do it.

Output:
    walked to 10
    jumped 1 time
    clicked at Vec2(320.0, 40.0)
    walked to 10
"""

from covey import App, FixedUpdate, Res, ResMut, Resource, Update, compiled
from covey.input import InputPlugin, InputQueue, Key, Keyboard, Mouse, MouseButton


class Player(Resource):
    x: int = 0
    jumps: int = 0


@compiled
def steer(keys: Res[Keyboard], player: ResMut[Player]) -> None:
    player.x += keys.held(Key.RIGHT) - keys.held(Key.LEFT)
    if keys.just_pressed(Key.SPACE):
        player.jumps += 1


def click(mouse: Res[Mouse]) -> None:
    if mouse.just_pressed(MouseButton.LEFT):
        print("clicked at", mouse.position)


def play(frames: int) -> None:
    for _ in range(frames):
        app.update(1 / 30)  # two fixed steps each


# To play it yourself, add WindowPlugin() instead, and call app.run().
app = App().add_plugins(InputPlugin()).insert_resource(Player())
app.add_systems(FixedUpdate, steer).add_systems(Update, click)
inputs, player = app.world.resource(InputQueue), app.world.resource(Player)

inputs.press(Key.RIGHT)
inputs.tap(Key.SPACE)
play(5)
print("walked to", player.x)
print("jumped", player.jumps, "time")

inputs.move_cursor(320, 40)
inputs.tap(MouseButton.LEFT)
inputs.focus(False)  # This lets go of the arrow key.
play(5)
print("walked to", player.x)
