"""A game in a real window, played with xdotool."""

import shutil
import signal

import numpy as np
import pytest

from covey.render import Image

from ..conftest import cannot_run


def test_keys_text_and_repeats(screen, start):
    game = start()
    screen.xdotool("key", "shift+a", "7", "KP_Enter")
    game.see("released Key.NUMPAD_ENTER")
    lines = game.program.output.splitlines()
    for key in ("LEFT_SHIFT", "A", "DIGIT_7"):
        assert lines.count(f"pressed Key.{key}") == lines.count(f"released Key.{key}") == 1
    assert [line[6:] for line in lines if line.startswith("typed ")] == ["A", "7"]
    screen.xdotool("keydown", "BackSpace")
    try:
        game.see("repeated Key.BACKSPACE")
        assert game.program.output.count("pressed Key.BACKSPACE") == 1
        screen.xdotool("windowfocus", screen.xdotool("search", "--maxdepth", 0, "--name", ""))
        game.until("not window.focused")
        game.see("released Key.BACKSPACE")
    finally:
        screen.xdotool("keyup", "BackSpace")
    game.do("window.focused = True")
    game.program.wait_until(
        lambda: screen.xdotool("getwindowfocus", "-f") == str(game.window), "the focus"
    )
    game.until("window.focused")


def test_the_mouse(screen, start):
    game = start()
    assert game.ask("mouse.inside") == "False"
    screen.xdotool("mousemove", "--window", game.window, 30, 50)
    game.until("mouse.inside and tuple(mouse.position) == (30, 50)")
    for number, seen in [
        (1, "released MouseButton.LEFT"),
        (2, "released MouseButton.MIDDLE"),
        (3, "released MouseButton.RIGHT"),
        (4, "wheel 0.0 1.0"),
        (7, "wheel 1.0 0.0"),  # to the right
        (8, "released MouseButton.BACK"),
    ]:
        screen.xdotool("click", "--delay", 0, number)
        game.see(seen)
    screen.xdotool("mousemove", 900, 900)
    game.until("not mouse.inside")


@pytest.mark.parametrize("scale", [1.0, 1.5])
def test_sizes_and_the_cursor_are_in_logical_pixels(screen, start, scale):
    with screen.dots_per_inch(96 * scale):
        game = start()
    assert screen.geometry(game.window)[2:] == (400 * scale, 300 * scale)
    assert game.ask("window.width, window.height, window.scale_factor") == str(
        (400.0, 300.0, scale)
    )
    screen.xdotool("mousemove", "--window", game.window, 30, 60)
    game.until(f"tuple(mouse.position) == {30 / scale, 60 / scale}")

    screen.xdotool("windowsize", game.window, 900, 300)
    game.see(f"WindowResized(width={900 / scale}, height={300 / scale}, scale_factor={scale})")
    assert game.ask("native.size") == "(900, 300)"

    game.do("window.width, window.height = 200, 100")
    game.until(f"native.size == {200 * scale, 100 * scale}")
    assert screen.geometry(game.window)[2:] == (200 * scale, 100 * scale)
    assert screen.grab(game.window).shape == (100 * scale, 200 * scale, 3)
    assert game.program.output.count("WindowResized(width=200.0, height=100.0") == 1


def test_minimising_releases_keys_and_the_game_goes_on(screen, start):
    game = start()
    screen.xdotool("keydown", "w")
    try:
        game.see("pressed Key.W")
        with screen.minimised(game.window):
            game.until("native.size == (0, 0) and not window.focused")
            game.see("released Key.W")
            screen.xdotool("keyup", "w")
            assert game.ask("window.width, window.height") == "(400.0, 300.0)"
    finally:
        screen.xdotool("keyup", "w")
    game.until("native.size == (400, 300) and window.focused")
    assert "WindowResized" not in game.program.output


def test_the_title_vsync_and_the_cursor_follow_the_resource(screen, start):
    game = start()
    game.do("window.title, window.vsync, window.cursor_visible = 'Café', False, False")
    game.until("native.present_info()['vsync'] is False")
    assert screen.xdotool("getwindowname", game.window) == "Café"
    assert game.ask("native.present_info()['window']") == str(game.window)
    hidden = "(g := native._glfw).get_input_mode(native._handle, g.CURSOR) == g.CURSOR_HIDDEN"
    assert game.ask(hidden) == "True"


def test_full_screen_and_back(screen, start):
    game = start(fullscreen=True)
    game.until("native.size == (window.width, window.height) == (1600, 1200)")
    game.do("window.fullscreen = False")
    game.until("native.size == (window.width, window.height) == (400, 300)")
    assert screen.geometry(game.window)[2:] == (400, 300)


