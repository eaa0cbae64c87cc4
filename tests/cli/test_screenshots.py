"""--screenshot, and what becomes of a game that cannot have its window."""

import signal
import sys

import PIL.Image
import pytest

# The red of the background is ten times the frame's number.
GAME = """
    import signal
    from covey.render import ClearColor
    from covey.window import WindowPlugin
    def paint(time: Res[Time], clear: ResMut[ClearColor], exits: EventWriter[AppExit]):
        clear.color = Color(time.frame % 25 * 10 / 255, 0, 1)
        print("frame", time.frame)
        if time.frame == 3:
            {third_frame}
    app = App().add_plugins(DefaultPlugins(WindowPlugin(width=64, height=48)))
    app.add_systems(Update, paint)
"""
ENDLESS = GAME.format(third_frame="pass")
ENDS_WITH_7 = GAME.format(third_frame="exits.send(AppExit(7))")

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It hides Linux's drivers.")


def frame_in(path):
    with PIL.Image.open(path) as image:
        assert image.size == (64, 48)
        red, green, blue = image.convert("RGB").getpixel((32, 24))
    assert (green, blue) == (0, 255)
    return round(red / 10)


def test_the_last_frame_is_saved_and_the_checksum_stays(gpu, covey, game, tmp_path):
    arguments = ("run", game(ENDLESS), "--headless", "--frames", 5)
    plain, shot = covey(*arguments), covey(*arguments, "--screenshot", "é #1.PNG")
    assert (shot.returncode, shot.stdout, shot.stderr) == (0, plain.stdout, "")
    assert frame_in(tmp_path / "é #1.PNG") == 5


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("exits.send(AppExit(7))", 7),
        ("app.close()", 0),
        ("signal.default_int_handler(signal.SIGINT, None)", 128 + signal.SIGINT),
    ],
)
def test_it_is_saved_however_the_game_is_ended(gpu, covey, game, tmp_path, ending, status):
    path = game(GAME.format(third_frame=ending))
    assert covey("run", path, "--headless", "--screenshot", "out.png").returncode == status
    assert frame_in(tmp_path / "out.png") == 3


def test_it_is_saved_from_a_window(screen, covey_process, game, tmp_path):
    result = covey_process(
        "run", game(ENDS_WITH_7), "--screenshot", "out.png", DISPLAY=screen.display
    )
    assert (result.returncode, result.stdout) == (7, "frame 1\nframe 2\nframe 3\n")
    assert frame_in(tmp_path / "out.png") == 3


def test_an_error_leaves_no_file_and_harms_none(gpu, covey, game, tmp_path):
    path = game(GAME.format(third_frame="1 / 0"))
    (tmp_path / "old.png").write_text("precious")
    for name in ("old.png", "new.png"):
        assert covey("run", path, "--headless", "--screenshot", name).returncode == 1
    assert [each.read_text() for each in tmp_path.glob("*.png")] == ["precious"]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (ENDLESS, ("missing/out.png",), "Cannot write missing"),
        (ENDLESS, ("folder.png",), "Cannot write folder.png"),
        (ENDLESS, ("out.tiff",), "ends in .png"),
        (ENDLESS, ("out.png", "--frames", 0), "no frame"),
        (ENDLESS, ("out.png",), "No graphics device"),
        ("\napp = App().add_systems(Update, lambda: print(1))", ("out.png",), "draws nothing"),
    ],
    ids=["no folder", "a folder", "extension", "no frame", "no gpu", "no drawing"],
)
def test_what_cannot_work_is_refused_before_the_run(
    covey, game, no_gpu, tmp_path, source, options, message
):
    (tmp_path / "folder.png").mkdir()
    result = covey("run", game(source), "--headless", "--frames", 1, "--screenshot", *options)
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert message in line
    assert not list(tmp_path.glob("out.*"))


def test_with_no_window_it_runs_headless_and_overwrites_nothing(gpu, covey, game, tmp_path):
    (tmp_path / "covey-screenshot.png").write_text("precious")
    result = covey("run", game(ENDLESS))
    assert result.returncode == 0
    assert "frame 120\nchecksum: " in result.stdout
    assert result.stderr.startswith("No window can be opened. ")
    assert result.stderr.endswith(f"{tmp_path / 'covey-screenshot-2.png'}\n")
    assert frame_in(tmp_path / "covey-screenshot-2.png") == 120 % 25
    assert (tmp_path / "covey-screenshot.png").read_text() == "precious"


def test_with_no_window_the_options_still_hold(gpu, covey, game, tmp_path):
    assert covey("run", game(ENDLESS), "--frames", 4, "--screenshot", "out.png").returncode == 0
    assert [frame_in(each) for each in tmp_path.glob("*.png")] == [4]


def test_with_no_window_and_no_gpu_it_still_runs(covey, game, no_gpu, tmp_path):
    result = covey("run", game(ENDS_WITH_7))
    assert result.returncode == 7
    assert "no screenshot either. No graphics device" in result.stderr
    assert not list(tmp_path.glob("*.png"))


def test_a_runner_of_the_games_own_is_left_alone(covey, game):
    result = covey("run", game(ENDLESS + "    app.set_runner(lambda app: app.update())"))
    assert (result.returncode, result.stdout, result.stderr) == (0, "frame 1\n", "")


@on_linux
def test_a_dead_display_is_named(gpu, covey_process, game, tmp_path):
    display = f"{tmp_path}/gone"
    result = covey_process("run", game(ENDS_WITH_7), DISPLAY=display)
    assert result.returncode == 7
    assert f"DISPLAY={display}" in result.stderr
    assert frame_in(tmp_path / "covey-screenshot.png") == 3


@on_linux
@pytest.mark.parametrize("backend", ["Vulkan", None])
def test_a_display_without_vulkan_never_aborts(screen, covey_process, game, tmp_path, backend):
    hidden = dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES"), str(tmp_path / "none.json"))
    result = covey_process(
        "run", game(ENDS_WITH_7), DISPLAY=screen.display, WGPU_BACKEND_TYPE=backend, **hidden
    )
    assert result.returncode == 7
    assert result.stderr.count("apt install mesa-vulkan-drivers") == 1
    # Whether wgpu finds OpenGL to fall back on depends on the machine.
    has_opengl = "Only OpenGL" in result.stderr
    assert [frame_in(each) for each in tmp_path.glob("*.png")] == [3] * has_opengl
    assert ("no screenshot either" in result.stderr) != has_opengl


def test_with_no_folder_to_write_in_it_takes_the_temporary_one(
    gpu, covey, game, tmp_path, monkeypatch
):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    ending = f"import os; os.chdir('..'); os.rmdir({str(tmp_path / 'gone')!r})"
    result = covey("run", game(GAME.format(third_frame=ending)), "--frames", 4)
    assert (result.returncode, "Cannot write a screenshot in" in result.stderr) == (0, True)
    assert frame_in(tmp_path / "covey-screenshot.png") == 4
