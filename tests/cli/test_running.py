import re
import signal
import subprocess
import sys

import pytest

from covey import App

COUNTS_FRAMES = """
    def show(time: Res[Time]):
        print(time.frame, time.delta == 1 / 60, flush=True)
    app = App().add_systems(Update, show)
    if __name__ == "__main__":
        print("ran as a script")
"""

EXITS_IN_FRAME_3 = """
    def leave(time: Res[Time], exits: EventWriter[AppExit]):
        print(time.frame)
        if time.frame == 3:
            exits.send(AppExit(7))
    def create_app():
        return App().add_systems(Update, leave)
"""


def test_headless_frames_last_a_sixtieth_and_end_with_the_checksum(covey_process, game):
    result = covey_process("run", game(COUNTS_FRAMES), "--headless", "--frames", 2, "--threads", 4)
    twin = App()
    twin.update(1 / 60)
    twin.update(1 / 60)
    assert result.stdout == f"1 True\n2 True\nchecksum: {twin.world.checksum()}\n"
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("limit", [(), ("--frames", 100)])
def test_app_exit_ends_the_run_and_gives_the_status(covey, game, limit):
    result = covey("run", game(EXITS_IN_FRAME_3), "--headless", *limit)
    assert re.fullmatch(r"1\n2\n3\nchecksum: [0-9a-f]+\n", result.stdout)
    assert result.returncode == 7


@pytest.mark.parametrize(("frames", "printed"), [(0, ""), (2, "1\n2\n")])
def test_an_app_without_a_window_just_runs(covey, game, frames, printed):
    result = covey("run", game(EXITS_IN_FRAME_3), "--frames", frames)
    assert (result.returncode, result.stdout, result.stderr) == (0, printed, "")


def test_a_game_may_have_a_bom_crlf_and_spaces_in_its_path(covey, game):
    path = game(EXITS_IN_FRAME_3, "my games/first game.py")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert covey("run", path, "--headless").returncode == 7


def test_a_game_and_its_siblings_can_import_each_other(covey, game):
    game("\ndef greet():\n    import game\n    print(game.GREETING)", "folder/sibling.py")
    source = """
        import sibling
        print("loaded")
        GREETING = "hello"
        app = App().add_systems(Startup, sibling.greet)
    """
    game(source, "folder/game.py")
    result = covey("run", "folder/game.py", "--headless", "--frames", 1)
    assert result.stdout.splitlines()[:-1] == ["loaded", "hello"]


@pytest.mark.parametrize("name", ["__main__.py", "time.py"])
def test_a_game_named_like_another_module_does_not_replace_it(covey, game, name):
    path = game(COUNTS_FRAMES + "    import time; time.sleep(0)", f"folder/{name}")
    result = covey("run", path, "--headless", "--frames", 1)
    assert result.stdout.splitlines()[:-1] == ["1 True"]


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent there")
@pytest.mark.parametrize("options", [(), ("--headless",)])
def test_ctrl_c_ends_the_run_cleanly(game, options):
    # A shell makes its background jobs, and so perhaps these tests, ignore SIGINT.
    path = game("""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        app = App().add_systems(Startup, lambda: print("started", flush=True))
    """)
    command = [sys.executable, "-m", "covey", "run", path, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=30)
        finally:
            process.kill()
    assert process.returncode == 130
    assert b"Traceback" not in errors


def test_the_command_starts_without_what_only_some_commands_need():
    code = "import sys, covey.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = ("demos", "render", "window", "cli.viewer", "cli.new_game", "cli.outline")
    assert not {"llvmlite", "rich", "PIL", *(f"covey.{name}" for name in ours)}.intersection(loaded)


def test_a_headless_game_has_the_resource_and_loads_no_graphics_library(covey_process, game):
    path = game("""
        import sys
        def show(world: World):
            print(world.has_resource(Headless), {"wgpu", "glfw"} & set(sys.modules))
        app = App().add_plugins(DefaultPlugins()).add_systems(Update, show)
    """)
    result = covey_process("run", path, "--headless", "--frames", 2)
    assert result.stdout.splitlines()[:-1] == ["True set()"] * 2


@pytest.mark.parametrize(
    ("arguments", "summary"),
    [
        (("breakout",), r"score: [1-9]\d+\nbest: \d+"),
        (("boids", "--count", 1), r"birds: 1\nalignment: 0.00"),
    ],
)
def test_a_headless_demo_ends_by_itself_with_a_summary(covey, monkeypatch, arguments, summary):
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    result = covey("demo", *arguments, "--headless")
    assert re.fullmatch(summary + r"\nchecksum: [0-9a-f]+\n", result.stdout)
    assert result.returncode == 0


def test_the_frame_limit_holds_in_every_mode(covey_process, game):
    assert covey_process("run", game("\napp = App(mode=Mode.EDIT)"), "--frames", 2).returncode == 0
