"""Breakout without a window. The rules are interpreted here, and the last tests compile them."""

import math
import subprocess
import sys

import numpy as np
import pytest

from covey import App, Entity, EventReader, Headless, Last, State, Vec2, With, Without
from covey.audio import Audio
from covey.demos.breakout import autopilot, create_app, summary
from covey.demos.breakout.effects import Particle
from covey.demos.breakout.levels import LEVELS
from covey.demos.breakout.model import (
    Ball,
    Brick,
    Game,
    Hit,
    Impact,
    PlayerControlled,
    Position,
    Score,
    Size,
    Velocity,
)
from covey.demos.breakout.rules import TOP_SPEED
from covey.input import InputQueue, Key, MouseButton, PadAxis, PadButton
from covey.render import Camera2D, screenshot
from covey.text import Text
from covey.transform import GlobalTransform
from covey.ui import Button
from covey.window import Window


class Table:
    """The game, with the test in the autopilot's place."""

    def __init__(self, is_headless=True):
        self.app = create_app().insert_resource(Headless()) if is_headless else create_app()
        self.app.set_enabled((autopilot.steer, autopilot.press_buttons), False)
        self.world = self.app.world
        self.input = self.world.resource(InputQueue)
        self.score = self.world.resource(Score)
        self.hits = []

        def note_hits(impacts: EventReader[Impact]):
            self.hits.extend(impact.hit for impact in impacts)

        self.app.add_systems(Last, note_hits)
        self.run(2)

    state = property(lambda self: self.world.resource(State[Game]).current)
    ball = property(lambda self: self.world.query(Ball).single())
    place = property(lambda self: self.world.query(Position, where=With[Ball]).single())
    velocity = property(lambda self: self.world.query(Velocity).single())
    paddle = property(
        lambda self: self.world.query(Position, where=With[PlayerControlled]).single()
    )
    bricks = property(lambda self: list(self.world.query(Entity, where=With[Brick])))
    texts = property(lambda self: [text.value for text in self.world.query(Text)])

    def run(self, frames, delta=1 / 60):
        for _ in range(frames):
            self.app.update(delta)

    def tap(self, *buttons):
        for button in buttons:
            self.input.tap(button)
            self.run(3)

    def point_at(self, x, y):
        self.input.move_cursor(*self.world.query(Camera2D).single().world_to_screen(Vec2(x, y)))

    def click(self, label):
        buttons = self.world.query(Text, GlobalTransform, where=With[Button])
        (place,) = [place for text, place in buttons if text.value == label]
        self.point_at(place.x, place.y)
        self.tap(MouseButton.LEFT)

    def throw(self, place, velocity):
        self.ball.held = False
        self.place.x, self.place.y = place
        self.velocity.x, self.velocity.y = velocity

    def clear_level(self):
        for brick in self.bricks:
            self.world.despawn(brick)
        self.run(3)

    def drop_ball(self):
        self.throw((300, -355), (0, -800))
        self.run(3)


@pytest.fixture
def menu(monkeypatch):
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    return Table()


@pytest.fixture
def game(menu):
    menu.tap(Key.ENTER)
    return menu


def test_the_level_has_a_paddle_a_ball_and_forty_bricks(game):
    query = game.world.query
    assert len(query(Position, Size)) == 42
    assert len(query(Position, Size, where=Without[Velocity])) == 41
    assert len(query(Position, Velocity)) == len(query(PlayerControlled)) == 1
    assert len(query(Brick)) == 40


def test_every_order_that_matters_is_stated():
    assert create_app().ambiguities() == []


@pytest.mark.parametrize("button", [Key.SPACE, PadButton.SOUTH])
@pytest.mark.parametrize("rate", [30, 1000])
def test_the_press_that_starts_the_game_does_not_also_serve(menu, button, rate):
    menu.input.tap(button)
    menu.run(20, 1 / rate)
    assert menu.state is Game.PLAYING
    assert menu.ball.held
    menu.tap(button)
    assert menu.velocity.y > 0
    assert menu.place.y > -253


