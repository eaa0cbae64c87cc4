"""In edit mode the game stands still, and is drawn all the same.

Output:
    EDIT: height 10
    PLAY: height 9
"""

from covey import App, Mode, PreRender, Res, ResMut, Resource, Update


class Ball(Resource):
    height: int = 10


def fall(ball: ResMut[Ball]) -> None:
    ball.height -= 1


def draw(mode: Res[Mode], ball: Res[Ball]) -> None:
    print(f"{mode.name}: height {ball.height}")


app = App(mode=Mode.EDIT).insert_resource(Ball())
app.add_systems(Update, fall).add_systems(PreRender, draw)
app.update(1 / 60)
app.mode = Mode.PLAY
app.update(1 / 60)
