"""Edits that rearrange a game, and must not lose what it has."""

import os
import sys

import pytest

from covey import ScheduleError

CLASSES = """
class Mood(enum.Enum):
    CALM = 1
    WILD = 2
class Hp(Component):
    n: int = 1
    mood: Mood = Mood.CALM
class Gold(Resource):
    n: int = 0
"""
GAME = f"""
import parts
{CLASSES}
def set_up(commands: Commands, mood: State[Mood]):
    commands.spawn(Hp(5, Mood.WILD))
    mood.set(Mood.WILD)
def tick(units: Query[Mut[Hp]], gold: ResMut[Gold], mood: State[Mood]):
    gold.n += 1
    for unit in units:
        unit.n += 1
        log.append((unit.n, unit.mood is mood.current is Mood.WILD, gold.n))
app = App().insert_resource(Gold()).init_state(Mood.CALM)
app.add_systems(Startup, set_up).add_systems(Update, tick)
"""
SCRIPT = """
from covey.scripting import Script, ScriptPlugin
class Ping(Event): ...
class Walker(Script):
    n: int = 0
    def start(self):
        self.observe(Ping, lambda ping: log.append("heard"))
    def update(self, time: Res[Time]):
        self.n += 1
        log.append(self.n)
app = App().add_plugins(ScriptPlugin())
app.world.spawn(Walker())
"""


@pytest.mark.parametrize("target", ["parts", "fresh"])
@pytest.mark.parametrize("added", ["", "    more: int = 0\n"])
def test_classes_move_to_another_file(start, target, added):
    game = start(GAME, parts="")
    game.write(target, CLASSES.replace("    n: int", f"{added}    n: int"))
    assert game.edit(CLASSES, f"from {target} import Gold, Hp, Mood\n") == []
    assert game.step() == [(7, True, 2)]
    assert game.reloader.reload() == []
    assert game.step() == [(8, True, 3)]


def test_classes_are_copied_in_one_save_and_deleted_in_the_next(start):
    game = start(GAME, parts="")
    game.write("parts", CLASSES)
    game.reloader.reload()
    assert game.edit(CLASSES, "from parts import Gold, Hp, Mood\n") == []
    assert game.step() == [(7, True, 2)]


def test_a_move_that_fails_can_be_tried_again(start):
    game = start(GAME, parts="")
    game.write("fresh", CLASSES)
    with pytest.raises(NameError):
        game.edit(CLASSES, "from fresh import Gold, Mood\n")
    assert game.step() == [(7, True, 2)]
    game.edit("import Gold,", "import Gold, Hp,")
    assert game.step() == [(8, True, 3)]


def test_a_renamed_class_is_followed_by_its_name_in_files(start):
    game = start(GAME, parts="")
    game.change("Hp", "Health", "Gold", "Coins")
    assert (
        game.edit("(Component", '(Component, name="Hp"', "(Resource", '(Resource, name="Gold"')
        == []
    )
    assert game.step() == [(7, True, 2)]


def test_a_class_that_is_gone_is_reported_and_can_still_be_followed(start):
    game = start(GAME, parts="")
    (note,) = game.edit("Hp", "Health")
    assert 'write name="Hp"' in note
    assert game.step() == []
    assert game.edit("(Component", '(Component, name="Hp"') == []
    assert game.step() == [(7, True, 3)]


def test_a_script_moves_and_does_not_start_again(start):
    game = start(SCRIPT)
    classes = SCRIPT[: SCRIPT.index("app =")]
    game.write("fresh", classes)
    game.edit(classes, "from fresh import *\n")
    assert game.step() == [2]
    game.world.trigger(game.Ping())
    assert game.log == [2, "heard"]


def test_a_script_becomes_a_plain_component_and_a_script_again(start):
    game = start(SCRIPT)
    game.edit("Walker(Script)", "Walker(Component)")
    assert game.step() == []
    game.world.trigger(game.Ping())
    assert game.log == []
    game.edit("Walker(Component)", "Walker(Script)")
    assert game.step() == [2]


def test_a_hook_with_a_wrong_parameter_leaves_the_old_one_running(start):
    game = start(SCRIPT)
    with pytest.raises(ScheduleError, match=r"Walker\.update"):
        game.edit("Res[Time]", "Time")
    assert game.step() == [2]


def test_edited_bindings_are_taken_and_otherwise_the_players_stay(start):
    game = start("""
        from covey.input import *
        class Act(enum.Enum):
            GO = 1
        def show(actions: Res[Actions[Act]]):
            log.append(actions.bindings(Act.GO))
        app = App().add_plugins(InputPlugin(), ActionsPlugin(Act, {Act.GO: [Key.A]}))
        app.add_systems(Update, show)
    """)
    game.world.resource(game.Actions[game.Act]).rebind(game.Act.GO, game.Key.C)
    game.reloader.reload()
    assert game.step() == [(game.Key.C,)]
    game.edit("Key.A", "Key.B")
    assert game.step() == [(game.Key.B,)]


def test_a_resource_that_a_scene_no_longer_declares_still_goes_with_it(start):
    game = start("""
        from covey.scene import ScenePlugin, Scenes
        class Gold(Resource):
            n: int = 0
        def level(scene):
            scene.insert_resource(Gold())
        def menu(scene): ...
        app = App().add_plugins(ScenePlugin(level, menu))
    """)
    game.edit("scene.insert_resource(Gold())", "pass")
    game.reloader.reload()
    assert game.world.has_resource(game.Gold)
    game.world.resource(game.Scenes).switch("menu")
    game.step()
    assert not game.world.has_resource(game.Gold)


def test_a_new_file_that_is_mended_at_once_is_read_again(start, monkeypatch):
    game = start("app = App()")
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    game.write("fresh", "SPEED = 1 / 0")
    os.utime(game.folder / "fresh.py", (1000, 1000))
    with pytest.raises(ZeroDivisionError):
        game.edit("app =", "import fresh\napp =")
    game.change("/ 0", "/ 2", file="fresh")
    os.utime(game.folder / "fresh.py", (1000, 1000))
    game.reloader.reload()
    assert game.fresh.SPEED == 0.5
