"""The platformer without a window. Its systems are interpreted, but where a test says otherwise."""

import subprocess
import sys
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from covey import EventReader, Headless, Last, Mode, Name, State, Time, Vec2, With
from covey.demos import platformer
from covey.demos.platformer import autopilot, create_app, summary
from covey.demos.platformer.model import (
    Bat,
    Beetle,
    Cue,
    Ember,
    Game,
    Happened,
    Hero,
    Progress,
    Raft,
)
from covey.demos.platformer.workshop.__main__ import write_assets
from covey.input import InputQueue, Key, PadAxis, PadButton
from covey.physics import CharacterController
from covey.render import Camera2D, screenshot
from covey.replay import record, replay
from covey.scene import load, save
from covey.text import Text
from covey.transform import Transform

ASSETS = Path(platformer.__file__).with_name("assets")
PLAN = (ASSETS.with_name("workshop") / "plan.txt").read_text()
# Keys that were pressed in a window. `covey demo platformer --record FILE` makes another.
RECORDING = Path(__file__).with_suffix(".replay")
START = Vec2(72, 87)


@pytest.fixture(autouse=True)
def save_file(tmp_path, monkeypatch):
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    monkeypatch.setenv("PLATFORMER_SAVE", str(tmp_path / "camp.covey"))
    return tmp_path / "camp.covey"


class Play:
    """The game, with the test in the autopilot's place."""

    def __init__(self, app):
        self.app, self.world, self.cues = app, app.world, []
        self.input = app.world.resource(InputQueue)

        def listen(events: EventReader[Happened]):
            self.cues.extend(event.cue for event in events)

        app.add_systems(Last, listen).set_enabled((autopilot.play, autopilot.play_again), False)

    state = property(lambda self: self.world.resource(State[Game]).current)
    progress = property(lambda self: self.world.resource(Progress))
    place = property(lambda self: self.world.query(Transform, where=With[Hero]).single())
    legs = property(lambda self: self.world.query(CharacterController, where=With[Hero]).single())
    texts = property(lambda self: [text.value for text in self.world.query(Text)])

    def run(self, frames):
        for _ in range(frames):
            self.app.update(1 / 60)

    def run_until(self, condition, most=200):
        for _ in range(most):
            if condition():
                return
            self.run(1)
        pytest.fail(f"It did not happen within {most} frames.")

    def tap(self, button):
        self.input.tap(button)
        self.run(2)

    def put(self, x, y):
        self.place.x, self.place.y, self.legs.velocity = x, y, Vec2()
        self.run(2)

    def leftmost(self, kind):
        return min(self.world.query(Transform, where=With[kind]), key=lambda place: place.x)


@pytest.fixture(scope="module")
def shared():
    with create_app().insert_resource(Headless()) as app:
        yield Play(app), []


@pytest.fixture
def game(shared, monkeypatch):
    """Each test begins from one snapshot, and with no save file in use."""
    game, snapshots = shared
    if not snapshots:
        monkeypatch.delenv("PLATFORMER_SAVE")
        game.run(5)
        snapshots.append(game.world.snapshot())
    game.input.focus(False)  # This lets go of all buttons.
    game.input.focus(True)
    game.run(1)
    game.world.restore(snapshots[0])
    game.cues.clear()
    return game


def test_the_assets_are_what_the_workshop_makes(tmp_path):
    write_assets(tmp_path)
    kept = {path.name for path in ASSETS.iterdir()} - {"prefabs", "level.scene.json"}
    assert {path.name for path in tmp_path.iterdir()} == kept
    for name in kept:
        if name.endswith(".png"):
            with Image.open(tmp_path / name) as made, Image.open(ASSETS / name) as committed:
                assert np.array_equal(made, committed), name
        else:
            assert (tmp_path / name).read_text() == (ASSETS / name).read_text(), name


def test_the_maps_objects_become_entities(game):
    counts = [len(game.world.query(kind)) for kind in (Ember, Beetle, Bat, Raft)]
    assert counts == [sum(map(PLAN.count, marks)) for marks in ("o", "B", "V", "-|")]
    assert game.legs.on_ground
    assert not game.app.ambiguities()


@pytest.mark.parametrize(("frames_held", "lowest", "highest"), [(30, 57, 66), (3, 18, 30)])
def test_a_jump_is_as_high_as_the_button_is_held_long(game, frames_held, lowest, highest):
    """A full one is 325² / (2 * 860) = 61 high."""
    game.input.press(Key.SPACE)
    heights = []
    for frame in range(30):
        if frame == frames_held:
            game.input.release(Key.SPACE)
        game.run(1)
        heights.append(game.place.y - START.y)
    assert lowest < max(heights) < highest


