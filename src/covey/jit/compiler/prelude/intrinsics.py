"""What the prelude can ask of the compiler. The rules are in library/intrinsics.py."""

from typing import Any


def new(cls: Any, capacity: int) -> Any:
    """An empty list, deque, tuple, set, frozenset or dict of some sort."""


def is_sequence(value: Any) -> Any:
    """Whether it has a length and numbered elements that cost nothing to ask for."""


def is_same_item(first: Any, second: Any) -> Any:
    """As containers compare their items."""


def check_order(key: Any) -> None:
    """Raise if it has a NaN, with which a sort's result depends on its very steps."""


def beyond_reach(message: str) -> Any:
    """Raise an error that no `except` takes, since the interpreter would have gone on."""


def compared_fields(value: Any) -> Any:
    """The tuple by which a dataclass is compared."""


def shown_fields(value: Any) -> Any:
    """The `repr` of a dataclass."""
