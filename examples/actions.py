"""The game reads named actions, and the player chooses which keys and buttons give them.

Output:
    move -1.0
    move 0.5
    jump
    JUMP is now Key.J
    jump
    ['Key.J']
"""

import enum

from covey import App, Res, ResMut, Resource, Update
from covey.input import Actions, ActionsPlugin, AxisPair, InputQueue, Key, PadAxis, PadButton


class Act(enum.Enum):
    MOVE = enum.auto()
    JUMP = enum.auto()


class Settings(Resource):
    rebinding: Act | None = None


def control(actions: Res[Actions[Act]]) -> None:
    if speed := actions.value(Act.MOVE):
        print(f"move {speed:.1f}")
    if actions.just_pressed(Act.JUMP):
        print("jump")


def rebind(
    settings: ResMut[Settings], inputs: Res[InputQueue], actions: ResMut[Actions[Act]]
) -> None:
    if settings.rebinding is not None and inputs.pressed_button is not None:
        actions.rebind(settings.rebinding, inputs.pressed_button)
        print(settings.rebinding.name, "is now", inputs.pressed_button)
        settings.rebinding = None


plugin = ActionsPlugin(
    Act,
    {
        Act.MOVE: [AxisPair(Key.A, Key.D), PadAxis.LEFT_X],
        Act.JUMP: [Key.SPACE, PadButton.SOUTH],
    },
)
app = App().add_plugins(plugin).insert_resource(Settings())
app.add_systems(Update, control).add_systems(Update, rebind, after=control)
inputs = app.world.resource(InputQueue)

inputs.press(Key.A)
app.update(1 / 60)
inputs.release(Key.A)
inputs.move_axis(PadAxis.LEFT_X, 0.575)  # half way from the dead zone to the end
app.update(1 / 60)
inputs.move_axis(PadAxis.LEFT_X, 0.0)
inputs.tap(PadButton.SOUTH)
app.update(1 / 60)

app.world.resource(Settings).rebinding = Act.JUMP
for key in (Key.J, Key.SPACE, Key.J):  # It is chosen; the old one does nothing; it jumps.
    inputs.tap(key)
    app.update(1 / 60)
print(app.world.resource(Actions[Act]).save_bindings()["JUMP"])
