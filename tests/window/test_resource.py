"""The Window resource in an app that opens no window."""

import math

import pytest

from covey import App, EventReader, First, Last, Mode, Res, ResMut, Update, resource_changed
from covey.input import InputPlugin, InputQueue
from covey.window import CloseRequested, Window, WindowPlugin, WindowResized


@pytest.fixture
def app():
    with App().add_plugins(WindowPlugin(width=640, height=480)) as app:
        yield app


@pytest.fixture
def events(app):
    events = []

    def read(resized: EventReader[WindowResized], closing: EventReader[CloseRequested]) -> None:
        events.extend(map(repr, [*resized, *closing]))

    app.add_systems(First, read, modes=Mode.EDIT | Mode.PLAY)
    return events


def test_several_resizes_in_a_frame_are_one_event_in_any_mode(app, events):
    app.mode = Mode.EDIT
    app.update(0)
    app.world.resource(InputQueue).resize(100, 100)
    app.world.resource(InputQueue).resize(800, 600, 2)
    app.update(0)
    app.update(0)
    assert events == [repr(WindowResized(800, 600, 2))]
    assert app.ambiguities() == []


def test_a_system_can_write_the_size(app, events, mode):
    @mode
    def widen(window: ResMut[Window]) -> None:
        window.width = window.height * 2

    app.add_systems(Update, widen).update(0)
    app.update(0)
    assert events == [repr(WindowResized(960, 480, 1))]


def test_a_close_request_ends_the_run(app, events):
    app.world.resource(InputQueue).request_close()
    app.update(0)
    assert (events, app.exit_code) == (["CloseRequested()"], 0)


def test_what_the_system_decides_is_outside_the_checksum(app):
    other = App().add_plugins(WindowPlugin(width=640, height=480))
    other.world.resource(InputQueue).resize(1, 2, 3)
    other.world.resource(InputQueue).focus(False)
    for each in (app, other):
        each.update(0)
    assert not other.world.resource(Window).focused
    assert other.world.checksum() == app.world.checksum()


def test_an_idle_window_does_not_count_as_changed(app):
    frames = []

    def note(window: Res[Window]) -> None:
        frames.append(window.width)

    app.add_systems(Last, note, run_if=resource_changed(Window))
    for _ in range(3):
        app.update(1 / 60)
    assert frames == [640]


@pytest.mark.parametrize(
    ("name", "value"), [("width", 0), ("height", math.nan), ("width", 1e9), ("max_fps", 0)]
)
def test_an_impossible_value_is_refused_once_and_taken_back(app, name, value):
    with pytest.raises(ValueError, match=name):
        App().add_plugins(WindowPlugin(**{name: value}))
    window = app.world.resource(Window)
    setattr(window, name, value)
    with pytest.raises(ValueError, match=name):
        app.update(0)
    app.update(0)
    assert window == Window(width=640, height=480)


@pytest.mark.parametrize("name", ["width", "max_fps"])
def test_a_game_that_repeats_a_mistake_can_still_be_closed(name, caplog):
    def spoil(window: ResMut[Window]) -> None:
        setattr(window, name, 0)

    app = App(on_error="isolate").add_plugins(WindowPlugin()).add_systems(Update, spoil)
    for _ in range(6):
        app.update(0)
    app.world.resource(InputQueue).request_close()
    app.update(0)
    assert app.exit_code == 0 and name in caplog.text


def test_input_can_be_added_before_or_after_but_a_second_window_cannot():
    app = App().add_plugins(InputPlugin(), WindowPlugin(), InputPlugin())
    with pytest.raises(ValueError, match="WindowPlugin already"):
        app.add_plugins(WindowPlugin(title="Second"))
