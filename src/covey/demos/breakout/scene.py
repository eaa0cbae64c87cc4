"""What the game looks like: the court, the things in it, and the score above it."""

import itertools

from covey import (
    App,
    ChildOf,
    Commands,
    Component,
    Entity,
    FixedUpdate,
    Mut,
    Query,
    Random,
    Res,
    Startup,
    State,
    Update,
    Vec2,
    With,
    Without,
    resource_changed,
)
from covey.assets import Assets
from covey.demos.breakout.art import (
    BRICK_HALO,
    DUSK,
    FAINT,
    NEON,
    NIGHT,
    STEEL,
    Art,
    draw_brick,
    draw_glow,
)
from covey.demos.breakout.model import (
    COURT,
    LIVES,
    SHOW,
    VIEW,
    Ball,
    Brick,
    Game,
    Position,
    Score,
    Size,
)
from covey.render import Anchor, Camera2D, ClearColor, Image, Scaling, Visibility
from covey.sprite import Blend, Circle, Line, Rectangle, Sprite
from covey.text import Text
from covey.transform import Interpolated, Transform


class Label(Component):
    template: str
    """For `str.format`, which is given the `score`."""


class Life(Component):
    number: int


class ServeHint(Component): ...


def spawn_court(commands: Commands) -> None:
    """It is all thin lines: a picture behind the whole court would cost a slow machine dearly."""
    commands.spawn(Camera2D(scaling=Scaling.EXPAND, size=VIEW))
    side, top, bottom = COURT.x / 2 + 2, COURT.y / 2 + 2, -VIEW.y / 2
    corners = Vec2(-side, bottom), Vec2(-side, top), Vec2(side, top), Vec2(side, bottom)
    for start, end in itertools.pairwise(corners):
        for width, alpha in ((16, 0.03), (9, 0.08), (4, 1.0)):
            commands.spawn(Line(start, end, DUSK.with_alpha(alpha), width), Transform(z=-1))
    random = Random(seed=3)
    for _ in range(70):
        place = Transform(x=random.uniform(-side, side), y=random.uniform(bottom, top), z=-2)
        star = Circle(random.uniform(0.7, 1.5), FAINT.with_alpha(random.uniform(0.05, 0.5)))
        commands.spawn(star, place)


def spawn_labels(commands: Commands) -> None:
    side, y = COURT.x / 2, COURT.y / 2 + 30
    for x, template, text in (
        (-side, "LEVEL {score.level}", Text(size=20, color=FAINT, anchor=Anchor.LEFT)),
        (0, "{score.value:,}", Text(size=38)),
        (side, "BEST {score.best:,}", Text(size=20, color=FAINT, anchor=Anchor.RIGHT)),
    ):
        commands.spawn(Label(template), text, Transform(x=x, y=y))
    for number in range(LIVES):
        place = Transform(x=-side + 110 + 20 * number, y=y)
        commands.spawn(Life(number), Circle(6, NEON), Visibility(), place)
    hint = commands.spawn(ServeHint(), Visibility(), Transform(y=-90))
    commands.spawn(Label("LEVEL {score.level}"), Text(size=48, color=NEON), ChildOf(hint))
    commands.spawn(
        Text("Click or press Space to serve", 20, FAINT), Transform(y=-48), ChildOf(hint)
    )


def dress(
    commands: Commands,
    art: Res[Art],
    newcomers: Query[tuple[Entity, Position, Size, Brick | None, Ball | None], Without[Transform]],
) -> None:
    """The rules spawn bare boxes. This gives each its looks."""
    for entity, position, size, brick, ball in newcomers:
        box = Vec2(size.width, size.height)
        looks: tuple[Component, ...]
        if brick is not None:
            color = STEEL if brick.armoured else brick.color
            looks = (Sprite(art.brick, color=color, size=box + Vec2(2, 2) * BRICK_HALO),)
        elif ball is not None:
            glow = Sprite(art.glow, color=NEON, size=box * 5, blend=Blend.ADD)
            looks = Circle(box.x / 2), glow, Interpolated()
        else:
            glow = Sprite(art.glow, color=NEON.with_alpha(0.5), size=Vec2(250, 90), blend=Blend.ADD)
            looks = Rectangle(box, NEON, corner_radius=box.y / 2), glow, Interpolated()
        commands.insert(entity, Transform(x=position.x, y=position.y, z=0 if brick else 2), *looks)


def follow_positions(movers: Query[tuple[Position, Mut[Transform], Mut[Interpolated]]]) -> None:
    """Transform is what gets drawn. Interpolated smooths it between steps, but not over a jump."""
    for position, transform, smoothing in movers:
        if abs(position.y - transform.y) > 50:
            smoothing.skip()
        transform.x, transform.y = position.x, position.y


def show_score(
    score: Res[Score],
    labels: Query[tuple[Label, Mut[Text]]],
    lives: Query[tuple[Life, Mut[Visibility]]],
) -> None:
    for label, text in labels:
        text.value = label.template.format(score=score)
    for life, visibility in lives:
        visibility.visible = life.number < score.lives


def show_hint(
    game: State[Game], balls: Query[Ball], hints: Query[Mut[Visibility], With[ServeHint]]
) -> None:
    hints.single().visible = game.current is Game.PLAYING and balls.single().held


def plugin(app: App) -> None:
    images = app.world.resource(Assets[Image])
    # With names, they are the same assets in every run, and so a save can refer to them.
    brick, glow = images.add(draw_brick(), name="brick"), images.add(draw_glow(), name="glow")
    app.insert_resource(Art(brick, glow))
    app.insert_resource(ClearColor(NIGHT))
    app.add_systems(Startup, spawn_court, spawn_labels)
    app.add_systems(FixedUpdate, follow_positions, after_writers_of=Position)
    app.add_systems(Update, dress, in_set=SHOW)
    app.add_systems(Update, show_score, run_if=resource_changed(Score), in_set=SHOW)
    app.add_systems(Update, show_hint, after=show_score, in_set=SHOW)
