"""Colours."""

from typing import final

from covey.math.value import Vector, part

_store = object.__setattr__


@final
class Color(Vector):
    """An immutable sRGB colour with straight alpha. Parts run from 0 to 1; the default is white."""

    __slots__ = __match_args__ = ("r", "g", "b", "a")
    r: float
    g: float
    b: float
    a: float

    def __init__(self, r: float = 1.0, g: float = 1.0, b: float = 1.0, a: float = 1.0) -> None:
        _store(self, "r", r if type(r) is float else part(r))
        _store(self, "g", g if type(g) is float else part(g))
        _store(self, "b", b if type(b) is float else part(b))
        _store(self, "a", a if type(a) is float else part(a))

    @staticmethod
    def from_hex(text: str) -> "Color":
        """Read `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`. The `#` is optional."""
        digits = text.strip().removeprefix("#")
        if len(digits) not in (3, 4, 6, 8) or digits.strip("0123456789abcdefABCDEF"):
            raise ValueError(f"{text!r} is not a colour. Write it like '#ff8800' or '#f80'.")
        if len(digits) <= 4:
            digits = "".join([digit * 2 for digit in digits])
        bits = int(digits.ljust(8, "f"), 16)
        red, green, blue, alpha = bits >> 24, bits >> 16 & 255, bits >> 8 & 255, bits & 255
        return Color(red / 255, green / 255, blue / 255, alpha / 255)

    def with_alpha(self, alpha: float) -> "Color":
        return Color(self.r, self.g, self.b, alpha)
