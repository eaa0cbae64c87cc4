"""A game's own field type is one class, and goes through all that reads or writes values."""

import json

import jsonschema
import numpy as np
import pytest

from covey import App, Component, Entity, SceneError, World, batch, field
from covey.reflect import Descriptor
from covey.scene import json_schema, load, save

from ..editor.conftest import project, state_folder  # noqa: F401
from ..reloading.conftest import start  # noqa: F401
from ..remote.conftest import connect  # noqa: F401

HEX = """
import numpy as np
from covey.reflect import Descriptor

class Hex(complex):
    def __new__(cls, q, r):
        return super().__new__(cls, q, r)

class HexDescriptor(Descriptor):
    cls = Hex
    dtypes = (np.int32, np.int32)
    part_names = ("q", "r")

    def split(self, value):
        return int(value.real), int(value.imag)

    def join(self, parts):
        return Hex(*parts)
"""
exec(HEX, names := {"__name__": __name__})
Hex = names["Hex"]


class Squad:
    """Nothing but its descriptor can copy it."""

    def __init__(self, members):
        self._members = memoryview(np.array(members, np.int64))

    @property
    def members(self):
        return [Entity(each) for each in self._members]


class SquadDescriptor(Descriptor):
    cls = Squad
    parts = list[Entity]

    def split(self, value):
        return value.members

    def join(self, parts):
        return Squad(parts)


class Unit(Component):
    at: Hex = Hex(0, 0)
    route: list[Hex] = field(default_factory=list)
    squad: Squad | None = None


def army(world):
    leader = world.spawn(Unit(Hex(1, -2), [Hex(3, 4)]))
    world.get(leader, Unit).squad = Squad([leader])
    return leader


def told(world, entity):
    unit = world.get(entity, Unit)
    assert type(unit.at) is type(unit.route[0]) is Hex
    return unit.at, unit.route, unit.squad.members


def test_its_numbers_are_native_columns():
    world = World()
    world.spawn_batch(2, batch(Unit, at=np.array([[1, 2], [3, 4]])))
    for units in world.query(Unit).columns():
        units.at.q += 10
    assert [unit.at for unit in world.query(Unit)] == [Hex(11, 2), Hex(13, 4)]
    with pytest.raises(TypeError, match="takes a Hex"):
        Unit((1, 2))


def test_a_snapshot_and_the_checksum_go_by_its_parts():
    leader = army(world := World())
    snapshot, before = world.snapshot(), world.checksum()
    world.get(leader, Unit).squad._members[0] = 9
    assert world.checksum() != before
    world.restore(snapshot)
    assert (told(world, leader), world.checksum()) == ((Hex(1, -2), [Hex(3, 4)], [leader]), before)


@pytest.mark.parametrize("name", ["army.covey", "army.json"])
def test_files_hold_it_and_its_entities_are_remapped(tmp_path, name):
    army(world := World())
    save(world, tmp_path / name)
    (added,) = map(Entity, load(world, tmp_path / name).tolist())
    assert added == 2 and told(world, added) == (Hex(1, -2), [Hex(3, 4)], [added])


def test_the_schema_takes_what_a_scene_takes(tmp_path):
    army(world := World())
    save(world, file := tmp_path / "army.json")
    scene = json.loads(file.read_text())
    assert scene["entities"][0]["Unit"]["at"] == [1, -2]
    jsonschema.validate(scene, json_schema(world))
    scene["entities"][0]["Unit"]["at"] = [1, 2, 3]
    file.write_text(json.dumps(scene))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(scene, json_schema(world))
    with pytest.raises(SceneError, match="a list of 2 numbers"):
        load(world, file)


def test_remote_access_reads_and_writes_it(connect):  # noqa: F811
    call = connect(app := App(threads=1))
    leader = army(app.world)
    call("world.mutate_components", entity=leader, component="Unit", path="at", value=[5, 6])
    found = call("world.get_components", entity=leader, components=["Unit"], strict=True)
    assert found == {"Unit": {"at": [5, 6], "route": [[3, 4]], "squad": [leader]}}


def test_a_reload_keeps_it(start):  # noqa: F811
    rest = """
class Unit(Component):
    at: Hex

app = App()
app.world.spawn(Unit(Hex(1, 2)))
"""
    game = start(HEX + rest)
    game.edit("    at: Hex\n", "    at: Hex\n    hp: int = 3\n")
    assert (game.all("Unit", "at"), game.all("Unit", "hp")) == ([1 + 2j], [3])


def test_the_inspector_edits_it(gpu, project):  # noqa: F811
    project.change_code("class Mood(", f"{HEX}\nclass Mood(")
    project.change_code("    lives: u8", "    home: Hex = Hex(0, 0)\n    lives: u8")
    driver = project.driver()
    driver.click("Hierarchy/box")
    driver.fill("Mover.home", "[7, 8]")
    assert driver.editor.draft.entries["box"]["Mover"]["home"] == [7, 8]
