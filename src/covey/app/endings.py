"""Sending one event for each thing that has ended, whenever Ctrl-C comes."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
E = TypeVar("E")


def advance_and_send(
    advance: Callable[[list[T]], object], event_of: Callable[[T], E], send: Callable[[E], object]
) -> None:
    """`advance` adds each thing to the list as it marks it as done, and never reports it again.

    `send` must be native: Python raises KeyboardInterrupt after such a call, and never before it.
    """
    ended: list[T] = []
    sent = 0

    def send_the_rest() -> None:
        nonlocal sent
        while sent < len(ended):
            event = event_of(ended[sent])
            sent += 1
            send(event)

    try:
        advance(ended)
        send_the_rest()
    except KeyboardInterrupt:
        send_the_rest()
        raise
