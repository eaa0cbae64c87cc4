"""Assets arrive and go in the frames in which they did, however fast they are read now."""

import threading
from dataclasses import dataclass

import pytest

from covey import App, EventReader, Res, ResMut, Resource, Startup, Time, Update
from covey.assets import AssetFreed, AssetLoaded, AssetPlugin, Assets, AssetServer
from covey.audio import Audio, AudioPlugin, Sound
from covey.replay import record, replay


@dataclass
class Note:
    linked: list


class NoteLoader:
    """A note names the notes that it needs. Reading z.note waits for the gate."""

    kind, extensions = Note, ("note",)

    def __init__(self, gate):
        self.gate = gate

    def load(self, data, context):
        if context.path == "z.note":
            assert self.gate.wait(60)
        return Note([context.load(name) for name in data.decode().split()])


class Diary(Resource):
    text: str = ""


def write_diary(
    time: Res[Time],
    diary: ResMut[Diary],
    loaded: EventReader[AssetLoaded],
    freed: EventReader[AssetFreed],
):
    for event in loaded:
        diary.text += f"{time.frame}{'*' if event.reloaded else '+'}{event.handle.path} "
    for event in freed:
        diary.text += f"{time.frame}-{event.handle.path} "


@pytest.fixture
def create(tmp_path):
    (tmp_path / "z.note").write_text("a.note")
    (tmp_path / "a.note").write_text("")

    def create(gate=None):
        if gate is None:
            (gate := threading.Event()).set()
        app = App(threads=1).add_plugins(AssetPlugin(tmp_path, watch=False))
        server = app.world.resource(AssetServer).add_loader(NoteLoader(gate))
        app.insert_resource(Diary()).add_systems(Update, write_diary)
        return app, server, [server.load("z.note")]

    return create


def run(app, frames):
    for _ in range(frames):
        app.update(0.02)


def test_a_load_that_is_faster_now_waits_for_its_frame(create, path):
    app, server, _held = create(gate := threading.Event())
    with app, record(app, path):
        run(app, 4)
        gate.set()
        server.wait()
        run(app, 2)
    app, server, _held = create()
    with app:
        server.wait()
        replay(app, path)
        assert app.world.resource(Diary).text == "5+a.note 5+z.note "


def test_the_frame_waits_for_a_load_that_is_slower_now_and_for_what_it_needs(create, path):
    app, server, _held = create()
    with app, record(app, path):
        server.wait()
        run(app, 2)
    app, server, _held = create(gate := threading.Event())
    with app:
        app.add_systems(Startup, lambda: threading.Timer(0.05, gate.set).start())
        replay(app, path)
        assert app.world.resource(Diary).text == "1+a.note 1+z.note "


def test_a_reload_from_outside_the_game_happens_again(create, path):
    app, server, held = create()
    with app, record(app, path):
        server.wait()
        run(app, 2)
        server.reload(held[0])
        server.wait()
        run(app, 2)
    app, server, held = create()
    with app:
        replay(app, path)
        assert app.world.resource(Diary).text == "1+a.note 1+z.note 3*z.note "


@pytest.mark.parametrize("was_dropped", [True, False])
def test_freeing_does_not_depend_on_what_python_holds_now(create, path, was_dropped):
    app, server, held = create()
    with app, record(app, path):
        server.wait()
        if was_dropped:
            held.clear()
        run(app, 250)
    diary = app.world.resource(Diary).text
    assert ("-z.note" in diary) == was_dropped
    app, server, held = create()
    with app:
        if not was_dropped:
            held.clear()
        replay(app, path)
        assert app.world.resource(Diary).text == diary


def test_sounds_keep_the_recorded_time_while_the_game_is_paused_and_are_not_heard(path):
    def play(audio: ResMut[Audio], sounds: ResMut[Assets[Sound]], time: ResMut[Time]):
        audio.play(sounds.add(Sound([0.0] * 48_000, 48_000)))
        time.paused = True

    def create():
        return App(threads=1).add_plugins(AudioPlugin()).add_systems(Startup, play)

    with create() as app, record(app, path):
        app.world.resource(Audio)._is_heard = False
        run(app, 6)
    with create() as app:
        replay(app, path)
        audio = app.world.resource(Audio)
        assert audio.voices[0].position == pytest.approx(0.1)
        assert audio._output is None
