"""A digest of a world's contents, which depends on no address, hash seed or storage order."""

import enum
import hashlib
import struct
import types
from collections import deque
from collections.abc import Iterable, Mapping, Set
from pathlib import PurePath
from typing import Any

import numpy as np

from covey.ecs._core import Part, Storage, field_values
from covey.ecs.entity import Entity
from covey.ecs.external import is_external, is_lasting
from covey.ecs.records import Fields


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
        if isinstance(value, Fields) and is_lasting(type(value)):
            parts.append((_name_of(type(value)), _describe(value, [])))
    return parts


def combined(parts: list[tuple[str, bytes]]) -> bytes:
    living, *others = (digest for _, digest in parts)
    return _digest([living, *sorted(others)])


def _name_of(cls: Any) -> str:
    return str(cls.__schema__.options.name)


def _digest(pieces: Iterable[Any]) -> bytes:
    digest = hashlib.sha256()
    for piece in pieces:
        data = memoryview(piece)
        digest.update(data.nbytes.to_bytes(8, "little"))
        digest.update(data)
    return digest.digest()[:16]


def _digest_of_bytes(*pieces: bytes) -> bytes:
    """The same as `_digest`, and quicker for small pieces."""
    data = b"".join([len(piece).to_bytes(8, "little") + piece for piece in pieces])
    return hashlib.sha256(data).digest()[:16]


def _component_digest(cls: Any, parts: list[Part]) -> bytes:
    entities = np.concatenate([part.table.entities() for part in parts])
    order = np.argsort(entities, kind="stable")
    pieces: list[Any] = [cls.__schema__.options.name.encode(), entities[order]]
    for field in cls.__schema__.fields:
        if field.options.transient:
            continue
        if field.type.has_object:
            objects = [each for part in parts for each in part.objects[field.object_column]]
            pieces += _describe_column(objects[row] for row in order.tolist())
        for leaf in field.leaves:
            column = np.concatenate([part.column(leaf.position) for part in parts])
            pieces.append(_one_nan(column[order]))
    return _digest(pieces)


def _describe_column(values: Iterable[object]) -> list[bytes]:
    """Rows often share one object, or have equal text, which is then described once."""
    known: dict[object, bytes] = {}
    digests = []
    for value in values:
        key = value if type(value) is str else id(value)
        if (digest := known.get(key)) is None:
            digest = known[key] = _describe(value, [])
        digests.append(digest)
    return digests


def _one_nan(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """Which NaN an operation gives is up to the compiler and the CPU, so all count as one."""
    return np.where(np.isnan(array), np.nan, array) if array.dtype.kind == "f" else array


def _describe(value: Any, path: list[int]) -> bytes:
    """A digest of what is in an object. `path` has the containers around it, to end cycles."""
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) is int or type(value) is Entity:  # The commonest values take short cuts.
        return _digest_of_bytes(b"int", hex(value).encode())
    if type(value) is str:
        return _digest_of_bytes(b"str", value.encode(errors="surrogatepass"))
    if id(value) in path:
        return _digest([b"cycle", str(path.index(id(value))).encode()])
    path = [*path, id(value)]
    if type(value) is tuple:
        return _digest_of_bytes(b"tuple", *[_describe(item, path) for item in value])
    name = type(value).__name__
    pieces: list[Any]
    match value:
        case _ if is_external(type(value)):
            pieces = []
        case Fields():
            schema = type(value).__schema__
            name = schema.options.name
            fields = zip(schema.fields, field_values(value), strict=True)
            pieces = [
                _describe(item, path) for field, item in fields if not field.options.transient
            ]
        case enum.Enum():
            pieces = [str(value.name).encode()]
        case float():
            pieces = [struct.pack("<d", value if value == value else np.nan)]
        case int():
            name, pieces = "int", [hex(value).encode()]
        case str() | PurePath():
            pieces = [str(value).encode(errors="surrogatepass")]
        case bytes() | bytearray():
            pieces = [value]
        case np.ndarray() if value.dtype.kind in "biuf":
            pieces = [f"{value.dtype}{value.shape}".encode(), _one_nan(value).tobytes()]
        case np.ndarray():
            pieces = [_describe(value.tolist(), path)]
        case Mapping():
            pieces = sorted(_describe(item, path) for item in value.items())
        case Set():
            pieces = sorted(_describe(item, path) for item in value)
        case list() | tuple() | deque():
            pieces = [_describe(item, path) for item in value]
        case type() | types.FunctionType() | types.MethodType() | types.ModuleType():
            pieces = [value.__name__.encode()]
        case _:
            pieces = [_describe(_state_of(value), path)]
    return _digest([name.encode(), *pieces])


def _state_of(value: object) -> object:
    """What `copy` would rebuild the object from. One that cannot be copied counts by its type."""
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:
        return getattr(value, "__dict__", None)
    return recipe if isinstance(recipe, str) else recipe[1:3]
