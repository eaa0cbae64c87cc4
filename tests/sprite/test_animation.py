import copy
import gc
import json
import math
import random
import weakref
from fractions import Fraction

import pytest

from covey import (
    App,
    Changed,
    Component,
    Entity,
    EventReader,
    Last,
    Mode,
    Mut,
    Query,
    Time,
    Update,
)
from covey.assets import AssetPlugin, Assets, AssetServer, MemorySource
from covey.assets.server import CHECK_FRAMES
from covey.render.image import Image
from covey.render.image_loader import ImageLoader
from covey.sprite.animation import Animation, AnimationFinished, add_animation
from covey.sprite.components import Sprite
from covey.sprite.sheet import Frame, SpriteSheet


class Game:
    def __init__(self, folder):
        self.app = App().add_plugins(AssetPlugin(folder, watch=False))
        add_animation(self.app)
        self.world, self.files = self.app.world, MemorySource()
        self.server = self.world.resource(AssetServer).add_loader(ImageLoader())
        self.server.add_source("mem", self.files)
        self.sheets = self.world.resource(Assets[SpriteSheet])
        self.image = self.world.resource(Assets[Image]).add(Image.blank(1, 1))
        self.walk = self.sheets.add(self.sheet(0.1, 0.2, 0.1))
        self.finished = []

        def listen(events: EventReader[AnimationFinished]):
            self.finished.extend(event.entity for event in events)

        self.app.add_systems(Last, listen)

    def sheet(self, *seconds):
        return SpriteSheet(Frame(self.image, 0, 0, 1, 1, seconds=each) for each in seconds)

    def spawn(self, sheet=None, **settings):
        self.entity = self.world.spawn(Sprite(sheet or self.walk), Animation(**settings))
        return self.entity

    @property
    def animation(self):
        return self.world.get(self.entity, Animation)

    @property
    def sprite(self):
        return self.world.get(self.entity, Sprite)

    def play(self, count, delta=0.05):
        """The frame after each update, followed by a full stop if it finished then."""
        shown = ""
        for _ in range(count):
            before = len(self.finished)
            self.app.update(delta)
            shown += str(self.sprite.frame) + "." * (len(self.finished) - before)
        return shown


@pytest.fixture
def game(tmp_path):
    game = Game(tmp_path)
    yield game
    game.app.close()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "001111220011"),
        ({"speed": 2}, "011201120112"),
        ({"speed": 0.5}, "000011111111"),
        ({"speed": 18}, "011201120112"),
        ({"speed": -1}, "221111002211"),
        ({"speed": 0}, "000000000000"),
        ({"time": 0.25}, "122001111220"),
        ({"time": 4.25}, "122001111220"),
        ({"time": -0.15}, "122001111220"),
        ({"time": 0.15, "speed": -1}, "100221111002"),
        ({"time": 0.15, "paused": True}, "111111111111"),
        ({"looping": False}, "001111222.222"),
        ({"looping": False, "speed": -1}, "221111000.000"),
        ({"looping": False, "speed": 100}, "02.2222222222"),
        ({"looping": False, "time": 9}, "22.2222222222"),
        ({"looping": False, "speed": math.inf}, "02.2222222222"),
        ({"looping": False, "speed": -math.inf}, "20.0000000000"),
        ({"looping": False, "speed": math.nan}, "000000000000"),
        ({"speed": math.inf, "time": 0.15}, "111111111111"),
        ({"speed": math.nan, "time": 0.15}, "111111111111"),
        ({"time": math.nan}, "001111220011"),
        ({"time": math.inf}, "001111220011"),
    ],
    ids=str,
)
def test_frames_of_100_200_and_100_ms_every_50_ms(game, settings, expected):
    entity = game.spawn(**settings)
    assert game.play(12) == expected
    assert game.finished == [entity] * ("." in expected)
    assert game.animation.done == ("." in expected)
    assert 0 <= game.animation.time <= 0.4 + 1e-12


@pytest.mark.parametrize("speed", [1, -1])
def test_at_60_hz_each_tenth_of_a_second_is_six_frames_for_minutes(game, speed):
    game.spawn(game.sheets.add(SpriteSheet.from_grid(game.image, 1, 3)), speed=speed)
    assert game.play(18 * 400, 1 / 60) == "000000111111222222"[::speed] * 400


def test_a_frame_of_no_length_is_passed_over(game):
    game.spawn(game.sheets.add(game.sheet(0, 0.1, 0, 0.1)))
    assert game.play(6) == "113311"


