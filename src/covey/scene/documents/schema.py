"""A JSON Schema for a game's scenes, with which editors complete and check them."""

import dataclasses
import enum
import inspect
import types
import typing
from collections.abc import Iterable
from typing import Any, get_args
from urllib.parse import quote

import numpy as np

from covey.ecs import mistakes
from covey.ecs._core import MISSING, Field
from covey.ecs.entity import Entity
from covey.ecs.handle import Handle
from covey.ecs.record_type import is_record_type
from covey.ecs.world import World
from covey.math import Color
from covey.math.value import Floats
from covey.reflect.errors import ConversionError
from covey.scene.documents.document import FORMAT
from covey.scene.documents.plain_world import is_in_scenes, plain_value
from covey.scene.loading.known import Known, name_in_files
from covey.scene.shapes import TAG
from covey.scene.values import Encoder, choices_in

Rule = dict[str, Any]

_NOT_FINITE = {"enum": ["nan", "inf", "-inf"]}
_NUMBER = {"anyOf": [{"type": "number"}, _NOT_FINITE]}
_REFERENCE = {"type": ["string", "integer"], "minimum": 0, "minLength": 1}
_SIMPLE: dict[Any, Rule] = {
    types.NoneType: {"type": "null"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: _NUMBER,
    str: {"type": "string"},
    Entity: _REFERENCE,
    Handle: {"type": "string", "minLength": 1},
}
_TAGGED = {"type": "object", "required": [TAG]}
_HEX = {"type": "string", "pattern": r"^\s*#?([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4})\s*$"}


def json_schema(world: World, types: Iterable[type | types.ModuleType] = ()) -> dict[str, Any]:
    """The schema (draft 7) of scenes, with every component that `load` would know.

    It has the fields' types, defaults, ranges and tooltips. Write it out with `json.dump`.
    """
    if not isinstance(world, World):
        raise mistakes.wrong_type("json_schema", "a World", world, "For an app, pass app.world.")
    classes = list(filter(is_in_scenes, Known(world, types).of_role("component")))
    components = {name_in_files(cls): _link_to(cls) for cls in classes}
    order = {"type": "array", "items": _REFERENCE, "description": "The children that come first."}
    override = _object({"child_order": order, **components}) | {"type": ["object", "null"]}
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
    entity = _object(own | components) | {"dependencies": {"overrides": ["prefab"]}}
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
    return schema | _object(whole) | {"required": ["covey_scene"], "definitions": definitions}


def _link_to(cls: type) -> Rule:
    pointer = name_in_files(cls).replace("~", "~0").replace("/", "~1")
    return {"$ref": f"#/definitions/{quote(pointer)}"}


def _object(properties: dict[str, Any]) -> Rule:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def record_rule(cls: Any) -> Rule:
    """No field is required, since an override gives only some."""
    fields: tuple[Field, ...] = cls.__schema__.fields
    properties = {each.name: _field(each) for each in fields if not each.options.transient}
    for alias, (whole, at) in cls._aliases.items():
        properties[alias] = _NUMBER | {"description": f"Item {at} of {whole}."}
    for each in fields:
        for old in each.options.was if each.name in properties else ():
            note = {"description": f"The old name of {each.name}.", "deprecated": True}
            properties.setdefault(old, properties[each.name] | note)
    about = {"description": inspect.cleandoc(cls.__doc__)} if cls.__doc__ else {}
    return about | _object(properties)


def _field(field: Field) -> Rule:
    kind, options = field.type, field.options
    rule = dict(_rule(kind.annotation, may_be_tagged=kind.has_object))
    if kind.is_scalar and (dtype := field.leaves[0].dtype).kind in "iu":
        rule |= {"minimum": int(np.iinfo(dtype).min), "maximum": int(np.iinfo(dtype).max)}
    ends = zip(("minimum", "maximum"), (min, max), options.range or (), strict=False)
    for key, outer, end in ends:
        if np.isfinite(end):
            rule[key] = np.asarray(end).item()
            if kind.is_scalar and field.leaves[0].dtype == np.float32 and abs(end) < 1e38:
                rule[key] = outer(rule[key], float(str(np.float32(end))))  # as a file has it
    if options.tooltip:
        rule["description"] = options.tooltip
    if options.default is not MISSING:
        try:
            rule["default"] = plain_value(field, options.default, Encoder(int, uses_hints=True))
        except ConversionError:
            return rule
    return rule


def _rule(hint: Any, *, may_be_tagged: bool = True, within: tuple[type, ...] = ()) -> Rule:
    rules = [_rule_of(cls, own, within) for cls, own in choices_in(hint)]
    if {} in rules:
        return {}
    if may_be_tagged and hint is not str:
        rules.append(_TAGGED)
    return rules[0] if len(rules) == 1 else {"anyOf": rules}


def _rule_of(cls: Any, hint: Any, within: tuple[type, ...]) -> Rule:
    """It allows anything where it cannot say more."""
    given = get_args(hint)
    if cls in _SIMPLE:
        return _SIMPLE[cls]
    if cls is None or cls in within:
        is_listed = typing.get_origin(hint) is typing.Literal
        return {"enum": list(given)} if is_listed and {*map(type, given)} <= {str, int} else {}
    if issubclass(cls, enum.Enum):
        names = list(cls.__members__)
        is_flag = issubclass(cls, enum.Flag)
        return {"type": "string", "examples": names} if is_flag else {"enum": names}
    if issubclass(cls, Floats):
        count = len(cls.__match_args__)
        rule = {"type": "array", "items": _NUMBER, "minItems": count, "maxItems": count}
        return {"anyOf": [rule | {"minItems": 3}, _HEX]} if cls is Color else rule
    if is_record_type(cls):
        return record_rule(cls) if cls.__schema__.options.role == "nested" else {"type": "object"}
    if hasattr(cls, "__dataclass_fields__"):
        hints, inside = Encoder(int, uses_hints=True).hints_of(cls), (*within, cls)
        names = [each.name for each in dataclasses.fields(cls)]
        return _object({name: _rule(hints.get(name, Any), within=inside) for name in names})
    if cls in (list, set, frozenset) or (cls is tuple and ... in given):
        return {"type": "array", "items": _rule(given[0], within=within) if given else {}}
    if cls is dict and len(given) == 2:
        return {"type": ["object", "array"], "additionalProperties": _rule(given[1], within=within)}
    return {"type": "array"} if cls is tuple else {}
