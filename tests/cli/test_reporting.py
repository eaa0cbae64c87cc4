import re

import pytest


def places(result):
    """The name and the line of each file that the message points to."""
    found = re.findall(r'File "(?:[^"]*[/\\])?([^"]*)", line (\d+)', result.stderr)
    return [(name, int(line)) for name, line in found]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "absent.py"), "Cannot read absent.py"),
        (("run", "."), "Cannot read ."),
        (
            ("demo", "pong"),
            "no demo called 'pong'. Choose from: boids, breakout, platformer, scene3d.",
        ),
        (("demo", "breakout", "--count", 5), "no use for --count"),
        (("demo", "boids", "--count", 0), "--count"),
        (("demo", "boids", "--frames", -1), "--frames"),
        (("demo", "boids", "--threads", 0), "--threads"),
    ],
)
def test_a_wrong_argument_is_named(covey, arguments, message):
    result = covey(*arguments, "--headless")
    assert result.returncode != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "game.py has no app"),
        ("\napp = 3", "not an App"),
        ("\ndef create_app(): App()", "End it with `return app`"),
    ],
)
def test_a_file_without_an_app_is_told_what_to_write(covey, game, source, message):
    result = covey("run", game(source), "--headless")
    (line,) = result.stderr.splitlines()
    assert message in line
    assert result.returncode == 1


MISTAKES = {
    "syntax": ("\ndef broken(:", "SyntaxError", 2),
    "import": ("\nimport absent_module", "No module named 'absent_module'", 2),
    "unguarded run": ("\napp = App()\napp.run()", 'under `if __name__ == "__main__":`', 3),
    "while adding": (
        "\ndef move(speed): ...\napp = App().add_systems(Update, move)",
        "\nScheduleError: The parameter 'speed' of move has no annotation",
        3,
    ),
    "read-only write": (
        """
        def cheat(time: Res[Time]):
            time.scale = 2.0
        app = App().add_systems(Update, cheat)
        """,
        "\nAccessError",
        3,
    ),
    "missing resource": (
        """
        def roll(random: Res[Random]): ...
        app = App().add_systems(Update, roll)
        """,
        "\nMissingResourceError",
        2,
    ),
    "in a compiled system": (
        """
        @compiled
        def divide(time: ResMut[Time]):
            time.scale = 1 / (time.frame - 1)
        app = App().add_systems(Update, divide)
        """,
        "ZeroDivisionError",
        4,
    ),
    "not compilable": (
        """
        @compiled
        def greet():
            input("Who is there?")
        app = App().add_systems(Update, greet)
        """,
        "CompileError",
        4,
    ),
    "isolated by the game": (
        """
        def divide():
            1 / 0
        app = App(on_error="isolate").add_systems(Update, divide)
        """,
        "ZeroDivisionError: division by zero\nIn the system divide.",
        3,
    ),
}


@pytest.mark.parametrize(("source", "message", "line"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_ends_the_run_and_shows_only_the_users_line(covey, game, source, message, line):
    result = covey("run", game(source), "--headless", "--frames", 5)
    assert message in result.stderr
    assert places(result) == [("game.py", line)]
    assert (result.returncode, result.stdout) == (1, "")


def test_an_exceptions_cause_is_shown_without_coveys_frames_too(covey, game):
    source = """
        try:
            World().resource(Time)
        except CoveyError as error:
            raise RuntimeError("no clock") from error
    """
    assert places(covey("run", game(source))) == [("game.py", 3), ("game.py", 5)]


def test_on_the_real_clock_a_failing_system_is_shown_and_the_game_goes_on(covey_process, game):
    source = """
        def divide(time: Res[Time]):
            print(1 / (time.frame - 1))
        app = App().add_systems(Update, divide)
    """
    result = covey_process("run", game(source), "--frames", 2)
    assert places(result) == [("game.py", 3)]
    assert result.stdout == "1.0\n"
