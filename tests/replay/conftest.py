import pytest

from covey import (
    App,
    Commands,
    Component,
    FixedUpdate,
    Mut,
    Query,
    Random,
    Res,
    ResMut,
    Resource,
    Startup,
    Time,
    Update,
)
from covey.input import InputQueue, Key, Keyboard, Mouse, PadAxis
from covey.replay import record
from covey.window import Window, WindowPlugin


class Walker(Component):
    x: float = 0.0


class Notes(Resource):
    first_width: float = 0.0
    seen: str = ""


def spawn(commands: Commands, window: Res[Window], notes: ResMut[Notes]):
    commands.spawn(Walker())
    notes.first_width = window.width


def walk(time: Res[Time], keys: Res[Keyboard], random: ResMut[Random], walkers: Query[Mut[Walker]]):
    for walker in walkers:
        if keys.held(Key.RIGHT):
            walker.x += time.delta * random.uniform(1, 2)


def take_notes(keys: Res[Keyboard], mouse: Res[Mouse], window: Res[Window], notes: ResMut[Notes]):
    notes.seen = f"{keys.text!a} {mouse.position.x} {window.width} {window.focused}"


class Walk:
    """A small game, and a run of it. Recordings in files/ hold that run, so change neither."""

    Walker, Notes = Walker, Notes

    @staticmethod
    def create_app(seed=7):
        app = App(threads=1).add_plugins(WindowPlugin())
        app.insert_resource(Notes()).insert_resource(Random(seed))
        app.add_systems(Startup, spawn).add_systems(FixedUpdate, walk)
        return app.add_systems(Update, take_notes)

    @staticmethod
    def play(app):
        queue = app.world.resource(InputQueue)
        app.world.resource(Window).width = 640.0
        app.update(0.0)
        queue.press(Key.RIGHT)
        app.update(1 / 60)
        queue.type_text("é\ud800")
        queue.move_cursor(10.25, 3)
        queue.move_axis(PadAxis.LEFT_X, 0.1)
        app.update(0.9)
        queue.resize(300, 200, 2)
        app.update(0.013, time=5.0)
        queue.focus(False)
        app.update(0.1)
        queue.request_close()
        app.update(0.02)


@pytest.fixture
def game():
    return Walk


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.replay"


@pytest.fixture
def recorded(path):
    """The run is in `path`, and this is the app that made it."""
    with Walk.create_app() as app, record(app, path, checksum_every=1):
        Walk.play(app)
    return app
