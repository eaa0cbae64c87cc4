"""What the prelude can ask of the compiler. The rules are in the library."""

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


def dataclass_fields(value: Any) -> Any:
    """The name and the value of each, or None if it is no dataclass."""


def check_for_mean(item: Any) -> None:
    """Refuse what is not one of Python's own numbers, since a mean has its items' class."""


def go_round() -> None:
    """One round of a loop that may be endless, which Ctrl-C has to be able to stop."""


def one_of_each(pools: Any, positions: Any) -> Any:
    """A tuple of each list's item at its position."""


def next_of_each(iterators: Any, fill: Any) -> Any:
    """A tuple of each one's next item or the fill, and whether any had one."""


def lack_data(function: str) -> Any:
    """Raise what this function of `statistics` does when it is given nothing."""


def deep_copy(source: Any, memo: Any) -> Any:
    """One step of `copy.deepcopy`."""


def copy_attributes(source: Any, made: Any, memo: Any) -> None:
    """Give an instance deep copies of the attributes of another."""


def untyped(value: Any) -> Any:
    """A reference that only keeps its object alive, and whose kind meets no other."""


def like(model: Any, reference: Any) -> Any:
    """The object of an untyped reference, which is known to have the model's kind."""
