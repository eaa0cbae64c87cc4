import subprocess
import sys
from pathlib import Path

import pytest

import covey
from covey import App
from covey.assets import AssetPlugin, AssetServer

ENGINE = Path(covey.__file__).parent
GAME = """
from covey import App, Headless, Res, Update
from covey.assets import Assets, AssetServer
from covey.audio import AudioPlugin

class TextLoader:
    kind, extensions = str, ("txt",)

    def load(self, data, context):
        return data.decode()

def create_app():
    app = App().add_plugins(AudioPlugin()).insert_resource(Headless())
    text = app.world.resource(AssetServer).add_loader(TextLoader()).load("é 1.txt")

    def show(texts: Res[Assets[str]]):
        print(texts.get(text))

    return app.add_systems(Update, show)

if __name__ == "__main__":
    create_app().update()
"""
TEST = """
from game import create_app

def test_it():
    create_app().update()
"""


def folder_of(names, plugin):
    exec("app = App().add_plugins(plugin)", names := {"App": App, "plugin": plugin, **names})
    return names["app"].world.resource(AssetServer)._catalogue.files.folder


def test_paths_are_relative_to_the_file_that_adds_the_plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main = {"__file__": str(tmp_path / "mine" / "main.py")}
    assert folder_of(main, AssetPlugin()) == tmp_path / "mine"
    assert folder_of(main, AssetPlugin("art")) == tmp_path / "mine" / "art"
    assert folder_of({}, AssetPlugin("art")) == tmp_path / "art"
    assert folder_of({"__file__": "<stdin>"}, AssetPlugin()) == tmp_path


def test_demos_count_as_games_and_the_rest_of_the_engine_does_not():
    demo = {"__file__": str(ENGINE / "demos" / "boids.py")}
    assert folder_of(demo, AssetPlugin()) == (ENGINE / "demos").resolve()
    plugin = {"__file__": str(ENGINE / "sprite" / "plugin.py")}
    assert folder_of(plugin, AssetPlugin()) == Path(__file__).resolve().parent


def plugin_in(file):
    names = {"AssetPlugin": AssetPlugin, "__file__": str(file)}
    return eval("lambda app: app.add_plugins(AssetPlugin())", names)


def test_a_plugin_of_the_engine_or_of_a_library_is_not_the_game(tmp_path):
    library = tmp_path / "site-packages" / "fog" / "plugin.py"
    for game in (tmp_path / "mine", tmp_path / "site-packages" / "mine"):
        main = {"__file__": str(game / "main.py")}
        assert folder_of(main, plugin_in(ENGINE / "defaults.py")) == game
        assert folder_of(main, plugin_in(library)) == game


def test_a_test_may_add_a_plugin_of_the_game(tmp_path):
    test = {"__file__": str(tmp_path / "tests" / "test_game.py")}
    assert folder_of(test, plugin_in(tmp_path / "game.py")) == tmp_path


def test_an_app_of_the_command_line_has_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert folder_of({"__file__": str(ENGINE / "cli" / "commands.py")}, AssetPlugin()) == tmp_path


@pytest.mark.parametrize(
    "arguments",
    [
        ["mine/game.py"],
        ["-m", "mine.game"],
        ["-m", "covey", "run", "mine/game.py", "--headless", "--frames", "1"],
        ["-m", "pytest", "-qs", "-o", "pythonpath=..", "mine/tests/test_game.py"],
    ],
)
def test_a_game_finds_its_files_however_it_is_started(tmp_path, arguments):
    tests = tmp_path / "mine" / "tests"
    tests.mkdir(parents=True)
    (tests / "pytest.ini").touch()
    (tests / "test_game.py").write_text(TEST)
    (tests.parent / "game.py").write_text(GAME, "utf-8")
    for folder in (tmp_path, tests, tests.parent):
        (folder / "é 1.txt").write_text(f"in {folder.name}")
    command = [sys.executable, *arguments]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout.splitlines()[:1]) == (0, ["in mine"]), result
