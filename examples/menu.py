"""A menu of text and buttons, worked by the mouse and by keys.

Output:
    Volume 6
    Volume 7
    exit code 0
"""

from covey import App, AppExit, ChildOf, DefaultPlugins, EventWriter, Mut, Query, ResMut, Resource
from covey.input import InputQueue, Key, MouseButton
from covey.render import ScreenAnchor
from covey.text import Text
from covey.transform import Transform
from covey.ui import Button, Clicked


class Settings(Resource):
    volume: int = 5


def turn_up(click: Clicked, settings: ResMut[Settings], labels: Query[Mut[Text]]) -> None:
    settings.volume += 1
    labels[click.entity].value = f"Volume {settings.volume}"
    print(labels[click.entity].value)


def leave(click: Clicked, exits: EventWriter[AppExit]) -> None:
    exits.send(AppExit())


# To work it yourself, call app.run() in place of the block at the end.
app = App().add_plugins(DefaultPlugins()).insert_resource(Settings())
world = app.world
menu = world.spawn(ScreenAnchor(), Transform())
world.spawn(Text("Options", size=64), Transform(y=120), ChildOf(menu))
volume = world.spawn(Button(focused=True), Text("Volume 5"), ChildOf(menu))
world.observe(Clicked, turn_up, volume)
world.observe(Clicked, leave, world.spawn(Button(), Text("Quit"), Transform(y=-70), ChildOf(menu)))

with app:
    app.update(1 / 60)
    inputs = world.resource(InputQueue)
    inputs.move_cursor(640, 360)
    for button in (MouseButton.LEFT, Key.ENTER, Key.DOWN, Key.ENTER):
        inputs.tap(button)
        app.update(1 / 60)
    print("exit code", app.exit_code)
