"""A digest of a world's contents, which depends on no address, hash seed or storage order."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from covey.ecs._core import Part, Storage
from covey.ecs.external import is_lasting, is_lasting_resource
from covey.reflect.columns import one_nan
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.digests import digest


def checksum(world: Storage, resources: Iterable[object]) -> str:
    return combined(named_digests(world, resources)).hex()


def named_digests(world: Storage, resources: Iterable[object]) -> list[tuple[str, bytes]]:
    """The checksum's parts: the living entities, named "", and each component and resource type."""
    living = np.sort(np.concatenate([table.entities() for table in world._tables[1:]]))
    parts = [("", _digest([living]))]
    for cls, store in list(world._stores.items()):
        if is_lasting(cls) and any(len(part.table) for part in store.parts):
            parts.append((_name_of(cls), _component_digest(cls, store.parts)))
    for value in resources:
        if value is not None and is_lasting_resource(type(value)):
            parts.append((DESCRIPTORS[type(value)].name, digest([value])))
    return parts


def combined(parts: list[tuple[str, bytes]]) -> bytes:
    living, *others = (each for _, each in parts)
    return _digest([living, *sorted(others)])


def _name_of(cls: Any) -> str:
    return str(cls.__schema__.options.name)


def _digest(pieces: Iterable[Any]) -> bytes:
    whole = hashlib.sha256()
    for piece in pieces:
        data = memoryview(piece)
        whole.update(data.nbytes.to_bytes(8, "little"))
        whole.update(data)
    return whole.digest()[:16]


def _component_digest(cls: Any, parts: list[Part]) -> bytes:
    entities = np.concatenate([part.table.entities() for part in parts])
    order = np.argsort(entities, kind="stable")
    pieces: list[Any] = [cls.__schema__.options.name.encode(), entities[order]]
    for field in cls.__schema__.fields:
        if field.options.transient:
            continue
        if field.type.has_object:
            objects = [each for part in parts for each in part.objects[field.object_column]]
            pieces.append(digest(list(map(objects.__getitem__, order.tolist()))))
        for leaf in field.leaves:
            column = np.concatenate([part.column(leaf.position) for part in parts])
            pieces.append(one_nan(column[order]))
    return _digest(pieces)
