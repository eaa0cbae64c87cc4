"""Sets and rules about types fix the order, whatever the order of adding.

Output:
    steer
    move
    draw at 2
    ambiguities: []
"""

from covey import App, Res, ResMut, Resource, SystemSet, Update, chain


class Ship(Resource):
    x: int = 0
    speed: int = 0


def steer(ship: ResMut[Ship]) -> None:
    print("steer")
    ship.speed = 2


def move(ship: ResMut[Ship]) -> None:
    print("move")
    ship.x += ship.speed


def draw(ship: Res[Ship]) -> None:
    print("draw at", ship.x)


controls, physics = SystemSet("controls"), SystemSet("physics")

app = App().insert_resource(Ship())
app.configure_set(Update, chain(controls, physics))
app.add_systems(Update, draw, after_writers_of=Ship)
app.add_systems(Update, move, in_set=physics)
app.add_systems(Update, steer, in_set=controls)
app.update(1 / 60)
print("ambiguities:", app.ambiguities())
