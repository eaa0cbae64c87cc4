"""Operations on objects, which may lead back to themselves, and so are functions."""

from typing import Any

from covey.jit.compiler.prelude.intrinsics import compared_fields, shown_fields


def compared(first: Any, second: Any, operator: Any) -> Any:
    return operator(compared_fields(first), compared_fields(second))


def shown(value: Any) -> Any:
    return shown_fields(value)


def located(name: str, address: int) -> str:
    return f"<{name} object at {address:#x}>"


def next_of(iterator: Any) -> Any:
    """The items of an object that has `__next__`."""
    while True:
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


def by_position(items: Any) -> Any:
    for position in range(2**63 - 1):
        try:
            item = items[position]
        except (IndexError, StopIteration):
            return
        yield item


def flags_in(combination: Any, cls: Any) -> Any:
    for member in cls:
        if member.value & combination.value:
            yield member
