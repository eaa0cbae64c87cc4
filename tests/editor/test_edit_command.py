"""`covey edit`, headless and in a window."""

import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
from PIL import Image
from typer.testing import CliRunner

from covey import Vec3
from covey.cli.commands import commands


def edit(*arguments):
    return CliRunner().invoke(commands, ["edit", *map(str, arguments), "--headless"])


def test_a_headless_run_leaves_a_screenshot_and_the_scene(gpu, project):
    original, picture = project.level.read_bytes(), project.folder / "editor.png"
    result = edit(project.game, "--frames", 3, "--screenshot", picture)
    assert (result.exit_code, result.output) == (0, "")
    with Image.open(picture) as image:
        assert image.size == (1440, 860)
        assert {color: n for n, color in image.convert("RGB").getcolors(1 << 20)}[
            255, 255, 255
        ] > 5000
    assert project.level.read_bytes() == original


def test_a_bad_scene_ends_with_its_place(gpu, project):
    project.write("level.json", [{"Mover": {"sped": 1}}])
    result = edit(project.game)
    assert result.exit_code == 1
    assert "Line 1, in Mover.sped" in result.output


def test_without_the_extra_it_says_what_to_install(project, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    result = edit(project.game)
    assert result.exit_code == 1
    assert 'pip install "covey[editor]"' in result.output


@pytest.fixture
def terminated(gpu, monkeypatch):
    """The editor gets SIGTERM in the frame of its first edit."""

    def frame(workbench):
        workbench.editor.edits.create("precious", Vec3())
        assert callable(signal.getsignal(signal.SIGTERM))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("covey.editor.workbench.Workbench.frame", frame)


def test_a_signal_leaves_unsaved_work_in_a_recovery_file(terminated, project):
    original = project.level.read_bytes()
    assert "unsaved changes are kept" in edit(project.game).output
    (file,) = project.editor().recoveries
    assert b"precious" in file.read_bytes()
    assert project.level.read_bytes() == original


@pytest.mark.parametrize("is_writable", [True, False])
def test_without_a_state_folder_a_signal_leaves_a_copy(
    terminated, project, state_folder, monkeypatch, is_writable
):
    def replace(source, target, replace=os.replace):
        if Path(target).parent == project.folder and not is_writable:
            raise PermissionError("Read-only file system")
        replace(source, target)

    state_folder.touch()
    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr("tempfile.tempdir", str(project.folder))
    original = project.level.read_bytes()
    assert "unsaved-1.level.json" in edit(project.game).output
    (rescued,) = project.folder.rglob("unsaved-1.level.json")
    assert (rescued.parent == project.folder) == is_writable
    assert "precious" in project.saved(rescued)
    assert project.level.read_bytes() == original


def test_a_signal_on_a_full_disk_says_that_the_work_is_not_kept(terminated, project, monkeypatch):
    monkeypatch.setattr(os, "fsync", mock.Mock(side_effect=OSError(28, "No space left on device")))
    monkeypatch.setattr("tempfile.tempdir", str(project.folder))
    assert "could not be written anywhere" in edit(project.game).output


CRASH_IN_PLAY = """
import sys
from pathlib import Path
from covey import Vec3
from covey.cli.editing import game_at
from covey.editor.editor import Editor
from covey.schedule.modes import Mode

editor = Editor(game_at(Path(sys.argv[1])), headless=True, autosaves=True)
for name in ("first", "last"):
    editor.advance()
    editor.edits.create(name, Vec3())
editor.set_mode(Mode.PLAY)
editor.advance()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="No variable moves the state folder.")
def test_the_last_edit_outlasts_a_game_that_ends_the_process(project):
    project.change_code("        place.y += wind.push", "        __import__('os')._exit(9)")
    assert subprocess.run([sys.executable, "-c", CRASH_IN_PLAY, project.game]).returncode == 9
    (file,) = project.editor().recoveries
    assert b'"last"' in file.read_bytes()


def test_in_a_real_window(screen, gpu, project, state_folder):
    project.write("level.json", [{"id": "box", "Rectangle": {"color": "#ff00ff"}}])
    with screen.launch(sys.executable, "-m", "covey", "edit", str(project.game)) as editor:
        window = editor.wait_for_window("^level.json - game.py - Covey$")

        def box():
            return (screen.grab(window)[:, :1000, :3] == (255, 0, 255)).all(axis=2).nonzero()

        editor.wait_until(lambda: len(box()[0]), "the box")
        y, x = (int(each.mean()) for each in box())
        area = len(box()[0])
        screen.xdotool("mousemove", "--window", window, x - 15, y + 15, "click", 1)
        editor.wait_until(lambda: len(box()[0]) < area - 50, "the handles")
        screen.xdotool("key", "ctrl+d")
        editor.wait_for_window(r"^level.json\* ")
        editor.wait_until(lambda: list(state_folder.rglob("*.json")), "the autosave")
        assert project.editor().recoveries == []  # Its editor is still running.
        screen.xdotool("key", "ctrl+s")
        editor.wait_until(lambda: "box 2" in project.level.read_text(), "the save")
        editor.wait_until(lambda: not list(state_folder.rglob("*.*")), "the removal")
        assert "Traceback" not in editor.output


def test_a_screenshot_has_the_same_colours_with_a_window_as_without(screen, gpu, project):
    def commonest_tint(*options):
        picture = project.folder / "editor.png"
        arguments = ["edit", project.game, "--frames", 3, "--screenshot", picture, *options]
        with screen.launch(sys.executable, "-m", "covey", *map(str, arguments)) as editor:
            assert editor.wait_for_exit() == 0
        with Image.open(picture) as image:
            return max(c for c in image.convert("RGB").getcolors(1 << 20) if c[1][0] != c[1][2])[1]

    assert commonest_tint() == commonest_tint("--headless")
