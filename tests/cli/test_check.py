import json

import pytest

UNREAD = """
    class Hit(Event): ...
    def attack(hits: EventWriter[Hit]):
        ABOVE
        hits.send(Hit())BEHIND
    app = App().add_systems(Update, attack)
"""


def unread(above="", behind=""):
    return UNREAD.replace("ABOVE", above).replace("BEHIND", behind)


def test_a_clean_game(covey, game):
    result = covey("check", game("\napp = App()"), "--frames", 3)
    assert (result.returncode, result.stdout) == (0, "Checked 3 frames: nothing to report.\n")


def test_json_is_all_that_is_printed(covey_process, game):
    path = game(unread(above="print('noise'); __import__('os').write(1, b'more noise')"))
    result = covey_process("check", "game.py", "--json", "--frames", 2)
    assert result.returncode == 1
    assert "more noise" in result.stderr
    assert json.loads(result.stdout) == {
        "version": 1,
        "frames": 2,
        "allowed": 0,
        "findings": [
            {
                "code": "unread-event",
                "severity": "warning",
                "file": str(path),
                "line": 5,
                "system": "attack",
                "message": "attack sent 2 Hit events, and no system of the app has an "
                "EventReader[Hit].",
                "fix": "Add a system that reads it, or stop sending it.",
                "example": "def react(events: EventReader[Hit]) -> None: ...\n"
                "app.add_systems(Update, react, after=attack)",
                "numbers": {"events": 2},
            }
        ],
    }


@pytest.mark.parametrize(
    ("source", "status"),
    [
        (unread(behind="  # covey: allow[unread-event]"), 0),
        (unread(above="# covey: allow[late-event, unread-event] It is for later."), 0),
        (unread(behind="  # covey: allow[late-event]"), 1),
        (unread(above="pass  # covey: allow[unread-event]"), 1),
    ],
)
def test_a_comment_allows_one_finding(covey, game, source, status):
    result = covey("check", game(source), "--json", "--frames", 2)
    assert (result.returncode, json.loads(result.stdout)["allowed"]) == (status, 1 - status)


@pytest.mark.parametrize(
    ("source", "line", "system", "words"),
    [
        (
            "\ndef fail(time: Res[Time]):\n    1 / (3 - time.frame)  # covey: allow[exception]\n"
            "app = App(on_error='isolate').add_systems(Update, fail)",
            3,
            "fail",
            "in frame 3. ZeroDivisionError",
        ),
        (
            "\nclass Score(Resource): ...\ndef show(score: Res[Score]): ...\n"
            "app = App().add_systems(Update, show)",
            3,
            "show",
            "MissingResourceError",
        ),
        ("\n\napp = App(", 3, None, "while loading. SyntaxError"),
    ],
)
def test_an_exception_is_a_finding(covey, game, source, line, system, words):
    result = covey("check", game(source), "--json")
    (finding,) = json.loads(result.stdout)["findings"]
    assert (result.returncode, finding["severity"], finding["code"]) == (1, "error", "exception")
    assert (finding["line"], finding["system"]) == (line, system)
    assert words in finding["message"]


@pytest.mark.parametrize(("ending", "frames"), [("world.send(AppExit(3))", 1), ("exit(3)", 0)])
def test_a_game_that_ends_by_itself(covey, game, ending, frames):
    source = f"\nfrom sys import exit\ndef end(world: World): {ending}\n"
    result = covey("check", game(source + "app = App().add_systems(Update, end)"), "--json")
    assert (result.returncode, json.loads(result.stdout)["frames"]) == (0, frames)


def test_a_demo_by_its_name(covey):
    result = covey("check", "breakout", "--frames", 2)
    assert (result.returncode, result.stdout) == (0, "Checked 2 frames: nothing to report.\n")


def test_a_missing_file(covey):
    result = covey("check", "nothing.py")
    assert (result.returncode, result.stdout) == (1, "")
    assert "Cannot read nothing.py" in result.stderr
