"""What vectors, rotations and colours share: a few named floats that never change."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, ClassVar, NoReturn, Self


def part(value: float) -> float:
    """Convert one part to `float`. Unlike `float()`, this refuses a string."""
    if isinstance(value, (float, int, Real)):
        return float(value)
    raise TypeError(f"A vector is made of numbers, not of {value!r}.")


def immutability_advice(kind: type["Floats"], name: str) -> str:
    """Say what to write instead of assigning to a part."""
    parts = ", ".join("..." if each == name else f"v.{each}" for each in kind.__match_args__)
    return (
        f"{kind.__name__} is immutable, so its {name} cannot be assigned. "
        f"Assign a whole new one instead: {kind.__name__}({parts})."
    )


class Floats:
    """Base of the immutable values. `__match_args__` names the parts, in order."""

    __slots__ = ()
    __match_args__: ClassVar[tuple[str, ...]]
    # Makes `numpy_scalar * vector` come to __rmul__, and not turn the vector into an array.
    __array_ufunc__ = None

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(immutability_advice(type(self), name))

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(immutability_advice(type(self), name))

    def __len__(self) -> int:
        return len(self.__match_args__)

    def __getitem__(self, index: int) -> float:
        value: float = getattr(self, self.__match_args__[index])
        return value

    def __iter__(self) -> Iterator[float]:
        return iter([getattr(self, name) for name in self.__match_args__])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return all(mine == theirs for mine, theirs in zip(self, other, strict=True))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self))})"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self)


class Vector(Floats):
    """Floats with arithmetic, part by part. A number on either side of `*` scales every part."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return any(self)

    def __neg__(self) -> Self:
        return type(self)(*[-each for each in self])

    def __add__(self, other: Self) -> Self:
        if type(other) is not type(self):
            return NotImplemented
        return type(self)(*[a + b for a, b in zip(self, other, strict=True)])

    def __sub__(self, other: Self) -> Self:
        if type(other) is not type(self):
            return NotImplemented
        return type(self)(*[a - b for a, b in zip(self, other, strict=True)])

    def __mul__(self, other: Self | float) -> Self:
        if isinstance(other, (float, int, Real)):
            factor = float(other)
            return type(self)(*[each * factor for each in self])
        if type(other) is not type(self):
            return NotImplemented
        return type(self)(*[a * b for a, b in zip(self, other, strict=True)])

    def __rmul__(self, other: float) -> Self:
        return self.__mul__(other)

    def __truediv__(self, other: Self | float) -> Self:
        if isinstance(other, (float, int, Real)):
            divisor = float(other)
            return type(self)(*[each / divisor for each in self])
        if type(other) is not type(self):
            return NotImplemented
        return type(self)(*[a / b for a, b in zip(self, other, strict=True)])

    def lerp(self, other: Self, fraction: float) -> Self:
        """Interpolate linearly between this value, at a `fraction` of 0, and `other`, at 1."""
        return self + (other - self) * fraction
