"""Declaring fields: the number types, `Array`, and `field`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np
from typing_extensions import TypeAliasType

from covey.ecs._core import MISSING

f32: TypeAlias = Annotated[float, np.float32]
"""The annotation for a float field that is stored in 32 bits. A plain `float` has 64."""
i8: TypeAlias = Annotated[int, np.int8]
"""The annotation for an integer field from -128 to 127."""
i16: TypeAlias = Annotated[int, np.int16]
"""The annotation for an integer field from -32,768 to 32,767."""
i32: TypeAlias = Annotated[int, np.int32]
"""The annotation for a signed integer field of 32 bits. A plain `int` has 64."""
u8: TypeAlias = Annotated[int, np.uint8]
"""The annotation for an integer field from 0 to 255."""
u16: TypeAlias = Annotated[int, np.uint16]
"""The annotation for an integer field from 0 to 65,535."""
u32: TypeAlias = Annotated[int, np.uint32]
"""The annotation for an unsigned integer field of 32 bits."""

Element = TypeVar("Element")
Array = TypeAliasType("Array", np.ndarray[Any, np.dtype[Any]], type_params=(Element,))
"""A NumPy array in a Resource, which compiled systems can index: `Array[np.float32]`."""


@dataclass(frozen=True)
class FieldOptions:
    default: Any = MISSING
    default_factory: Callable[[], Any] | None = None
    range: tuple[float, float] | None = None
    tooltip: str | None = None
    transient: bool = False
    was: tuple[str, ...] = ()
    native: bool = True

    @property
    def has_default(self) -> bool:
        return self.default is not MISSING or self.default_factory is not None


def field(
    *,
    default: Any = MISSING,
    default_factory: Callable[[], Any] | None = None,
    range: tuple[float, float] | None = None,
    tooltip: str | None = None,
    transient: bool = False,
    was: str | tuple[str, ...] | None = None,
    native: bool = True,
) -> Any:
    """Declare a field with more than a default.

    `range` and `tooltip` describe the field to tools, and restrict nothing. A `transient` field
    is left out of scenes, saves and the checksum. `was` is its name in older files, or a tuple.
    With `native=False`, a container or a dataclass stays a Python object, and is not copied.
    """
    if default is not MISSING and default_factory is not None:
        raise TypeError("field() takes default or default_factory, not both.")
    if default_factory is not None and not callable(default_factory):
        raise TypeError(f"default_factory must be callable. Write default={default_factory!r}.")
    if range is not None and not (len(range) == 2 and range[0] <= range[1]):
        raise ValueError(f"range is (lowest, highest), not {range!r}.")
    earlier = () if was is None else was if isinstance(was, tuple) else (was,)
    if not all(isinstance(name, str) for name in earlier):
        raise TypeError(f"was takes the field's earlier name, or a tuple of names, not {was!r}.")
    return FieldOptions(default, default_factory, range, tooltip, transient, earlier, bool(native))
