"""A JSON Schema for a game's scenes, with which editors complete and check them."""

import types
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from covey import Entity, World
from covey.ecs import mistakes
from covey.ecs.record_schema import record_rule
from covey.reflect.descriptor import Rule
from covey.reflect.schema import object_rule, rule_for
from covey.scene.documents.document import FORMAT
from covey.scene.documents.plain_world import is_in_scenes
from covey.scene.loading.registry import TypeRegistry, name_in_files


def json_schema(world: World, types: Iterable[type | types.ModuleType] = ()) -> dict[str, Any]:
    """The schema (draft 7) of scenes, with every component that `load` would know.

    It has the fields' types, defaults, ranges and tooltips. Write it out with `json.dump`.
    """
    if not isinstance(world, World):
        raise mistakes.wrong_type("json_schema", "a World", world, "For an app, pass app.world.")
    classes = list(filter(is_in_scenes, TypeRegistry(world, types).of_role("component")))
    components = {name_in_files(cls): _link_to(cls) for cls in classes}
    reference = rule_for(Entity, may_be_tagged=False)
    order = {"type": "array", "items": reference, "description": "The children that come first."}
    override = object_rule({"child_order": order, **components}) | {"type": ["object", "null"]}
    own = {
        "id": {
            "description": "What references and overrides call this entity.",
            "type": ["string", "integer"],
            "minimum": 1,
            "pattern": "^[^/]+$",
        },
        "prefab": {"type": "string", "description": "A scene's path, relative to this file."},
        "overrides": {
            "description": "Changes to the prefab's entities, by their ids. null removes one.",
            "type": "object",
            "additionalProperties": override,
        },
        "child_order": order,
    }
    entity = object_rule(own | components) | {"dependencies": {"overrides": ["prefab"]}}
    versions = {"type": "object", "additionalProperties": {"type": "integer", "minimum": 1}}
    whole = {
        "$schema": {"type": "string"},
        "covey_scene": {"const": FORMAT},
        "versions": versions,
        "entities": {"type": "array", "items": entity},
    }
    definitions = {
        name_in_files(cls): record_rule(cls) | {"type": ["object", "null"]} for cls in classes
    }
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Covey scene"}
    return schema | object_rule(whole) | {"required": ["covey_scene"], "definitions": definitions}


def _link_to(cls: type) -> Rule:
    pointer = name_in_files(cls).replace("~", "~0").replace("/", "~1")
    return {"$ref": f"#/definitions/{quote(pointer)}"}
