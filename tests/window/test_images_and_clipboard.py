"""What reaches glfw of the cursor, the icon and the clipboard, on a mock."""

import gc
import math

import numpy as np
import pytest

from covey import App, ResMut, Startup, Update, Vec2
from covey.assets import Assets, AssetServer
from covey.input import Clipboard
from covey.render import Image, RenderPlugin
from covey.render.image_loader import ImageLoader
from covey.window import CursorShape, Window
from covey.window.clipboard import serve_clipboard

from .mock_glfw import frame


@pytest.fixture
def app(open_app, tmp_path):
    Image(np.zeros((500, 1000), np.uint8)).save(tmp_path / "icon.png")
    app = open_app(icon=tmp_path / "icon.png")
    app.world.resource(AssetServer).add_loader(ImageLoader()).wait()
    return app


def test_a_large_image_is_scaled_down_and_stays_loaded(glfw, app):
    window = app.world.resource(Window)
    window.cursor_image, window.cursor_hotspot = window.icon, Vec2(500, math.nan)
    for count in range(200):
        frame(app)
        if count == 1:
            gc.collect()
    (icon,), (cursor,) = glfw.set_window_icon.call_args_list, glfw.create_cursor.call_args_list
    assert [each.size for each in icon.args[2]] == [(16, 16), (32, 32), (48, 48), (256, 256)]
    assert (cursor.args[0].size, *cursor.args[1:]) == ((256, 128), 128, 0)


def test_a_replaced_image_is_shown_and_the_old_cursor_is_destroyed(glfw, app):
    window = app.world.resource(Window)
    window.cursor_image = window.icon
    frame(app)
    app.world.resource(Assets[Image]).replace(window.icon, Image.blank(4, 4))
    frame(app)
    assert glfw.create_cursor.call_args.args[0].size == (4, 4)
    assert glfw.destroy_cursor.call_count == 1


def test_an_asset_that_is_no_image_is_logged_once(glfw, app, caplog):
    app.world.resource(AssetServer).add_type(str)
    app.world.resource(Window).cursor_image = app.world.resource(Assets[str]).add("text")
    frame(app)
    frame(app)
    assert caplog.text.count("Window.cursor_image") == 1 and not glfw.create_cursor.called


def test_every_shape_is_one_of_glfws(glfw, open_app):
    app = open_app()
    for shape in reversed(CursorShape):
        app.world.resource(Window).cursor_shape = shape
        frame(app)
    codes = [call.args[0] for call in glfw.create_standard_cursor.call_args_list]
    assert sorted(codes) == list(range(glfw.ARROW_CURSOR, glfw.NOT_ALLOWED_CURSOR + 1))


def test_a_system_sets_the_cursor_without_a_window(mode):
    @mode
    def aim(window: ResMut[Window]) -> None:
        window.cursor_captured, window.cursor_shape = True, CursorShape.CROSSHAIR
        window.cursor_image, window.cursor_hotspot = window.icon, Vec2(1, 2)

    with App().add_plugins(RenderPlugin()).add_systems(Update, aim) as app:
        window = app.world.resource(Window)
        window.icon = image = app.world.resource(Assets[Image]).add(Image.blank(4, 4))
        app.update(0)
    assert window.cursor_captured and window.cursor_shape is CursorShape.CROSSHAIR
    assert (window.cursor_image, window.cursor_hotspot) == (image, Vec2(1, 2))


def test_the_clipboard_is_neither_read_unasked_nor_written_again_by_a_restore(glfw, open_app):
    world = open_app().world
    world.resource(Clipboard).copy("once")
    snapshot = world.snapshot()
    serve_clipboard(glfw, world)
    world.restore(snapshot)
    serve_clipboard(glfw, world)
    assert glfw.set_clipboard_string.call_count == 1 and not glfw.get_clipboard_string.called


def test_a_paste_before_the_frames_input_is_of_the_desktops_text(glfw, open_app):
    def ask(clipboard: ResMut[Clipboard]) -> None:
        clipboard.paste()

    glfw.get_clipboard_string.return_value = b"desktop"
    app = open_app().add_systems(Startup, ask)
    frame(app)
    serve_clipboard(glfw, app.world)
    frame(app)
    assert app.world.resource(Clipboard).pasted == "desktop"