@pytest.mark.parametrize(("frames_late", "jumps"), [(4, 1), (8, 0)])
def test_a_jump_still_works_just_after_a_ledge(game, frames_late, jumps):
    game.put(420, 103.1)
    game.input.move_axis(PadAxis.LEFT_X, 1)
    game.run_until(lambda: game.place.x > 430 and not game.legs.on_ground)
    game.run(frames_late)
    game.tap(PadButton.SOUTH)
    game.tap(PadButton.SOUTH)
    assert game.cues.count(Cue.JUMP) == jumps


@pytest.mark.parametrize(("height", "jumps"), [(15, 1), (55, 0)])
def test_a_jump_just_before_landing_is_kept(game, height, jumps):
    game.put(START.x, START.y + 70)
    game.run_until(lambda: game.place.y < START.y + height)
    game.tap(Key.SPACE)
    game.run(20)
    assert game.cues.count(Cue.JUMP) == jumps


def test_planks_hold_from_above_only(game):
    game.put(504, 103.1)
    game.input.press(Key.SPACE)
    game.run(45)
    assert game.place.y == pytest.approx(144 + 7, abs=0.5)
    game.tap(Key.DOWN)
    game.run(10)
    assert game.place.y < 140


def test_a_beetle_is_squashed_from_above(game):
    beetle = game.leftmost(Beetle)
    game.put(beetle.x - 4, beetle.y + 24)
    game.run_until(lambda: Cue.STOMP in game.cues)
    assert (len(game.world.query(Beetle)), game.progress.hearts) == (PLAN.count("B") - 1, 3)
    assert game.legs.velocity.y > 200


def test_a_beetle_hurts_from_the_side(game):
    beetle = game.leftmost(Beetle)
    game.put(beetle.x - 20, beetle.y + 2)
    game.run_until(lambda: Cue.HURT in game.cues)
    assert game.progress.hearts == 2
    assert game.legs.velocity.x < -100


def test_water_sends_the_hero_back_and_the_last_heart_brings_new_ones(game):
    for hearts in (2, 1, 3):
        game.put(456, 70)
        game.run_until(lambda: game.place.x == START.x)
        assert game.progress.hearts == hearts


def test_the_camera_stays_inside_the_level(game):
    game.put(40, START.y)
    game.run(30)
    camera = game.world.query(Camera2D).single()
    assert camera.screen_to_world(Vec2(0, 0)).x == pytest.approx(0, abs=1e-3)


def test_pausing_and_restarting(game):
    game.put(168, 104)
    assert game.progress.embers == 1
    game.tap(Key.ESCAPE)
    elapsed = game.world.resource(Time).elapsed
    game.run(3)
    assert game.world.resource(Time).elapsed == elapsed
    assert "Paused" in game.texts
    game.tap(Key.ESCAPE)
    game.tap(Key.R)
    assert (game.progress.embers, game.place.x) == (0, START.x)
    assert len(game.world.query(Ember)) == PLAN.count("o")


def test_restarting_ends_the_cut_scene(game):
    game.put(1880, 232)
    game.run(60)
    assert game.state is Game.ENDING
    game.tap(Key.R)
    game.run(120)
    assert (game.state, game.place.x) == (Game.PLAYING, START.x)
    assert Cue.BLAZE not in game.cues


def test_a_headless_run_has_no_save_file(game):
    game.put(936, 152)
    assert Cue.CAMP in game.cues
    game.tap(Key.C)
    assert "There is no saved game. A campfire or F5 makes one." in game.texts


RESUME = """
from covey import Headless
from covey.demos.platformer import autopilot, create_app
from covey.input import InputQueue, Key

app = create_app().insert_resource(Headless())
app.world.resource(InputQueue).tap(Key.C)
app.set_enabled(autopilot.play, False)
for _ in range(31):
    app.update(1 / 60)
print(app.world.checksum())
"""


def test_a_campfire_saves_and_another_process_goes_on_from_there(save_file):
    with create_app().insert_resource(Headless()) as app:
        game = Play(app)
        game.run(2)
        game.put(168, 104)
        game.place.x, game.place.y = 936, 152
        game.run_until(save_file.exists)
        game.run(30)
        assert "Checkpoint" in game.texts
        game.tap(Key.R)
        game.input.tap(Key.C)
        game.run(31)
        assert (game.progress.embers, game.place.x) == (1, 936)
        done = subprocess.run([sys.executable, "-c", RESUME], capture_output=True, text=True)
        assert (done.stdout, done.stderr) == (f"{app.world.checksum()}\n", "")

        save_file.write_bytes(save_file.read_bytes()[:-9])
        game.tap(Key.C)
        game.run(1)
        assert "The saved game could not be loaded" in game.texts