@pytest.mark.parametrize(("looping", "expected"), [(True, "000"), (False, "00.0")])
def test_a_sheet_of_no_length(game, looping, expected):
    game.spawn(game.sheets.add(game.sheet(0)), looping=looping)
    assert game.play(3) == expected


def test_a_pause_holds_it_and_a_frame_set_meanwhile_stays(game):
    game.spawn()
    assert game.play(3) == "001"
    game.animation.paused = True
    game.sprite.frame = 2
    assert game.play(3) == "222"
    game.animation.time = 0.05
    assert game.play(2) == "00"
    game.animation.paused = False
    assert game.play(5) == "11112"


def test_it_follows_game_time(game):
    game.spawn()
    game.world.resource(Time).scale = 2
    assert game.play(3) == "011"
    game.world.resource(Time).paused = True
    assert game.play(3) == "111"


@pytest.mark.parametrize(("mode", "expected"), [(Mode.EDIT, "000"), (Mode.PREVIEW, "001")])
def test_it_plays_in_a_preview_but_not_in_an_editor(game, mode, expected):
    game.spawn()
    game.app.mode = mode
    assert game.play(3) == expected


def test_a_door_opens_and_then_closes(game):
    game.spawn(looping=False)
    assert game.play(6, 0.1) == "01122.2"
    game.animation.speed = -1
    assert game.play(1, 0.1) == "1"
    assert not game.animation.done
    assert game.play(4, 0.1) == "100.0"


@pytest.mark.parametrize(("speed", "expected"), [(1, "01122."), (-1, "21100.")])
def test_restart_plays_it_again(game, speed, expected, mode):
    @mode
    def again(animations: Query[Mut[Animation]]):
        for animation in animations:
            if animation.done:
                animation.restart()

    game.spawn(looping=False, speed=speed)
    game.app.add_systems(Update, again)
    assert game.play(15, 0.1) == expected * 3


def test_another_sheet_starts_from_its_beginning_and_the_same_one_carries_on(game):
    game.spawn(looping=False)
    assert game.play(3, 0.1) == "011"
    game.sprite.image = game.walk
    assert game.play(2, 0.1) == "22."
    game.sprite.image = game.sheets.add(game.sheet(0.2, 0.2))
    assert game.play(5, 0.1) == "00111."


def test_without_a_sheet_it_rests_on_frame_0(game):
    for image in (game.image, None, game.server.load("mem://gone.json")):
        game.spawn()
        assert game.play(3) == "001"
        game.sprite.image, game.animation.looping = image, False
        assert game.play(10) == "0" * 10
        game.sprite.image = game.walk
        assert game.play(3) == "001"
        game.world.despawn(game.entity)


def test_it_waits_for_its_file_and_follows_reloads(game):
    def save(*durations):
        area = {"x": 0, "y": 0, "w": 1, "h": 1}
        frames = [{"frame": area, "duration": each} for each in durations]
        game.files.write("hero.json", json.dumps({"frames": frames}))
        game.server.wait()

    game.spawn(game.server.load("mem://hero.json"))
    assert game.play(3) == "000"
    save(50, 50, 50, 50)
    assert game.play(3) == "012"
    save(100, 100)
    assert game.play(3) == "100"
    save(50, "slow")
    assert game.play(2) == "11"
    save(10)
    assert game.play(2) == "00"


@pytest.mark.parametrize(("seconds", "expected"), [((0.1,), "00"), ((0.2,) * 4, "33")])
def test_a_reload_does_not_set_a_finished_one_going(game, seconds, expected):
    game.spawn(looping=False)
    assert game.play(3, 0.2) == "012."
    game.sheets.replace(game.walk, game.sheet(*seconds))
    assert game.play(2) == expected
    assert game.animation.done