def test_the_menu_can_be_clicked(menu):
    menu.click("Play")
    assert menu.state is Game.PLAYING
    assert len(menu.world.query(Button)) == 0


def test_quit_ends_the_run(menu):
    menu.tap(Key.DOWN, Key.ENTER)
    assert menu.app.exit_code == 0


@pytest.mark.parametrize(
    ("button", "side"),
    [(Key.LEFT, -1), (Key.A, -1), (Key.RIGHT, 1), (Key.D, 1), (PadButton.DPAD_RIGHT, 1)],
)
def test_the_paddle_carries_the_ball_as_far_as_the_wall(game, button, side):
    game.input.press(button)
    game.run(35)
    assert game.paddle.x == game.place.x == side * (400 - 62)


def test_a_stick_that_is_pushed_less_moves_the_paddle_less(game):
    game.input.move_axis(PadAxis.LEFT_X, 0.4)
    game.run(35)
    assert 50 < game.paddle.x < 200


def test_the_paddle_follows_the_mouse_in_a_window_of_any_size(game):
    game.input.resize(1760, 1600)  # That is twice the view's width, so a unit is two pixels.
    game.input.move_cursor(880, 100)
    game.run(1)
    game.input.move_cursor(880 - 300, 100)
    game.run(2)
    assert game.paddle.x == pytest.approx(-150)


@pytest.mark.parametrize(("offset", "degrees"), [(0, 0), (31, 30), (-62, -60), (69, 60)])
def test_the_ball_leaves_the_paddle_at_an_angle_that_is_never_flat(game, offset, degrees):
    game.throw((offset, -245), (0, -TOP_SPEED))
    game.run(2)
    assert math.degrees(math.atan2(game.velocity.x, game.velocity.y)) == pytest.approx(degrees)
    assert math.hypot(game.velocity.x, game.velocity.y) == pytest.approx(TOP_SPEED)


def test_the_ball_bounces_out_of_a_corner(game):
    game.throw((385, 285), (500, 500))
    game.run(3)
    assert (game.velocity.x, game.velocity.y) == (-500, -500)


@pytest.mark.parametrize("x", [-40, -3, 0, 2])
def test_the_fastest_ball_in_the_slowest_frame_breaks_one_brick_and_comes_back(game, x):
    game.throw((x, 0), (10, TOP_SPEED))
    game.run(1, 0.25)
    assert (len(game.bricks), game.score.value) == (39, 10)
    assert (game.velocity.x, game.velocity.y) == (10, -TOP_SPEED)
    assert {"10", "+10", "BEST 10"} <= set(game.texts)


def test_a_brick_that_is_hit_from_the_side_turns_the_ball_sideways(game):
    game.world.spawn(Brick(game.world.get(game.bricks[0], Brick).color), Position(), Size(74, 24))
    game.throw((-60, -10), (500, 300))
    game.run(4)
    assert (game.velocity.x, game.velocity.y) == (-500, 300)


def test_armour_takes_a_hit_of_its_own(game):
    for brick in game.world.query(Brick):
        brick.armoured = True
    for _ in range(2):
        game.throw((40, 90), (0, 500))
        game.run(5)
    assert game.hits == [Hit.ARMOUR, Hit.BRICK]


def test_a_combo_climbs_in_points_and_pitch_and_sets_the_ball_alight_for_one_flight(game):
    pitches = []
    for x in (-360, -280, -200, -120):
        game.throw((x, 100), (0, 500))
        game.run(2)
        pitches.append(game.world.resource(Audio).voices[-1].pitch)
    assert game.score.value == 10 + 20 + 30 + 40
    assert pitches == pytest.approx([2 ** (semitones / 12) for semitones in (0, 2, 4, 7)])
    game.paddle.x = 40
    game.throw((40, -245), (0, -800))
    game.run(45)
    assert game.ball.on_fire
    assert len(game.bricks) == 40 - 4 - 4
    game.run(45)
    assert (game.ball.on_fire, game.ball.combo) == (False, 0)


