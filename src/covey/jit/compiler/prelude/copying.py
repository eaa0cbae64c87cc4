"""`copy.deepcopy`. The memo has each object's copy by its address, so what is shared stays so."""

from typing import Any

from covey.jit.compiler.prelude.intrinsics import (
    beyond_reach,
    copy_attributes,
    deep_copy,
    like,
    untyped,
)

_REACHED_TWICE = (
    "Compiled code cannot deep-copy this, which holds one object twice. Copy it by parts."
)


def deepcopy(x: Any) -> Any:
    return deep_copy(x, {})


def filled_once(source: Any, made: Any, address: int, layout: int, memo: Any, fill: Any) -> Any:
    """An earlier copy can stand for this one if their layouts have the same number."""
    if address in memo:
        earlier, earlier_layout = memo[address]
        if layout != earlier_layout:
            beyond_reach(_REACHED_TWICE)
        return like(made, earlier)
    memo[address] = untyped(made), layout
    fill(source, made, memo)
    return made


def check_unshared(source: Any, address: int, memo: Any) -> None:
    if address in memo:
        beyond_reach(_REACHED_TWICE)
    memo[address] = untyped(source), -1


def fill_list(source: Any, made: Any, memo: Any) -> None:
    for each in source:
        made._append(deep_copy(each, memo))


def fill_set(source: Any, made: Any, memo: Any) -> None:
    for each in source:
        made.add(deep_copy(each, memo))


def fill_dict(source: Any, made: Any, memo: Any) -> None:
    for key, value in source.items():
        made[deep_copy(key, memo)] = deep_copy(value, memo)


def fill_instance(source: Any, made: Any, memo: Any) -> None:
    """Objects may lead back to their own class, so this has to be a function."""
    copy_attributes(source, made, memo)


def copy_frozenset(source: Any, memo: Any) -> Any:
    return frozenset([deep_copy(each, memo) for each in source])
