"""`--watch`, with games that edit their own files so that no test waits on a clock."""

import shutil
from pathlib import Path

from covey.demos import breakout

EDITOR = """
    import os, sys, time
    from pathlib import Path

    SPEED = 1

    class Trip(Resource):
        edits: int = 0
        distance: int = 0

    def save(old, new):
        path = Path(__file__)
        path.with_suffix(".tmp").write_text(path.read_text().replace(old, new, 1))
        os.replace(path.with_suffix(".tmp"), path)

    @compiled
    def drive(trip: ResMut[Trip]) -> None:
        if trip.distance == 0 or SPEED > 1:
            trip.distance += SPEED

    def edit(trip: ResMut[Trip], exits: EventWriter[AppExit]) -> None:
        time.sleep(0.01)
        if trip.edits == 0:
            trip.edits = 1
            save("SPEED = 1", "SPEED = (")
        elif trip.edits == 1 and has_failed():
            trip.edits = 2
            save("SPEED = (", "SPEED = 40")
        elif trip.distance > 1:
            print("distance", trip.distance)
            exits.send(AppExit())

    def has_failed():
        return "has failed" in sys.stderr.getvalue()

    app = App().insert_resource(Trip()).add_systems(Update, chain(drive, edit))
"""


def test_a_broken_save_is_shown_and_the_next_good_one_is_taken_up(covey, game):
    result = covey("run", game(EDITOR), "--watch", "--headless", "--frames", 3000)
    assert result.stdout.startswith("distance 41\n")
    assert "SyntaxError" in result.stderr
    assert result.stderr.count("the old code goes on") == result.stderr.count("Reloaded in") == 1


def test_watching_does_not_go_with_recording(covey, game):
    result = covey("run", game("\napp = App()"), "--watch", "--record", "run.replay")
    assert (result.returncode, "Leave out --watch or --record" in result.stderr) == (1, True)


def test_a_demo_can_be_watched(covey):
    assert covey("demo", "boids", "--watch", "--headless", "--frames", 2).returncode == 0


PADDLE = """
    import time as clock
    from pathlib import Path
    import copied
    from copied import model, rules
    from covey.input import InputQueue, Key

    class Trial(Resource):
        x: float = 0.0
        steps: int = 0

    def measure(world: World) -> None:
        trial, paddles = world.resource(Trial), world.query(model.PlayerControlled)
        paddle = paddles.try_single()
        if world.resource(Time).frame == 1:
            world.resource(State[model.Game]).set(model.Game.PLAYING)
            world.resource(InputQueue).press(Key.RIGHT)
        elif paddle is not None and trial.steps == 0 and paddle.speed > 819.9:
            print(f"speed {paddle.speed:.0f}")
            trial.steps = 1
            path = Path(rules.__file__)
            path.write_text(path.read_text().replace("= 820.0", "= 50.0"))
        elif trial.steps == 1 and 0 < paddle.speed < 50.1:
            print(f"speed {paddle.speed:.0f}")
            world.send(AppExit())
        elif trial.steps == 1:
            clock.sleep(0.01)
        for position in world.query(model.Position, where=With[model.PlayerControlled]):
            position.x = 0

    def create_app():
        return copied.create_app().insert_resource(Trial()).add_systems(Last, measure)
"""


def test_editing_the_paddles_speed_changes_a_running_breakout(covey, game, tmp_path):
    shutil.copytree(Path(breakout.__file__).parent, tmp_path / "copied")
    for path in (tmp_path / "copied").glob("*.py"):
        text = path.read_text().replace("covey.demos.breakout", "copied")
        path.write_text(text.replace(", autopilot):", "):"))
    result = covey("run", game(PADDLE), "--watch", "--headless", "--frames", 3000)
    assert result.stdout.startswith("speed 820\nspeed 50\n"), result.stderr


PAUSED = """
    import time
    from pathlib import Path
    from covey.diagnostics import Timeline

    SPEED = 1

    def run(app):
        app.update()
        Timeline(app).pause()
        path = Path(__file__)
        path.write_text(path.read_text().replace("SPEED = 1", "SPEED = 40", 1))
        for _ in range(1000):
            if SPEED == 1:
                time.sleep(0.01)
                app.update()
        print(SPEED, app.world.resource(Time).frame)

    app = App().set_runner(run)
"""


def test_a_paused_game_takes_up_a_save(covey, game):
    assert covey("run", game(PAUSED), "--watch").stdout == "40 1\n"