def test_three_lost_balls_end_the_game_and_the_best_score_outlives_it(game):
    game.throw((40, 100), (0, 500))
    game.run(2)
    for lives in (2, 1, 0):
        assert game.state is Game.PLAYING
        game.drop_ball()
        assert game.score.lives == lives
    assert "GAME OVER" in game.texts
    game.click("Play again")
    assert (game.state, game.score, len(game.bricks)) == (Game.PLAYING, Score(best=10), 40)
    game.run(60)
    assert len(game.world.query(Particle)) == 0


def test_serving_as_the_ball_is_lost_costs_one_life(game):
    game.throw((300, -359), (0, -800))
    game.input.tap(Key.SPACE)
    game.run(10, 1 / 120)
    assert game.score.lives == 2
    assert game.place.y > -253


def test_pausing_as_the_last_ball_is_lost_does_not_save_the_game(game):
    game.score.lives = 1
    game.input.tap(Key.ESCAPE)
    game.drop_ball()
    assert game.state is Game.GAME_OVER


def test_each_level_is_faster_and_the_last_wins_the_game(game):
    speeds = []
    for level in range(1, len(LEVELS) + 1):
        assert (game.state, game.score.level, game.ball.held) == (Game.PLAYING, level, True)
        assert {len(row) for row in LEVELS[level - 1].split()} == {10}
        game.tap(Key.SPACE)
        speeds.append(round(math.hypot(game.velocity.x, game.velocity.y)))
        game.clear_level()
    assert speeds == [500, 550, 600, 650, 700]
    assert "YOU WIN!" in game.texts
    game.click("Menu")
    assert (game.state, len(game.bricks)) == (Game.MENU, 40)


@pytest.mark.parametrize("how", ["key", "focus"])
def test_nothing_moves_while_the_game_is_paused(game, how):
    game.tap(Key.SPACE)
    game.input.tap(Key.ESCAPE) if how == "key" else game.input.focus(False)
    game.run(3)
    before = [place.translation for place in game.world.query(GlobalTransform)]
    game.input.focus(True)
    game.run(10)
    assert game.state is Game.PAUSED
    assert [place.translation for place in game.world.query(GlobalTransform)] == before
    height = game.place.y
    game.tap(Key.ESCAPE)
    assert game.place.y > height


def test_leaving_for_the_menu_puts_the_ball_back(game):
    game.tap(Key.SPACE, PadButton.START, PadButton.DPAD_DOWN, PadButton.SOUTH)
    assert (game.state, game.place.y) == (Game.MENU, -253)


def test_f11_and_m_switch_full_screen_and_sound(menu):
    for switched in (True, False):
        menu.tap(Key.F11, Key.M)
        assert menu.world.resource(Window).fullscreen is switched
        assert menu.world.resource(Audio).master.muted is switched


def test_the_bricks_are_drawn_where_the_rules_have_them(game, gpu):
    game.throw((40, 100), (0, 500))
    game.run(20)
    game.throw((0, 0), (0, 0))
    game.run(60)
    row = screenshot(game.app).pixels[360 - 125]
    is_blue = [row[40 + 80 * column + 40, 2] > 150 for column in range(10)]
    assert np.flatnonzero(np.logical_not(is_blue)).tolist() == [5]


def test_f9_goes_back_to_where_f5_was_pressed(game):
    game.tap(Key.SPACE)
    game.run(30)
    game.tap(Key.F5)
    assert "Saved" in game.texts
    game.run(125)
    expected = game.world.checksum()
    assert game.score.value > 0
    assert "Saved" not in game.texts
    game.tap(Key.ESCAPE, Key.F9)
    assert (game.state, game.score.value, game.ball.held) == (Game.PLAYING, 0, False)
    assert "Loaded" in game.texts
    game.run(125)
    assert game.world.checksum() == expected


