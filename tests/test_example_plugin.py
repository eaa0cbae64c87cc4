"""The example plugin works from outside the engine, and its chapter shows the same code."""

import ast
import math
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from covey import App, ChildOf, Color, DefaultPlugins, Vec2, Vec3
from covey.render import screenshot
from covey.scene import load, save
from covey.transform import Transform
from covey.window import WindowPlugin

from . import boundaries

ROOT = Path(__file__).resolve().parent.parent
PROJECT = ROOT / "examples" / "trails_plugin"
PLUGIN = PROJECT / "src" / "covey_trails" / "__init__.py"
DEMO = PROJECT / "demo.py"
CHAPTER = ROOT / "docs" / "plugins" / "writing-a-plugin.md"


def read(file):
    return file.read_text(encoding="utf-8")


@pytest.fixture
def plugin(monkeypatch):
    """The package, imported afresh so that its lazy system has not been compiled."""
    monkeypatch.syspath_prepend(PROJECT / "src")
    yield __import__("covey_trails")
    del sys.modules["covey_trails"]


def play(app, frames):
    for _ in range(frames):
        app.update(1 / 20)
    return app.world.checksum(), screenshot(app).pixels.tobytes()


def move(app, entity, *xs):
    for x in xs:
        app.world.get(entity, Transform).x = x
        app.update(0.125)


@pytest.mark.parametrize("scale", [Vec3(1, 1, 1), Vec3(-3, 0.5, 1)], ids=["plain", "stretched"])
def test_dots_stay_where_they_were_laid_and_fade(plugin, gpu, scale):
    window = WindowPlugin(width=100, height=40)
    with App().add_plugins(DefaultPlugins(window), plugin.TrailsPlugin()) as app:
        trail = plugin.Trail(Color.RED, spacing=30)
        ship = app.world.spawn(trail, Transform(scale=scale, angle=1))

        def redness():
            row = screenshot(app).pixels[20].astype(int)
            return row[:, 0] - row[0, 0]

        move(app, ship, -40, 0, 40)
        red = redness()
        assert red[70] > red[40] > 100
        assert not red[:32].any() and not red[48:62].any() and not red[78:].any()
        move(app, ship, *[40] * 8)
        assert not redness().any()


def test_a_load_and_a_restore_go_on_alike(lazy_mode, plugin, gpu, tmp_path):
    first, second = (runpy.run_path(str(DEMO))["app"] for _ in range(2))
    with first, second:
        shown = play(first, 20)
        snapshot = first.world.snapshot()
        save(first.world, tmp_path / "demo.covey")
        expected = play(first, 8)  # The meteor's trail is cut in these frames.
        assert expected[1] != shown[1]

        first.world.restore(snapshot)
        assert play(first, 0) == shown
        assert play(first, 8) == expected
        load(second.world, tmp_path / "demo.covey", replace=True)
        assert play(second, 8) == expected


def test_the_parameter_cuts_and_finds_trails(plugin, mode, capsys):
    Trails = plugin.Trails
    with App().add_plugins(plugin.TrailsPlugin()) as app:
        ship = app.world.spawn(Transform())
        exhaust = app.world.spawn(plugin.Trail(), ChildOf(ship))

        @mode
        def cut(trails: Trails):
            trails.cut(ship)

        @mode
        def find(trails: Trails):
            print(trails.at(Vec2(10, 0)), trails.at(Vec2(60, 0)))

        move(app, ship, 0, 20)
        app.world.run_system(cut)
        move(app, ship, 100, 120)
        app.world.run_system(find)
        assert capsys.readouterr().out == f"{exhaust} None\n"


@pytest.mark.parametrize("stray", [1e30, math.inf, math.nan])
def test_a_stray_position_starts_a_new_line(plugin, stray):
    with App().add_plugins(plugin.TrailsPlugin()) as app:
        ship = app.world.spawn(plugin.Trail())
        move(app, ship, 0, stray, 0, 4)
        assert [dot.x for dot in app.world.get(ship, plugin.Trail).dots] == [2, 4]


@pytest.mark.parametrize("file", [PLUGIN, DEMO], ids=["plugin", "demo"])
def test_it_uses_only_exported_names(file):
    for find in (boundaries.private_imports, boundaries.private_attributes):
        assert list(find(ast.parse(read(file)), "covey_trails")) == []


def test_it_passes_strict_type_checking():
    command = [sys.executable, "-m", "mypy", "--strict", str(PLUGIN), str(DEMO)]
    environment = os.environ | {"MYPYPATH": str(PROJECT / "src")}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def imports_and_code(source):
    """Returns the imported names, and the lines of all else but the docstring and `__all__`."""
    names, lines = set(), source.splitlines()
    for node in ast.parse(source).body:
        is_import = isinstance(node, ast.Import | ast.ImportFrom)
        if is_import:
            names |= {(getattr(node, "module", None), each.name) for each in node.names}
        if is_import or isinstance(node, ast.Expr) or ast.unparse(node).startswith("__all__"):
            lines[node.lineno - 1 : node.end_lineno] = [""] * (node.end_lineno - node.lineno + 1)
    return names, [line for line in lines if line]


def test_the_chapter_shows_the_whole_package():
    building, packaging = read(CHAPTER).split("\n## Packaging\n")
    blocks = re.findall(r"^```python\n(.*?)^```$", building, re.MULTILINE | re.DOTALL)
    shown = "\n".join(block for block in blocks if "print(" not in block)
    assert imports_and_code(shown) == imports_and_code(read(PLUGIN))
    assert f"```text\n{read(PROJECT / 'pyproject.toml')}```" in packaging
