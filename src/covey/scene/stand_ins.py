"""Classes that hold what a game does not know, so that the next save has it again."""

import json
from typing import Annotated, Any

import numpy as np

from covey.ecs.entity import Entity
from covey.ecs.handle import Handle
from covey.ecs.record_type import RecordType
from covey.ecs.records import Component, Resource
from covey.scene.cargo import Maker, Rows
from covey.scene.fitting import Stored
from covey.scene.forms import FORMS, Description
from covey.scene.misfit import DEEPEST, Misfit
from covey.scene.shapes import TAG

_ANNOTATIONS: dict[str, Any] = {"entity": Entity | None, "handle": Handle | None, "object": object}


class StandIns:
    """Those of one world. Each has a field per stored column, and its description."""

    def __init__(self) -> None:
        self._classes: dict[str, Any] = {}

    def class_for(self, described: Description) -> Any:
        key = json.dumps(described, sort_keys=True)
        if key not in self._classes:
            # The file's own names are not fit to be attributes.
            kinds = [each for field in described["fields"] for each in _annotations_of(field)]
            annotations = {f"column_{at}": kind for at, kind in enumerate(kinds)}
            namespace = {
                "__annotations__": annotations,
                "__module__": __name__,
                "_stored_as": described,
            }
            line = {"name": described["name"]}
            if described["role"] == "component":
                line["storage"] = described["storage"]
            base = Component if described["role"] == "component" else Resource
            self._classes[key] = RecordType("Unknown", (base,), namespace, **line)
        return self._classes[key]


def _annotations_of(field: Description) -> list[Any]:
    if field["form"] in _ANNOTATIONS:
        return [_ANNOTATIONS[field["form"]]]
    plain = {"b": bool, "f": float}
    dtypes = [np.dtype(name) for name in field["leaves"]]
    return [Annotated[plain.get(dtype.kind, int), dtype.type] for dtype in dtypes]


def kept(stored: Stored, cls: Any, paths: dict[int, str]) -> Rows:
    rows = Rows(cls, stored.count)
    fields = iter(cls.__schema__.fields)
    for described, column in zip(stored.fields, stored.columns, strict=True):
        if described["form"] == "object":
            rows.columns[next(fields).name] = _remapping(column)
        for leaf in column if described["leaves"] else ():
            field = next(fields)
            if described["form"] in _ANNOTATIONS:
                FORMS[described["form"]].check([leaf], field, paths)
            rows.columns[field.name] = [leaf]
    return rows


def _remapping(column: list[Any]) -> Maker:
    return lambda ids: [with_entities(each, ids.one) for each in column]


def with_entities(plain: Any, convert: Any, depth: int = 0) -> Any:
    """A copy of plain data, with each entity in it converted."""
    if depth > 2 * DEEPEST:  # A tag is a level too.
        raise Misfit(f"It is nested more than {DEEPEST} deep.")
    if isinstance(plain, list):
        return [with_entities(each, convert, depth + 1) for each in plain]
    if not isinstance(plain, dict):
        return plain
    if plain.get(TAG) == "Entity" and type(plain.get("value")) is int:
        return {TAG: "Entity", "value": convert(plain["value"])}
    return {key: with_entities(each, convert, depth + 1) for key, each in plain.items()}
