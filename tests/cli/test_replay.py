import re
import signal
import sys
from pathlib import Path

import pytest

from covey.replay.reader import ReplayFile

COUNTER = """
class Count(Resource):
    value: int = 0

def count(time: Res[Time], count: ResMut[Count]):
    count.value += 1 + (time.frame == SLIP)

SLIP = 0
app = App().insert_resource(Count()).add_systems(Update, count)
"""


def last_line(result):
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()[-1]


def test_a_headless_run_replays_to_its_checksum(covey, game, tmp_path):
    path = game(COUNTER)
    recorded = covey("run", path, "--headless", "--frames", 5, "--record", "run.replay")
    assert recorded.stderr == "Recorded 5 frames in run.replay.\n"
    replayed = covey("replay", path, "run.replay", "--headless")
    assert replayed.stdout == f"Replayed 5 frames, with no difference.\n{recorded.stdout}"
    partly = covey("replay", path, "run.replay", "--headless", "--frames", 2, "--profile", "t.json")
    assert "Replayed 2 of 5 frames" in partly.stdout and (tmp_path / "t.json").stat().st_size
    assert last_line(partly) == last_line(covey("run", path, "--headless", "--frames", 2))


@pytest.mark.parametrize(("more", "frames"), [((), 3), (("--keep-going",), 5)])
def test_a_difference_is_named_and_gives_status_1(covey, game, more, frames):
    covey("run", game(COUNTER), "--headless", "--frames", 5, "--record", "run.replay")
    changed = COUNTER.replace("SLIP = 0", "SLIP = 3").replace("    count.v", "    print(); count.v")
    result = covey("replay", game(changed), "run.replay", "--headless", *more)
    assert (result.returncode, result.stdout) == (1, "\n" * frames)
    assert result.stderr.startswith(
        "Error: Frame 3 is the first that differs from the recording.\n  Values differ in: Count\n"
    )


def test_it_says_what_is_not_compared_in_a_recording_of_format_1(covey):
    path = Path(__file__).parents[1] / "demos" / "test_platformer.replay"
    result = covey("replay", "platformer", path, "--headless", "--frames", 0)
    assert "is from an earlier version of Covey, so resources" in result.stderr


OWN_RUNNER = """
def loop(app):
    while app.exit_code is None:
        app.world.resource(Count).value *= 2
        app.update()
    print(app.world.resource(Count).value, app.world.resource(Time).elapsed)

app.set_runner(loop)
"""


def test_a_game_keeps_its_own_runner(covey, game):
    path = game(COUNTER + OWN_RUNNER)
    recorded = covey("run", path, "--frames", 3, "--record", "run.replay")
    assert recorded.stdout.startswith("7 ")
    replayed = covey("replay", path, "run.replay")
    assert replayed.stdout == f"{recorded.stdout}Replayed 3 frames, with no difference.\n"


def test_a_watched_replay_waits_for_each_recorded_delta(covey, game, monkeypatch):
    from covey.window.pacing import Pacer

    runner = "\napp.set_runner(lambda app: [app.update(delta) for delta in (0.125, 0.5, 0.0625)])"
    covey("run", game(COUNTER + runner), "--record", "run.replay")
    rates = []
    monkeypatch.setattr(Pacer, "wait", lambda self, rate: rates.append(rate))
    assert "3 frames, with no" in last_line(covey("replay", game(COUNTER), "run.replay"))
    assert rates == [8, 4, 16]


def test_with_no_display_the_replay_is_headless(covey, game):
    path = game(COUNTER + "from covey.window import *\napp.add_plugins(WindowPlugin())")
    recorded = covey("run", path, "--frames", 3, "--record", "run.replay")
    replayed = covey("replay", path, "run.replay")
    assert "Replaying headless instead" in replayed.stderr
    assert last_line(replayed) == last_line(recorded)


def test_a_demo_is_replayed_by_its_name_and_with_its_count(covey):
    options = ("--headless", "--frames", 3, "--count", 30, "--record", "run.replay")
    recorded = covey("demo", "boids", *options)
    replayed = covey("replay", "boids", "run.replay", "--headless", "--threads", 3)
    assert last_line(replayed) == last_line(recorded)
    other = covey("replay", "breakout", "run.replay", "--headless")
    assert other.returncode == 1 and "is a recording of boids" in other.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run game.py --record game.py", "game.py exists and is no recording"),
        ("run game.py --record missing/run.replay", "Cannot write missing"),
        ("run game.py --record out --profile ./out", "--profile would overwrite"),
        ("run game.py --checksum-every 5", "Add --record"),
        ("replay game.py missing.replay", "Cannot read missing.replay"),
        ("replay game.py game.py", "game.py is no recording"),
        ("replay game.py out.png --screenshot out.png", "--screenshot would overwrite"),
    ],
)
def test_a_mistake_is_one_line_before_the_game_runs(covey, game, tmp_path, arguments, cause):
    source = (path := game("\nprint('loaded')" + COUNTER)).read_text()
    result = covey(*arguments.split(), "--headless", "--frames", 1)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(f"Error: .*{cause}.*\n", result.stderr)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == source


