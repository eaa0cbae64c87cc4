"""How a package that has native code of its own makes it callable from compiled systems."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Extension:
    """Use it as a decorator on each function that is not to be compiled from its source.

    The module `rules` registers what those functions compile to. It is imported only to compile,
    so a kernel from the cache needs no more than `symbols`, the C functions that it calls, and
    `fault`, which makes the exceptions for their failures. `layout` has the sizes and offsets
    that the rules build into a kernel. When it or their source changes, such kernels are made anew.
    """

    rules: str
    symbols: Mapping[str, int]
    fault: Callable[..., Exception]
    layout: Mapping[str, int] = field(default_factory=dict)

    def __call__(self, function: F) -> F:
        vars(function)["__covey_extension__"] = self
        return function


def extension_of(function: object) -> Extension | None:
    return getattr(function, "__covey_extension__", None)
