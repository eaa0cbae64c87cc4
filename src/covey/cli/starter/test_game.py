"""The game is played with no window, by the same path that real keys take."""

from covey import App, Headless, State, With
from covey.assets import AssetServer, LoadState
from covey.input import InputQueue, Key
from covey.sprite import Sprite
from covey.transform import Transform

from .game import Body, Game, Rock, Score, Ship, create_app


def play(app: App, frames: int) -> None:
    for _ in range(frames):
        app.update(1 / 60)


def test_flying_into_the_star_scores_and_lets_a_rock_loose() -> None:
    with create_app().insert_resource(Headless()) as app:
        app.world.resource(InputQueue).press(Key.RIGHT)
        play(app, 45)
        assert app.world.resource(Score).stars == 1
        assert len(app.world.query(Rock)) == 1


def test_a_rock_ends_the_round_and_space_starts_another() -> None:
    with create_app().insert_resource(Headless()) as app:
        app.world.spawn(Rock(), Body(), Transform())
        play(app, 2)
        assert app.world.resource(State[Game]).current is Game.OVER
        app.world.resource(InputQueue).tap(Key.SPACE)
        play(app, 2)
        assert app.world.resource(State[Game]).current is Game.PLAYING


def test_the_ship_has_its_picture() -> None:
    with create_app().insert_resource(Headless()) as app:
        play(app, 2)
        picture = app.world.query(Sprite, where=With[Ship]).single().image
        assert picture is not None
        assert app.world.resource(AssetServer).state(picture) is LoadState.LOADED
