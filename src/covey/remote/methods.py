"""All methods, and the two that describe the others and the game's types."""

import functools
import inspect
from importlib import metadata
from typing import Any

import msgspec

from covey.remote import control, editing, reading, resources
from covey.remote.calls import OBJECT, Call
from covey.remote.context import RequestContext
from covey.tooling.fields import record_rule
from covey.tooling.scenes import name_in_files


class RegistrySchema(Call):
    """Give the JSON Schema of each component and resource, by its name."""

    method = "registry.schema"
    result = OBJECT

    def run(self, context: RequestContext) -> Any:
        schemas = {
            name_in_files(cls): record_rule(cls) | {"reflectTypes": [role.title()]}
            for role in ("component", "resource")
            for cls in context.known.of_role(role)
        }
        context.allowance.spend(10 * sum(1 + len(each["properties"]) for each in schemas.values()))
        return schemas


class Discover(Call):
    """Describe these methods as an OpenRPC document."""

    method = "rpc.discover"
    result = OBJECT

    def run(self, context: RequestContext) -> Any:
        return _document()


_OWN = [RegistrySchema, Discover]
_FOUND = [each for m in (reading, editing, resources, control) for each in vars(m).values()]
METHODS: dict[str, type[Call]] = {
    each.method: each
    for each in (*_FOUND, *_OWN)
    if isinstance(each, type) and issubclass(each, Call) and hasattr(each, "method")
}


@functools.cache
def _document() -> dict[str, Any]:
    place = "#/components/schemas/{name}"
    _, schemas = msgspec.json.schema_components(list(METHODS.values()), ref_template=place)
    methods = []
    for name, cls in sorted(METHODS.items()):
        own = schemas.pop(cls.__name__)
        params = [
            {"name": key, "required": key in own["required"], "schema": schema}
            for key, schema in own["properties"].items()
        ]
        methods.append(
            {
                "name": name,
                "summary": inspect.getdoc(cls),
                "paramStructure": "by-name",
                "params": sorted(params, key=lambda each: not each["required"]),
                "result": {"name": "result", "schema": cls.result},
            }
        )
    return {
        "openrpc": "1.3.2",
        "info": {"title": "Covey remote access", "version": metadata.version("covey")},
        "methods": methods,
        "components": {"schemas": schemas},
    }
