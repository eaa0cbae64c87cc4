"""Checking a recording of format 1, whose checksum has another definition than today's.

The digests of the living entities, and of each component type without object fields, are the same
in both formats. Only those are compared.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from covey import Component, Resource, World
from covey.plugin import component_types
from covey.replay.fingerprints import short_digests
from covey.tooling.fields import Fields
from covey.tooling.world import is_lasting, named_digests, resource_values


def comparable_digests(
    recorded: dict[str, int], world: World
) -> tuple[dict[str, int], dict[str, int]]:
    """Return the recording's digests and the world's, of the types that can be compared."""
    resources = map(type, resource_values(world))
    is_native = _native_by_name([*component_types(world), *resources])
    if recorded.keys() - is_native.keys() - {""}:
        # The file does not say what kind of type a name stands for, and this world has not met it.
        is_native = _native_by_name([*_subclasses(Component), *_subclasses(Resource)]) | is_native
    names = ["", *(name for name in is_native if is_native[name])]
    replayed = short_digests(named_digests(world, []))
    return (
        {name: recorded[name] for name in names if name in recorded},
        {name: replayed[name] for name in names if name in replayed},
    )


def _native_by_name(classes: Iterable[Any]) -> dict[str, bool]:
    """Types with one name share a digest, so all of them must be components of native fields."""
    found: dict[str, bool] = {}
    for cls in classes:
        if issubclass(cls, Fields) and is_lasting(cls):
            schema = cls.__schema__
            has_object = any(f.type.has_object and not f.options.transient for f in schema.fields)
            name = str(schema.options.name)
            found[name] = found.get(name, True) and issubclass(cls, Component) and not has_object
    return found


def _subclasses(cls: type) -> Iterator[type]:
    children: list[type] = cls.__subclasses__()
    for each in children:
        yield each
        yield from _subclasses(each)
