"""The JSON Schema of a record's fields."""

import inspect
from typing import Any

import numpy as np

from covey.ecs._core import MISSING, Field
from covey.ecs.plain_fields import plain_value
from covey.reflect.descriptor import NUMBER_RULE, Rule
from covey.reflect.errors import ConversionError
from covey.reflect.plain import Encoder
from covey.reflect.schema import object_rule, rule_for


def record_rule(cls: Any) -> Rule:
    """No field is required, since an override gives only some."""
    fields: tuple[Field, ...] = cls.__schema__.fields
    properties = {each.name: _field(each) for each in fields if not each.options.transient}
    for alias, (whole, at) in cls._aliases.items():
        properties[alias] = NUMBER_RULE | {"description": f"Item {at} of {whole}."}
    for each in fields:
        for old in each.options.was if each.name in properties else ():
            note = {"description": f"The old name of {each.name}.", "deprecated": True}
            properties.setdefault(old, properties[each.name] | note)
    about = {"description": inspect.cleandoc(cls.__doc__)} if cls.__doc__ else {}
    return about | object_rule(properties)


def _field(field: Field) -> Rule:
    kind, options = field.type, field.options
    rule = dict(rule_for(kind.annotation, may_be_tagged=kind.has_object))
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
