"""`copy.deepcopy`. The memo has each object's copy by its address, so what is shared stays so."""

from typing import Any

from covey.jit.compiler.prelude.intrinsics import copy_attributes, deep_copy, like


def deepcopy(x: Any) -> Any:
    return deep_copy(x, {})


def filled_once(source: Any, made: Any, address: int, memo: Any, fill: Any) -> Any:
    if address in memo:
        return like(made, memo[address])
    memo[address] = made
    if fill is not None:
        fill(source, made, memo)
    return made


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