def test_the_close_button_ends_the_game(screen, start):
    game = start()
    screen.click_close_button(game.window)
    assert game.program.wait_for_exit() == 0
    assert game.program.output == "CloseRequested()\n"


def test_the_game_can_decide_about_closing(screen, start):
    game = start(exit_on_close=False)
    screen.click_close_button(game.window)
    game.see("CloseRequested()")
    assert game.ask("'running'") == "'running'"
    game.do("world.send(AppExit(3))")
    assert game.program.wait_for_exit() == 3


def test_control_c_gets_through(start):
    game = start()
    game.until("True")
    game.program.process.send_signal(signal.SIGINT)
    assert game.program.wait_for_exit() == -signal.SIGINT
    assert game.program.output.endswith("KeyboardInterrupt\n")


def test_keys_do_not_stick_after_a_restore(screen, start):
    game = start()
    try:
        screen.xdotool("keydown", "a")
        game.see("pressed Key.A")
        game.do("world.saved = world.snapshot()")
        game.until("hasattr(world, 'saved')")
        screen.xdotool("keyup", "a", "keydown", "b")
        game.see("pressed Key.B")
        game.do("world.restore(world.saved)")
        game.until("world.epoch == 1 and keys.held(Key.B) and not keys.held(Key.A)")
        assert game.program.output.count("pressed Key.B") == 1
    finally:
        screen.xdotool("keyup", "a", "keyup", "b")


def test_a_captured_cursor_stays_and_its_motion_has_no_bounds(screen, start):
    game = start()
    screen.xdotool("mousemove", "--window", game.window, 30, 50)
    game.until("mouse.inside and tuple(mouse.position) == (30, 50)")
    game.do("window.cursor_captured = True")
    game.until("not mouse.inside")
    game.do("travel[0] *= 0")
    game.until("not travel[0]")
    screen.xdotool(*["mousemove_relative", "--", 900, -700] * 4)
    game.until("tuple(travel[0]) == (3600, -2800)")
    assert game.ask("tuple(mouse.position)") == "(30.0, 50.0)"
    assert game.ask("(g := native._glfw).get_input_mode(native._handle, g.RAW_MOUSE_MOTION)") == "1"
    game.do("window.cursor_captured = False")
    game.until("mouse.inside and tuple(mouse.position) == (30, 50)")
    assert game.ask("tuple(travel[0])") == "(3600.0, -2800.0)"


def test_the_clipboard_is_shared_with_other_programs(screen, start, tmp_path):
    if shutil.which("xclip") is None:
        cannot_run("apt install xclip")
    game = start()
    game.do(r"clipboard.copy('Grüße\0 \udc80😀')")
    game.until("True")
    game.until("not clipboard._wants_copy")
    assert screen.run("xclip", "-selection", "clipboard", "-out") == "Grüße ?😀"
    (file := tmp_path / "text").write_bytes("é\r\nb".encode())
    with screen.launch("xclip", "-selection", "clipboard", "-quiet", file) as other:
        other.wait_for_output("Waiting")
        game.until(r"clipboard.paste() or clipboard.text == 'é\nb'")
        game.see(r"pasted '\xe9\nb'")


def test_the_icon_and_the_cursor_are_shown_at_the_screens_scale(screen, start, tmp_path):
    if shutil.which("xprop") is None:
        cannot_run("apt install x11-utils")
    Image(np.full((8, 16, 3), (255, 0, 0), np.uint8)).save(path := tmp_path / "red.png")
    with screen.dots_per_inch(192):
        game = start(icon=str(path))

    def icon():
        listed = screen.run("xprop", "-id", game.window, "-notype", "32c", "_NET_WM_ICON")
        return [int(each) for each in listed.partition("=")[2].replace(",", " ").split()]

    assert game.program.wait_until(icon, "the icon") == [
        *(16, 16),
        *([0] * 64 + [0xFFFF0000] * 128 + [0] * 64),
    ]
    screen.xdotool("mousemove", "--window", game.window, 30, 50)
    game.until("mouse.inside")
    arrow = screen.cursor()
    game.do("window.cursor_shape = type(window.cursor_shape).IBEAM")
    game.program.wait_until(lambda: screen.cursor() != arrow, "the I-beam")
    game.do("window.cursor_image = window.icon")
    game.do("window.cursor_hotspot = type(travel[0])(3, 1e9)")
    red = (32, 16, 6, 14, 0xFFFF0000)
    game.program.wait_until(lambda: screen.cursor() == red, "the red cursor")
    game.do("window.cursor_image = window.icon = None")
    game.program.wait_until(lambda: screen.cursor() != red and not icon(), "the usual look")
