"""What a game's modules define is still that very object after a restore or a load."""

import subprocess
import sys

import pytest

from covey import App, Update
from covey.reflect.errors import ConversionError
from covey.scene.loading.registry import TypeRegistry
from covey.scene.saves.addresses import RunningGame

TABLE = [1, 2]
ITEMS = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Potion:
    name: str
    use: object

class Weapon:
    def __init__(self, *runes):
        self.runes = runes

class Armoury:
    BOW = Weapon()

def heal(points):
    return lambda hp: hp + points

ELIXIR = Potion("elixir", lambda hp: 100)
POTIONS = [Potion("red", heal(5)), Potion("blue", heal(5)), Potion("large", heal(50))]
LOOT = {"cave": [Weapon(), Weapon(Weapon())]}

def everything():
    return [ELIXIR, *POTIONS, Armoury.BOW, *LOOT["cave"], LOOT["cave"][1].runes[0], Potion]
"""
GAME = """
import sys
from covey import App, Component, Query, Update
from covey.scene import load, save
from items import everything

class Bag(Component):
    items: list

def idle(bags: Query[Bag]): ...

app = App().add_systems(Update, idle)
if sys.argv[1] == "save":
    app.world.get(app.world.spawn(Bag([])), Bag).items = everything()
    app.update(0.1)
    app.world.restore(app.world.snapshot())
    save(app.world, "slot.covey")
else:
    load(app.world, "slot.covey", replace=True)
items = app.world.query(Bag).single().items
print(items == everything(), [each.use(0) for each in items[:4]])
"""


def test_in_another_module_and_in_a_new_process(tmp_path):
    def run(step):
        command = [sys.executable, "-B", "game.py", step]
        return subprocess.check_output(command, cwd=tmp_path, text=True, stderr=subprocess.STDOUT)

    (tmp_path / "items.py").write_text(ITEMS)
    (tmp_path / "game.py").write_text(GAME)
    assert run("save") == run("load") == "True [100, 5, 5, 50]\n"
    (tmp_path / "items.py").write_text(ITEMS.replace("heal(50)", "heal(70)"))
    assert run("load") == "False [100, 5, 5, 50]\n"


def test_a_file_reaches_no_other_variable_of_a_module():
    def idle(): ...

    world = App().add_systems(Update, idle).world
    game = RunningGame(world, TypeRegistry(world))
    assert game.object_at(["variable", __name__, "TABLE"], None) is TABLE
    with pytest.raises(ConversionError, match="which this one lacks"):
        game.object_at(["variable", __name__, "subprocess"], None)
