import sys

GAME = """
from covey import *
from covey.diagnostics import Timeline
from covey.input import InputQueue
from covey.render import ClearColor
from covey.window import Window, WindowPlugin

app = App(threads=1).add_plugins(DefaultPlugins(WindowPlugin("Still", 320, 240)))
app.insert_resource(ClearColor(Color(0, 0, 1)))
timeline = Timeline(app, wait=lambda: None)

def stop(time: Res[Time]):
    if time.frame == 2:
        timeline.{how}()
        print("paused")

app.add_systems(Last, stop).run()
waiting = [entry[:2] for entry in app.world.resource(InputQueue)._waiting]
moves = sum(entry[0] == "move_cursor" for entry in waiting)
keys = [entry for entry in waiting if entry[1:] == ("Key.A",)]
print(timeline.frame, app.world.resource(Window).width, moves, keys)
"""


def play(screen, how):
    with screen.launch(sys.executable, "-c", GAME.format(how=how)) as game:
        game.wait_for_output("paused")
        window = game.wait_for_window("Still")
        for x in range(10):
            screen.xdotool("mousemove", 20 + x, 20, "key", "a")
        screen.xdotool("windowsize", window, 500, 400)
        game.wait_until(
            lambda: screen.grab(window)[-1, -1].tolist() == [0, 0, 255], "the new corner is drawn"
        )
        if how == "pause":
            screen.xdotool("key", "F3")
            game.wait_until(lambda: screen.grab(window)[15, -100, 2] < 100, "the overlay is drawn")
        screen.click_close_button(window)
        assert game.wait_for_exit() == 0, game.output
        return game.output.splitlines()[-1]


def test_a_paused_window_is_drawn_resized_and_closed_and_input_does_not_pile_up(screen, gpu):
    assert play(screen, "pause") == "2 500.0 1 [('release', 'Key.A')]"


def test_so_is_one_that_stands_before_a_system(screen, gpu):
    assert play(screen, "step_system").startswith("3 500.0")