def test_only_what_differs_is_stamped(lazy_mode, game):
    sprites, animations = [], []

    def watch(a: Query[Entity, Changed[Sprite]], b: Query[Entity, Changed[Animation]]):
        sprites.append(len(list(a)))
        animations.append(len(list(b)))

    game.spawn(paused=True)
    game.spawn(speed=math.nan)
    game.spawn(game.image)
    game.spawn(looping=False)
    game.app.add_systems(Last, watch)
    assert game.play(11) == "001111222.22"
    assert sprites == [4, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0]
    assert animations == [4, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize("elapsed", [0, 3, 10])
def test_all_its_state_is_in_the_components(game, tmp_path, elapsed):
    game.spawn(looping=False)
    game.play(elapsed)
    other = Game(tmp_path)
    other.entity = other.world.spawn(copy.copy(game.sprite), copy.copy(game.animation))
    assert other.play(10) == game.play(10)
    other.app.close()


def test_a_kernel_lets_go_of_a_sheet_once_nothing_plays(lazy_mode, game):
    sheet = game.sheet(0.1)
    is_held = weakref.ref(sheet)
    game.spawn(game.sheets.add(sheet))
    del sheet
    game.play(2)
    game.world.despawn(game.entity)
    for _ in range(4 * CHECK_FRAMES):
        game.app.update(0.05)
    gc.collect()
    assert is_held() is None


def test_it_brings_a_sprite_and_has_no_ambiguities(game):
    game.entity = game.world.spawn(Animation())
    assert game.play(2) == "00"
    assert game.app.ambiguities() == []


def test_a_crowd_over_many_sheets_and_tables_matches_exact_arithmetic(lazy_mode, game, storage):
    class Marked(Component, storage=storage):
        pass

    chance, crowd = random.Random(0), []
    for number in range(1500):  # More sheets than the kernel's cache has slots.
        lengths = [chance.randint(1, 9) for _ in range(chance.randint(1, 12))]
        speed = chance.choice([1, 2, -3, Fraction(1, 2)])
        sheet = game.sheets.add(game.sheet(*(each / 100 for each in lengths)))
        entity = game.spawn(sheet, speed=float(speed))
        if number % 3:
            game.world.insert(entity, Marked())
        hundredths = [frame for frame, each in enumerate(lengths) for _ in range(each)]
        crowd.append((entity, abs(speed), hundredths[:: 1 if speed > 0 else -1]))
    for step in range(20):
        game.app.update(0.03)
        for entity, speed, hundredths in crowd:
            expected = hundredths[int(3 * step * speed) % len(hundredths)]
            assert game.world.get(entity, Sprite).frame == expected


def tagged(game, count=3, **tag):
    frames = [{"frame": {"x": 0, "y": 0, "w": 1, "h": 1}, "duration": 50}] * count
    meta = {"frameTags": [{"name": "a", "from": 0, "to": count - 1, **tag}]}
    game.files.write("hero.json", json.dumps({"frames": frames, "meta": meta}))
    sheet = game.server.load("mem://hero.json#a", SpriteSheet)
    game.server.wait()
    return sheet


# The frames of a ping-pong over three pictures are 0, 1, 2, and 3 for the second one again.
@pytest.mark.parametrize(
    ("tag", "settings", "expected"),
    [
        ({"repeat": "1"}, {}, "0122.22222"),
        ({"repeat": "2"}, {}, "0120122.22"),
        ({"repeat": "2"}, {"looping": False}, "0120122.22"),
        ({"repeat": "2"}, {"speed": -1}, "2102100.00"),
        ({"repeat": "0"}, {}, "012012012"),
        ({"repeat": "3", "count": 1, "direction": "pingpong"}, {}, "0000.00000"),
        ({"direction": "pingpong"}, {}, "012301230"),
        ({"direction": "pingpong"}, {"looping": False}, "012300.000"),
        ({"direction": "pingpong"}, {"looping": False, "speed": -1}, "032100.000"),
        ({"direction": "pingpong", "count": 2}, {"looping": False}, "0100.00000"),
        ({"direction": "pingpong", "repeat": "1"}, {}, "0122.22222"),
        ({"direction": "pingpong", "repeat": "2"}, {}, "012300.000"),
        ({"direction": "pingpong_reverse", "repeat": "3"}, {}, "01230122.2"),
    ],
)
def test_a_tag_repeats_and_ends_as_in_aseprite(game, tag, settings, expected):
    game.spawn(tagged(game, **tag), **settings)
    assert game.play(9) == expected


def test_a_rewind_returns_to_the_same_repeat(game):
    game.spawn(tagged(game, repeat="2"))
    game.play(4)
    before = game.world.snapshot()
    assert game.play(4) == "122.2"
    game.world.restore(before)
    assert game.play(4) == "122.2"


def test_a_ping_pong_that_stops_looping_comes_home(game):
    game.spawn(tagged(game, direction="pingpong"))
    assert game.play(6) == "012301"
    game.animation.looping = False
    assert game.play(5) == "2300.0"
