"""A real window among real monitors, which come and go."""

import sys

import pytest

from .desktop import PANEL

LAPTOP, MIDDLE, LARGE = (800, 600), (1024, 768), (1280, 1024)


def wait_for_fit(desktop, program, window, size):
    def fits():
        left, top, right, bottom = desktop.outline(window)
        return min(left, top) >= 0 and right <= size[0] and bottom <= size[1] - PANEL

    program.wait_until(fits, f"the window to fit {size}")


def wait_for_outline(desktop, game, *outline):
    game.program.wait_until(lambda: desktop.outline(game.window) == outline, f"outline {outline}")
    game.until(f"native.size == {outline[2] - outline[0], outline[3] - outline[1]}")


def move_to_the_third_monitor(desktop, game):
    desktop.xdotool("windowmove", game.window, 1850, 20)
    game.program.wait_until(lambda: desktop.outline(game.window)[0] > 1824, "the move")


def test_a_window_that_is_too_large_shrinks_in_proportion(desktop, start):
    desktop.arrange(MIDDLE)
    game = start(desktop, width=1000, height=1000)
    wait_for_fit(desktop, game.program, game.window, MIDDLE)
    game.until("680 < window.width == window.height == native.size[0] < 728")
    game.do("window.width, window.height = 4000, 1000")
    game.until("1000 < window.width <= 1024 and round(window.width / window.height) == 4")
    wait_for_fit(desktop, game.program, game.window, MIDDLE)


def test_undocking_brings_the_window_to_the_monitor_that_is_left(desktop, start):
    desktop.arrange(LAPTOP, MIDDLE, LARGE)
    game = start(desktop, resizable=False)
    move_to_the_third_monitor(desktop, game)
    game.do("window.width, window.height = 1200, 900")
    game.until("native.size == (1200, 900)")
    desktop.arrange(LAPTOP)
    wait_for_fit(desktop, game.program, game.window, LAPTOP)
    game.until("700 < window.width < 800 and abs(window.width * 3 / 4 - window.height) < 1")


def test_full_screen_outlasts_its_monitor_and_all_monitors(desktop, start):
    desktop.arrange(LAPTOP, MIDDLE, LARGE)
    game = start(desktop)
    move_to_the_third_monitor(desktop, game)
    game.do("window.fullscreen = True")
    wait_for_outline(desktop, game, 1824, 0, 3104, 1024)
    desktop.arrange(LAPTOP)
    wait_for_outline(desktop, game, 0, 0, *LAPTOP)
    desktop.arrange()
    game.until("not native._glfw.get_monitors()")
    desktop.arrange(None, MIDDLE)
    wait_for_outline(desktop, game, 0, 0, *MIDDLE)
    game.do("window.fullscreen = False")
    game.until("native.size == (400, 300)")
    wait_for_fit(desktop, game.program, game.window, MIDDLE)


@pytest.mark.parametrize("fullscreen", [False, True])
def test_undocking_does_not_move_a_captured_mouse(desktop, start, fullscreen):
    desktop.arrange(LAPTOP, MIDDLE, LARGE)
    game = start(desktop)
    move_to_the_third_monitor(desktop, game)
    game.do(f"window.fullscreen = {fullscreen}")
    game.until(f"native.size == {LARGE if fullscreen else (400, 300)}")
    desktop.xdotool("mousemove", 2000, 200)
    game.until("mouse.inside")
    game.do("window.cursor_captured = True")
    game.until("not mouse.inside")
    game.do("travel[0] *= 0")
    desktop.arrange(LAPTOP)
    if fullscreen:
        wait_for_outline(desktop, game, 0, 0, *LAPTOP)
    else:
        wait_for_fit(desktop, game.program, game.window, LAPTOP)
    desktop.xdotool("mousemove_relative", 5, 3)
    game.until("tuple(travel[0]) == (5, 3)")


def test_full_screen_survives_a_click_on_another_monitor(desktop, start):
    desktop.arrange(LAPTOP, MIDDLE)
    game = start(desktop, fullscreen=True)
    game.until("window.focused and native.size in [(800, 600), (1024, 768)]")
    outline = desktop.outline(game.window)
    x = 900 if outline[0] == 0 else 100
    with desktop.launch("xev", "-name", "Other", "-geometry", f"200x200+{x}+100") as other:
        other.wait_for_window("^Other$")
        desktop.xdotool("mousemove", x + 100, 200, "click", 1)
        game.until("not window.focused")
        for _ in range(3):
            assert game.ask("native.size != (0, 0)") == "True"
        assert desktop.windows("^Puppet$") and desktop.outline(game.window) == outline


def test_the_editor_fits_a_small_screen(desktop, gpu, tmp_path):
    pytest.importorskip("imgui_bundle")
    desktop.arrange(LAPTOP)
    game = tmp_path / "game.py"
    game.write_text("from covey import *\napp = App().add_plugins(DefaultPlugins())\n")
    command = sys.executable, "-m", "covey", "edit", game
    with desktop.launch(*command, XDG_STATE_HOME=str(tmp_path)) as editor:
        wait_for_fit(desktop, editor, editor.wait_for_window("Covey$"), LAPTOP)
