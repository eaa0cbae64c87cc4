"""The real editor, offscreen, with injected input."""

import contextlib
import json
import sys
from unittest import mock

import pytest

from covey.cli.editing import game_at
from covey.editor.editor import Editor
from covey.input import Key, MouseButton
from covey.render.renderer import Renderer

GAME = """
from enum import Enum, Flag

from covey import *
from covey.input import Key, Keyboard
from covey.scene import ScenePlugin
from covey.sprite import Rectangle
from covey.transform import Transform


class Mood(Enum):
    CALM = 0
    ANGRY = 1


class Ways(Flag):
    WALK = 1
    FLY = 2


class Mover(Component, category="Test"):
    speed: float = field(default=60.0, range=(0, 100), tooltip="A second.")
    lives: u8 = 3
    mood: Mood = Mood.CALM
    ways: Ways = Ways.WALK
    target: Entity | None = None
    friends: list[Entity] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    rest: Timer = field(default_factory=lambda: Timer(2.0))


class Wind(Resource):
    push: float = 0.0


def move(time: Res[Time], wind: Res[Wind], movers: Query[tuple[Mover, Mut[Transform]]]):
    for mover, place in movers:
        place.x += mover.speed * time.delta
        place.y += wind.push


def start(commands: Commands):
    commands.spawn(Name("spawned"), Transform(y=-200), Rectangle())


app = App(threads=1).add_plugins(DefaultPlugins(ScenePlugin("level.json")))
app.insert_resource(Wind()).add_systems(Startup, start).add_systems(Update, move)
"""

LEVEL = [
    {"id": "box", "Transform": {"x": -200}, "Rectangle": {}, "Mover": {"target": "ship/gun"}},
    {"id": "lid", "ChildOf": {"parent": "box"}, "Transform": {"y": 80}, "Circle": {"radius": 20}},
    {"id": "ship", "prefab": "ship.json", "Transform": {"x": 200}},
    {"Name": {"value": "fan"}, "Mover": {"friends": ["box", "ship"], "words": ["box"]}},
]
SHIP = [
    {"id": "hull", "Rectangle": {"size": [120, 40]}},
    {"id": "gun", "ChildOf": {"parent": "hull"}, "Transform": {"y": 60}, "Circle": {"radius": 15}},
]


def _only_size_the_picture(renderer, world):
    canvas, renderer._extracted_for = renderer._extracted_for, None
    canvas.acquire(renderer.frame._screen)


class Driver:
    """Does what a person would. A widget is found by the name that it was marked with."""

    def __init__(self, editor, size=(1280, 800), scale=1.0):
        from covey.editor.display import Display
        from covey.editor.panel import places
        from covey.editor.workbench import Workbench

        self.editor, self.places = editor, places
        self.workbench = Workbench(editor, Display(*size, scale))
        self.input = self.workbench.display.input
        self.frames(4)

    def frames(self, count=1):
        """No pixels are filled, as that is slow without a GPU."""
        for _ in range(count):
            self.editor.advance()
            with mock.patch.object(Renderer, "draw", _only_size_the_picture):
                self.workbench.lay_out()

    def screenshot(self):
        self.workbench.lay_out()
        return self.workbench.screenshot()

    def middle_of(self, target):
        if not isinstance(target, str):
            return tuple(target)
        assert target in self.places, f"{target} is not among {sorted(self.places)}"
        left, top, right, bottom = self.places[target]
        return (left + right) / 2, (top + bottom) / 2

    def pixel_of(self, x, y, z=0):
        """Where the viewport shows a point of the world."""
        return tuple(self.workbench.viewport.mappings.world.pixels((x, y, z)).tolist())

    def hover(self, target):
        self.input.move_cursor(*self.middle_of(target))
        self.frames(2)

    def click(self, target, button=MouseButton.LEFT):
        self.hover(target)
        self.input.tap(button)
        self.frames(4)

    def drag(self, start, end, button=MouseButton.LEFT):
        (x, y), (to_x, to_y) = self.middle_of(start), self.middle_of(end)
        self.hover(start)
        self.input.press(button)
        self.frames()
        for share in (0.5, 1):
            self.hover((x + (to_x - x) * share, y + (to_y - y) * share))
        self.input.release(button)
        self.frames(2)

    def key(self, *chord):
        for each in chord:
            self.input.press(each)
        self.frames()
        for each in reversed(chord):
            self.input.release(each)
        self.frames(3)

    def control(self, key):
        self.key(Key.LEFT_CONTROL, key)

    def type(self, text):
        self.input.type_text(text)
        self.frames(2)

    def fill(self, target, text):
        self.click(target)
        self.control(Key.A)
        self.type(text)
        self.key(Key.ENTER)


class Project:
    """A small game in a folder of its own."""

    def __init__(self, folder, cleanup):
        self.folder, self._cleanup = folder, cleanup
        self.game, self.level = folder / "game.py", folder / "level.json"
        self.game.write_text(GAME)
        self.write("level.json", LEVEL)
        self.write("ship.json", SHIP)

    def write(self, name, entities, **head):
        (self.folder / name).write_text(
            json.dumps({"covey_scene": 1, **head, "entities": entities})
        )

    def change_code(self, old, new):
        text = self.game.read_text()
        assert old in text
        self.game.write_text(text.replace(old, new))

    def saved(self, path=None):
        """The file's entries, by their ids."""
        return {e["id"]: e for e in json.loads((path or self.level).read_text())["entities"]}

    def editor(self, scene="level.json"):
        editor = Editor(
            game_at(self.game), scene and self.folder / scene, headless=True, autosaves=True
        )
        self._cleanup.callback(editor.close)
        return editor

    def driver(self, game=None, **display):
        scene = None if game else self.level
        editor = Editor(game_at(game or self.game), scene, headless=True, autosaves=True)
        driver = Driver(editor, **display)
        self._cleanup.callback(driver.workbench.close)
        return driver


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """It stands for the user's state folder, here and in the editors that a test starts."""
    home = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(home))
    monkeypatch.setattr("platformdirs.user_state_path", lambda name, **_: home / name)
    return home / "covey"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "argv", sys.argv[:])
    monkeypatch.setattr("covey.reloading.saved_files.POLL_SECONDS", 0)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(sys.modules.pop, "game", None)
        yield Project(tmp_path, cleanup)


@pytest.fixture
def driver(gpu, project):
    return project.driver()