def test_the_menu_offers_to_continue_once_there_is_a_save(menu, save_file):
    menu.tap(Key.F5, Key.F9)
    assert "There is no saved game. F5 makes one." in menu.texts
    assert "Continue" not in menu.texts
    menu.tap(Key.ENTER, Key.SPACE, Key.ESCAPE, Key.F5)
    height = menu.place.y
    later = Table()
    later.click("Continue")
    assert (later.state, later.place.y) == (Game.PAUSED, height)
    later.click("Resume")
    assert later.place.y > height


def test_a_save_or_a_load_that_fails_is_shown_and_the_game_goes_on(game, save_file, caplog):
    save_file.parent.write_text("in the way")
    game.tap(Key.F5)
    assert "The game could not be saved" in game.texts
    save_file.parent.unlink()
    game.tap(Key.F5, Key.SPACE)
    save_file.write_bytes(save_file.read_bytes()[:-1])
    game.tap(Key.F9)
    assert "The saved game could not be loaded" in game.texts
    assert "truncated" in caplog.text
    assert not game.ball.held


def test_only_a_game_with_a_player_uses_the_players_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    monkeypatch.delenv("BREAKOUT_SAVE")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    headless = Table()
    headless.tap(Key.ENTER, Key.F5)
    assert list(tmp_path.iterdir()) == []
    played = Table(is_headless=False)
    played.tap(Key.ENTER, Key.F5)
    assert [each.name for each in tmp_path.iterdir()] == ["breakout.covey"]
    assert "Continue" not in Table().texts


SESSION = """
import sys
from covey import Headless, Time, With
from covey.demos.breakout import autopilot, create_app, summary
from covey.demos.breakout.model import Ball, PlayerControlled, Position
from covey.input import InputQueue, Key, PadAxis

app = create_app().insert_resource(Headless())
app.set_enabled((autopilot.steer, autopilot.press_buttons), False)
world, keys = app.world, {3: Key.ENTER, 400: Key[sys.argv[1]]}
pad = world.resource(InputQueue)
app.update(1 / 60)
while (frame := world.resource(Time).frame) < 900:
    ball, place = world.query(Ball, Position).single()
    paddle = world.query(Position, where=With[PlayerControlled]).single()
    pad.move_axis(PadAxis.LEFT_X, max(-1, min(1, (place.x + 20 - paddle.x) / 40)))
    if frame in keys or (ball.held and frame % 20 == 19):
        pad.tap(keys.get(frame, Key.SPACE))
    if frame == 402:
        print("in flight" if not ball.held else "held", summary(world))
    if frame > 400:
        keys.clear()
    print(frame, file=sys.stderr)
    app.update(1 / 60)
print(summary(world), world.checksum())
"""


def test_a_game_saved_in_flight_goes_on_in_a_new_process_as_it_would_have(monkeypatch):
    def session(key):
        command = [sys.executable, "-c", SESSION, key]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout, len(done.stderr.split())

    monkeypatch.setenv("COVEY_INTERPRET", "1")
    uninterrupted, frames = session("F5")
    assert uninterrupted.startswith("in flight score: ")
    assert frames == 899
    resumed, frames = session("F9")  # Its Enter, in the third frame, is on Continue.
    assert frames < 510
    assert resumed == uninterrupted


def test_the_autopilot_leaves_a_person_alone():
    app = create_app()
    for _ in range(10):
        app.update(0.25)
    assert app.world.resource(State[Game]).current is Game.MENU


def test_a_minute_of_autopilot_visits_the_states_and_ends_the_same_however_it_runs(monkeypatch):
    def play(interpret, threads):
        monkeypatch.setenv("COVEY_INTERPRET", interpret)
        monkeypatch.setattr("covey.demos.breakout.App", lambda **more: App(threads=threads, **more))
        app, visited = create_app().insert_resource(Headless()), set()
        for _ in range(3600):
            app.update(1 / 60)
            visited.add(app.world.resource(State[Game]).current)
        assert visited == set(Game) - {Game.WON}
        assert 0 < app.world.resource(Score).value <= app.world.resource(Score).best
        return summary(app.world), app.world.checksum()

    assert play("1", threads=1) == play("0", threads=4)
