"""Collect the stars. Each one that you take lets another rock loose."""

import enum
import math

from covey import (
    App,
    Color,
    Commands,
    Component,
    DefaultPlugins,
    DespawnOnExit,
    Mut,
    OnEnter,
    OnExit,
    Query,
    Random,
    Res,
    ResMut,
    Resource,
    Startup,
    State,
    Time,
    Update,
    Vec2,
    Vec3,
    With,
    chain,
    compiled,
    f32,
    in_state,
)
from covey.assets import Assets, AssetServer, Handle
from covey.audio import Audio, Sound
from covey.input import Actions, ActionsPlugin, AxisPair, Key, PadAxis, PadButton
from covey.render import Camera2D, Scaling
from covey.sprite import Circle, Filter, Rectangle, Sprite
from covey.text import Align, Text
from covey.transform import Transform
from covey.window import WindowPlugin

TITLE = "Starter"
ARENA = Vec2(1200, 640)
THRUST = 1700.0  # units a second, each second
DRAG = 3.0


class Game(enum.Enum):
    PLAYING = enum.auto()
    OVER = enum.auto()


class Act(enum.Enum):
    X = enum.auto()
    Y = enum.auto()
    RESTART = enum.auto()


class Body(Component):
    """Something that flies, and bounces off the walls."""

    velocity: Vec2 = Vec2()
    radius: f32 = 16.0


class Ship(Component): ...


class Rock(Component): ...


class Star(Component): ...


class ScoreText(Component): ...


class Score(Resource):
    stars: int = 0
    best: int = 0


class Sounds(Resource):
    chime: Handle[Sound]
    crash: Handle[Sound]


def tone(hertz: float, seconds: float) -> Sound:
    """A note that fades away."""
    count = round(44100 * seconds)
    step = math.tau * hertz / 44100
    return Sound([0.3 * math.sin(n * step) * (1 - n / count) ** 2 for n in range(count)])


def set_up(commands: Commands, sounds: ResMut[Assets[Sound]]) -> None:
    commands.insert_resource(Sounds(sounds.add(tone(660, 0.2)), sounds.add(tone(90, 0.5))))
    commands.spawn(Camera2D(scaling=Scaling.FIT, size=ARENA + Vec2(80, 80)))
    commands.spawn(Rectangle(ARENA, Color(0.1, 0.12, 0.2), corner_radius=16), Transform(z=-2))
    commands.spawn(ScoreText(), Text(size=28), Transform(y=ARENA.y / 2 - 30, z=1))
    hint = Text("Fly with the arrow keys or WASD", 18, Color(0.6, 0.65, 0.8))
    commands.spawn(hint, Transform(y=24 - ARENA.y / 2, z=-1))


def start_round(commands: Commands, server: Res[AssetServer], score: ResMut[Score]) -> None:
    score.stars = 0
    # Paint over these files while the game runs, and it shows the change at once.
    ship = Sprite(server.load("assets/ship.png"), size=Vec2(44, 44), filter=Filter.NEAREST)
    star = Sprite(server.load("assets/star.png"), size=Vec2(36, 36), filter=Filter.NEAREST)
    commands.spawn(Ship(), Body(), ship, DespawnOnExit(Game.OVER))
    commands.spawn(Star(), star, Transform(x=250), DespawnOnExit(Game.OVER))


def steer(
    time: Res[Time],
    actions: Res[Actions[Act]],
    ships: Query[tuple[Mut[Transform], Mut[Body]], With[Ship]],
) -> None:
    for place, body in ships:
        push = actions.vector(Act.X, Act.Y) * THRUST
        body.velocity += (push - body.velocity * DRAG) * time.delta
        if body.velocity.length() > 1:
            place.angle = body.velocity.angle()


