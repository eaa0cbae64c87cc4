"""A scene that is open while its components change."""

import json

from covey.scene import load, save

GAME = """
class Health(Component):
    points: int = 10
    friend: Entity | None = None

def rest(): ...

app = App().add_systems(Update, rest)
"""


def write(path, *entities):
    path.write_text(json.dumps({"covey_scene": 1, "entities": entities}), encoding="utf-8")
    return path


def test_instances_are_saved_with_just_their_overrides(start, tmp_path):
    game = start(GAME)
    write(tmp_path / "ship.json", {"id": "hull", "Health": {"points": 20, "friend": "hull"}})
    changes = [{}, {"Health": {"points": 5}}, {"Health": None}, {}]
    ships = [{"id": at, "prefab": "ship.json", **each} for at, each in enumerate(changes, 1)]
    ids = load(game.world, level := write(tmp_path / "level.json", *ships))
    game.edit(
        "points: int = 10", 'life: int = field(default=10, was="points")\n    armour: int = 3'
    )
    game.world.get(ids[3], game.Health).armour = 4
    save(game.world, level)
    ships[1]["Health"], ships[3]["Health"] = {"life": 5}, {"armour": 4}
    assert json.loads(level.read_bytes())["entities"] == ships


def test_a_file_means_the_new_class_even_if_no_entity_has_it(start, tmp_path):
    game = start(GAME)
    game.world.despawn(game.world.spawn(game.Health()))
    game.edit("points: int = 10", "armour: int = 3")
    load(game.world, write(tmp_path / "level.json", {"Health": {"armour": 7}}))
    assert game.all("Health", "armour") == [7]
