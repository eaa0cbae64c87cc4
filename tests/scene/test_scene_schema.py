import json
import math
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from covey import App, Component, DefaultPlugins, DespawnOnExit, World, f32, field
from covey.scene import json_schema, save
from covey.scene.documents.plain_world import is_in_scenes
from covey.scene.loading.registry import TypeRegistry

from .scene_files import TYPES, Mood, scene


@pytest.fixture(scope="module")
def schema():
    return json.loads(json.dumps(json_schema(World(), TYPES), allow_nan=False))


def is_valid(schema, entity):
    return Draft7Validator(schema).is_valid(json.loads(scene(entity)))


def test_it_is_a_schema_with_the_ranges_tooltips_and_defaults(schema):
    Draft7Validator.check_schema(schema)
    health = schema["definitions"]["Health"]
    assert health["description"] == "How much it can take." and "flash" not in health["properties"]
    assert health["properties"]["points"] == {
        "type": "integer",
        "minimum": 0,
        "maximum": 1000,
        "description": "At 0 it dies.",
        "default": 10,
    }
    assert "GlobalTransform" not in schema["definitions"]


def test_the_files_of_format_1_are_valid(schema):
    files = list((Path(__file__).parent / "formats").glob("*.json"))
    assert len(files) >= 3
    for file in files:
        Draft7Validator(schema).validate(json.loads(file.read_bytes()))


def test_the_engines_components_are_valid_at_their_defaults(tmp_path):
    with App().add_plugins(DefaultPlugins()) as app:
        schema, world = json_schema(app.world), World()
        classes = list(filter(is_in_scenes, TypeRegistry(app.world).of_role("component")))
    for cls in classes:
        is_own = cls.__module__.startswith("covey.")
        if is_own and all(each.options.has_default for each in cls.__schema__.fields):
            world.spawn(cls())
    world.spawn(DespawnOnExit(Mood.CALM))
    save(world, tmp_path / "all.json")
    assert len(world) > 15
    Draft7Validator(schema).validate(json.loads((tmp_path / "all.json").read_bytes()))


@pytest.mark.parametrize(
    "entity",
    [
        {"Transform": {"x": 1}, "Look": {"tint": "#f80"}, "Health": {"hp": 1}},
        {"Look": {"tint": [1, 0, 0], "icon": None}},
        {"prefab": "a.json", "overrides": {"a/b": {"Aim": None}, "c": None}},
    ],
)
def test_what_people_write_is_valid(schema, entity):
    assert is_valid(schema, entity)


@pytest.mark.parametrize(
    "entity",
    [
        {"Helth": {}},
        {"Health": {"pionts": 1}},
        {"Health": {"points": 1.5}},
        {"Health": {"points": 2000}},
        {"Health": {"_hits": 256}},
        {"Look": {"mood": "SAD"}},
        {"Look": {"tint": "red"}},
        {"Look": {"blink": {"second": 1}}},
        {"Transform": {"scale": [1, 2]}},
        {"Patrol": {"route": [{"plaec": [0, 0]}]}},
        {"id": "a/b"},
        {"overrides": {}},
        {"prefab": "a.json", "overrides": {"a": {"Aim": {"target": []}}}},
    ],
)
def test_mistakes_are_not(schema, entity):
    assert not is_valid(schema, entity)


class Dial(Component):
    angle: f32 = field(default=0.0, range=(-math.pi, math.pi))


def test_the_ends_of_a_range_are_valid_once_rounded_to_32_bits(tmp_path):
    world = World()
    world.spawn(Dial(-math.pi))
    world.spawn(Dial(math.pi))
    save(world, tmp_path / "dials.json")
    schema = json_schema(world)
    Draft7Validator(schema).validate(json.loads((tmp_path / "dials.json").read_bytes()))
    assert not is_valid(schema, {"Dial": {"angle": 3.1416}})
