"""How a package makes its own native code, and its own data, reachable from compiled systems."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from covey.ecs.heap.shapes import Shape

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class CompilerExtension:
    """A decorator that replaces a function, in compiled code, with a plugin's own rules.

    The module `rules` registers what those functions compile to. It is imported only to compile,
    so a kernel from the cache needs no more than `symbols`, the C functions that it calls, and
    `fault`, which makes the exceptions for their failures. `layout` has the sizes and offsets
    that the rules build into a kernel, and `uses` the functions and classes of other modules that
    they compile. When any of these or the source of the rules changes, such kernels are made anew.
    """

    rules: str
    symbols: Mapping[str, int]
    fault: Callable[..., Exception]
    layout: Mapping[str, int] = field(default_factory=dict)
    uses: Sequence[Any] = ()

    def __call__(self, function: F) -> F:
        vars(function)["__covey_extension__"] = self
        return function


def extension_of(function: object) -> CompilerExtension | None:
    return getattr(function, "__covey_extension__", None)


@dataclass(frozen=True, eq=False)
class KernelView:
    """Describes data in Python objects, of which a kernel is given a copy before it runs.

    A class of resources or of components lists its views in `__covey_views__`. A system that takes
    such a resource, or queries that component, has each view whose `names` its code uses.
    """

    names: Sequence[str] | None
    """With None, the system always has it."""
    sources: Callable[[Any], Sequence[Any]]
    """Given the resource or the queried components, the objects and integers to make it from."""
    build: Callable[..., Any]
    """Makes the data from the sources, whenever one is another. At first it is given none."""
    shape: Shape | None = None
    """With None it is that of the data, and the system is compiled again when that changes."""
    is_mutable: bool = False
    """The data can change while its sources stay, so it is compared before each run."""
