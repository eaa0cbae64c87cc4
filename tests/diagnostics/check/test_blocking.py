import itertools
import sys

import pytest

FILES = """
    import io, logging, socket, subprocess, sys, time
    from pathlib import Path
    NOTES = Path(__file__).with_name("notes.txt")
    NOTES.write_text("hello")
"""


def game(call, schedule="Update", condition="lambda: True"):
    return (
        FILES,
        f"def work():\n    {call}",
        "def is_third(clock: Res[Time]): return clock.frame == 3",
        f"app = App().add_systems({schedule}, work, run_if={condition})",
    )


@pytest.mark.parametrize(
    "call",
    [
        "time.sleep(0)",
        "NOTES.read_text()",
        "open(NOTES).close()",
        "subprocess.run('exit', shell=True)",
    ],
)
def test_a_call_that_blocks_in_each_frame(check, call):
    outcome = check(*game(call))
    assert outcome.found == [f"warning[blocking-call] {call}"]
    assert (outcome.only.system, outcome.only.numbers["frames"]) == ("work", 20)
    assert sys.getprofile() is None


@pytest.mark.parametrize(
    "pieces",
    [
        game("NOTES.read_text()", condition="is_third"),
        game("print('hello', flush=True); logging.getLogger('game').warning('hello')"),
        game("io.StringIO('hello').read()"),
    ],
)
def test_a_call_that_is_rare_or_harmless(check, pieces):
    assert check(*pieces).found == []


@pytest.mark.parametrize(
    ("call", "schedule", "severities"),
    [
        ("time.sleep(0)", "Update", ["warning"]),
        ("NOTES.read_text()", "Update", ["note"]),
        ("time.sleep(0)", "Startup", []),
    ],
)
def test_one_long_call(check, call, schedule, severities):
    pieces = game(call, schedule, "is_third" if schedule == "Update" else "lambda: True")
    outcome = check(*pieces, clock=itertools.count().__next__, hot_run=float("inf"))
    assert outcome.found == [f"{severity}[blocking-call] {call}" for severity in severities]


@pytest.mark.parametrize(
    "source",
    [
        """
        class Napper(Script):
            def update(self):
                time.sleep(0)
        app = App().add_plugins(ScriptPlugin())
        app.world.spawn(Napper())
        """,
        """
        async def nap():
            while True:
                time.sleep(0)
                await wait_frames(1)
        def begin(coroutines: Coroutines): coroutines.start(nap())
        app = App().add_systems(Startup, begin)
        """,
        """
        class Tick(Event): ...
        def nap(tick):
            time.sleep(0)
        def tick(commands: Commands): commands.trigger(Tick())
        def idle(): ...
        app = App().add_systems(Update, tick, idle)
        app.world.observe(Tick, nap)
        """,
    ],
    ids=["script", "coroutine", "observer"],
)
def test_other_code_of_the_game(check, source):
    assert check(FILES, source).found == ["warning[blocking-call] time.sleep(0)"]


@pytest.mark.parametrize("blocks", [True, False])
def test_a_socket_waits_only_if_it_is_blocking(check, blocks):
    source = f"""
        def listen():
            near, far = socket.socketpair()
            with near, far:
                far.send(b"x")
                near.setblocking({blocks})
                near.recv(1)
        app = App().add_systems(Update, listen)
    """
    assert check(FILES, source).found == ["warning[blocking-call] near.recv(1)"] * blocks


def test_polling_a_program_is_no_wait(check):
    source = """
        child = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
        def look(clock: Res[Time]):
            assert child.poll() is None
        app = App().add_systems(Update, look)
        app.on_close(lambda: child.communicate(b"\\n"))
    """
    assert check(FILES, source).found == []