RESUME_ENDING = """
import sys
from tests.demos.test_platformer import Headless, Key, create_app, play_on

with create_app().insert_resource(Headless()) as app:
    print(play_on(app, Key.F9, int(sys.argv[1]), *sys.argv[2:]))
"""


def play_on(app, key, frames, picture=None):
    """Press the key, and then give the checksum of each of some uneven frames."""
    app.world.resource(InputQueue).tap(key)
    app.update(1 / 60)
    checksums = []
    for delta in islice(cycle((1 / 144, 1 / 20, 1 / 60, 1 / 30)), frames):
        app.update(delta)
        checksums.append(app.world.checksum())
    if picture is not None:
        screenshot(app).save(picture)
    return checksums


def resume_in_a_new_process(*arguments):
    command = [sys.executable, "-c", RESUME_ENDING, *map(str, arguments)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def ending():
    """A game that can save, and whose cut-scene has just begun."""
    with create_app().insert_resource(Headless()) as app:
        game = Play(app)
        game.run(2)
        game.place.x, game.place.y = 1880, 232
        game.run_until(lambda: game.state is Game.ENDING)
        yield game


@pytest.mark.parametrize("frames", [10, 100], ids=["as the hero walks", "as the spark flies"])
def test_the_cut_scene_is_saved_and_goes_on_in_a_new_process(ending, frames):
    ending.run(frames)
    assert Cue.BLAZE not in ending.cues
    checksums = play_on(ending.app, Key.F5, 260)
    assert ending.state is Game.FINISHED
    done = resume_in_a_new_process(260)
    assert (done.stdout, done.stderr) == (f"{checksums}\n", "")


def test_the_first_picture_of_a_resumed_cut_scene_is_the_originals(gpu, ending, tmp_path):
    ending.run_until(lambda: Cue.BLAZE in ending.cues, most=400)
    ending.run(20)
    play_on(ending.app, Key.F5, 1, tmp_path / "original.png")
    resume_in_a_new_process(1, tmp_path / "resumed.png")
    with Image.open(tmp_path / "original.png") as one, Image.open(tmp_path / "resumed.png") as two:
        assert np.array_equal(one, two)
        assert min(one.getpixel((829, 285))[:2]) > 220  # The heart of the blaze


def test_an_editor_sees_the_level_at_rest(gpu, tmp_path):
    with create_app().insert_resource(Headless()) as app:
        app.mode = Mode.EDIT
        game = Play(app)
        game.run(3)
        first = screenshot(app).pixels
        game.input.press(Key.RIGHT)
        game.run(20)
        assert np.array_equal(screenshot(app).pixels, first)
        assert first[453, 216, :3].tolist() == [0x62, 0xE0, 0xDC]  # The scarf
        assert first[640, 10, :3].tolist() == [0x1F, 0x17, 0x2E]  # Deep ground

        names = Counter(name.value for name in app.world.query(Name))
        assert {"map", "camera", "daylight", "hero", "cave campfire", "beacon"} <= set(names)
        save(app.world, tmp_path / "edited.json")
        load(app.world, tmp_path / "edited.json", replace=True)
        game.run(3)
        assert Counter(name.value for name in app.world.query(Name)) == names
        assert np.array_equal(screenshot(app).pixels, first)


def test_a_recorded_run_reaches_the_end(save_file):
    with create_app() as app:
        game = Play(app)
        replay(app, RECORDING, check=False)
        progress, cues = game.progress, Counter(game.cues)
        assert game.state is Game.FINISHED
        assert (cues[Cue.CAMP], cues[Cue.BLAZE]) == (2, 1)
        assert progress.stomps == cues[Cue.STOMP] >= 1
        assert progress.embers == PLAN.count("o") - len(game.world.query(Ember)) >= 8
        assert any(text.startswith(f"{progress.embers} embers in") for text in game.texts)
    assert not save_file.exists()


def test_it_plays_itself_to_the_end_and_then_again():
    with create_app().insert_resource(Headless()) as app:
        for _ in range(1800):
            app.update(1 / 60)
        assert summary(app.world).startswith("beacon: lit\n")
        app.world.resource(InputQueue).tap(PadButton.SOUTH)
        for _ in range(3):
            app.update(1 / 60)
        assert summary(app.world).startswith("beacon: not lit\nembers: 0\n")


def test_a_fresh_recording_replays_compiled_on_one_and_two_threads(tmp_path, monkeypatch):
    path = tmp_path / "fresh.replay"
    with create_app().insert_resource(Headless()) as app, record(app, path, checksum_every=20):
        for _ in range(160):
            app.update(1 / 30)
        expected = app.world.checksum()
    monkeypatch.delenv("COVEY_INTERPRET")
    for threads in (1, 2):
        with create_app() as app:
            app._set_threads(threads)
            replay(app, path)
            assert app.world.checksum() == expected
