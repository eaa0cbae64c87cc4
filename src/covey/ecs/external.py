"""Marking what is no part of the game's state."""

from typing import Any, TypeVar

from covey.ecs.memos import follow_world
from covey.reflect.origins import is_engine
from covey.reflect.origins import is_external as is_external

C = TypeVar("C", bound=type)


def external(cls: C) -> C:
    """Decorate a class whose objects stand for something outside the game, such as a socket.

    Snapshots, saves and the checksum leave them alone, and `copy.deepcopy` does not copy them.
    """
    if not isinstance(cls, type):
        raise TypeError(f"@external goes above a class, and {cls!r} is not one.")
    marked: Any = cls
    if getattr(cls, "_role", None) in ("component", "event"):
        raise TypeError(
            f"{cls.__name__} is part of the world, and cannot be external. Mark the class of the "
            "object that it holds, or write transient=True in its class line."
        )
    marked.__covey_external__ = True
    if not is_engine(cls.__module__):
        marked.__deepcopy__ = _itself
    elif "__deepcopy__" not in vars(cls) and not hasattr(cls, "__schema__"):
        marked.__deepcopy__ = follow_world  # The clone of an app needs its own.
    return cls


def is_lasting(cls: Any) -> bool:
    """Whether a class of records belongs in saves, and in the checksum."""
    return not (cls.__schema__.options.transient or is_external(cls))


def is_lasting_resource(cls: type) -> bool:
    """Whether a resource of any class belongs in saves, and in the checksum."""
    return is_lasting(cls) if hasattr(cls, "__schema__") else not is_external(cls)


def _itself(self: Any, memo: object) -> Any:
    return self