DIES = """
import os
from covey.input import *

class Order(Resource):
    names: str = ""

def play(time: Res[Time], keys: Res[Keyboard], queue: ResMut[InputQueue], order: ResMut[Order]):
    order.names = " ".join({f"name {number}" for number in range(20)})
    if time.frame == 4:
        queue.press(Key.K)
    if keys.held(Key.K):
        print(f"dying in frame {time.frame}", flush=True)
        os._exit(9)

app = App().add_plugins(InputPlugin()).insert_resource(Order()).add_systems(Update, play)
"""


def test_a_sudden_death_comes_again_in_a_process_with_another_hash_seed(covey_process, game):
    path = game(DIES)
    recorded = covey_process("run", path, "--headless", "--record", "r", PYTHONHASHSEED=None)
    replayed = covey_process("replay", path, "r", "--headless", PYTHONHASHSEED="5")
    for result in (recorded, replayed):
        assert (result.returncode, result.stdout) == (9, "dying in frame 5\n")
    assert "never finished" in replayed.stderr


COVEY = (sys.executable, "-m", "covey")


def test_breakout_from_a_real_window_replays_anywhere(
    screen, gpu, covey_process, covey, tmp_path, monkeypatch
):
    path, saved = tmp_path / "run.replay", tmp_path / "saved.covey"
    monkeypatch.setenv("BREAKOUT_SAVE", str(saved))

    def wait_for_frames(program, more):
        def count():
            return path.read_bytes().count(b"F\x08\0\0") if path.exists() else 0

        goal = count() + more
        program.wait_until(lambda: count() >= goal, "some frames")

    with (
        screen.dots_per_inch(48),
        screen.launch(*COVEY, "demo", "breakout", "--record", path) as game,
    ):
        window = game.wait_for_window("^Breakout$")
        wait_for_frames(game, 3)
        steps = "key Return, mousemove 300 200, key space, key F5, keydown Left, key F9, keyup Left"
        for step in steps.split(","):
            screen.xdotool(*step.split())
            wait_for_frames(game, 4)
        screen.xdotool("windowsize", "--sync", window, 500, 300)
        wait_for_frames(game, 4)
        screen.click_close_button(window)
        assert game.wait_for_exit() == 0, game.output
    frames = list(ReplayFile(path).frames())
    kinds = {entry[0] for frame in frames for entry in frame.entries}
    assert kinds >= {"press", "move_cursor", "resize", "request_close"}
    assert frames[0].window[2] == 0.5 and any(frame.saves for frame in frames)
    saved.write_text("a later save")

    replayed = covey("replay", "breakout", path, "--headless", "--threads", 4)
    assert last_line(replayed).startswith(f"checksum: {frames[-1].checksum.hex()}")
    options = ("--headless", "--threads", 1)
    interpreted = covey_process("replay", "breakout", path, *options, COVEY_INTERPRET="1")
    assert interpreted.stdout == replayed.stdout

    picture = tmp_path / "last.png"
    with screen.launch(*COVEY, "replay", "breakout", path, "--screenshot", picture) as shown:
        shown.wait_for_window("^Breakout$")
        screen.xdotool("key", "Escape", "mousemove", 50, 50, "click", 1)
        assert shown.wait_for_exit() == 0, shown.output
        assert f"Replayed {len(frames)} frames, with no difference." in shown.output
    assert picture.stat().st_size and saved.read_text() == "a later save"


LISTENS = """
from covey.input import *
from covey.window import *

def listen(time: Res[Time], queue: Res[InputQueue], window: Res[Window]):
    if queue.applied or window.width != 300:
        print("leak")
    print("frame", time.frame)

app = App().add_plugins(WindowPlugin("Listens", 300, 200, exit_on_close=False))
app.add_systems(Update, listen)
"""


@pytest.mark.parametrize("ending", ["close", "interrupt"])
def test_real_input_only_ends_a_replay_in_a_window(screen, covey, game, tmp_path, ending):
    path = game(LISTENS)
    options = ("--frames", 4000, "--checksum-every", 50, "--record", "run.replay")
    covey("run", path, "--headless", *options)
    with screen.launch(*COVEY, "replay", path, tmp_path / "run.replay") as shown:
        window = shown.wait_for_window("^Listens$")
        screen.xdotool("mousemove", 50, 50, "click", 1, "key", "a")
        screen.xdotool("windowsize", window, 400, 400)
        shown.wait_for_output(f"frame {shown.output.count('frame') + 10}\n")
        if ending == "close":
            screen.click_close_button(window)
        else:
            shown.process.send_signal(signal.SIGINT)
        status = shown.wait_for_exit()
        assert "leak" not in shown.output and "Traceback" not in shown.output
        if ending == "close":
            assert status == 0 and "of 4,000 frames, with no difference" in shown.output
        else:
            assert status == 130
