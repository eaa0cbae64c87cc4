"""A sub-app draws from its own copy of what the game holds.

Output:
    .*...
    ..*..
"""

from covey import App, Component, Mut, Query, Res, Resource, Update, World


class Position(Component):
    x: int = 0


class Picture(Resource):
    lit: list[int]


def walk(positions: Query[Mut[Position]]) -> None:
    for position in positions:
        position.x += 1


def extract(game: World, screen: World) -> None:
    screen.insert_resource(Picture([position.x for position in game.query(Position)]))


def draw(picture: Res[Picture]) -> None:
    print("".join("*" if x in picture.lit else "." for x in range(5)))


app = App().add_systems(Update, walk)
app.add_sub_app("screen", App().add_systems(Update, draw), extract)
app.world.spawn(Position())
app.update(1 / 60)
app.update(1 / 60)
