"""Telling the game's references to a Handle from those inside assets.

A sheet holds the handles of its animations, and they hold the sheet's. If those counted as uses,
none of them would ever be freed.
"""

import gc
import sys
import types
from collections import Counter
from typing import Any

from covey.ecs.handle import Handle, is_referenced

_SHARED = (type, types.ModuleType, types.FunctionType, types.MethodType, types.FrameType)
_ENGINE = ("covey.app.", "covey.assets.", "covey.ecs.")  # Through these, all the game is reached.
_MOST_OBJECTS = 1_000_000


def references_to(handles: list[Handle[Any]], values: list[object]) -> dict[int, int]:
    """By id, how often the values refer to each handle. To miss one only keeps an asset longer."""
    wanted = {id(handle): handle.id for handle in handles}
    counts: Counter[int] = Counter()
    found = {id(value): value for value in values}
    level = list(found.values())
    while level and len(found) < _MOST_OBJECTS:
        referents, level = gc.get_referents(*level), []
        for each in referents:
            if id(each) in wanted:
                counts[wanted[id(each)]] += 1
            elif id(each) not in found and _may_hold_handles(each):
                found[id(each)] = each
                level.append(each)
    return dict(counts)


def _may_hold_handles(value: object) -> bool:
    if not gc.is_tracked(value) or isinstance(value, _SHARED):
        return False
    return not str(type(value).__module__).startswith(_ENGINE)


def reference_count(number: int) -> int:
    """How many references there are to the Handle with this id."""
    if not is_referenced(number):
        return 0
    handle, probe = Handle.from_id(number), object()
    return sys.getrefcount(handle) - sys.getrefcount(probe)
