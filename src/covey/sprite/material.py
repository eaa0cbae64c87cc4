"""Materials."""

from numbers import Real
from typing import TypeAlias

from covey.assets import Handle
from covey.math import Color, Quat, Vec2, Vec3
from covey.render import Image
from covey.sprite.shader import Shader

MaterialValue: TypeAlias = float | Vec2 | Vec3 | Quat | Color | tuple[float, ...] | Handle[Image]


class Material:
    """A shader, with a value for each member of its `struct Material` and for each texture.

    Change one with `material["name"] = value`. A member that has none is zero.
    """

    def __init__(self, shader: Handle[Shader], /, **values: MaterialValue) -> None:
        if not isinstance(shader, Handle):
            raise TypeError(
                f"A material's shader is a handle, not {type(shader).__name__}. Get one from "
                'AssetServer.load("name.wgsl"), or from Assets[Shader].add.'
            )
        self._shader = shader
        self._values: dict[str, MaterialValue] = {}
        self._revision = 0
        for name, value in values.items():
            self[name] = value

    @property
    def shader(self) -> Handle[Shader]:
        """The handle of the material's shader, which cannot be changed."""
        return self._shader

    def __getitem__(self, name: str) -> MaterialValue:
        return self._values[name]

    def __setitem__(self, name: str, value: MaterialValue) -> None:
        is_numbers = isinstance(value, tuple) and all(isinstance(part, Real) for part in value)
        if not (is_numbers or isinstance(value, Real | Vec2 | Vec3 | Quat | Color | Handle)):
            raise TypeError(
                f"A material's {name} is a number, a vector, a colour, a tuple of numbers or the "
                f"handle of an image, not {value!r}."
            )
        self._values[name] = value
        self._revision += 1

    def __repr__(self) -> str:
        values = "".join(f", {name}={value!r}" for name, value in self._values.items())
        return f"Material({self._shader!r}{values})"
