"""The JSON Schema of an annotation."""

import typing
from typing import Any, get_args

from covey.reflect.descriptor import DESCRIPTORS, Rule
from covey.reflect.plain import TAG, choices_in

_TAGGED = {"type": "object", "required": [TAG]}


def rule_for(hint: Any, *, may_be_tagged: bool = True, within: tuple[type, ...] = ()) -> Rule:
    """The rule allows anything where it cannot say more. `within` has the classes around it."""
    rules = [_rule_of(cls, own, within) for cls, own in choices_in(hint)]
    if {} in rules:
        return {}
    if may_be_tagged and hint is not str:
        rules.append(_TAGGED)
    return rules[0] if len(rules) == 1 else {"anyOf": rules}


def _rule_of(cls: Any, hint: Any, within: tuple[type, ...]) -> Rule:
    if cls is None or cls in within:
        given = get_args(hint) if typing.get_origin(hint) is typing.Literal else ()
        return {"enum": list(given)} if given and {*map(type, given)} <= {str, int} else {}
    inside = within if cls.__module__ == "builtins" else (*within, cls)
    return DESCRIPTORS[cls].rule(hint, lambda inner: rule_for(inner, within=inside))


def object_rule(properties: dict[str, Any]) -> Rule:
    """The rule for an object that has no other keys than these."""
    return {"type": "object", "properties": properties, "additionalProperties": False}