@compiled  # This loop runs as native code. Leave the line out to use print or a debugger.
def fly(time: Res[Time], bodies: Query[tuple[Mut[Transform], Mut[Body]]]) -> None:
    for place, body in bodies:
        place.x += body.velocity.x * time.delta
        place.y += body.velocity.y * time.delta
        if abs(place.x) > ARENA.x / 2 - body.radius and place.x * body.velocity.x > 0:
            body.velocity *= Vec2(-1, 1)
        if abs(place.y) > ARENA.y / 2 - body.radius and place.y * body.velocity.y > 0:
            body.velocity *= Vec2(1, -1)


def spot_away_from(ship: Vec3, random: Random) -> Vec3:
    while True:
        spot = Vec3(random.uniform(-0.45, 0.45) * ARENA.x, random.uniform(-0.4, 0.4) * ARENA.y)
        if spot.distance(ship) > ARENA.y / 2:
            return spot


def collect(
    commands: Commands,
    ships: Query[Transform, With[Ship]],
    stars: Query[Mut[Transform], With[Star]],
    score: ResMut[Score],
    random: ResMut[Random],
    sounds: Res[Sounds],
    audio: ResMut[Audio],
) -> None:
    ship, star = ships.single().translation, stars.single()
    if ship.distance(star.translation) > 40:
        return
    score.stars += 1
    score.best = max(score.best, score.stars)
    audio.play(sounds.chime, pitch=min(1 + score.stars / 20, 3))
    star.translation = spot_away_from(ship, random)
    radius = random.uniform(12, 30)
    velocity = Vec2.from_angle(random.uniform(0, math.tau)) * random.uniform(100, 220)
    commands.spawn(
        Rock(),
        Body(velocity, radius),
        Circle(radius, Color(0.95, 0.35, 0.35)),
        Transform(spot_away_from(ship, random)),
        DespawnOnExit(Game.OVER),
    )


def crash(
    ships: Query[tuple[Transform, Body], With[Ship]],
    rocks: Query[tuple[Transform, Body], With[Rock]],
    game: State[Game],
) -> None:
    ship, hull = ships.single()
    for rock, body in rocks:
        if rock.translation.distance(ship.translation) < hull.radius + body.radius:
            game.set(Game.OVER)


def show_score(score: Res[Score], texts: Query[Mut[Text], With[ScoreText]]) -> None:
    texts.single().value = f"Stars {score.stars}     Best {score.best}"


def end_round(commands: Commands, sounds: Res[Sounds], audio: ResMut[Audio]) -> None:
    audio.play(sounds.crash)
    message = Text("Crashed!\nSpace flies again", 48, align=Align.CENTER)
    commands.spawn(message, Transform(z=1), DespawnOnExit(Game.OVER))


def restart(actions: Res[Actions[Act]], game: State[Game]) -> None:
    if actions.just_pressed(Act.RESTART):
        game.set(Game.PLAYING)


def create_app() -> App:
    controls = ActionsPlugin(
        Act,
        {
            Act.X: [AxisPair(Key.LEFT, Key.RIGHT), AxisPair(Key.A, Key.D), PadAxis.LEFT_X],
            Act.Y: [AxisPair(Key.DOWN, Key.UP), AxisPair(Key.S, Key.W), PadAxis.LEFT_Y],
            Act.RESTART: [Key.SPACE, PadButton.SOUTH],
        },
    )
    app = App().add_plugins(DefaultPlugins(WindowPlugin(title=TITLE)), controls)
    app.init_state(Game.PLAYING).insert_resource(Score()).insert_resource(Random(seed=1))
    app.add_systems(Startup, set_up)
    app.add_systems(OnEnter(Game.PLAYING), start_round)
    app.add_systems(OnExit(Game.PLAYING), end_round)
    playing = chain(steer, fly, collect, crash, show_score)
    app.add_systems(Update, playing, run_if=in_state(Game.PLAYING))
    app.add_systems(Update, restart, after=crash, run_if=in_state(Game.OVER))
    return app


if __name__ == "__main__":
    create_app().run()
