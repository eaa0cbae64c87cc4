"""`covey edit`, headless and in a window."""

import importlib.util
import os
import signal
import sys
from pathlib import Path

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


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_signal_leaves_unsaved_work_in_a_file(gpu, project, monkeypatch, is_writable):
    def replace(source, target, replace=os.replace):
        if Path(target).parent == project.folder and not is_writable:
            raise PermissionError("Read-only file system")
        replace(source, target)

    def frame(workbench):
        workbench.editor.edits.create("precious", Vec3())
        assert callable(signal.getsignal(signal.SIGTERM))
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("covey.editor.workbench.Workbench.frame", frame)
    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr("tempfile.tempdir", str(project.folder))
    original = project.level.read_bytes()
    assert "unsaved-1.level.json" in edit(project.game).output
    (rescued,) = project.folder.rglob("unsaved-1.level.json")
    assert (rescued.parent == project.folder) == is_writable
    assert "precious" in project.saved(rescued)
    assert project.level.read_bytes() == original


def test_in_a_real_window(screen, gpu, project):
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
        screen.xdotool("key", "ctrl+s")
        editor.wait_until(lambda: "box 2" in project.level.read_text(), "the save")
        assert "Traceback" not in editor.output
