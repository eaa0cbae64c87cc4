"""Changing an Enum in place, so that the members which the world holds stay its members."""

import enum
from typing import Any

from covey.reloading.fingerprints import fingerprint
from covey.reloading.refusal import needs_restart
from covey.reloading.undo import Undo

REMOVED = "__covey_removed__"
"""An Enum's attribute for the members that edits have removed. Objects may still hold them."""


def members_differ(old: Any, twin: Any) -> bool:
    def listed(cls: Any) -> bytes:
        return fingerprint([(name, each.value) for name, each in cls.__members__.items()])

    return listed(old) != listed(twin)


def take_members(old: Any, twin: Any, contents: dict[str, Any], undo: Undo) -> dict[str, Any]:
    """Returns the twin's contents, with a member of the old class in place of each of its own."""
    combinations = {} if members_differ(old, twin) else old._value2member_map_
    adopted: dict[int, Any] = {}
    known = {**vars(old).get(REMOVED, {}), **old.__members__}
    undo.set_on_class(old, REMOVED, {n: m for n, m in known.items() if n not in twin.__members__})
    for new in twin.__members__.values():
        if id(new) in adopted:
            continue  # It is an alias.
        member = known.get(new.name)
        is_data = twin._member_type_ is not object  # An IntEnum's member is its number for good.
        if member is not None and is_data and member.value != new.value:
            if new.name in old.__members__:
                raise needs_restart(f"The value of {old.__name__}.{new.name} has changed")
            member = None
        if member is None or member.name != new.name:
            member = new
            member.__class__ = old
        else:
            undo.keep(vars(member))
            vars(member).pop("_inverted_", None)
            vars(member).update(vars(new))
        vars(member)["__objclass__"] = old
        adopted[id(new)] = member

    def own(value: Any) -> Any:
        if type(value) is dict:
            return {adopted.get(id(k), k): adopted.get(id(v), v) for k, v in value.items()}
        if isinstance(value, enum.property) and "member" in vars(value):
            vars(value)["member"] = own(vars(value)["member"])
        return adopted.get(id(value), value)

    contents = {name: own(value) for name, value in contents.items()}
    by_value = contents["_value2member_map_"].items()
    contents["_value2member_map_"] = combinations | {k: v for k, v in by_value if type(v) is old}
    return contents
