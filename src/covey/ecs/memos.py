"""What `copy.deepcopy` does with the objects that belong to a world.

Its memo is a Copier if a snapshot, a spawn or a clone has called it, and else a plain dict.
"""

from typing import Any

from covey.reflect.copying import Copier


def clone_whole(value: Any, memo: dict[int, Any]) -> Any:
    """Return the clone of a world or an app. To a snapshot or a spawn, they are external."""
    return memo.of_world(value) if isinstance(memo, Copier) else _cloning(memo).twin_of(value)


def follow_world(value: Any, memo: dict[int, Any]) -> Any:
    """Return the value's twin in the clone of its world, or the value itself."""
    if isinstance(memo, Copier):
        return memo.of_world(value)
    return _cloning(memo).follow_world(value)


def follow_owner(record: Any, memo: dict[int, Any]) -> Any:
    """Return what stands for a reference or a resource in the copy. None asks for a plain copy."""
    if isinstance(memo, Copier):
        return memo.part(record)
    return _cloning(memo).follow_owner(record)


def _cloning(memo: dict[int, Any]) -> Any:
    from covey.ecs.cloning.entry import Cloning  # It needs the core, which needs this module.

    return Cloning.of(memo)
