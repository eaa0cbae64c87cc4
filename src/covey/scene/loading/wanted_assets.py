"""Asking for the assets that a file names."""

import contextlib
from collections.abc import Iterable
from typing import Any, get_args

import numpy as np

from covey import AssetError, World
from covey.assets import AssetServer, Handle
from covey.ecs._core import Field
from covey.reflect.annotations import union_members, without_marks
from covey.scene.loading.payload import Payload


def ask_for_assets(world: World, payload: Payload, handles: Iterable[Handle[Any]]) -> None:
    """A field's `Handle[Scene]` picks the loader where several read one extension."""
    if not (ids := [handle._id for handle in handles]) or not world.has_resource(AssetServer):
        return
    server = world.resource(AssetServer)
    entries = server._catalogue.entries
    kinds: dict[int, type] = {}
    if any(number not in entries for number in ids):
        stored = [rows for group in (*payload.groups, *payload.extras) for rows in group.rows]
        for rows in (*stored, *payload.resources):
            for each in rows.cls.__schema__.fields:
                column = rows.columns.get(each.name)
                if each.type.is_handle and isinstance(column, list) and (kind := _kind_in(each)):
                    numbers = column[0]
                    changes = np.concatenate([numbers[:1], numbers[1:][np.diff(numbers) != 0]])
                    kinds |= dict.fromkeys(changes.tolist(), kind)
    for number in ids:
        if number not in entries:
            with contextlib.suppress(AssetError):  # Of another type. Whoever uses it is told.
                server._ask_for(number, kinds.get(number))


def _kind_in(field: Field) -> type | None:
    members = union_members(without_marks(field.type.annotation)[0])
    kinds = [kind for member in members for kind in get_args(without_marks(member)[0])]
    return kinds[0] if len(kinds) == 1 and isinstance(kinds[0], type) else None
