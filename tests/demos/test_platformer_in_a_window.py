"""The platformer played with xdotool, going only by what the screen shows."""

import sys

PLAY = "from covey.demos.platformer import create_app; raise SystemExit(create_app().run())"
SCARF = (0x62, 0xE0, 0xDC)


def test_the_fox_runs_and_starts_again(screen, gpu, tmp_path, monkeypatch):
    monkeypatch.setenv("PLATFORMER_SAVE", str(tmp_path / "camp.covey"))
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    with screen.launch(sys.executable, "-c", PLAY) as game:
        window = game.wait_for_window("^Emberwood$")

        def is_fox_in(left, top, right, bottom):
            part = screen.grab(window)[top:bottom, left:right, :3]
            return (abs(part.astype(int) - SCARF).max(axis=2) < 4).any()

        game.wait_until(lambda: is_fox_in(190, 430, 240, 480), "the fox")
        screen.xdotool("mousemove", "--window", window, 5, 5)
        screen.xdotool("keydown", "Left")
        try:
            game.wait_until(lambda: is_fox_in(96, 430, 124, 480), "the fox to reach the cliff")
        finally:
            screen.xdotool("keyup", "Left")
        screen.xdotool("key", "r")
        game.wait_until(lambda: is_fox_in(190, 430, 240, 480), "the fox to be back")
        assert "Traceback" not in game.output
