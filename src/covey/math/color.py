"""Colours."""

from typing import ClassVar, final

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

    # The basic colours of CSS, whose GREEN is half as bright as its LIME.
    BLACK: ClassVar["Color"]
    SILVER: ClassVar["Color"]
    GRAY: ClassVar["Color"]
    WHITE: ClassVar["Color"]
    MAROON: ClassVar["Color"]
    RED: ClassVar["Color"]
    PURPLE: ClassVar["Color"]
    FUCHSIA: ClassVar["Color"]
    GREEN: ClassVar["Color"]
    LIME: ClassVar["Color"]
    OLIVE: ClassVar["Color"]
    YELLOW: ClassVar["Color"]
    NAVY: ClassVar["Color"]
    BLUE: ClassVar["Color"]
    TEAL: ClassVar["Color"]
    AQUA: ClassVar["Color"]

    def __init__(self, r: float = 1.0, g: float = 1.0, b: float = 1.0, a: float = 1.0) -> None:
        _store(self, "r", r if type(r) is float else part(r))
        _store(self, "g", g if type(g) is float else part(g))
        _store(self, "b", b if type(b) is float else part(b))
        _store(self, "a", a if type(a) is float else part(a))

    @staticmethod
    def from_hex(text: str) -> "Color":
        """Return the colour for `#rgb`, `#rgba`, `#rrggbb` or `#rrggbbaa`. The `#` is optional."""
        digits = text.strip().removeprefix("#")
        if len(digits) not in (3, 4, 6, 8) or digits.strip("0123456789abcdefABCDEF"):
            raise ValueError(f"{text!r} is not a colour. Write it like '#ff8800' or '#f80'.")
        if len(digits) <= 4:
            digits = "".join([digit * 2 for digit in digits])
        bits = int(digits.ljust(8, "f"), 16)
        red, green, blue, alpha = bits >> 24, bits >> 16 & 255, bits >> 8 & 255, bits & 255
        return Color(red / 255, green / 255, blue / 255, alpha / 255)

    def with_alpha(self, alpha: float) -> "Color":
        """Return this colour with another alpha, where 0 is transparent and 1 is opaque."""
        return Color(self.r, self.g, self.b, alpha)


Color.BLACK = Color.from_hex("#000000")
Color.SILVER = Color.from_hex("#c0c0c0")
Color.GRAY = Color.from_hex("#808080")
Color.WHITE = Color.from_hex("#ffffff")
Color.MAROON = Color.from_hex("#800000")
Color.RED = Color.from_hex("#ff0000")
Color.PURPLE = Color.from_hex("#800080")
Color.FUCHSIA = Color.from_hex("#ff00ff")
Color.GREEN = Color.from_hex("#008000")
Color.LIME = Color.from_hex("#00ff00")
Color.OLIVE = Color.from_hex("#808000")
Color.YELLOW = Color.from_hex("#ffff00")
Color.NAVY = Color.from_hex("#000080")
Color.BLUE = Color.from_hex("#0000ff")
Color.TEAL = Color.from_hex("#008080")
Color.AQUA = Color.from_hex("#00ffff")
