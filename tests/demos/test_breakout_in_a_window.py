"""Breakout played with xdotool, going only by what the screen shows."""

import sys

import numpy as np

PLAY = "from covey.demos.breakout import create_app; raise SystemExit(create_app().run())"
HIGHLIGHT = (0x6A, 0x45, 0xF0)
FIRST_BUTTON, SECOND_BUTTON = (-100, -102), (-100, -166)  # in the world, beside their labels


class Player:
    def __init__(self, screen, window):
        self.screen, self.window = screen, window
        self.size = (880, 720)

    def pixel(self, x, y):
        width, height = self.size
        scale = min(width / 880, height / 720)
        return round(width / 2 + x * scale), round(height / 2 - y * scale)

    def look(self, *points):
        picture = self.screen.grab(self.window)
        return np.array([picture[self.pixel(*point)[::-1]] for point in points], int)

    def point_at(self, x, y):
        self.screen.xdotool("mousemove", "--window", self.window, *self.pixel(x, y))

    def is_lit(self, button):
        return abs(self.look(button) - HIGHLIGHT).max() < 4

    def has_paddle_at(self, x):
        return (self.look((x - 40, -270), (x + 40, -270))[:, 1] > 200).all()

    def blue_bricks(self):
        return (self.look(*[(x, 125) for x in range(-360, 400, 80)])[:, 2] > 150).sum()


def test_a_game_from_the_menu_to_quitting(screen, gpu):
    with screen.launch(sys.executable, "-c", PLAY) as game:
        player = Player(screen, game.wait_for_window("^Breakout$"))
        game.wait_until(lambda: player.is_lit(FIRST_BUTTON), "the menu")
        assert player.blue_bricks() == 10
        player.point_at(*FIRST_BUTTON)
        screen.xdotool("click", 1)
        game.wait_until(lambda: player.look(FIRST_BUTTON).max() < 60, "the menu to go")

        player.point_at(200, 0)
        game.wait_until(lambda: player.has_paddle_at(200), "the paddle to follow the mouse")
        screen.xdotool("keydown", "Left")
        try:
            game.wait_until(lambda: player.has_paddle_at(-338), "the paddle to reach the wall")
        finally:
            screen.xdotool("keyup", "Left")

        screen.xdotool("key", "space")
        game.wait_until(lambda: player.blue_bricks() < 10, "a brick to go")
        screen.xdotool("key", "Escape")
        game.wait_until(lambda: player.is_lit(FIRST_BUTTON), "the pause")

        screen.xdotool("windowsize", "--sync", player.window, 1300, 900)
        player.size = (1300, 900)
        game.wait_until(lambda: player.has_paddle_at(-338), "the court to grow")
        player.point_at(*SECOND_BUTTON)
        game.wait_until(lambda: player.is_lit(SECOND_BUTTON), "the cursor to light Menu")
        screen.xdotool("click", 1)
        game.wait_until(lambda: player.is_lit(FIRST_BUTTON), "the menu again")
        assert player.blue_bricks() == 10

        screen.xdotool("key", "Down", "Return")
        assert game.wait_for_exit() == 0
        assert "Traceback" not in game.output
